"""Structures for world models and planners, whose memory and time grow with a task's edges."""

from collections.abc import Iterator

import numpy as np

from habitus.compiling import rarely
from habitus.contract.messages import Space
from habitus.contract.world import WorldModel

_NONE = -1
FEW_STATES = 16  # a search takes in all of so few sooner than it could find the near ones


class Links:
    """Numbers the links from each state and option to the states that have followed it.

    Keep what you know of a link in arrays of `size` rows.

    Attributes:
        lost: How often there was no room for a link. Such links share a row that is never listed.
    """

    def __init__(self, space: Space) -> None:
        self.size = space.transitions + 1
        self.lost = 0
        self._first = np.full((space.states, space.actions), _NONE, np.int32)
        self._next = np.arange(1, self.size + 1, dtype=np.int32)  # at first, all are spare
        self._target = np.zeros(self.size, np.int32)
        self._spare = 0

    def any(self, state: int, option: int) -> bool:
        """Tell whether an option has a link."""
        return bool(self._first[state, option] >= 0)

    def of(self, state: int, option: int) -> Iterator[tuple[int, int]]:
        """Yield each link of an option and the state that it leads to, newest first."""
        link = self._first[state, option]
        while link >= 0:
            yield link, self._target[link]
            link = self._next[link]

    def find(self, state: int, option: int, target: int) -> int:
        """Return the link to a state. It is added if it is new."""
        found = _NONE
        for link, end in self.of(state, option):  # to the end, since a stop could not be predicted
            found = link if end == target else found
        return int(found) if found != _NONE else self._add(state, option, target)

    @rarely
    def _add(self, state: int, option: int, target: int) -> int:
        link = self._spare
        if link == self.size - 1:
            self.lost += 1
            return link
        self._spare, self._next[link] = int(self._next[link]), self._first[state, option]
        self._first[state, option], self._target[link] = link, target
        return link

    def clear(self, state: int, option: int) -> None:
        """Remove an option's links. Their numbers will be used again."""
        while (link := self._first[state, option]) >= 0:
            self._first[state, option], self._next[link] = self._next[link], self._spare
            self._spare = int(link)

    def swap(self, state: int, other: int, option: int) -> None:
        """Exchange an option's links between two states."""
        first = self._first
        first[state, option], first[other, option] = first[other, option], first[state, option]


class Neighbourhood:
    """The states that a search from one state can reach, by what a world model believes."""

    def __init__(self, space: Space) -> None:
        self._states = np.zeros(space.states, np.int32)  # nearest first
        self._distance = np.full(space.states, _NONE, np.int32)
        self._count = 0
        self._is_everything = False

    def survey(self, model: WorldModel, root: int, steps: int) -> None:
        """Find the states that up to this many options can lead to."""
        self._is_everything = len(model.states()) <= FEW_STATES
        if not self._is_everything:
            self._spread(model, root, steps)

    @rarely
    def _spread(self, model: WorldModel, root: int, steps: int) -> None:
        states, distance = self._states, self._distance
        for position in range(self._count):
            distance[states[position]] = _NONE
        states[0], distance[root], count, position = root, 0, 1, 0
        while position < count and (so_far := distance[states[position]]) < steps:
            for option in model.options(states[position]):
                for following, _ in model.successors(states[position], option):
                    if distance[following] == _NONE:
                        states[count], distance[following] = following, so_far + 1
                        count += 1
            position += 1
        self._count = count

    def serves(self, root: int) -> bool:
        """Tell whether the last survey holds all that one from this state would."""
        return self._is_everything or self._states[0] == root

    def within(self, model: WorldModel, steps: int) -> np.ndarray:
        """Return the states that this many options can lead to, and perhaps more."""
        if self._is_everything:
            return model.states()
        count = self._count
        while self._distance[self._states[count - 1]] > steps:
            count -= 1
        return self._states[:count]
