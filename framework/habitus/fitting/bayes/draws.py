"""Where chains are, and where they have been."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class Draws(NamedTuple):
    """Arrays by chain and draw or, for the chains' present state, by chain alone.

    Attributes:
        scores: Each subject's log likelihood.
        evidence: The same under the population, with the subject's coefficients integrated out.
            It is an estimate whose reciprocal is unbiased, which is what leave-one-out needs.
        runs: The random numbers that each score was made with, if a particle filter made it.
    """

    weights: np.ndarray
    spreads: np.ndarray
    coefficients: np.ndarray
    scores: np.ndarray
    evidence: np.ndarray
    runs: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Draws"], axis: int) -> "Draws":
        """Put chains side by side (axis 0), or draws end to end (axis 1)."""
        return cls(*(np.concatenate(arrays, axis) for arrays in zip(*parts, strict=True)))

    def at(self, *index: Any) -> "Draws":
        """Return a copy of some chains, or of some of their draws."""
        return Draws(*(array[index].copy() for array in self))

    def pooled(self, most: int) -> "Draws":
        """Return draws from all the chains along one axis, evenly spaced."""
        chains, count = self.weights.shape[:2]
        picks = np.linspace(0, chains * count - 1, min(most, chains * count)).astype(int)
        return self.at(picks // count, picks % count)
