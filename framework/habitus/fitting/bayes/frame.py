"""Coordinates in which subjects barely depend on their population.

A normal curve stands in for each subject's likelihood. Times the population's normal, it gives a
centre and axes. A subject whose data say little has the population's own, and so moves with it.
One whose data say much stays where it is.
"""

from typing import NamedTuple

import numpy as np

from habitus.fitting.bayes.draws import Draws
from habitus.fitting.bayes.population import times


class Frame(NamedTuple):
    """Each subject's centre and axes under one population, and the log volume of those axes."""

    centres: np.ndarray
    axes: np.ndarray
    inverses: np.ndarray
    log_volume: np.ndarray

    def inward(self, coefficients: np.ndarray) -> np.ndarray:
        """Return coordinates, which would be standard normal if the stand-ins were exact."""
        return times(self.inverses, coefficients - self.centres)

    def outward(self, coordinates: np.ndarray) -> np.ndarray:
        """Return coefficients."""
        return np.asarray(self.centres + times(self.axes, coordinates))


def _curve(points: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit a quadratic to log likelihoods, and flatten it where it would curve upward."""
    mean, scale = points.mean(axis=0), points.std(axis=0) + 1e-6
    z, size = (points - mean) / scale, len(mean)
    rows, columns = np.triu_indices(size)
    terms = np.hstack([z, z[:, rows] * z[:, columns]])
    terms -= terms.mean(axis=0)
    ridge = (len(terms.T) / len(z)) ** 2 * np.eye(len(terms.T))  # for when points are few
    found, upper = (
        np.linalg.solve(terms.T @ terms + ridge, terms.T @ scores),
        np.zeros((size, size)),
    )
    upper[rows, columns] = found[size:]
    gains, directions = np.linalg.eigh(-upper - upper.T)
    precision = directions * gains.clip(0, 1e6) @ directions.T / np.outer(scale, scale)
    precision += np.diag(1e-9 * precision.diagonal())  # so that rounding leaves it positive
    return precision, found[:size] / scale + precision @ mean


class StandIns(NamedTuple):
    """Each subject's normal curve: its precision, and that times its mean."""

    precision: np.ndarray
    pull: np.ndarray

    @classmethod
    def fitted(cls, past: Draws) -> "StandIns":
        """Fit them to past draws' likelihoods. Those need not have mixed for this to be good."""
        curves = map(_curve, past.coefficients.swapaxes(0, 1), past.scores.T)
        return cls(*map(np.array, zip(*curves, strict=True)))

    def frame(self, means: np.ndarray, spreads: np.ndarray) -> Frame:
        """Return the frame under a population."""
        prior = spreads[..., None, :] ** -2
        lower = np.linalg.cholesky(self.precision + prior[..., None] * np.eye(prior.shape[-1]))
        axes = np.linalg.inv(lower.mT)
        centres = times(axes, times(axes.mT, self.pull + means * prior))
        return Frame(centres, axes, lower.mT, -np.log(np.diagonal(lower, 0, -2, -1)).sum(axis=-1))
