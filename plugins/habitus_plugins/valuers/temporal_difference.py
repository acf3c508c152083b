"""What Q-learning and SARSA share: a table of values, and a trace of recent actions."""

import numpy as np

from habitus import Pair, Phase, Space, Step, Trace, Valuer, parameter
from habitus_plugins.valuers.reward_rate import tracked_rate


class TemporalDifference(Valuer):
    """The base of valuers that move cached values by prediction errors.

    Taking an action adds the learning rate of its own stage to its trace, so traces accumulate.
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
        0.002, low=0.0, high=1.0, about="Of the reward rate, for each second."
    )
    by_trial: bool = parameter(False, about="Treat the end of a trial as terminal.")

    def setup(self, space: Space) -> None:
        """Keep one value for each state and action."""
        self.q, self.trace = np.zeros((space.states, space.actions)), Trace(space)
        self.prediction_error = self.state_value = self.action_value = self.reward_rate = 0.0
        self.ahead = 0.0  # what the latest step multiplied the next value by

    def reset(self) -> None:
        """Start every action at the same value."""
        self.q[:] = self.starting_value

    def enter_phase(self, phase: Phase) -> None:
        """Cut the trace, since the last phase's steps did not lead here."""
        self.trace.clear()

    def value(self, state: int, action: int) -> float:
        """Look the value up."""
        return float(self.q[state, action])

    def add_macro(self, pair: Pair) -> None:
        """Start a macro at the value of its first option."""
        self.q[pair.state, pair.slot] = self.q[pair.state, pair.action]

    @property
    def gamma(self) -> float:
        """The discount for each action."""
        return 1.0 if self.discount is None else self.discount

    def is_last(self, step: Step) -> bool:
        """Tell whether nothing after a step counts."""
        return step.terminal or (self.by_trial and step.ends_trial)

    def net_reward(self, step: Step) -> float:
        """Return a step's reward, less the cost of its time if there is no discount."""
        if self.discount is None:
            return step.reward - self.reward_rate * step.duration
        return step.earned(self.discount)

    def mark(self, step: Step) -> None:
        """Fade the trace by gamma lambda, and add a step to it."""
        self.trace.mark(step.state, step.action, self.rate, self.ahead * self.trace_decay)

    def track_rate(self, gain: float, step: Step) -> None:
        """Move the reward rate."""
        self.reward_rate = tracked_rate(self.reward_rate, gain, step, self.average_rate)
