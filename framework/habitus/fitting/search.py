"""Find one subject's best parameters, with SciPy's L-BFGS-B."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import optimize, special

from habitus.fitting.model import Free

# Scores rows of positions. A position is each parameter's share of the way through its range.
Score = Callable[[np.ndarray], np.ndarray]
STEP, EDGE, FARTHEST = 1e-8, 1e-9, 12.0
FIRST_MOVE = 0.05  # of a range


def values_at(free: Sequence[Free], positions: np.ndarray) -> np.ndarray:
    """Return the parameters' values."""
    low, high = np.array([(each.low, each.high) for each in free]).reshape(-1, 2).T
    return np.asarray(np.minimum(low + positions * (high - low), high))


def optimise(
    score: Score, start: np.ndarray, low: float = 0.0, high: float = 1.0
) -> tuple[np.ndarray, float]:
    """Optimise from one starting point. Each point and its neighbours are scored in one batch."""
    axes = np.vstack([np.zeros(len(start)), np.eye(len(start))])

    def loss(point: np.ndarray, scale: float) -> tuple[float, np.ndarray]:
        steps = np.where(point + STEP > high, -STEP, STEP)
        scores = score(point + axes * steps)
        return -scores[0] / scale, (scores[0] - scores[1:]) / steps / scale

    # The first move is the gradient itself. Unscaled, it would throw every start into a corner.
    scale = max(1.0, float(np.abs(loss(start, 1.0)[1]).max()) / (FIRST_MOVE * (high - low)))
    found = optimize.minimize(
        loss,
        start,
        args=(scale,),
        jac=True,
        method="L-BFGS-B",
        bounds=[(low, high)] * len(start),
        options={"gtol": 1e-5 / scale, "ftol": 1e-7 / scale},
    )
    return found.x, -float(found.fun) * scale


def best_of(
    score: Score, free: Sequence[Free], starts: int, generator: np.random.Generator
) -> np.ndarray:
    """Return the best position found from the defaults and from uniform draws."""
    if not free:
        return np.zeros(0)
    usual = np.array([(each.start - each.low) / (each.high - each.low) for each in free])
    points = [usual, *generator.random((starts - 1, len(free)))]
    return max((optimise(score, point) for point in points), key=lambda found: found[1])[0]


def with_priors(score: Score, free: Sequence[Free]) -> Score:
    """Add the log density of the parameters that have a prior. The others are uniform."""

    def posterior(positions: np.ndarray) -> np.ndarray:
        values = values_at(free, positions.clip(EDGE, 1 - EDGE))
        logs = (each.prior.log_kernel(values[:, i]) for i, each in enumerate(free) if each.prior)
        return np.asarray(score(positions) + sum(logs))

    return posterior


def laplace(
    score: Score, start: np.ndarray, mean: np.ndarray, variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Under a normal prior on the logits, return their mode and variances, and the log evidence."""

    def joint(logits: np.ndarray) -> np.ndarray:
        prior = -((logits - mean) ** 2 / variance + np.log(2 * np.pi * variance)).sum(axis=1) / 2
        return np.asarray(score(special.expit(logits)) + prior)

    tries = (
        optimise(joint, each.clip(-FARTHEST, FARTHEST), -FARTHEST, FARTHEST)
        for each in (start, mean)
    )
    (mode, height), size, step = max(tries, key=lambda found: found[1]), len(start), 1e-3
    shifts = step * np.eye(size)
    corners = [a * shifts[:, None] + b * shifts[None] for a in (1, -1) for b in (1, -1)]
    scores = joint(mode + np.reshape(corners, (-1, size))).reshape(4, size, size)
    curvature = (scores[1] + scores[2] - scores[0] - scores[3]) / (4 * step**2)
    # Data never make a parameter less certain than the prior does: keep that where noise says so.
    scale = np.sqrt(np.outer(variance, variance))
    gains, directions = np.linalg.eigh(curvature * scale)
    gains = gains.clip(min=1)
    evidence = (
        height + (size * math.log(2 * math.pi) + np.log(variance).sum() - np.log(gains).sum()) / 2
    )
    return mode, variance * (directions**2 / gains).sum(axis=1), float(evidence)
