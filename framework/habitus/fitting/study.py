"""Fit several architectures to the same histories, and gather the tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from threadpoolctl import threadpool_limits

from habitus.batch.pool import WorkerPool
from habitus.contract.kinds import Controller
from habitus.engine.assembly import usual_signals
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Engine, Mode
from habitus.fitting import search, selection, tables
from habitus.fitting.data import History
from habitus.fitting.dataset import Dataset
from habitus.fitting.fitter import Estimate, Fitter, Order, Population, Z
from habitus.fitting.ledger import Ledger
from habitus.fitting.likelihood import Likelihood, Scoring, UntimedError, log_likelihood
from habitus.fitting.model import Choices, arrange, by_role
from habitus.fitting.outcome import Fit
from habitus.planning.resolve import plan_of
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError, notes
from habitus.support.progress import progress_bar

Find = Callable[[list[Order]], list[Estimate]]
PROBES = 12  # on each of eight subjects, for a parameter that seems to do nothing


class Fitting:
    """Architectures and data that are ready to be fitted."""

    def __init__(
        self, data: Dataset, choices: Choices, engine: Engine, starts: int, scoring: Scoring
    ) -> None:
        scenario, self.data, self.histories = data.scenario, data, data.histories
        self.holds_out = any(each.is_held_out.any() for each in self.histories)
        self.values: dict[str, np.ndarray] = {}  # once fitted, for the predictive checks
        choices.check(scenario.architectures)
        more = partial(by_role, has_latencies=scoring.has_latencies)
        arranged = {n: arrange(tree, choices, more) for n, tree in scenario.architectures.items()}
        built: dict[str, Controller] = {name: tree for name, (tree, _) in arranged.items()}
        self.free = {name: free for name, (_, free) in arranged.items()}
        self.scenario = Scenario(
            scenario.built(), architectures=built, subjects=1, claims=[], sweep={}
        )
        plan, signals = plan_of(self.scenario), list(scenario.spec.record)
        for name in built if not signals else ():
            cohort = Cohort(plan, name, self.histories[0].group, Mode("python"))
            signals += usual_signals(cohort.sample, cohort.group.seen)
        self.scenario = Scenario(self.scenario.built(), record=list(dict.fromkeys(signals)))
        plan = plan_of(self.scenario)
        self.fitter = Fitter(plan, self.free, self.histories, Mode(engine), scoring, starts)
        for name in built if scoring.has_latencies else ():
            self._try_latencies(name)
        for name in built:
            self._drop_idle(name)

    def _try_latencies(self, name: str) -> None:
        """Score the first latency in Python, so that nothing is compiled if it has no density."""
        fitter, free = self.fitter, self.free[name]
        history = next(each for each in self.histories if self._is_timed(each).any())
        trial = Likelihood(fitter.plan, name, free, [history], Mode("python"), fitter.scoring)
        steps = 1 + int(self._is_timed(history).argmax())
        trial.traces(history, np.array([each.start for each in free]), steps)

    def _is_timed(self, history: History) -> np.ndarray:
        return np.asarray(history.has_latency & self.fitter.scoring.has_latencies)

    def _drop_idle(self, name: str) -> None:
        """Leave out a parameter that changes no choice here. It would only raise the BIC."""
        free, generator = self.free[name], np.random.default_rng(0)
        moves = np.array([each.is_chosen for each in free], bool)
        land = search.Landscape(np.copy, free)  # only for its scale
        for probe in range(1 if self.fitter.mode.engine == "python" else PROBES):
            for history in self.histories[:: -(-len(self.histories) // 8)]:
                if moves.all():
                    return
                here, there = land.positions(generator.uniform(0.02, 0.98, (2, len(free))))
                here = land.positions(land.usual) if probe == 1 else here
                changed = np.where(np.eye(len(free), dtype=bool), there, here)[~moves]
                values = search.values_at(free, np.vstack([here, changed]))
                scores = self.fitter.likelihood(name, history)(history, values)
                moves[~moves] = abs(scores[1:] - scores[0]) > 1e-9
        if idle := [free[i] for i in np.flatnonzero(~moves)]:
            names = ", ".join(each.name for each in idle)
            notes.info(f"In '{name}', these change no choice, so they are not fitted: {names}")
            free[:] = [each for each in free if each not in idle]

    def run(
        self,
        pool: WorkerPool,
        method: str,
        ledger: Ledger,
        folds: Sequence[list[int]] = (),
        has_intervals: bool = True,
    ) -> Fit:
        """Fit every architecture to every history. `folds` are the subjects that are held out."""
        count, rows, steps, populations = len(self.histories), [], [], []
        if method == "hierarchical" and count - max(map(len, folds), default=0) < 2:
            raise InputError("a hierarchical fit needs at least two subjects")
        holds_out = self.holds_out
        passes = len(folds) if folds and method != "hierarchical" else 1 + (holds_out and not folds)
        places, doubts = self.data.columns(), []
        # The searches' small matrices only suffer from the linear algebra library's threads.
        with progress_bar("fit", len(self.free) * count * passes) as advance, threadpool_limits(1):
            find = partial(self.fitter.each, pool, ledger=ledger, advance=advance)
            for name, free in self.free.items():
                orders = [Order(name, (n,), has_priors=method == "map") for n in range(count)]
                found, population = self._estimate(pool, orders, method, has_intervals, find)
                self.values[name] = search.values_at(free, np.array([e.position for e in found]))
                own = []
                for n, traces in self._traces(pool, name, dict(enumerate(found))):
                    row, columns = self.subject(name, n, traces)
                    who = {"architecture": name, "subject": self.histories[n].subject}
                    own.append(row | tables.estimates(free, found[n]))
                    steps.append(pd.DataFrame(who | places[n] | columns))
                if holds_out:
                    tested = self._held_out(pool, orders, found, method, folds, find)
                    own = [row | tested[n] for n, row in enumerate(own)]
                rows += own
                doubts += self.cautions(name, self.values[name], [e.failure for e in found])
                if population is not None and free:
                    populations.append(self._population(name, population))
        fits, scoring = tables.in_order(pd.DataFrame(rows)), self.fitter.scoring
        return Fit(
            fits=fits,
            comparison=selection.comparison(fits, {n: len(free) for n, free in self.free.items()}),
            regressors=pd.concat(steps, ignore_index=True),
            measures=pd.DataFrame(),
            latencies=pd.DataFrame(),
            population=pd.concat(populations, ignore_index=True) if populations else pd.DataFrame(),
            doubts=doubts + tables.doubts(fits),
            scenario=self.scenario,
            free=self.free,
            settings={"method": method, "starts": self.fitter.starts}
            | ({"particles": scoring.particles} if "monte_carlo_error" in fits else {})
            | self.settings(),
        )

    def settings(self) -> dict[str, Any]:
        """Return those of a fit's settings that every method has."""
        return {"latencies": self.fitter.scoring.has_latencies, "missed_trials": self.data.missed}

    def _estimate(
        self, pool: WorkerPool, orders: list[Order], method: str, has_intervals: bool, find: Find
    ) -> tuple[list[Estimate], Population | None]:
        is_hierarchical = method == "hierarchical"
        alone = [o._replace(has_intervals=has_intervals and not is_hierarchical) for o in orders]
        found = find(alone)
        return self.fitter.together(pool, orders, found) if is_hierarchical else (found, None)

    def _traces(
        self, pool: WorkerPool, name: str, found: dict[int, Estimate]
    ) -> list[tuple[int, np.ndarray]]:
        orders = [(name, number, each.position) for number, each in found.items()]
        return [(order[1], traces) for order, traces in pool.in_order(self.fitter.trace, orders)]

    def subject(
        self, name: str, number: int, traces: np.ndarray
    ) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Return a subject's scores, and its regressors."""
        history, free = self.histories[number], self.free[name]
        group, is_timed = self.fitter.plan.groups[history.group], self._is_timed(history)
        row = tables.scores(name, history, group, traces, len(free), is_timed)
        if {each.label for each in self.histories} != {history.group}:
            row["group"] = history.label
        signals = self.fitter.likelihood(name, history).signals
        return row, tables.regressors(history, group, traces, signals, is_timed)

    def _held_out(
        self,
        pool: WorkerPool,
        orders: list[Order],
        own: list[Estimate],
        method: str,
        folds: Sequence[list[int]],
        find: Find,
    ) -> dict[int, dict[str, float]]:
        """Fit without the held-out steps or subjects, and return each subject's score on them."""
        fitter, name, every = self.fitter, orders[0].architecture, range(len(orders))
        others = [tuple(n for n in every if n not in fold) for fold in folds]
        found: dict[int, Estimate] = {}
        if not folds:
            training = [order._replace(is_training=True) for order in orders]
            found = dict(enumerate(self._estimate(pool, training, method, False, find)[0]))
        elif method == "hierarchical":
            for fold, rest in zip(folds, others, strict=True):
                known, new = (([orders[n] for n in s], [own[n] for n in s]) for s in (rest, fold))
                population = fitter.together(pool, *known)[1]
                found |= zip(fold, fitter.under(pool, *new, population), strict=True)
        else:
            pooled = find([orders[0]._replace(subjects=s) for s in others])
            found = {n: each for fold, each in zip(folds, pooled, strict=True) for n in fold}
        tested = {}
        for number, traces in self._traces(pool, name, found):
            history, evidence = self.histories[number], found[number].log_evidence
            total, error = log_likelihood(traces, history.is_held_out & ~history.is_forced)
            chosen = tables.is_choice(history, fitter.plan.groups[history.group])
            tested[number] = {
                "held_out": evidence if folds and evidence is not None else total,
                "held_out_choices": int((chosen & history.is_held_out).sum()),
            } | ({"held_out_error": error} if len(traces) > 1 else {})
        return tested

    def cautions(self, name: str, values: np.ndarray, failures: list[str]) -> list[str]:
        """Return what the plugins have to say, and where the model broke down, for each or all."""
        pairs = zip(self.histories, values, strict=True)
        said = Counter(m for h, v in pairs for m in self.fitter.likelihood(name, h).cautions(h, v))
        lines = [f"In '{name}', {text} ({n} of {len(self.histories)})." for text, n in said.items()]
        for failure in [each for each in failures if each][:1]:
            cause = "values at which its weights overflow or are not valid were ruled out"
            count = f" ({sum(map(bool, failures))} of {len(values)})" * (
                len(failures) == len(values)
            )
            lines.append(f"In '{name}', {cause}, such as {failure}{count}.")
        return lines

    def _population(self, name: str, population: Population) -> pd.DataFrame:
        free, parts = self.free[name], []
        for group, mean in population.means.items():
            logits = np.vstack([mean, mean + Z * np.sqrt(population.variance)])
            median, low, high = search.values_at(free, special.expit(logits))
            keys = {"architecture": name, "parameter": [each.name for each in free]}
            table = pd.DataFrame(keys).assign(median=median, low=low, high=high)
            parts.append(table.assign(group=group) if len(population.means) > 1 else table)
        return pd.concat(parts)


def fit_data(
    data: Dataset,
    latencies: bool | None,
    prepare: Callable[[bool], Fitting],
    run: Callable[[Fitting], Fit],
    tell: Callable[[str], None],
) -> tuple[Fitting, Fit]:
    """Prepare and run a fit. By default, latencies count if all architectures can score them."""
    has_any = any(each.has_latency.any() for each in data.histories)
    if latencies and not has_any:
        cause = "there is no latency to score; --map takes it from another heading"
        raise InputError(cause, origin=str(data.sheet.path))
    if has_any and latencies is not False:
        try:
            return (fitting := prepare(True)), run(fitting)
        except UntimedError as error:
            if latencies:
                raise
            tell(f"Only choices are scored, because {error}.")
    return (fitting := prepare(False)), run(fitting)
