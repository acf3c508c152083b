"""The loop over a block of subjects. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass, field

import numpy as np

from habitus.compiling import Pool, Prefetcher, Shared, Slots, apart, prefetch, rarely
from habitus.contract import journal
from habitus.contract.messages import Event
from habitus.engine.subject import PhaseTables, Subject

ROW, LIMIT, STAMPED = range(3)
CROWDED = 4096  # journal rows
MANY_STATES = 1000  # from here on, subjects outgrow a core's own cache


@dataclass(eq=False)
class Settings(Shared):
    """Parameters that differ by subject, phase or stage.

    Attributes:
        slots: The parameters.
        values: By subject, phase, slot and stage. NaN leaves a parameter as it is.
        staged: Those of the parameters that differ by stage.
        positions: Where each of those is in `slots`.
    """

    slots: Slots
    values: np.ndarray
    staged: Slots
    positions: np.ndarray

    def on_entry(self, subject: Subject, row: int) -> None:
        """Give a subject its values for the phase that it is entering."""
        for slot in range(self.slots.count):
            value = self.values[row, subject.phase, slot, 0]
            if not math.isnan(value):
                self.slots.write(subject, slot, value)
        for stage in range(subject.staged.shape[0]):
            for slot in range(subject.staged.shape[1]):
                subject.staged[stage, slot] = self.values[
                    row, subject.phase, self.positions[slot], stage
                ]

    def on_step(self, subject: Subject, stage: int) -> None:
        """Give a subject its values for the stage that it is in."""
        for slot in range(subject.staged.shape[1]):
            self.staged.write(subject, slot, subject.staged[stage, slot])


@dataclass(eq=False)
class Block(Shared):
    """Subjects of one architecture and group, and the buffers that they write to.

    Attributes:
        signals: The plugins' numbers that are recorded.
        columns: Where each of them goes in `Event.signals`.
        by_state: The subjects' arrays that seem to have a row for each state.
        cursor: The subject being advanced, its most steps in all, and the journal rows stamped.
    """

    subjects: Pool[Subject]
    phases: Pool[PhaseTables]
    events: Pool[Event]
    journal: journal.Journal
    settings: Settings
    signals: Slots
    columns: np.ndarray
    by_state: Prefetcher
    cursor: np.ndarray = field(default_factory=lambda: np.array([0, 2**62, 0]))

    def advance(self, until: float) -> int:
        """Step each subject until its clock reaches `until`, and return the number of events.

        It returns early when a buffer is full; `cursor[ROW]` is then short of the last subject.
        """
        count, cursor, limit = 0, self.cursor, self.cursor[LIMIT]
        while cursor[ROW] < len(self.subjects):
            row = cursor[ROW]
            subject = self.subjects[row]
            while subject.phase < len(self.phases) and subject.total_steps < limit:
                tables = self.phases[subject.phase]
                if count == len(self.events) or cursor[STAMPED] > CROWDED:
                    return count
                tables.variants.show(row, tables.nodes, tables.edges)
                if not subject.entered:
                    self.enter(subject, row)
                if not subject.is_informed:
                    subject.announce(tables)
                    self.stamp(row, tables, subject.steps)
                if subject.clock >= until:
                    break
                end = min(len(self.events), count + limit - subject.total_steps)
                count = self.simulate(subject, row, tables, count, end, until)
                self.stamp(row, tables, self.events[count - 1].step)
            cursor[ROW] += 1
        return count

    @apart
    def simulate(
        self, subject: Subject, row: int, tables: PhaseTables, start: int, end: int, until: float
    ) -> int:
        """Fill events until the phase or time is up or the journal grows, and return how far."""
        written = self.journal.written
        before, is_large = written[0], len(tables.nodes) >= MANY_STATES
        for position in range(start, end):
            event, node = self.events[position], tables.nodes[subject.state]
            self.settings.on_step(subject, node.stage)
            if is_large:  # fetch the edges while it decides, and the next state while it learns
                for number in range(node.first[0], node.first[len(node.available)]):
                    prefetch(tables.edges, number)
            subject.act(tables, node, event)
            if is_large:
                prefetch(tables.nodes, subject.state)
                self.by_state.fetch(subject, subject.step.next_state)
            subject.reflect(tables, event)
            event.row = row
            for slot in range(self.signals.count):
                event.signals[self.columns[slot]] = self.signals.read(subject, slot)
            if not subject.entered or subject.clock >= until or written[0] > before:
                return position + 1
        return end

    @rarely
    def enter(self, subject: Subject, row: int) -> None:
        """Take a subject into its next phase."""
        self.settings.on_entry(subject, row)
        if subject.phase == 0:
            subject.begin()
        subject.enter(self.phases[subject.phase], row)

    def stamp(self, row: int, tables: PhaseTables, step: int) -> None:
        """Say whose the journal's newest rows are."""
        while self.cursor[STAMPED] < self.journal.written[0]:
            entry = self.journal.rows[self.cursor[STAMPED]]
            entry[journal.SUBJECT], entry[journal.PHASE] = row, tables.phase.number
            entry[journal.STEP] = step
            self.cursor[STAMPED] += 1
