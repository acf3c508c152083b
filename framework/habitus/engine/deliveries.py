"""Keep what the partners of yoked subjects earn."""

from typing import Any

import numpy as np

from habitus.contract.messages import ANY
from habitus.engine.subject import Yoke
from habitus.planning.group import Group, PlannedPhase


class Deliveries:
    """Listens to the partners, for one yoked phase of a group.

    Attributes:
        counted: The partners' action whose count dates a delivery. With `ANY`, its time does.
    """

    def __init__(self, yoked: PlannedPhase, group: Group, partners: Group) -> None:
        assert yoked.yoked_to is not None
        self.phase, self.arms, self.counted = yoked.yoked_to[1], yoked.arms, ANY
        if yoked.by_responses:
            self.counted = partners.true.names["action"][group.labels_of["action"][yoked.arms]]

    def start(self, population: Any) -> None:
        """Forget everything."""
        self._events, self._size = population.events, len(population.subjects)
        population.keep_order()
        self._parts: list[tuple[np.ndarray, ...]] = []
        self.take(0, np.zeros(0))

    def take(self, events: int, journal: np.ndarray) -> None:
        """Keep the steps that delivered something or are counted, with the time of their end."""
        inside = np.flatnonzero(self._events(events, "phase")[0] == self.phase)
        if self._parts and not len(inside):
            return
        fields = self._events(events, "row", "time", "duration", "action", "outcomes")
        row, time, duration, action, amounts = (field[inside] for field in fields)
        counts = action == self.counted
        kept = amounts.any(axis=1) | counts
        self._parts.append((row[kept], time[kept] + duration[kept], counts[kept], amounts[kept]))

    def yoke(self) -> Yoke:
        """Return the deliveries, as the engine reads them."""
        row, due, counts, amounts = map(np.concatenate, zip(*self._parts, strict=True))
        if self.counted != ANY:
            so_far = np.append(0.0, counts.cumsum())
            due = so_far[1:] - so_far[np.searchsorted(row, row)]
        row, due, amounts = (each[amounts.any(axis=1)] for each in (row, due, amounts))
        first = np.searchsorted(row, np.arange(self._size + 1))
        return Yoke(first, due, amounts, self.arms, self.counted != ANY)
