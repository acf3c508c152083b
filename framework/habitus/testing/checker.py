"""Run a plugin in several ways, which must agree."""

import logging
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from habitus.compiling import follow
from habitus.contract import trees
from habitus.contract.kinds import Controller
from habitus.contract.plugin import Plugin
from habitus.contract.registry import find
from habitus.engine.assembly import numbers_in
from habitus.engine.loops import Engine
from habitus.running.api import run
from habitus.running.experiment import Experiment
from habitus.scenario.scenario import Scenario, ScenarioLike, prepare
from habitus.support.errors import HabitusError, InputError, dotted, notes
from habitus.testing import hosts, idle


class ContractError(InputError, AssertionError):
    """A plugin breaks its contract."""


@dataclass(frozen=True)
class Checked:
    """A plugin that keeps its contract. `not_compiled` says why it runs in Python, if it does."""

    name: str
    not_compiled: str | None


def _memory(controller: Controller, owner: object = "") -> dict[str, Any]:
    return {f"`{dotted(p)}`{owner}": follow(controller, p) for p in numbers_in(controller)}


def _observe(scenario: Scenario, engine: Engine) -> dict[str, Any]:
    """Run, and return everything that could differ, by name."""
    result = run(scenario, engine=engine, workers=1)
    replay = result.life()
    columns = ("action", "next_state", "reward", "latency")
    events = {f"the {column} of some step": result.events[column] for column in columns}
    memory = _memory(replay.after(len(replay.events)).controller)
    return {**events, **memory, "the measure": result.measures["mean"].astype(float)}


def _in_turns(scenario: Scenario, tick: float) -> dict[str, Any]:
    """Short ticks interleave the subjects, which shows even memory that each subject clears."""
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


def _exercised(cls: type[Plugin], makers: list[Callable[[], Scenario]]) -> Scenario:
    """Return the first of these experiments in which every hook of a class runs."""
    for make in makers:
        with idle.noting_calls() as called:
            scenario = make()
            result = run(scenario, engine="python", workers=1)
            idle.ask_valuers(result)
        own = (type(p) for p in scenario.plugins() if type(p).__qualname__ == cls.__qualname__)
        if not (unused := idle.idle_hooks(next(own, cls), called)):
            return scenario
    raise InputError(f"{', '.join(f'`{name}`' for name in unused)} never ran, so went untested")


def _compare_runs(scenario: Scenario) -> None:
    first, again = (_observe(scenario, "python") for _ in range(2))
    if name := _difference(first, again, 0):
        raise ContractError(
            f"two runs with one seed differ in {name}. Keep memory on `self`, made in "
            "`setup`, not shared in the class or a global; draw only from `self.random`"
        )
    if _difference(_in_turns(scenario, 5.0), _in_turns(scenario, np.inf), 0):
        raise ContractError("subjects affect each other through a class or a global")
    if name := _difference(first, _observe(scenario, "quick"), 1e-9):
        raise ContractError(f"Python and compiled runs differ in {name}")


def check_plugin(
    plugin: Plugin | type[Plugin] | str, scenario: ScenarioLike | None = None
) -> Checked:
    """Run a plugin on a small task, and hold it to its contract.

    Its hooks must have the right names and arguments, all run, and give valid weights. A run must
    repeat exactly. Subjects must not affect each other. Python and compiled runs must agree.

    Args:
        plugin: A class, a registered name, or an object if it has settings with no default.
        scenario: Use its tasks and phases, and its settings for the plugin if it has any. This is
            for a plugin that names its own states or actions.

    Raises:
        ContractError: It does not. This is also an `AssertionError`, for use in tests.
    """
    design, place = None if scenario is None else prepare(scenario), "{}"
    try:
        given = find(plugin) if isinstance(plugin, str) else plugin
        cls = given if isinstance(given, type) else type(given)
        idle.check_spelling(cls)
        trees.check_hooks(cls)
        makers: list[Callable[[], Scenario]] = [partial(hosts.on_own_task, given)]
        if design is None:
            place = "on the checker's own small task, {}\nTo use your own, give --scenario FILE"
        else:
            makers = [partial(hosts.in_scenario, given, design, short) for short in (True, False)]
        with _held_notes() as said:
            _compare_runs(_exercised(cls, makers))
    except ContractError:
        raise
    except HabitusError as error:
        raise ContractError(place.format(error)) from error.__cause__
    reasons = [note.partition("Not compiled: ")[2] for note in said if "Not compiled: " in note]
    return Checked(cls.__name__, reasons[0] if reasons else None)
