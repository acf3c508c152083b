"""One group's phases and tasks, in the form that the engine reads."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from habitus.compiling import Table
from habitus.contract.messages import Phase, Transitions
from habitus.contract.plugin import walk
from habitus.contract.trees import overrides
from habitus.engine.subject import STATIC, PhaseTables
from habitus.engine.variants import TaskVariants
from habitus.reading.fields import STOPS
from habitus.scenario.scenario import Scenario
from habitus.scenario.schema import PhaseSpec
from habitus.support.limits import check_memory
from habitus.tasks.graph import TaskGraph
from habitus.tasks.tables import NO_TRANSITIONS, Lowered, TaskTables, frozen, spaces

if TYPE_CHECKING:
    from habitus.planning.sweeps import Points


def _has_memory(task: TaskGraph) -> bool:
    """Tell whether a task with no `condition` has hooks to run all the same."""
    plugin, hooks = task.plugin, ("setup", "reset", "enter_phase")
    if plugin is None or overrides(plugin, "condition"):
        return False
    return any(overrides(each, hook) for each in walk(plugin) for hook in hooks)


class Group:
    """One group's tasks as arrays. Architectures share it."""

    def __init__(self, scenario: Scenario, name: str, points: "Points | None" = None) -> None:
        self.name = name
        self.swept = {scenario.tasks[n]: each for n, each in points.tasks.items()} if points else {}
        self.labels = list(scenario.groups[name])
        self.phases = list(scenario.groups[name].values())
        self.tasks = [scenario.task_of(phase) for phase in self.phases]
        distinct = list(dict.fromkeys(self.tasks))
        self.true, self.seen = spaces(distinct, scenario.outcomes)
        cells = self.true.states * (self.true.actions + self.true.cues)
        check_memory(25 * cells * len(distinct), f"the tasks of group '{name}'")
        self.tables = {task: TaskTables(task, self.true, self.seen) for task in distinct}
        self.dynamics = [task for task in distinct if task.is_dynamic or _has_memory(task)]
        self.labels_of = {kind: list(numbers) for kind, numbers in self.true.names.items()}
        self.stages = 1 + max(int(tables.stage.max()) for tables in self.tables.values())
        self.utilities = []
        utilities = dict(scenario.outcomes)
        for phase in self.phases:
            utilities |= phase.revalue
            self.utilities.append(list(utilities.values()))
        self.transitions, self._variants = cache(self._transitions), cache(self._lowered)

    def swept_parameters(self, task: TaskGraph) -> dict[str, np.ndarray]:
        """Return each point's value of those parameters of a task's plugin that are swept."""
        return self.swept[task].parameters if task in self.swept else {}

    def _transitions(self, task: TaskGraph) -> Transitions:
        """Return a task's transitions, for subjects that are given them."""
        tables = self.tables[task]
        return tables.transitions(tables.told(tables.p))

    def _lowered(self, task: TaskGraph, is_told: bool) -> tuple[Lowered, np.ndarray]:
        """Return each variant of a swept task, and what subjects are told of it."""
        tables = self.tables[task]
        lowered = tables.lower(self.swept[task].numbers)
        return lowered, tables.told(lowered.p) if is_told else np.zeros((len(lowered.p), 0, 0))

    def _stimulation(self, phase: PhaseSpec, task: TaskGraph) -> np.ndarray:
        edges = self.tables[task].specs
        table = np.tile([0.0, 1.0, -np.inf, 0.0], (len(edges) if phase.stimulation else 0, 1))
        for entry in phase.stimulation:
            rows = [
                n
                for n, edge in edges.items()
                if entry.matches(edge, task.spec.state(edge.source).cues)
            ]
            table[rows] = (
                entry.add,
                entry.scale,
                -np.inf if entry.least is None else entry.least,
                entry.keep_sign,
            )
        return table

    def leg(self, number: int, is_told: bool, points: np.ndarray) -> PhaseTables:
        """Return a phase for a block, whose subjects are at these points and may know the task."""
        phase, task = self.phases[number], self.tasks[number]
        tables, (unit, length) = self.tables[task], phase.stop
        known = self.transitions(task) if is_told else NO_TRANSITIONS
        leg = PhaseTables(
            phase=Phase(number, frozen(self.utilities[number]), phase.learning, known),
            nodes=tables.nodes,
            edges=tables.edges,
            episodic=task.spec.episodic,
            dynamic=self.dynamics.index(task) if task.is_dynamic else STATIC,
            start=self.true.names["state"][phase.start or ""],
            unit=STOPS.index(unit),
            lengths=np.array([length], float),
            extinction=phase.extinction or phase.yoked_to is not None,
            stimulation=self._stimulation(phase, task),
        )
        if task in self.swept and len(self.swept[task].numbers.p) > 1:
            lowered, told = self._variants(task, is_told)
            telling = told[0].copy()
            leg.variants = TaskVariants(
                of_row=self.swept[task].graph[points],
                dwell=lowered.dwell,
                threshold=lowered.threshold,
                amounts=lowered.amounts,
                told=told,
                telling=telling,
            )
            leg.nodes, leg.edges = Table(**leg.nodes.columns), Table(**leg.edges.columns)
            leg.phase.transitions = tables.transitions(telling) if is_told else known
        return leg
