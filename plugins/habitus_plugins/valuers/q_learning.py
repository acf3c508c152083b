"""Cached action values, learned from reward alone."""

import math

import numpy as np

from habitus import Choice, Space, Step
from habitus_plugins.valuers.temporal_difference import TemporalDifference


class QLearning(TemporalDifference):
    """Move each action's value toward its reward plus the best value of the next state.

    The trace is Watkins's: an action that is not greedy cuts it. Only greedy actions teach the
    reward rate. Signals: `q[state, action]`, `prediction_error`, `reward_rate`, `action_value`,
    `state_value` (that of the best action).
    """

    source = "Watkins & Dayan (1992), Mach Learn 8:279"

    def setup(self, space: Space) -> None:
        """Also keep which actions the previous step led to."""
        super().setup(space)
        self.reached = -1
        self.available = np.zeros(space.actions, bool)

    def prepare(self, choice: Choice) -> None:
        """See what is on offer, if no step led here."""
        for action in range(choice.actions if choice.state != self.reached else 0):
            self.available[action] = choice.available[action]

    def best(self, state: int, available: np.ndarray) -> float:
        """Return the highest value among the available actions."""
        best = -math.inf
        for action in range(len(available)):
            if available[action]:
                best = max(best, self.q[state, action])
        return best

    def learn(self, step: Step) -> None:
        """Compute the prediction error, and move the traced values by it."""
        here, there = (
            self.q[step.state, step.action],
            self.best(step.next_state, step.next_available),
        )
        self.state_value, self.action_value = self.best(step.state, self.available), here
        is_greedy = self.reached == step.state and here >= self.state_value
        self.reached = step.next_state
        for action in range(step.actions):
            self.available[action] = step.next_available[action]
        future = 0.0 if self.is_last(step) else self.gamma * there
        self.prediction_error = step.modulated(self.net_reward(step) + future - here)
        if not is_greedy:
            self.traced = 0
        if step.learning:
            self.mark(step)
            self.credit(self.prediction_error)
            if self.discount is None and is_greedy:
                self.track_rate(step.reward + there - here, step.duration)
        if self.is_last(step) or not step.learning:
            self.traced = 0
