"""The loop over a block of subjects. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass, field

import numpy as np

from habitus.compiling import Pool, Shared, Slots
from habitus.contract import journal
from habitus.contract.messages import Event
from habitus.engine.subject import Leg, Subject

ROW, LIMIT, STAMPED = range(3)
CROWDED = 4096  # journal rows


@dataclass(eq=False)
class Settings(Shared):
    """Parameters that differ by subject, phase or stage.

    Attributes:
        slots: The parameters.
        values: By subject, phase, slot and stage. NaN leaves a parameter as it is.
        staged: The slots whose values differ by stage.
    """

    slots: Slots
    values: np.ndarray
    staged: np.ndarray

    def on_entry(self, subject: Subject, row: int) -> None:
        """Give a subject its values for the phase that it is entering."""
        for slot in range(self.slots.count):
            value = self.values[row, subject.leg, slot, 0]
            if not math.isnan(value):
                self.slots.write(subject, slot, value)

    def on_step(self, subject: Subject, row: int, leg: Leg) -> None:
        """Give a subject its values for the stage that it is in."""
        if len(self.staged) > 0:
            number, stage = subject.leg, leg.task.stage[subject.state]
            for position in range(len(self.staged)):
                slot = self.staged[position]
                self.slots.write(subject, slot, self.values[row, number, slot, stage])


@dataclass(eq=False)
class Block(Shared):
    """Subjects of one architecture and group, and the buffers that they write to.

    Attributes:
        signals: The plugins' numbers that are recorded.
        columns: Where each of them goes in `Event.signals`.
        cursor: The subject being advanced, the most steps of a life, and the journal rows stamped.
    """

    subjects: Pool[Subject]
    legs: Pool[Leg]
    events: Pool[Event]
    journal: journal.Journal
    settings: Settings
    signals: Slots
    columns: np.ndarray
    cursor: np.ndarray = field(default_factory=lambda: np.array([0, 2**62, 0]))

    def advance(self, until: float) -> int:
        """Step each subject until its clock reaches `until`, and return the number of events.

        It returns early when a buffer is full; `cursor[ROW]` is then short of the last subject.
        """
        count, cursor, limit = 0, self.cursor, self.cursor[LIMIT]
        while cursor[ROW] < len(self.subjects):
            row = cursor[ROW]
            subject = self.subjects[row]
            while subject.leg < len(self.legs) and subject.lived < limit:
                leg = self.legs[subject.leg]
                if count == len(self.events) or cursor[STAMPED] > CROWDED:
                    return count
                if not subject.entered:
                    self.enter(subject, row)
                if not subject.is_informed:
                    subject.announce(leg)
                    self.stamp(row, leg, subject.steps)
                if subject.clock >= until:
                    break
                event = self.events[count]
                self.settings.on_step(subject, row, leg)
                subject.act(leg, event)
                event.row = row
                for slot in range(self.signals.count):
                    event.signals[self.columns[slot]] = self.signals.read(subject, slot)
                self.stamp(row, leg, event.step)
                count += 1
            cursor[ROW] += 1
        return count

    def enter(self, subject: Subject, row: int) -> None:
        """Take a subject into its next phase."""
        self.settings.on_entry(subject, row)
        if subject.leg == 0:
            subject.begin()
        subject.enter(self.legs[subject.leg], row)

    def stamp(self, row: int, leg: Leg, step: int) -> None:
        """Say whose the journal's newest rows are."""
        while self.cursor[STAMPED] < self.journal.written[0]:
            entry = self.journal.rows[self.cursor[STAMPED]]
            entry[journal.SUBJECT], entry[journal.PHASE] = row, leg.phase.number
            entry[journal.STEP] = step
            self.cursor[STAMPED] += 1
