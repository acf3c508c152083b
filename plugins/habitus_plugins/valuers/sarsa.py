"""Cached values of the policy that is being followed."""

from habitus import Phase, Space, Step
from habitus_plugins.valuers.temporal_difference import TemporalDifference


class Sarsa(TemporalDifference):
    """Move each action's value toward its reward plus the value of the action taken next.

    This is SARSA(lambda). Unless a step is terminal, its error is pending until the next action.
    Signals: `q[state, action]`, `prediction_error` (the latest known), `reward_rate`,
    `action_value`, `state_value` (the same: its mean over visits is the policy's value).
    """

    source = "Rummery & Niranjan (1994), CUED/F-INFENG/TR 166"

    def setup(self, space: Space) -> None:
        """Also keep the known part of the pending error, r - Q(s, a), and its stimulation."""
        super().setup(space)
        self.is_pending, self.known_part, self.earlier = False, 0.0, Step(space)

    def enter_phase(self, phase: Phase) -> None:
        """Drop the trace and the pending error, since its next action never came."""
        self.trace.clear()
        self.is_pending = False

    def learn(self, step: Step) -> None:
        """Finish the previous step's update, and this one's if it is terminal."""
        self.state_value = self.action_value = self.q[step.state, step.action]
        if not step.learning:
            self.trace.clear()
        if self.is_pending:
            error = self.known_part + self.ahead * self.action_value
            self.prediction_error = self.earlier.modulated(error)
            self.trace.credit(self.q, self.prediction_error)
        self.known_part = self.net_reward(step) - self.q[step.state, step.action]
        if step.learning:
            self.mark(step)
            self.track_rate(step.reward, step)
        self.ahead, self.is_pending = step.discount(self.gamma), not self.is_last(step)
        self.earlier.stimulate_like(step)
        if not self.is_pending:
            self.prediction_error = step.modulated(self.known_part)
            self.trace.credit(self.q, self.prediction_error)
            self.trace.clear()
