"""Allow for the subjects that a sample has missed, when those in it have the same value.

A t interval takes its width from the sample's spread, so it has none if the subjects agree. But n
subjects can all agree while a share of the population differs: up to 1 - tail ** (1 / n), which is
Clopper and Pearson's (1934) exact limit for no successes in n. The allowance is that share times
the `step` by which such a subject would differ.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MANY = 20  # from this many subjects on, their agreement is taken as a fact about the measure
ROUNDING = 1e-12


class Extremes(NamedTuple):
    """The greatest of four numbers over the subjects of one stretch, at each point.

    Attributes:
        above: How far an observation was above 0.
        below: How far one was below 0.
        share: One observation's share of a subject's value: 1 over their number.
        unit: What turns an observation into the measure's unit: 1 over the mean weight.
    """

    above: np.ndarray
    below: np.ndarray
    share: np.ndarray
    unit: np.ndarray


def count(values: np.ndarray) -> np.ndarray:
    """Return how many subjects have a value, as a column with a row for each point."""
    return np.asarray((~np.isnan(values)).sum(axis=1, keepdims=True))


def agreement(values: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Return 1 where all subjects have one value, falling to 0 where half of them have it or fewer.

    Values are the same if they differ only as numbers of this size do by rounding.
    """
    n = count(values)
    median = np.take_along_axis(np.sort(values, axis=1), np.maximum(n - 1, 0) // 2, axis=1)
    same = (abs(values - median) <= ROUNDING * size).sum(axis=1, keepdims=True)
    return np.asarray(np.maximum(2 * same / np.maximum(n, 1) - 1, 0))


def unseen_share(n: np.ndarray, confidence: float) -> np.ndarray:
    """Return the largest share of a population that n subjects could well all have missed."""
    return np.asarray(1 - ((1 - confidence) / 2) ** (1 / np.maximum(n, 1)))


def step(
    values: np.ndarray, window: Extremes, run: Sequence[Extremes], phases: Sequence[np.ndarray]
) -> np.ndarray:
    """Return how far from the others one more subject's value might be, at each point.

    Args:
        values: The window's values, by point and subject.
        window: Its extremes.
        run: The same measure's extremes in every phase of every group.
        phases: Its values in each whole phase of this group.
    """
    above, below = np.max([(each.above, each.below) for each in run], axis=0)[..., None]
    span = np.where(above + below > 0, above + below, 1.0)  # all zeros look like a count
    whole = span * window.unit[:, None]
    # A yes or a no can be the same in everyone by chance. Any other number is fixed by the design.
    is_fixed = span != 1
    for each in (values, *phases):
        is_fixed &= (count(each) == 0) | (agreement(each, whole) == 1)
    one_observation = whole * window.share[:, None] * ~is_fixed
    return np.asarray(np.where(count(values) < MANY, whole, one_observation))
