"""Mixtures of Student t distributions, which are fitted to past draws and then propose new ones."""

import math

import numpy as np
from scipy import special

from habitus.fitting.bayes.dice import Dice
from habitus.fitting.bayes.population import times

FREEDOM = 8  # the tails must be heavier than the posterior's
REFITS = 10  # rounds of expectation-maximisation
BORROWED = 4  # points for each dimension that a component takes from the overall covariance
EVENING = 0.7  # the power of the shares, so that chains soon leave a rare peak


def _fit(points: np.ndarray, components: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Return a normal mixture's shares, centres and covariances, by expectation-maximisation."""
    (count, size), mean = points.shape, points.mean(axis=0)
    points = points - mean
    overall, borrowed = points.T @ points / count, BORROWED * size
    overall += np.diag(overall.diagonal() * size / count + 1e-12)  # few points may lie in a plane
    # With each point's 1, x and outer product at hand, either step is one matrix product.
    outer = (points[:, :, None] * points[:, None]).reshape(count, -1)
    moments = np.column_stack([np.ones(count), points, outer])
    shares, centres = np.ones(components), points[rng.choice(count, components, replace=False)]
    covariances = np.array([overall] * components)
    for _ in range(REFITS):
        pulls = times(precisions := np.linalg.inv(covariances), centres)
        heights = np.log(shares) + (np.linalg.slogdet(precisions)[1] - (pulls * centres).sum(1)) / 2
        logs = (
            np.column_stack([heights, pulls, -precisions.reshape(components, -1) / 2]) @ moments.T
        )
        sums = special.softmax(logs, axis=0) @ moments
        shares = sums[:, 0] + 1e-9
        centres = sums[:, 1 : 1 + size] / shares[:, None]
        scatter = sums[:, 1 + size :].reshape(covariances.shape)
        scatter -= shares[:, None, None] * centres[:, :, None] * centres[:, None]
        covariances = (scatter + borrowed * overall) / (shares[:, None, None] + borrowed)
    shares = (shares + 1) ** EVENING
    return shares / shares.sum(), centres + mean, covariances


class Mixtures:
    """One mixture for each of several units, such as subjects.

    Args:
        shares: By unit and component.
        centres: By unit, component and dimension.
        covariances: By unit, component and two dimensions.
    """

    def __init__(self, shares: np.ndarray, centres: np.ndarray, covariances: np.ndarray) -> None:
        self.shares, self.centres, self.size = shares, centres, centres.shape[-1]
        self.roots = np.linalg.cholesky(covariances)
        inverses = np.linalg.inv(self.roots)
        self._whitener = inverses.reshape(len(shares), -1, self.size)
        self._white_centres = times(inverses, centres)
        constant = math.lgamma((FREEDOM + self.size) / 2) - math.lgamma(FREEDOM / 2)
        constant -= self.size / 2 * math.log(FREEDOM * math.pi)
        volumes = np.log(np.diagonal(self.roots, 0, -2, -1)).sum(axis=-1)
        self._heights = np.log(shares) + constant - volumes

    @classmethod
    def fitted(cls, points: np.ndarray, components: int, rng: np.random.Generator) -> "Mixtures":
        """Fit them to points by unit, number and dimension."""
        fits = [_fit(own, components, rng) for own in points]
        return cls(*map(np.array, zip(*fits, strict=True)))

    def _terms(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each component's squared distance from points, and its log density there."""
        white = times(self._whitener, points).reshape(*points.shape[:-1], -1, self.size)
        white -= self._white_centres
        squares = np.einsum("...d,...d->...", white, white)
        return squares, self._heights - (FREEDOM + self.size) / 2 * np.log1p(squares / FREEDOM)

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """Return it at points whose last axes are the unit and the dimension."""
        return np.asarray(np.log(np.exp(self._terms(points)[1]).sum(axis=-1) + 1e-300))

    def _noise(self, which: np.ndarray, widths: np.ndarray, dice: Dice) -> np.ndarray:
        normals = dice.normal(*which.shape[1:], self.size) * np.sqrt(widths)[..., None]
        return times(self.roots[np.arange(len(self.shares)), which], normals)

    def draw(self, dice: Dice) -> np.ndarray:
        """Return a fresh point for each chain and unit."""
        units = len(self.shares)
        which, widths = dice.pick(self.shares, units), FREEDOM / dice.chi_square(FREEDOM, units)
        centres = self.centres[np.arange(len(self.shares)), which]
        return np.asarray(centres + self._noise(which, widths, dice))

    def near(self, points: np.ndarray, dice: Dice) -> np.ndarray:
        """Take a Crank-Nicolson step from each chain's points, within a likely component.

        It is reversible under the mixture, so it is accepted by the same rule as a fresh draw.
        A reach of 0 stays put, and one of 1 forgets all but the component.
        """
        (squares, logs), units = self._terms(points), len(self.shares)
        which = dice.pick(np.exp(logs - logs.max(axis=-1, keepdims=True)), units)
        squares = np.take_along_axis(squares, which[..., None], axis=-1)[..., 0]
        widths = (FREEDOM + squares) / dice.chi_square(FREEDOM + self.size, units)
        least = min(0.4, self.size**-0.5)
        reach = (least * (2 / least) ** dice.uniform(units, 1)).clip(max=1)
        centres = self.centres[np.arange(units), which]
        kept = np.sqrt(1 - reach**2) * (points - centres)
        return np.asarray(centres + kept + reach * self._noise(which, widths, dice))
