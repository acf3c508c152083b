"""The kinds of plugin, and the hooks of each."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from habitus.contract.declarations import parameter
from habitus.contract.messages import Choice, Event, Move, Pair, Step
from habitus.contract.plugin import Plugin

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


class Valuer(Plugin):
    """Learns what actions are worth."""

    kind: ClassVar[str] = "valuer"

    def prepare(self, choice: Choice) -> None:
        """Optional: look at the coming decision, before any value is asked for."""

    def value(self, state: int, action: int) -> float:
        """Return what an action is worth in a state."""
        raise NotImplementedError

    def variance(self, state: int, action: int) -> float:
        """Optional: return how uncertain that value is, for arbiters that ask."""
        return 0.0

    def learn(self, step: Step) -> None:
        """Learn from what happened, unless `step.learning` is false."""
        raise NotImplementedError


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
    """A searcher to which a macro is one more state, and so takes two steps of its depth.

    Its `learn` keeps two attributes up to date: `prediction_error` and `reward_rate`.
    """

    prediction_error: float
    reward_rate: float

    def join(self, pair: Pair, inside: int) -> None:
        """Replace the pair's first option by a macro that passes through the state `inside`."""
        raise NotImplementedError

    def split(self, state: int, action: int, inside: int) -> None:
        """Undo a `join`, and give the replaced option its old model back."""
        raise NotImplementedError


class Arbiter(Plugin):
    """Decides how much a planner and a habit each count, and what that costs in time.

    One that uses more of its planner than a valuer's hooks names that class as `planner_class`.
    """

    kind: ClassVar[str] = "arbiter"
    planner_class: ClassVar[type[Valuer]] = Valuer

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

    latency: float = parameter(0.1, low=0.0, about="Seconds for each later action of a macro.")

    def execute(self, choice: Choice, action: int) -> bool:
        """Weigh the macro's next action and return True, or return False to abandon the macro."""
        raise NotImplementedError


class MacroRule(Plugin):
    """Decides when macros form and dissolve."""

    kind: ClassVar[str] = "macro_rule"

    def should_join(self, pair: Pair, planner: Planner) -> bool:
        """See one option follow another, and say whether they should become a macro."""
        raise NotImplementedError

    def should_split(self, pair: Pair, planner: Planner) -> bool:
        """Optional: on reaching a macro's state, say whether it should dissolve."""
        return False


class ChoiceRule(Plugin):
    """Turns values into weights."""

    kind: ClassVar[str] = "choice_rule"

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Set `choice.weight` from the available actions' values, which you may overwrite."""
        raise NotImplementedError

    def learn(self, step: Step) -> None:
        """Optional: see what was chosen and what came of it."""


class Task(Plugin):
    """Builds a task's graph. With a `condition` hook it is dynamic, and has memory per subject.

    Its `cases` are the names that its edges may give as `when`.
    """

    kind: ClassVar[str] = "task"
    cases: ClassVar[tuple[str, ...]] = ()

    def graph(self) -> "nx.MultiDiGraph[str]":
        """In Python: return the graph. Its attributes are the keys of a task in a scenario file."""
        raise NotImplementedError

    def condition(self, move: Move) -> int:
        """Optional: see every move, and return the position in `cases` of the one that holds."""
        return 0

    def is_dynamic(self) -> bool:
        """Optional, in Python: return False if these settings have no use for `condition`."""
        return type(self).condition is not Task.condition


class Measure(Plugin):
    """Turns events into numbers. Its value is the sum of observations over the sum of weights."""

    kind: ClassVar[str] = "measure"

    def observe(self, event: Event) -> float:
        """Return what this event adds, or NaN if it does not count."""
        raise NotImplementedError

    def weight(self, event: Event) -> float:
        """Optional: return what a counted event adds to the divisor, such as its duration."""
        return 1.0

    def label(self) -> str:
        """Optional, in Python: return the text for a plot's axis, with the unit."""
        return ""


KINDS: dict[str, type[Plugin]] = {
    kind.kind: kind
    for kind in (Controller, Valuer, Arbiter, Executor, MacroRule, ChoiceRule, Task, Measure)
}
