"""A checked task, from any of the forms that a scenario accepts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from habitus.contract import trees
from habitus.contract.kinds import Task
from habitus.contract.values import checked
from habitus.reading.documents import typed
from habitus.support.errors import HabitusError, InputError, needs_extra, unknown, users_line
from habitus.support.limits import in_bulk
from habitus.tasks import importing
from habitus.tasks.files import read_file
from habitus.tasks.gym import from_gymnasium
from habitus.tasks.spec import TaskSpec


class Numbers(NamedTuple):
    """What may differ between tasks of one shape, in the order written. The last axis is that.

    Attributes:
        dwell: By state.
        p: By transition.
        amounts: Each outcome of each transition, one after another.
    """

    dwell: np.ndarray
    p: np.ndarray
    amounts: np.ndarray


@dataclass(eq=False)
class TaskGraph:
    """A task that has passed its checks.

    Attributes:
        spec: The states and transitions, in the order in which they were written.
        plugin: The plugin that built them, if any.
    """

    spec: TaskSpec
    plugin: Task | None = None

    @property
    def is_dynamic(self) -> bool:
        """Whether a plugin takes part in every step."""
        return self.plugin is not None and self.plugin.is_dynamic()

    @cached_property
    def states(self) -> list[str]:
        """The states' names."""
        return list(dict.fromkeys(edge.source for edge in self.spec.transitions))

    @cached_property
    def actions(self) -> list[str]:
        """The actions' names."""
        taken = (edge.action for edge in self.spec.transitions)
        return list(dict.fromkeys((*self.spec.actions, *taken)))

    @cached_property
    def graph(self) -> "nx.MultiDiGraph[str]":
        """The task as a frozen networkx graph. An edited `copy()` is a task too."""
        spec = self.spec
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start=spec.start, episodic=spec.episodic)
        if spec.clocked:
            graph.graph["clocked"] = True
        if spec.grid:
            graph.graph.update(grid=True, moves=dict(spec.moves))
        if spec.actions:
            graph.graph["actions"] = list(spec.actions)
        for name in self.states:
            graph.add_node(name, **spec.state(name).plain() | {"dwell": spec.dwell_of(name)})
        for edge in spec.transitions:
            settings: dict[str, Any] = edge.plain() | {"outcome": edge.delivered, "amount": 1.0}
            graph.add_edge(settings.pop("from"), settings.pop("to"), **settings)
        nx.freeze(graph)
        return graph

    def numbers(self) -> Numbers:
        """Return the dwell times, probabilities and amounts."""
        edges = self.spec.transitions
        return Numbers(
            np.array([self.spec.dwell_of(name) for name in self.states], float),
            np.array([edge.p for edge in edges], float),
            np.array([amount for edge in edges for amount in edge.delivered.values()], float),
        )

    def shape(self) -> tuple[object, ...]:
        """Return all else that a run depends on, with which of those numbers are 0."""
        spec = self.spec
        states = ((*each.cues, each.seen_as, each.stage) for each in map(spec.state, self.states))
        ways = ((e.source, e.action, e.to, e.when, e.p > 0) for e in spec.transitions)
        effects = (
            (e.ends_trial, e.learning, *e.outcome, *map(bool, e.delivered.values()))
            for e in spec.transitions
        )
        return (
            spec.start,
            spec.episodic,
            spec.clocked,
            self.is_dynamic,
            tuple(spec.actions),
            *states,
            *ways,
            *effects,
        )

    def plain(self, folder: Path | None = None) -> dict[str, Any]:
        """Return the task as a scenario file would hold it."""
        return trees.plain(self.plugin, folder) if self.plugin else self.spec.plain()

    def __repr__(self) -> str:
        sizes = f"{len(self.states):,} states, {len(self.spec.transitions):,} transitions"
        return f"<TaskGraph: {sizes}, starting in {self.spec.start!r}>"


@in_bulk()
def build_task(given: Any, folder: Path = Path()) -> TaskGraph:
    """Check a task: a mapping, a networkx graph, or a task plugin in any of its forms."""
    if isinstance(given, TaskGraph):
        return given
    if isinstance(given, nx.Graph):
        return _check_cases(TaskGraph(importing.from_networkx(given)))
    if isinstance(given, Mapping) and "use" not in given:
        return _check_cases(TaskGraph(_spec(dict(given), folder)))
    return task_of_plugin(trees.build(given, Task, folder))


def task_of_plugin(plugin: Task) -> TaskGraph:
    """Check the graph of a plugin whose settings have been checked."""
    try:
        graph = plugin.graph()
    except HabitusError:
        raise
    except Exception as error:
        raise InputError(f"{type(plugin).__name__}.graph failed: {users_line(error)}") from error
    if not isinstance(graph, nx.Graph):
        raise InputError(f"{type(plugin).__name__}.graph must return a networkx graph")
    return _check_cases(TaskGraph(importing.from_networkx(graph), plugin))


def _spec(keys: dict[str, Any], folder: Path) -> TaskSpec:
    if "file" in keys:
        return read_file(folder / Path(str(keys.pop("file"))).expanduser(), keys)
    if "gymnasium" in keys:
        environment, options = keys.pop("gymnasium"), keys.pop("options", {})
        if not hasattr(environment, "unwrapped"):
            environment = _environment(environment, options)
        elif options:
            raise InputError("these are for an environment that is given by name", ["options"])
        return importing.merged(from_gymnasium(environment), keys)
    return checked(TaskSpec, keys)


def _check_cases(task: TaskGraph) -> TaskGraph:
    for position, edge in enumerate(task.spec.transitions):
        if edge.when is None:
            continue
        if task.plugin is None or not task.is_dynamic:
            cause = "`when` needs a task plugin with a `condition` hook"
            raise InputError(cause, ["transitions", position, "when"])
        if edge.when not in task.plugin.cases:
            raise InputError(unknown("case", edge.when, task.plugin.cases))
    return task


def _environment(name: object, options: object) -> Any:
    gymnasium = needs_extra("gymnasium", "gym")
    if ":" in str(name):
        raise InputError("give a registered name, without a module", ["gymnasium"])
    if not isinstance(options, Mapping):
        raise InputError("should be a mapping of keys to values", ["options"])
    try:
        return gymnasium.make(str(name), **typed(options))
    except (gymnasium.error.Error, TypeError, LookupError, ValueError) as error:
        raise InputError(f"Gymnasium says: {error}", ["gymnasium"]) from None


def read_task(path: str | Path, **settings: Any) -> TaskGraph:
    """Read a task from a CSV, GraphML, DOT, `.npz` or YAML file.

    Args:
        path: The file.
        **settings: Any of `start`, `dwell`, `episodic` and `states`.
    """
    return build_task({"file": str(path), **settings})


def task_from_arrays(
    transitions: ArrayLike,
    rewards: ArrayLike | None = None,
    *,
    axes: str | None = None,
    state_names: Sequence[Any] | None = None,
    action_names: Sequence[Any] | None = None,
    **settings: Any,
) -> TaskGraph:
    """Make a task from arrays. A row of zeros is an action that is not available.

    States and actions keep their numbers, in `solve` and `to_gymnasium` too.

    Args:
        transitions: Probabilities by state, action and next state, or by action first.
        rewards: By state and action, or shaped like `transitions`.
        axes: "sas" or "ass". Needed only if there are as many actions as states.
        state_names: By default, their numbers.
        action_names: By default, their numbers.
        **settings: Any of `start`, `dwell`, `episodic` and `states`.
    """
    task = importing.from_arrays(transitions, rewards, axes, state_names, action_names)
    with in_bulk():
        return TaskGraph(importing.merged(task, settings))


def task_from_gymnasium(environment: Any, **settings: Any) -> TaskGraph:
    """Make a task from a tabular environment such as FrozenLake, or from its registered name.

    States and actions keep their numbers. The end of an episode becomes the end of a trial, back
    at a starting state. If there are several, one more state, `start`, draws the first. Wrappers
    that recode rewards or actions are applied, and a time limit is not carried over. The
    environment is tried out, and refused if it does not do what its table `P` says.
    """
    return build_task({"gymnasium": environment, **settings})
