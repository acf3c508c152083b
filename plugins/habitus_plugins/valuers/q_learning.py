"""Cached action values, learned from reward alone."""

import numpy as np

from habitus import Choice, Space, Step, highest
from habitus_plugins.valuers.temporal_difference import TemporalDifference


class QLearning(TemporalDifference):
    """Move each action's value toward its reward plus the best value of the next state.

    The trace is Watkins's: an action that is not greedy cuts it. Without a discount, only greedy
    actions teach the reward rate. Signals: `q[state, action]`, `prediction_error`, `reward_rate`,
    `action_value`, `state_value` (that of the best action).
    """

    source = "Watkins & Dayan (1992), Mach Learn 8:279"

    def setup(self, space: Space) -> None:
        """Also keep where the previous step led, and what is on offer there."""
        super().setup(space)
        self.reached, self.available = -1, np.zeros(space.actions, bool)

    def prepare(self, choice: Choice) -> None:
        """See what is on offer."""
        self.available[:] = choice.available

    @property
    def advantage(self) -> float:
        """The last error against the state's value: r + gamma V(s') - V(s)."""
        return self.prediction_error + self.action_value - self.state_value

    def learn(self, step: Step) -> None:
        """Compute delta = r + gamma max Q(s', b) - Q(s, a), and move the traced values by it."""
        self.action_value = here = self.q[step.state, step.action]
        self.state_value = highest(self.q[step.state], self.available)
        is_greedy = self.reached == step.state and here >= self.state_value
        there = highest(self.q[step.next_state], step.next_available)
        ahead = 0.0 if self.is_last(step) else step.discount(self.gamma)
        self.prediction_error = step.modulated(self.net_reward(step) + ahead * there - here)
        if not is_greedy:
            self.trace.clear()
        if step.learning:
            self.mark(step)
            self.trace.credit(self.q, self.prediction_error)
            if self.discount is not None:
                self.track_rate(step.reward, step)
            elif is_greedy:
                self.track_rate(step.reward + there - here, step)
        self.reached, self.available[:] = step.next_state, step.next_available
        self.ahead = ahead if step.learning else 0.0
