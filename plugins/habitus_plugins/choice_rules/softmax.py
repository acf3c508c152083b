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
        best, highest = 0, -math.inf
        for action in range(choice.actions):
            value = values[action] if choice.available[action] else -math.inf
            best, highest = action if value > highest else best, max(highest, value)
        choice.weight[best] = 1.0 if math.isfinite(highest) else math.nan
        for other in range(choice.actions - 1):
            action = other + int(other >= best)  # a test would be a branch that cannot be foreseen
            if choice.available[action]:
                choice.weight[action] = math.exp(self.beta * (values[action] - highest))
