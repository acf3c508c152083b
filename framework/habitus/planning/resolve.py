"""Resolve a scenario into plans. Nothing that runs them looks at the scenario again."""

from functools import cache, partial

import numpy as np

from habitus.contract import trees
from habitus.contract.messages import ANY, Space
from habitus.planning.group import Group, PlannedPhase
from habitus.planning.plan import Plan
from habitus.planning.points import Points
from habitus.planning.sweeps import variants
from habitus.scenario.scenario import Scenario
from habitus.scenario.schema import PhaseSpec
from habitus.support.errors import KeyPath
from habitus.support.limits import check_memory
from habitus.tasks.graph import TaskGraph
from habitus.tasks.tables import TaskTables, spaces

Lowered = tuple[Space, Space, dict[TaskGraph, TaskTables]]


def plans_of(scenario: Scenario) -> list[Plan]:
    """Return one plan, or several if a sweep changes more than numbers."""
    if scenario.points is None:
        return [plan_of(scenario)]
    with scenario.at():
        return [plan_of(*each) for each in variants(scenario, scenario.points)]


def plan_of(scenario: Scenario, points: Points | None = None) -> Plan:
    """Return a scenario's plan at these points, leaving its own sweep aside."""
    lower = cache(partial(_lower, scenario))  # groups with the same tasks share their tables
    groups = {
        name: _group(scenario, name, points, lower(*dict.fromkeys(p.task for p in phases.values())))
        for name, phases in scenario.groups.items()
    }
    return Plan(
        name=scenario.name,
        seed=scenario.seed,
        subjects=scenario.subjects,
        outcomes=list(scenario.outcomes),
        variables=scenario.variables,
        tasks=scenario.tasks,
        architectures=scenario.architectures,
        groups=groups,
        measures={name: measure.plugin for name, measure in scenario.measures.items()},
        bins={name: each.bin.span for name, each in scenario.measures.items() if each.bin},
        signals=_signals(scenario),
        claims=scenario.claims,
        plugins=scenario.plugins(),
        points=points,
        origins=scenario.draft.origins,
    )


def _signals(scenario: Scenario) -> dict[str, KeyPath]:
    wanted: dict[str, KeyPath] = {t: ("record", i) for i, t in enumerate(scenario.spec.record)}
    for name, measure in scenario.measures.items():
        for path, (declaration, value) in trees.settings_of(measure.plugin).items():
            if declaration.names == "signal" and value is not None:
                wanted.setdefault(value, ("measures", name, *path))
    return wanted


def _lower(scenario: Scenario, *names: str) -> Lowered:
    """Return the true and the seen space of some tasks, and each task's tables."""
    tasks = [scenario.tasks[name] for name in names]
    true, seen = spaces(tasks, scenario.outcomes, scenario.variables)
    cells = true.states * (true.actions + true.cues)
    check_memory(25 * cells * len(tasks), f"the tables of {', '.join(map(repr, names))}")
    return true, seen, {task: TaskTables(task, true, seen) for task in tasks}


def _group(scenario: Scenario, name: str, points: Points | None, lowered: Lowered) -> Group:
    (true, seen, tables), labelled = lowered, scenario.groups[name]
    swept_lengths, swept_tasks = (points.lengths, points.tasks) if points else ({}, {})
    phases, utilities = [], dict(scenario.outcomes)
    for key, (label, spec) in zip(scenario.spec.groups[name], labelled.items(), strict=True):
        task, (unit, length) = scenario.task_of(spec), spec.stop
        now, partner, until = utilities | spec.revalue, spec.yoked_to, spec.until
        utilities = utilities if spec.on_copy else now
        phase = PlannedPhase(
            task_name=spec.task or "",
            task=task,
            tables=tables[task],
            swept=swept_tasks.get(spec.task or ""),
            start=true.names["state"][spec.start or ""],
            unit=unit,
            lengths=swept_lengths.get(key, np.array([length], float)),
            utilities=list(now.values()),
            learning=spec.learning,
            extinction=spec.extinction,
            stimulation=_stimulation(spec, task, tables[task]),
            yoked_to=scenario.partners.get((name, label)),
            arms=true.names["action"][partner.arms] if partner and partner.arms else ANY,
            by_responses=bool(partner and partner.by == "responses"),
            until=(until.rewarded, until.span, until.in_each_state) if until else None,
            resets=spec.reset,
            is_copy=spec.on_copy,
            variables=spec.variables,
            changes={each: spec.changes(each) for each in scenario.architectures},
        )
        phases.append(phase)
    return Group(name, list(labelled), phases, true, seen)


def _stimulation(phase: PhaseSpec, task: TaskGraph, tables: TaskTables) -> np.ndarray:
    table = np.tile([0.0, 1.0, -np.inf, 0.0], (len(tables.specs) if phase.stimulation else 0, 1))
    for entry in phase.stimulation:
        rows = [number for number, edge in tables.specs.items() if entry.matches(edge, task.spec)]
        least = -np.inf if entry.least is None else entry.least
        table[rows] = entry.add, entry.scale, least, entry.keep_sign
    return table
