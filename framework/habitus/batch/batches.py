"""Cut a run into blocks of subjects, and run one block."""

import itertools
import math
import threading
import uuid
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from habitus.batch.parts import BlockResult
from habitus.compiling import fingerprint, reads_outside
from habitus.contract import trees
from habitus.engine.cohort import Cohort
from habitus.engine.divergence import SignalWatch, check_subjects
from habitus.engine.loops import Engine, Mode
from habitus.engine.population import Listener, Population
from habitus.measuring.logs import Log, Vocabulary
from habitus.measuring.tally import Lengths, Stretches, Tally
from habitus.planning.plan import Plan
from habitus.support.errors import KeyPath, RunError

BLOCK_STEPS = 4_000_000  # long enough to hide the milliseconds that building a block takes
LOGGED_STEPS = 250_000
BLOCK_BYTES = 32 * 2**20
_TYPICAL_STEPS = {"steps": 1, "trials": 3, "seconds": 1, "rewards": 5}


class _Stopper:
    """Ends a block early, when the run is interrupted or another block has failed."""

    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop

    def start(self, population: Population) -> None:
        pass

    def take(self, events: int, journal: np.ndarray) -> None:
        if self.stop.is_set():
            raise KeyboardInterrupt


class Batch:
    """One cohort's share of a run. Its first `logged` rows have their events kept."""

    def __init__(self, cohort: Cohort, vocabulary: Vocabulary, logged: int) -> None:
        self.cohort, self.vocabulary, self.logged = cohort, vocabulary, logged
        self.plan, self.stretches = cohort.plan, Stretches(cohort)
        phases = cohort.group.phases
        self.typical_steps = sum(_TYPICAL_STEPS[p.unit] * float(p.lengths.max()) for p in phases)
        self.subject_bytes = cohort.subject_bytes + 3 * self.stretches.subject_bytes
        steps = int(self.plan.rows * self.typical_steps)
        self.work = steps * cohort.size

    def blocks(self, workers: int, size: int | None, done: Mapping[int, range]) -> Iterator[range]:
        """Cut the rows into blocks, around those that are done. No result depends on the cuts."""
        rows, subjects, start = self.plan.rows, self.plan.subjects, 0
        slowness = 1 if self.cohort.stepping.is_compiled else 200
        most = min(BLOCK_BYTES / self.subject_bytes, BLOCK_STEPS / slowness / self.typical_steps)
        if rows * self.typical_steps > LOGGED_STEPS:
            most = rows / (workers * math.ceil(rows / most / workers))
        while start < rows:
            room = most
            if self.logged - start > LOGGED_STEPS / self.typical_steps:
                room = min(most, LOGGED_STEPS / self.typical_steps)
            limit = min((first for first in done if first > start), default=rows)
            end = min(limit, start + (size or math.ceil(room)))
            boundary = (start // subjects + 1) * subjects  # a block is whole points, or part of one
            if end > boundary:
                end = boundary if start % subjects else end - end % subjects
            block = done.get(start, range(start, end))
            yield block
            start = block.stop

    def compile(self) -> None:
        """Get the machine code ready, so that no block has to wait for it."""
        tallies = [Tally(self.stretches, None)] if self.plan.measures else []
        Population(self.cohort, [0], tallies, will_run=False)

    def identity(self) -> str:
        """Return a hash of all that the plugins start with, whatever `setup` took it from."""
        cohort = self.cohort
        starts = [cohort.start(0), self.stretches.measures()]
        if reads_outside(starts, trees.STEP_HOOKS):
            return uuid.uuid4().hex
        may_differ = not cohort.is_alike and reads_outside(starts, ["setup"])
        others = range(self.plan.rows if may_differ else 0)
        return fingerprint([starts, [fingerprint(cohort.start(row)) for row in others]])

    def results(self, rows: range, stop: threading.Event) -> list[BlockResult]:
        """Run a block. In a sweep, find any point that fails, and lose no other."""
        try:
            return [self._run(rows, _Stopper(stop))]
        except RunError as error:
            if self.plan.points is None:
                raise
            subjects = self.plan.subjects
            if len(rows) > subjects:
                half = len(rows) // subjects // 2 * subjects
                return [*self.results(rows[:half], stop), *self.results(rows[half:], stop)]
            log = Log(self.vocabulary, 0)
            Population(self.cohort, [0], [log], False)
            means = [np.full((len(rows), 1), np.nan) for _ in self.stretches.all]
            return [BlockResult(rows, 0, means, log.events(), log.macros(), failure=str(error))]

    def _run(self, rows: range, stopper: _Stopper) -> BlockResult:
        lengths = Lengths()
        if self.stretches.needs_lengths:
            self._simulate(rows, [stopper, lengths])
        tally = Tally(self.stretches, lengths.found if self.stretches.needs_lengths else None)
        log = Log(self.vocabulary, self.logged)
        has_measures = bool(self.plan.measures)
        listeners: list[Listener] = [stopper, log, tally] if has_measures else [stopper, log]
        pool = self._simulate(rows, listeners).block.subjects
        return BlockResult(
            rows=rows,
            steps=int(pool.get("total_steps").sum()),
            means=tally.means() if has_measures else [],
            events=log.events(),
            macros=log.macros(),
            extremes=tally.extremes() if has_measures else np.zeros(0),
            cautions={
                message: count
                for path, message in self._cautions()
                if (count := int(np.count_nonzero(pool.get(*path))))
            },
        )

    def _cautions(self) -> Iterator[tuple[KeyPath, str]]:
        """Yield the numbers in a subject that are 0 unless there is something to say, and what."""
        yield from self.cohort.cautions()
        if any(phase.until for phase in self.cohort.group.phases):
            where = f"group '{self.cohort.group.name}'"
            yield (
                ("performance", "has_missed"),
                f"{where}: a phase ended before its `until` was met",
            )

    def _simulate(self, rows: range, listeners: list[Listener]) -> Population:
        population = Population(self.cohort, rows, [SignalWatch(), *listeners])
        population.advance()
        check_subjects(population)
        population.listeners = ()  # they refer back to it, which would hold on to the records
        return population


def batches_of(plans: Sequence[Plan], engine: Engine, logged: float) -> list[Batch]:
    """Return a batch for each plan, architecture and group.

    Args:
        plans: What to run.
        engine: How.
        logged: How many subjects of each group have their events kept. In a sweep that is at the
            first point alone, unless it is infinite.
    """
    batches, mode = [], Mode(engine)
    for plan in plans:
        vocabulary, is_first = Vocabulary(plan), plan.point_numbers[0] == 0
        rows = plan.rows if math.isinf(logged) else min(logged, plan.subjects) * is_first
        for architecture, group in itertools.product(plan.architectures, plan.groups):
            batches.append(Batch(Cohort(plan, architecture, group, mode), vocabulary, int(rows)))
    work: Counter[str] = Counter()
    loops = [(loop, b) for b in batches for loop in (b.cohort.stepping, b.cohort.measuring)]
    for loop, batch in loops:
        work[loop.what] += batch.work
    for loop, _ in loops:
        loop.work = work[loop.what]
    return batches


def run_block(
    batches: Sequence[Batch], order: tuple[int, range], stop: threading.Event
) -> list[BlockResult]:
    """Run some rows of the batch with this number."""
    return batches[order[0]].results(order[1], stop)
