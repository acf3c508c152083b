"""Single keys and sequences of two, each valued by both a planner and a cache."""

import math

import numpy as np

from habitus import Choice, Space, Step, parameter
from habitus_plugins.controllers.two_keys import TwoKeys


class BlendedSequences(TwoKeys):
    """Choose an option o, a key a or a pair ab, by Q = w M + (1 - w) F. Pairs have their own w.

    M is planned, and F is cached. The authors use two forms of the model. In their simulations
    the option is drawn, and only that one earns the credit and the bonus for repeating. That has
    no exact likelihood. In their fits (`drawn: false`) the option stays hidden, and every trial
    is learned from as if a single key had been chosen.
    Signals: `cached[state, action, action]` (F of a pair), `prediction_error` (delta).
    """

    source = "Morris & Cushman (2019), Front Psychol 10:2892"

    first_beta: float = parameter(4.0, low=0.0, about="The options' inverse temperature (beta1).")
    second_beta: float = parameter(4.0, low=0.0, about="That of a second key (beta2).")
    weight: float = parameter(0.5, low=0.0, high=1.0, about="Of M, for single keys (w).")
    pair_weight: float = parameter(0.5, low=0.0, high=1.0, about="Of M, for pairs (ws).")
    rate: float = parameter(0.1, low=0.0, high=1.0, about="The learning rate of F (alpha).")
    trace_decay: float = parameter(1.0, low=0.0, high=1.0, about="F's share of delta (lambda).")
    bonus: float = parameter(0.0, about="For the last option, and the last second key (k).")
    pairs: bool = parameter(True, about="Offer pairs. Without them the model is flat.")
    drawn: bool = parameter(True, about="Draw the option. False gives an exact likelihood.")
    choosing: float = parameter(1.0, low=0.0, about="Seconds for a second key that no pair gives.")

    def setup(self, space: Space) -> None:
        """Start F at 0. An option is a first key and a column: a second key, or `alone`."""
        super().setup(space)
        self.cached = np.zeros((space.states, space.actions, space.actions + 1))
        self.column, self.previous_column = self.alone, np.full(space.states, -1)
        self.prediction_error = 0.0

    def best(self, state: int) -> float:
        """Return max U(s, .)."""
        return max(self.planner.value(state, key) for key in self.planner.model.options(state))

    def planned_pair(self, state: int, first: int, second: int) -> float:
        """Return M(ab) = sum P(s | a) U(s, b), as M(a) less what is lost by being bound to b."""
        model, value = self.planner.model, self.planner.value(state, first)
        for reached, chance in model.successors(state, first):
            if model.offers(reached, second):
                value -= chance * (self.best(reached) - self.planner.value(reached, second))
        return value

    def score(self, state: int, first: int, column: int, planned: float, weight: float) -> float:
        """Return beta1 Q, plus k for the previous option."""
        value = weight * planned + (1 - weight) * self.cached[state, first, column]
        is_repeat = (first == self.previous[state, 0]) & (column == self.previous_column[state])
        return float(self.first_beta * value + self.bonus * is_repeat)

    def single_score(self, choice: Choice, first: int) -> float:
        """Score a key by M(a) = sum P(s | a) max U(s, .), and w."""
        planned = self.planner.value(choice.state, first)
        return self.score(choice.state, first, self.alone, planned, self.weight)

    def sequence_score(self, choice: Choice, first: int, second: int) -> float:
        """Score a pair by M(ab), and ws."""
        if not self.pairs:
            return -math.inf
        planned = self.planned_pair(choice.state, first, second)
        return self.score(choice.state, first, second, planned, self.pair_weight)

    def second_score(self, choice: Choice, second: int) -> float:
        """Return beta2 U(s, b), plus k for the previous second key, in whichever state."""
        value = self.planner.value(choice.state, second)
        is_repeat = second == self.previous[self.origin, 1]
        return float(self.second_beta * value + self.bonus * is_repeat)

    def second_latency(self, running: float, planned: float, chance: float) -> float:
        """Take no time for a pair's key. If the option is hidden, take the mean time."""
        chosen = planned * chance
        return self.choosing * chosen / (chosen + running) if running > 0 else self.choosing

    def infer(self, first: int) -> None:
        """Draw one of the options that begin with the key, or else credit the single key."""
        super().infer(first)
        self.column = self.alone
        if self.drawn and self.pairs:
            passed = np.cumsum(self.posterior[: self.alone]) <= self.random.random()
            self.column = int(passed.sum())
            self.posterior[:] = 0.0
            self.posterior[self.column] = 1.0

    def learn(self, step: Step) -> None:
        """Learn from the second key before U moves, and from the first once o is known."""
        if step.ends_trial:
            self.learn_second(step)
        super().learn(step)
        if not step.ends_trial:
            self.learn_first(step)

    def learn_first(self, step: Step) -> None:
        """Move F(o) toward max U(s, .)."""
        option, target = (step.state, step.action, self.column), self.best(step.next_state)
        self.prediction_error = step.modulated(step.reward + target - self.cached[option])
        if step.learning:
            self.cached[option] += self.rate * self.prediction_error

    def learn_second(self, step: Step) -> None:
        """Pass delta = r - U(s, b) back to F(o). After a single key, also move F(ab) toward r."""
        expected = self.planner.value(step.state, step.action)
        self.prediction_error = step.modulated(step.reward - expected)
        if self.completes(step):
            cached = self.cached[self.origin, self.first_key]
            cached[self.column] += self.rate * self.trace_decay * self.prediction_error
            if self.column == self.alone:
                error = self.first_reward + step.reward - cached[step.action]
                cached[step.action] += self.rate * step.modulated(error)
            self.previous_column[self.origin] = self.column
