"""Means and standard errors over subjects, added to block by block."""

import numpy as np


class Moments:
    """Running sums for each point of a sweep and each bin.

    Subjects are added one after another, so the sums are the same to the last bit however the
    subjects are cut into blocks. Each bin's first value is subtracted from the others, which
    keeps the variance accurate.
    """

    def __init__(self, points: int) -> None:
        self._sums = np.zeros((4, points, 0))  # the count, the shift, the sum and the squares

    @property
    def count(self) -> np.ndarray:
        """How many subjects have a value."""
        return np.asarray(self._sums[0], np.int64)

    def add(self, point: int, values: np.ndarray) -> None:
        """Add values by point (from this one on), subject and bin, skipping NaN."""
        points, _, bins = values.shape
        if (extra := bins - self._sums.shape[2]) > 0:
            self._sums = np.pad(self._sums, ((0, 0), (0, 0), (0, extra)))
        count, shift, total, squares = self._sums[:, point : point + points, :bins]
        missing = np.isnan(values)
        first = np.take_along_axis(values, missing.argmin(axis=1)[:, None], axis=1)[:, 0]
        np.copyto(shift, first, where=count == 0)
        count += values.shape[1] - missing.sum(axis=1)
        deviations = np.where(missing, 0.0, values - shift[:, None])
        for running, terms in ((squares, deviations**2), (total, deviations)):
            terms[:, 0] += running
            running[...] = np.add.accumulate(terms, axis=1, out=terms)[:, -1]

    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the means and their standard errors. Too few subjects give NaN."""
        n, shift, total, squares = self._sums
        with np.errstate(invalid="ignore", divide="ignore"):
            variance = np.maximum(squares - total**2 / n, 0) / (n - 1)
            return shift + total / n, np.where(n > 1, np.sqrt(variance / n), np.nan)
