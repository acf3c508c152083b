"""Test how often something happened against its stated chance."""

import numpy as np
from numpy.typing import ArrayLike


def binomial_p(hits: ArrayLike, tries: ArrayLike, chance: ArrayLike) -> np.ndarray:
    """Return the exact two-sided p-value, as twice the smaller tail. Counts need not be whole."""
    from scipy.special import betainc  # SciPy takes a while to import

    hits, p = np.asarray(hits, float), np.asarray(chance, float)
    misses = np.asarray(tries, float) - hits
    at_least = np.where(hits > 0, betainc(hits, misses + 1, p), 1)
    at_most = np.where(misses > 0, betainc(misses, hits + 1, 1 - p), 1)
    return np.asarray(2 * np.minimum(at_least, at_most))
