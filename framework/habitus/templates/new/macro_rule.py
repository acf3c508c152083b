"""A macro rule. In a scenario: `{use: hierarchical, macro_rule: "example.py:Example"}`."""

import numpy as np

from habitus import MacroRule, Pair, Space, Valuer, parameter


class Example(MacroRule):
    """Join two options once their result has stopped being a surprise."""

    needs = ("learner.prediction_error", "learner.reward_rate")

    streak: int = parameter(50, low=1, about="Unsurprising repeats that make a macro.")
    surprise: float = parameter(0.1, low=0.0, about="The largest error that is no surprise.")

    def setup(self, space: Space) -> None:
        """Keep one number for each pair of options. `pair.key` is its index."""
        self.calm = np.zeros(space.pairs)

    def should_join(self, pair: Pair, planner: Valuer) -> bool:
        """Answer each time that one option has followed another."""
        if pair.is_new or abs(pair.prediction_error) > self.surprise:
            self.calm[pair.key] = 0
        self.calm[pair.key] += 1
        return bool(self.calm[pair.key] >= self.streak and pair.reward_rate > 0.05)

    def should_split(self, pair: Pair, planner: Valuer) -> bool:
        """Answer each time that a macro's state is reached: give up when nothing pays."""
        return pair.reward_rate < 0.02
