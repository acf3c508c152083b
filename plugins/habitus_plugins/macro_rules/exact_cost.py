"""Form a macro when the planner's own model says that it is worth it."""

import math

from habitus import Pair, Searcher, Space
from habitus_plugins.macro_rules.trade_off import TradeOff


class ExactCost(TradeOff):
    """Compute the cost of not looking from the model (eq 6), and weigh it against time saved.

    Nothing is learned slowly, so it trusts the model at once and may join within a few trials.
    Signals: `cost[state, action, next_action, 0]` is C for two primitives; `benefit` is Rbar tau.
    """

    needs = ("learner.successor", "learner.reward_rate")

    def setup(self, space: Space) -> None:
        """Note the sizes to search over."""
        super().setup(space)
        self.states, self.actions = space.states, space.actions

    def should_join(self, pair: Pair, planner: Searcher) -> bool:
        """Average the second option's advantage over the states where the first may end."""
        cost = 0.0
        for position in range(self.states):
            state, chance = planner.successor(pair.state, pair.action, position)
            if state < 0:
                break
            cost += chance * self.advantage(planner, state, pair.next_action)
        return self.is_worth(pair, cost)

    def advantage(self, planner: Searcher, state: int, action: int) -> float:
        """Return A = Q - V, or minus infinity if the state does not offer the action."""
        if not planner.offers(state, action):
            return -math.inf
        best = max(planner.value(state, a) for a in range(self.actions) if planner.offers(state, a))
        return planner.value(state, action) - best
