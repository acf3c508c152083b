"""Keramati, Dezfouli & Piray (2011), against hand calculations and an independent simulation."""

import numpy as np
import pytest

import habitus
from habitus_plugins.arbiters.speed_accuracy import vpi
from helpers import edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("keramati")
LOOP = [edge("A", "go", "B"), edge("B", "go", "A", outcome="food", ends_trial=True)]


def curve(result, group, phase, measure, architecture="calibrated"):
    rows = result.measures.set_index(["architecture", "group", "phase", "measure"]).sort_index()
    return rows.loc[architecture, group, phase, measure].set_index("bin")["mean"].sort_index()


def planning_span(times, width):
    """Return the trials at which a curve rises above and falls below half of the plateau, 1.12."""
    above = times.index[times > 0.56]
    return above.min(), above.max() + width


@pytest.mark.parametrize(("gap", "spread"), [(0, 1), (0.4, 0.5), (2, 0.7)])
def test_vpi_is_the_expected_gain(gap, spread):
    gain = np.linspace(0, 10, 100_001)
    density = np.exp(-(((gain + gap) / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))
    assert vpi(gap, spread**2) == pytest.approx((gain * density).sum() * 1e-4, rel=1e-5)


def test_the_filter_matches_bayesian_regression():
    habit = {"use": "kalman_q", "discount": 0.5, "observation_noise": 0.2, "process_noise": 0}
    record = ["habit.q[A, go]", "habit.q[B, go]"]
    given = scenario({"use": "flat", "habit": habit}, {"transitions": LOOP}, 5, record=record)
    design, rewards = np.array([[1, -0.5], [-0.5, 1]] * 3)[:5], np.array([0, 1, 0, 1, 0])
    expected = np.linalg.solve(design.T @ design + 0.2 * np.eye(2), design.T @ rewards)
    assert in_python(given).events[record].iloc[-1].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize(("by_trial", "value"), [(False, 1 / (1 - 0.5**2)), (True, 1)])
def test_a_search_by_trial_stops_at_the_end_of_the_trial(told, by_trial, value):
    planner = {"use": "tree_search", "rate": 1, "discount": 0.5, "depth": 30}
    planner |= {"knows_transitions": told, "by_trial": by_trial}
    given = scenario({"use": "flat", "planner": planner}, {"transitions": LOOP}, 6)
    last = in_python(given | {"record": ["values[0]"]}).events["values[0]"].iloc[-1]
    assert last == pytest.approx(value)


def test_known_ways_of_ending_a_trial_add_up():
    ways = [edge("A", "go", to, p=0.5, outcome="food", ends_trial=True) for to in "AB"]
    task = {"episodic": True, "transitions": [*ways, edge("B", "go", "A")]}
    planner = {"use": "tree_search", "rate": 1, "discount": 1, "knows_transitions": True}
    given = scenario({"use": "flat", "planner": planner}, task, 6, record=["values[0]"])
    assert in_python(given).events["values[0]"].iloc[-1] == pytest.approx(1)


@pytest.fixture(scope="module")
def lever():
    return habitus.run("keramati_lever", subjects=400)


@pytest.mark.parametrize(
    ("training", "before", "after"), [("moderate", 0.61, 0.50), ("extended", 0.60, 0.60)]
)
def test_pressing_around_devaluation(lever, training, before, after):
    group = f"{training}_devalued"
    assert curve(lever, group, training, "pressing").iloc[-1] == pytest.approx(before, abs=0.03)
    assert curve(lever, group, "devalued", "pressing").iloc[0] == pytest.approx(after, abs=0.03)


def test_planning_stops_and_resumes_in_extinction(lever):
    training = curve(lever, "extended_devalued", "extended", "planning")
    assert training.iloc[0] == pytest.approx(2 * 7 * 0.08)
    assert planning_span(training, 5)[1] == pytest.approx(111, abs=6)
    test = curve(lever, "extended_devalued", "devalued", "planning")
    assert 240 + planning_span(test, 5)[0] == pytest.approx(287, abs=6)


def test_only_a_tau_that_is_timed_loses_the_effect_of_moderate_training(lever):
    verdicts = lever.claims.groupby("architecture", observed=True)["verdict"].agg(list)
    assert verdicts["calibrated"] == verdicts["printed"] == ["holds"] * 3
    assert verdicts["timed"] == ["fails", "holds", "fails"]
    for name, trial in {"timed": 13, "printed": 50}.items():
        times = curve(lever, "extended_devalued", "extended", "planning", name)
        assert planning_span(times, 5)[1] == pytest.approx(trial, abs=4)


def test_two_levers_stay_goal_directed():
    result = habitus.run("keramati_two_levers", subjects=300)
    assert set(result.claims["verdict"]) == {"holds"}
    for side, after in {"left": 0.23, "right": 0.47}.items():
        assert curve(result, "devalued", "extended", side).iloc[-1] == pytest.approx(0.4, abs=0.03)
        assert curve(result, "devalued", "devalued", side).iloc[0] == pytest.approx(after, abs=0.03)
    for name, last in {"information": 0.074, "cost": 0.038}.items():
        assert curve(result, "valued", "extended", name).iloc[-1] == pytest.approx(last, abs=0.003)


def test_planning_returns_after_each_reversal():
    result = habitus.run("keramati_reversal", subjects=100)
    assert set(result.claims["verdict"]) == {"holds"}
    spans = [("acquisition", 0, 0, 50), ("reversal", 150, 180, 300), ("withholding", 350, 370, 470)]
    for phase, start, first, last in spans:
        span = planning_span(curve(result, "reversed", phase, "planning_S2"), 10)
        assert span == pytest.approx((first - start, last - start), abs=10)


@pytest.mark.parametrize(("choices", "seconds"), [(1, 0), (2, 0.16), (4, 0.32), (8, 0.64)])
def test_the_first_reaction_time_is_linear_in_the_choices(choices, seconds):
    model = {"use": "keramati2011", "latency": 0, "planner": {"depth": 1}}
    events = in_python(scenario(model, {"use": "hick", "choices": choices}, 2)).events
    assert events["latency"].tolist() == pytest.approx([0, seconds] * 3)


def test_practice_flattens_the_hick_curve():
    groups = {name: [f"told_{name}", name] for name in ("two", "eight")}
    result = habitus.run("keramati_hick", subjects=40, set={"groups": groups})
    assert set(result.claims["verdict"]) == {"holds"}
    assert curve(result, "two", "two", "planning")[50] < 0.01
    eight = curve(result, "eight", "eight", "planning")
    assert eight[150] > 0.08 > eight[250]


def test_a_planner_without_a_tree_is_refused():
    tree = {
        "use": "flat",
        "planner": "q_learning",
        "habit": "kalman_q",
        "arbiter": "speed_accuracy",
    }
    with pytest.raises(
        habitus.InputError, match="needs a world model from the planner, which `q_learning` lacks"
    ):
        in_python(scenario(tree))
