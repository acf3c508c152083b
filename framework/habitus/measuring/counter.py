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
LATENCY, VARIABLES = 3, 4  # the units after those of time. Each variable has one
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
    def take(self, measure: Measure, events: Pool[Event], at: int, last: int, stride: int) -> None:
        """Show a measure the events from `at` to `last`, and add its observations."""
        total, weight, count = self.total, self.weight, self.count
        highest, lowest = self.highest, self.lowest
        while at <= last:
            event, at = events[at], at + stride
            value = float(measure.observe(event))
            counts = not math.isnan(value)
            total += value if counts else 0.0
            weight += float(measure.weight(event)) if counts else 0.0
            count += 1.0 if counts else 0.0
            highest, lowest = max(highest, value), min(lowest, value)
        self.total, self.weight, self.count = total, weight, count
        self.highest, self.lowest = highest, lowest

    def reach(self, events: Pool[Event], start: int, last: int, stride: int) -> int:
        """Return the position of the last of these events before the next edge, or else `start`."""
        last = min(last, start + stride * max(0, self.step - events[start].step - 1))
        if not self.is_past(events[last]):
            return last
        while start < last and not self.is_past(events[start + stride]):
            start += stride
        return start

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
        unit: `STEPS`, `TRIALS`, `SECONDS`, `LATENCY`, or `VARIABLES` plus a variable's number.
        width: The width of a bin. Infinite if there is just one.
        bounds: For each subject, where the stretch starts and ends.
        bin: For each subject, the bin that it is in, or `OUTSIDE`.
        totals: For each subject and bin, the sum of observations and the sum of weights.
        extent: For each subject, the `COUNT` of observations, and the `HIGHEST` and the `LOWEST`
            of them and 0.
        kept: If the measure needs them one by one, each observation's subject, bin and value.
        filled: How many rows of that are filled.
    """

    unit: int
    width: float
    bounds: np.ndarray
    bin: np.ndarray
    totals: np.ndarray
    extent: np.ndarray
    kept: np.ndarray
    filled: np.ndarray

    def add(self, row: int, part: Subtotal) -> None:
        """Add to the bin that a subject is in."""
        if (column := self.bin[row]) != OUTSIDE:
            self.totals[row, column, 0] += part.total
            self.totals[row, column, 1] += part.weight
            self.extent[row, COUNT] += part.count
            self.extent[row, HIGHEST] = max(self.extent[row, HIGHEST], part.highest)
            self.extent[row, LOWEST] = min(self.extent[row, LOWEST], part.lowest)
            if len(self.kept) > 0 and part.count > 0:
                self.kept[self.filled[0]] = float(row), float(column), part.total
                self.filled[0] += 1

    def position(self, event: Event) -> float:
        """Return where an event lies, in this stretch's unit."""
        if self.unit > SECONDS:
            return event.latency if self.unit == LATENCY else event.variables[self.unit - VARIABLES]
        if self.unit == SECONDS:
            return event.time * SLACK
        return float(event.step if self.unit == STEPS else event.trial)

    def enter(self, event: Event, part: Subtotal) -> None:
        """Put a subject in the bin of an event, and end its subtotal where it may leave that."""
        row, position = event.row, self.position(event)
        start, end, column = self.bounds[row, 0], self.bounds[row, 1], OUTSIDE
        edge = start if position < start else NEVER
        if start <= position < end:
            column, edge = 0, end
            if self.width < math.inf:
                column = int((position - start) / self.width + 1e-9 * (self.unit > SECONDS))
                edge = start + (column + 1) * self.width
        self.bin[row] = min(column, self.totals.shape[1] - 1)
        if self.unit > SECONDS or len(self.kept) > 0:
            part.end_by(STEPS, event.step + 1.0)
        else:
            part.end_by(self.unit, min(float(edge), NEVER))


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
    The `events` and their `runs` are a `Block`'s.
    """

    events: Pool[Event]
    runs: np.ndarray
    phases: Pool[Phase]
    observers: Pool[Observer]
    sums: Pool[Sums]
    first: np.ndarray

    def observe(self, count: float) -> int:
        """Show the first `count` events to every measure. With 0, bring the sums up to date."""
        run = 0
        while run < count:
            end, abreast = self.runs[run, 0], self.runs[run, 1]
            for start in range(run, end, SHARE):
                for lane in range(abreast):
                    self.follow(start + lane, min(start + SHARE, end) - abreast + lane, abreast)
            run = end
        if count == 0:
            for row in range(len(self.observers)):
                for part in self.observers[row].subtotals:
                    self.hand_in(part, row)
        return 0

    def follow(self, start: int, last: int, stride: int) -> None:
        """Show each measure these events, which are those of one subject in one phase."""
        events, observer = self.events, self.observers[self.events[start].row]
        if events[start].step == 0:
            observer.enter(self.phases[events[start].phase])
        for number in range(len(observer.measures)):
            part, position = observer.subtotals[number], start
            while position <= last:
                if events[position].step == 0 or part.is_past(events[position]):
                    self.cross_edge(part, number, events[position])
                stop = part.reach(events, position, last, stride)
                part.take(observer.measures[number], events, position, stop, stride)
                position = stop + stride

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
            self.sums[index].enter(event, part)
