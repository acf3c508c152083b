"""A planner that chooses among single actions and all sequences of two."""

import math

import numpy as np

from habitus import Choice, Space, Step, delta_rule, parameter, worth
from habitus_plugins.controllers.two_keys import TwoKeys
from habitus_plugins.sources import DEZFOULI_2013
from habitus_plugins.valuers.trial_planner import TrialPlanner


class KeySequences(TwoKeys):
    """Choose one key, or two in advance; a sequence gives its second key in any state (eqs 2-14).

    Which option was chosen stays hidden: the weights are summed over options, so the likelihood
    is exact. Where a sequence's second key is not available, the planner chooses. A sequence
    knows the outcomes at its end, but only the reward of any on the way.
    Signals: `posterior[action]`, the chance that a sequence ending in that key is running.
    """

    source = DEZFOULI_2013

    planner = TrialPlanner(starting_value=0.5)
    sharpness: float = parameter(4.0, low=0.0, about="The inverse temperature (beta).")
    weight: float = parameter(0.5, low=0.0, high=1.0, about="Of single actions' values (w).")
    rate: float = parameter(0.3, low=0.0, high=1.0, about="Of sequences' values (eta2).")
    action_bonus: float = parameter(0.0, about="For the last trial's first key, alone (k1).")
    sequence_bonus: float = parameter(0.0, about="For the last trial's pair of keys (k2).")
    starting_value: float = parameter(0.5, about="Of every sequence.")
    fastest: float = parameter(0.1, low=0.0, about="Seconds for a second key surely in a sequence.")
    slowest: float = parameter(2.0, low=0.0, about="The most seconds for a second key.")

    def setup(self, space: Space) -> None:
        """Keep W as outcomes plus a plain reward."""
        super().setup(space)
        pairs = (space.states, space.actions, space.actions)
        self.amounts = np.zeros((*pairs, space.outcomes))
        self.plain = np.zeros(pairs)

    def reset(self) -> None:
        """Start every sequence at the same value."""
        self.plain[:] = self.starting_value

    def single_score(self, choice: Choice, first: int) -> float:
        """Return beta w V, plus k1 for a repeat."""
        score = self.sharpness * self.weight * self.planner.value(choice.state, first)
        return float(score + self.action_bonus * (first == self.previous[choice.state, 0]))

    def sequence_score(self, choice: Choice, first: int, second: int) -> float:
        """Return beta (1 - w) W, plus k2 for a repeat."""
        state = choice.state
        at = state, first, second
        value = self.plain[at] + worth(self.amounts[at], choice.utilities)
        is_repeat = first == self.previous[state, 0] and second == self.previous[state, 1]
        return float(self.sharpness * (1 - self.weight) * value + self.sequence_bonus * is_repeat)

    def second_score(self, choice: Choice, second: int) -> float:
        """Return beta w U."""
        return self.sharpness * self.weight * self.planner.value(choice.state, second)

    def second_latency(self, running: float, planned: float, chance: float) -> float:
        """Make 1/RT proportional to pi(ab) / (pi(a) + pi(ab))."""
        seconds = self.fastest * (planned + running) / running if running > 0 else math.inf
        return min(seconds, self.slowest)

    def learn(self, step: Step) -> None:
        """Update U and W after every trial, whichever option gave the keys."""
        if self.completes(step):
            at = self.origin, self.first_key, step.action
            self.plain[at] += self.rate * (self.first_reward - self.plain[at])
            delta_rule(self.amounts[at], step.outcomes, self.rate)
        super().learn(step)
