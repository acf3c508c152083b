"""Judge a claim from a confidence interval over subjects.

The interval comes from each subject's influence on the difference (the delta method). That one
formula gives Welch's interval for two groups, the paired interval within a group, and intervals
for ratios and differences of differences. Subject i of a group counts as one subject in every
architecture, because architectures share its random streams.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from habitus.scenario.schema import ClaimSpec, Side

# For a window: the name of the subjects that it belongs to, and their values by point and subject.
Lookup = Callable[[Side], tuple[str, np.ndarray]]


class Verdict(NamedTuple):
    """At each point: the difference between a claim's sides, its interval, and what follows."""

    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray
    verdict: np.ndarray


@dataclass(frozen=True)
class _Estimate:
    value: np.ndarray  # a column, with a row for each point
    influence: dict[str, np.ndarray]  # by group; NaN for a subject who has no part in it

    def combine(self, other: "_Estimate", value: np.ndarray, own: Any, others: Any) -> "_Estimate":
        """Return a function of two estimates, given its value and its two derivatives."""
        influence = {group: own * part for group, part in self.influence.items()}
        for group, part in other.influence.items():
            mine, theirs = influence.get(group, np.nan), others * part
            influence[group] = np.where(
                np.isnan(mine), theirs, np.where(np.isnan(theirs), mine, mine + theirs)
            )
        return _Estimate(value, influence)

    def minus(self, other: "_Estimate") -> "_Estimate":
        return self.combine(other, self.value - other.value, 1.0, -1.0)

    def over(self, other: "_Estimate") -> "_Estimate":
        inverse = np.where(other.value == 0, np.nan, 1 / other.value)
        return self.combine(other, self.value * inverse, inverse, -self.value * inverse**2)


def _count(values: np.ndarray) -> np.ndarray:
    return np.asarray((~np.isnan(values)).sum(axis=1, keepdims=True))


def _estimate(side: Side, lookup: Lookup) -> _Estimate:
    if side.value is not None:
        estimate = _Estimate(np.array([[side.value]]), {})
    else:
        group, values = lookup(side)
        n = _count(values)
        mean = np.nansum(values, axis=1, keepdims=True) / n
        # One subject says nothing of the spread, so its influence is infinite.
        influence = np.where(n > 1, (values - mean) / np.sqrt(n * (n - 1)), np.inf)
        estimate = _Estimate(mean, {group: influence})
    if side.over:
        estimate = estimate.over(_estimate(side.over, lookup))
    return estimate.minus(_estimate(side.minus, lookup)) if side.minus else estimate


def _half_width(estimate: _Estimate, confidence: float) -> np.ndarray:
    from scipy.special import stdtrit

    counts = np.array([_count(part) for part in estimate.influence.values()])
    variances = np.array(
        [np.nansum(p**2, axis=1, keepdims=True) for p in estimate.influence.values()]
    )
    total = variances.sum(axis=0)
    freedom = 1 / ((variances / total) ** 2 / (counts - 1)).sum(axis=0)
    half = np.where(total == 0, 0.0, stdtrit(freedom, (1 + confidence) / 2) * np.sqrt(total))
    return np.where(counts.min(axis=0) > 1, half, np.nan)


def judge(claim: ClaimSpec, lookup: Lookup) -> Verdict:
    """Say "holds" or "fails" if the whole interval agrees on it, and otherwise "unclear"."""
    with np.errstate(invalid="ignore", divide="ignore"):
        estimate = _estimate(claim.of, lookup).minus(_estimate(claim.than, lookup))
        half, margin = _half_width(estimate, claim.confidence)[:, 0], claim.margin
    difference = estimate.value[:, 0]
    low, high = difference - half, difference + half
    holds, fails = {
        "lower": (high < -margin, low >= -margin),
        "higher": (low > margin, high <= margin),
        "same": ((-margin <= low) & (high <= margin), (low > margin) | (high < -margin)),
    }[claim.relation]
    return Verdict(difference, low, high, np.select([holds, fails], ["holds", "fails"], "unclear"))
