"""Find when a yoked subject's partner earned each outcome, by living the partner's life."""

from typing import TYPE_CHECKING

import numpy as np

from habitus.engine.subject import Yoke

if TYPE_CHECKING:
    from habitus.engine.population import Population


class Deliveries:
    """Listens to the partners, and keeps what they get in one phase."""

    def __init__(self, phase: int) -> None:
        self.phase = phase

    def start(self, population: "Population") -> None:
        """Forget everything."""
        self._events, self._size = population.block.events, len(population.subjects)
        self._parts: list[tuple[np.ndarray, ...]] = []
        self.take(0, np.zeros(0))

    def take(self, events: int, journal: np.ndarray) -> None:
        """Keep the steps that delivered something, with the time at which each ended."""
        row, phase, time, duration, amounts = (
            self._events.get(name, rows=slice(events))
            for name in ("row", "phase", "time", "duration", "outcomes")
        )
        kept = np.flatnonzero((phase == self.phase) & amounts.any(axis=1))
        self._parts.append((row[kept], time[kept] + duration[kept], amounts[kept]))

    def yoke(self) -> Yoke:
        """Return the deliveries, as the engine reads them."""
        row, time, amounts = map(np.concatenate, zip(*self._parts, strict=True))
        return Yoke(np.searchsorted(row, np.arange(self._size + 1)), time, amounts)
