"""Everything that the subjects of one architecture in one group have in common."""

from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from habitus.compiling import Pool, Prefetcher, Slots, footprint
from habitus.contract import trees
from habitus.contract.journal import Journal
from habitus.contract.kinds import Controller
from habitus.contract.messages import Event, Phase
from habitus.contract.plugin import walk
from habitus.engine.assembly import assemble, find_signal
from habitus.engine.block import Block
from habitus.engine.loops import Loop, Mode
from habitus.engine.subject import STATIC, Leg, Subject, Yoke
from habitus.engine.variation import Variation
from habitus.errors import InputError, KeyPath, dotted
from habitus.limits import check_memory
from habitus.scenario.scenario import Scenario
from habitus.scenario.schema import STOPS, PhaseSpec
from habitus.tasks.graph import TaskGraph
from habitus.tasks.tables import NO_TRANSITIONS, TaskTables, frozen, spaces

if TYPE_CHECKING:
    from habitus.scenario.sweep import Points


class Group:
    """One group's tasks as arrays. Architectures share it."""

    def __init__(self, scenario: Scenario, name: str) -> None:
        self.name = name
        self.labels = list(scenario.groups[name])
        self.phases = list(scenario.groups[name].values())
        self.tasks = [scenario.task_of(phase) for phase in self.phases]
        distinct = list(dict.fromkeys(self.tasks))
        self.true, self.seen = spaces(distinct, scenario.outcomes)
        cells = self.true.states * (self.true.actions + self.true.cues)
        check_memory(25 * cells * len(distinct), f"the tasks of group '{name}'")
        self.tables = {task: TaskTables(task, self.true, self.seen) for task in distinct}
        self.dynamics = [task.plugin for task in distinct if task.plugin and task.is_dynamic]
        self.labels_of = {kind: list(numbers) for kind, numbers in self.true.names.items()}
        self.stages = 1 + max(int(tables.stage.max()) for tables in self.tables.values())
        self.utilities = []
        utilities = dict(scenario.outcomes)
        for phase in self.phases:
            utilities |= phase.revalue
            self.utilities.append(list(utilities.values()))

    @cached_property
    def transitions(self) -> dict[Any, Any]:
        """Each task's transitions, for subjects that are given them."""
        return {task: tables.transitions() for task, tables in self.tables.items()}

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

    def legs(self, knows_transitions: bool) -> list[Leg]:
        """Return the phases as the engine reads them."""
        legs = []
        for number, (phase, task) in enumerate(zip(self.phases, self.tasks, strict=True)):
            known = self.transitions[task] if knows_transitions else NO_TRANSITIONS
            told = Phase(number, frozen(self.utilities[number]), phase.learning, known)
            dynamic = next((i for i, p in enumerate(self.dynamics) if p is task.plugin), STATIC)
            start, (unit, length) = self.true.names["state"][phase.start or ""], phase.stop
            stop = STOPS.index(unit), np.array([length], float)
            withheld = phase.extinction or phase.yoked_to is not None
            legs.append(
                Leg(
                    told,
                    self.tables[task].nodes,
                    self.tables[task].edges,
                    task.spec.episodic,
                    dynamic,
                    start,
                    *stop,
                    withheld,
                    self._stimulation(phase, task),
                )
            )
        return legs


def signals_of(scenario: Scenario) -> dict[str, KeyPath]:
    """Return the signals that a scenario records or measures, with where it asks for each."""
    wanted: dict[str, KeyPath] = {t: ("record", i) for i, t in enumerate(scenario.spec.record)}
    for name, measure in scenario.measures.items():
        for path, (declaration, value) in trees.settings_of(measure.plugin).items():
            if declaration.names == "signal" and value is not None:
                wanted.setdefault(value, ("measures", name, *path))
    return wanted


class Cohort:
    """One architecture in one group. It builds blocks of its subjects, and compiles for them.

    Attributes:
        rows: How many lives it has: one for each subject at each of its points in a sweep.
        lengths: For each phase whose length is swept, its length at each point.
        read_in_setup: The parameters that `setup` reads.
        signals: The names of the numbers that events carry.
        lacks: For each signal that this architecture does not have, why.
        partners: For each yoked phase, the cohort and the phase that it is yoked to.
        subject_bytes: About how much memory one subject takes.
    """

    def __init__(
        self,
        scenario: Scenario,
        architecture: str,
        group: Group,
        mode: Mode,
        points: "Points | None" = None,
    ) -> None:
        self.scenario, self.architecture, self.group = scenario, architecture, group
        self.blueprint = scenario.architectures[architecture]
        self.points = points
        self.point_numbers = points.numbers if points else np.zeros(1, np.int64)
        self.rows = len(self.point_numbers) * scenario.subjects
        given = points.parameters.items() if points else ()
        swept = {path: values for (name, path), values in given if name == architecture}
        names = enumerate(scenario.spec.groups[group.name])
        self.lengths = {
            n: points.lengths[name] for n, name in names if points and name in points.lengths
        }
        self.key = (scenario.seed, group.name)
        self.stepping = Loop("advance", f"architecture '{architecture}'", mode)
        self.measuring = Loop("observe", "the measures", mode)
        with scenario.at("architectures", architecture):
            self.variation = Variation(
                architecture, self.blueprint, group.phases, group.stages, self.key, swept
            )
            sample, read = self._controller(self.variation.table(*np.zeros((2, 1), int))[0][0])
            for path in read & self.variation.later:
                raise InputError(
                    f"`setup` reads '{dotted(path)}', so a phase or a stage cannot change it; "
                    "read it in `reset`, `enter_phase` or where it is used"
                )
        self.read_in_setup, self.sample = read, sample
        self._alike = not read & self.variation.by_subject
        self._knows = any(getattr(p, "knows_transitions", False) for p in walk(sample))
        self.signal_path = cache(partial(find_signal, sample, group.seen))
        self.signals = list(signals_of(scenario))
        self.lacks: dict[str, InputError] = {}
        self._signal_paths: dict[int, KeyPath] = {}
        for column, text in enumerate(self.signals):
            try:
                self._signal_paths[column] = ("controller", *self.signal_path(text))
            except InputError as error:
                self.lacks[text] = error
        self.partners = {
            number: (
                Cohort(scenario, architecture, Group(scenario, partner[0]), mode, points),
                list(scenario.groups[partner[0]]).index(partner[1]),
            )
            for number, label in enumerate(group.labels)
            if (partner := scenario.partners.get((group.name, label)))
        }
        self.subject_bytes = footprint(sample) + footprint(self._dynamics()) + 1024

    def _controller(self, own: np.ndarray) -> tuple[Controller, set[KeyPath]]:
        return assemble(self.blueprint, self.group.seen, self.variation.starting(own))

    def _dynamics(self) -> list[Any]:
        return [assemble(plugin, self.group.true, {})[0] for plugin in self.group.dynamics]

    def split(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows' points and subjects. Points share subjects, but for `own_luck`."""
        if self.points is None:
            return 0 * rows, rows
        points, subjects = np.divmod(rows, self.scenario.subjects)
        return points, subjects + self.points.own_luck * self.point_numbers[
            points
        ] * self.scenario.subjects

    def drawn(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Return these rows' values of the parameters that have a distribution."""
        return self.variation.drawn(*self.split(rows))

    def block(self, rows: np.ndarray, capacity: int, yokes: dict[int, Yoke]) -> Block:
        """Build these subjects, and a buffer for `capacity` events."""
        group, journal = self.group, Journal()
        own, values = self.variation.table(*self.split(rows))

        def subject(row: int) -> Subject:
            controller, count = self._controller(own[row])[0], len(self.variation.staged)
            staged = np.zeros((group.stages if count else 0, count))
            return Subject(controller, self._dynamics(), group.seen, journal, staged)

        legs = group.legs(self._knows)
        for number, lengths in self.lengths.items():
            legs[number].lengths = lengths[self.split(rows)[0]]
        for number, yoke in yokes.items():
            legs[number].yoke = yoke
        room = 4 * max(1, -(-len(self.signals) // 4))  # so that one more signal rarely recompiles
        return Block(
            subjects=Pool(subject, len(rows), self._alike),
            legs=Pool(legs.__getitem__, len(legs), alike=False),
            events=Pool(lambda _: Event(group.true.outcomes, room), capacity),
            journal=journal,
            settings=self.variation.settings(values),
            signals=Slots(list(self._signal_paths.values())),
            columns=np.array(list(self._signal_paths), np.int64),
            by_state=Prefetcher(group.seen.states),
        )
