"""Build the subjects of one architecture in one group, from a plan."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from habitus.compiling import Pool, Prefetcher, Slots, Table, footprint
from habitus.contract.journal import Journal
from habitus.contract.kinds import Controller
from habitus.contract.messages import Choice, Event, Phase
from habitus.contract.plugin import Plugin, by_path, walk
from habitus.engine.assembly import assemble, find_signal
from habitus.engine.block import Block, Settings
from habitus.engine.loops import Loop, Mode
from habitus.engine.rehearsal import Rehearsal, too_late
from habitus.engine.subject import STATIC, PhaseTables, Subject
from habitus.engine.trials import Criterion, Performance, Variables
from habitus.engine.variants import TaskVariants
from habitus.planning.group import PlannedPhase
from habitus.planning.parameters import MODEL
from habitus.planning.plan import Plan
from habitus.reading.fields import STOPS
from habitus.support.errors import InputError, KeyPath, dotted
from habitus.tasks.graph import Numbers
from habitus.tasks.tables import NO_TRANSITIONS, frozen

SMALL_MODEL = 50_000  # bytes. A larger one may go through all its memory on each step
REHEARSED = 64  # subjects whose `reset` is tried, since it may take another branch in each


def _check_stages(controller: Plugin, staged: set[KeyPath]) -> None:
    """Refuse values by stage in a part that would learn with those of a later stage."""
    for start, plugin in by_path(controller):
        for name in plugin.late_parts() if isinstance(plugin, Controller) else ():
            for path in (p[len(MODEL) :] for p in sorted(staged, key=str)):
                if path[: len(start) + 1] == (*start, name):
                    cause = "a macro is learned when its stage is over, so give one value for all"
                    raise InputError(cause, path)


def _criterion(phase: PlannedPhase) -> Criterion:
    (rewarded, span, in_each_state), tables = phase.until or (0, 0, False), phase.tables
    ending = np.unique(tables.rows[tables.ends_trial] // tables.available.shape[1])
    return Criterion(rewarded, span, ending if in_each_state else ending[:0])


class Cohort:
    """One architecture in one group. It builds blocks of its subjects, and compiles for them.

    Attributes:
        table: Its parameter values.
        sample: Its first subject's controller, as `setup` leaves it.
        is_alike: Whether `setup` makes the same of every subject's values.
        lacks: For each of the plan's signals that this architecture does not have, why.
        partners: The cohorts that its phases are yoked to.
        subject_bytes: About how much memory one subject takes.
        size: About how many steps of a small model one of its own is worth.
    """

    def __init__(self, plan: Plan, architecture: str, group: str, mode: Mode) -> None:
        self.plan, self.architecture, self.group = plan, architecture, plan.groups[group]
        self.blueprint = plan.architectures[architecture]
        self.table = table = plan.parameters(architecture, group)
        self.stepping = Loop("advance", f"architecture '{architecture}'", mode)
        self.measuring = Loop("observe", "the measures", mode)
        (self.sample, *tasks), read = self._set_up(self.values(np.arange(1))[0, 0])
        self.is_alike = not read & table.by_subject
        everyone = (self.sample, *tasks, *plan.measures.values())
        plugins = (plugin for tree in everyone for plugin in walk(tree))
        self._knows = any(getattr(plugin, "knows_transitions", False) for plugin in plugins)
        self._knows |= any(path[-1] == "knows_transitions" for path in table.paths)
        if table.later:
            self._check_changes()
        self.signal_path = cache(partial(find_signal, self.sample, self.group.seen))
        self.lacks: dict[str, InputError] = {}
        self.signal_paths: dict[int, KeyPath] = {}
        for column, text in enumerate(plan.signals):
            try:
                self.signal_paths[column] = self.signal_path(text)
            except InputError as error:
                self.lacks[text] = error
        leaders = dict.fromkeys(p.yoked_to[0] for p in self.group.phases if p.yoked_to)
        self.partners = [Cohort(plan, architecture, name, mode) for name in leaders]
        self.subject_bytes = footprint(self.sample) + footprint(tasks) + 1024
        self.subject_bytes *= 3 if self.group.rolls_back else 1
        self.size = 1 + self.subject_bytes // SMALL_MODEL

    def __reduce__(self) -> tuple[Any, ...]:
        return Cohort, (self.plan, self.architecture, self.group.name, self.stepping.mode)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Return the table's values for some of the plan's rows."""
        return self.table.values(*self.plan.split(rows))

    def _set_up(self, own: np.ndarray) -> tuple[list[Any], set[KeyPath]]:
        """Return a subject's controller and tasks, and the parameters they made something from."""
        with self.plan.origins.at("architectures", self.architecture):
            controller, hooks = assemble(self.blueprint, self.group.seen, self.table.by_path(own))
            for path in sorted(hooks.keys() & self.table.later, key=str):
                raise too_late(hooks[path], path)
            _check_stages(controller, self.table.staged)
        made: list[Any] = [controller]
        read = {(*MODEL, *path) for path in hooks}
        for position, task in enumerate(self.group.dynamics):
            assert task.plugin is not None
            root = ("dynamics", position)
            plugin, hooks = assemble(task.plugin, self.group.true, self.table.by_path(own, 0, root))
            made.append(plugin)
            read |= {(*root, *path) for path in hooks}
        return made, read

    def cautions(self) -> Iterator[tuple[KeyPath, str]]:
        """Yield the numbers in a controller that are 0 unless it has something to say, and what."""
        for path, plugin in by_path(self.blueprint):
            where = dotted(path) or "controller"
            for name, message in plugin.cautions.items():
                yield (*MODEL, *path, *name.split(".")), f"{where}: {message}"

    def start(self, row: int) -> list[Any]:
        """Return one subject's controller and dynamic tasks, as `setup` leaves them."""
        return self._set_up(self.values(np.array([row]))[0, 0])[0]

    def _rehearsal(self) -> Rehearsal:
        group, first = self.group, self.group.phases[0]
        choice, node = Choice(group.seen), first.tables.nodes[first.start]
        choice.state, choice.available[:], choice.cues[:] = node.seen, node.available, node.cues
        phases = [tables.phase for tables in self.phases(np.zeros(1, int))]
        return Rehearsal(
            self.table, group.labels, phases, lambda own: self._set_up(own)[0][0], choice
        )

    def _check_changes(self) -> None:
        """Refuse a `set`, or a value for each stage, that would not take effect."""
        rows = np.arange(min(self.plan.rows, REHEARSED))
        with self.plan.origins.at("architectures", self.architecture):
            self._rehearsal().check(self.blueprint, *self.plan.split(rows))

    def early_readers(self, paths: set[KeyPath]) -> set[str]:
        """Name the hooks that make something of these parameters, and would miss a change."""
        in_setup = self._set_up(self.values(np.arange(1))[0, 0])[1]
        reads = self._rehearsal().early_reads(paths)
        reads["setup"] = {path for path in paths if (*MODEL, *path) in in_setup}
        return {hook for hook, read in reads.items() if read}

    def phases(self, points: np.ndarray) -> list[PhaseTables]:
        """Return the phases, for subjects at these points."""
        return [self._phase(number, points) for number in range(len(self.group.phases))]

    def _phase(self, number: int, points: np.ndarray) -> PhaseTables:
        phase = self.group.phases[number]
        task, swept = phase.tables, phase.swept
        known = task.known if self._knows else NO_TRANSITIONS
        is_first = phase.resets or all(each.is_copy for each in self.group.phases[:number])
        variables = self.plan.variables
        start = Phase(number, frozen(phase.utilities), phase.learning, known, is_first)
        tables = PhaseTables(
            phase=start,
            under_way=replace(start, is_first=False),
            nodes=task.nodes,
            edges=task.edges,
            episodic=task.episodic,
            clocked=task.clocked,
            dynamic=self.group.dynamics.index(phase.task) if phase.task.is_dynamic else STATIC,
            start=phase.start,
            unit=STOPS.index(phase.unit),
            lengths=phase.lengths[points] if len(phase.lengths) > 1 else phase.lengths.copy(),
            extinction=phase.extinction or phase.yoked_to is not None,
            stimulation=phase.stimulation,
            resets=phase.resets,
            is_copy=phase.is_copy,
            variables=Variables(variables, phase.variables) if variables else None,
            criterion=_criterion(phase) if any(each.until for each in self.group.phases) else None,
        )
        if swept and len(swept.numbers.p) > 1:
            used, of_row = np.unique(swept.graph[points], return_inverse=True)
            dwell, p, threshold, amounts = task.lower(Numbers(*(a[used] for a in swept.numbers)))
            told = task.told(p) if self._knows else np.zeros((len(p), 0, 0))
            telling = told[0].copy()
            tables.variants = TaskVariants(of_row, dwell, threshold, amounts, told, telling)
            tables.nodes, tables.edges = Table(**task.nodes.columns), Table(**task.edges.columns)
            known = task.transitions(telling) if self._knows else known
            tables.phase.transitions = tables.under_way.transitions = known
        return tables

    def block(
        self, phases: list[PhaseTables], values: np.ndarray, capacity: int, resets: bool = False
    ) -> Block:
        """Build a subject for each row of the table's values, and room for `capacity` events.

        With `resets`, subjects can start afresh even though no phase says so.
        """
        group, table, journal = self.group, self.table, Journal()
        staged = [slot for slot, path in enumerate(table.paths) if path in table.staged]
        criteria = [phase.until for phase in group.phases if phase.until]
        judged = group.true.states if any(until[2] for until in criteria) else 1

        def subject(row: int) -> Subject:
            controller, *tasks = self._set_up(values[row, 0])[0]
            by_stage = np.zeros((group.stages if staged else 0, len(staged)))
            record = Performance(judged, max(until[1] for until in criteria)) if criteria else None
            return Subject(controller, tasks, group.seen, journal, by_stage, record)

        spares = Pool(lambda spare: subject(spare // 2), 2 * len(values))

        settings = Settings(
            slots=Slots(table.paths),
            values=np.where(table.is_written[..., None], values[:, 1:], np.nan),
            staged=Slots([table.paths[slot] for slot in staged]),
            positions=np.array(staged, np.int64),
        )
        room = 4 * max(1, -(-len(self.plan.signals) // 4))  # so one more signal rarely recompiles
        return Block(
            subjects=Pool(subject, len(values), self.is_alike),
            spares=spares if group.rolls_back or resets else None,
            phases=Pool(phases.__getitem__, len(phases), alike=False),
            events=Pool(lambda _: Event(group.true.outcomes, room, group.true.variables), capacity),
            runs=np.zeros((capacity, 2), np.int64),
            journal=journal,
            settings=settings,
            signals=Slots([(*MODEL, *path) for path in self.signal_paths.values()]),
            columns=np.array(list(self.signal_paths), np.int64),
            by_state=Prefetcher(group.seen.states),
        )
