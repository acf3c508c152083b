"""Find one subject's best parameters: differential evolution, and L-BFGS-B from several starts."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import optimize

from habitus.fitting.likelihood import BATCH
from habitus.fitting.model import Free

# Scores rows of positions. A position is each parameter's share of the way through its range.
Score = Callable[[np.ndarray], np.ndarray]
STEP, EDGE = 1e-8, 1e-9
FIRST_MOVE = 0.05  # of a range
SAME = 0.1  # log units within which two searches agree
GENERATIONS, SETTLED = 100, 0.5  # an evolution's limit, and the SD of scores at which it stops
STARTS_TO_AN_EVOLUTION = 2

# Rates matter by their ratios, so half of the search's scale is logarithmic, down to 1e-4.
_POSITIONS = np.append(0.0, np.geomspace(1e-6, 1.0, 2000))
_STRETCHED = (_POSITIONS + np.log1p(1e4 * _POSITIONS) / math.log1p(1e4)) / 2


def values_at(free: Sequence[Free], positions: np.ndarray) -> np.ndarray:
    """Return the parameters' values."""
    low, high = np.array([(each.low, each.high) for each in free]).reshape(-1, 2).T
    return np.asarray(np.minimum(low + positions * (high - low), high))


def slope(score: Score, point: np.ndarray, high: float = 1.0) -> tuple[float, np.ndarray]:
    """Return a point's score and its gradient, from one batch."""
    steps = np.where(point + STEP > high, -STEP, STEP)
    scores = score(point + np.eye(len(point) + 1, len(point), -1) * steps)
    return scores[0], (scores[1:] - scores[0]) / steps


def optimise(
    score: Score, start: np.ndarray, low: float = 0.0, high: float = 1.0, most: int = 1000
) -> tuple[np.ndarray, float]:
    """Go uphill from one starting point, in at `most` so many moves."""
    # The first move is the gradient itself. Unscaled, it would throw every start into a corner.
    steepest = np.abs(slope(score, start, high)[1]).max()
    scale = max(1.0, float(steepest) / (FIRST_MOVE * (high - low)))

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        height, gradient = slope(score, point, high)
        return -height / scale, -gradient / scale

    found = optimize.minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(low, high),
        options={"gtol": 1e-5 / scale, "ftol": 1e-7 / scale, "maxiter": most, "maxcor": 40},
    )
    return found.x, -float(found.fun) * scale


def with_priors(score: Score, free: Sequence[Free]) -> Score:
    """Add the log density of the parameters that have a prior. The others are uniform."""

    def posterior(positions: np.ndarray) -> np.ndarray:
        values = values_at(free, positions.clip(EDGE, 1 - EDGE))
        logs = (each.prior.log_kernel(values[:, i]) for i, each in enumerate(free) if each.prior)
        return np.asarray(score(positions) + sum(logs))

    return posterior


class Landscape:
    """Scores points of the unit cube that is searched, and remembers them all.

    Attributes:
        best: The best point so far, whose score is `height`.
    """

    def __init__(self, score: Score, free: Sequence[Free]) -> None:
        self._score, self._is_stretched = score, np.array([each.low >= 0 for each in free])
        usual = np.array([(each.start - each.low) / (each.high - each.low) for each in free])
        self.usual = self.best = self.points_at(usual)
        self.height = -math.inf
        self._points: list[np.ndarray] = []
        self._scores: list[np.ndarray] = []

    def positions(self, points: np.ndarray) -> np.ndarray:
        """Return where points lie in the parameters' ranges."""
        stretched = np.interp(points, _STRETCHED, _POSITIONS)
        return np.where(self._is_stretched, stretched, points.clip(0, 1))

    def points_at(self, positions: np.ndarray) -> np.ndarray:
        """Do the reverse."""
        return np.where(self._is_stretched, np.interp(positions, _POSITIONS, _STRETCHED), positions)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return the scores of rows of points."""
        scores = self._score(self.positions(points))
        self._points.append(points.clip(0, 1))
        self._scores.append(scores.copy())
        if scores[top := scores.argmax()] > self.height:
            self.best, self.height = self._points[-1][top], float(scores[top])
        return scores

    def within(self, drop: float) -> np.ndarray:
        """Return the points so far that score no more than this below the best."""
        points, scores = np.concatenate(self._points), np.concatenate(self._scores)
        self._points, self._scores = [points], [scores]
        return np.asarray(points[scores >= self.height - drop])


def evolve(land: Landscape, generator: np.random.Generator, generations: int) -> np.ndarray:
    """Return the best point of one differential evolution, which needs no gradient."""
    size = len(land.usual)

    def loss(columns: np.ndarray) -> Any:
        return -land(columns.T)

    found = optimize.differential_evolution(
        loss,
        optimize.Bounds(np.zeros(size), np.ones(size)),
        maxiter=generations,
        init=generator.random((BATCH * math.ceil(size / 4), size)),
        recombination=0.9,
        tol=0,
        atol=SETTLED,
        seed=generator,
        polish=False,
        updating="deferred",
        vectorized=True,
    )
    return np.asarray(found.x)


def explore(
    land: Landscape, starts: int, generator: np.random.Generator, is_noisy: Callable[[], bool]
) -> list[float]:
    """Leave the best point in `land`, and return the score that each search reached.

    Evolutions go on until one reaches a best score that another search has reached too.
    """
    land(land.usual[None])
    if is_noisy():  # scores are dear, and more searches would only find more of the noise
        optimise(land, evolve(land, generator, GENERATIONS // 3), most=10)
        return []
    points = [land.usual, *land.points_at(generator.random((starts - 1, len(land.usual))))]
    heights = [optimise(land, point)[1] for point in points]
    for _ in range(math.ceil(starts / STARTS_TO_AN_EVOLUTION)):
        heights.append(optimise(land, evolve(land, generator, GENERATIONS))[1])
        if sum(height > land.height - SAME for height in heights) > 1:
            break
    return heights
