"""Cached state values, learned by temporal differences."""

import numpy as np

from habitus import Space, Step, parameter
from habitus_plugins.sources import HUYS_2014
from habitus_plugins.valuers.predictor import Predictor


class StateTD(Predictor):
    """Keep one value for each state: delta = r + gamma V(s') - V(s), and V(s) += alpha delta.

    With a discount of 1 these are equations 6 and 7. A compound is a state of its own, so nothing
    passes between it and its cues. Signals: `v[state]`, `prediction`, `prediction_error`.
    """

    source = HUYS_2014

    discount: float = parameter(0.98, low=0.0, high=1.0, about="For each step (gamma).")

    def setup(self, space: Space) -> None:
        """Start every value at 0."""
        super().setup(space)
        self.v = np.zeros(space.states)

    def value(self, state: int, action: int) -> float:
        """Return the state's value, whatever the action."""
        return float(self.v[state])

    def learn(self, step: Step) -> None:
        """Move the state's value by the error."""
        self.prediction = self.v[step.state]
        future = 0.0 if step.terminal else self.discount * self.v[step.next_state]
        self.v[step.state] += self.lesson(step, step.reward + future - self.prediction)
