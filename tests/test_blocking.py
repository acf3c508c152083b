"""Blocking, outcome identity and inferred states, against closed forms and sums by hand."""

import math

import pytest

import habitus
from habitus.comparing import ladder
from helpers import edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("blocking")


def claims_of(name, subjects=20):
    """Run a bundled scenario, and give each architecture's verdicts and differences."""
    claims = habitus.run(name, subjects=subjects, engine="python", workers=1).claims
    return {
        architecture: (list(rows["verdict"]), list(rows["difference"]))
        for architecture, rows in claims.groupby("architecture")
    }


def trials(design, **more):
    return {"use": "conditioning", "trials": design, "delay": 1, "after": 0} | more


def outcome_learner(tasks, phases, record, state):
    events = in_python(
        {
            "subjects": 1,
            "outcomes": {"food": 1, "sucrose": 2},
            "tasks": tasks,
            "architectures": {
                "it": {"use": "flat", "planner": {"use": "outcome_learner", "rate": 0.5}}
            },
            "phases": phases,
            "record": [f"planner.{path}" for path in record],
        }
    ).events
    return events.loc[events["state"] == state, [f"planner.{path}" for path in record]].to_numpy()


def test_each_outcome_has_its_own_error():
    tasks = {"first": trials("A+", delay=3), "second": trials("AX+", outcome="sucrose")}
    phases = {name: {"task": name, "trials": 2} for name in tasks}
    record = ["errors[food]", "errors[sucrose]", "prediction", "prediction_error"]
    # A comes to predict 0.75 food. Two cues at a rate of 0.5 then remove both errors at once.
    assert outcome_learner(tasks, phases, record, "AX").tolist() == [
        [-0.75, 1, 0.75, 1.25],
        [0, 0, 2, 0],
    ]


def test_outcomes_are_revalued_at_once_and_neither_probes_nor_stimulation_teach():
    phases = {
        "stimulated": {"trials": 1, "stimulation": [{"add": 3, "outcome": "food"}]},
        "devalued": {"trials": 2, "revalue": {"food": -2}, "extinction": True, "learning": False},
    }
    record = ["prediction", "prediction_error"]
    signals = outcome_learner({"it": trials("A+")}, phases, record, "A")
    assert signals.tolist() == [[0, 4], [-1, 1], [-1, 1]]


def test_the_outcome_learner_objects_to_negative_amounts():
    task = {"transitions": [edge("A", "wait", "A", outcome="food", amount=-1)]}
    with pytest.raises(habitus.InputError, match="negative utility"):
        in_python(scenario({"use": "flat", "planner": "outcome_learner"}, task))


def test_the_belief_follows_bayes_rule():
    valuer = {"use": "hidden_state", "rate": 1, "hazard": 0.2, "noise": 1}
    given = scenario(
        {"use": "flat", "planner": valuer},
        {"transitions": [edge("A", "wait", "A", outcome="food", ends_trial=True)]},
        subjects=1,
        phases={"paid": {"steps": 1}, "unpaid": {"steps": 1, "extinction": True}},
        record=["planner.belief[0]", "planner.prediction"],
    )
    events = in_python(given).events
    # The contexts first predict alike, so they learn 0.9 and 0.1. The next prior is 0.82 and 0.18.
    first, second = 0.82 * math.exp(-(0.9**2) / 2), 0.18 * math.exp(-(0.1**2) / 2)
    assert list(events["planner.belief[0]"]) == pytest.approx([0.9, first / (first + second)])
    assert list(events["planner.prediction"]) == pytest.approx([0, 0.9**2 + 0.1**2])


def test_blocking():
    verdicts, differences = claims_of("blocking")["td"]
    assert verdicts == ["holds"] * 2
    assert differences == pytest.approx([0.98**3 / 2, 0], abs=0.01)  # B and Y share the reward


def test_optogenetic_unblocking():
    verdicts, differences = claims_of("optogenetic_unblocking")["td"]
    assert verdicts == ["holds"] * 4
    assert differences[:3] == pytest.approx([0.98**2 * 0.5 / 2, 0, 0], abs=0.005)


def test_transreinforcer_blocking_needs_one_scale_of_value():
    claims = claims_of("transreinforcer_blocking")
    assert claims["model_free"] == (["holds", "holds"], pytest.approx([-0.5, 0], abs=0.01))
    assert claims["model_based"] == (["holds", "fails"], pytest.approx([-0.5, -0.5], abs=0.01))


def test_identity_unblocking_needs_outcome_identities():
    claims = claims_of("identity_unblocking")
    left = 0.9**60  # what A has still to learn
    share = (1 - 0.8**30) / 2  # of the compound's first error, what X takes
    assert claims["model_free"] == (["fails", "holds"], pytest.approx([0, left * share]))
    assert claims["model_based"][0] == ["holds", "holds"]
    assert claims["model_based"][1] == pytest.approx([(1 - left) * share, left * share])


def test_only_hidden_states_infer_a_reversal():
    claims = habitus.run("inferred_reversal", subjects=8, engine="python", workers=1).claims
    assert list(claims["architecture"]) == ["model_free"] * 2 + ["model_based"] * 2
    assert list(claims["verdict"]) == ["holds", "fails", "holds", "holds"]


def test_errors_at_start_cues_follow_the_discounted_sum():
    claims = habitus.run("future_rewards", workers=1).claims
    expected = []
    for discount in (0.95, 0.5):
        waiting = 0.2 * discount / (1 - 0.8 * discount)  # a wait lasts 5 steps on average
        each = discount * waiting  # the discount from one start cue to the next
        third = 1 + each + each**2
        first = third / 3 + 2 / 3 * each * (third / 2 + each * third / 2)
        expected += [(discount - waiting) * gap for gap in (third - first, 1 - third)]
    assert list(claims["difference"]) == pytest.approx(expected, abs=0.025)
    assert list(claims["verdict"]) == ["holds", "holds", "holds", "fails"]


def test_errors_track_rising_odds_only_with_the_count():
    claims = habitus.run("rising_odds", workers=1).claims
    assert list(claims["verdict"]) == ["holds", "holds"]
    assert claims["difference"][0] == pytest.approx((1 - 0.75) - (1 - 0.25), abs=0.04)


@pytest.mark.parametrize(
    ("name", "able"),
    [("compare_a_identity", "outcome_learner"), ("compare_b_inference", "hidden_state")],
)
def test_a_row_can_be_passed_but_not_by_q_learning(name, able):
    (path,) = (each for each in ladder.phenomena() if name in str(each))
    claims = claims_of(path)
    assert claims[able][0] == ["holds", "holds"]
    assert claims["model_free"][0][0] == "holds"
    assert claims["model_free"][1][1] == pytest.approx(0, abs=0.05)
