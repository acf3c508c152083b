"""Goal-directed and habitual values side by side."""

from collections.abc import Iterator

import numpy as np

from habitus import (
    Arbiter,
    Choice,
    ChoiceRule,
    Controller,
    InputError,
    NotApplicableError,
    Space,
    Step,
    Valuer,
    parameter,
    part,
)
from habitus_plugins.arbiters.fixed_mix import FixedMix
from habitus_plugins.choice_rules.as_given import AsGiven
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.valuers.q_learning import QLearning


class Flat(Controller):
    """Choose each action from a planner's values, a habit's, or both as an arbiter decides."""

    planner: Valuer | None = part(None, about="The goal-directed valuer.")
    habit: Valuer | None = part(None, about="The habitual valuer. With neither, `q_learning`.")
    arbiter: Arbiter | None = part(FixedMix(), about="Weighs the two, if there are both.")
    choice: ChoiceRule = part(Softmax(), about="Turns the values into weights.")
    latency: float = parameter(
        0.4,
        low=0.0,
        typical=(0.0, 2.0),
        role="latency",
        about="Seconds for a decision, before any planning.",
    )

    def valuers(self) -> Iterator[Valuer]:
        """Yield the planner and the habit, or the one of them that there is."""
        for valuer in (self.planner, self.habit):
            if valuer is not None:
                yield valuer

    def validate(self) -> None:
        """Make sure of a valuer. Supply the usual arbiter for two, and drop it for one."""
        usual = self.default_of("arbiter")
        if self.planner is None and self.habit is None:
            self.habit = QLearning()
        if self.planner is not None and self.habit is not None:
            self.arbiter = self.arbiter or usual
            if not isinstance(self.planner, needed := self.arbiter.planner_class):
                raise InputError(f"its arbiter needs a {needed.__name__} as the planner")
        elif repr(self.arbiter) == repr(usual):
            self.arbiter = None
        self.settle_choice_rule()

    def settle_choice_rule(self) -> None:
        """Drop the usual choice rule under an arbiter that gives chances, and refuse any other."""
        if self.arbiter is None or not self.arbiter.gives_chances:
            if isinstance(self.choice, AsGiven):
                self.choice = self.default_of("choice")
        elif not isinstance(self.choice, AsGiven):
            if repr(self.choice) != repr(self.default_of("choice")):
                raise InputError(
                    f"a choice rule needs values, which {type(self.arbiter).__name__} lacks: it "
                    "gives chances. Leave `choice` out, and set the arbiter's own parameters"
                )
            self.choice = AsGiven()

    def setup(self, space: Space) -> None:
        """Keep the last decision's values, so that they can be recorded."""
        if self.arbiter is not None and (self.planner is None or self.habit is None):
            lack = "planner" if self.planner is None else "habit"
            raise InputError(f"{type(self.arbiter).__name__} needs a {lack} too, but there is none")
        for valuer in self.valuers():
            if space.has_choice and not valuer.values_actions:
                raise NotApplicableError(
                    f"a task with a choice needs values of actions, which {type(valuer).__name__} "
                    "lacks; make that the `pavlovian` of `approach_bias`"
                )
        self.values = np.zeros(space.actions)

    def decide(self, choice: Choice) -> None:
        """Value the actions, and let the choice rule weigh them."""
        choice.latency = self.latency
        for valuer in self.valuers():
            valuer.prepare(choice)
        if self.arbiter is not None and self.planner is not None and self.habit is not None:
            self.arbiter.combine(choice, self.planner, self.habit, self.values)
        else:
            choice.habit = 1.0 if self.planner is None else 0.0
            for valuer in self.valuers():
                for action in range(choice.actions):
                    if choice.available[action]:
                        self.values[action] = valuer.value(choice.state, action)
        self.choice.weigh(self.values, choice)

    def learn(self, step: Step) -> None:
        """Show the step to every part, whichever of them was in control."""
        if self.arbiter is not None:
            self.arbiter.learn(step)
        self.choice.learn(step)
        for valuer in self.valuers():
            valuer.learn(step)
