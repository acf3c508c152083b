"""Run a block of subjects, compiled where that is possible, and explain its failures."""

import math
import time
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from habitus.compiling import CompiledCodeError, NotCompilableError
from habitus.contract.stream import keyed_words
from habitus.engine.block import ALONE, LIMIT, ROW, STAMPED, Block
from habitus.engine.cohort import Cohort
from habitus.engine.deliveries import Deliveries
from habitus.engine.subject import Subject, Yoke
from habitus.support.errors import RunError, users_line

# Events between returns to Python: a millisecond or so of work, in a buffer that stays in cache.
CAPACITY = {True: 4096, False: 256}
TRIAL_STEPS, TRIAL_SECONDS = (1, 4, 16, 64, 200), 2.0


class Listener(Protocol):
    """Reads a population's buffers each time that they fill.

    Two subjects' events may alternate, unless it asks the population to `keep_order`.
    """

    def start(self, population: "Population") -> None:
        """Forget everything: the subjects are at the start of their runs."""

    def take(self, events: int, journal: np.ndarray) -> None:
        """Read this many events from the block's buffer, and these rows of its journal."""


def _yokes(cohort: Cohort, partners: Cohort, rows: Sequence[int]) -> dict[int, Yoke]:
    """Run one group of partners, and return what they earn for each phase that is yoked to it."""
    wanted = {
        number: Deliveries(phase, cohort.group, partners.group)
        for number, phase in enumerate(cohort.group.phases)
        if phase.yoked_to and phase.yoked_to[0] == partners.group.name
    }
    Population(partners, rows, list(wanted.values())).advance()
    return {number: deliveries.yoke() for number, deliveries in wanted.items()}


def seed_streams(block: Block, key: tuple[object, ...], subjects: np.ndarray) -> None:
    """Finish a block that has been bound, or will run in Python: find its slots, and seed it."""
    for slots in (block.settings.slots, block.settings.staged, block.signals, block.by_state):
        slots.locate(block.subjects)
    for stream in ("choices", "chance"):
        for name, column in zip("abc", keyed_words((*key, stream), subjects, 3).T, strict=True):
            block.subjects.put(stream, name, values=column)


class Population:
    """Some subjects of one cohort, from their first step.

    Args:
        cohort: Their architecture and group.
        rows: Their rows in the plan. Without a sweep, those are the subjects' numbers.
        listeners: What reads their events.
        will_run: False if it is built only to be compiled or looked at, so needs no partners.
    """

    def __init__(
        self,
        cohort: Cohort,
        rows: Sequence[int],
        listeners: Sequence[Listener] = (),
        will_run: bool = True,
    ) -> None:
        self.cohort, self.listeners = cohort, listeners
        self.rows = np.arange(rows.start, rows.stop) if isinstance(rows, range) else np.array(rows)
        self.points, self.subjects = cohort.plan.split(self.rows)
        self._revalued: list[tuple[float, int, float]] = []
        self._yokes: dict[int, Yoke] = {}
        self._has_failed = False
        for partners in cohort.partners if will_run else ():
            self._yokes |= _yokes(cohort, partners, rows)
        self._start(in_python=False)

    def _start(self, in_python: bool) -> None:
        cohort = self.cohort
        compiled = cohort.stepping.is_compiled and not in_python
        phases = cohort.phases(self.points)
        for number, yoke in self._yokes.items():
            phases[number].yoke = yoke
        self.block = block = cohort.block(phases, cohort.values(self.rows), CAPACITY[compiled])
        try:
            self._bound = cohort.stepping.bind(block, self._trial) if compiled else None
            self.is_compiled = self._bound is not None
            has_variants = any(len(tables.variants.of_row) for tables in phases)
            if has_variants or self._has_failed or not self.is_compiled:
                self.keep_order()
            seed_streams(block, cohort.table.key, self.subjects)
            for listener in self.listeners:
                listener.start(self)
            loops = () if in_python else (cohort.stepping, cohort.measuring)
            self._accounts = [(loop, loop.account) for loop in loops if loop.account]
        except NotCompilableError:
            self._start(in_python)

    def keep_order(self, rows: float = math.inf) -> None:
        """Have each of so many first subjects go alone, one after another."""
        self.block.cursor[ALONE] = max(self.block.cursor[ALONE], min(rows, len(self.rows)))

    def _trial(self) -> str:
        """Take one subject's first steps both ways, and name what differs."""
        first = [self.rows[0]]
        compiled, plain = (Population(self.cohort, first, will_run=False) for _ in range(2))
        plain.to_python()
        deadline = time.perf_counter() + TRIAL_SECONDS
        for steps in TRIAL_STEPS:
            try:
                compiled.advance(steps=steps)
            except RunError:  # Python has confirmed it, and the run itself will report it
                return ""
            try:
                plain.advance(steps=steps)
            except RunError:
                return "raising an error"
            if not compiled.is_compiled or time.perf_counter() > deadline:
                break
            if found := compiled.block.subjects.difference(0, plain.block.subjects[0]):
                return f"{found}, by step {steps}"
        return ""

    @property
    def is_finished(self) -> bool:
        """Whether every subject has been through every phase."""
        return bool(self.block.subjects.get("phase").min() == len(self.block.phases))

    def advance(self, until: float = math.inf, steps: int = 2**62) -> None:
        """Step each subject until its clock reaches `until` or it has taken this many steps."""
        block = self.block
        block.cursor[ROW], block.cursor[LIMIT] = 0, steps
        try:
            while block.cursor[ROW] < len(self.subjects):
                began, count = time.perf_counter(), self._fill(until)
                for listener in self.listeners:
                    listener.take(count, block.journal.rows[: block.cursor[STAMPED]])
                block.cursor[STAMPED] = block.journal.written[0] = 0
                self._charge(time.perf_counter() - began)
        except NotCompilableError:
            self._start(in_python=False)
            past, self._revalued = self._revalued, []
            for clock, outcome, utility in past:
                self.advance(clock)
                self.revalue(clock, outcome, utility)
            self.advance(until, steps)

    def _charge(self, seconds: float) -> None:
        """Count time without the best code. After too much, start again with that."""
        for loop, account in self._accounts:
            account.seconds += seconds
            if account.is_overdrawn and self.block.cursor[ROW] < len(self.subjects):
                loop.promote()

    def revalue(self, clock: float, outcome: int, utility: float) -> None:
        """Change what an outcome is worth in every phase, for subjects advanced to `clock`."""
        self._revalued.append((clock, outcome, utility))
        for number in range(len(self.block.phases)):
            utilities = self.block.phases.make(number).phase.utilities
            utilities.flags.writeable = True
            utilities[outcome] = utility
            utilities.flags.writeable = False
        self.block.subjects.put("is_informed", values=np.zeros(len(self.subjects), bool))

    def _fill(self, until: float) -> int:
        if self._bound is None:
            try:
                return self.block.advance(until)
            except Exception as error:
                raise RunError(f"{self._where()}: {users_line(error)}") from error
        try:
            return self._bound.call(until)
        except CompiledCodeError as error:
            why = error
        row = self.block.cursor[ROW]
        if self.block.cursor[ALONE] <= row < len(self.rows) - 1:
            self._has_failed = True
            raise NotCompilableError("subjects must go alone, to show which is the first to fail")
        self._repeat_in_python(self.rows[row], int(self.block.subjects.get("total_steps")[row]))
        return self.cohort.stepping.retreat(self._bound, why)

    def _where(self) -> str:
        cohort, row = self.cohort, self.block.cursor[ROW]
        subject = self.block.subjects[row]
        return (
            f"architecture '{cohort.architecture}' ({type(cohort.blueprint).__name__}), "
            f"group '{cohort.group.name}', subject {self.subjects[row]}, "
            f"phase '{cohort.group.labels[subject.phase]}', step {subject.steps}"
        )

    def _repeat_in_python(self, row: int, steps: int) -> None:
        """Take a step that failed in compiled code again, so that the error has a line."""
        alone = Population(self.cohort, [row])
        alone.advance(steps=steps)
        alone.to_python()
        try:
            alone.advance(steps=steps + 1)
        except RunError as error:
            if not isinstance(error.__cause__, ArithmeticError):
                raise
            # A record does not say whether a float is NumPy's, which would have raised nothing.
            alone._start(in_python=True)
            alone.advance(steps=steps + 1)

    def to_python(self) -> None:
        """Carry on from here with the subjects as Python objects."""
        if self.is_compiled:
            old = self.block
            self._start(in_python=True)
            for records, new in (
                (old.subjects, self.block.subjects),
                (old.spares, self.block.spares),
            ):
                for row in range(len(records)) if records and new else ():
                    records.load(row, into=new[row])  # type: ignore[union-attr,index]

    def events(self, count: int, *names: str) -> list[np.ndarray]:
        """Return views of some fields of the first events in the buffer."""
        return [self.block.events.get(name, rows=slice(count)) for name in names]

    def snapshot(self, row: int) -> Subject:
        """Return a subject as Python objects. In a compiled run they are a copy."""
        return self.block.subjects[row]
