"""Arbitration by which valuer is the more certain."""

import numpy as np

from habitus import Arbiter, Choice, Phase, Space, Step, Valuer, parameter
from habitus_plugins.sources import DAW_2005


class Uncertainty(Arbiter):
    """For each action, take the value that has the smaller variance. The planner wins a tie.

    The habit's share of a choice is the share of the available actions that it valued.
    Signals: `planner_variance[action]` and `habit_variance[action]`, at the last choice.
    """

    source = DAW_2005
    needs = ("planner.variance", "habit.variance")

    keeps_control: bool = parameter(
        False,
        about="After a revaluation, each action keeps its valuer until learning resumes.",
    )

    def setup(self, space: Space) -> None:
        """Keep the variances, so that they can be recorded, and who last valued each action."""
        self.planner_variance = np.zeros(space.actions)
        self.habit_variance = np.zeros(space.actions)
        self.is_cached = np.zeros((space.states, space.actions), bool)
        self.utilities, self.is_held = np.zeros(space.outcomes), False

    def enter_phase(self, phase: Phase) -> None:
        """Notice a revaluation."""
        for outcome in range(len(self.utilities)):
            if not phase.is_first and phase.utilities[outcome] != self.utilities[outcome]:
                self.is_held = self.keeps_control
            self.utilities[outcome] = phase.utilities[outcome]

    def combine(self, choice: Choice, planner: Valuer, habit: Valuer, values: np.ndarray) -> None:
        """Compare the two variances of each action."""
        state, offered, cached = choice.state, 0, 0
        for action in range(choice.actions):
            if choice.available[action]:
                self.planner_variance[action] = planner.variance(state, action)
                self.habit_variance[action] = habit.variance(state, action)
                offered += 1
                if not self.is_held:
                    is_surer = self.habit_variance[action] < self.planner_variance[action]
                    self.is_cached[state, action] = is_surer
                if self.is_cached[state, action]:
                    values[action] = habit.value(state, action)
                    cached += 1
                else:
                    values[action] = planner.value(state, action)
        choice.habit = cached / offered

    def learn(self, step: Step) -> None:
        """Arbitrate afresh once something is learned."""
        if step.learning:
            self.is_held = False
