"""The likelihood of recorded choices, for many settings of the free parameters at once."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from habitus.compiling import CompiledCodeError, NotCompilableError, Table
from habitus.engine.block import ROW
from habitus.engine.loops import Bound, Loop, Mode
from habitus.engine.population import TRIAL_STEPS, seed_streams
from habitus.fitting.data import History
from habitus.fitting.follower import Candidates, step_columns
from habitus.fitting.model import Free
from habitus.fitting.scorer import FLOOR, IS_UNTIMED, WIDTH, Scorer
from habitus.planning.plan import Plan
from habitus.support.errors import InputError, RunError, users_line
from habitus.support.limits import check_memory

BATCH = 32
BY_SUBJECT = "totals", "products", "chances", "densities", "weights"
RUNS, FINER = 8, 4  # a filter's final estimate has so many runs, with so many times the particles


class Scoring(NamedTuple):
    """Whether latencies are scored, and the particles for a controller that draws for itself."""

    has_latencies: bool = False
    particles: int = 32


class UntimedError(InputError):
    """An architecture states no distribution for some latency."""


class Job(NamedTuple):
    """The middle fields of a `Scorer`'s `job`."""

    is_filter: bool = False
    is_training: bool = False
    is_traced: bool = False


class Likelihood:
    """One architecture on the histories of one group. Each thread needs its own.

    A set of values has one for each free parameter, or a row of those for each condition.

    Attributes:
        has_drawn: Whether the controller has yet been seen to draw random numbers itself.
        failure: The latest values, if any, at which its weights were not valid.
    """

    def __init__(
        self,
        plan: Plan,
        architecture: str,
        free: Sequence[Free],
        histories: Sequence[History],
        mode: Mode,
        scoring: Scoring,
    ) -> None:
        self.scoring, self._names, self.has_drawn = scoring, [each.name for each in free], False
        self.failure = ""
        self.candidates = Candidates(plan, architecture, histories[0].group, free, mode)
        self.cohort = cohort = self.candidates.cohort
        self.signals = [name for name in plan.signals if name not in cohort.lacks]
        self._loop = Loop("score", f"the likelihood of '{architecture}'", mode)
        ends = np.cumsum(list(map(len, histories))).tolist()
        pairs = zip(histories, ends, strict=True)
        self._spans = {history.subject: (end - len(history), end) for history, end in pairs}
        self._steps, self._longest = Table(**step_columns(histories)), max(map(len, histories))
        self._resets = any(history.resets.any() for history in histories)
        self._conditions = 1 + max(history.condition.max() for history in histories)
        self._trial_span = 0, min(len(histories[0]), TRIAL_STEPS[-1])
        self._kept: dict[int, tuple[Scorer, Bound | None, np.ndarray, np.ndarray]] = {}
        columns = self.candidates.columns[1:]
        written = np.where(cohort.table.is_written[..., None], columns, -1)
        self._places, self._sources = np.flatnonzero(written >= 0), written[written >= 0]

    def _build(self, values: np.ndarray, in_python: bool = False) -> tuple[Scorer, Bound | None]:
        """Build a subject for each set of values."""
        count, traces = len(values), np.zeros((self._longest, 2 + len(self.signals)))
        check_memory(3 * count * self.cohort.subject_bytes, f"{count:,} particles")
        by_subject: dict[str, Any] = {name: np.zeros(count) for name in BY_SUBJECT}
        scorer = Scorer(
            *self.candidates.build(values, self._resets),
            self._steps,
            has_latencies=self.scoring.has_latencies,
            spans=np.zeros((count, 2), np.int64),
            job=np.zeros(5, np.int64),
            copies=np.zeros(count, np.int64),
            has_failed=np.zeros(count, bool),
            traces=traces,
            **by_subject,
        )
        bound = None if in_python else self._loop.bind(scorer, lambda: self._trial(values[:1]))
        seed_streams(scorer.block, self.cohort.table.key, np.arange(count))
        return scorer, bound

    def _trial(self, values: np.ndarray) -> str:
        """Score the first steps both ways, and say if the results differ."""
        totals = []
        for in_python in (False, True):
            scorer, bound = self._build(values, in_python)
            scorer.spans[0], scorer.job[WIDTH] = self._trial_span, 1
            try:
                (bound.call if bound else scorer.score)(1)
            except Exception:  # a fit explains a compiled failure itself
                return "raising an error" if in_python else ""
            totals.append(scorer.totals[0])
        return "" if np.isclose(totals[0], totals[1], rtol=1e-7) else "the likelihood"

    def _ready(self, values: np.ndarray) -> tuple[Scorer, Bound | None]:
        """Return a scorer whose first subjects have taken no step, with these values."""
        count, size = len(values), max(BATCH, len(values))
        if not (self._loop.is_compiled and self.cohort.is_alike):
            return self._build(values)
        if size not in self._kept:
            scorer, bound = self._build(values[np.arange(size) % count])
            settings = scorer.block.settings.values
            self._kept[size] = scorer, bound, _bytes(scorer).copy(), settings.copy()
        scorer, bound, initial, settings = self._kept[size]
        _bytes(scorer)[:count] = initial[:count]
        if scorer.conditions is not None:
            scorer.conditions.values[:count], scorer.block.settings.values[:] = values, settings
        table = scorer.block.settings.values.reshape(size, -1)
        table[:count, self._places] = values[:, 0, self._sources]
        return scorer, bound

    def _score(
        self,
        histories: Sequence[History],
        values: np.ndarray,
        job: Job,
        run: int = 0,
        most: int = 0,
    ) -> Scorer:
        """Do a job, for values by history and set. Each `run` has its own random numbers.

        It takes all the steps, or at `most` so many.
        """
        teams, width = values.shape[:2]
        spans = [self._spans[each.subject] for each in histories]
        sets = values.reshape(teams * width, *(values.shape[2:-1] or [1]), len(self._names))
        if sets.shape[1] != self._conditions:
            sets = sets[:, np.arange(self._conditions) % sets.shape[1]]

        def primed(scorer: Scorer) -> Scorer:
            scorer.job[:] = width, *job, 0
            scorer.spans[:teams] = [(a, min(b, a + most)) for a, b in spans] if most else spans
            if run:
                key, size = (*self.cohort.table.key, histories[0].subject, run), len(scorer.totals)
                seed_streams(scorer.block, key, np.arange(size))
            return scorer

        try:
            scorer, bound = self._ready(sets)
            if bound is None:
                self._in_python(primed(scorer), histories, sets)
            else:
                try:
                    primed(scorer)
                    bound.call(teams)
                except CompiledCodeError as error:
                    self._in_python(primed(self._build(sets, True)[0]), histories, sets)
                    self._loop.retreat(bound, error)
        except NotCompilableError:
            self._kept.clear()
            return self._score(histories, values, job, run, most)
        if scorer.has_failed.any():
            self.failure = self._named(sets[scorer.has_failed.argmax(), 0])
        if scorer.job[IS_UNTIMED]:
            raise UntimedError(
                f"architecture '{self.cohort.architecture}' states no distribution for some or all "
                "of its latencies"
            )
        return scorer

    def _named(self, values: np.ndarray) -> str:
        return ", ".join(f"{n} = {value:g}" for n, value in zip(self._names, values, strict=True))

    def _in_python(self, scorer: Scorer, histories: Sequence[History], sets: np.ndarray) -> None:
        try:
            scorer.score(len(histories))
        except Exception as error:
            row = scorer.block.cursor[ROW]
            subject = histories[row // scorer.job[WIDTH]].subject
            raise RunError(
                f"architecture '{self.cohort.architecture}', subject {subject}, with "
                f"{self._named(sets[row, 0])}: {users_line(error)}\nIf the model has no meaning "
                "there, narrow a range: --free NAME=LOW:HIGH"
            ) from error

    def _drew(self, scorer: Scorer, count: int) -> np.ndarray:
        drew = scorer.block.subjects.get("choices", "counter", rows=slice(count)) > 1
        self.has_drawn |= bool(drew.any())
        return drew

    def each(
        self,
        histories: Sequence[History],
        values: np.ndarray,
        is_training: bool = False,
        runs: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return log likelihoods, by history and set of values. Training skips held-out steps.

        Where the controller draws for itself they are a particle filter's estimates. Its random
        numbers are the same for all values, unless `runs` numbers them.
        """
        totals, job = np.zeros(values.shape[:2]), Job(is_training=is_training)
        teams = max(1, BATCH // len(totals.T))
        for first, start in product(range(0, len(totals), teams), range(0, len(totals.T), BATCH)):
            part = slice(first, first + teams), slice(start, start + BATCH)
            scorer, own = self._score(histories[part[0]], values[part], job), totals[part]
            own[:] = scorer.totals[: own.size].reshape(own.shape)
            for row in np.flatnonzero(self._drew(scorer, own.size)).tolist():
                at = first + row // own.shape[1], start + row % own.shape[1]
                particles = values[at][None, None].repeat(self.scoring.particles, axis=1)
                filtering, run = job._replace(is_filter=True), 0 if runs is None else int(runs[at])
                totals[at] = self._score([histories[at[0]]], particles, filtering, run).totals[0]
        return totals

    def __call__(
        self, history: History, values: np.ndarray, is_training: bool = False
    ) -> np.ndarray:
        """Return one history's log likelihood for each set of values."""
        return np.asarray(self.each([history], values[None], is_training)[0])

    def cautions(self, history: History, values: np.ndarray) -> list[str]:
        """Return what the plugins have to say after a history."""
        block = self._score([history], values[None, None], Job()).block
        return [
            words for path, words in self.cohort.cautions() if block.subjects.get(*path)[0].any()
        ]

    def noise(self, history: History, values: np.ndarray) -> float:
        """Return about how far a call's result would vary with other random numbers, as an SD."""
        runs = self.traces(history, values)
        return log_likelihood(runs, ~history.is_forced)[1] * math.sqrt(RUNS * FINER)

    def traces(self, history: History, values: np.ndarray, steps: int | None = None) -> np.ndarray:
        """Return a `Scorer`'s traces by run: one that is exact, or several of a particle filter."""
        steps, job = min(len(history), steps or len(history)), Job(is_traced=True)
        scorer = self._score([history], values[None, None], job, most=steps)
        if steps < len(history) or not self._drew(scorer, 1)[0]:
            return scorer.traces[None, :steps].copy()
        particles = values[None, None].repeat(FINER * self.scoring.particles, axis=1)
        job = job._replace(is_filter=True)
        runs = (self._score([history], particles, job, run) for run in range(1, RUNS + 1))
        return np.array([each.traces[:steps].copy() for each in runs])


def log_likelihood(traces: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    """Return the log likelihood of some steps, and its Monte Carlo error by the jackknife."""
    joint, runs = traces[:, counts, 1], len(traces)
    total = float(np.log(joint.mean(axis=0).clip(FLOOR)).sum())
    if runs == 1:
        return total, 0.0
    rests = (np.delete(joint, run, axis=0).mean(axis=0) for run in range(runs))
    without = np.array([np.log(rest.clip(FLOOR)).sum() for rest in rests])
    return total, float(without.std() * math.sqrt(runs - 1))


def _bytes(scorer: Scorer) -> np.ndarray:
    records = scorer.block.subjects.records
    assert records is not None
    return records.view(np.uint8).reshape(len(records), -1)
