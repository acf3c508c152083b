"""Stimulated learners, Pavlovian approach, sign-tracking, addiction, and what planning gives."""

import math
from importlib.resources import files

import numpy as np
import pytest
import yaml

import habitus
from helpers import edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("pavlovian")

CHAIN = {
    "episodic": True,
    "transitions": [edge("A", "go", "B"), edge("B", "go", "A", outcome="food", ends_trial=True)],
}


def bundled(name, **changes):
    return yaml.safe_load((files("habitus_scenarios") / f"{name}.yaml").read_text()) | changes


def recorded(habit, paths, stimulation=(), task=CHAIN, trials=1):
    paths = [f"habit.{path}" for path in paths]
    phases = {"only": {"trials": trials, "stimulation": stimulation or []}}
    given = scenario({"use": "flat", "habit": habit}, task, phases=phases, record=paths, subjects=1)
    return in_python(given).events[paths].to_numpy().T


@pytest.mark.parametrize(
    ("habit", "path", "rate"),
    [
        ("q_learning", "q[A, go]", 0.1),
        ("sarsa", "q[A, go]", 0.1),  # whose error waits for the next step, which is not stimulated
        ({"use": "dyna_q", "replays": 0}, "q[A, go]", 0.1),
        ("actor", "critic[A]", 0.1),
        ("successor_representation", "action_reward[A, go]", 0.1),
        ("tree_search", "cached[A, go]", 0.05),
        ({"use": "kalman_q", "discount": 0, "process_noise": 0}, "q[A, go]", 1 / 1.08),
    ],
)
def test_an_added_error_teaches_the_stimulated_step(habit, path, rate):
    (values,) = recorded(habit, [path], {"from": "A", "add": 2})
    assert values[-1] == pytest.approx(2 * rate)


@pytest.mark.parametrize("beside", [None, 1])
def test_stimulation_reaches_a_hierarchical_planner_inside_macros_too(beside):
    rule = {"use": "given_sequences", "sequences": [["go", "go"]]}
    given = scenario(
        {"use": "hierarchical", "beside": beside, "macro_rule": rule},
        CHAIN,
        phases={"only": {"trials": 20, "stimulation": {"scale": 0, "add": 3}}},
        record=["planner.prediction_error"],
    )
    result = in_python(given)
    assert "habitual" in set(result.events["control"])
    assert set(result.events["planner.prediction_error"]) == {3}


def test_overlapping_stimulations_are_refused():
    with pytest.raises(habitus.InputError, match="acts on the same transition"):
        recorded("q_learning", ["prediction_error"], [{"add": 1}, {"from": "B", "scale": 0.5}])


def test_a_blockade_spares_the_model():
    planner = {"use": "tree_search", "rate": 1, "discount": 0.5}
    paths = ["cached[B, go]", "prediction_error", "state_value"]
    cached, error, value = recorded(planner, paths, {"scale": 0}, trials=2)
    assert not cached.any()
    assert not error.any()
    assert list(value) == [0, 0, 0.5, 1]


@pytest.mark.parametrize("use", ["q_learning", "tree_search"])
def test_a_state_is_worth_its_best_action(use):
    edges = [edge("S", "good", "S", outcome="food", ends_trial=True)]
    task = {"episodic": True, "transitions": [*edges, edge("S", "bad", "S", ends_trial=True)]}
    paths = ["habit.state_value", "habit.action_value"]
    tree = {"use": "flat", "habit": {"use": use, "rate": 1, "discount": 1}, "choice": {"beta": 0}}
    events = in_python(scenario(tree, task, record=paths, subjects=1)).events
    is_good = events["action"] == "good"
    tried = events["action"].duplicated()
    late = events.index > tried[~tried].index.max()
    assert set(is_good[late]) == {True, False}
    assert set(events[paths[0]][late]) == {1}
    assert list(events[paths[1]][late]) == list(is_good[late])


def test_a_drugs_value_grows_without_limit():
    rate, drug = 0.05, 0.025
    stimulation = {"outcome": "food", "add": drug, "least": drug}
    habit = {"use": "q_learning", "rate": rate}
    values = recorded(habit, ["q[B, go]"], stimulation, trials=500)[0, 1::2]
    # It nears 1 + D until it passes 1, and from then on gains rate x D with each dose.
    doses, turn = np.arange(1, 501), math.ceil(math.log(drug / (1 + drug), 1 - rate))
    early = (1 + drug) * (1 - (1 - rate) ** np.minimum(doses, turn))
    assert values == pytest.approx(early + rate * drug * np.maximum(doses - turn, 0))


def test_approach_follows_the_difference_in_state_values():
    given = bundled("pavlovian_approach", subjects=1, claims=[])
    pavlovian = {"rate": 1, "discount": 0.5}
    given["architectures"] = {"it": {"use": "approach_bias", "bias": 2, "pavlovian": pavlovian}}
    given["groups"].pop("both_paired")
    given["phases"].pop("both_paired")
    given["phases"]["test"]["trials"] = 1000
    events = in_python(given | {"record": ["pull[left]", "pull[right]"]}).events
    middle = events[(events["phase"] == "test") & (events["state"] == "middle")]
    assert set(zip(middle["pull[left]"], middle["pull[right]"], strict=True)) == {(0.5, 0)}
    assert (middle["action"] == "left").mean() == pytest.approx(1 / (1 + math.exp(-1)), abs=0.04)


@pytest.mark.parametrize(
    ("name", "helped", "control"),
    [
        ("pavlovian_approach", "pavlovian", "instrumental_only"),
        ("latent_learning", "model_based", "model_free"),
    ],
)
def test_a_preference_that_no_reward_of_the_action_taught(name, helped, control):
    claims = in_python(bundled(name, subjects=20)).claims.groupby("architecture").first()
    assert claims["verdict"][helped] == "holds"
    assert abs(claims["difference"][control]) < 0.15


def test_a_drug_takes_over_choice():
    assert set(habitus.run(bundled("addiction")).claims["verdict"]) == {"holds"}


def test_a_tree_has_width_to_the_power_of_depth_branches():
    result = in_python(bundled("tree_size"))
    edges = result.measures.set_index("phase")["mean"]
    for name, width in (("six", 6), ("two", 2)):
        counted = [edges[f"{name}_depth_{depth}"] for depth in (1, 2, 3)]
        assert counted == list(np.cumsum([width, width**2, width**3]))
    assert set(result.claims["verdict"]) == {"holds"}


@pytest.fixture(scope="module")
def tracking():
    return habitus.run(bundled("sign_tracking"))


def test_sign_trackers_and_goal_trackers(tracking):
    assert set(tracking.claims["verdict"]) == {"holds"}
    trained = tracking.measures.query("phase == 'saline'")
    mean = trained.set_index(["architecture", "measure", "bin"])["mean"]
    assert mean["sign_trackers", "lever", 350] == pytest.approx(0.72, abs=0.05)
    for name, errors in (("sign_trackers", [0.02, 0.42]), ("goal_trackers", [0.0, 0.05])):
        found = [mean[name, "cue_error", block] for block in (0, 350)]
        assert found == pytest.approx(errors, abs=0.05)
    # From a separate simulation of 1,500 subjects, with a standard deviation of 0.27 between them.
    assert mean["goal_trackers", "magazine", 350] == pytest.approx(0.756, abs=0.04)


def test_the_error_at_the_food_wherever_the_subject_is():
    given = bundled("sign_tracking", subjects=60, claims=[], record=["habit.prediction_error"])
    given |= {"phases": {"saline": {"trials": 400}}, "groups": {"saline": ["saline"]}}
    events = habitus.run(given, events="all").events
    food = events[events["state"].isin(["at_lever", "elsewhere", "at_magazine"])]
    mean = food.groupby(["architecture", food["trial"] // 50])["habit.prediction_error"].mean()
    for name, errors in (("sign_trackers", [0.42, 0.17]), ("goal_trackers", [0.32, 0.29])):
        assert [mean[name, 0], mean[name, 7]] == pytest.approx(errors, abs=0.05)


def test_one_weight_divides_a_population(tracking):
    rats = tracking.subjects.query("architecture == 'population' and group == 'saline'")
    lever = rats.query("phase == 'test' and measure == 'lever'")
    assert lever["value"][lever["arbiter.weight"] < 0.2].mean() > 2 / 3
    assert lever["value"][lever["arbiter.weight"] > 0.9].mean() < 1 / 3
