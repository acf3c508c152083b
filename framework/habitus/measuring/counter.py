"""The loop that shows events to measure plugins. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass, field

import numpy as np

from habitus.compiling import Pool, Shared
from habitus.contract.kinds import Measure
from habitus.contract.messages import Event
from habitus.contract.plugin import walk
from habitus.engine.subject import STEPS, TRIALS

EVENT, VALUE, WEIGHT = range(3)
SHARE = 256  # events that each measure sees in turn: few enough to stay in the nearest cache


@dataclass(eq=False)
class Sums(Shared):
    """One measure's totals over a stretch of one phase.

    Attributes:
        unit: `STEPS`, `TRIALS` or `SECONDS`.
        width: The width of a bin. Infinite if there is just one.
        bounds: For each subject, where the stretch starts and ends.
        totals: For each subject and bin, the sum of observations and the sum of weights.
    """

    unit: int
    width: float
    bounds: np.ndarray
    totals: np.ndarray

    def add(self, events: Pool[Event], seen: np.ndarray, count: int) -> None:
        """Add those of one subject's observations that fall within the stretch."""
        row = events[int(seen[0, EVENT])].row
        start, end = self.bounds[row, 0], self.bounds[row, 1]
        for number in range(count):
            event = events[int(seen[number, EVENT])]
            if self.unit == STEPS:
                position = float(event.step)
            else:
                position = float(event.trial) if self.unit == TRIALS else event.time
            if start <= position < end:
                column = 0 if position < self.width else int(position / self.width)
                self.totals[row, column, 0] += seen[number, VALUE]
                self.totals[row, column, 1] += seen[number, WEIGHT]


class Observer:
    """One subject's own copy of each measure."""

    def __init__(self, measures: list[Measure]) -> None:
        self.measures = measures
        self.plugins = [plugin for measure in measures for plugin in walk(measure)]


@dataclass(eq=False)
class Counter(Shared):
    """Adds a buffer of events to a block's sums.

    Measure m in phase p adds to `sums[first[p, m]]` and on, up to `sums[first[p, m + 1]]`.
    """

    events: Pool[Event]
    observers: Pool[Observer]
    sums: Pool[Sums]
    first: np.ndarray
    seen: np.ndarray = field(default_factory=lambda: np.zeros((SHARE, 3)))

    def observe(self, count: float) -> int:
        """Show the first `count` events to every measure, a part of one phase at a time."""
        start = 0
        while start < count:
            opening, end, limit = self.events[start], start + 1, min(int(count), start + SHARE)
            while end < limit and self.follows(self.events[end], opening):
                end += 1
            observer, phase = self.observers[opening.row], opening.phase
            if phase == 0 and opening.step == 0:
                for plugin in observer.plugins:
                    plugin.reset()
            for number in range(len(observer.measures)):
                kept = self.show(observer.measures[number], start, end)
                if kept > 0:
                    for index in range(self.first[phase, number], self.first[phase, number + 1]):
                        self.sums[index].add(self.events, self.seen, kept)
            start = end
        return 0

    def follows(self, event: Event, opening: Event) -> bool:
        """Tell whether two events are of the same subject and phase."""
        return event.row == opening.row and event.phase == opening.phase

    def show(self, measure: Measure, start: int, end: int) -> int:
        """List a measure's observations of some events in `seen`, and return how many count."""
        seen, kept = self.seen, 0
        for position in range(start, end):
            event = self.events[position]
            value = float(measure.observe(event))
            counts = not math.isnan(value)  # all are written, to spare an unforeseeable branch
            seen[kept, EVENT], seen[kept, VALUE] = position, value
            seen[kept, WEIGHT] = float(measure.weight(event)) if counts else 0.0
            kept += int(counts)
        return kept
