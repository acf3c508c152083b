"""A valuer. In a scenario: `{use: flat, habit: "example.py:Example"}`."""

import numpy as np

from habitus import Space, Step, Valuer, parameter


class Example(Valuer):
    """Learn faster from good news than from bad."""

    gain_rate: float = parameter(0.3, low=0.0, high=1.0, about="For positive errors.")
    loss_rate: float = parameter(0.1, low=0.0, high=1.0, about="For negative errors.")
    discount: float = parameter(0.9, low=0.0, high=1.0, about="For each step.")

    def setup(self, space: Space) -> None:
        """Create one subject's memory. Any number here can be recorded by its path."""
        self.q = np.zeros((space.states, space.actions))
        self.prediction_error = 0.0

    def value(self, state: int, action: int) -> float:
        """Say what an action is worth."""
        return float(self.q[state, action])

    def learn(self, step: Step) -> None:
        """Always compute the error, but change nothing in a probe."""
        future = 0.0 if step.terminal else self.q[step.next_state][step.next_available].max()
        error = step.reward + self.discount * future - self.q[step.state, step.action]
        self.prediction_error = error
        if step.learning:
            rate = self.gain_rate if error > 0 else self.loss_rate
            self.q[step.state, step.action] += rate * error
