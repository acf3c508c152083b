"""A checked task, from any of the forms that a scenario accepts."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import networkx as nx

from habitus.contract import trees
from habitus.contract.kinds import Task
from habitus.contract.values import checked
from habitus.errors import HabitusError, InputError, unknown, users_line
from habitus.tasks.spec import StateSpec, TaskSpec, TransitionSpec, check_size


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
        return self.plugin is not None and type(self.plugin).condition is not Task.condition

    @cached_property
    def states(self) -> list[str]:
        """The states' names."""
        return list(dict.fromkeys(edge.source for edge in self.spec.transitions))

    @cached_property
    def graph(self) -> "nx.MultiDiGraph[str]":
        """The task as a frozen networkx graph. An edited `copy()` is a task too."""
        spec = self.spec
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start=spec.start, episodic=spec.episodic)
        for name in self.states:
            graph.add_node(name, **spec.state(name).plain() | {"dwell": spec.dwell_of(name)})
        for edge in spec.transitions:
            settings: dict[str, Any] = edge.plain() | {"outcome": edge.delivered, "amount": 1.0}
            graph.add_edge(settings.pop("from"), settings.pop("to"), **settings)
        nx.freeze(graph)
        return graph

    def plain(self, folder: Path | None = None) -> dict[str, Any]:
        """Return the task as a scenario file would hold it."""
        return trees.plain(self.plugin, folder) if self.plugin else self.spec.plain()

    def __repr__(self) -> str:
        sizes = f"{len(self.states):,} states, {len(self.spec.transitions):,} transitions"
        return f"<TaskGraph: {sizes}, starting in {self.spec.start!r}>"


def build_task(given: Any, folder: Path = Path()) -> TaskGraph:
    """Check a task: a mapping, a networkx graph, or a task plugin in any of its forms."""
    if isinstance(given, TaskGraph):
        return given
    if isinstance(given, nx.Graph):
        return _check_cases(TaskGraph(_from_networkx(given)))
    if isinstance(given, Mapping) and "use" not in given:
        return _check_cases(TaskGraph(checked(TaskSpec, given)))
    plugin = trees.build(given, Task, folder)
    try:
        graph = plugin.graph()
    except HabitusError:
        raise
    except Exception as error:
        raise InputError(f"{type(plugin).__name__}.graph failed: {users_line(error)}") from error
    if not isinstance(graph, nx.Graph):
        raise InputError(f"{type(plugin).__name__}.graph must return a networkx graph")
    return _check_cases(TaskGraph(_from_networkx(graph), plugin))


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


def _pick(attributes: Mapping[Any, Any], known: set[str], where: str) -> dict[str, Any]:
    """Keep the attributes that mean something here. Drop colours and such, but refuse a slip."""
    for name in attributes.keys() - known:
        if difflib.get_close_matches(str(name).lower(), known, cutoff=0.8):
            raise InputError(f"{where}: {unknown('attribute', name, known)}")
    return {name: value for name, value in attributes.items() if name in known}


def _from_networkx(graph: "nx.Graph[Any]") -> TaskSpec:
    if not graph.is_directed():
        raise InputError("a task's graph must be directed")
    check_size(len(graph))
    if len(set(map(str, graph))) < len(graph):
        raise InputError("two states have the same name when written as text")
    state_keys = set(StateSpec.model_fields)
    edge_keys = set(TransitionSpec.model_fields) - {"source", "to"} | {"reward"}
    states = {
        str(name): settings
        for name, attributes in graph.nodes(data=True)
        if (settings := _pick(attributes, state_keys, f"state {name}"))
    }
    transitions = []
    for source, target, attributes in graph.edges(data=True):
        edge = _pick(attributes, edge_keys, f"edge {source} -> {target}")
        if reward := edge.pop("reward", 0):
            if edge.get("outcome"):
                raise InputError(f"edge {source} -> {target}: give `outcome` or `reward`, not both")
            edge |= {"outcome": "reward", "amount": reward}
        transitions.append({"from": str(source), "to": str(target), **edge})
    settings = _pick(graph.graph, {"start", "dwell", "episodic"}, "the graph")
    if "start" in settings:
        settings["start"] = str(settings["start"])
    try:
        return checked(TaskSpec, {**settings, "states": states, "transitions": transitions})
    except InputError as error:
        match error.path:
            case ("transitions", int(position), *rest):
                ends = "edge {from} -> {to}".format_map(transitions[position])
                raise InputError(f"{', '.join([ends, *map(str, rest)])}: {error.cause}") from None
        raise
