"""Judge a claim from a confidence interval over subjects.

The interval comes from each subject's influence on the difference (the delta method). That one
formula gives Welch's interval for two groups, the paired interval within a group, and intervals
for ratios and differences of differences. Subject i of a group counts as one subject in every
architecture, because architectures share its random streams.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from habitus.scenario.schema import ClaimSpec, Side

# For a window: the name of the subjects that it belongs to, and each one's value.
Lookup = Callable[[Side], tuple[str, np.ndarray]]


class Verdict(NamedTuple):
    """The difference between a claim's sides, its interval, and what follows."""

    difference: float
    low: float
    high: float
    verdict: str


@dataclass(frozen=True)
class _Estimate:
    value: float
    influence: dict[str, np.ndarray]  # by group; NaN for a subject who has no part in it

    def combine(self, other: "_Estimate", value: float, own: float, others: float) -> "_Estimate":
        """Return a function of two estimates, given its value and its two derivatives."""
        influence = {group: own * part for group, part in self.influence.items()}
        for group, part in other.influence.items():
            mine, theirs = influence.get(group, np.full_like(part, np.nan)), others * part
            neither = np.isnan(mine) & np.isnan(theirs)
            influence[group] = np.where(neither, np.nan, np.nansum([mine, theirs], axis=0))
        return _Estimate(value, influence)

    def minus(self, other: "_Estimate") -> "_Estimate":
        return self.combine(other, self.value - other.value, 1.0, -1.0)

    def over(self, other: "_Estimate") -> "_Estimate":
        inverse = 1 / other.value if other.value else math.nan
        return self.combine(other, self.value * inverse, inverse, -self.value * inverse**2)


def _estimate(side: Side, lookup: Lookup) -> _Estimate:
    if side.value is not None:
        estimate = _Estimate(side.value, {})
    else:
        group, values = lookup(side)
        n = int(np.count_nonzero(~np.isnan(values)))
        mean = float(np.nanmean(values)) if n else math.nan
        # One subject says nothing of the spread; its own group name keeps that from being hidden.
        scale = 1 / math.sqrt(n * (n - 1)) if n > 1 else math.nan
        estimate = _Estimate(mean, {group if n > 1 else "": (values - mean) * scale})
    if side.over:
        estimate = estimate.over(_estimate(side.over, lookup))
    return estimate.minus(_estimate(side.minus, lookup)) if side.minus else estimate


def _half_width(estimate: _Estimate, confidence: float) -> float:
    from scipy.special import stdtrit

    counts = [int(np.count_nonzero(~np.isnan(part))) for part in estimate.influence.values()]
    if math.isnan(estimate.value) or min(counts, default=2) < 2:
        return math.nan
    variances = [float(np.nansum(part**2)) for part in estimate.influence.values()]
    total = sum(variances)
    if total == 0:
        return 0.0
    freedom = 1 / sum((v / total) ** 2 / (n - 1) for v, n in zip(variances, counts, strict=True))
    return float(stdtrit(freedom, (1 + confidence) / 2)) * math.sqrt(total)


def judge(claim: ClaimSpec, lookup: Lookup) -> Verdict:
    """Return "holds" or "fails" if the whole interval agrees on it, and otherwise "unclear"."""
    estimate = _estimate(claim.of, lookup).minus(_estimate(claim.than, lookup))
    half, margin = _half_width(estimate, claim.confidence), claim.margin
    low, high = estimate.value - half, estimate.value + half
    holds, fails = {
        "lower": (high < -margin, low >= -margin),
        "higher": (low > margin, high <= margin),
        "same": (-margin <= low and high <= margin, low > margin or high < -margin),
    }[claim.relation]
    return Verdict(estimate.value, low, high, "holds" if holds else "fails" if fails else "unclear")
