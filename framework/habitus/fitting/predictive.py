"""Set a scenario's measures of the data beside those of the fitted models, simulated."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from habitus.batch.pool import WorkerPool
from habitus.compiling import Table
from habitus.contract.declarations import parameter
from habitus.contract.kinds import Measure
from habitus.contract.messages import Event, Space
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Engine, Loop, Mode
from habitus.engine.population import seed_streams
from habitus.fitting import watcher
from habitus.fitting.data import History
from habitus.fitting.dataset import Dataset
from habitus.fitting.fitter import Z
from habitus.fitting.follower import Candidates, run_once, step_columns
from habitus.fitting.model import Free
from habitus.fitting.replayer import Lenders, Replayer, can_replay, first_lenders
from habitus.planning.resolve import plan_of
from habitus.running.run import Run
from habitus.scenario.scenario import Scenario
from habitus.support.errors import RunError, notes

OBSERVED = "observed"
MOST_RUNS, ENOUGH_STEPS = 50, 25_000  # of each subject's simulations
FEWEST_DRAWS, STEPS_FOR_DRAWS = 25, 2_000_000  # of repetitions of the whole experiment
KEYS = ["source", "group", "phase", "measure", "bin"]
QUANTILES = {
    f"latency {share} {step}": (share, step)
    for step, share in product(("first", "later"), (0.1, 0.3, 0.5, 0.7, 0.9))
}
FIELDS = "phase state action next_state outcomes reward latency duration habit ends_trial"


class LatencyQuantile(Measure):
    """A quantile of the latencies of trials' first steps, or of their later ones."""

    share: float = parameter(0.5, low=0.0, high=1.0)
    is_first: bool = parameter(True)

    def setup(self, space: Space) -> None:
        """Start before a trial."""
        self.is_opening = True

    def observe(self, event: Event) -> float:
        """Return the latency of a step of the right sort."""
        counts = (self.is_opening or event.step == 0) == self.is_first
        self.is_opening = event.ends_trial
        return event.latency if counts else math.nan

    def summarise(self, observations: np.ndarray) -> float:
        """Take the quantile."""
        return float(np.quantile(observations, self.share))


def at_values(
    scenario: Scenario, name: str, free: Sequence[Free], values: np.ndarray, subjects: int
) -> Scenario:
    """Return a sweep of one architecture, with a point for each row of values."""
    table = {
        f"architectures.{name}.{n}": values[:, i] for i, each in enumerate(free) for n in each.names
    }
    sweep = {"table": pd.DataFrame(table), "own_luck": True} if free else {}
    return Scenario(scenario.built(), subjects=subjects, claims=[], record=[], sweep=sweep).changed(
        architectures=[name]
    )


class Checker:
    """Measures the data, and the fitted models in the same trials.

    Args:
        draws: How many draws of a posterior the values will have, or 0 if they are estimates.

    Attributes:
        doubts: Why any model could not be simulated. Its fits still stand.
    """

    def __init__(
        self,
        scenario: Scenario,
        data: Dataset,
        engine: Engine,
        has_latencies: bool = False,
        draws: int = 0,
    ) -> None:
        quantiles = {
            name: LatencyQuantile(share=share, is_first=step == "first")
            for name, (share, step) in QUANTILES.items()
            if has_latencies
        }
        draft = scenario.built()
        self.scenario = Scenario(draft, record=[], measures=draft.data["measures"] | quantiles)
        self.plan, self.data = plan_of(self.scenario), data
        self.mode = Mode("quick" if engine == "compiled" else engine)
        self.cohorts, self.doubts = {}, list[str]()
        self._draws = min(
            draws, max(FEWEST_DRAWS, STEPS_FOR_DRAWS // sum(map(len, data.histories)))
        )
        self._steps = sum(len(each) * self._runs(each) for each in data.histories)
        self._lenders = first_lenders(data.histories) if data.borrows else []
        for group in self.plan.groups:
            cohort = self.cohorts[group] = Cohort(
                self.plan, next(iter(scenario.architectures)), group, self.mode
            )
            cohort.measuring = Loop("watch", "the measures", self.mode)
            cohort.measuring.work = self._steps * len(scenario.architectures)

    def _runs(self, history: History) -> int:
        """Return how often to simulate a subject."""
        enough = int(np.clip(ENOUGH_STEPS // len(history), 5, MOST_RUNS))
        return self._draws or (2 if self.mode.engine == "python" else enough)

    def _rows(self, history: History, events: watcher.Events) -> pd.DataFrame:
        *keys, values = zip(
            *watcher.measure(self.cohorts[history.group], history, events), strict=True
        )
        runs = len(values[0])
        table = pd.DataFrame(
            {n: np.repeat(own, runs) for n, own in zip(KEYS[2:], keys, strict=True)}
        )
        table = table.assign(run=np.tile(np.arange(runs), len(values)), value=np.ravel(values))
        return table.assign(subject=history.subject, group=history.label)

    def _recorded(self, history: History) -> dict[str, np.ndarray]:
        """Return a history as events."""
        fields = {
            n: getattr(history, n) for n in ("phase", "state", "action", "latency", "variables")
        }
        fields["outcomes"], fields["habit"] = history.amounts, np.full(len(history), np.nan)
        fields["signals"] = np.full((len(history), len(self.plan.signals)), np.nan)
        parts = []
        for number, phase in enumerate(self.plan.groups[history.group].phases):
            task, own = phase.tables, history.phase == number
            edges, waits = history.edge[own], 0.0 if task.clocked else history.latency[own]
            duration, reward = (
                task.dwell[history.state[own]] + waits,
                history.amounts[own] @ phase.utilities,
            )
            parts.append((task.target[edges], task.ends_trial[edges], duration, reward))
        names = ("next_state", "ends_trial", "duration", "reward")
        return fields | dict(zip(names, map(np.concatenate, zip(*parts, strict=True)), strict=True))

    def observed(self) -> pd.DataFrame:
        """Return each subject's own value of each measure, by phase and bin."""
        table = pd.concat(
            self._rows(each, {name: own[None] for name, own in self._recorded(each).items()})
            for each in self.data.histories
        )
        by_measure = table.groupby("measure", sort=False)["value"].count()
        if empty := [name for name in by_measure.index[by_measure == 0] if name not in QUANTILES]:
            notes.warning(
                f"The data give no value for these measures: {'; '.join(empty)}. Either no step "
                "is of the sort that they count, or they need latencies or a model's own numbers."
            )
        return table

    def _replayed(
        self, candidates: Candidates, loop: Loop, history: History, values: np.ndarray
    ) -> pd.DataFrame:
        """Return the measures of a model in one subject's own trials."""
        cohort, count = candidates.cohort, len(history)
        runs = self._runs(history)
        columns, true = step_columns([history]), cohort.group.true
        columns["opens"] = (
            np.append(True, self._recorded(history)["ends_trial"][:-1]) | columns["begins"]
        )
        steps = Table(**columns, block=history.block, next=np.append(history.state[1:], -1))
        lenders = None
        if self.data.borrows:
            lenders = Lenders.of(history, self._lenders, true.states, true.actions)

        def build() -> Replayer:
            sets = values[:runs] if self._draws else np.tile(values, (runs, 1, 1))
            parts = candidates.build(sets, self.data.resets, runs * count)
            return Replayer(*parts, steps, lenders)

        def fill(replayer: Replayer) -> None:
            seed_streams(replayer.block, (*cohort.table.key, history.subject), np.arange(runs))

        pool = run_once(loop, build, fill, count).block.events
        fields = {name: pool.get(name) for name in (*FIELDS.split(), "variables", "signals")}
        fields["signals"] = fields["signals"][:, : len(self.plan.signals)]
        events = {n: own.reshape(runs, count, *own.shape[1:]) for n, own in fields.items()}
        return self._rows(history, events)

    def _run(
        self, pool: WorkerPool, name: str, free: Sequence[Free], values: np.ndarray
    ) -> pd.DataFrame:
        """Return the measures of the scenario itself, simulated with each subject's values."""
        runs, engine = 2 if self.mode.engine == "python" else MOST_RUNS, self.mode.engine
        if draws := self._draws * bool(free):  # with none free there is no sweep, and no interval
            runs, values = 1, values[:, :draws, 0].reshape(len(values) * draws, len(free))
        sweep = at_values(self.scenario, name, free, values, runs)
        result = Run(sweep, pool, 0, engine, is_part=True).in_memory()
        keys = [key for key in ("point", "group", "phase", "measure") if key in result.subjects]
        whole = result.subjects.groupby(keys, sort=False)[["value"]].mean().reset_index()
        curves = result.measures[result.measures["measure"].isin(self.plan.bins)]
        table = pd.concat([whole, curves[[*keys, "bin"]].assign(value=curves["mean"])])
        each_run = product(self.data.histories, range(draws or 1))
        who = [(n, h.group, h.subject, h.label, run) for n, (h, run) in enumerate(each_run)]
        subjects = pd.DataFrame(who, columns=["point", "group", "subject", "label", "run"])
        return table.merge(subjects).assign(group=lambda rows: rows["label"])

    def simulated(
        self, pool: WorkerPool, name: str, free: Sequence[Free], values: np.ndarray
    ) -> pd.DataFrame:
        """Return each fitted subject's measures, by run."""
        histories, groups = self.data.histories, self.plan.groups
        if all(can_replay(each, groups[each.group], self.data.borrows) for each in histories):
            loops = {group: Loop("replay", f"architecture '{name}'", self.mode) for group in groups}
            makers = {g: Candidates(self.plan, name, g, free, self.mode) for g in groups}
            for group, loop in loops.items():
                loop.work = self._steps * makers[group].cohort.size
            pairs = zip(histories, values, strict=True)
            return pd.concat(
                self._replayed(makers[h.group], loops[h.group], h, v) for h, v in pairs
            )
        if self.data.resets or any(h.is_forced.any() or h.condition.any() for h in histories):
            raise RunError(
                "trials of this task cannot be replayed, and its scenario has no resets, forced "
                "choices or conditions to match those of the data"
            )
        return self._run(pool, name, free, values)

    def _over_subjects(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Average the subjects. For a posterior, add where 95% of repetitions would fall."""

        def grouped(table: pd.DataFrame, *more: str) -> Any:
            return table.groupby([*KEYS, *more], sort=False, dropna=False)["value"]

        table = grouped(grouped(rows, "subject").mean().reset_index()).agg(
            mean="mean", sem="sem", n="count"
        )
        if self._draws:
            reach = Z[1, 0] * grouped(grouped(rows, "run").mean().reset_index()).std().to_numpy()
            table = table.assign(low=table["mean"] - reach, high=table["mean"] + reach)
        return pd.DataFrame(table.reset_index())

    def tables(
        self, pool: WorkerPool, free: Mapping[str, list[Free]], values: Mapping[str, np.ndarray]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the measures and the latencies' quantiles: means over subjects, by source."""
        if not self.plan.measures:
            return pd.DataFrame(), pd.DataFrame()
        parts = [self.observed().assign(source=OBSERVED)]
        for name, own in free.items():
            try:
                parts.append(self.simulated(pool, name, own, values[name]).assign(source=name))
            except RunError as error:
                self.doubts.append(f"'{name}' has no predictive check: {error}")
        table = self._over_subjects(pd.concat(parts))
        is_quantile = table["measure"].isin(QUANTILES.keys() - self.data.scenario.measures.keys())
        measures, times = table[~is_quantile], table[is_quantile & (table["n"] > 0)]
        named = pd.DataFrame(
            [QUANTILES[n] for n in times["measure"]], times.index, ["quantile", "step"]
        )
        times = pd.concat([times[KEYS[:3]], named, times.drop(columns=KEYS)], axis=1)
        times = times[times["step"].isin(times.loc[times["source"] == OBSERVED, "step"])]
        measures = measures if self.plan.bins else measures.drop(columns="bin")
        return measures.reset_index(drop=True), times.reset_index(drop=True)
