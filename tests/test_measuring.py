"""Measures against pandas on the full event log, and claims against SciPy's intervals."""

import numpy as np
import pytest
from scipy import stats

from habitus.claims.judging import judge
from habitus.claims.spec import ClaimSpec
from habitus.contract.values import checked
from habitus.measuring.moments import Moments
from helpers import LEVER, Coin, in_python, scenario

PRESS = {"use": "choice_rate", "action": "press", "state": "S0"}


def lever(**keys):
    return in_python(scenario(Coin(latency=0.3), LEVER, subjects=6, **keys))


@pytest.mark.parametrize(
    ("width", "column", "size"),
    [(7, "step", 7), ({"trials": 2}, "trial", 2), ({"seconds": 4.5}, "time", 4.5)],
)
def test_bins_hold_means_over_subjects(width, column, size):
    result = lever(phases={"p": {"rewards": 9}}, measures={"m": PRESS | {"bin": width}})
    events = result.events.query("state == 'S0'")
    own = (
        (events["action"] == "press")
        .groupby([events[column] // size * size, events["subject"]])
        .mean()
    )
    expected = own.groupby(level=0).agg(["mean", "sem", "size"])
    got = result.measures.query("n > 0")
    assert list(got["bin"]) == list(expected.index)
    np.testing.assert_allclose(got[["mean", "sem", "n"]], expected, atol=1e-12)
    whole = (events["action"] == "press").groupby(events["subject"]).mean()
    np.testing.assert_allclose(result.subjects["value"], whole)


def test_a_rate_is_divided_by_time():
    result = lever(measures={"m": "reward_rate"})
    assert result.measures["mean"].item() == pytest.approx(result.events["reward"].mean() / 1.3)


@pytest.mark.parametrize("rule", [{"steps": 40}, {"trials": 8}])
def test_a_window_may_count_from_the_end(rule):
    claim = {"says": "c", "of": {"steps": [-9, -2]}, "is": "higher", "than": 0}
    measures = {"m": {"use": "choice_rate", "action": "press"}}
    result = lever(phases={"p": rule}, measures=measures, claims=[claim])
    lives = result.events.groupby("subject")["action"]
    expected = np.mean([(actions.iloc[-9:-2] == "press").mean() for _, actions in lives])
    assert result.claims["difference"].item() == pytest.approx(expected)


def test_moments_are_accurate_far_from_zero():
    moments = Moments(1)
    moments.add(0, 1e9 + np.array([[[1.0], [np.nan]]]))
    moments.add(0, 1e9 + np.array([[[2.0], [3.0]]]))
    assert [value.item() for value in moments.summary()] == pytest.approx(
        [1e9 + 2, 3**-0.5], rel=1e-15
    )


RANDOM = np.random.default_rng(0)
DATA = {
    ("a", "x"): RANDOM.normal(1, 1, 12),
    ("a", "y"): RANDOM.normal(2, 0.2, 12),
    ("b", "x"): np.append(RANDOM.normal(0, 3, 9), [np.nan] * 3),
    ("c", "x"): np.array([1.0] + [np.nan] * 11),
}
AX, AY, BX, CX = ({"group": group, "phase": phase} for group, phase in DATA)


def verdict(of, than, relation="higher", margin=0.0):
    claim = checked(
        ClaimSpec, {"says": "c", "of": of, "is": relation, "than": than, "margin": margin}
    )
    found = judge(claim, lambda side: (side.group, DATA[side.group, side.phase][None]))
    return found._make(column.item() for column in found)


def test_intervals_are_welchs_the_paired_one_and_the_one_sample_one():
    ax, ay, bx, _ = DATA.values()
    tests = [
        (verdict(AX, BX), stats.ttest_ind(ax, bx[:9], equal_var=False)),
        (verdict(AX, AY), stats.ttest_rel(ax, ay)),
        (verdict(AX, 0.5), stats.ttest_1samp(ax - 0.5, 0)),
        (verdict(AX | {"minus": AY}, BX), stats.ttest_ind(ax - ay, bx[:9], equal_var=False)),
    ]
    for ours, theirs in tests:
        assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval()))


def test_a_ratio_has_the_textbook_standard_error():
    x, y = DATA["a", "x"], DATA["a", "y"]
    ratio = x.mean() / y.mean()
    half = stats.t.ppf(0.975, 11) * stats.sem(x - ratio * y) / y.mean()
    assert verdict(AX | {"over": AY}, 0)[:3] == pytest.approx((ratio, ratio - half, ratio + half))


@pytest.mark.parametrize(
    ("than", "relation", "margin", "expected"),
    [
        (1, "higher", 0.5, "holds"),
        (1, "higher", 1, "unclear"),
        (1, "higher", 1.5, "fails"),
        (3, "lower", 0.5, "holds"),
        (1, "lower", 0, "fails"),
        (2, "same", 0.5, "holds"),
        (2, "same", 0.01, "unclear"),
        (3, "same", 0.5, "fails"),
    ],
)
def test_verdicts(than, relation, margin, expected):
    assert verdict(AY, than, relation, margin).verdict == expected


def test_one_subject_settles_nothing():
    assert verdict(CX, -100).verdict == "unclear"
