"""Fit each subject, on whichever thread or worker is free."""

import threading
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from habitus.batch.pool import WorkerPool
from habitus.engine.loops import Mode
from habitus.fitting import intervals, search
from habitus.fitting.data import History
from habitus.fitting.laplace import laplace
from habitus.fitting.ledger import Ledger
from habitus.fitting.likelihood import Likelihood, Scoring
from habitus.fitting.model import Free
from habitus.planning.plan import Plan
from habitus.support.errors import InputError

ROUNDS, SETTLED, LEAST_VARIANCE = 50, 0.01, 1e-3
Z = np.asarray(stats.norm.ppf([[0.025], [0.975]]))


class Population(NamedTuple):
    """The logits of the positions: their mean in each group of the data, and their variance."""

    means: dict[str, np.ndarray]
    variance: np.ndarray

    def belief(self, group: str) -> tuple[np.ndarray, np.ndarray]:
        """Return a subject's prior. A group that was not fitted has the others' mean."""
        overall: np.ndarray = np.array(list(self.means.values())).mean(axis=0)
        return self.means.get(group, overall), self.variance


class Order(NamedTuple):
    """One set of parameters to find, for one subject or for several together.

    Attributes:
        is_training: Whether held-out steps are left out.
        has_intervals: Whether those are wanted.
        belief: For Laplace's approximation: a start, and a population's mean and variance.
    """

    architecture: str
    subjects: tuple[int, ...]
    is_training: bool = False
    has_intervals: bool = False
    has_priors: bool = False
    belief: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None


class Estimate(NamedTuple):
    """One fit.

    Attributes:
        interval: The lowest and the highest position of each parameter.
        agreeing: How many searches reached this peak, if several were made.
        variance: With `log_evidence`, what Laplace's approximation gives.
        failure: Values that were tried, if any, at which the model's weights were not valid.
    """

    position: np.ndarray
    interval: Any = None
    agreeing: int | None = None
    variance: Any = None
    log_evidence: float | None = None
    failure: str = ""


@dataclass(eq=False)
class Fitter:
    """Fits histories. A subject's searches depend on the seed and its name alone."""

    plan: Plan
    free: dict[str, list[Free]]
    histories: Sequence[History]
    mode: Mode
    scoring: Scoring
    starts: int
    _own: threading.local = field(default_factory=threading.local)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fitter, (self.plan, self.free, self.histories, self.mode, self.scoring, self.starts)

    def likelihood(self, architecture: str, history: History) -> Likelihood:
        """Return this thread's likelihood for a history's group."""
        made: dict[object, Likelihood] = vars(self._own).setdefault("made", {})
        free = self.free[architecture]
        if (key := (architecture, history.group, len(free))) not in made:
            made[key] = self.new_likelihood(architecture, history.group)
        return made[key]

    def new_likelihood(self, architecture: str, group: str) -> Likelihood:
        """Build a likelihood for the histories of one of the scenario's groups."""
        free, alike = self.free[architecture], [h for h in self.histories if h.group == group]
        return Likelihood(self.plan, architecture, free, alike, self.mode, self.scoring)

    def do(self, order: Order, stop: threading.Event) -> Estimate:
        """Find one set of parameters."""
        free, histories = self.free[order.architecture], [self.histories[n] for n in order.subjects]
        pairs = [(self.likelihood(order.architecture, each), each) for each in histories]
        low, high = search.values_at(free, np.array([[0.0], [1.0]]))

        def score(positions: np.ndarray) -> np.ndarray:
            if stop.is_set():
                raise KeyboardInterrupt
            values = np.minimum(low + positions * (high - low), high)
            return np.asarray(sum(own(each, values, order.is_training) for own, each in pairs))

        if not free:
            evidence = score(np.zeros((1, 0))).item() if order.belief else None
            return Estimate(np.zeros(0), np.zeros((2, 0)), None, np.zeros(0), evidence)
        for likelihood, _ in pairs:
            likelihood.has_drawn, likelihood.failure = False, ""
        if order.belief is not None:
            mode, variance, evidence = laplace(score, *order.belief)
            interval = special.expit(mode + Z * np.sqrt(variance))
            if pairs[0][0].has_drawn:
                raise InputError(
                    f"architecture '{order.architecture}' draws random numbers itself, so its "
                    "likelihood is too rough for a hierarchical fit. Use --method bayes or map"
                )
            return Estimate(
                special.expit(mode), interval, None, variance, evidence, pairs[0][0].failure
            )
        names = (zlib.crc32(each.subject.encode()) for each in histories)
        generator = np.random.default_rng([self.plan.seed, *names])
        land = search.Landscape(
            search.with_priors(score, free) if order.has_priors else score, free
        )
        heights = search.explore(land, self.starts, generator, lambda: pairs[0][0].has_drawn)
        interval = None
        if order.has_intervals:
            values = search.values_at(free, land.positions(land.best))
            interval = intervals.profile(land, generator, pairs[0][0].noise(histories[0], values))
        agreeing = sum(height > land.height - search.SAME for height in heights)
        found = Estimate(land.positions(land.best), interval, agreeing if heights else None)
        return found._replace(failure=pairs[0][0].failure)

    def trace(self, order: tuple[str, int, np.ndarray], stop: threading.Event) -> np.ndarray:
        """Return the traces of an architecture on one subject, at a position."""
        name, number, position = order
        history, values = self.histories[number], search.values_at(self.free[name], position)
        return self.likelihood(name, history).traces(history, values)

    def each(
        self,
        pool: WorkerPool,
        orders: list[Order],
        ledger: Ledger,
        advance: Callable[[float], None],
    ) -> list[Estimate]:
        """Do those of some searches that are not in the ledger."""
        keys = {order: repr((order, self.scoring)) for order in orders}
        found = {
            order: Estimate._make(np.array(v) if isinstance(v, list) else v for v in ledger[key])
            for order, key in keys.items()
            if key in ledger
        }
        advance(sum(len(order.subjects) for order in found))
        for order, estimate in pool.in_order(self.do, [o for o in orders if o not in found]):
            found[order] = estimate
            ledger.keep(keys[order], estimate)
            advance(len(order.subjects))
        return [found[order] for order in orders]

    def _label(self, order: Order) -> str:
        return self.histories[order.subjects[0]].label

    def under(
        self, pool: WorkerPool, orders: list[Order], own: list[Estimate], population: Population
    ) -> list[Estimate]:
        """Fit subjects as members of a population, starting from their own estimates."""
        logits = (special.logit(each.position.clip(1e-5, 1 - 1e-5)) for each in own)
        beliefs = (population.belief(self._label(order)) for order in orders)
        again = [
            order._replace(belief=(z, *belief))
            for order, z, belief in zip(orders, logits, beliefs, strict=True)
        ]
        return [estimate for _, estimate in pool.in_order(self.do, again)]

    def together(
        self, pool: WorkerPool, orders: list[Order], found: list[Estimate]
    ) -> tuple[list[Estimate], Population]:
        """Fit subjects and their population by expectation-maximisation (Huys et al. 2011)."""
        found = [each._replace(position=each.position.clip(0.01, 0.99)) for each in found]
        labels, before = np.array(list(map(self._label, orders)), object), -np.inf

        def maximised(within: np.ndarray | float) -> Population:
            logits = special.logit(np.array([each.position for each in found]))
            means = {label: logits[labels == label].mean(axis=0) for label in dict.fromkeys(labels)}
            between = (logits - [means[label] for label in labels]).var(axis=0)
            return Population(means, (between + within).clip(LEAST_VARIANCE))

        population = maximised(1.0)
        for _ in range(ROUNDS):
            found = self.under(pool, orders, found, population)
            total = sum(each.log_evidence or 0.0 for each in found)
            if abs(total - before) < SETTLED * len(found) / 10:
                break
            population, before = maximised(np.mean([e.variance for e in found], axis=0)), total
        return found, population
