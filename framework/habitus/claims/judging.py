"""Judge a claim from a confidence interval over subjects.

The interval comes from each subject's influence on the difference (the delta method). That one
formula gives Welch's interval for two groups, the paired interval within a group, and intervals
for ratios and differences of differences. Subject i of a group counts as one subject in every
architecture, because architectures share its random streams. Where most subjects have the same
value, their spread says too little, and `ties` widens the interval.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from habitus.claims.spec import ClaimSpec, Side
from habitus.claims.ties import agreement, count, unseen_share

# For a window: the name of the subjects that it belongs to, and their values by point and subject.
Lookup = Callable[[Side], tuple[str, np.ndarray]]
# For a window: how far from the others one more subject's value might be. See `ties.step`.
Steps = Callable[[Side], Any]


class Verdict(NamedTuple):
    """At each point: the difference between a claim's sides, its interval, and what follows.

    `n_of` and `n_than` are the subjects that count on each side: the fewest in any of its windows,
    or NaN for a constant.
    """

    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray
    verdict: np.ndarray
    n_of: np.ndarray
    n_than: np.ndarray


class _Window(NamedTuple):
    group: str
    values: np.ndarray
    step: Any
    slope: Any  # of the estimate, against this window's mean


@dataclass(frozen=True)
class _Estimate:
    value: np.ndarray  # a column, with a row for each point
    influence: dict[str, np.ndarray]  # by group; NaN for a subject who has no part in it
    windows: list[_Window]

    def combine(self, other: "_Estimate", value: np.ndarray, own: Any, others: Any) -> "_Estimate":
        """Return a function of two estimates, given its value and its two derivatives."""
        influence = {group: own * part for group, part in self.influence.items()}
        for group, part in other.influence.items():
            mine, theirs = influence.get(group, np.nan), others * part
            influence[group] = np.where(
                np.isnan(mine), theirs, np.where(np.isnan(theirs), mine, mine + theirs)
            )
        windows = [
            window._replace(slope=slope * window.slope)
            for slope, estimate in ((own, self), (others, other))
            for window in estimate.windows
        ]
        return _Estimate(value, influence, windows)

    def subjects(self, points: int) -> np.ndarray:
        counts = [count(window.values)[:, 0] for window in self.windows]
        return np.min(counts, axis=0) if counts else np.full(points, np.nan)

    def minus(self, other: "_Estimate") -> "_Estimate":
        return self.combine(other, self.value - other.value, 1.0, -1.0)

    def over(self, other: "_Estimate") -> "_Estimate":
        inverse = np.where(other.value == 0, np.nan, 1 / other.value)
        return self.combine(other, self.value * inverse, inverse, -self.value * inverse**2)


def _estimate(side: Side, lookup: Lookup, steps: Steps) -> _Estimate:
    if side.value is not None:
        estimate = _Estimate(np.array([[side.value]]), {}, [])
    else:
        group, values = lookup(side)
        n = count(values)
        mean = np.nansum(values, axis=1, keepdims=True) / n
        # One subject says nothing of the spread, so its influence is infinite.
        influence = np.where(n > 1, (values - mean) / np.sqrt(n * (n - 1)), np.inf)
        estimate = _Estimate(mean, {group: influence}, [_Window(group, values, steps(side), 1.0)])
    if side.over:
        estimate = estimate.over(_estimate(side.over, lookup, steps))
    return estimate.minus(_estimate(side.minus, lookup, steps)) if side.minus else estimate


def _allowance(estimate: _Estimate, confidence: float) -> np.ndarray:
    """Return the square of what ties add to the interval's half width."""
    total = np.zeros_like(estimate.value)
    for group, values, step, slope in estimate.windows:
        n, size = count(values), np.fmax.reduce(abs(values), axis=1, keepdims=True)
        # Paired differences can be the same in all subjects, though neither window's values are.
        paired = agreement(estimate.influence[group], abs(slope) * size / n)
        tied = np.maximum(agreement(values, size), paired)
        total = total + (tied * unseen_share(n, confidence) * step * slope) ** 2
    return total


def _half_width(estimate: _Estimate, confidence: float) -> np.ndarray:
    from scipy.special import stdtrit

    counts = np.array([count(part) for part in estimate.influence.values()])
    variances = np.array(
        [np.nansum(p**2, axis=1, keepdims=True) for p in estimate.influence.values()]
    )
    total = variances.sum(axis=0)
    freedom = 1 / ((variances / total) ** 2 / (counts - 1)).sum(axis=0)
    half = np.where(total == 0, 0.0, stdtrit(freedom, (1 + confidence) / 2) * np.sqrt(total))
    return np.where(
        counts.min(axis=0) > 1, np.sqrt(half**2 + _allowance(estimate, confidence)), np.nan
    )


def judge(claim: ClaimSpec, lookup: Lookup, steps: Steps = lambda _: 1.0) -> Verdict:
    """Say "holds" or "fails" if the whole interval agrees on it, and otherwise "unclear"."""
    with np.errstate(invalid="ignore", divide="ignore"):
        of, than = (_estimate(side, lookup, steps) for side in (claim.of, claim.than))
        estimate = of.minus(than)
        half, margin = _half_width(estimate, claim.confidence)[:, 0], claim.margin
    difference = estimate.value[:, 0]
    low, high = difference - half, difference + half
    holds, fails = {
        "lower": (high < -margin, low >= -margin),
        "higher": (low > margin, high <= margin),
        "same": ((-margin <= low) & (high <= margin), (low > margin) | (high < -margin)),
    }[claim.relation]
    verdict = np.select([holds, fails], ["holds", "fails"], "unclear")
    return Verdict(difference, low, high, verdict, of.subjects(len(low)), than.subjects(len(low)))
