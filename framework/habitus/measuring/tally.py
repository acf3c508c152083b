"""Decide which stretches of a subject's run to measure, and keep a block's totals for them."""

import math
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from habitus.claims.spec import Side
from habitus.compiling import CompiledCodeError, Pool
from habitus.contract.kinds import Measure
from habitus.contract.messages import Event
from habitus.contract.trees import overrides
from habitus.engine.assembly import assemble
from habitus.engine.cohort import Cohort
from habitus.engine.divergence import check_memories, first_fault, who
from habitus.engine.population import TRIAL_STEPS, Population
from habitus.engine.subject import SLACK
from habitus.measuring.counter import COUNT, HIGHEST, LOWEST, Counter, Observer, Sums
from habitus.reading.fields import UNITS
from habitus.support.errors import RunError, users_line
from habitus.support.limits import check_memory

_POSITIONS = dict[str, str](zip(UNITS, ("step", "trial", "time"), strict=True))


@dataclass(frozen=True)
class Stretch:
    """Part of one phase, for one measure. With a finite `width` it is cut into bins.

    Its `unit` is one of time, or else `latency` or a variable's name.
    """

    measure: str
    phase: str
    unit: str = "steps"
    start: float = 0.0
    end: float = math.inf
    width: float = math.inf

    @property
    def counts_back(self) -> bool:
        """Whether it is placed from the end of the phase."""
        return self.unit in UNITS and min(self.start, self.end) < 0

    @classmethod
    def of(cls, side: Side) -> "Stretch":
        """Return the stretch that one side of a claim looks at."""
        return cls(side.measure or "", side.phase or "", *side.window)


class Stretches:
    """The stretches that one cohort is measured over: whole phases, bins and claims' windows."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, plan, group = cohort, cohort.plan, cohort.group
        sides = (side for claim in plan.claims for side in claim.windows())
        windows = [Stretch.of(side) for side in sides if side.group == group.name]
        self.curves: list[Stretch] = []
        self.all: list[Stretch] = []
        first = []
        for phase in group.labels:
            counts = [len(self.all)]
            for name in plan.measures:
                whole = curve = Stretch(name, phase)
                if name in plan.bins:
                    curve = Stretch(name, phase, *plan.bins[name])
                wanted = [w for w in windows if (w.measure, w.phase) == (name, phase)]
                own = list(dict.fromkeys([whole, curve, *wanted]))
                self.curves.append(curve)
                self.all += own
                counts.append(len(own))
            first.append(list(accumulate(counts)))
        self.first = np.array(first)
        self.subject_bytes = 16 * sum(self.bins(stretch) + 4 for stretch in self.all)

    def length(self, stretch: Stretch) -> float | None:
        """Return the phase's greatest length in the stretch's unit, if that is known beforehand."""
        phase = self.cohort.group.phases[self.cohort.group.labels.index(stretch.phase)]
        return (
            float(phase.lengths.max()) if phase.unit == stretch.unit and not phase.until else None
        )

    def bins(self, stretch: Stretch) -> int:
        """Return how many bins to start with."""
        if math.isinf(stretch.width):
            return 1
        length = self.length(stretch) if stretch.unit in UNITS else stretch.end - stretch.start
        return max(1, math.ceil(min((length or 1) / stretch.width / SLACK, 2**60)))

    @property
    def needs_lengths(self) -> bool:
        """Whether a window counts back from an end that only a first run can find."""
        return any(s.counts_back and not self.length(s) for s in self.all)

    def measures(self) -> list[Measure]:
        """Set up one subject's measures."""
        cohort, true = self.cohort, self.cohort.group.true
        signals = {name: column for column, name in enumerate(cohort.plan.signals)}
        space = replace(true, names=true.names | {"signal": signals})
        return [assemble(measure, space, {})[0] for measure in cohort.plan.measures.values()]


def summary(measure: Measure, observations: np.ndarray) -> float:
    """Return what a measure makes of one subject's observations."""
    try:
        value = float(measure.summarise(observations))
    except Exception as error:
        raise RunError(f"a measure failed: {users_line(error)}") from error
    if math.isinf(value):
        raise RunError(f"{type(measure).__name__}.summarise gave {value}")
    return value


class Lengths:
    """Finds how long each subject's phases last: by subject, phase and unit."""

    def start(self, population: Population) -> None:
        """Forget everything."""
        self._events = population.events
        population.keep_order()
        self.found = np.zeros((len(population.subjects), len(population.block.phases), len(UNITS)))

    def take(self, events: int, journal: np.ndarray) -> None:
        """Note how far each phase has got."""
        fields = "row", "phase", "step", "trial", "time", "duration"
        row, phase, step, trial, time, duration = self._events(events, *fields)
        last = np.flatnonzero(np.append(step[1:] != step[:-1] + 1, True)[:events])
        ends = step[last] + 1, trial[last] + 1, time[last] + duration[last]
        self.found[row[last], phase[last]] = np.stack(ends, axis=1)


class Tally:
    """Listens to one block, and keeps each subject's totals for each stretch."""

    def __init__(self, stretches: Stretches, lengths: np.ndarray | None) -> None:
        self.stretches, self.cohort, self.lengths = stretches, stretches.cohort, lengths

    def start(self, population: Population) -> None:
        """Forget everything."""
        stretches, size = self.stretches, len(population.subjects)
        self.population = population
        self.sums = [self._sums(stretch, size) for stretch in stretches.all]
        self._kept = {n: [each.kept[:0]] for n, each in enumerate(self.sums) if len(each.kept)}
        self._open = [
            (sums, stretch)
            for sums, stretch in zip(self.sums, stretches.all, strict=True)
            if math.isfinite(stretch.width) and stretch.unit in UNITS
            if stretches.length(stretch) is None
        ]
        self._observers = Pool(lambda _: Observer(stretches.measures()), size)
        self._bind()

    def _sums(self, stretch: Stretch, size: int) -> Sums:
        plan, length = self.cohort.plan, self.stretches.length(stretch)
        unit = [*UNITS, "latency", *plan.variables].index(stretch.unit)
        bounds = np.tile([float(stretch.start), stretch.end], (size, 1))
        phase, block = self.cohort.group.labels.index(stretch.phase), self.population.block
        if stretch.counts_back and length is not None:
            bounds += block.phases.make(phase).lengths[:, None] * (bounds < 0)
        elif stretch.counts_back and self.lengths is not None:
            bounds += self.lengths[:, phase, unit, None] * (bounds < 0)
        room = (
            size + len(block.events)
            if overrides(plan.measures[stretch.measure], "summarise")
            else 0
        )
        return Sums(
            unit=unit,
            width=float(stretch.width),
            bounds=bounds,
            bin=np.zeros(size, np.int64),
            totals=np.zeros((size, self.stretches.bins(stretch), 2)),
            extent=np.zeros((size, 3)),
            kept=np.zeros((room, 3)),
            filled=np.zeros(1, np.int64),
        )

    def _counter_of(
        self, events: Pool[Event], observers: Pool[Observer], sums: list[Sums]
    ) -> Counter:
        tables = self.population.block.phases
        phases = Pool(lambda number: tables.make(number).phase, len(tables), alike=False)
        totals = Pool(sums.__getitem__, len(sums), alike=False)
        return Counter(
            events, self.population.block.runs, phases, observers, totals, self.stretches.first
        )

    def _bind(self) -> None:
        events, loop = self.population.block.events, self.cohort.measuring
        if self.population.is_compiled and not loop.is_compiled:
            events = Pool(events.make, len(events))  # `take` fills it from the records
        self._counter = self._counter_of(events, self._observers, self.sums)
        is_compiled = events.records is not None
        self._bound = loop.bind(self._counter, self._trial) if is_compiled else None

    def _trial(self) -> str:
        """Measure one subject's first steps both ways, and say if the totals differ."""
        cohort, totals = self.cohort, []
        for in_python in (False, True):
            tally = Tally(self.stretches, None)
            subject = Population(cohort, [self.population.rows[0]], [tally], will_run=False)
            if in_python:
                subject.to_python()
            try:
                subject.advance(steps=TRIAL_STEPS[-2])
            except RunError:
                return "raising an error" if in_python else ""
            tally._observe(0)
            totals.append(np.concatenate([sums.totals.ravel() for sums in tally.sums]))
        return "" if np.allclose(totals[0], totals[1], rtol=1e-7, equal_nan=True) else "a total"

    def take(self, events: int, journal: np.ndarray) -> None:
        """Add these events to the totals."""
        if not events:
            return
        if self._open:
            self._make_room(events)
        if self._counter.events is not self.population.block.events:
            self.population.block.events.copy_to(self._counter.events, events)
        self._observe(events)

    def _observe(self, events: int) -> None:
        try:
            (self._bound.call if self._bound else self._counter.observe)(events)
        except CompiledCodeError as error:
            assert self._bound is not None
            self.cohort.measuring.retreat(self._bound, error)
        except Exception as error:
            raise RunError(f"a measure failed: {users_line(error)}") from error
        for number, parts in self._kept.items():
            if filled := (sums := self.sums[number]).filled[0]:
                parts.append(sums.kept[:filled].copy())
                sums.filled[0] = 0

    def _make_room(self, events: int) -> None:
        """Add bins to the phases whose length is not known beforehand."""
        labels, grown = self.cohort.group.labels, False
        for sums, stretch in self._open:
            phases, positions = self.population.events(events, "phase", _POSITIONS[stretch.unit])
            inside = phases == labels.index(stretch.phase)
            needed = int(positions.max(where=inside, initial=0) * SLACK / stretch.width) + 1
            if needed > sums.totals.shape[1]:
                check_memory(32 * needed * len(sums.totals), f"the bins of '{stretch.measure}'")
                extra = 2 * needed - sums.totals.shape[1]
                sums.totals, grown = np.pad(sums.totals, ((0, 0), (0, extra), (0, 0))), True
        if grown:
            self._bind()

    def means(self) -> list[np.ndarray]:
        """Return each stretch's values by subject and bin. NaN means that nothing counted."""
        self._observe(0)
        self._check()
        pairs = ((sums.totals[..., 0], sums.totals[..., 1]) for sums in self.sums)
        means = [np.divide(a, b, np.full_like(a, np.nan), where=b != 0) for a, b in pairs]
        measures = dict(
            zip(self.cohort.plan.measures, self._observers.sample().measures, strict=True)
        )
        for number, parts in self._kept.items():
            measure, kept = measures[self.stretches.all[number].measure], np.concatenate(parts)
            cells = (kept[:, 0] * means[number].shape[1] + kept[:, 1]).astype(np.int64)
            order = np.argsort(cells, kind="stable")
            found, starts = np.unique(cells[order], return_index=True)
            each = np.split(kept[order, 2], starts)[1:]
            means[number].flat[found] = [summary(measure, values) for values in each]
        return means

    def _check(self) -> None:
        """Refuse sums that are not finite, and a measure that has stopped counting by diverging."""
        for sums, stretch in zip(self.sums, self.stretches.all, strict=True):
            if fault := first_fault(abs(sums.totals)):
                raise RunError(
                    f"{who(self.population, fault[0])}, phase '{stretch.phase}': the sum of the "
                    f"measure '{stretch.measure}' is {fault[1]}. An observation and its weight "
                    "must be finite; has the model diverged?"
                )
        for number, name in enumerate(self.cohort.plan.measures):
            whose = f"the measure '{name}'"
            check_memories(self.population, self._observers, ("measures", number), whose)

    def extremes(self) -> np.ndarray:
        """Return the numbers of `ties.Extremes`, by stretch, number and point of this block."""
        found = []
        for sums in self.sums:
            count, weight = sums.extent[:, COUNT], abs(sums.totals[..., 1].sum(axis=1))
            share = np.divide(1.0, count, np.zeros_like(count), where=weight > 0)
            unit = np.divide(count, weight, np.zeros_like(weight), where=weight > 0)
            found.append([sums.extent[:, HIGHEST], -sums.extent[:, LOWEST], share, unit])
        subjects = min(len(self.population.rows), self.cohort.plan.subjects)
        return np.asarray(np.reshape(found, (len(found), 4, -1, subjects)).max(axis=3))
