"""The loop over a block of subjects. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass, field

import numpy as np

from habitus.compiling import Pool, Prefetcher, Shared, Slots, apart, prefetch, rarely
from habitus.contract import journal
from habitus.contract.messages import Event
from habitus.engine.subject import PhaseTables, Subject

ROW, LIMIT, STAMPED, ALONE = range(4)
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
        self.restage(subject, row)

    def restage(self, subject: Subject, row: int) -> None:
        """Give a subject its present phase's values for each stage."""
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
        spares: If phases roll back: for each subject, itself when new, and before its last copy.
        runs: Where a run of events starts, its end and how many subjects take turns in it.
        signals: The plugins' numbers that are recorded.
        columns: Where each of them goes in `Event.signals`.
        by_state: The subjects' arrays that seem to have a row for each state.
        cursor: The subject being advanced, its most steps in all, the journal rows stamped, and
            how many of the first subjects go alone. The others go two abreast, since most of a
            step is spent waiting for its own arithmetic.
    """

    subjects: Pool[Subject]
    spares: Pool[Subject] | None
    phases: Pool[PhaseTables]
    events: Pool[Event]
    runs: np.ndarray
    journal: journal.Journal
    settings: Settings
    signals: Slots
    columns: np.ndarray
    by_state: Prefetcher
    cursor: np.ndarray = field(default_factory=lambda: np.array([0, 2**62, 0, 0]))

    def advance(self, until: float) -> int:
        """Step each subject until its clock reaches `until`, and return the number of events.

        It returns early when a buffer is full; `cursor[ROW]` is then short of the last subject.
        """
        count, cursor = 0, self.cursor
        while (row := cursor[ROW]) < len(self.subjects):
            if count + 2 > len(self.events) or cursor[STAMPED] > CROWDED:
                break
            has_partner = cursor[ALONE] <= row < len(self.subjects) - 1
            first = self.next_phase(row, until)
            second = self.next_phase(row + 1, until) if has_partner else len(self.phases)
            if (phase := min(first, second)) == len(self.phases):
                cursor[ROW] += 1 + has_partner
            else:  # one that is a phase ahead waits for the other
                abreast, start = 1 + (first == second), count
                count = self.simulate(row + (second < first), abreast, phase, start, until)
                self.runs[start, 0], self.runs[start, 1] = count, abreast
        return count

    def next_phase(self, row: int, until: float) -> int:
        """Get a subject ready for its next step, and return its phase: past the last if none."""
        subject = self.subjects[row]
        if subject.phase == len(self.phases) or subject.total_steps >= self.cursor[LIMIT]:
            return len(self.phases)
        tables = self.phases[subject.phase]
        tables.variants.show(row, tables.nodes, tables.edges)
        if not subject.entered:
            self.enter(subject, row)
        if not subject.is_informed:
            subject.announce(tables)
            self.stamp(row, tables, subject.steps)
        return subject.phase if subject.clock < until else len(self.phases)

    @apart
    def simulate(self, first: int, abreast: int, phase: int, position: int, until: float) -> int:
        """Let subjects take turns until one must stop or a buffer is full, and return how far."""
        tables, written, rows = (
            self.phases[phase],
            self.journal.written,
            range(first, first + abreast),
        )
        stamped, is_large = int(written[0]), len(tables.nodes) >= MANY_STATES
        steps = min(self.cursor[LIMIT] - self.subjects[row].total_steps for row in rows)
        end = position + abreast * min(steps, (len(self.events) - position) // abreast)
        while position < end:
            for row in rows:
                subject = self.subjects[row]
                node = tables.nodes[subject.state]
                self.settings.on_step(subject, node.stage)
                if is_large:  # fetch the edges while it decides, and the next state while it learns
                    for number in range(node.first[0], node.first[len(node.available)]):
                        prefetch(tables.edges, number)
                subject.deliberate(node)
                if written[0] > stamped:
                    stamped, end = self.stamp(row, tables, subject.steps), 0
            for row in rows:
                subject, event = self.subjects[row], self.events[position]
                subject.act(tables, tables.nodes[subject.state], event)
                if is_large:
                    prefetch(tables.nodes, subject.state)
                    self.by_state.fetch(subject, subject.seen)
                subject.reflect(tables, event)
                event.row, position = row, position + 1
                for slot in range(self.signals.count):
                    event.signals[self.columns[slot]] = self.signals.read(subject, slot)
                if written[0] > stamped or not subject.entered or subject.clock >= until:
                    stamped, end = self.stamp(row, tables, event.step), 0
        return position

    @rarely
    def enter(self, subject: Subject, row: int) -> None:
        """Take a subject into its next phase."""
        tables = self.phases[subject.phase]
        if subject.phase == 0:
            self.settings.on_entry(subject, row)
            if self.spares is not None:
                self.spares[2 * row].take_controller(subject)
            subject.begin()
        if self.spares is not None:
            self.roll_back(subject, self.spares[2 * row], self.spares[2 * row + 1])
        if subject.phase > 0:
            self.settings.on_entry(subject, row)
            if self.spares is not None and tables.resets:
                subject.reset()
        subject.enter(tables, row)

    def roll_back(self, subject: Subject, new: Subject, kept: Subject) -> None:
        """Undo a phase that ran on a copy, and get ready for one that does so or that resets."""
        number = subject.phase
        if number > 0 and self.phases[number - 1].is_copy:
            subject.take_memory(kept)
        if self.phases[number].is_copy:
            kept.take_memory(subject)
        if number > 0 and self.phases[number].resets:
            subject.take_controller(new)

    @rarely
    def stamp(self, row: int, tables: PhaseTables, step: int) -> int:
        """Say whose the journal's newest rows are, and return how many rows it has."""
        while self.cursor[STAMPED] < self.journal.written[0]:
            entry = self.journal.rows[self.cursor[STAMPED]]
            entry[journal.SUBJECT], entry[journal.PHASE] = row, tables.phase.number
            entry[journal.STEP] = step
            self.cursor[STAMPED] += 1
        return int(self.cursor[STAMPED])
