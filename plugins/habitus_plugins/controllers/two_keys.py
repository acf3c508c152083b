"""What models share that choose one key, or two in advance, in trials of two steps."""

import math

import networkx as nx
import numpy as np

from habitus import Choice, Controller, Phase, Planner, Space, Step, parameter, part, softmax
from habitus_plugins.valuers.trial_planner import TrialPlanner


class TwoKeys(Controller):
    """The base of controllers whose options are single keys and all sequences of two.

    A subclass scores the options, and a softmax chooses. A sequence gives its second key in any
    state; where that key is not available, it is chosen as after a single key.

    Attributes:
        scores: Each option's log weight, by first and second key. Column `alone` is the single key.
        posterior: Likewise by second key, the chance of each option given the trial's first key.
        previous: By state, the two keys of the last trial that began there.
        origin: Where this trial began, or -1 before its first key.
    """

    planner: Planner = part(TrialPlanner(), about="Values single actions (V and U).")
    latency: float = parameter(0.4, low=0.0, about="Seconds for the first key.")

    def single_score(self, choice: Choice, first: int) -> float:
        """Return the log weight of a first key alone."""
        raise NotImplementedError

    def sequence_score(self, choice: Choice, first: int, second: int) -> float:
        """Return the log weight of a sequence."""
        raise NotImplementedError

    def second_score(self, choice: Choice, second: int) -> float:
        """Return the log weight of a second key, if no sequence gives it."""
        raise NotImplementedError

    def second_latency(self, running: float, planned: float, chance: float) -> float:
        """Return the seconds that a second key takes.

        Args:
            running: The chance that a sequence gives this key.
            planned: The chance that no sequence gives any.
            chance: The chance of choosing this key in that case.
        """
        raise NotImplementedError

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
        """Start before the first trial."""
        self.scores = np.zeros((space.actions, space.actions + 1))
        self.posterior = np.zeros(space.actions + 1)
        self.previous = np.full((space.states, 2), -1)
        self.origin, self.first_key, self.first_reward = -1, 0, 0.0

    @property
    def alone(self) -> int:
        """The column that stands for no second key."""
        return len(self.scores)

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

    def can_follow(self, state: int, first: int, second: int) -> bool:
        """Tell whether a first key may lead to a state that offers the second."""
        model = self.planner.model
        return any(p > 0 and model.offers(z, second) for z, p in model.successors(state, first))

    def weigh_first(self, choice: Choice) -> None:
        """Give each key the softmax weights of all the options that begin with it."""
        best = -math.inf
        for first in range(choice.actions):
            if choice.available[first]:
                self.scores[first] = -math.inf
                self.scores[first, self.alone] = self.single_score(choice, first)
                for second in range(choice.actions):
                    if self.can_follow(choice.state, first, second):
                        self.scores[first, second] = self.sequence_score(choice, first, second)
                best = max(best, self.scores[first].max())
        for first in range(choice.actions):
            if choice.available[first]:
                choice.weight[first] = sum(math.exp(score - best) for score in self.scores[first])
        choice.latency, choice.habit = self.latency, 0.0

    def weigh_second(self, choice: Choice) -> None:
        """Mix the sequences' keys with a softmax over the keys on offer."""
        planned = self.posterior[self.alone]
        for key in range(choice.actions):
            if choice.available[key]:
                choice.weight[key] = self.second_score(choice, key)
            else:
                planned += self.posterior[key]
        softmax(choice.weight, choice.available, 1.0, choice.weight)
        total = choice.weight.sum()
        for key in range(choice.actions):
            if choice.available[key]:
                running, chance = self.posterior[key], choice.weight[key] / total
                choice.weight[key] = planned * chance + running
                choice.extra_latency[key] = self.second_latency(running, planned, chance)
        choice.habit = max(0.0, 1 - planned)

    def infer(self, first: int) -> None:
        """Find the chance of each option, given its first key."""
        self.posterior[:] = np.exp(self.scores[first] - self.scores[first].max())
        self.posterior /= self.posterior.sum()

    def completes(self, step: Step) -> bool:
        """Tell whether a step ends a whole trial that is to be learned from."""
        return step.ends_trial and step.learning and self.origin >= 0

    def learn(self, step: Step) -> None:
        """Teach the planner, and keep the place in the trial."""
        self.planner.learn(step)
        if self.completes(step):
            self.previous[self.origin, 0] = self.first_key
            self.previous[self.origin, 1] = step.action
        if step.ends_trial:
            self.origin = -1
        else:
            self.origin, self.first_key, self.first_reward = step.state, step.action, step.reward
            self.infer(step.action)
