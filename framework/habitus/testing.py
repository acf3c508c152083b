"""Test a plugin against its contract."""

import difflib
import inspect
import logging
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from habitus.compiling import follow
from habitus.contract import catalogue, trees
from habitus.contract.declarations import REQUIRED, Parameter, declarations
from habitus.contract.kinds import Arbiter, Controller, Measure, Task, Valuer
from habitus.contract.messages import Choice, Space, Step
from habitus.contract.plugin import Part, Plugin
from habitus.contract.registry import find
from habitus.engine.assembly import numbers_in
from habitus.engine.loops import Engine
from habitus.engine.scheduler import Experiment
from habitus.errors import HabitusError, InputError, RunError, dotted, notes
from habitus.running import run
from habitus.scenario.scenario import Scenario


class ContractError(InputError, AssertionError):
    """A plugin breaks its contract."""


@dataclass(frozen=True)
class Checked:
    """A plugin that keeps its contract. `not_compiled` says why it runs in Python, if it does."""

    name: str
    not_compiled: str | None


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
        raise ContractError(f"no installed controller has a place for {type(plugin).__name__}")
    *_, name, host = min(places, key=lambda place: place[:3])
    empty = [
        n
        for n, part in declarations(host).items()
        if part.default is None and isinstance(part, Part)
    ]
    helpers: dict[str, Valuer] = {n: Recent() for n in empty if not isinstance(plugin, Valuer)}
    if isinstance(plugin, Arbiter) and plugin.planner_class is not Valuer:
        helpers["planner"] = plugin.planner_class()
    return {"use": host, **helpers, name: plugin}


def _scenario(plugin: Plugin) -> Scenario:
    parts: dict[str, Any] = {"subjects": 3, "tasks": {"task": _TASK}, "phases": dict(_PHASES)}
    parts["architectures"] = {type(plugin).__name__: Wanderer()}
    if isinstance(plugin, Task):
        parts["tasks"] = {"task": plugin}
    elif isinstance(plugin, Measure):
        parts["measures"] = {"measure": {"use": plugin, "bin": 50}}
    else:
        tree = plugin if isinstance(plugin, Controller) else _hosted(plugin)
        parts["architectures"] = {type(plugin).__name__: tree}
        parts["phases"]["devalued"] = {"steps": 40, "revalue": {"food": -1}}
    return Scenario(parts)


def _memory(controller: Controller, owner: object = "") -> dict[str, Any]:
    return {f"`{dotted(p)}`{owner}": follow(controller, p) for p in numbers_in(controller)}


def _observe(scenario: Scenario, engine: Engine) -> dict[str, Any]:
    """Run, and return everything that could differ, by name."""
    result = run(scenario, engine=engine, workers=1)
    life = result.life()
    columns = ("action", "next_state", "reward", "latency")
    events = {f"the {column} of some step": result.events[column] for column in columns}
    memory = _memory(life.after(len(life.events)).controller)
    return {**events, **memory, "the measure": result.measures["mean"].astype(float)}


def _in_turns(scenario: Scenario, tick: float) -> dict[str, Any]:
    """Short ticks interleave the subjects, which shows even memory that each life clears."""
    model = Experiment(scenario, tick=tick, engine="python")
    model.run_model()
    memories = [_memory(agent.controller, agent.subject) for agent in model.agents]
    return {"clock": model.agents.get("clock"), **ChainMap(*memories)}


def _difference(first: dict[str, Any], second: dict[str, Any], tolerance: float) -> str | None:
    for name in first | second:
        a, b = (np.asarray(side.get(name, np.nan)) for side in (first, second))
        if a.shape != b.shape:
            return name
        is_float = "f" in (a.dtype.kind, b.dtype.kind)
        if not (np.allclose(a, b, tolerance, tolerance, True) if is_float else (a == b).all()):
            return name
    return None


def _arguments(method: Any) -> list[str]:
    return list(inspect.signature(method).parameters)[1:]


def _check_spelling(cls: type[Plugin]) -> None:
    """A misspelt optional hook would never be called, and nothing else would show it."""
    hooks = trees.hooks(cls)
    unused = [name for name, hook in hooks.items() if getattr(cls, name) is hook]
    methods = dict(inspect.getmembers(cls, inspect.isfunction))
    called = {name for function in methods.values() for name in function.__code__.co_names}
    for name in methods.keys() - hooks.keys() - called:
        alike = [h for h in unused if _arguments(hooks[h]) == _arguments(methods[name]) != []]
        if near := difflib.get_close_matches(name, unused, n=1, cutoff=0.8) or alike:
            raise ContractError(f"nothing calls {cls.__name__}.{name}; did you mean `{near[0]}`?")


@contextmanager
def _held_notes() -> Iterator[list[str]]:
    said: list[str] = []

    def hold(record: logging.LogRecord) -> bool:
        said.append(record.getMessage())
        return record.levelno == logging.DEBUG

    notes.addFilter(hold)
    try:
        yield said
    finally:
        notes.removeFilter(hold)


def check_plugin(plugin: Plugin | type[Plugin] | str) -> Checked:
    """Run a plugin on a small task, and hold it to its contract.

    Its hooks must have the right names and arguments, and give valid weights. A run must repeat
    exactly. Subjects must not affect each other. Python and compiled runs must agree.

    Args:
        plugin: A class, a registered name, or an object if it has settings with no default.

    Raises:
        ContractError: It does not. This is also an `AssertionError`, for use in tests.
    """
    try:
        given = find(plugin) if isinstance(plugin, str) else plugin
        cls = given if isinstance(given, type) else type(given)
        names = {
            name: _NAMES[declared.names]
            for name, declared in declarations(cls).items()
            if isinstance(declared, Parameter) and declared.names and declared.default is REQUIRED
        }
        _check_spelling(cls)
        trees.check_hooks(cls)
        scenario = _scenario(trees.build({"use": given, **names}, Plugin))
        with _held_notes() as said:
            first, again = (_observe(scenario, "python") for _ in range(2))
            if name := _difference(first, again, 0):
                raise ContractError(
                    f"two runs with one seed differ in {name}. Keep memory on `self`, made in "
                    "`setup`, not shared in the class or a global; draw only from `self.random`"
                )
            if _difference(_in_turns(scenario, 5.0), _in_turns(scenario, np.inf), 0):
                raise ContractError("subjects affect each other through a class or a global")
            if name := _difference(first, _observe(scenario, "compiled"), 1e-9):
                raise ContractError(f"Python and compiled runs differ in {name}")
    except HabitusError as error:
        place = "on the checker's own small task, " * isinstance(error, RunError)
        raise ContractError(f"{place}{error}") from error.__cause__
    reasons = [note.partition("Not compiled: ")[2] for note in said if "Not compiled: " in note]
    return Checked(cls.__name__, reasons[0] if reasons else None)
