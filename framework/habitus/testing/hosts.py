"""Build a small experiment around a plugin, in which each of its hooks has cause to run."""

import contextlib
import typing
from typing import Any

import numpy as np

from habitus.contract import catalogue, trees
from habitus.contract.declarations import REQUIRED, Parameter, declarations, parameters
from habitus.contract.kinds import Arbiter, Controller, MacroRule, Measure, Planner, Task, Valuer
from habitus.contract.messages import Choice, Pair, Space, Step
from habitus.contract.plugin import Part, Plugin, part
from habitus.reading.fields import STOPS
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError

SUBJECTS, STEPS = 3, 300


class Wanderer(Controller):
    """Acts at random, to show a task or a measure everything."""

    def setup(self, space: Space) -> None:
        """Keep a number that can be recorded."""
        self.count = 0

    def decide(self, choice: Choice) -> None:
        """Weigh all actions alike."""
        self.count += 1
        choice.weight[:] = 1.0
        choice.latency, choice.habit = 0.5, 0.5


class Recent(Valuer):
    """Values an action by its last reward, to give an arbiter something to weigh."""

    def setup(self, space: Space) -> None:
        """Start at 0."""
        self.last = np.zeros((space.states, space.actions))

    def value(self, state: int, action: int) -> float:
        """Return the last reward."""
        return float(self.last[state, action])

    def learn(self, step: Step) -> None:
        """Keep the reward."""
        self.last[step.state, step.action] = step.reward


class Hasty(MacroRule):
    """Forms and dissolves a macro every so often, whatever the rule that it asks has to say."""

    rule: MacroRule | None = part(None)

    def setup(self, space: Space) -> None:
        """Count the questions."""
        self.joins = self.splits = 0

    def should_join(self, pair: Pair, planner: Planner) -> bool:
        """Agree with the rule, and to every seventh pair."""
        self.joins += 1
        if self.rule is not None:  # noqa: SIM102  (alone, the test is settled when compiling)
            if self.rule.should_join(pair, planner):
                return True
        return self.joins % 7 == 0

    def should_split(self, pair: Pair, planner: Planner) -> bool:
        """Agree with the rule, and every eleventh time."""
        self.splits += 1
        if self.rule is not None:  # noqa: SIM102
            if self.rule.should_split(pair, planner):
                return True
        return self.splits % 11 == 0


def _edges(state: str, action: str, to: str, chance: float, **more: Any) -> list[dict[str, Any]]:
    paid = {"from": state, "action": action, "to": to, "ends_trial": True}
    return [paid | {"p": chance} | more, paid | {"p": 1 - chance}]


# Two stages, with chance, two outcomes, cues, and an action that one state lacks.
_TASK = {
    "episodic": True,
    "states": {
        "B": {"stage": 2, "cues": ["tone"]},
        "C": {"stage": 2, "cues": ["light"], "dwell": 2},
    },
    "transitions": [
        {"from": "A", "action": "left", "to": "B", "p": 0.9},
        {"from": "A", "action": "left", "to": "C", "p": 0.1},
        {"from": "A", "action": "right", "to": "C"},
        *_edges("B", "left", "A", 0.8, outcome="food"),
        *_edges("B", "right", "A", 0.3, outcome="water"),
        *_edges("C", "right", "A", 0.5, outcome="water"),
    ],
}
_NAMES = {"state": "A", "action": "left", "outcome": "food", "cue": "tone", "signal": "count"}
_PHASES = {
    "training": {"steps": 201},
    "probe": {"steps": 20, "learning": False},
    "extinction": {"steps": 40, "extinction": True},
}


def _hosted(plugin: Plugin) -> Any:
    """Put a plugin into the installed controller that has the most specific place for it."""
    places = [
        (-len(part.kind.__mro__), len(declarations(cls)), position, name, cls)
        for position, cls in enumerate(catalogue.of_kind("controller").values())
        for name, part in declarations(cls).items()
        if isinstance(part, Part) and isinstance(plugin, part.kind) and part.owner is cls
    ]
    if not places:
        raise InputError(f"no installed controller has a place for {type(plugin).__name__}")
    *_, name, host = min(places, key=lambda place: place[:3])
    empty = [
        n
        for n, part in declarations(host).items()
        if part.default is None and isinstance(part, Part)
    ]
    helpers: dict[str, Plugin] = {n: Recent() for n in empty if not isinstance(plugin, Valuer)}
    if isinstance(plugin, Arbiter) and plugin.planner_class is not Valuer:
        helpers["planner"] = plugin.planner_class()
    helpers[name] = plugin
    for place, declared in declarations(host).items():
        if isinstance(declared, Part) and declared.kind is MacroRule:
            helpers[place] = Hasty(rule=helpers.get(place))
    return {"use": host, **helpers}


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
    elif not isinstance(plugin, Task):
        tree = plugin if isinstance(plugin, Controller) else _hosted(plugin)
        parts["architectures"] = {type(plugin).__name__: tree}
    return Scenario(parts, subjects=SUBJECTS)


def on_own_task(given: Plugin | type[Plugin]) -> Scenario:
    """Return the checker's own experiment, with a plugin in it."""
    plugin = _built(given, _NAMES)
    parts: dict[str, Any] = {
        "tasks": {"task": plugin if isinstance(plugin, Task) else _TASK},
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
