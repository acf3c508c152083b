"""What Dezfouli & Balleine (2012) predict but do not simulate.

The expected figures come from an independent implementation of the model.
"""

import functools
import math

import pytest

import habitus
from helpers import BANDIT, Coin, edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("predictions")
SUBJECTS = {"inside_a_macro": 100, "lesions": 200}


@functools.cache
def run(name):
    return habitus.run(name, subjects=SUBJECTS.get(name, 20), workers=1)


def verdicts(name, architecture="habit"):
    return list(run(name).claims.query("architecture == @architecture")["verdict"])


def macros(name, group, phase, change):
    rows = run(name).macros.query("group == @group and phase == @phase and change == @change")
    return set(zip(rows["state"], rows["actions"].map(" ".join), strict=True))


def mean(name, group, phase, measure, architecture="habit"):
    rows = run(name).subjects.query(
        "architecture == @architecture and group == @group"
        " and phase == @phase and measure == @measure"
    )
    return rows["value"].mean()


@pytest.mark.parametrize(
    ("name", "architecture", "expected"),
    [
        ("inside_a_macro", "habit", ["holds"] * 4),
        ("inside_a_macro", "flat_planner", ["holds"]),
        ("sequence_devaluation", "habit", ["holds", "holds", "fails"]),
        ("place_response", "habit", ["holds", "holds"]),
        ("place_response", "planner_only", ["holds", "fails"]),
        ("model_free_omission", "by_trial", ["holds"]),
        ("model_free_omission", "continuing", ["fails"]),
        ("lesions", "habit", ["holds"] * 4),
        ("sequence_dynamics", "habit", ["holds"] * 6 + ["fails", "holds"]),
    ],
)
def test_verdicts(name, architecture, expected):
    assert verdicts(name, architecture) == expected


@pytest.mark.parametrize(
    ("architecture", "phase", "measure", "expected"),
    [
        ("habit", "devalued", "first_choice", 0.99),
        ("habit", "devalued_from_X", "second_choice", 0.0),
        ("flat_planner", "valued", "first_choice", 0.97),
        ("flat_planner", "devalued", "first_choice", 0.02),
    ],
)
def test_choice_inside_a_macro(architecture, phase, measure, expected):
    found = mean("inside_a_macro", "extended", phase, measure, architecture)
    assert found == pytest.approx(expected, abs=0.06)  # one trial each, so 3 subjects in 50


@pytest.mark.parametrize(
    ("phase", "expected", "gap"), [("valued", 0.5, 0.08), ("devalued", 0.02, 0.02)]
)
def test_choice_between_two_sequences(phase, expected, gap):
    found = mean("sequence_devaluation", "continuous", phase, "first_sequence")
    assert found == pytest.approx(expected, abs=gap)


def test_a_state_between_trials_swallows_the_choice():
    plain = macros("sequence_devaluation", "continuous", "train", "formed")
    spaced = macros("sequence_devaluation", "spaced", "spaced_train", "formed")
    assert plain == {("S", "R1 R2"), ("S", "R2 R1")}
    assert spaced == {("between", "return R1"), ("between", "return R2")}


@pytest.mark.parametrize(("group", "expected"), [("early", 0.0), ("late", 1.0)])
def test_response_strategy(group, expected):
    found = mean("place_response", group, "probe", "response_strategy")
    assert found == pytest.approx(expected, abs=0.05)


# Devalued subjects without sequences differ widely: the standard error is 0.03.
@pytest.mark.parametrize(
    ("group", "expected", "gap"),
    [
        ("no_sequences_valued", 0.92, 0.04),
        ("no_sequences_devalued", 0.52, 0.09),
        ("no_planner_valued", 0.94, 0.04),
        ("no_planner_devalued", 0.94, 0.04),
    ],
)
def test_pressing_after_a_lesion(group, expected, gap):
    assert mean("lesions", group, group, "pressing") == pytest.approx(expected, abs=gap)


def test_practice_without_macros_has_none_of_the_dynamics():
    assert "holds" not in verdicts("sequence_dynamics", "planner_only")


def test_only_a_fall_in_the_reward_rate_dissolves_a_macro():
    assert macros("sequence_dynamics", "reversed", "reversal", "dissolved")
    assert not macros("sequence_dynamics", "tempted", "better", "dissolved")


def test_the_sequence_after_a_reversal_begins_with_the_turn():
    formed = macros("sequence_dynamics", "reversed", "reversal", "formed")
    assert ("junction", "left back run") in formed


def variability(task, first, steps, **settings):
    measures = {"it": {"use": "variability", **settings}}
    given = scenario(Coin(first=first), task, steps, subjects=1, measures=measures)
    return in_python(given).subjects["value"].item()


@pytest.mark.parametrize("first", [0.5, 0.9, 1.0])
def test_variability_of_independent_choices(first):
    assert variability(BANDIT, first, 1500) == pytest.approx(2 * first * (1 - first), abs=0.04)


def test_variability_compares_within_true_states_and_skips_first_visits():
    ring = {
        "states": {"B": {"seen_as": "A"}},
        "transitions": [edge(a, turn, b) for a, b in ("AB", "BA") for turn in ("left", "right")],
    }
    measures = {"all": "variability", "B": {"use": "variability", "state": "B"}}
    result = in_python(scenario(Coin(), ring, 40, subjects=1, measures=measures))
    actions = result.events["action"].to_numpy()
    switched = actions[2:] != actions[:-2]
    found = result.subjects.set_index("measure")["value"]
    assert found["all"] == pytest.approx(switched.mean())
    assert found["B"] == pytest.approx(switched[1::2].mean())
    assert math.isnan(variability(ring, 0.5, 2))
