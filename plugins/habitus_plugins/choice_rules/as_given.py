"""What stands in for a choice rule under an arbiter that gives chances."""

import numpy as np

from habitus import Choice, ChoiceRule


class AsGiven(ChoiceRule):
    """Take the values as chances. `flat` puts this in place itself, so it is not registered."""

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Copy them."""
        for action in range(choice.actions):
            choice.weight[action] = values[action] if choice.available[action] else 0.0
