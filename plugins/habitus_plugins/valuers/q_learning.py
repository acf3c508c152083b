"""Cached action values, learned from reward alone."""

import math

import numpy as np

from habitus import Space, Step, Valuer, parameter


class QLearning(Valuer):
    """Move each action's value toward its reward plus the best value of the next state.

    Signals: `q[state, action]`, `prediction_error`.
    """

    source = "Watkins & Dayan (1992), Mach Learn 8:279"

    rate: float = parameter(0.1, low=0.0, high=1.0, about="The learning rate (alpha).")
    discount: float = parameter(0.9, low=0.0, high=1.0, about="For each step (gamma).")
    starting_value: float = parameter(0.0, about="Of every action.")

    def setup(self, space: Space) -> None:
        """Keep one value for each state and action."""
        self.q = np.zeros((space.states, space.actions))
        self.prediction_error = 0.0

    def reset(self) -> None:
        """Start every action at the same value."""
        self.q[:] = self.starting_value

    def value(self, state: int, action: int) -> float:
        """Look the value up."""
        return float(self.q[state, action])

    def learn(self, step: Step) -> None:
        """Compute the prediction error, and move the value by it."""
        best = -math.inf
        for action in range(step.actions):
            if step.next_available[action]:
                best = max(best, self.q[step.next_state, action])
        future = 0.0 if step.terminal else self.discount * best
        self.prediction_error = step.reward + future - self.q[step.state, step.action]
        if step.learning:
            self.q[step.state, step.action] += self.rate * self.prediction_error
