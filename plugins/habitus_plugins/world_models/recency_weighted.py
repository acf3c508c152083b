"""A world model that learns everything at one rate."""

import numpy as np

from habitus import Space, Step, parameter
from habitus_plugins.sources import LESAINT_2014
from habitus_plugins.world_models.frequencies import Frequencies


class RecencyWeighted(Frequencies):
    """Move T and R toward each step by a delta rule. Both start at 0, so T sums to less than 1.

    R holds rewards, not outcomes, so a change of utility counts only once it has been tasted.
    """

    source = LESAINT_2014

    rate: float = parameter(0.1, low=0.0, high=1.0, about="Of R and T (alpha).")

    def setup(self, space: Space) -> None:
        """Expect nothing."""
        super().setup(space)
        self.rewards = np.zeros((space.states, space.actions))

    def reward(self, state: int, option: int) -> float:
        """Return R."""
        return float(self.rewards[state, option])

    def step_size(self, step: Step) -> float:
        """Return alpha. Where a macro has come or gone, the first steps are averaged."""
        least = super().step_size(step) if self.is_restarted(step) else self.forgetting
        return max(self.rate, least)

    def learn(self, step: Step) -> None:
        """Move T and R."""
        super().learn(step)
        at = step.state, step.action
        rate = self.step_size(step) if self.is_restarted(step) else self.rate
        self.rewards[at] += rate * (step.reward - self.rewards[at])

    def copy(self, state: int, option: int, slot: int) -> None:
        """Also copy R."""
        super().copy(state, option, slot)
        self.rewards[state, slot] = self.rewards[state, option]
