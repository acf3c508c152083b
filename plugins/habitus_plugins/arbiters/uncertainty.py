"""Arbitration by which valuer is the more certain."""

import numpy as np

from habitus import Arbiter, Choice, Space, Valuer
from habitus_plugins.sources import DAW_2005


class Uncertainty(Arbiter):
    """For each action, take the value that has the smaller variance. The planner wins a tie.

    The habit's share of a choice is the share of the available actions that it valued.
    Signals: `planner_variance[action]` and `habit_variance[action]`, at the last choice.
    """

    source = DAW_2005
    needs = ("planner.variance", "habit.variance")

    def setup(self, space: Space) -> None:
        """Keep the variances, so that they can be recorded."""
        self.planner_variance = np.zeros(space.actions)
        self.habit_variance = np.zeros(space.actions)

    def combine(self, choice: Choice, planner: Valuer, habit: Valuer, values: np.ndarray) -> None:
        """Compare the two variances of each action."""
        offered, cached = 0, 0
        for action in range(choice.actions):
            if choice.available[action]:
                self.planner_variance[action] = planner.variance(choice.state, action)
                self.habit_variance[action] = habit.variance(choice.state, action)
                offered += 1
                if self.habit_variance[action] < self.planner_variance[action]:
                    values[action] = habit.value(choice.state, action)
                    cached += 1
                else:
                    values[action] = planner.value(choice.state, action)
        choice.habit = cached / offered
