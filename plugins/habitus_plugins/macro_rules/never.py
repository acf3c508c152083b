"""The control for every macro rule."""

from habitus import MacroRule, Pair, Valuer


class Never(MacroRule):
    """Form no macros, which leaves the planner alone."""

    def should_join(self, pair: Pair, planner: Valuer) -> bool:
        """Say no."""
        return False
