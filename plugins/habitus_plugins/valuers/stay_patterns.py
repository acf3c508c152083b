"""Staying and switching that repeat their own recent pattern."""

from typing import Any

import numpy as np

from habitus import Pair, Space, Step, Valuer, parameter, part
from habitus_plugins.valuers.habit_strength import HabitStrength

NO_ACTION = -1


def _weight(default: float, of: str) -> Any:
    return parameter(default, typical=(-10.0, 10.0), about=f"The weight of {of}.")


class StayPatterns(Valuer):
    """Value an action by its H and Q, and the last action also by the pattern of recent runs.

    Let y be 1 for a stay and -1 for a switch, and r be 1 if the last reward was positive. The table
    m holds the mean y that has followed each r and each two y. The tendency f is a mean of all y.
    With two actions, the difference of their values is the log odds of staying.

    Nothing looks ahead, and each state has its own history. In a probe, the last action, r, the
    last two y and the runs move on, but m, f, H and Q do not. The defaults are a fit to the data of
    Dezfouli et al. (2019), pooled over people, in which a reward is worth 1.
    Signals: `q[state, action]`, `table[state, r, stayed before, stayed]`, `tendency[state]`.
    """

    source = "Chosen, on the data of Dezfouli et al. (2019), PLoS Comput Biol 15:e1006903"

    trace: HabitStrength = part(HabitStrength(rate=0.2), about="The choice trace (H).")
    rate: float = parameter(0.2, low=0.0, high=1.0, about="The learning rate of Q.")
    table_rate: float = parameter(0.2, low=0.0, high=1.0, about="The learning rate of m.")
    tendency_rate: float = parameter(0.3, low=0.0, high=1.0, about="The learning rate of f.")
    w_stay: float = _weight(0.63, "staying itself")
    w_reward: float = _weight(-0.08, "r")
    w_table: float = _weight(2.18, "m")
    w_trace: float = _weight(-0.39, "H")
    w_value: float = _weight(1.41, "Q")
    w_run: float = _weight(-0.57, "a run that is just as long as the previous one, if r is 0")
    w_tendency: float = _weight(0.96, "f, if r is 0")

    def setup(self, space: Space) -> None:
        """Start with no history. A y that is missing counts as a switch."""
        self.q = np.zeros((space.states, space.actions))
        self.table, self.tendency = np.zeros((space.states, 2, 2, 2)), np.zeros(space.states)
        self.last = np.full(space.states, NO_ACTION)
        self.rewarded = np.zeros(space.states, np.int64)
        self.stayed = np.zeros(space.states, np.int64)
        self.stayed_before = np.zeros(space.states, np.int64)
        self.run = np.zeros(space.states, np.int64)
        self.previous_run = np.zeros(space.states, np.int64)

    def context(self, state: int) -> tuple[int, int, int, int]:
        """Return the present place in m."""
        return state, self.rewarded[state], self.stayed_before[state], self.stayed[state]

    def pull_to_stay(self, state: int) -> float:
        """Return the five terms that only the last action gets."""
        pull = self.w_stay + self.w_table * self.table[self.context(state)]
        if self.rewarded[state]:
            return float(pull + self.w_reward)
        is_as_long = self.run[state] == self.previous_run[state]
        return float(pull + self.w_run * is_as_long + self.w_tendency * self.tendency[state])

    def value(self, state: int, action: int) -> float:
        """Add up the terms."""
        own = self.w_trace * self.trace.value(state, action) + self.w_value * self.q[state, action]
        return float(own + (self.pull_to_stay(state) if action == self.last[state] else 0.0))

    def add_macro(self, pair: Pair) -> None:
        """Start a macro with the H and the Q of its first option."""
        self.q[pair.state, pair.slot] = self.q[pair.state, pair.action]
        self.trace.add_macro(pair)

    def learn(self, step: Step) -> None:
        """Move H, and Q toward the reward. Move m and f toward y, which a first choice lacks."""
        state, stays = step.state, step.action == self.last[step.state]
        self.trace.learn(step)
        if step.learning:
            error = step.modulated(step.reward - self.q[state, step.action])
            self.q[state, step.action] += self.rate * error
        if step.learning and self.last[state] != NO_ACTION:
            y, context = 1.0 if stays else -1.0, self.context(state)
            self.table[context] += self.table_rate * (y - self.table[context])
            self.tendency[state] += self.tendency_rate * (y - self.tendency[state])
        if not stays:
            self.previous_run[state], self.run[state] = self.run[state], 0
        self.run[state] += 1
        self.stayed_before[state], self.stayed[state] = self.stayed[state], int(stays)
        self.last[state], self.rewarded[state] = step.action, int(step.reward > 0)
