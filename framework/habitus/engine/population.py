"""Run a block of subjects, compiled where that is possible, and explain its failures."""

import contextlib
import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from habitus.compiling import CompiledCodeError, NotCompilableError, Pool
from habitus.contract.stream import keyed_words
from habitus.engine.block import LIMIT, ROW, STAMPED
from habitus.engine.cohort import Cohort
from habitus.engine.subject import Subject
from habitus.engine.yoking import Deliveries
from habitus.errors import RunError, users_line

# Events between returns to Python: a millisecond or so of work, in a buffer that stays in cache.
CAPACITY = {True: 8192, False: 256}


class Listener(Protocol):
    """Reads a population's buffers each time that they fill."""

    def start(self, population: "Population") -> None:
        """Forget everything: the subjects are at the start of their lives."""

    def take(self, events: int, journal: np.ndarray) -> None:
        """Read this many events from the block's buffer, and these rows of its journal."""


class Population:
    """Some subjects of one cohort, from the start of their lives.

    Args:
        cohort: Their architecture and group.
        subjects: Their numbers, which key their random streams.
        listeners: What reads their events.
    """

    def __init__(
        self, cohort: Cohort, subjects: Sequence[int], listeners: Sequence[Listener] = ()
    ) -> None:
        self.cohort, self.listeners = cohort, listeners
        self.subjects = np.asarray(subjects)
        self._yokes = {}
        for number, (partners, phase) in cohort.partners.items():
            deliveries = Deliveries(phase)
            Population(partners, subjects, [deliveries]).advance()
            self._yokes[number] = deliveries.yoke()
        self._start(in_python=False)

    def _start(self, in_python: bool) -> None:
        cohort = self.cohort
        compiled = cohort.stepping.is_compiled and not in_python
        self.block = block = cohort.block(self.subjects, CAPACITY[compiled], self._yokes)
        try:
            self._bound = cohort.stepping.bind(block) if compiled else None
            self.is_compiled = self._bound is not None
            block.settings.slots.locate(block.subjects)
            block.signals.locate(block.subjects)
            for stream in ("choices", "chance"):
                words = keyed_words((*cohort.key, stream), self.subjects, 3)
                for name, column in zip("abc", words.T, strict=True):
                    block.subjects.put(stream, name, values=column)
            for listener in self.listeners:
                listener.start(self)
        except NotCompilableError:
            self._start(in_python)

    @property
    def is_finished(self) -> bool:
        """Whether every subject has been through every phase."""
        return bool(self.block.subjects.get("leg").min() == len(self.block.legs))

    def advance(self, until: float = math.inf, steps: int = 2**62) -> None:
        """Step each subject until its clock reaches `until` or it has lived this many steps."""
        block = self.block
        block.cursor[ROW], block.cursor[LIMIT] = 0, steps
        try:
            while block.cursor[ROW] < len(self.subjects):
                count = self._fill(until)
                for listener in self.listeners:
                    listener.take(count, block.journal.rows[: block.cursor[STAMPED]])
                block.cursor[STAMPED] = block.journal.written[0] = 0
        except NotCompilableError:
            self._start(in_python=False)
            self.advance(until, steps)

    def _fill(self, until: float) -> int:
        if self._bound is None:
            try:
                return self.block.advance(until)
            except Exception as error:
                raise RunError(f"{self._where()}: {users_line(error)}") from error
        with contextlib.suppress(CompiledCodeError):
            return self._bound.call(until)
        row = self.block.cursor[ROW]
        self._repeat_in_python(self.subjects[row], int(self.block.subjects.get("lived")[row]))
        why = "an array is resized or given a second name, or a number is divided by zero"
        return self.cohort.stepping.retreat(self._bound, why)

    def _where(self) -> str:
        cohort, row = self.cohort, self.block.cursor[ROW]
        subject = self.block.subjects[row]
        return (
            f"architecture '{cohort.architecture}' ({type(cohort.blueprint).__name__}), "
            f"group '{cohort.group.name}', subject {self.subjects[row]}, "
            f"phase '{cohort.group.labels[subject.leg]}', step {subject.steps}"
        )

    def _repeat_in_python(self, subject: int, lived: int) -> None:
        """Take a step that failed in compiled code again, so that the error has a line."""
        alone = Population(self.cohort, [subject])
        alone.advance(steps=lived)
        alone.to_python()
        alone.advance(steps=lived + 1)

    def to_python(self) -> None:
        """Carry on from here with the subjects as Python objects."""
        if self.is_compiled:
            records = self.block.subjects
            self._start(in_python=True)
            for row in range(len(records)):
                records.load(row, into=self.block.subjects[row])

    def snapshot(self, row: int) -> Subject:
        """Return a subject as Python objects. In a compiled run they are a copy."""
        subjects: Pool[Subject] = self.block.subjects
        return subjects.load(row, into=subjects.make(row)) if self.is_compiled else subjects[row]
