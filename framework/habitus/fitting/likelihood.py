"""The likelihood of recorded choices, for many settings of the free parameters at once."""

from collections.abc import Sequence

import numpy as np

from habitus.compiling import CompiledCodeError, NotCompilableError, Table
from habitus.engine.block import ROW
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Loop, Mode
from habitus.engine.population import TRIAL_STEPS, seed_streams
from habitus.fitting.data import ACTION, EDGE, PHASE, STATE, Session
from habitus.fitting.model import Free
from habitus.fitting.scorer import Scorer
from habitus.planning.group import Group
from habitus.planning.sweeps import Points
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError, RunError, dotted, users_line

BATCH = 32
_MARK = 1e200  # a value that shows where in the engine's table a parameter goes


class Likelihood:
    """One architecture on the sessions of one group. Each thread needs its own."""

    def __init__(
        self,
        scenario: Scenario,
        architecture: str,
        free: Sequence[Free],
        sessions: Sequence[Session],
        mode: Mode,
    ) -> None:
        self._names = [each.name for each in free]
        self._values = np.tile([each.start for each in free], (BATCH, 1))
        columns = {
            (architecture, n): self._values[:, i] for i, f in enumerate(free) for n in f.names
        }
        group, points = Group(scenario, sessions[0].group), Points(np.arange(BATCH), columns)
        self.cohort = cohort = Cohort(scenario, architecture, group, mode, points)
        swept = {target.path for target, _ in cohort.variation.swept}
        for path in cohort.variation.by_subject - swept:
            raise InputError(f"'{dotted(path)}' has a distribution; to fit, fix it or free it")
        self.signals = [name for name in cohort.signals if name not in cohort.lacks]
        self._loop = Loop("score", f"the likelihood of '{architecture}'", mode)
        ends = np.cumsum([len(session.steps) for session in sessions])
        self._first = {s.subject: end - len(s.steps) for s, end in zip(sessions, ends, strict=True)}
        steps, amounts, latency = (
            np.concatenate([getattr(session, name) for session in sessions])
            for name in ("steps", "amounts", "latency")
        )
        self._steps = Table(
            phase=steps[:, PHASE],
            state=steps[:, STATE],
            action=steps[:, ACTION],
            edge=steps[:, EDGE],
            amounts=amounts,
            latency=latency,
        )
        self._scorer: Scorer | None = None
        self._trial_steps = min(len(sessions[0].steps), TRIAL_STEPS[-1])

    def _build(self, count: int, in_python: bool = False) -> Scorer:
        """Build subjects with the current parameter values."""
        block = self.cohort.block(np.arange(count), 1, {})
        traces = np.zeros((len(self._steps), 1 + len(self.signals)))
        scorer = Scorer(block, self._steps, np.zeros(2, np.int64), np.zeros(count), traces)
        self._bound = None if in_python else self._loop.bind(scorer, self._trial)
        seed_streams(block, self.cohort.key, np.zeros(count, int))
        return scorer

    def _trial(self) -> str:
        """Score the first steps both ways, and say if the results differ."""
        totals = []
        for in_python in (False, True):
            scorer = self._build(1, in_python)
            scorer.span[:] = 0, self._trial_steps
            try:
                (self._bound.call if self._bound else scorer.score)(1)
            except Exception:  # a fit explains a compiled failure itself
                return "raising an error" if in_python else ""
            totals.append(scorer.totals[0])
        return "" if np.isclose(totals[0], totals[1], rtol=1e-7) else "the likelihood"

    def _ready(self, values: np.ndarray) -> Scorer:
        """Return a scorer whose first subjects have taken no step, with these values."""
        count, cohort = len(values), self.cohort
        if not self._loop.is_compiled or cohort.read_in_setup & cohort.variation.by_subject:
            self._values[:count] = values
            return self._build(count)
        if self._scorer is None:
            self._scorer = self._build(BATCH)
            records = self._scorer.block.subjects.records
            assert records is not None
            self._bytes = records.view(np.uint8).reshape(BATCH, -1)
            self._initial = self._bytes[0].copy()
            self._values[:] = marks = _MARK * np.arange(1, values.shape[1] + 1)
            table = cohort.variation.settings(
                cohort.variation.table(*np.zeros((2, 1), int))[1], {}
            ).values
            self._places, self._columns = np.nonzero(table.reshape(-1, 1) == marks)
            self._table = self._scorer.block.settings.values.reshape(BATCH, -1)
            self._values[:count] = values
        self._bytes[:count] = self._initial
        self._table[:count, self._places] = values[:, self._columns]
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
                    why = error
                    self._scorer, self._values[: len(values)] = None, values
                    scorer = self._build(len(values), in_python=True)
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
        """Return, for each step, the chance of the choice and then the `signals`."""
        scorer = self._score(session, values[None], len(session.steps))
        if scorer.block.subjects.value(0, ("choices", "counter")) > 1:
            raise InputError(
                f"architecture '{self.cohort.architecture}' draws random numbers itself, "
                "so it has no exact likelihood"
            )
        return scorer.traces[scorer.span[0] : scorer.span[1]].copy()
