"""Fit several architectures to the same sessions, and gather the tables."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from habitus.batch.pool import WorkerPool
from habitus.contract.kinds import Controller
from habitus.engine.assembly import usual_signals
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Engine, Mode
from habitus.fitting import predictive, search, selection
from habitus.fitting.data import ACTION, PHASE, STATE, Session
from habitus.fitting.fitter import Fitter, Order
from habitus.fitting.model import Choices, arrange
from habitus.fitting.outcome import Fit
from habitus.fitting.scorer import FLOOR
from habitus.planning.resolve import plan_of
from habitus.running.run import Run
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError, notes
from habitus.support.progress import progress_bar

ON_BOUND, SIMULATED = 1e-4, 50


class Fitting:
    """Architectures and sessions that are ready to be fitted."""

    def __init__(
        self,
        scenario: Scenario,
        sessions: list[Session],
        choices: Choices,
        engine: Engine,
        starts: int,
        has_latencies: bool = False,
    ) -> None:
        choices.check(scenario.architectures)
        arranged = {name: arrange(tree, choices) for name, tree in scenario.architectures.items()}
        built: dict[str, Controller] = {name: tree for name, (tree, _) in arranged.items()}
        self.free = {name: free for name, (_, free) in arranged.items()}
        self.scenario = Scenario(
            scenario.built(), architectures=built, subjects=1, claims=[], sweep={}
        )
        plan, signals = plan_of(self.scenario), list(scenario.spec.record)
        for name in built if not signals else ():
            cohort = Cohort(plan, name, sessions[0].group, Mode("python"))
            signals += usual_signals(cohort.sample, cohort.group.seen)
        self.scenario = Scenario(self.scenario.built(), record=list(dict.fromkeys(signals)))
        self.sessions, self.engine = sessions, engine
        self.fitter = Fitter(
            plan_of(self.scenario), self.free, sessions, engine, starts, has_latencies
        )
        for name in built:
            self._drop_idle(name)

    def _drop_idle(self, name: str) -> None:
        """Leave out a parameter that changes no choice here. It would only raise the BIC."""
        free = self.free[name]
        moves = np.zeros(len(free), bool)
        generator = np.random.default_rng(0)
        for session in self.sessions[:: -(-len(self.sessions) // 8)]:
            likelihood = self.fitter.likelihood(name, session)
            likelihood.trace(session, np.array([each.start for each in free]))
            for _ in range(1 if self.engine == "python" else 4):
                here, there = generator.uniform(0.02, 0.98, (2, len(free)))
                positions = np.vstack([here, np.where(np.eye(len(free), dtype=bool), there, here)])
                scores = likelihood(session, search.values_at(free, positions))
                moves |= abs(scores[1:] - scores[0]) > 1e-9
        idle = [free[i] for i in np.flatnonzero(~moves) if not free[i].is_chosen]
        if idle:
            names = ", ".join(each.name for each in idle)
            notes.info(f"In '{name}', these change no choice, so they are not fitted: {names}")
            free[:] = [each for each in free if each not in idle]

    def run(
        self, pool: WorkerPool, method: str, held_out: float = 0.0, simulate: bool = True
    ) -> Fit:
        """Fit every architecture to every session."""
        rows, traces, populations, checks = [], [], [], []
        if method == "hierarchical" and len(self.sessions) < 2:
            raise InputError("a hierarchical fit needs at least two subjects")
        total, fitted = len(self.free) * len(self.sessions) * (1 + bool(held_out)), 1 - held_out
        with progress_bar("fit", total) as advance:
            estimate = partial(self.fitter.estimate, pool, method=method, advance=advance)
            for name, free in self.free.items():
                orders = [Order(name, i, len(s.steps)) for i, s in enumerate(self.sessions)]
                found, belief = estimate(orders)
                values = np.array([search.values_at(free, each.position) for each in found])
                own = list(map(partial(self._row, name), self.sessions, values, found))
                if held_out:
                    early = [o._replace(steps=max(1, round(o.steps * fitted))) for o in orders]
                    for (row, _), order, each in zip(own, early, estimate(early)[0], strict=True):
                        row["held_out"] = self._held_out(order, each.position)
                rows += [row for row, _ in own]
                traces += [trace for _, trace in own]
                if belief is not None:
                    spread = special.expit(belief[0] + np.outer([0, -1, 1], np.sqrt(belief[1])))
                    median, low, high = search.values_at(free, spread)
                    keys = {"architecture": name, "parameter": [f.name for f in free]}
                    populations.append(pd.DataFrame(keys).assign(median=median, low=low, high=high))
                if simulate and self.scenario.measures:
                    checks.append(self._simulated(pool, name, values))
        fits = pd.DataFrame(rows)
        extras = [name for name in ("log_evidence", "held_out", "on_bound") if name in fits]
        fits = fits[[*fits.columns.drop(extras), *extras]]
        if checks:
            checks.insert(0, predictive.observed(self.fitter.plan, self.sessions))
        return Fit(
            fits=fits,
            comparison=selection.comparison(fits, {n: len(free) for n, free in self.free.items()}),
            regressors=pd.concat(traces, ignore_index=True),
            measures=predictive.summary(pd.concat(checks)) if checks else pd.DataFrame(),
            population=pd.concat(populations, ignore_index=True) if populations else pd.DataFrame(),
            scenario=self.scenario,
            free=self.free,
            settings={"method": method, "starts": self.fitter.starts, "held_out": held_out}
            | {"latencies": self.fitter.has_latencies}
            | {"missed_trials": sum(session.missed for session in self.sessions)},
        )

    def _held_out(self, order: Order, position: np.ndarray) -> float:
        """Return the log likelihood of the steps after those that were fitted."""
        name, session = order.architecture, self.sessions[order.session]
        values = search.values_at(self.free[name], position)
        chances = self.fitter.likelihood(name, session).trace(session, values)[order.steps :, :2]
        return float(np.log(np.nanprod(chances, axis=1).clip(FLOOR)).sum())

    def _row(
        self, name: str, session: Session, values: np.ndarray, estimate: Any
    ) -> tuple[dict[str, Any], pd.DataFrame]:
        """Return a subject's row of the fits, and its regressors."""
        likelihood, free = self.fitter.likelihood(name, session), self.free[name]
        trace, group = likelihood.trace(session, values), likelihood.cohort.group
        phase, state, action = session.steps[:, [PHASE, STATE, ACTION]].T
        joint, is_timed = np.nanprod(trace[:, :2], axis=1), ~np.isnan(trace[:, 1])
        if (joint == 0).any():
            step = int((joint == 0).argmax())
            raise InputError(
                f"architecture '{name}' rules out step {step} of subject {session.subject} "
                "at its best parameters. Give it a lapse rate above 0"
            )
        offered = np.array([each.tables.available.sum(axis=1) for each in group.phases])
        total, is_choice = float(np.log(joint).sum()), offered[phase, state] > 1
        row: dict[str, Any] = {"architecture": name, "subject": session.subject}
        row |= {"log_likelihood": total, "choices": int(is_choice.sum())}
        row["aic"] = 2 * len(free) - 2 * total
        row["bic"] = len(free) * math.log(max((is_choice | is_timed).sum(), 1)) - 2 * total
        row |= {n: value for each, value in zip(free, values, strict=True) for n in each.names}
        margins = np.minimum(estimate.position, 1 - estimate.position)
        row["on_bound"] = " ".join(free[i].name for i in np.flatnonzero(margins < ON_BOUND))
        if estimate.log_evidence is not None:
            row["log_evidence"] = estimate.log_evidence
        columns = {"architecture": name, "subject": session.subject, "trial": session.trial}
        columns["phase"] = np.array(group.labels, object)[phase]
        columns["state"] = np.array(group.labels_of["state"], object)[state]
        columns["action"] = np.array(group.labels_of["action"], object)[action]
        columns |= dict(
            zip(["probability", "latency_density", *likelihood.signals], trace.T, strict=True)
        )
        if not self.fitter.has_latencies:
            del columns["latency_density"]
        return row, pd.DataFrame(columns)

    def _simulated(self, pool: WorkerPool, name: str, values: np.ndarray) -> pd.DataFrame:
        """Return each fitted subject's measures, as means over its simulations."""
        repeats = 2 if self.engine == "python" else SIMULATED
        sweep = predictive.at_values(self.scenario, name, self.free[name], values, repeats)
        table = Run(sweep, pool, 0, self.engine, is_part=True).in_memory().subjects
        if "point" in table:
            groups = np.array([session.group for session in self.sessions])
            table = table[table["group"] == groups[table["point"]]]
        keys = [key for key in ("point", "group", "phase", "measure") if key in table]
        return table.groupby(keys, sort=False)[["value"]].mean().reset_index().assign(source=name)
