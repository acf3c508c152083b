"""The search itself: values by backing up, level by level, over the states within reach."""

import math

import numpy as np

from habitus import Space
from habitus_plugins.valuers.world_model import END_OF_LIST, WorldModel

DEEPEST = 100


class Lookahead:
    """A depth-limited search that values each state once a level, however many paths reach it.

    It lists the states near the root, nearest first. While no link leads out of that list, the
    list and the values in it serve any root that it holds.

    Attributes:
        available: By state and action, whether the action was on offer at the last visit.
        worth: By level and state. Level 0 holds the leaves' values; the others take turns.
        values: Each action's value at `root`.
    """

    def __init__(self, space: Space) -> None:
        self.available = np.zeros((space.states, space.actions), bool)
        self.worth = np.zeros((3, space.states + 1))
        self.values = np.zeros(space.actions)
        self.best = 0
        self.root = -1
        self.nearby = np.zeros(space.states, np.int64)
        self.within = np.zeros(DEEPEST + 1, np.int64)
        self.listed = np.full(space.states + 1, -1)
        self.listing = 0
        self.closed_at = -1  # the model's revision when the list was found to be closed
        self.is_current = False
        self.known = 0  # how many states have any action

    def expire(self) -> None:
        """Note that values have changed."""
        self.root, self.is_current = -1, False

    def survey(self, model: WorldModel, root: int, depth: int) -> None:
        """List the states within `depth - 1` actions, and how many lie within each distance."""
        self.listing += 1
        self.listed[root] = self.listed[model.terminal] = self.listing
        self.nearby[0], self.within[0] = root, 1
        start, count = 0, 1
        for distance in range(1, depth):
            end = count
            for position in range(start, end):
                state = self.nearby[position]
                for action in range(len(self.values)):
                    link = model.first[state, action] if self.available[state, action] else -1
                    while link != END_OF_LIST:
                        if self.listed[model.target[link]] != self.listing:
                            self.listed[model.target[link]] = self.listing
                            self.nearby[count] = model.target[link]
                            count += 1
                        link = model.following[link]
            start, self.within[distance] = end, count
        is_closed = start == count or count == self.known
        self.closed_at = model.revision if is_closed else -1
        for distance in range(depth if is_closed else 0):
            self.within[distance] = count

    def backup(
        self, model: WorldModel, state: int, action: int, level: int, discount: float, charge: float
    ) -> float:
        """Return an action's value from its successors' at the level below (eq 4)."""
        link = model.first[state, action]
        if link == END_OF_LIST:
            return float(self.worth[level, state])
        future = 0.0
        while link != END_OF_LIST:
            future += model.probability[link] * self.worth[level, model.target[link]]
            link = model.following[link]
        now = model.reward[state, action] - model.duration[state, action] * charge
        return float(now + discount * future)

    def search(self, model: WorldModel, root: int, depth: int, discount: float, charge: float) -> None:
        """Fill `values` and `best` for a state."""
        if self.closed_at != model.revision or self.listed[root] != self.listing:
            self.survey(model, root, depth)
            self.is_current = False
        below = 0
        for height in range(1, depth):
            level = 1 + (height & 1)
            for position in range(0 if self.is_current else self.within[depth - height]):
                state, best = self.nearby[position], -math.inf
                for action in range(len(self.values)):
                    if self.available[state, action]:
                        best = max(best, self.backup(model, state, action, below, discount, charge))
                self.worth[level, state] = best
            below = level
        self.root, self.is_current, best = root, True, -math.inf
        for action in range(len(self.values)):
            value = -math.inf
            if self.available[root, action]:
                value = model.cached[root, action]
                if depth > 0:
                    value = self.backup(model, root, action, below, discount, charge)
            self.values[action] = value
            self.best = action if value > best else self.best
            best = max(best, value)
