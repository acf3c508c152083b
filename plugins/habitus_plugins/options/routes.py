"""The shortest routes over the links that a subject has travelled."""

import numpy as np

from habitus import Space, rarely


class Routes:
    """A table of the links seen between states.

    Attributes:
        distance: By start and end, the fewest links (D), or infinity, as of the last survey.
        paths: By start and end, how many routes are that short (n).
        is_stale: Whether a link has been seen since the last survey.
    """

    def __init__(self, space: Space) -> None:
        self.linked = np.zeros((space.states, space.states), bool)
        self.is_known = np.zeros(space.states, bool)
        self.distance = np.full((space.states, space.states), np.inf)
        self.paths = np.zeros((space.states, space.states))
        self.queue, self.is_stale = np.zeros(space.states, np.int64), False

    def add(self, here: int, there: int) -> None:
        """Note a link."""
        if here != there and not self.linked[here, there]:
            self.linked[here, there] = self.is_known[here] = self.is_known[there] = True
            self.is_stale = True

    @rarely
    def survey(self) -> None:
        """Find D and n by a breadth-first search from each state."""
        self.distance[:], self.paths[:], self.is_stale = np.inf, 0.0, False
        for start in range(len(self.queue)):
            distance, paths, done, found = self.distance[start], self.paths[start], 0, 1
            distance[start], paths[start], self.queue[0] = 0.0, 1.0, start
            while done < found:
                here, done = self.queue[done], done + 1
                for there in range(len(distance)):
                    if self.linked[here, there] and distance[there] > distance[here]:
                        if paths[there] == 0:
                            self.queue[found], found = there, found + 1
                        distance[there] = distance[here] + 1
                        paths[there] += paths[here]
