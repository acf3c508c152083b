"""What Q-learning and SARSA share: a table of values, and a trace of recent actions."""

import numpy as np

from habitus import Phase, Space, Step, Valuer, parameter

FAINTEST = 1e-15  # an entry of the trace is dropped once its weight is below this


class TemporalDifference(Valuer):
    """The base of valuers that move cached values by prediction errors.

    The trace lists recent actions, so its cost does not depend on the size of the table. Taking
    an action adds the learning rate of its own stage to its weight, so traces accumulate.
    `state_value` and `action_value` are those of the step just taken, before it is learned from.
    """

    shows = ("q", "prediction_error", "state_value", "action_value", "reward_rate")

    rate: float = parameter(0.1, low=0.0, high=1.0, about="The learning rate (alpha).")
    discount: float | None = parameter(
        0.9, low=0.0, high=1.0, about="For each step (gamma). Null charges for time instead."
    )
    starting_value: float = parameter(0.0, about="Of every action.")
    trace_decay: float = parameter(
        0.0, low=0.0, high=1.0, about="The share of an error that passes a step back (lambda)."
    )
    average_rate: float = parameter(
        0.002, low=0.0, high=1.0, about="Of the reward rate, for each second, if not discounting."
    )
    by_trial: bool = parameter(False, about="Treat the end of a trial as terminal.")

    def setup(self, space: Space) -> None:
        """Keep one value for each state and action, and room for the trace."""
        self.q = np.zeros((space.states, space.actions))
        self.prediction_error = 0.0
        self.state_value = self.action_value = 0.0
        self.reward_rate = 0.0
        self.traced = 0
        self.trace = np.zeros((self.q.size, 2), np.int32)
        self.trace_weight = np.zeros(self.q.size)

    def reset(self) -> None:
        """Start every action at the same value."""
        self.q[:] = self.starting_value

    def enter_phase(self, phase: Phase) -> None:
        """Cut the trace, since the last phase's steps did not lead here."""
        self.traced = 0

    def value(self, state: int, action: int) -> float:
        """Look the value up."""
        return float(self.q[state, action])

    @property
    def gamma(self) -> float:
        """What the next value is multiplied by."""
        if self.discount is None:
            return 1.0
        return self.discount

    def is_last(self, step: Step) -> bool:
        """Tell whether nothing after a step counts."""
        return step.terminal or (self.by_trial and step.ends_trial)

    def net_reward(self, step: Step) -> float:
        """Return a step's reward, less the cost of its time if there is no discount."""
        if self.discount is None:
            return step.reward - self.reward_rate * step.duration
        return step.reward

    def track_rate(self, gain: float, duration: float) -> None:
        """Move the reward rate toward gain over duration, but never past it."""
        rate = self.average_rate / max(1.0, self.average_rate * duration)
        self.reward_rate += rate * (gain - self.reward_rate * duration)

    def mark(self, step: Step) -> None:
        """Fade the trace, and put a step at its end, with any weight that it had."""
        fading, own, kept = self.gamma * self.trace_decay, self.rate, 0
        for entry in range(self.traced):
            state, action = self.trace[entry, 0], self.trace[entry, 1]
            weight = self.trace_weight[entry] * fading
            is_same = (state == step.state) & (action == step.action)
            own += weight * is_same
            self.trace[kept, 0], self.trace[kept, 1] = state, action
            self.trace_weight[kept] = weight
            kept += int((weight >= FAINTEST) & (not is_same))
        self.trace[kept, 0], self.trace[kept, 1] = step.state, step.action
        self.trace_weight[kept], self.traced = own, kept + 1

    def credit(self, error: float) -> None:
        """Move each traced value by its share of an error."""
        for entry in range(self.traced):
            self.q[self.trace[entry, 0], self.trace[entry, 1]] += self.trace_weight[entry] * error
