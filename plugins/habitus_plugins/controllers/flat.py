"""Goal-directed and habitual values side by side."""

import numpy as np

from habitus import (
    Arbiter,
    Choice,
    ChoiceRule,
    Controller,
    InputError,
    Space,
    Step,
    Valuer,
    parameter,
    part,
)
from habitus_plugins.arbiters.fixed_mix import FixedMix
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.valuers.q_learning import QLearning


class Flat(Controller):
    """Choose each action from a planner's values, a habit's, or both as an arbiter decides."""

    planner: Valuer | None = part(None, about="The goal-directed valuer.")
    habit: Valuer | None = part(None, about="The habitual valuer. With neither, `q_learning`.")
    arbiter: Arbiter = part(FixedMix(), about="Used when there are both.")
    choice: ChoiceRule = part(Softmax(), about="Turns the values into weights.")
    latency: float = parameter(0.4, low=0.0, about="Seconds for a decision, before any planning.")

    def validate(self) -> None:
        """Make sure that there is a valuer, and that the arbiter can use the planner."""
        if self.planner is None and self.habit is None:
            self.habit = QLearning()
        needed = self.arbiter.planner_class
        if self.planner is not None and not isinstance(self.planner, needed):
            raise InputError(f"its arbiter needs a {needed.__name__} as the planner")

    def setup(self, space: Space) -> None:
        """Keep the last decision's values, so that they can be recorded."""
        self.values = np.zeros(space.actions)

    def decide(self, choice: Choice) -> None:
        """Value the actions, and let the choice rule weigh them."""
        choice.latency = self.latency
        if self.planner is None:
            if self.habit is not None:
                self.consult(self.habit, choice)
                choice.habit = 1.0
        elif self.habit is None:
            self.consult(self.planner, choice)
            choice.habit = 0.0
        else:
            self.planner.prepare(choice)
            self.habit.prepare(choice)
            self.arbiter.combine(choice, self.planner, self.habit, self.values)
        self.choice.weigh(self.values, choice)

    def consult(self, valuer: Valuer, choice: Choice) -> None:
        """Take the values from one valuer alone."""
        valuer.prepare(choice)
        for action in range(choice.actions):
            if choice.available[action]:
                self.values[action] = valuer.value(choice.state, action)

    def learn(self, step: Step) -> None:
        """Show the step to every part, whichever of them was in control."""
        self.arbiter.learn(step)
        self.choice.learn(step)
        if self.planner is not None:
            self.planner.learn(step)
        if self.habit is not None:
            self.habit.learn(step)
