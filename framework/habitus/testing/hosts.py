"""Build a small experiment around a plugin, in which each of its hooks has cause to run."""

import contextlib
import dis
import inspect
import re
import typing
from collections.abc import Iterator
from typing import Any

from habitus.contract import catalogue, trees
from habitus.contract.declarations import REQUIRED, Parameter, declarations, parameters
from habitus.contract.kinds import (
    Arbiter,
    ChoiceRule,
    Controller,
    Executor,
    MacroRule,
    Measure,
    OptionPolicy,
    Task,
    Valuer,
)
from habitus.contract.needs import has
from habitus.contract.plugin import Part, Plugin
from habitus.contract.world import WorldModel
from habitus.reading.fields import STOPS
from habitus.running.experiment import Experiment
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError
from habitus.testing.stand_ins import Ambitious, Curious, Errands, Hasty, Recent, Wanderer

SUBJECTS, STEPS = 3, 300
_MACRO_HOOKS = ("is_last", "watch", "add_macro", "remove_macro")


def _edges(state: str, action: str, to: str, chance: float, **more: Any) -> list[dict[str, Any]]:
    paid = {"from": state, "action": action, "to": to, "ends_trial": True}
    return [paid | {"p": chance} | more, paid | {"p": 1 - chance}]


# Two stages, with chance, two outcomes, cues, and an action that one state lacks.
_TRANSITIONS: list[dict[str, Any]] = [
    {"from": "A", "action": "left", "to": "B", "p": 0.9},
    {"from": "A", "action": "left", "to": "C", "p": 0.1},
    {"from": "A", "action": "right", "to": "C"},
    *_edges("B", "left", "A", 0.8, outcome="food"),
    *_edges("B", "right", "A", 0.3, outcome="water"),
    *_edges("C", "right", "A", 0.5, outcome="water"),
]
_TASK = {
    "episodic": True,
    "states": {
        "B": {"stage": 2, "cues": ["tone"]},
        "C": {"stage": 2, "cues": ["light"], "dwell": 2},
    },
    "transitions": _TRANSITIONS,
}
_NO_CHOICE = _TASK | {
    "transitions": [e for e in _TRANSITIONS if e["action"] == "left" or e["from"] == "C"]
}
_NAMES = {"state": "A", "action": "left", "outcome": "food", "cue": "tone", "signal": "count"}
_PHASES = {
    "training": {"steps": 201},
    "probe": {"steps": 20, "learning": False},
    "extinction": {"steps": 40, "extinction": True},
}


def _ignores_learner(plugin: Plugin) -> bool:
    """Tell whether a part of a hierarchy can do with any learner, by the names in its code."""
    if not isinstance(plugin, Executor | OptionPolicy | MacroRule) or plugin.needs:
        return False
    used = {"reward_rate", "prediction_error"}
    for hook in (
        ("should_join", "should_split", "is_subgoal") if isinstance(plugin, MacroRule) else ()
    ):
        used.add(list(inspect.signature(getattr(plugin, hook)).parameters)[-1])
    methods = (
        m for cls in type(plugin).__mro__ for m in vars(cls).values() if inspect.isfunction(m)
    )
    texts = (each.argrepr for method in methods for each in dis.get_instructions(method))
    return not any(used.intersection(re.findall(r"\w+", text)) for text in texts)


def _hosted(plugin: Plugin) -> Iterator[Any]:
    """Yield installed controllers with a plugin in them, the most specific and simplest first."""
    if isinstance(plugin, Controller):
        yield plugin
        return
    wants_macros = isinstance(plugin, WorldModel) or not isinstance(
        plugin, Valuer | Arbiter | ChoiceRule
    )
    wants_macros |= isinstance(plugin, Valuer) and any(has(plugin, hook) for hook in _MACRO_HOOKS)
    wants_goals = isinstance(plugin, OptionPolicy) or has(plugin, "is_subgoal")
    guest = Curious(model=plugin) if isinstance(plugin, WorldModel) else plugin
    hosts = [cls for cls in catalogue.of_kind("controller").values() if not cls.is_preset]  # type: ignore[attr-defined]
    for host in sorted(hosts, key=lambda cls: len(declarations(cls))):
        parts = {n: d for n, d in declarations(host).items() if isinstance(d, Part)}
        rules = [name for name, each in parts.items() if each.kind is MacroRule]
        valuers = [name for name, each in parts.items() if each.kind is Valuer]
        for name in (n for n, each in parts.items() if isinstance(guest, each.kind)):
            given = {name: guest}
            if valuers and _ignores_learner(guest):  # a light one then compiles sooner
                given[valuers[0]] = Recent()
            for place in rules:
                given[place] = (Ambitious if wants_goals else Hasty)(rule=given.get(place))
            if wants_macros and not rules:
                break
            if not isinstance(guest, Arbiter):
                yield {"use": host, **given}
            for cls in (
                (Recent, *catalogue.of_kind("valuer").values())
                if isinstance(guest, Arbiter)
                else ()
            ):
                yield {
                    "use": host,
                    **{place: Recent() for place in valuers},
                    valuers[0]: cls,
                    **given,
                }


def _as_used(cls: type[Plugin], scenario: Scenario) -> Plugin | None:
    """Return the scenario's first plugin of a class. A file that is read again has new classes."""
    name = cls.__module__, cls.__qualname__
    used = scenario.plugins()
    return next((p for p in used if (type(p).__module__, type(p).__qualname__) == name), None)


def _dynamic(task: Task) -> Task:
    """Return a task with one setting changed, if that gives its `condition` a use."""
    if task.is_dynamic() or not trees.overrides(task, "condition"):
        return task
    for name, declared in parameters(task).items():
        listed = (
            declared.options if typing.get_origin(declared.annotation) is typing.Literal else ()
        )
        for value in (False, True) if declared.number_type is bool else listed:
            with contextlib.suppress(InputError):
                if (other := trees.build({"use": task, name: value}, Task)).is_dynamic():
                    return other
    return task


def _built(given: Plugin | type[Plugin], names: dict[str, str]) -> Plugin:
    """Return a plugin, with these names for a class that requires some."""
    required = {
        name: names[declared.names]
        for name, declared in (declarations(given).items() if isinstance(given, type) else ())
        if isinstance(declared, Parameter) and declared.names in names
        if declared.default is REQUIRED
    }
    plugin = trees.build({"use": given, **required}, Plugin)
    return _dynamic(plugin) if isinstance(plugin, Task) else plugin


def _with(plugin: Plugin, parts: dict[str, Any]) -> Scenario:
    """Put a plugin in its place among a scenario's parts. A task is in its place already."""
    if isinstance(plugin, Measure):
        parts["measures"] = {"measure": {"use": plugin, "bin": 50}}
    if isinstance(plugin, Task | Measure):
        return Scenario(parts, subjects=SUBJECTS)
    refusals = [InputError(f"no installed controller has a place for {type(plugin).__name__}")]
    for tree in _hosted(plugin):
        try:
            scenario = Scenario(
                parts | {"architectures": {type(plugin).__name__: tree}}, subjects=SUBJECTS
            )
            Experiment(scenario, subjects=1, engine="python")
        except InputError as error:
            refusals.append(error)
        else:
            return scenario
    raise refusals[min(1, len(refusals) - 1)]


def on_own_task(given: Plugin | type[Plugin]) -> Scenario:
    """Return the checker's own experiment, with a plugin in it."""
    plugin = _built(given, _NAMES)
    task: Any = _TASK if getattr(plugin, "values_actions", True) else _NO_CHOICE
    task = Errands() if "task.goal" in plugin.needs else task
    parts: dict[str, Any] = {
        "tasks": {"task": plugin if isinstance(plugin, Task) else task},
        "architectures": {type(plugin).__name__: Wanderer()},
        "phases": dict(_PHASES),
    }
    if not isinstance(plugin, Task | Measure):
        parts["phases"]["devalued"] = {"steps": 40, "revalue": {"food": -1}}
    return _with(plugin, parts)


def in_scenario(given: Plugin | type[Plugin], scenario: Scenario, is_short: bool) -> Scenario:
    """Return a user's tasks and phases with a plugin in them, set as that scenario sets it."""
    used = _as_used(given, scenario) if isinstance(given, type) else None
    plugin = _built(used or given, {})
    if isinstance(plugin, Task) and used is None:
        return on_own_task(plugin)
    data = scenario.built().data
    parts = {key: data[key] for key in ("seed", "outcomes", "tasks", "phases", "groups")}
    parts["architectures"] = data["architectures"]  # a measure may need one's signal
    if isinstance(plugin, Task):
        parts["architectures"] = {"wanderer": Wanderer()}
        parts["tasks"] = {n: plugin if task is used else task for n, task in data["tasks"].items()}
    for phase in parts["phases"].values():
        phase["set"] = {}  # its paths are those of the scenario's own architectures
        if is_short:
            phase |= dict.fromkeys(STOPS) | {"steps": min(phase.get("steps") or STEPS, STEPS)}
    return _with(plugin, parts)
