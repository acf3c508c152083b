"""Plan only when what may be learned is worth the time."""

import math

import numpy as np

from habitus import Arbiter, Choice, Space, Step, Valuer, parameter
from habitus_plugins.sources import KERAMATI_2011
from habitus_plugins.valuers.tree_search import TreeSearch
from habitus_plugins.valuers.world_model import END_OF_LIST


class SpeedAccuracy(Arbiter):
    """Plan each action whose value of perfect information (VPI) exceeds the cost Rbar x tau.

    It needs `tree_search` as the planner, whose leaves take the habit's values, and a habit with
    a variance, such as `kalman_q`. `choice.habit` is the share of actions that were not planned.
    Signals: `information[action]` (VPI), `cost`, `reward_rate` (Rbar, for each step).
    """

    source = KERAMATI_2011
    planner_class = TreeSearch

    average_rate: float = parameter(0.02, low=0.0, high=1.0, about="Of the reward rate (sigma).")
    search_time: float = parameter(0.04, low=0.0, about="Charged for planning an action (tau).")
    times_searches: bool = parameter(False, about="Take the mean time of past searches as tau.")
    edge_time: float = parameter(0.08, low=0.0, about="Seconds to search one edge of the tree.")

    def setup(self, space: Space) -> None:
        """Start with a reward rate of 0, so that planning is free."""
        self.size = TreeSize(space)
        self.information = np.zeros(space.actions)
        self.is_best = np.zeros(space.actions, bool)
        self.reward_rate = 0.0
        self.cost = 0.0
        self.searches = 0  # in the last decision
        self.seconds = 0.0
        self.past_searches = 0
        self.past_seconds = 0.0

    def combine(
        self,
        choice: Choice,
        planner: TreeSearch,  # type: ignore[override]
        habit: Valuer,
        values: np.ndarray,
    ) -> None:
        """Take each action's value from the habit, or from a search that adds to the latency."""
        state, tau = choice.state, self.search_time
        if self.times_searches:
            tau = self.past_seconds / max(self.past_searches, 1)
        self.cost = self.reward_rate * tau
        self.searches, self.seconds = 0, 0.0
        offered, highest = self.appraise(choice, habit, values), -math.inf
        for action in range(choice.actions):
            if choice.available[action]:
                if offered > 1 and self.information[action] > self.cost:
                    if self.searches == 0:
                        planner.take_leaves(habit)
                    values[action] = planner.value(state, action)
                    self.searches += 1
                    self.seconds += self.edge_time * self.size.edges(planner, state, action)
                highest = max(highest, values[action])
        for action in range(choice.actions):
            self.is_best[action] = choice.available[action] and values[action] == highest
        choice.latency += self.seconds
        choice.habit = 1 - self.searches / offered

    def appraise(self, choice: Choice, habit: Valuer, values: np.ndarray) -> int:
        """Fill in the habit's values and their VPI, and return how many actions are available."""
        offered, first, second = 0, -math.inf, -math.inf
        for action in range(choice.actions):
            if choice.available[action]:
                values[action] = habit.value(choice.state, action)
                first, second = max(first, values[action]), max(second, min(first, values[action]))
                offered += 1
        for action in range(choice.actions):
            self.information[action] = 0.0
            if choice.available[action] and offered > 1:
                gap = first - min(values[action], second)
                self.information[action] = vpi(gap, habit.variance(choice.state, action))
        return offered

    def learn(self, step: Step) -> None:
        """Move the reward rate, unless the action was exploratory."""
        if step.learning:
            self.past_searches += self.searches
            self.past_seconds += self.seconds
            if self.is_best[step.action]:
                self.reward_rate += self.average_rate * (step.reward - self.reward_rate)


def vpi(gap: float, variance: float) -> float:
    """Return the gain from knowing a normal value whose mean is `gap` from mattering (eq 21)."""
    if variance <= 0:
        return 0.0
    spread = math.sqrt(variance)
    z = gap / spread
    density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    return spread * density - gap * math.erfc(z / math.sqrt(2)) / 2


class TreeSize:
    """Counts the edges that a search would visit if it followed every path separately.

    Attributes:
        below: By level and state, the edges under the state. The two levels take turns.
    """

    def __init__(self, space: Space) -> None:
        self.below = np.zeros((2, space.states + 1))
        self.revision = -1
        self.depth = 0

    def edges(self, planner: TreeSearch, state: int, action: int) -> float:
        """Return the size of one action's tree, counting anew if the model has changed shape."""
        if self.revision != planner.model.revision or self.depth != planner.depth:
            self.revision, self.depth = planner.model.revision, planner.depth
            for height in range(self.depth):
                for node in range(planner.model.terminal):
                    total = 0.0
                    for branch in range(len(planner.tree.values) if height > 0 else 0):
                        if planner.offers(node, branch):
                            total += self.under(planner, node, branch, height)
                    self.below[height & 1, node] = total
        return self.under(planner, state, action, self.depth) if self.depth > 0 else 0.0

    def under(self, planner: TreeSearch, state: int, action: int, height: int) -> float:
        """Count an edge to each successor, and the edges under it."""
        model = planner.model
        total, link = 0.0, model.first[state, action]
        while link != END_OF_LIST:
            if model.probability[link] > 0:
                total += 1 + self.below[(height - 1) & 1, model.target[link]]
            link = model.following[link]
        return total
