"""Two systems that add their strengths, and share one prediction."""

import numpy as np

from habitus import Arbiter, Choice, Valuer
from habitus_plugins.valuers.rate_correlation import RateCorrelation
from habitus_plugins.valuers.residual_habit import ResidualHabit


class Summation(Arbiter):
    """Add the planner's value and the habit's: I g + h.

    A `residual_habit` is also told what the planner predicts. That is g for `rate_correlation`,
    whatever the outcome is worth now, and any other planner's value.
    """

    source = RateCorrelation.source

    def combine(self, choice: Choice, planner: Valuer, habit: Valuer, values: np.ndarray) -> None:
        """Add the two values of each action."""
        state = choice.state
        for action in range(choice.actions):
            if choice.available[action]:
                predicted = planner.value(state, action)
                values[action] = predicted + habit.value(state, action)
                if isinstance(planner, RateCorrelation):
                    predicted = planner.prediction(state, action)
                if isinstance(habit, ResidualHabit):
                    habit.allow_for(state, action, predicted)
