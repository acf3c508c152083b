"""Daw, Niv & Dayan (2005) and Miller, Shenhav & Ludvig (2019): equations, then results.

Expected results come from an independent simulation of each model.
"""

import contextlib

import numpy as np
import pytest

import habitus
from habitus_plugins import BayesianCache, BayesianTree
from helpers import BANDIT, LEVER, edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("daw_miller")
ONE_WAY = {"transitions": [edge("S", "go", "S", outcome="food", ends_trial=True)]}
VARIANCES = ["arbiter.planner_variance[go]", "arbiter.habit_variance[go]"]


def daw(**parts):
    return {"use": "daw2005", "planner": {"tolerance": 1e-12}} | parts


def test_both_systems_start_from_one_prior():
    # Three successors, and a terminal second moment of 11/24:
    # M2 = (1.5 + 2 (11/12 + M2)) / 12 + 0.005 / 3, so M2 = 1/3 + 0.002.
    events = in_python(scenario(daw(), ONE_WAY, steps=1, record=VARIANCES)).events
    assert events[VARIANCES].to_numpy() == pytest.approx(1 / 12 + 0.002)


def test_a_trials_end_decays_the_counts_twice():
    record = ["planner.model.counts[0, 0]", "planner.paid[0]"]
    first = in_python(scenario(daw(), ONE_WAY, steps=1, record=record)).events.iloc[0]
    assert list(first[record]) == pytest.approx([0.98**2, 0.98])


def test_the_cache_matches_moments():
    # From Beta(1, 1), with moments of 1/2 and 11/24 ahead: the mean is 1/2 and the second moment
    # (2 + 11/24 + 3/2) / 12 = 95/288, which is Beta(49/46, 49/46).
    given = scenario(daw(nu=0, retention=1), ONE_WAY, steps=1, record=["habit.x[S, go]"])
    assert list(in_python(given).events["habit.x[S, go]"]) == pytest.approx([3 / 46] * 3)


@pytest.mark.parametrize(("utility", "paid"), [(0, 1), (-1, 1), (0.25, 1 + 14 / 4), (1, 0.1)])
def test_devaluation_replaces_the_terminal_state(utility, paid):
    probe = {"steps": 2, "learning": False}
    phases = {"before": probe, "after": probe | {"revalue": {"food": utility}}}
    record = ["planner.paid[0]", "habit.paid[0]"]
    given = scenario(daw(), ONE_WAY, phases=phases, record=record, outcomes={"food": 0.5})
    events = in_python(given).events
    assert events.query("phase == 'after'")[record].to_numpy() + 0.1 == pytest.approx(paid)


@pytest.mark.parametrize("valuer", [BayesianTree, BayesianCache])
@pytest.mark.parametrize(
    ("edges", "needs"),
    [
        (LEVER["transitions"], None),
        ([edge("A", "go", "B", outcome="food"), edge("B", "go", "A", ends_trial=True)], None),
        ([edge("A", "go", "A", outcome="food")], "ends_trial"),
        ([edge("A", "go", "A", outcome="food", amount=2, ends_trial=True)], "from 0 to 1"),
        ([edge("A", "go", "A", outcome="food"), edge("A", "stop", "A", ends_trial=True)], "most"),
    ],
)
def test_what_the_bayesian_valuers_need(valuer, edges, needs):
    with pytest.raises(habitus.InputError, match=needs) if needs else contextlib.nullcontext():
        habitus.Scenario(scenario({"use": "flat", "habit": valuer()}, {"transitions": edges}))


def test_the_bayesian_valuers_refuse_rewards_above_one():
    with pytest.raises(habitus.InputError, match="at most 1"):
        habitus.Scenario(scenario("daw2005", LEVER, outcomes={"food": 5}))


def test_millers_equations_in_one_state():
    tree = {"use": "miller2019", "alpha_h": 0.05, "alpha_r": 0.2}
    record = ["values[left]", "values[right]"]
    given = scenario(tree, BANDIT, steps=60, subjects=1, record=record, outcomes={"juice": 0.5})
    events = in_python(given).events
    habit, amount, policy, tried = np.zeros(2), np.zeros(2), np.full(2, 0.5), set()
    for _, event in events.iterrows():
        g = np.sqrt(policy @ (amount - policy @ amount) ** 2)
        w = 1 / (1 + np.exp(5 * g - 5 * np.linalg.norm(habit - habit.mean()) + 1))
        seen = event[record].to_numpy(float)
        if len(tried) == 2:  # the planner is hopeful about an untried action
            assert seen == pytest.approx(5 * w * habit + 5 * (1 - w) * 0.5 * amount)
        policy = np.exp(seen) / np.exp(seen).sum()
        action = int(event["action"] == "right")
        habit += 0.05 * (np.eye(2)[action] - habit)
        amount[action] += 0.2 * (event["reward"] / 0.5 - amount[action])
        tried.add(action)
    assert len(tried) == 2


def test_contingency_reaches_back_to_the_start_of_a_trial():
    record = ["arbiter.expected[S0, press]", "arbiter.expected[S0, enter]"]
    edges = [
        edge("S0", "press", "S1"),
        edge("S0", "enter", "S0", ends_trial=True),
        edge("S1", "enter", "S0", outcome="food", ends_trial=True),
    ]
    tree = {"use": "miller2019", "alpha_r": 1}
    events = in_python(scenario(tree, {"transitions": edges}, subjects=1, record=record)).events
    assert list(events.iloc[-1][record]) == pytest.approx([0.9, 0])


def means(result, **keys):
    table = result.measures
    for column, value in keys.items():
        table = table[table[column] == value]
    return table.set_index("bin")["mean"]


@pytest.fixture(scope="module")
def levers():
    return habitus.run("daw_levers", subjects=100, workers=1)


@pytest.mark.parametrize(
    ("group", "phase", "action", "tree", "cache"),
    [
        ("extended", "valued", "press", 0.0094, 0.0080),
        ("extended", "valued", "enter", 0.0039, 0.0053),
        ("two_outcomes", "two_valued", "press", 0.012, 0.018),
    ],
)
def test_late_variances(levers, group, phase, action, tree, cache):
    for system, expected in (("tree", tree), ("cache", cache)):
        keys = {"architecture": "daw2005", "group": group, "phase": phase}
        found = means(levers, measure=f"{system}_{action}", **keys).mean()
        assert found == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    ("group", "phase", "measure", "ratio"),
    [
        ("moderate", "", "pressing", 0.60),
        ("extended", "", "pressing", 1.12),
        ("extended", "", "entering", 0.56),
        ("two_outcomes", "two_", "pressing", 0.60),
        ("two_outcomes", "two_", "entering", 0.42),
    ],
)
def test_only_an_overtrained_press_survives_devaluation(levers, group, phase, measure, ratio):
    keys = {"architecture": "daw2005", "group": group, "measure": measure}
    devalued, valued = (
        means(levers, phase=phase + p, **keys).mean() for p in ("devalued", "valued")
    )
    assert devalued / valued == pytest.approx(ratio, abs=0.05)


def test_arbitrating_afresh_loses_the_habit(levers):
    claims = levers.claims.query("architecture == 'afresh'").set_index("claim")["verdict"]
    assert claims["Devaluation does not lower pressing after extended training"] == "fails"


def test_noisier_search_keeps_the_habit(levers):
    claims = levers.claims.query("architecture == 'noisier_search'").set_index("claim")["verdict"]
    assert claims["Devaluation lowers pressing after moderate training"] == "holds"
    assert claims["Devaluation raises pressing after extended training"] == "holds"


def test_reversal():
    result = habitus.run("miller_reversal", subjects=100, workers=1)
    choice, habit_a, habit_b, control = (
        means(result, architecture="miller2019", phase="reversal", measure=name)
        for name in ("choosing_a", "habit_a", "habit_b", "control")
    )
    assert 1000 + (choice < 0.5).idxmax() == pytest.approx(1670, abs=100)
    assert 1000 + (habit_a < habit_b).idxmax() == pytest.approx(2323, abs=100)
    assert 1 - control.iloc[-1] == pytest.approx(0.12, abs=0.01)
    assert set(result.claims["verdict"]) == {"holds"}


@pytest.fixture(scope="module")
def habits():
    return habitus.run("miller_habits", subjects=200, workers=1)


@pytest.mark.parametrize(
    ("trials", "expected"),
    [
        (100, (0.68, 0.47, 0.10)),
        (500, (0.86, 0.51, 0.12)),
        (1000, (0.89, 0.68, 0.35)),
        (1500, (0.93, 0.83, 0.90)),
        (2000, (0.96, 0.92, 0.96)),
    ],
)
def test_pressing_by_length_of_training(habits, trials, expected):
    valued, devalued, omission = (
        means(habits, architecture="miller2019", group=f"after_{trials}", phase=phase)
        for phase in ("valued", "devalued", "omission")
    )
    assert (valued.mean(), devalued.mean(), omission.iloc[-1]) == pytest.approx(expected, abs=0.03)


def test_pressing_survives_only_with_a_habit(habits):
    verdicts = habits.claims.groupby("architecture", observed=True)["verdict"].agg(list)
    assert verdicts["miller2019"] == ["holds"] * 4
    assert verdicts["no_habit"] == ["holds", "fails"] * 2
