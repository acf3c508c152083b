"""A planner that chooses among single actions and all sequences of two."""

import math

import networkx as nx
import numpy as np

from habitus import (
    Choice,
    Controller,
    Phase,
    Planner,
    Space,
    Step,
    delta_rule,
    parameter,
    part,
    softmax,
    worth,
)
from habitus_plugins.sources import DEZFOULI_2013
from habitus_plugins.valuers.trial_planner import TrialPlanner


class KeySequences(Controller):
    """Choose one key, or two in advance; a sequence gives its second key in any state (eqs 2-14).

    Which option was chosen stays hidden: the weights are summed over options, so the likelihood
    is exact. Where a sequence's second key is not available, the planner chooses. A sequence
    knows the outcomes at its end, but only the reward of any on the way.
    Signals: `posterior[action]`, the chance that a sequence ending in that key is running.
    """

    source = DEZFOULI_2013

    planner: Planner = part(
        TrialPlanner(starting_value=0.5), about="Values single actions (V and U)."
    )
    sharpness: float = parameter(4.0, low=0.0, about="The inverse temperature (beta).")
    weight: float = parameter(0.5, low=0.0, high=1.0, about="Of single actions' values (w).")
    rate: float = parameter(0.3, low=0.0, high=1.0, about="Of sequences' values (eta2).")
    action_bonus: float = parameter(0.0, about="For the last trial's first key, alone (k1).")
    sequence_bonus: float = parameter(0.0, about="For the last trial's pair of keys (k2).")
    starting_value: float = parameter(0.5, about="Of every sequence.")
    latency: float = parameter(0.4, low=0.0, about="Seconds for the first key.")
    fastest: float = parameter(0.1, low=0.0, about="Seconds for a second key surely in a sequence.")
    slowest: float = parameter(2.0, low=0.0, about="The most seconds for a second key.")

    def objection(self, graph: "nx.MultiDiGraph[str]") -> str | None:
        """Follow every trial from the start, and see where it ends."""
        waiting = [(graph.graph["start"], False)]
        seen = set(waiting)
        while waiting:
            state, is_second = waiting.pop()
            for _, successor, ends in graph.out_edges(state, data="ends_trial", default=False):
                if bool(ends) != is_second:
                    return "it needs every trial to have exactly two steps"
                if (successor, not is_second) not in seen:
                    seen.add((successor, not is_second))
                    waiting.append((successor, not is_second))
        return None

    def setup(self, space: Space) -> None:
        """Keep W as outcomes plus a plain reward. A last column stands for the single action."""
        pairs = (space.states, space.actions, space.actions)
        self.amounts = np.zeros((*pairs, space.outcomes))
        self.plain = np.zeros(pairs)
        self.scores = np.zeros((space.actions, space.actions + 1))
        self.posterior = np.zeros(space.actions + 1)
        self.previous = np.full((space.states, 2), -1)  # the keys of the last trial begun there
        self.origin = -1  # where this trial began, or -1 before its first key
        self.first_key = 0
        self.first_reward = 0.0

    def reset(self) -> None:
        """Start every sequence at the same value."""
        self.plain[:] = self.starting_value

    def enter_phase(self, phase: Phase) -> None:
        """Drop a trial that was cut short."""
        self.origin = -1

    def decide(self, choice: Choice) -> None:
        """Weigh the first key or the second."""
        self.planner.prepare(choice)
        if self.origin < 0:
            self.weigh_first(choice)
        else:
            self.weigh_second(choice)

    def sequence_score(self, choice: Choice, first: int, second: int) -> float:
        """Return beta (1 - w) W, plus k2 for a repeat."""
        state = choice.state
        model = self.planner.model
        if not any(p > 0 and model.offers(z, second) for z, p in model.successors(state, first)):
            return -math.inf
        at = state, first, second
        value = self.plain[at] + worth(self.amounts[at], choice.utilities)
        is_repeat = first == self.previous[state, 0] and second == self.previous[state, 1]
        return float(self.sharpness * (1 - self.weight) * value + self.sequence_bonus * is_repeat)

    def weigh_first(self, choice: Choice) -> None:
        """Give each key the softmax weights of all the options that begin with it."""
        alone, best = choice.actions, -math.inf
        for first in range(choice.actions):
            if choice.available[first]:
                score = self.sharpness * self.weight * self.planner.value(choice.state, first)
                score += self.action_bonus * (first == self.previous[choice.state, 0])
                self.scores[first, alone], best = score, max(best, score)
                for second in range(choice.actions):
                    self.scores[first, second] = self.sequence_score(choice, first, second)
                    best = max(best, self.scores[first, second])
        for first in range(choice.actions):
            if choice.available[first]:
                choice.weight[first] = sum(math.exp(score - best) for score in self.scores[first])
        choice.latency, choice.habit = self.latency, 0.0

    def weigh_second(self, choice: Choice) -> None:
        """Mix the sequences' keys with the planner's softmax. 1/RT is pi(ab) / (pi(a) + pi(ab))."""
        planned = self.posterior[choice.actions]
        for key in range(choice.actions):
            if choice.available[key]:
                choice.weight[key] = self.planner.value(choice.state, key)
            else:
                planned += self.posterior[key]
        softmax(choice.weight, choice.available, self.sharpness * self.weight, choice.weight)
        total = choice.weight.sum()
        for key in range(choice.actions):
            if choice.available[key]:
                running = self.posterior[key]
                choice.weight[key] = planned * choice.weight[key] / total + running
                seconds = self.fastest * (planned + running) / running if running > 0 else math.inf
                choice.extra_latency[key] = min(seconds, self.slowest)
        choice.habit = max(0.0, 1 - planned)

    def infer(self, first: int) -> None:
        """Find the chance of each option, given its first key."""
        self.posterior[:] = np.exp(self.scores[first] - self.scores[first].max())
        self.posterior /= self.posterior.sum()

    def learn(self, step: Step) -> None:
        """Update U and W after every trial, whichever option gave the keys."""
        self.planner.learn(step)
        origin, first, second = self.origin, self.first_key, step.action
        if not step.ends_trial:
            self.origin, self.first_key, self.first_reward = step.state, step.action, step.reward
            self.infer(step.action)
        elif origin >= 0:
            self.origin = -1
            if step.learning:
                self.previous[origin, 0], self.previous[origin, 1] = first, second
                error = self.first_reward - self.plain[origin, first, second]
                self.plain[origin, first, second] += self.rate * error
                delta_rule(self.amounts[origin, first, second], step.outcomes, self.rate)
