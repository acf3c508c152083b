"""What a sequence is worth to each learner, against values worked out by hand."""

import pytest

from habitus import InputError
from helpers import both_ways, edge, in_python, scenario

PAID = {"outcome": "food", "ends_trial": True}
TWO = {
    "states": {"B": {"stage": 2}},
    "transitions": [edge("A", "a", "B"), edge("B", "b", "A", **PAID)],
}
FOUR = {
    "transitions": [*map(edge, "ABC", "abc", "BCD"), edge("D", "d", "A", **PAID)],
}
BY_TRIAL = {"by_trial": True, "discount": 0.5, "rate": 0.5}


def learner(valuer, rule, **more):
    if isinstance(rule, str):
        rule = {"use": "given_sequences", "sequences": [list(rule)]}
    return {"use": "hierarchical", "planner": valuer, "macro_rule": rule} | more


@pytest.mark.parametrize(
    "valuer",
    [
        *({"use": name} | BY_TRIAL for name in ("q_learning", "sarsa", "tree_search", "dyna_q")),
        *("gradual_planner", "trial_planner", "bayesian_tree", "bayesian_cache", "hidden_state"),
        "feature_values",
    ],
    ids=str,
)
def test_no_macro_spans_an_ending_that_the_learner_stops_at(valuer):
    spanning, flat = (
        in_python(scenario(learner(valuer, rule), TWO, 200, subjects=1, record=["values[b]"]))
        for rule in ("ba", {"use": "never"})
    )
    assert spanning.macros.empty
    assert spanning.events.equals(flat.events)


@pytest.mark.parametrize("model", ["counted", "recency_weighted", "told"])
def test_a_search_discounts_each_action_of_a_sequence(model):
    search = {"use": "tree_search", "discount": 0.5, "depth": 8}
    search["model"] = {"use": model, "by_trial": True, "rate": 0.5}
    result = in_python(
        scenario(learner(search, "abcd"), FOUR, 1201, subjects=1, record=["values[a]"])
    )
    assert result.macros["actions"].str.len().max() >= 4
    assert result.events["values[a]"].iloc[-1] == pytest.approx(0.5**3)


@pytest.mark.parametrize("model", ["told", "counted", "recency_weighted"])
def test_a_planners_value_holds_as_a_macro_comes_and_goes(model):
    planner = {"use": "trial_planner", "model": {"use": model, "by_trial": True, "rate": 0.2}}
    phases = {"forms": {"steps": 300}, "goes": {"steps": 20, "set": {"sequences": False}}}
    tree = learner(planner, {"use": "repetition", "repeats": 100})
    result = in_python(scenario(tree, TWO, phases=phases, subjects=1, record=["values[a]"]))
    assert list(result.macros["change"]) == ["formed", "dissolved"]
    assert result.events["values[a]"].iloc[190:].to_numpy() == pytest.approx(1)  # a trial pays 1


@pytest.mark.parametrize(
    "name",
    ["q_learning", "dyna_q", "trial_planner", "gradual_planner", "successor_representation"],
)
def test_a_macro_beside_its_first_action_starts_at_that_value(name):
    tree = learner(name, {"use": "repetition", "repeats": 50}, beside=1)
    run = both_ways if name == "trial_planner" else in_python
    result = run(scenario(tree, TWO, 200, subjects=1, record=["values[0]", "values[2]"]))
    formed = result.macros.query("state == 'A'")["step"].iloc[0]
    action, macro = result.events[["values[0]", "values[2]"]].iloc[formed + 1]
    assert macro == pytest.approx(action)
    assert action > 0.5


@pytest.mark.parametrize("action", ["a", "b"])
def test_stimulation_of_any_action_reaches_the_macro(action):
    habit = {"use": "q_learning", "rate": 1, "discount": 1, "by_trial": True}
    phases = {
        "forms": {"steps": 20},
        "lit": {"steps": 4, "stimulation": [{"action": action, "add": 5}]},
    }
    given = scenario(learner(habit, "ab"), TWO, phases=phases, record=["planner.q[A, a]"])
    assert in_python(given).events["planner.q[A, a]"].iloc[-1] == 1 + 5


def test_a_rate_for_each_stage_is_refused_where_a_macro_would_take_the_wrong_one():
    staged = {"use": "q_learning", "rate": {"stages": [0, 0.5]}}
    with pytest.raises(InputError, match=r"planner\.rate: a macro is learned when its stage"):
        in_python(scenario(learner(staged, "ab"), TWO))


@pytest.mark.parametrize("name", ["tree_search", "dyna_q"])
def test_a_phase_may_set_a_planners_discount_but_not_its_horizon(name):
    tree = {"use": "flat", "planner": {"use": name, "discount": 0.9, "rate": 1}}
    phases = {"one": {"steps": 10}, "two": {"steps": 41, "set": {"planner.discount": 0}}}
    given = scenario(tree, TWO, phases=phases, record=["values[a]"])
    assert in_python(given).events["values[a]"].iloc[-1] == 0
    phases["two"]["set"] = {"planner.model.by_trial": True}
    with pytest.raises(InputError, match="by_trial"):
        in_python(scenario(tree, TWO, phases=phases))
