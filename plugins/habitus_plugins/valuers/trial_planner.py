"""Goal-directed values within a trial, from transitions that the subject has been told."""

import math
from typing import ClassVar

import numpy as np

from habitus import Phase, Searcher, Space, Step, Transitions, parameter, rarely
from habitus_plugins.sources import DAW_2011

_PRIME = 2**50 - 27


class TrialPlanner(Searcher):
    """Q(s, a) = R(s, a) + gamma sum T(z | s, a) V(z), where nothing follows the end of a trial.

    This is the planner of the two-step literature. It learns which outcomes each action brings.
    It is told T, but counts any that depend on something hidden, such as a schedule, and starts
    those counts anew when the graph changes.

    V is kept for each number of steps ahead. It is computed anew for the state just acted in, and
    for all states when a phase begins. So it is exact to a depth of 2; deeper, news travels back
    one state a visit. `tree_search` is always exact, and can learn all of T.
    Signals: `reward[state, action]` (R).
    """

    source = DAW_2011
    knows_transitions: ClassVar[bool] = True
    shows = ("reward",)

    depth: int = parameter(2, low=1, high=100, sizes=True, about="Steps ahead.")
    rate: float = parameter(0.1, low=0.0, high=1.0, about="Of expected outcomes (alpha).")
    discount: float = parameter(1.0, low=0.0, high=1.0, about="For each step (gamma).")
    starting_value: float = parameter(0.0, about="R of an untried action that can end a trial.")

    def setup(self, space: Space) -> None:
        """Keep expectations by state and action, and room for T, whose rows follow one another."""
        pairs = (space.states, space.actions)
        self.amounts = np.zeros((*pairs, space.outcomes))
        self.guess = np.zeros(pairs)  # what is left of the starting value
        self.is_guessed = np.zeros(pairs, bool)
        self.reward = np.zeros(pairs)
        self.ahead = np.zeros((self.depth - 1, space.states))  # V, from one step ahead on
        self.offered = np.zeros(pairs, bool)
        self.links = np.zeros((*pairs, 2), np.int32)  # the first, and the one after the last
        self.target = np.zeros(space.transitions, np.int32)
        self.chance = np.zeros(space.transitions)
        self.is_told = np.zeros(pairs, bool)
        self.tries, self.arrivals = np.zeros(pairs), np.zeros(space.transitions)
        self.graph = 0  # a hash of where actions lead
        self.utilities = np.zeros(space.outcomes)

    def enter_phase(self, phase: Phase) -> None:
        """Take the task's transitions, and value every expected outcome anew."""
        for outcome in range(len(self.utilities)):
            self.utilities[outcome] = phase.utilities[outcome]
        self.offered[:] = False
        known, used = phase.transitions, 0
        self.recognise(known)
        for position in range(known.count):
            state, action = known.state[position], known.action[position]
            if not self.offered[state, action]:
                self.offered[state, action], self.links[state, action, 0] = True, used
            self.is_told[state, action] = known.doubt[position] == 0
            if known.ends_trial[position] < 1:
                self.target[used] = known.next_state[position]
                self.chance[used] = known.probability[position] * (1 - known.ends_trial[position])
                if not self.is_told[state, action] and self.tries[state, action] > 0:
                    self.chance[used] = self.arrivals[used] / self.tries[state, action]
                used += 1
            if known.ends_trial[position] > 0 and not self.is_guessed[state, action]:
                self.guess[state, action] = self.starting_value
                self.is_guessed[state, action] = True
            self.links[state, action, 1] = used
            self.appraise(state, action)
        for level in range(len(self.ahead)):
            for state in range(len(self.reward)):
                self.ahead[level, state] = self.best(state, level)

    def recognise(self, known: Transitions) -> None:
        """Forget the counts, unless the graph is that of the phase before."""
        graph = 0
        for position in range(known.count):
            goes_on = int(known.ends_trial[position] < 1)
            way = known.state[position], known.action[position], known.next_state[position], goes_on
            for number in way:
                graph = (graph * 4099 + int(number) + 1) % _PRIME
        if graph != self.graph:
            self.graph, self.tries[:], self.arrivals[:] = graph, 0.0, 0.0

    @rarely
    def count(self, step: Step) -> None:
        """Estimate an action's T from how often it has led to each state."""
        state, action = step.state, step.action
        self.tries[state, action] += 1
        for link in range(self.links[state, action, 0], self.links[state, action, 1]):
            self.arrivals[link] += self.target[link] == step.next_state and not step.ends_trial
            self.chance[link] = self.arrivals[link] / self.tries[state, action]

    def appraise(self, state: int, action: int) -> None:
        """Bring R up to date."""
        total = self.guess[state, action]
        for outcome in range(len(self.utilities)):
            total += self.amounts[state, action, outcome] * self.utilities[outcome]
        self.reward[state, action] = total

    def backup(self, state: int, action: int, further: int) -> float:
        """Return Q, looking this many steps beyond the action."""
        if further == 0:
            return float(self.reward[state, action])
        link, future = int(self.links[state, action, 0]), 0.0
        while link < self.links[state, action, 1]:
            future += self.chance[link] * self.ahead[further - 1, self.target[link]]
            link += 1
        return float(self.reward[state, action] + self.discount * future)

    def best(self, state: int, further: int) -> float:
        """Return V."""
        best = -math.inf
        for action in range(self.reward.shape[1]):
            if self.offered[state, action]:
                best = max(best, self.backup(state, action, further))
        return best

    def value(self, state: int, action: int) -> float:
        """Return Q at the full depth."""
        return self.backup(state, action, len(self.ahead))

    def value_at_depth(self, state: int, action: int, depth: int) -> float:
        """Return Q at a smaller depth."""
        return self.backup(state, action, depth - 1) if depth > 0 else 0.0

    def offers(self, state: int, action: int) -> bool:
        """Tell whether the present task has an action in a state."""
        return bool(self.offered[state, action])

    def successor(self, state: int, action: int, position: int) -> tuple[int, float]:
        """Return one state that an action leads to within the trial, and its chance."""
        link = self.links[state, action, 0] + position
        if link >= self.links[state, action, 1]:
            return -1, 0.0
        return int(self.target[link]), float(self.chance[link])

    def can_follow(self, state: int, first: int, second: int) -> bool:
        """Tell whether any state that one action leads to, within the trial, offers another."""
        for link in range(self.links[state, first, 0], self.links[state, first, 1]):
            if self.offered[self.target[link], second]:
                return True
        return False

    def learn(self, step: Step) -> None:
        """Move the expected outcomes toward those that came, and value the state again."""
        if not step.learning:
            return
        state, action = step.state, step.action
        if not self.is_told[state, action]:
            self.count(step)
        self.guess[state, action] *= 1 - self.rate
        for outcome in range(len(self.utilities)):
            error = step.outcomes[outcome] - self.amounts[state, action, outcome]
            self.amounts[state, action, outcome] += self.rate * error
        self.appraise(state, action)
        for level in range(len(self.ahead)):
            self.ahead[level, state] = self.best(state, level)
