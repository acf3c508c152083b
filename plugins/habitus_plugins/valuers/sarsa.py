"""Cached values of the policy that is being followed."""

from habitus import Phase, Space, Step
from habitus_plugins.valuers.temporal_difference import TemporalDifference


class Sarsa(TemporalDifference):
    """Move each action's value toward its reward plus the value of the action taken next.

    This is SARSA(lambda). Unless a step is terminal, its error waits for the next action.
    Signals: `q[state, action]`, `prediction_error` (the latest known), `reward_rate`,
    `action_value`, `state_value` (the same: its mean over visits is the policy's value).
    """

    source = "Rummery & Niranjan (1994), CUED/F-INFENG/TR 166"

    def setup(self, space: Space) -> None:
        """Also keep what is known of the error that waits."""
        super().setup(space)
        self.is_waiting = False
        self.owed = self.ahead = 0.0
        self.earlier = Step(space)  # holds only the stimulation of the step that waits

    def enter_phase(self, phase: Phase) -> None:
        """Drop the trace and the error that waits, since its next action never came."""
        self.traced, self.is_waiting = 0, False

    def learn(self, step: Step) -> None:
        """Finish the previous step's update, and this one's if it is terminal."""
        earlier = self.earlier
        self.state_value = self.action_value = self.q[step.state, step.action]
        if not step.learning:
            self.traced = 0
        if self.is_waiting:
            error = self.owed + self.ahead * self.q[step.state, step.action]
            self.prediction_error = earlier.modulated(error)
            self.credit(self.prediction_error)
        self.owed = self.net_reward(step) - self.q[step.state, step.action]
        self.ahead, self.is_waiting = self.gamma, not self.is_last(step)
        earlier.stimulate_like(step)
        if step.learning:
            self.mark(step)
            if self.discount is None:
                self.track_rate(step.reward, step.duration)
        if not self.is_waiting:
            self.prediction_error = step.modulated(self.owed)
            self.credit(self.prediction_error)
            self.traced = 0
