"""Form a macro when the time that it saves is worth more than the reward that it loses."""

import numpy as np

from habitus import Pair, Space, Valuer, parameter
from habitus_plugins.macro_rules.trade_off import TradeOff


class CostBenefit(TradeOff):
    """Learn the cost of not looking from prediction errors, and weigh it against time saved.

    Signals: `cost[state, action, next_action, 0]` is C for two primitives; `benefit` is Rbar tau.
    """

    needs = ("learner.advantage", "learner.reward_rate")

    rate: float = parameter(0.001, low=0.0, high=1.0, about="The learning rate of the cost.")
    starting_cost: float = parameter(-2.0, high=0.0, about="C for a new pair of options.")

    def setup(self, space: Space) -> None:
        """Keep a cost for each pair, and lifetime counts by first action."""
        super().setup(space)
        self.followed = np.zeros((space.states, space.actions, space.actions))
        self.left = np.zeros((space.states, space.actions))
        self.taken = np.zeros((space.states, space.actions))
        self.visited = np.zeros(space.states)

    def reset(self) -> None:
        """Start every pair as costly."""
        self.cost[:] = self.starting_cost

    def should_join(self, pair: Pair, planner: Valuer) -> bool:
        """Update the cost (eq 8), and join if it is below the benefit (eq 9)."""
        cost = self.starting_cost if pair.is_new else self.cost[pair.key]
        cost += self.rate * (self.error(pair, planner) - cost)
        return self.is_worth(pair, cost)

    def error(self, pair: Pair, planner: Valuer) -> float:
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
