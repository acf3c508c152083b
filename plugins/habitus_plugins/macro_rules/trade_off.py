"""What the rules that weigh a macro's cost against its benefit have in common."""

from typing import ClassVar

import numpy as np

from habitus import MacroRule, Pair, Space, Valuer, parameter
from habitus_plugins.sources import DEZFOULI_2012

NO_BENEFIT = 1e-9  # below this, macros would form and dissolve by turns when nothing pays


class TradeOff(MacroRule):
    """Compare a pair's cost C with the benefit Rbar tau. A subclass says what the cost is."""

    source = DEZFOULI_2012
    shows = ("cost", "benefit")
    needs: ClassVar[tuple[str, ...]] = ("learner.reward_rate",)

    hysteresis: float = parameter(
        1.6, low=1.0, about="A macro dissolves when its cost is this many times its benefit."
    )

    def setup(self, space: Space) -> None:
        """Keep a cost for each pair."""
        self.cost = np.zeros(space.pairs)
        self.benefit = 0.0

    def is_worth(self, pair: Pair, cost: float) -> bool:
        """Keep a pair's new cost, and tell whether it is below the benefit (eq 9)."""
        self.cost[pair.key] = cost
        self.benefit = pair.reward_rate * pair.saving
        return self.benefit > max(-cost, NO_BENEFIT)

    def should_split(self, pair: Pair, planner: Valuer) -> bool:
        """Dissolve once the benefit is well below the cost, frozen at formation (section 6.2)."""
        self.benefit = pair.reward_rate * pair.saving
        return bool(-self.cost[pair.key] > self.hysteresis * self.benefit)
