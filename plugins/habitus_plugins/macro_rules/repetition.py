"""Chunk by practice alone: the control for rules that weigh reward."""

import numpy as np

from habitus import MacroRule, Pair, Space, Valuer, parameter


class Repetition(MacroRule):
    """Join two options once one has followed the other often enough, whatever they pay.

    It never gives a macro up. Signals: `count[state, action, next_action, 0]`, for two primitives.
    """

    shows = ("count",)

    repeats: int = parameter(1000, low=1, about="How often a pair is performed before it joins.")

    def setup(self, space: Space) -> None:
        """Keep a count for each pair."""
        self.count = np.zeros(space.pairs, np.int64)

    def should_join(self, pair: Pair, planner: Valuer) -> bool:
        """Count this performance."""
        self.count[pair.key] = 1 if pair.is_new else self.count[pair.key] + 1
        return bool(self.count[pair.key] >= self.repeats)
