"""Stop a run in which a plugin's memory has become NaN, or a signal NaN or infinite.

Infinity is let be in memory, and minus infinity anywhere, since models use them for an action that
is untried or ruled out. So is an attribute that `setup` started with NaN or infinity in it, since
there that means "no value yet".
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from habitus.compiling import Pool, follow
from habitus.engine.assembly import numbers_in
from habitus.engine.population import Population
from habitus.support.errors import KeyPath, RunError, dotted

ADVICE = "If that value is meant, for 'no value yet', start the attribute with it in `setup`"


def who(population: Population, row: int) -> str:
    """Name one of a population's subjects."""
    cohort = population.cohort
    where = f"architecture '{cohort.architecture}', group '{cohort.group.name}'"
    return f"{where}, subject {population.subjects[row]}"


def first_fault(values: np.ndarray, start: Any = 0.0) -> tuple[int, str] | None:
    """Return the first row that has NaN or infinity where `start` has none, and which it has."""
    if values.dtype.kind != "f" or values.max(initial=0.0) < math.inf:
        return None
    for word, test in (("NaN", np.isnan), ("infinite", np.isposinf)):
        if not test(start).any() and (found := test(values)).any():
            return int(np.argwhere(found)[0, 0]), word
    return None


def _start(tree: Any, path: KeyPath) -> Any:
    """Return what `setup` put in the attribute at a path, or 0 if it made no such attribute."""
    try:
        return np.asarray(follow(tree, path), float)
    except (AttributeError, LookupError, TypeError, ValueError):
        return 0.0


def _memories(pool: Pool[Any], place: KeyPath) -> Iterator[tuple[int, KeyPath, np.ndarray]]:
    """Yield the numbers of the tree at a place in each member: a row, a path, and rows from it."""
    if pool.records is not None:
        yield from ((0, *field) for field in pool.with_nan(*place))
        return
    for row in range(len(pool)):
        tree = follow(pool[row], place)
        yield from ((row, p, np.asarray(follow(tree, p))[None]) for p in numbers_in(tree))


def check_memories(population: Population, pool: Pool[Any], place: KeyPath, whose: str) -> None:
    """Look through all that one plugin tree keeps, in each of a pool's members."""
    fresh = None
    for row, path, values in _memories(pool, place):
        if first_fault(np.minimum(values, 0)):
            fresh = fresh or follow(pool.sample(), place)
            if fault := first_fault(np.minimum(values, 0), _start(fresh, path)):
                raise RunError(
                    f"{who(population, row + fault[0])}: {whose} has diverged: "
                    f"`{dotted(path)}` has become {fault[1]}. {ADVICE}"
                )


def check_subjects(population: Population) -> None:
    """Look through the memory of each subject's model and tasks."""
    subjects = population.block.subjects
    check_memories(population, subjects, ("controller",), "the model")
    for number in range(len(population.cohort.group.dynamics)):
        check_memories(population, subjects, ("dynamics", number), "the task")


class SignalWatch:
    """Looks at the signals of every step, since a measure would take NaN as not counting."""

    def start(self, population: Population) -> None:
        """Find the signals that this architecture has, and how their attributes start."""
        self.population, cohort = population, population.cohort
        self.starts = {n: _start(cohort.sample, path) for n, path in cohort.signal_paths.items()}

    def take(self, events: int, journal: np.ndarray) -> None:
        """Check these events."""
        if not self.starts:
            return
        cohort, fields = self.population.cohort, ("signals", "row", "phase", "step")
        signals, *places = self.population.events(events, *fields)
        for column, start in self.starts.items():
            if fault := first_fault(signals[:, column], start):
                row, phase, step = (place[fault[0]] for place in places)
                name = list(cohort.plan.signals)[column]
                raise RunError(
                    f"{who(self.population, row)}, phase '{cohort.group.labels[phase]}', "
                    f"step {step}: the model has diverged: `{name}` has become "
                    f"{fault[1]}. {ADVICE}"
                )
