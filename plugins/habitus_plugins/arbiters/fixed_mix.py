"""A constant blend of two valuers."""

import numpy as np

from habitus import Arbiter, Choice, Valuer, parameter
from habitus_plugins.sources import DAW_2011


class FixedMix(Arbiter):
    """Weigh the planner's values by w and the habit's by 1 - w."""

    source = DAW_2011

    weight: float = parameter(0.5, low=0.0, high=1.0, about="The planner's share (w).")

    def combine(self, choice: Choice, planner: Valuer, habit: Valuer, values: np.ndarray) -> None:
        """Blend the two values of each action."""
        for action in range(choice.actions):
            if choice.available[action]:
                planned = self.weight * planner.value(choice.state, action)
                values[action] = planned + (1 - self.weight) * habit.value(choice.state, action)
        choice.habit = 1 - self.weight
