"""The loop that shows events to measure plugins. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass

import numpy as np

from habitus.compiling import Pool, Shared, apart
from habitus.contract.kinds import Measure
from habitus.contract.messages import Event, Phase
from habitus.contract.plugin import walk
from habitus.engine.subject import SECONDS, SLACK, STEPS, TRIALS

COUNT, HIGHEST, LOWEST = range(3)
OUTSIDE = -1
NEVER = 2.0**52
SHARE = 256  # events that each measure sees in turn: few enough to stay in the nearest cache


class Subtotal:
    """What one measure has observed of one subject, since the last edge of a bin or a window.

    It outlasts a buffer of events, so no sum depends on where the buffers were cut.

    Attributes:
        first: With `last`, the range of the `Sums` that it goes to.
        step: With `trial` and `time`, where the next edge is.
    """

    def __init__(self) -> None:
        self.total = self.weight = self.count = self.highest = self.lowest = 0.0
        self.first = self.last = self.step = self.trial = 0
        self.time = 0.0

    @apart
    def take(self, measure: Measure, events: Pool[Event], start: int, end: int) -> None:
        """Show a measure some events, and add its observations."""
        total, weight, count = self.total, self.weight, self.count
        highest, lowest = self.highest, self.lowest
        for position in range(max(start, 0), min(end, len(events))):  # so none needs a check
            value = float(measure.observe(events[position]))
            counts = not math.isnan(value)
            total += value if counts else 0.0
            weight += float(measure.weight(events[position])) if counts else 0.0
            count += 1.0 if counts else 0.0
            highest, lowest = max(highest, value), min(lowest, value)
        self.total, self.weight, self.count = total, weight, count
        self.highest, self.lowest = highest, lowest

    def reach(self, events: Pool[Event], start: int, end: int) -> int:
        """Return the position of the first later event that is past the edge, or else `end`."""
        end, position = min(end, start + max(1, self.step - events[start].step)), start + 1
        if not self.is_past(events[end - 1]):
            return end
        while position < end and not self.is_past(events[position]):
            position += 1
        return position

    def is_past(self, event: Event) -> bool:
        """Tell whether an event lies beyond the next edge."""
        return event.step >= self.step or event.trial >= self.trial or event.time >= self.time

    def end_by(self, unit: int, edge: float) -> None:
        """Have the next edge no later than this."""
        if unit == STEPS:
            self.step = min(self.step, math.ceil(edge))
        elif unit == TRIALS:
            self.trial = min(self.trial, math.ceil(edge))
        else:
            self.time = min(self.time, edge / SLACK)


@dataclass(eq=False)
class Sums(Shared):
    """One measure's totals over a stretch of one phase.

    Attributes:
        unit: `STEPS`, `TRIALS` or `SECONDS`.
        width: The width of a bin. Infinite if there is just one.
        bounds: For each subject, where the stretch starts and ends.
        bin: For each subject, the bin that it is in, or `OUTSIDE`.
        totals: For each subject and bin, the sum of observations and the sum of weights.
        extent: For each subject, the `COUNT` of observations, and the `HIGHEST` and the `LOWEST`
            of them and 0.
    """

    unit: int
    width: float
    bounds: np.ndarray
    bin: np.ndarray
    totals: np.ndarray
    extent: np.ndarray

    def add(self, row: int, part: Subtotal) -> None:
        """Add to the bin that a subject is in."""
        if (column := self.bin[row]) != OUTSIDE:
            self.totals[row, column, 0] += part.total
            self.totals[row, column, 1] += part.weight
            self.extent[row, COUNT] += part.count
            self.extent[row, HIGHEST] = max(self.extent[row, HIGHEST], part.highest)
            self.extent[row, LOWEST] = min(self.extent[row, LOWEST], part.lowest)

    def enter(self, row: int, event: Event) -> float:
        """Put a subject in the bin of an event, and return where it will leave that."""
        position = float(event.step if self.unit == STEPS else event.trial)
        position = event.time * SLACK if self.unit == SECONDS else position
        start, end = self.bounds[row, 0], self.bounds[row, 1]
        if not start <= position < end:
            self.bin[row] = OUTSIDE
            return float(start) if position < start else NEVER
        column = int(position / self.width)
        self.bin[row] = min(column, self.totals.shape[1] - 1)
        return float(min(end, (column + 1) * self.width))


class Observer:
    """One subject's own copy of each measure."""

    def __init__(self, measures: list[Measure]) -> None:
        self.measures = measures
        self.plugins = [plugin for measure in measures for plugin in walk(measure)]
        self.subtotals = [Subtotal() for _ in measures]

    def enter(self, phase: Phase) -> None:
        """Tell the measures that a phase starts, and before the first that the subject is new."""
        if phase.number == 0:
            for plugin in self.plugins:
                plugin.reset()
        for plugin in self.plugins:
            plugin.enter_phase(phase)


@dataclass(eq=False)
class Counter(Shared):
    """Adds a buffer of events to a block's sums.

    Measure m in phase p adds to `sums[first[p, m]]` and on, up to `sums[first[p, m + 1]]`.
    """

    events: Pool[Event]
    phases: Pool[Phase]
    observers: Pool[Observer]
    sums: Pool[Sums]
    first: np.ndarray

    def observe(self, count: float) -> int:
        """Show the first `count` events to every measure. With 0, bring the sums up to date."""
        start = 0
        while start < count:
            end = self.end_of_part(start, min(int(count), start + SHARE))
            opening = self.events[start]
            observer = self.observers[opening.row]
            if opening.step == 0:
                observer.enter(self.phases[opening.phase])
            for number in range(len(observer.measures)):
                part, position = observer.subtotals[number], start
                while position < end:
                    if (event := self.events[position]).step == 0 or part.is_past(event):
                        self.cross_edge(part, number, event)
                    stop = part.reach(self.events, position, end)
                    part.take(observer.measures[number], self.events, position, stop)
                    position = stop
            start = end
        if count == 0:
            for row in range(len(self.observers)):
                for part in self.observers[row].subtotals:
                    self.hand_in(part, row)
        return 0

    def end_of_part(self, start: int, end: int) -> int:
        """Find by bisection where the events of one subject and phase end."""
        opening, low = self.events[start], start + 1
        while low < end:
            event = self.events[middle := (low + end) // 2]
            is_same = event.row == opening.row and event.phase == opening.phase
            low, end = (middle + 1, end) if is_same else (low, middle)
        return end

    @apart
    def hand_in(self, part: Subtotal, row: int) -> None:
        """Move a subtotal to its sums."""
        for index in range(part.first, part.last):
            self.sums[index].add(row, part)
        part.total = part.weight = part.count = part.highest = part.lowest = 0.0

    def cross_edge(self, part: Subtotal, number: int, event: Event) -> None:
        """Start one measure's next subtotal, at an event."""
        self.hand_in(part, event.row)
        part.first, part.last = self.first[event.phase, number], self.first[event.phase, number + 1]
        part.step, part.trial, part.time = int(NEVER), int(NEVER), math.inf
        for index in range(part.first, part.last):
            sums = self.sums[index]
            part.end_by(sums.unit, min(sums.enter(event.row, event), NEVER))
