"""Plan only when what may be learned is worth the time."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from habitus import Arbiter, Choice, Neighbourhood, Space, Step, Valuer, WorldModel, parameter
from habitus_plugins.sources import KERAMATI_2011


class SpeedAccuracy(Arbiter):
    """Plan each action whose value of perfect information (VPI) exceeds the cost Rbar x tau.

    It needs `tree_search` as the planner, whose leaves take the habit's values, and a habit with
    a variance, such as `kalman_q`. `choice.habit` is the share of actions that were not planned.
    Signals: `information[action]` (VPI), `cost`, `reward_rate` (Rbar, for each step).
    """

    source = KERAMATI_2011
    needs = ("planner.model", "planner.take_leaves", "habit.variance")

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

    def combine(self, choice: Choice, planner: Any, habit: Valuer, values: np.ndarray) -> None:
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
                        self.size.count(planner.model, state, planner.depth)
                    values[action] = planner.value(state, action)
                    self.searches += 1
                    self.seconds += self.edge_time * self.size.edges(
                        planner.model, state, action, planner.depth
                    )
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
        below: The edges under each state near the root, at the last two heights.
    """

    def __init__(self, space: Space) -> None:
        states = space.states + 2 * space.macros  # a planner may add states for macros
        self.near, self.below = Neighbourhood(replace(space, states=states)), np.zeros((2, states))

    def count(self, model: WorldModel, root: int, depth: int) -> None:
        """Count the edges under the states near a root, from the leaves up."""
        self.near.survey(model, root, depth - 1)
        for height in range(1, depth):
            for state in self.near.within(model, depth - height):
                self.below[height % 2, state] = sum(
                    (self.edges(model, state, a, height) for a in model.options(state)), 0.0
                )

    def edges(self, model: WorldModel, state: int, action: int, height: int) -> float:
        """Count an edge to each successor and the edges under it, and one to an episode's end."""
        if height == 0 or not model.knows(state, action):
            return 0.0
        total, left = 0.0, 1.0
        for following, chance in model.successors(state, action):
            if chance > 0:
                total += 1 + (self.below[(height - 1) % 2, following] if height > 1 else 0.0)
                left -= chance
        return total + (left > 1e-9)
