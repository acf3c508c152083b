"""A choice rule. In a scenario: `{use: flat, choice: "example.py:Example"}`."""

import numpy as np

from habitus import Choice, ChoiceRule, parameter


class Example(ChoiceRule):
    """Choose in proportion to value, as in the matching law."""

    floor: float = parameter(0.05, low=1e-9, high=10.0, about="The weight of a worthless action.")

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Give each available action a weight. They need not sum to 1."""
        for action in range(choice.actions):
            if choice.available[action]:
                choice.weight[action] = max(values[action], 0.0) + self.floor
