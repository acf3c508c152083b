"""The softmax rule."""

import numpy as np

from habitus import Choice, ChoiceRule, parameter, softmax
from habitus_plugins.sources import DEZFOULI_2012


class Softmax(ChoiceRule):
    """Choose in proportion to exp(beta x value) (eq 15)."""

    source = DEZFOULI_2012

    beta: float = parameter(
        4.0, low=0.0, typical=(0.0, 20.0), about="The inverse temperature. 0 chooses at random."
    )

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Weigh the available actions."""
        softmax(values, choice.available, self.beta, choice.weight)
