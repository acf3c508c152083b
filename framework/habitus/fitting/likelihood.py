"""The likelihood of recorded choices, for many settings of the free parameters at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from habitus.compiling import CompiledCodeError, NotCompilableError, Table
from habitus.engine.block import ROW
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Loop, Mode
from habitus.engine.population import TRIAL_STEPS, seed_streams
from habitus.fitting.data import ACTION, EDGE, PHASE, STATE, Session
from habitus.fitting.model import Free
from habitus.fitting.scorer import Scorer
from habitus.planning.plan import Plan
from habitus.planning.points import Points
from habitus.support.errors import InputError, RunError, dotted, users_line

BATCH = 32


class Likelihood:
    """One architecture on the sessions of one group. Each thread needs its own."""

    def __init__(
        self,
        plan: Plan,
        architecture: str,
        free: Sequence[Free],
        sessions: Sequence[Session],
        mode: Mode,
        has_latencies: bool = False,
    ) -> None:
        self._has_latencies = has_latencies
        self._names = [each.name for each in free]
        starts = [np.array([each.start]) for each in free]
        given = {(architecture, n): starts[i] for i, each in enumerate(free) for n in each.names}
        plan = replace(plan, subjects=1, points=Points(np.arange(1), given))
        self.cohort = cohort = Cohort(plan, architecture, sessions[0].group, mode)
        # For each cell of the table, the free parameter that fills it, or -1.
        self._columns = np.full(cohort.table.cells.shape, -1)
        for column, start in enumerate(starts):
            self._columns[cohort.table.filled_by(start)] = column
        for path, columns in zip(cohort.table.paths, self._columns[0], strict=True):
            if path in cohort.table.by_subject and columns.max() < 0:
                raise InputError(
                    f"'{dotted(path[1:])}' has a distribution; to fit, fix it or free it"
                )
        self.signals = [name for name in plan.signals if name not in cohort.lacks]
        self._loop = Loop("score", f"the likelihood of '{architecture}'", mode)
        ends = np.cumsum([len(session.steps) for session in sessions])
        self._first = {s.subject: end - len(s.steps) for s, end in zip(sessions, ends, strict=True)}
        steps, amounts, latency, variables = (
            np.concatenate([getattr(session, name) for session in sessions])
            for name in ("steps", "amounts", "latency", "variables")
        )
        self._steps = Table(
            phase=steps[:, PHASE],
            state=steps[:, STATE],
            action=steps[:, ACTION],
            edge=steps[:, EDGE],
            amounts=amounts,
            latency=latency,
            variables=variables,
        )
        self._scorer: Scorer | None = None
        self._trial_steps = min(len(sessions[0].steps), TRIAL_STEPS[-1])

    def _build(self, values: np.ndarray, in_python: bool = False) -> Scorer:
        """Build a subject for each row of values of the free parameters."""
        cohort, count, is_free = self.cohort, len(values), self._columns >= 0
        zeros = np.zeros(count, int)
        table = cohort.values(zeros)
        table[:, is_free] = values[:, self._columns[is_free]]
        block = cohort.block(cohort.phases(zeros), table, 1)
        traces = np.zeros((len(self._steps), 2 + len(self.signals)))
        scorer = Scorer(
            block, self._steps, np.zeros(2, np.int64), np.zeros(count), traces, self._has_latencies
        )
        self._bound = (
            None if in_python else self._loop.bind(scorer, lambda: self._trial(values[:1]))
        )
        seed_streams(block, cohort.table.key, zeros)
        return scorer

    def _trial(self, values: np.ndarray) -> str:
        """Score the first steps both ways, and say if the results differ."""
        totals = []
        for in_python in (False, True):
            scorer = self._build(values, in_python)
            scorer.span[:] = 0, self._trial_steps
            try:
                (self._bound.call if self._bound else scorer.score)(1)
            except Exception:  # a fit explains a compiled failure itself
                return "raising an error" if in_python else ""
            totals.append(scorer.totals[0])
        return "" if np.isclose(totals[0], totals[1], rtol=1e-7) else "the likelihood"

    def _ready(self, values: np.ndarray) -> Scorer:
        """Return a scorer whose first subjects have taken no step, with these values."""
        count = len(values)
        if not (self._loop.is_compiled and self.cohort.is_alike):
            return self._build(values)
        if self._scorer is None:
            self._scorer = self._build(values[np.arange(BATCH) % count])
            records = self._scorer.block.subjects.records
            assert records is not None
            self._bytes = records.view(np.uint8).reshape(BATCH, -1)
            self._initial = self._bytes[0].copy()
            self._table = self._scorer.block.settings.values.reshape(BATCH, -1)
            written = np.where(self.cohort.table.is_written[..., None], self._columns[1:], -1)
            self._places, self._sources = np.flatnonzero(written >= 0), written[written >= 0]
        self._bytes[:count] = self._initial
        self._table[:count, self._places] = values[:, self._sources]
        return self._scorer

    def _score(self, session: Session, values: np.ndarray, steps: int) -> Scorer:
        first = self._first[session.subject]
        try:
            scorer = self._ready(values)
            scorer.span[:] = first, first + steps
            if (bound := self._bound) is not None:
                try:
                    bound.call(len(values))
                    return scorer
                except CompiledCodeError as error:
                    why, self._scorer = error, None
                    scorer = self._build(values, in_python=True)
                    scorer.span[:] = first, first + steps
            try:
                scorer.score(len(values))
            except Exception as error:
                where = f"architecture '{self.cohort.architecture}', subject {session.subject}"
                at = zip(self._names, values[scorer.block.cursor[ROW]], strict=True)
                raise RunError(
                    f"{where}, with {', '.join(f'{name} = {value:g}' for name, value in at)}: "
                    f"{users_line(error)}\nIf the model has no meaning there, narrow a range: "
                    "--free NAME=LOW:HIGH"
                ) from error
            if bound is not None:
                self._loop.retreat(bound, why)
        except NotCompilableError:
            self._scorer = None
            return self._score(session, values, steps)
        return scorer

    def __call__(
        self, session: Session, values: np.ndarray, steps: int | None = None
    ) -> np.ndarray:
        """Return the log likelihood of a session's first steps, for each row of values."""
        steps = len(session.steps) if steps is None else steps
        batches = (values[start : start + BATCH] for start in range(0, len(values), BATCH))
        return np.concatenate(
            [self._score(session, b, steps).totals[: len(b)].copy() for b in batches]
        )

    def trace(self, session: Session, values: np.ndarray) -> np.ndarray:
        """Return, for each step, the choice's chance, its latency's density and the `signals`."""
        scorer = self._score(session, values[None], len(session.steps))
        if scorer.block.subjects.value(0, ("choices", "counter")) > 1:
            raise InputError(
                f"architecture '{self.cohort.architecture}' draws random numbers itself, "
                "so it has no exact likelihood"
            )
        return scorer.traces[scorer.span[0] : scorer.span[1]].copy()
