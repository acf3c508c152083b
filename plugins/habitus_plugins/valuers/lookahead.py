"""The search itself: values by backing up, level by level, over the states within reach."""

import math

import numpy as np

from habitus import Space, prefetch, rarely
from habitus_plugins.valuers.world_model import END_OF_LIST, WorldModel

DEEPEST = 100
WIDEST = 3
GAIN, TIME, CHANCE = range(3)
TIE = 1e-12  # values this close differ by rounding alone


class Lookahead:
    """A depth-limited search that values each state once a level, however many paths reach it.

    It lists the states near the root, nearest first. While no link leads out of that list, the
    list and the values in it serve any root that it holds.

    Attributes:
        available: By state and action, whether the action was on offer at the last visit.
        is_final: By state, whether every action ends the episode, so that there is no search.
        worth: By level and state. Level 0 holds the leaves' values; the others take turns.
        values: Each action's value at `root`.
        facts: By state and action: the expected reward (minus infinity if it is not available),
            the expected duration, and the chances of its first few successors. This repeats the
            model, packed so that a search of a large graph touches little memory.
        ways: Those successors, then the model's link to any others. An untried action leads back
            to its own state.
    """

    def __init__(self, space: Space) -> None:
        self.available = np.zeros((space.states, space.actions), bool)
        width = min(space.successors, WIDEST)
        self.facts = np.zeros((space.states, space.actions, CHANCE + width))
        self.facts[:, :, GAIN] = -math.inf
        self.ways = np.full((space.states, space.actions, width + 1), END_OF_LIST, np.int32)
        self.ways[:, :, :width] = np.arange(space.states)[:, None, None]
        self.worth = np.zeros((3, space.states + 1))
        self.values = np.zeros(space.actions)
        self.best = 0
        self.root = -1
        self.nearby = np.zeros(space.states + 1, np.int64)
        self.within = np.zeros(DEEPEST + 1, np.int64)
        self.listed = np.zeros(space.states + 1, bool)
        self.count = 0
        self.listed_at = -1  # the model's revision when the list was made
        self.start = 0  # 1 if no search needs the value of the first listed state
        self.reach = 0  # the depth that the list was made for
        self.is_closed = False
        self.is_current = False  # whether `worth` serves every listed state
        self.top = 0  # the level that holds the values just below the root
        self.is_final = np.zeros(space.states, bool)
        self.is_known = np.zeros(space.states, bool)
        self.known = 0

    @property
    def width(self) -> int:
        """How many of an action's successors are packed."""
        return int(self.ways.shape[2] - 1)

    def refresh(self, model: WorldModel, state: int, action: int) -> None:
        """Take in any change to what is known of one action, in the form that `backup` reads."""
        self.rewire(model, state, action)
        self.revalue(model, state, action)

    def rewire(self, model: WorldModel, state: int, action: int) -> None:
        """Take in where an action leads."""
        link = int(model.first[state, action])
        link, spare = link if self.available[state, action] else END_OF_LIST, float(link < 0)
        for slot in range(self.width):
            if link == END_OF_LIST:
                self.ways[state, action, slot] = state
                self.facts[state, action, CHANCE + slot], spare = spare, 0.0
            else:
                self.ways[state, action, slot] = model.target[link]
                self.facts[state, action, CHANCE + slot] = model.probability[link]
                link = model.following[link]
        self.ways[state, action, self.width] = link
        is_final = True
        for other in range(len(self.values)):
            ends = self.ways[state, other, 0] == model.terminal
            is_sure = self.facts[state, other, CHANCE] == 1
            is_final &= (ends & is_sure) | (not self.available[state, other])
        self.is_final[state] = is_final

    def revalue(self, model: WorldModel, state: int, action: int) -> None:
        """Take in an action's reward and duration, and its state's cached values."""
        is_available = self.available[state, action]
        self.facts[state, action, GAIN] = model.reward[state, action] if is_available else -math.inf
        self.facts[state, action, TIME] = model.duration[state, action]
        best = -math.inf
        for other in range(len(self.values)):
            best = max(
                best, model.cached[state, other] if self.available[state, other] else -math.inf
            )
        self.worth[0, state] = best
        self.root, self.is_current = -1, False

    def survey(self, model: WorldModel, root: int, depth: int) -> None:
        """List the states within `depth - 1` actions, and how many lie within each distance."""
        for position in range(self.count):
            self.listed[self.nearby[position]] = False
        self.listed[root] = self.listed[model.terminal] = True
        self.nearby[0], self.within[0] = root, 1
        start, count = 0, 1
        for distance in range(1, depth):
            end = count
            for position in range(start, end):
                state = self.nearby[position]
                for action in range(len(self.values)):
                    for slot in range(self.width):
                        count = self.enlist(self.ways[state, action, slot], count)
                    link = int(self.ways[state, action, self.width])
                    while link != END_OF_LIST:
                        count = self.enlist(model.target[link], count)
                        link = model.following[link]
            start, self.within[distance] = end, count
        is_closed = start == count or count == self.known
        self.count, self.reach, self.listed_at = count, depth, model.revision
        self.is_closed = is_closed
        for distance in range(depth if is_closed else 0):
            self.within[distance] = count
        self.start = int(is_closed and not self.leads_to(model, root, count))

    @rarely
    def leads_to(self, model: WorldModel, root: int, count: int) -> bool:
        """Tell whether some listed state may lead to the root."""
        for position in range(count):
            state = self.nearby[position]
            for action in range(len(self.values)):
                link = int(model.first[state, action])
                is_open = self.available[state, action] and link != END_OF_LIST
                if state == root and not is_open:
                    return True
                while link != END_OF_LIST:
                    if model.target[link] == root:
                        return True
                    link = model.following[link]
        return False

    def enlist(self, state: int, count: int) -> int:
        """Add a state to the list unless it is there, and return the list's length."""
        prefetch(self.facts, state)
        prefetch(self.ways, state)
        is_new = not self.listed[state]
        self.listed[state], self.nearby[count] = True, state
        return count + int(is_new)

    def immediate(self, state: int, action: int, charge: float) -> float:
        """Return an action's reward, less the cost of its time."""
        return float(self.facts[state, action, GAIN] - self.facts[state, action, TIME] * charge)

    def backup(
        self, model: WorldModel, state: int, action: int, level: int, discount: float, charge: float
    ) -> float:
        """Return an action's value from its successors' at the level below (eq 4)."""
        if self.is_final[state]:
            return self.immediate(state, action, charge)
        future = self.facts[state, action, CHANCE] * self.worth[level, self.ways[state, action, 0]]
        for slot in range(1, self.width):
            successor = self.ways[state, action, slot]
            future += self.facts[state, action, CHANCE + slot] * self.worth[level, successor]
        link = int(self.ways[state, action, self.width])
        while link != END_OF_LIST:
            future += model.probability[link] * self.worth[level, model.target[link]]
            link = model.following[link]
        return float(self.immediate(state, action, charge) + discount * future)

    def sweep(
        self, model: WorldModel, root: int, depth: int, discount: float, charge: float
    ) -> None:
        """Value the states near a root, at every level but the top."""
        serves = self.listed[root] if self.is_closed else self.nearby[0] == root
        if not serves or self.listed_at != model.revision or self.reach != depth:
            self.survey(model, root, depth)
        height, below = 1, 0
        while height < depth:
            level = 1 + (height & 1)
            for position in range(self.start, self.within[depth - height]):
                state = self.nearby[position]
                best = self.backup(model, state, 0, below, discount, charge)
                for action in range(1, len(self.values)):
                    best = max(best, self.backup(model, state, action, below, discount, charge))
                self.worth[level, state] = best
            height, below = height + 1, level
        self.top, self.is_current = below, self.is_closed

    def search(
        self, model: WorldModel, root: int, depth: int, discount: float, charge: float
    ) -> None:
        """Fill `values` and `best` for a state."""
        if not self.is_final[root] and not (self.is_current and self.listed[root]):
            self.sweep(model, root, depth, discount, charge)
        best, highest = 0, -math.inf
        for action in range(len(self.values)):
            if depth > 0:
                value = self.backup(model, root, action, self.top, discount, charge)
            else:
                value = model.cached[root, action] if self.available[root, action] else -math.inf
            self.values[action] = value
            best = action if value > highest + TIE else best
            highest = max(highest, value)
        self.root, self.best = root, best
