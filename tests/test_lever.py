"""Figure 7 of Dezfouli & Balleine (2012), against the first author's own simulator."""

from pathlib import Path

import pandas as pd
import pytest

import habitus

pytestmark = pytest.mark.xdist_group("lever")
REFERENCE = pd.read_csv(Path(__file__).parent / "data" / "lever_reference.csv")
SUBJECTS = 200


@pytest.fixture(scope="module")
def results():
    options = {"subjects": SUBJECTS, "architectures": ["habit"], "events": "all"}
    options["set"] = {"record": ["planner.reward_rate"]}
    return {name: habitus.run(name, **options) for name in ("devaluation", "contingency")}


def steps(result, group, phase):
    events = result.events
    return events[(events["group"] == group) & (events["phase"] == phase)]


def pressing(events):
    at_lever = events[events["state"] == "S0"]
    return (at_lever["action"] == "press").groupby(at_lever["step"] // 50).mean()


@pytest.mark.parametrize(
    ("training", "press", "reward_rate"), [("moderate", 0.88, 0.356), ("extended", 1.0, 0.398)]
)
def test_end_of_training(results, training, press, reward_rate):
    events = steps(results["devaluation"], f"{training}_devalued", training)
    last = events[events["step"] == events["step"].max()]
    assert pressing(events).tail(4).mean() == pytest.approx(press, abs=0.02)
    assert last["planner.reward_rate"].mean() == pytest.approx(reward_rate, abs=0.01)


def test_the_macro_that_forms(results):
    formed = results["devaluation"].macros.query(
        "group == 'extended_devalued' and change == 'formed'"
    )
    first = formed.drop_duplicates("subject")
    assert len(first) == SUBJECTS
    assert set(first["state"]) == {"S1"}
    assert set(first["actions"].map(tuple)) == {("enter", "press")}
    assert 7200 <= first["step"].median() <= 7600


@pytest.mark.parametrize(
    ("name", "phase", "low", "high"),
    [("devaluation", "devalued", 330, 470), ("contingency", "omission", 190, 290)],
)
def test_when_it_dissolves(results, name, phase, low, high):
    gone = results[name].macros.query("phase == @phase and change == 'dissolved'")
    assert gone["subject"].nunique() == SUBJECTS
    assert low <= gone.drop_duplicates("subject")["step"].median() <= high


def test_it_survives_free_food(results):
    gone = results["contingency"].macros.query(
        "phase == 'non_contingent' and change == 'dissolved'"
    )
    assert gone["subject"].nunique() < 0.01 * SUBJECTS


@pytest.mark.parametrize("training", ["moderate", "extended"])
@pytest.mark.parametrize("test", ["devaluation", "non_contingent", "omission"])
def test_curves(results, training, test):
    name, phase = ("devaluation", "devalued") if test == "devaluation" else ("contingency", test)
    ours = pressing(steps(results[name], f"{training}_{phase}", phase)).to_numpy()
    theirs = REFERENCE.query("training == @training and test == @test")["p_press"].to_numpy()
    gap = abs(ours - theirs).mean()
    print(f"mean absolute difference {gap:.3f}")
    assert gap <= (0.12 if (training, test) == ("extended", "omission") else 0.07)


def test_the_papers_claims_hold(results):
    for result in results.values():
        assert set(result.claims["verdict"]) == {"holds"}


def test_without_macros_there_is_no_habit():
    result = habitus.run("devaluation", subjects=100, architectures=["planner_only"])
    assert list(result.claims["verdict"]) == ["holds", "fails"]
    assert result.macros.empty


@pytest.mark.parametrize(("beta", "macros"), [(2, set()), (20, {("press", "enter")})])
def test_the_habit_depends_on_beta(beta, macros):
    changes = {"architectures.habit.choice.beta": beta}
    result = habitus.run("devaluation", subjects=20, architectures=["habit"], set=changes)
    first = result.macros.query("phase == 'extended'").drop_duplicates(["group", "subject"])
    assert set(first["actions"].map(tuple).mode()) == macros


def test_reaching_a_bound_on_macros_is_reported(notes):
    from helpers import edge, in_python, scenario

    ring = {"transitions": [edge(i, "go", (i + 1) % 6, outcome="food") for i in range(6)]}
    for bound in ("most_macros", "longest_macro"):
        tree = {"use": "hierarchical", bound: 2, "macro_rule": {"rate": 0.5}}
        result = in_python(scenario(tree, ring, steps=600, subjects=1))
        assert f"raise `{bound}`" in result.run["notes"][0]
        assert notes.about(bound)
