"""Fit each subject, on whichever thread or worker is free."""

import threading
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from habitus.batch.pool import WorkerPool
from habitus.engine.loops import Engine, Mode
from habitus.fitting import search
from habitus.fitting.data import Session
from habitus.fitting.likelihood import Likelihood
from habitus.fitting.model import Free
from habitus.planning.plan import Plan

ROUNDS, SETTLED, LEAST_VARIANCE = 50, 0.01, 1e-3


class Order(NamedTuple):
    """One subject's first `steps`. `belief` is a start, and a prior's mean and variance."""

    architecture: str
    session: int
    steps: int
    has_priors: bool = False
    belief: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None


class Estimate(NamedTuple):
    """One subject's fit. With a `belief`, it has the variance of its logits and its evidence."""

    position: np.ndarray
    variance: Any = None
    log_evidence: float | None = None


class Fitter:
    """Fits sessions. A subject's starts depend on the seed and its name alone."""

    def __init__(
        self,
        plan: Plan,
        free: dict[str, list[Free]],
        sessions: Sequence[Session],
        engine: Engine,
        starts: int,
        has_latencies: bool,
    ) -> None:
        self.has_latencies = has_latencies
        self.plan, self.free, self.sessions, self.starts = plan, free, sessions, starts
        self.mode, self._own = Mode(engine), threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Fitter, (
            self.plan,
            self.free,
            self.sessions,
            self.mode.engine,
            self.starts,
            self.has_latencies,
        )

    def likelihood(self, architecture: str, session: Session) -> Likelihood:
        """Return this thread's likelihood for a session's group."""
        made: dict[object, Likelihood] = vars(self._own).setdefault("made", {})
        key = architecture, session.group, len(self.free[architecture])
        if key not in made:
            alike = [each for each in self.sessions if each.group == session.group]
            made[key] = Likelihood(
                self.plan,
                architecture,
                self.free[architecture],
                alike,
                self.mode,
                self.has_latencies,
            )
        return made[key]

    def do(self, order: Order, stop: threading.Event) -> Estimate:
        """Fit one subject."""
        session, free = self.sessions[order.session], self.free[order.architecture]
        likelihood = self.likelihood(order.architecture, session)
        low, high = search.values_at(free, np.array([[0.0], [1.0]]))

        def score(positions: np.ndarray) -> np.ndarray:
            if stop.is_set():
                raise KeyboardInterrupt
            return likelihood(
                session, np.minimum(low + positions * (high - low), high), order.steps
            )

        if order.belief is not None:
            mode, variance, evidence = search.laplace(score, *order.belief)
            return Estimate(special.expit(mode), variance, evidence)
        generator = np.random.default_rng([self.plan.seed, zlib.crc32(session.subject.encode())])
        goal = search.with_priors(score, free) if order.has_priors else score
        return Estimate(search.best_of(goal, free, self.starts, generator))

    def estimate(
        self, pool: WorkerPool, orders: list[Order], method: str, advance: Any
    ) -> tuple[list[Estimate], Any]:
        """Fit one architecture. A hierarchical fit also gives its logits' mean and variance."""
        found, first = [], (order._replace(has_priors=method == "map") for order in orders)
        for _, estimate in pool.in_order(self.do, first):
            found.append(estimate)
            advance(1)
        if method != "hierarchical":
            return found, None
        if not self.free[orders[0].architecture]:
            scores = (
                self.likelihood(o.architecture, s)(s, np.zeros((1, 0)), o.steps)
                for o, s in zip(orders, self.sessions, strict=True)
            )
            return [Estimate(np.zeros(0), None, score.item()) for score in scores], None
        # Expectation-maximisation (Huys et al. 2011), from the subjects' own fits.
        logits = special.logit(np.array([each.position for each in found]).clip(0.01, 0.99))
        mean, variance, before = logits.mean(axis=0), logits.var(axis=0) + 1, -np.inf
        for _ in range(ROUNDS):
            again = (
                o._replace(belief=(z, mean, variance)) for o, z in zip(orders, logits, strict=True)
            )
            found = [estimate for _, estimate in pool.in_order(self.do, again)]
            total = sum(each.log_evidence or 0.0 for each in found)
            if abs(total - before) < SETTLED * len(found) / 10:
                break
            logits, before = special.logit(np.array([each.position for each in found])), total
            mean = logits.mean(axis=0)
            variance = (
                logits.var(axis=0) + np.mean([each.variance for each in found], axis=0)
            ).clip(LEAST_VARIANCE)
        return found, (mean, variance)
