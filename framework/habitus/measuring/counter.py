"""The loop that shows events to measure plugins. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass, field

import numpy as np

from habitus.compiling import Pool, Shared
from habitus.contract.kinds import Measure
from habitus.contract.messages import Event, Phase
from habitus.contract.plugin import walk
from habitus.engine.subject import SLACK, STEPS, TRIALS

COUNT, HIGHEST, LOWEST = range(3)
SHARE = 256  # events that each measure sees in turn: few enough to stay in the nearest cache


class Sightings:
    """The first `count` observations that one measure has made of one subject's events."""

    def __init__(self) -> None:
        self.position = np.zeros(SHARE, np.int64)
        self.value = np.zeros(SHARE)
        self.weight = np.zeros(SHARE)
        self.count = 0

    def take(self, measure: Measure, events: Pool[Event], start: int, end: int) -> None:
        """Show a measure some events, and keep the observations that count."""
        count = 0
        for position in range(start, end):
            event = events[position]
            value = float(measure.observe(event))
            counts = not math.isnan(value)  # all are written, to spare an unforeseeable branch
            self.position[count], self.value[count] = position, value
            self.weight[count] = float(measure.weight(event)) if counts else 1.0
            count += int(counts)
        self.count = count


@dataclass(eq=False)
class Sums(Shared):
    """One measure's totals over a stretch of one phase.

    Attributes:
        unit: `STEPS`, `TRIALS` or `SECONDS`.
        width: The width of a bin. Infinite if there is just one.
        bounds: For each subject, where the stretch starts and ends.
        totals: For each subject and bin, the sum of observations and the sum of weights.
        extent: For each subject, the `COUNT` of observations, and the `HIGHEST` and the `LOWEST`
            of them and 0.
    """

    unit: int
    width: float
    bounds: np.ndarray
    totals: np.ndarray
    extent: np.ndarray

    def add(self, seen: Sightings, events: Pool[Event], row: int) -> None:
        """Add those of a subject's observations that fall within the stretch."""
        start, end = self.bounds[row, 0], self.bounds[row, 1]
        count, highest, lowest = 0, self.extent[row, HIGHEST], self.extent[row, LOWEST]
        for number in range(seen.count):
            event = events[seen.position[number]]
            if self.unit == STEPS:
                position = float(event.step)
            else:
                position = float(event.trial) if self.unit == TRIALS else event.time * SLACK
            if start <= position < end:
                column = 0 if position < self.width else int(position / self.width)
                column = min(column, self.totals.shape[1] - 1)
                value = seen.value[number]
                self.totals[row, column, 0] += value
                self.totals[row, column, 1] += seen.weight[number]
                count, highest, lowest = count + 1, max(highest, value), min(lowest, value)
        self.extent[row, COUNT] += count
        self.extent[row, HIGHEST], self.extent[row, LOWEST] = highest, lowest


class Observer:
    """One subject's own copy of each measure."""

    def __init__(self, measures: list[Measure]) -> None:
        self.measures = measures
        self.plugins = [plugin for measure in measures for plugin in walk(measure)]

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
    seen: Sightings = field(default_factory=Sightings)

    def observe(self, count: float) -> int:
        """Show the first `count` events to every measure, a part of one phase at a time."""
        events, start = self.events, 0
        while start < count:
            opening, end, limit = events[start], start + 1, min(int(count), start + SHARE)
            while end < limit and events[end].row == opening.row and events[end].step > 0:
                end += 1
            observer, phase = self.observers[opening.row], opening.phase
            if opening.step == 0:
                observer.enter(self.phases[phase])
            for number in range(len(observer.measures)):
                self.seen.take(observer.measures[number], events, start, end)
                for index in range(self.first[phase, number], self.first[phase, number + 1]):
                    self.sums[index].add(self.seen, events, opening.row)
            start = end
        return 0
