"""A subject's posterior under a normal population, by Laplace's approximation."""

import math

import numpy as np
from scipy import special

from habitus.fitting.search import Score, optimise

FARTHEST = 12.0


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
