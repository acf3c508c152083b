"""Random numbers for several chains at once."""

from collections.abc import Iterable, Sequence

import numpy as np


class Dice:
    """Gives each chain its own stream, so that its draws do not depend on those that run with it.

    Every result has an axis for the chains in front.
    """

    def __init__(self, key: Sequence[int], chains: Iterable[int]) -> None:
        self._streams = [np.random.default_rng([*key, chain]) for chain in chains]

    def uniform(self, *shape: int) -> np.ndarray:
        """Draw from 0 up to 1."""
        return np.array([each.random(shape) for each in self._streams])

    def normal(self, *shape: int) -> np.ndarray:
        """Draw from the standard normal."""
        return np.array([each.standard_normal(shape) for each in self._streams])

    def chi_square(self, freedom: float, *shape: int) -> np.ndarray:
        """Draw with these degrees of freedom."""
        return np.array([each.chisquare(freedom, shape) for each in self._streams])

    def pick(self, chances: np.ndarray, *shape: int) -> np.ndarray:
        """Draw a position along the last axis of `chances`, in proportion to them."""
        sums = chances.cumsum(axis=-1)
        return np.asarray((sums < self.uniform(*shape, 1) * sums[..., -1:]).sum(axis=-1))

    def accept(self, log_ratio: np.ndarray) -> np.ndarray:
        """Apply the Metropolis rule to each of some log ratios of densities."""
        return np.asarray(np.log1p(-self.uniform(*log_ratio.shape[1:])) < log_ratio)
