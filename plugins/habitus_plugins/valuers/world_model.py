"""What a planner has learned of a task."""

import numpy as np

from habitus import Phase, Space, Step, prefetch, rarely

END_OF_LIST = -1
ENDS_PER_MACRO = 8  # room for the states in which macros end, shared between them


class WorldModel:
    """For each state and action: its successors, their outcomes, its duration and a cached value.

    An action's successors are a linked list, so memory grows with the task's edges. An action
    that a macro has replaced waits on a shelf: a row after those of the states.

    Attributes:
        first: By state and action, its first link.
        following: By link, the next link of the same action.
        target: By link, the successor. The end of an episode is the extra state `terminal`.
        amounts: By link, the expected amount of each outcome.
        plain: By link, expected reward that has lost its identity inside a macro.
        reward: By state and action, the expected reward at today's utilities.
        is_told: By state and action, whether its probabilities are given and not learned.
        home: By state and action, the row that holds the primitive action.
    """

    def __init__(self, space: Space) -> None:
        rows = (space.states + space.macros, space.actions)
        links = space.transitions + space.macros * (1 + min(space.states, ENDS_PER_MACRO))
        self.first_inside = space.states - space.macros
        self.utilities = np.zeros(space.outcomes)
        self.first = np.full(rows, END_OF_LIST, np.int32)
        self.reward = np.zeros(rows)
        self.duration = np.zeros(rows)
        self.cached = np.zeros(rows)
        self.visits = np.zeros(rows)
        self.is_told = np.zeros((space.states, space.actions), bool)
        self.home = np.repeat(np.arange(space.states), space.actions).reshape(-1, space.actions)
        self.following = np.full(links, END_OF_LIST, np.int32)
        self.target = np.zeros(links, np.int32)
        self.probability = np.zeros(links)
        self.plain = np.zeros(links)
        self.amounts = np.zeros((links, space.outcomes))
        self.used = 0
        self.spare = END_OF_LIST
        self.revision = 0  # counts changes to which state leads where
        self.lost = 0

    @property
    def terminal(self) -> int:
        """The extra state that stands for the end of an episode."""
        return len(self.home)

    def expect(self, state: int) -> None:
        """Have the links of a state's actions fetched, since one will soon be learned about."""
        for action in range(self.first.shape[1]):
            link = self.first[state, action]
            prefetch(self.following, link)
            prefetch(self.target, link)
            prefetch(self.probability, link)
            prefetch(self.plain, link)
            prefetch(self.amounts, link)

    def link(self, row: int, action: int, target: int) -> int:
        """Find or add the link to a successor. With no room left, return `END_OF_LIST`."""
        found, link = END_OF_LIST, self.first[row, action]
        while link != END_OF_LIST:
            found = link if self.target[link] == target else found
            link = self.following[link]
        return int(found) if found != END_OF_LIST else self.add_link(row, action, target)

    @rarely
    def add_link(self, row: int, action: int, target: int) -> int:
        """Add a link with no probability and no outcomes."""
        if self.spare != END_OF_LIST:
            link, self.spare = self.spare, self.following[self.spare]
        elif self.used < len(self.target):
            link = self.used
            self.used += 1
        else:
            self.lost += 1
            return END_OF_LIST
        self.following[link], self.first[row, action] = self.first[row, action], link
        self.target[link] = target
        self.probability[link] = self.plain[link] = 0.0
        for outcome in range(len(self.utilities)):
            self.amounts[link, outcome] = 0.0
        self.revision += 1
        return link

    def worth(self, link: int) -> float:
        """Return the reward that is expected on one link."""
        total = self.plain[link]
        for outcome in range(len(self.utilities)):
            total += self.amounts[link, outcome] * self.utilities[outcome]
        return float(total)

    def appraise(self, row: int, action: int) -> None:
        """Bring an action's expected reward up to date."""
        total, link = 0.0, self.first[row, action]
        while link != END_OF_LIST:
            total += self.probability[link] * self.worth(link)
            link = self.following[link]
        self.reward[row, action] = total

    def learn_outcomes(self, link: int, step: Step, rate: float) -> None:
        """Move a link's expectations toward what a step delivered."""
        identified = 0.0
        for outcome in range(len(self.utilities)):
            amount = step.outcomes[outcome]
            identified += amount * self.utilities[outcome]
            self.amounts[link, outcome] += rate * (amount - self.amounts[link, outcome])
        self.plain[link] += rate * (step.reward - identified - self.plain[link])

    def learn_successor(self, row: int, action: int, taken: int, rate: float) -> None:
        """Move an action's probabilities toward the link that was taken."""
        link = self.first[row, action]
        while link != END_OF_LIST:
            self.probability[link] += rate * ((link == taken) - self.probability[link])
            link = self.following[link]

    def enter(self, phase: Phase, told: bool, by_trial: bool) -> None:
        """Take the new utilities and, if `told`, the task's true probabilities."""
        for outcome in range(len(self.utilities)):
            self.utilities[outcome] = phase.utilities[outcome]
        known = phase.transitions
        self.is_told[:] = False
        for position in range(known.count if told else 0):
            state, action = known.state[position], known.action[position]
            self.is_told[state, action] = known.doubt[position] == 0
            if not self.is_told[state, action]:
                continue
            row = self.home[state, action]
            before = position - 1
            if before < 0 or known.state[before] != state or known.action[before] != action:
                self.learn_successor(row, action, END_OF_LIST, 1.0)
            ending = known.ends_trial[position] if by_trial or known.terminal[position] else 0.0
            chance = known.probability[position]
            self.add_chance(row, action, known.next_state[position], chance * (1 - ending))
            self.add_chance(row, action, self.terminal, chance * ending)
        for row in range(self.first.shape[0]):
            for action in range(self.first.shape[1]):
                self.appraise(row, action)

    def add_chance(self, row: int, action: int, target: int, chance: float) -> None:
        """Make a successor more likely."""
        link = self.link(row, action, target) if chance > 0 else END_OF_LIST
        if link != END_OF_LIST:
            self.probability[link] += chance

    def inside(self, row: int, action: int) -> int:
        """Return the state that stands for a macro, or -1 if the option is a primitive."""
        link = self.first[row, action]
        target = self.target[link] if link != END_OF_LIST else -1
        return int(target) if self.first_inside <= target < self.terminal else -1

    def shelf(self, inside: int) -> int:
        """Return the row where the option that a macro replaced waits."""
        return inside - self.first_inside + self.terminal

    def move(self, source: int, destination: int, action: int) -> None:
        """Move all that is known of an action to a row that is empty."""
        self.first[destination, action] = self.first[source, action]
        self.reward[destination, action] = self.reward[source, action]
        self.duration[destination, action] = self.duration[source, action]
        self.cached[destination, action] = self.cached[source, action]
        self.visits[destination, action] = self.visits[source, action]
        self.first[source, action] = END_OF_LIST
        self.revision += 1

    def forget(self, row: int, action: int) -> None:
        """Give an action's links back."""
        while self.first[row, action] != END_OF_LIST:
            link = self.first[row, action]
            self.first[row, action] = self.following[link]
            self.following[link], self.spare = self.spare, link

    def compose(self, state: int, action: int, second: int, inside: int) -> None:
        """Replace an option by a head that leads to `inside`, and a tail that pools the rest."""
        shelf, earlier = self.shelf(inside), self.inside(state, action)
        self.visits[inside, 0] = self.visits[state, action]
        self.duration[inside, 0] = 0.0
        link = self.first[state, action] if earlier < 0 else self.first[earlier, 0]
        mass = 0.0
        while link != END_OF_LIST:
            if self.target[link] != self.terminal:
                before = 0.0 if earlier < 0 else self.worth(link)
                mass += self.extend(
                    inside, self.target[link], second, self.probability[link], before
                )
            link = self.following[link]
        link = self.first[inside, 0]
        while link != END_OF_LIST:
            self.probability[link] /= mass
            link = self.following[link]
        self.duration[inside, 0] /= mass if mass > 0 else 1.0
        self.duration[inside, 0] += 0.0 if earlier < 0 else self.duration[earlier, 0]
        self.appraise(inside, 0)

        # The head comes last: if the option can end where it began, it is part of the tail too.
        self.move(state, shelf, action)
        head = self.add_link(state, action, inside)
        if head != END_OF_LIST:
            self.probability[head], self.plain[head] = 1.0, self.reward[shelf, action]
        if earlier < 0:
            self.home[state, action] = shelf

    def extend(self, inside: int, state: int, action: int, share: float, before: float) -> float:
        """Add one way of ending to a macro's tail, and return the probability that it adds."""
        row, column, seconds = state, action, self.duration[state, action]
        if self.inside(state, action) >= 0:
            before += self.reward[state, action]
            row, column = self.inside(state, action), 0
            seconds += self.duration[row, column]
        mass, source = 0.0, self.first[row, column]
        while source != END_OF_LIST:
            chance = share * self.probability[source]
            link = self.link(inside, 0, self.target[source]) if chance > 0 else END_OF_LIST
            if link != END_OF_LIST:
                self.probability[link] += chance
                part = chance / self.probability[link]
                self.plain[link] += part * (before + self.plain[source] - self.plain[link])
                for outcome in range(len(self.utilities)):
                    gap = self.amounts[source, outcome] - self.amounts[link, outcome]
                    self.amounts[link, outcome] += part * gap
                mass += chance
            source = self.following[source]
        self.duration[inside, 0] += mass * seconds
        return mass

    def restore(self, state: int, action: int, inside: int) -> None:
        """Undo `compose`."""
        self.forget(state, action)
        self.forget(inside, 0)
        self.move(self.shelf(inside), state, action)
        if self.home[state, action] == self.shelf(inside):
            self.home[state, action] = state
