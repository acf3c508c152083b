"""Means and standard errors over subjects, added to block by block."""

import numpy as np


class Moments:
    """Running sums for each bin.

    Subjects are added one after another, so the sums are the same to the last bit however the
    subjects are cut into blocks. Each bin's first value is subtracted from the others, which
    keeps the variance accurate.
    """

    def __init__(self) -> None:
        self.count: np.ndarray = np.zeros(0, np.int64)
        self._shift: np.ndarray = np.zeros(0)
        self._sum, self._squares = self._shift, self._shift

    def add(self, values: np.ndarray) -> None:
        """Add values by subject and bin, skipping NaN."""
        bins = values.shape[1]
        if (extra := bins - len(self.count)) > 0:
            self.count, self._shift, self._sum, self._squares = (
                np.pad(array, (0, extra))
                for array in (self.count, self._shift, self._sum, self._squares)
            )
        missing = np.isnan(values)
        first = values[missing.argmin(axis=0), np.arange(bins)]
        np.copyto(self._shift[:bins], first, where=self.count[:bins] == 0)
        self.count[:bins] += len(values) - missing.sum(axis=0)
        deviations = np.where(missing, 0.0, values - self._shift[:bins])
        for total, terms in ((self._squares, deviations**2), (self._sum, deviations)):
            terms[0] += total[:bins]
            total[:bins] = np.add.accumulate(terms, axis=0, out=terms)[-1]

    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the means and their standard errors. Too few subjects give NaN."""
        n = self.count
        with np.errstate(invalid="ignore", divide="ignore"):
            variance = np.maximum(self._squares - self._sum**2 / n, 0) / (n - 1)
            return self._shift + self._sum / n, np.where(n > 1, np.sqrt(variance / n), np.nan)
