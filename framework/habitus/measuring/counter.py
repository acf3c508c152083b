"""The loop that shows events to measure plugins. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass

import numpy as np

from habitus.compiling import Pool, Shared
from habitus.contract.kinds import Measure
from habitus.contract.messages import Event
from habitus.contract.plugin import walk
from habitus.engine.subject import STEPS, TRIALS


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

    def add(self, event: Event, value: float, weight: float) -> None:
        """Add an observation, if it falls within the stretch."""
        if self.unit == STEPS:
            position = float(event.step)
        else:
            position = float(event.trial) if self.unit == TRIALS else event.time
        row = event.row
        if self.bounds[row, 0] <= position < self.bounds[row, 1]:
            column = int(position / self.width)
            self.totals[row, column, 0] += value
            self.totals[row, column, 1] += weight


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

    def observe(self, count: float) -> int:
        """Show the first `count` events to every measure."""
        for position in range(int(count)):
            event = self.events[position]
            observer, phase = self.observers[event.row], event.phase
            if phase == 0 and event.step == 0:
                for plugin in observer.plugins:
                    plugin.reset()
            for number in range(len(observer.measures)):
                measure = observer.measures[number]
                value = float(measure.observe(event))
                if not math.isnan(value):
                    weight = float(measure.weight(event))
                    for index in range(self.first[phase, number], self.first[phase, number + 1]):
                        self.sums[index].add(event, value, weight)
        return 0
