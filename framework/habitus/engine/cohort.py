"""Everything that the subjects of one architecture in one group have in common."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from habitus.compiling import Pool, Prefetcher, Slots, footprint
from habitus.contract import trees
from habitus.contract.declarations import parameters
from habitus.contract.journal import Journal
from habitus.contract.kinds import Controller
from habitus.contract.messages import Choice, Event, Phase
from habitus.contract.plugin import walk
from habitus.engine.assembly import assemble, find_signal
from habitus.engine.block import Block
from habitus.engine.loops import Loop, Mode
from habitus.engine.rehearsal import Rehearsal, too_late
from habitus.engine.subject import Subject, Yoke
from habitus.planning.group import Group
from habitus.planning.parameters import ParameterTable
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError, KeyPath

if TYPE_CHECKING:
    from habitus.planning.sweeps import Points

REHEARSED = 64  # subjects whose `reset` is tried, since it may take another branch in each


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
        read_in_setup: The parameters that `setup` reads, or that `validate` makes something from.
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
            self.variation = ParameterTable(
                architecture, self.blueprint, group.phases, group.stages, self.key, swept
            )
        sample, read = self._controller(self.variation.table(*np.zeros((2, 1), int))[0][0])
        self.read_in_setup, self.sample = read, sample
        self._task_values: dict[KeyPath, np.ndarray] = {
            ("dynamics", position, name): values
            for position, task in enumerate(group.dynamics)
            for name, values in group.swept_parameters(task).items()
        }
        tasks, read_by_tasks = self._dynamics(0)
        self.is_alike = not (
            read & self.variation.by_subject or read_by_tasks & {*self._task_values}
        )
        everyone = (sample, *tasks, *(measure.plugin for measure in scenario.measures.values()))
        plugins = (plugin for tree in everyone for plugin in walk(tree))
        self._knows = any(getattr(plugin, "knows_transitions", False) for plugin in plugins)
        self._knows |= any(path[-1] == "knows_transitions" for path in self.variation.paths)
        if self.variation.later:
            self._check_changes()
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
                Cohort(scenario, architecture, Group(scenario, partner[0], points), mode, points),
                list(scenario.groups[partner[0]]).index(partner[1]),
            )
            for number, label in enumerate(group.labels)
            if (partner := scenario.partners.get((group.name, label)))
        }
        self.subject_bytes = footprint(sample) + footprint(tasks) + 1024

    def _controller(self, own: np.ndarray) -> tuple[Controller, set[KeyPath]]:
        with self.scenario.at("architectures", self.architecture):
            tree, read = assemble(self.blueprint, self.group.seen, self.variation.starting(own))
            for path in sorted(read.keys() & self.variation.later, key=str):
                raise too_late(read[path], path)
        return tree, set(read)

    def _check_changes(self) -> None:
        """Refuse a `set`, or a value for each stage, that would not take effect."""
        points, subjects = self.split(np.arange(min(self.rows, REHEARSED)))
        phases = [self.phase(number) for number in range(len(self.group.phases))]
        leg, choice = self.group.leg(0, False, points), Choice(self.group.seen)
        node = leg.nodes[leg.start]
        choice.state, choice.available[:], choice.cues[:] = node.seen, node.available, node.cues
        rehearsal = Rehearsal(self.variation, self.group.labels, phases, self._controller, choice)
        with self.scenario.at("architectures", self.architecture):
            rehearsal.check(self.blueprint, points, subjects)

    def phase(self, number: int) -> Phase:
        """Return what plugins are told about a phase, at the first point."""
        return self.group.leg(number, self._knows, np.zeros(1, int)).phase

    def _dynamics(self, point: int) -> tuple[list[Any], set[KeyPath]]:
        """Return the dynamic tasks at a point, and the parameters that their `setup` read."""
        tasks, read = [], set[KeyPath]()
        for position, task in enumerate(self.group.dynamics):
            assert task.plugin is not None
            declared = parameters(task.plugin)
            own: dict[KeyPath, Any] = {
                (name,): declared[name].check(values[point])
                for name, values in self.group.swept_parameters(task).items()
            }
            plugin, paths = assemble(task.plugin, self.group.true, own)
            tasks.append(plugin)
            read |= {("dynamics", position, *path) for path in paths}
        return tasks, read

    def start(self, row: int) -> list[Any]:
        """Return one subject's controller and dynamic tasks, as `setup` leaves them."""
        points, subjects = self.split(np.array([row]))
        controller = self._controller(self.variation.table(points, subjects)[0][0])[0]
        return [controller, *self._dynamics(points[0])[0]]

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
        points, subjects = self.split(rows)
        own, values = self.variation.table(points, subjects)

        def subject(row: int) -> Subject:
            controller, count = self._controller(own[row])[0], len(self.variation.staged)
            staged = np.zeros((group.stages if count else 0, count))
            return Subject(controller, self._dynamics(points[row])[0], group.seen, journal, staged)

        phases = [group.leg(number, self._knows, points) for number in range(len(group.phases))]
        for number, lengths in self.lengths.items():
            phases[number].lengths = lengths[points]
        for number, yoke in yokes.items():
            phases[number].yoke = yoke
        room = 4 * max(1, -(-len(self.signals) // 4))  # so that one more signal rarely recompiles
        return Block(
            subjects=Pool(subject, len(rows), self.is_alike),
            phases=Pool(phases.__getitem__, len(phases), alike=False),
            events=Pool(lambda _: Event(group.true.outcomes, room), capacity),
            journal=journal,
            settings=self.variation.settings(
                values, {p: v[points] for p, v in self._task_values.items()}
            ),
            signals=Slots(list(self._signal_paths.values())),
            columns=np.array(list(self._signal_paths), np.int64),
            by_state=Prefetcher(group.seen.states),
        )
