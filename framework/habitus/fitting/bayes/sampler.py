"""Run chains in rounds, on whichever threads or workers are free, until their draws are good."""

import threading
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from habitus.batch.pool import WorkerPool
from habitus.fitting.bayes.chains import Chains
from habitus.fitting.bayes.dice import Dice
from habitus.fitting.bayes.draws import Draws
from habitus.fitting.bayes.population import Population
from habitus.fitting.bayes.record import Record
from habitus.fitting.bayes.tuning import Tuning
from habitus.fitting.fitter import Fitter
from habitus.fitting.ledger import Ledger
from habitus.fitting.likelihood import Likelihood
from habitus.support.errors import InputError, at_least, notes
from habitus.support.progress import progress_bar

WALK, WARM_UP = 20, 250  # iterations with no tuning, and the fewest that are thrown away
GROWTH = 1.3  # of the iterations, from one round's tuning to the next
LEG = 100  # the most iterations in one piece of work
MOST_CHAINS, MOST_ESS = 256, 100_000


@dataclass(frozen=True)
class Sampling:
    """How many chains, the effective sample size to reach, and each chain's most iterations."""

    chains: int = 8
    ess: int = 400
    iterations: int = 10_000

    def __post_init__(self) -> None:
        at_least("iterations", self.iterations, 5 * WALK)
        chains, ess = at_least("chains", self.chains, 2), at_least("ess", self.ess, 1)
        if chains > MOST_CHAINS or ess > MOST_ESS:
            raise InputError(f"there may be {MOST_CHAINS} chains, and an ess of {MOST_ESS:,}")

    @property
    def draws(self) -> int:
        """How many each chain gives in the end, if the iterations allow."""
        wanted = max(500, 5 * self.ess // self.chains)
        return min(wanted, self.iterations - warm_up(self.iterations))


def warm_up(iterations: int) -> int:
    """Return how many of a chain's first iterations are thrown away."""
    return max(min(WARM_UP, iterations * 3 // 4), iterations // 6)


class Leg(NamedTuple):
    """Some iterations of some chains. Without a `tuning` they only walk; without `now`, start."""

    chains: range
    iterations: range
    now: Draws | None
    tuning: Tuning | None
    thinning: int


class Sample(NamedTuple):
    """The draws, how many iterations they took, and any values at which the model broke down."""

    draws: Draws
    iterations: int
    failure: str


@dataclass(eq=False)
class Sampler:
    """One architecture's posterior. With `is_training`, held-out steps are left out."""

    fitter: Fitter
    architecture: str
    model: Population
    sampling: Sampling
    is_training: bool = False
    _made: dict[tuple[range, str], Likelihood] = field(default_factory=dict)

    def __reduce__(self) -> tuple[object, ...]:
        parts = self.fitter, self.architecture, self.model, self.sampling, self.is_training
        return Sampler, parts

    def _key(self, iteration: int) -> list[int]:
        return [self.fitter.plan.seed, zlib.crc32(self.architecture.encode()), iteration]

    def _likelihoods(self, team: range) -> Iterator[tuple[Likelihood, list[int]]]:
        """Yield a team's own likelihood for each of the scenario's groups, with its subjects."""
        groups = [history.group for history in self.fitter.histories]
        for group in dict.fromkeys(groups):
            if (team, group) not in self._made:
                self._made[team, group] = self.fitter.new_likelihood(self.architecture, group)
            yield self._made[team, group], [n for n, own in enumerate(groups) if own == group]

    def score(
        self, coefficients: np.ndarray, runs: np.ndarray, team: range = range(0)
    ) -> np.ndarray:
        """Return log likelihoods, by chain or draw and by subject."""
        values, scores = self.model.values(coefficients), np.empty(runs.shape)
        for likelihood, own in self._likelihoods(team):
            histories = [self.fitter.histories[n] for n in own]
            sets = values[:, own].swapaxes(0, 1)
            scores[:, own] = likelihood.each(histories, sets, self.is_training, runs[:, own].T).T
        return scores

    def do(self, leg: Leg, stop: threading.Event) -> tuple[Draws, list[Draws], str]:
        """Return the chains' new state, their draws, and where the model broke down."""
        model, tuning, key = self.model, leg.tuning, self._key(leg.iterations.start)

        def score(coefficients: np.ndarray, runs: np.ndarray) -> np.ndarray:
            if stop.is_set():
                raise KeyboardInterrupt
            return self.score(coefficients, runs, leg.chains)

        parts = model, score, Dice([*key, 1], leg.chains)
        chains = Chains.started(*parts) if leg.now is None else Chains(*parts, leg.now.at(...))
        turns, draws = np.random.default_rng([*key, 2]), []
        for iteration in leg.iterations:
            if tuning is None:
                for coefficient in range(len(model.coefficient_owner)):
                    chains.walk(coefficient)
            else:
                chains.step(tuning)
                chains.draw_population()
                if blocks := tuning.next_blocks(turns):
                    chains.carry(tuning, blocks)
                else:
                    chains.shift(tuning)
                chains.jump(tuning)
            if iteration % leg.thinning == 0:
                draws.append(chains.now.at(slice(None), None))
            chains.draw_population()
        return chains.now, draws, max(each.failure for each, _ in self._likelihoods(leg.chains))

    def run(self, pool: WorkerPool, ledger: Ledger, is_good: Callable[[Draws], bool]) -> Sample:
        """Sample until the draws are good, or the iterations run out."""
        name = repr((self.architecture, self.is_training, self.fitter.scoring))
        record = Record.of(ledger.arrays(name))
        wanted, most = self.sampling.draws, self.sampling.iterations
        if record.iterations:
            notes.info(f"Going on from iteration {record.iterations:,} of '{self.architecture}'.")
        count = min(pool.workers, self.sampling.chains)
        edges = np.linspace(0, self.sampling.chains, count + 1).astype(int).tolist()
        teams = list(map(range, edges, edges[1:]))
        while True:
            done, tuning = record.iterations, None
            if done:
                draws = record.since(warm_up(done), wanted)
                if done == most or (draws.scores.shape[1] == wanted and is_good(draws)):
                    return Sample(draws, done, record.failure)
                recent = record.since(min(done - WALK, warm_up(done)) if done > WALK else WALK // 2)
                tuning = Tuning.fitted(self.model, recent, np.random.default_rng(self._key(done)))
            end = min(most, max(done + WALK, int(done * GROWTH)))
            record.thin(warm_up(done), 2 * wanted)
            with progress_bar(f"{self.architecture}, to iteration {end:,}", end) as advance:
                advance(done)
                for first in range(done, end, LEG):
                    steps = range(first, min(end, first + LEG))
                    legs = [Leg(t, steps, record.state(t), tuning, record.thinning) for t in teams]
                    record.add(steps, [result for _, result in pool.in_order(self.do, legs)])
                    advance(len(steps))
            ledger.keep_arrays(name, record.arrays())
