"""The kinds of plugin, and the hooks of each."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from habitus.contract.declarations import parameter
from habitus.contract.messages import Choice, Event, Move, Space, Step
from habitus.contract.pair import Pair
from habitus.contract.plugin import Plugin, part
from habitus.contract.world import WorldModel
from habitus.support.errors import InputError

if TYPE_CHECKING:
    import networkx as nx


class Controller(Plugin):
    """The root of an architecture. It gives weights; the engine draws or scores the action.

    A class that sets `is_preset` is a column of `habitus compare`. One that sets `is_baseline` is
    shown by the explorer beside a scenario's only architecture.
    """

    kind: ClassVar[str] = "controller"
    is_preset: ClassVar[bool] = False
    is_baseline: ClassVar[bool] = False

    def decide(self, choice: Choice) -> None:
        """Set `choice.weight` for each action, and `choice.latency`."""
        raise NotImplementedError

    def learn(self, step: Step) -> None:
        """Optional: learn from what happened, unless `step.learning` is false."""

    def late_parts(self) -> list[str]:
        """Optional, in Python: name the parts that learn too late to have values by stage."""
        return []

    def explain(self, space: Space) -> str:
        """Optional, in Python: just after `decide`, say what an explanation should add."""
        return ""

    def on_offer(self, choice: Choice) -> np.ndarray:
        """Optional, in Python: just after `decide`, mark which of your `values` could be chosen."""
        return choice.available

    def option_to(self, subgoal: int, state: int) -> int:
        """Optional, in Python: return a subgoal's option if it can start in a state, or else -1."""
        return -1


class Valuer(Plugin):
    """Learns what actions are worth. In a hierarchical controller its actions are options.

    Other parts may need it to keep a `prediction_error`, a `reward_rate` for each second, or an
    `advantage`: the last option's error against its state's value, r + V(s') - V(s). One that gives
    all of a state's actions the same value sets `values_actions` to false. One whose numbers are
    not expected rewards says what it `gives`, for pictures.
    """

    kind: ClassVar[str] = "valuer"
    values_actions: ClassVar[bool] = True
    gives: ClassVar[str] = "value"

    def prepare(self, choice: Choice) -> None:
        """Optional: look at the coming decision, before any value is asked for."""

    def value(self, state: int, action: int) -> float:
        """Return what an action is worth in a state."""
        raise NotImplementedError

    def variance(self, state: int, action: int) -> float:
        """Optional: return how uncertain that value is, for arbiters that need it."""
        raise InputError(f"{type(self).__name__} has no variance")

    def learn(self, step: Step) -> None:
        """Learn from what happened, unless `step.learning` is false."""
        raise NotImplementedError

    def is_last(self, step: Step) -> bool:
        """Optional: tell whether it counts nothing after a step. No macro goes on past one."""
        return step.terminal

    def watch(self, step: Step, option: int, position: int) -> None:
        """Optional: see each action of a sequence as it is taken, before the whole is learned."""

    def add_macro(self, pair: Pair) -> None:
        """Optional: start the option at `pair.slot` from what is known of `pair.action`."""

    def remove_macro(self, pair: Pair) -> None:
        """Optional: the macro at `pair.slot` is gone, and any option that it replaced is back."""


class Searcher(Valuer):
    """A valuer with a model of the task, which can be drawn. It looks `depth` steps ahead."""

    depth: int

    def value_at_depth(self, state: int, action: int, depth: int) -> float:
        """Optional, in Python: return a value from a shallower search, for pictures of the tree."""
        return self.value(state, action)

    def offers(self, state: int, action: int) -> bool:
        """Tell whether an action was available in a state when that was last seen."""
        raise NotImplementedError

    def successor(self, state: int, action: int, position: int) -> tuple[int, float]:
        """Return one known state in which an option ends, and its chance; (-1, 0) past the last."""
        raise NotImplementedError


class Planner(Searcher):
    """A valuer that plans with a world model, its part `model`. Only `value` has to be written."""

    model: WorldModel = part(about="What it knows of the task.")
    depth: int = 1

    def prepare(self, choice: Choice) -> None:
        """Show the model what is on offer."""
        self.model.notice(choice.state, choice.available)

    def learn(self, step: Step) -> None:
        """Teach the model."""
        self.model.observe(step)

    def is_last(self, step: Step) -> bool:
        """Ask the model."""
        return self.model.is_last(step)

    def add_macro(self, pair: Pair) -> None:
        """Tell the model that another option stands in a slot."""
        self.model.add_macro(pair)

    def remove_macro(self, pair: Pair) -> None:
        """Tell it the same again."""
        self.model.restart(pair.state, pair.slot)

    def offers(self, state: int, action: int) -> bool:
        """Ask the model."""
        return self.model.offers(state, action)

    def successor(self, state: int, action: int, position: int) -> tuple[int, float]:
        """Ask the model."""
        for following, chance in self.model.successors(state, action):
            if chance > 0:
                if position == 0:
                    return int(following), float(chance)
                position -= 1
        return -1, 0.0


class Arbiter(Plugin):
    """Decides how much a planner and a habit each count, and what that costs in time.

    It lists what it `needs` of them, such as `habit.variance`, or names a `planner_class`.
    One that sets `gives_chances` fills `values` with the chances of the actions, and the controller
    then has no choice rule to change them.
    """

    kind: ClassVar[str] = "arbiter"
    planner_class: ClassVar[type[Valuer]] = Valuer
    gives_chances: ClassVar[bool] = False

    def combine(self, choice: Choice, planner: Valuer, habit: Valuer, values: np.ndarray) -> None:
        """Fill `values` for the available actions. Set `choice.habit`; add to `choice.latency`."""
        raise NotImplementedError

    def learn(self, step: Step) -> None:
        """Optional: learn from what happened, before the two valuers do."""


class Executor(Plugin):
    """Runs a macro that has been launched.

    Every executor has the parameter `latency`. What a macro saves is measured against it.
    """

    kind: ClassVar[str] = "executor"

    latency: float = parameter(
        0.1,
        low=0.0,
        typical=(0.0, 2.0),
        role="latency",
        about="Seconds for each later action of a macro.",
    )

    def execute(self, choice: Choice, action: int) -> bool:
        """Weigh a macro's next action and return True, or return False to abandon the macro."""
        raise NotImplementedError

    def added_latency(self) -> float:
        """Optional: return the mean seconds that you add to `latency`."""
        return 0.0


class MacroRule(Plugin):
    """Decides when macros form and dissolve: sequences, options with subgoals, or both.

    Its hooks' `planner` is the controller's learner: the planner or else the habit, whichever has
    what the rule `needs`, such as `learner.reward_rate`.
    """

    kind: ClassVar[str] = "macro_rule"

    def should_join(self, pair: Pair, planner: Any) -> bool:
        """Optional: see one option follow another, and say whether to make them a sequence."""
        return False

    def should_split(self, pair: Pair, planner: Any) -> bool:
        """Optional: on reaching a sequence's state, say whether it should dissolve."""
        return False

    def is_subgoal(self, state: int, planner: Any) -> bool:
        """Optional: on reaching a state, say whether there should be an option that leads to it."""
        return False

    def in_start_set(self, state: int, subgoal: int) -> bool:
        """Optional: tell whether a subgoal's option may start, or carry on, in a state."""
        return True

    def learn(self, step: Step) -> None:
        """Optional: see every action's step, inside macros too, before any question is asked."""


class OptionPolicy(Plugin):
    """Learns how to reach subgoals. Options are numbered from 0, up to `space.macros`."""

    kind: ClassVar[str] = "option_policy"

    def can_start(self, option: int, state: int) -> bool:
        """Tell whether an option is on offer in a state other than its subgoal."""
        raise NotImplementedError

    def goes_on(self, option: int, state: int) -> bool:
        """Optional: tell whether a running option carries on. By default, if it could start."""
        return self.can_start(option, state)

    def weigh(self, option: int, choice: Choice) -> None:
        """Set `choice.weight` for each available action."""
        raise NotImplementedError

    def learn(self, step: Step, option: int, subgoal: int) -> None:
        """Optional: learn from any step how to reach one subgoal. It is not called in a probe."""

    def practise(self, step: Step, option: int, subgoal: int, has_ended: bool) -> None:
        """Optional: learn from a step that this option took. It is not called in a probe.

        It has ended at its subgoal, outside its start set, if it gave up, or with the episode.
        """


class ChoiceRule(Plugin):
    """Turns values into weights. One that runs a race instead sets `gives_weights` to false."""

    kind: ClassVar[str] = "choice_rule"
    gives_weights: bool = True

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Set `choice.weight` from the available actions' values, which you may overwrite."""
        raise NotImplementedError

    def learn(self, step: Step) -> None:
        """Optional: see what was chosen and what came of it."""

    def added_latency(self) -> float:
        """Optional: return the mean seconds that you add to a latency, which a macro would save."""
        return 0.0


class Task(Plugin):
    """Builds a task's graph. With a `condition` hook it is dynamic, and has memory per subject.

    Its `cases` are the names that its edges may give as `when`. Its `variables` are the names of
    the numbers that it sets for each trial.
    """

    kind: ClassVar[str] = "task"
    cases: ClassVar[tuple[str, ...]] = ()
    variables: ClassVar[tuple[str, ...]] = ()

    def graph(self) -> "nx.MultiDiGraph[str]":
        """In Python: return the graph. Its attributes are the keys of a task in a scenario file."""
        raise NotImplementedError

    def condition(self, move: Move) -> int:
        """Optional: see every move, and return the position in `cases` of the one that holds."""
        return 0

    def begin_trial(self, variables: np.ndarray) -> None:
        """Optional: set your `variables` for the coming trial, after the phase has drawn its own.

        Find their positions with `space.number("variable", name)`. A `goal` is a state's number.
        """

    def is_dynamic(self) -> bool:
        """Optional, in Python: return False if these settings have no use for `condition`."""
        return type(self).condition is not Task.condition or bool(self.variables)


class Measure(Plugin):
    """Turns events into numbers. Its value is the sum of observations over the sum of weights."""

    kind: ClassVar[str] = "measure"

    def observe(self, event: Event) -> float:
        """Return what this event adds, or NaN if it does not count."""
        raise NotImplementedError

    def weight(self, event: Event) -> float:
        """Optional: return what a counted event adds to the divisor, such as its duration."""
        return 1.0

    def summarise(self, observations: np.ndarray) -> float:
        """Optional, in Python: reduce a subject's observations in a bin, in place of their mean."""
        return float(observations.mean())

    def label(self) -> str:
        """Optional, in Python: return the text for a plot's axis, with the unit."""
        return ""


KINDS: dict[str, type[Plugin]] = {
    kind.kind: kind
    for kind in (
        *(Controller, Valuer, WorldModel, Arbiter, ChoiceRule),
        *(Executor, MacroRule, OptionPolicy, Task, Measure),
    )
}
