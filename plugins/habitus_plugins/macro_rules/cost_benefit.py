"""Form a macro when the time that it saves is worth more than the reward that it loses."""

import numpy as np

from habitus import MacroRule, Pair, Planner, Space, parameter
from habitus_plugins.sources import DEZFOULI_2012

NO_BENEFIT = 1e-9  # below this, macros would form and dissolve by turns when nothing pays


class CostBenefit(MacroRule):
    """Learn the cost of not looking from prediction errors, and weigh it against time saved.

    Signals: `cost[state, action, next_action, 0]` is C for two primitives; `benefit` is Rbar tau.
    """

    source = DEZFOULI_2012
    shows = ("cost", "benefit")

    rate: float = parameter(0.001, low=0.0, high=1.0, about="The learning rate of the cost.")
    starting_cost: float = parameter(-2.0, high=0.0, about="C for a new pair of options.")
    hysteresis: float = parameter(
        1.6, low=1.0, about="A macro dissolves when its cost is this many times its benefit."
    )

    def setup(self, space: Space) -> None:
        """Keep a cost for each pair, and lifetime counts by first action."""
        self.cost = np.zeros(space.pairs)
        self.benefit = 0.0
        self.followed = np.zeros((space.states, space.actions, space.actions))
        self.left = np.zeros((space.states, space.actions))
        self.taken = np.zeros((space.states, space.actions))
        self.visited = np.zeros(space.states)

    def reset(self) -> None:
        """Start every pair as costly."""
        self.cost[:] = self.starting_cost

    def should_join(self, pair: Pair, planner: Planner) -> bool:
        """Update the cost (eq 8), and join if it is below the benefit (eq 9)."""
        cost = self.starting_cost if pair.is_new else self.cost[pair.key]
        cost += self.rate * (self.error(pair, planner) - cost)
        self.cost[pair.key] = cost
        self.benefit = pair.reward_rate * pair.saving
        return self.benefit > max(-cost, NO_BENEFIT)

    def should_split(self, pair: Pair, planner: Planner) -> bool:
        """Dissolve once the benefit is well below the cost, frozen at formation (section 6.2)."""
        self.benefit = pair.reward_rate * pair.saving
        return bool(-self.cost[pair.key] > self.hysteresis * self.benefit)

    def error(self, pair: Pair, planner: Planner) -> float:
        """Return a sample of the cost: the prediction error, times alpha of eq 13."""
        self.followed[pair.state, pair.action, pair.next_action] += 1
        self.left[pair.state, pair.action] += 1
        self.taken[pair.next_state, pair.next_action] += 1
        self.visited[pair.next_state] += 1
        followed = self.followed[pair.state, pair.action, pair.next_action]
        taken = self.taken[pair.next_state, pair.next_action]
        alpha = (
            followed * self.visited[pair.next_state] / (self.left[pair.state, pair.action] * taken)
        )
        return float(alpha * pair.prediction_error)
