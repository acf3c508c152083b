"""The moves of the Markov chains. Each leaves the posterior as it is."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from habitus.fitting.bayes.dice import Dice
from habitus.fitting.bayes.draws import Draws
from habitus.fitting.bayes.population import Population, times
from habitus.fitting.bayes.tuning import Block, Tuning, flat

# From coefficients and runs, by chain and subject, to log likelihoods likewise.
Score = Callable[[np.ndarray, np.ndarray], np.ndarray]
LATTICE = np.arange(24)


def _new_runs(dice: Dice, *shape: int) -> np.ndarray:
    return np.asarray(dice.uniform(*shape) * 2**52, np.int64)


def _log_normal(points: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Return each subject's log density under the population."""
    spreads = spreads[..., None, :]
    logs = -(((points - means) / spreads) ** 2) / 2 - np.log(spreads * math.sqrt(2 * math.pi))
    return np.asarray(logs.sum(axis=-1))


@dataclass(eq=False)
class Chains:
    """Some chains, which move in step. The moves change `now` in place."""

    model: Population
    score: Score
    dice: Dice
    now: Draws

    @classmethod
    def started(cls, model: Population, score: Score, dice: Dice) -> "Chains":
        """Start each chain at its own draw from the middle of the prior."""
        subjects, size, count = model.design.shape
        weights = model.prior_mean + model.prior_sd.clip(max=1) * (2 * dice.uniform(count) - 1)
        pairs = zip(model.spread_priors, 0.5 + 0.4 * dice.uniform(size).T, strict=True)
        spreads = np.column_stack([prior.quantiles(u, 0, math.inf) for prior, u in pairs]).clip(
            0, 2
        )
        coefficients = model.means(weights) + spreads[:, None] * dice.normal(subjects, size)
        runs = _new_runs(dice, subjects)
        scores = score(coefficients, runs)
        return cls(
            model, score, dice, Draws(weights, spreads, coefficients, scores, 0 * scores, runs)
        )

    def _offer(self, points: np.ndarray, log_ratio: np.ndarray) -> None:
        """Let each subject accept new coefficients, given the ratio of all but the likelihoods."""
        now, scores = self.now, self.score(points, self.now.runs)
        takes = self.dice.accept(scores - now.scores + log_ratio)
        now.coefficients[takes], now.scores[takes] = points[takes], scores[takes]

    def walk(self, coefficient: int) -> None:
        """Give one coefficient of each subject a random step, of any size. It needs no tuning."""
        now, dice, subjects = self.now, self.dice, len(self.model.design)
        sizes = now.spreads[:, [coefficient]] * 10 ** (0.4 - 1.5 * dice.uniform(subjects))
        points, means = now.coefficients.copy(), self.model.means(now.weights)
        points[..., coefficient] += sizes * dice.normal(subjects)
        old, new = _log_normal(np.stack([now.coefficients, points]), means, now.spreads)
        self._offer(points, new - old)

    def step(self, tuning: Tuning) -> None:
        """Move each subject within its mixture."""
        now, means = self.now, self.model.means(self.now.weights)
        here = (frame := tuning.stand_ins.frame(means, now.spreads)).inward(now.coefficients)
        both = np.stack([here, tuning.subjects.near(here, self.dice)])
        points = frame.outward(both)
        old, new = _log_normal(points, means, now.spreads) - tuning.subjects.log_density(both)
        self._offer(points[1], new - old)

    def jump(self, tuning: Tuning) -> None:
        """Offer each subject a fresh draw from its mixture, and estimate its evidence from both."""
        now, means = self.now, self.model.means(self.now.weights)
        frame = tuning.stand_ins.frame(means, now.spreads)
        both = np.stack([frame.inward(now.coefficients), tuning.subjects.draw(self.dice)])
        points, runs = frame.outward(both), _new_runs(self.dice, len(self.model.design))
        scores = np.stack([now.scores, self.score(points[1], runs)])
        proposal = tuning.subjects.log_density(both) - frame.log_volume
        old, new = scores + _log_normal(points, means, now.spreads) - proposal
        now.evidence[:] = np.logaddexp(old, new) - math.log(2)
        takes = self.dice.accept(new - old)
        now.coefficients[takes], now.scores[takes] = points[1, takes], scores[1, takes]
        now.runs[takes] = runs[takes]

    def draw_population(self) -> None:
        """Draw the spreads and then the weights, given the subjects. It needs no likelihood."""
        now, model, dice = self.now, self.model, self.dice
        subjects, size, count = model.design.shape
        # A spread picks among points of a lattice that is laid at random through its present value.
        squares = ((now.coefficients - model.means(now.weights)) ** 2).sum(axis=1)[:, None]
        spacing = (0.2 + 0.4 * dice.uniform(1, size)) / math.sqrt(2 * subjects)
        places = LATTICE[:, None] - (dice.uniform(1, size) * len(LATTICE)).astype(int)
        spreads = now.spreads[:, None] * np.exp(spacing * places)
        logs = model.log_spread_prior(spreads) - squares / spreads**2 / 2
        logs -= (subjects - 1) * np.log(spreads)
        picked = dice.pick(np.exp(logs - logs.max(axis=1, keepdims=True)).mT, size)
        now.spreads[:] = np.take_along_axis(spreads, picked[:, None], axis=1)[:, 0]
        # The weights are those of a linear regression, so they are normal.
        precision = times(model.information, now.spreads[:, None] ** -2)
        precision += np.diag(model.prior_sd**-2)
        scaled = (now.coefficients / now.spreads[:, None] ** 2).reshape(len(spreads), -1)
        pull = times(model.design.reshape(-1, count).T, scaled)
        pull += model.prior_mean / model.prior_sd**2
        pull += times(np.linalg.cholesky(precision), dice.normal(count))
        now.weights[:] = np.linalg.solve(precision, pull[..., None])[..., 0]

    def carry(self, tuning: Tuning, blocks: list[Block]) -> None:
        """Move some blocks of the population, each within its mixture."""
        both = np.stack([flat(self.now)] * 2)[:, :, None]
        proposal, count = np.zeros(both.shape[:2]), self.now.weights.shape[1]
        for places, mixture in blocks:
            both[1][..., places] = mixture.near(both[0].take(places, axis=-1), self.dice)
            proposal += mixture.log_density(both.take(places, axis=-1))[..., 0]
        weights, roots = both[:, :, 0, :count].copy(), both[:, :, 0, count:].copy()
        proposal -= np.log(abs(roots)).sum(axis=-1)
        proposal[1, (roots[1] <= 0).any(axis=-1)] = np.inf
        self._offer_population(tuning, weights, roots**2, proposal)

    def shift(self, tuning: Tuning) -> None:
        """Move all the weights, by a Crank-Nicolson step in their posterior under the stand-ins."""
        now, model, curves = self.now, self.model, tuning.stand_ins
        axes = curves.frame(model.means(now.weights), now.spreads).axes
        # How far each subject's centre follows each weight, and so what its data say of them.
        follows = axes @ axes.mT / now.spreads[:, None, None] ** 2 @ model.design
        precision = (model.design.mT @ curves.precision @ follows).sum(axis=1)
        precision += np.diag(model.prior_sd**-2)
        pull = times(follows.mT, curves.pull).sum(axis=1) + model.prior_mean / model.prior_sd**2
        root = np.linalg.cholesky(precision).mT
        centre = times(inverse := np.linalg.inv(root), times(inverse.mT, pull))
        here, reach = (
            times(root, now.weights - centre),
            (0.15 * 10 ** self.dice.uniform(1)).clip(max=1),
        )
        there = np.sqrt(1 - reach**2) * here + reach * self.dice.normal(here.shape[1])
        weights = np.stack([now.weights, centre + times(inverse, there)])
        proposal = -(np.stack([here, there]) ** 2).sum(axis=-1) / 2
        self._offer_population(tuning, weights, np.stack([now.spreads] * 2), proposal)

    def _offer_population(
        self, tuning: Tuning, weights: np.ndarray, spreads: np.ndarray, proposal: np.ndarray
    ) -> None:
        """Let each chain accept a new population, whose subjects keep their places in the frame.

        This frees a population whose subjects' data say little. Each array has the present state
        first, and then the new one. The move was reversible under the log density `proposal`.
        """
        now, model, means = self.now, self.model, self.model.means(weights)
        before, after = map(tuning.stand_ins.frame, means, spreads)
        points = np.stack([now.coefficients, after.outward(before.inward(now.coefficients))])
        scores = np.stack([now.scores, self.score(points[1], now.runs)])
        volumes = np.stack([before.log_volume, after.log_volume])
        subjects = scores + _log_normal(points, means, spreads) + volumes
        priors = model.log_weight_prior(weights).sum(-1) + model.log_spread_prior(spreads).sum(-1)
        old, new = subjects.sum(axis=-1) + priors - proposal
        takes = self.dice.accept(new - old)
        now.weights[takes], now.spreads[takes] = weights[1, takes], spreads[1, takes]
        now.coefficients[takes], now.scores[takes] = points[1, takes], scores[1, takes]
