"""An arbiter. In a scenario: `arbiter: "example.py:Example"`, in a `flat` with two valuers."""

import numpy as np

from habitus import Arbiter, Choice, Space, Step, Valuer, parameter


class Example(Arbiter):
    """Hand control to the habit as a state becomes familiar."""

    half: float = parameter(100.0, low=1.0, high=1e6, about="Visits at which both count equally.")

    def setup(self, space: Space) -> None:
        """Create one subject's memory."""
        self.visits = np.zeros(space.states)

    def combine(self, choice: Choice, planner: Valuer, habit: Valuer, values: np.ndarray) -> None:
        """Fill in the values that the choice rule will see."""
        state = choice.state
        share = self.visits[state] / (self.visits[state] + self.half)
        for action in range(choice.actions):
            if choice.available[action]:
                planned, cached = planner.value(state, action), habit.value(state, action)
                values[action] = share * cached + (1 - share) * planned
        choice.habit = share  # what the `habit_share` measure reports
        choice.latency += 0.5 * (1 - share)  # planning takes time

    def learn(self, step: Step) -> None:
        """Count the visit, unless it is a probe."""
        if step.learning:
            self.visits[step.state] += 1
