"""Subgoals that a subject finds for itself: bottlenecks, or places where journeys often end."""

import numpy as np

from habitus import MacroRule, Phase, Space, Step, Valuer, parameter, rarely
from habitus_plugins.options.routes import Routes

TOMOV_2020 = "Tomov, Yagati, Kumar, Yang & Gershman (2020), PLoS Comput Biol 16:e1007594"


class Discovery(MacroRule):
    """The base of rules that score each state, and make subgoals of the top scorers.

    They choose anew at the end of each trial and at the start of each phase.
    """

    shows = ()

    most: int = parameter(4, low=0, typical=(1, 8), about="Subgoals at one time (K).")
    threshold: float = parameter(
        1.5, low=0.0, typical=(1.0, 3.0), about="A subgoal scores above this many times the mean."
    )
    reach: int = parameter(
        6, low=1, typical=(2, 10), about="The most steps from which an option can start (L)."
    )
    both_ways: bool = parameter(False, about="Take it that each link can be travelled back.")

    def setup(self, space: Space) -> None:
        """Know no links, and have no subgoals."""
        self.routes, self.score = Routes(space), np.zeros(space.states)
        self.is_eligible, self.is_chosen = np.ones(space.states, bool), np.zeros(space.states, bool)

    def enter_phase(self, phase: Phase) -> None:
        """Use what the last phase taught, even if no trial ended in it."""
        self.choose()

    def learn(self, step: Step) -> None:
        """Note the link, and choose between trials."""
        if step.learning and not step.terminal:
            self.routes.add(step.state, step.next_state)
            if self.both_ways:
                self.routes.add(step.next_state, step.state)
        if step.learning and step.ends_trial:
            self.choose()

    def survey(self) -> None:
        """Take in the new links."""
        self.routes.survey()

    @rarely
    def choose(self) -> None:
        """Keep up to K top scorers, if they are above the threshold. Ties go to the first state."""
        if self.routes.is_stale and self.most > 0:
            self.survey()
        mean = self.score.sum() / max(self.routes.is_known.sum(), 1)
        self.is_chosen[:] = False
        for _ in range(self.most):
            best, top = -1, self.threshold * mean
            for state, score in enumerate(self.score):
                if score > top and self.is_eligible[state] and not self.is_chosen[state]:
                    best, top = state, score
            if best < 0:
                break
            self.is_chosen[best] = True

    def is_subgoal(self, state: int, planner: Valuer) -> bool:
        """Look the state up."""
        return bool(self.is_chosen[state])

    def in_start_set(self, state: int, subgoal: int) -> bool:
        """Tell whether a subgoal is still chosen, and is known to be within L steps."""
        return bool(self.is_chosen[subgoal] and self.routes.distance[state, subgoal] <= self.reach)


class FrequentGoals(Discovery):
    """Make subgoals of the states in which the most trials have ended (G).

    A trial ends in the state of its last action. Signals: `score[state]`, `is_chosen[state]`.
    """

    source = f"After {TOMOV_2020}"

    def learn(self, step: Step) -> None:
        """Count the end of a trial."""
        if step.learning and step.ends_trial:
            self.score[step.state] += 1
        super().learn(step)


class Betweenness(Discovery):
    """Make subgoals of bottlenecks: states on many shortest routes, with no neighbour on more.

    B(v) sums n(s, v) n(v, t) / n(s, t) over the other s and t with D(s, v) + D(v, t) = D(s, t).
    That takes time in the cube of the states. Signals: `score[state]`, `is_chosen[state]`.
    """

    source = "After Simsek & Barto (2009), Adv Neural Inf Process Syst 21:1497"

    @rarely
    def survey(self) -> None:
        """Also score each state, and find the local maxima."""
        super().survey()
        linked, states = self.routes.linked, len(self.score)
        for state in range(states):
            self.score[state] = round(self.betweenness(state) * 1e9) / 1e9  # so that equals tie
        for state in range(states):
            rivals = (linked[state] | linked[:, state]) & (self.score > self.score[state])
            self.is_eligible[state] = not rivals.any()

    def betweenness(self, v: int) -> float:
        """Return B(v)."""
        distance, paths, total = self.routes.distance, self.routes.paths, 0.0
        for s in range(len(paths)):
            if s != v and paths[s, v] > 0:
                for t in range(len(paths)):
                    is_on_route = distance[s, v] + distance[v, t] == distance[s, t]
                    if is_on_route and t != v and paths[v, t] > 0:
                        total += paths[s, v] * paths[v, t] / paths[s, t]
        return total
