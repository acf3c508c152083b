"""Take a scenario's measures of one subject's steps, recorded or replayed."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from habitus.compiling import Pool, Shared, apart
from habitus.contract.kinds import Measure
from habitus.contract.messages import Event, Phase
from habitus.contract.trees import overrides
from habitus.engine.cohort import Cohort
from habitus.engine.subject import SLACK
from habitus.fitting.data import History
from habitus.fitting.follower import run_once
from habitus.measuring import tally
from habitus.measuring.counter import Observer
from habitus.reading.fields import UNITS

Events = Mapping[str, np.ndarray]  # fields of `Event`, by run and step


@dataclass(eq=False)
class Watcher(Shared):
    """Shows runs of events to the measures. It runs both as it is and compiled.

    Attributes:
        seen: By run, step and measure: the observation and its weight.
    """

    events: Pool[Event]
    phases: Pool[Phase]
    observers: Pool[Observer]
    seen: np.ndarray

    def watch(self, steps: float) -> int:
        """Show the first steps of each run."""
        for run in range(len(self.observers)):
            observer, entered = self.observers[run], 0
            for position in range(int(steps)):
                event = self.events[run * self.seen.shape[1] + position]
                while entered <= event.phase:
                    observer.enter(self.phases[entered])
                    entered += 1
                for number in range(len(observer.measures)):
                    self.note(observer.measures[number], event, self.seen[run, position, number])
        return 0

    @apart
    def note(self, measure: Measure, event: Event, pair: np.ndarray) -> None:
        """Keep one observation, and its weight."""
        pair[0] = float(measure.observe(event))
        pair[1] = 0.0 if math.isnan(pair[0]) else float(measure.weight(event))

    def result(self) -> np.ndarray:
        """Return what was seen."""
        return self.seen


def _since(starts: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Sum, for each step, the amounts from the latest start to the step before."""
    before = np.cumsum(np.nan_to_num(amounts), axis=-1) - np.nan_to_num(amounts)
    return np.asarray(before - before[..., np.maximum.accumulate(starts * np.arange(len(starts)))])


def _seen(cohort: Cohort, history: History, events: Events) -> np.ndarray:
    """Return a `Watcher`'s `seen`. Steps count anew after a gap, so that no measure bridges it."""
    runs, steps = events["action"].shape
    true, stretches = cohort.group.true, tally.Stretches(cohort)
    gaps = ~history.follows | history.resets
    gaps[1:] |= ~history.teaches[:-1]
    phases = [tables.phase for tables in cohort.phases(np.arange(1))]
    counts = {"step": np.ones((runs, steps), int), "trial": events["ends_trial"].astype(int)}
    fields = {**events, **{name: _since(gaps, own) for name, own in counts.items()}}
    for name in ("reward", "outcomes"):  # unknown, where there was no feedback
        fields[name] = events[name].copy()
        fields[name][:, ~history.teaches] = np.nan
    fields["time"] = _since(gaps, events["duration"])

    def build() -> Watcher:
        room = events["signals"].shape[-1]
        return Watcher(
            Pool(lambda _: Event(true.outcomes, room, true.variables), runs * steps),
            Pool(phases.__getitem__, len(phases), alike=False),
            Pool(lambda _: Observer(stretches.measures()), runs),
            np.zeros((runs, steps, len(cohort.plan.measures), 2)),
        )

    def fill(watcher: Watcher) -> None:
        for name, values in fields.items():
            watcher.events.put(name, values=values.reshape(runs * steps, *values.shape[2:]))

    seen: np.ndarray = run_once(cohort.measuring, build, fill, steps).seen
    seen[:, history.is_forced, :, 0] = np.nan
    return seen


def _positions(cohort: Cohort, history: History, events: Events, unit: str) -> np.ndarray:
    """Return where steps lie. Time restarts with a phase, a reset, or the trials' numbers."""
    if unit == "latency":
        return events["latency"]
    if unit not in UNITS:
        return events["variables"][..., list(cohort.plan.variables).index(unit)]
    rises = np.diff(history.count, prepend=0)
    is_anew = (np.diff(history.phase, prepend=-1) > 0) | (rises < 0)
    starts = is_anew | history.resets
    if unit == "seconds":
        is_known = _since(starts, np.isnan(events["duration"]).astype(int)) == 0
        return np.where(is_known, _since(starts, events["duration"]) * SLACK, np.nan)
    own = np.where(is_anew, history.count, rises * ~starts) if unit == "trials" else ~starts * 1
    return np.broadcast_to(_since(starts, own) + own, events["action"].shape)


def _by_bin(measure: Measure, seen: np.ndarray, bins: np.ndarray) -> dict[int, np.ndarray]:
    """Return each bin's value in each run, or NaN. -1 is no bin."""
    runs, steps = np.nonzero(~np.isnan(seen[..., 0]) & (bins >= 0))
    cells, cell_of = np.unique(bins[runs, steps] * len(seen) + runs, return_inverse=True)
    values, weights = seen[runs, steps].T
    if overrides(measure, "summarise"):
        parts = np.split(values[cell_of.argsort(kind="stable")], np.bincount(cell_of).cumsum())
        found = np.array([tally.summary(measure, part) for part in parts[:-1]])
    else:
        total, weight = np.bincount(cell_of, values), np.bincount(cell_of, weights)
        found = np.divide(total, weight, np.full(len(cells), np.nan), where=weight != 0)
    used, bin_of = np.unique(cells[~np.isnan(found)] // len(seen), return_inverse=True)
    table = np.full((len(used), len(seen)), np.nan)
    table[bin_of, cells[~np.isnan(found)] % len(seen)] = found[~np.isnan(found)]
    return dict(zip(used.tolist(), table, strict=True))


def measure(
    cohort: Cohort, history: History, events: Events
) -> Iterator[tuple[str, str, float, np.ndarray]]:
    """Yield a phase, a measure, a bin's start and values by run. The whole phase's bin is NaN."""
    seen, plan = _seen(cohort, history, events), cohort.plan
    measures = dict(zip(plan.measures, tally.Stretches(cohort).measures(), strict=True))
    for number, (name, plugin) in enumerate(measures.items()):
        if name in plan.bins:
            unit, start, end, width = plan.bins[name]
            places = _positions(cohort, history, events, unit)
            last = max(1, np.ceil((end - start) / width / SLACK)) - 1
            bins = np.minimum(np.floor((places - start) / width + 1e-9), last)
            bins = np.where((start <= places) & (places < end), bins, -1).astype(int)
        for phase, label in enumerate(cohort.group.labels):
            inside = history.phase == phase
            own = seen[:, inside, number]
            whole = _by_bin(plugin, own, np.zeros(own.shape[:2], int))
            yield label, name, math.nan, whole.get(0, np.full(len(seen), np.nan))
            if name in plan.bins:
                for place, value in _by_bin(plugin, own, bins[:, inside]).items():
                    yield label, name, start + place * width, value
