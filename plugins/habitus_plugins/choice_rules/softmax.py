"""The softmax rule."""

import math

import numpy as np

from habitus import Choice, ChoiceRule, parameter
from habitus_plugins.sources import DEZFOULI_2012


class Softmax(ChoiceRule):
    """Choose in proportion to exp(beta x value) (eq 15)."""

    source = DEZFOULI_2012

    beta: float = parameter(
        4.0, low=0.0, typical=(0.0, 20.0), about="The inverse temperature. 0 chooses at random."
    )

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Subtract the best value first, so that nothing overflows."""
        highest = -math.inf
        for action in range(choice.actions):
            highest = max(highest, values[action] if choice.available[action] else -math.inf)
        for action in range(choice.actions):
            if choice.available[action]:
                choice.weight[action] = math.exp(self.beta * (values[action] - highest))
