"""The arbiter of preparation times: its known answer, its refusals, and Hardwick's experiment."""

import math

import numpy as np
import pytest

import habitus
from habitus import InputError, Valuer
from habitus.contract import trees
from habitus.engine.assembly import assemble
from habitus_plugins import Flat, Hardwick2019, PreparationTimes, Softmax
from helpers import LEVER, in_python, scenario


class Favours(Valuer):
    """At beta 1, gives one of four keys a set chance, and the others the rest."""

    key: int = habitus.parameter(0)
    chance: float = habitus.parameter(0.5)

    def value(self, state, action):
        return math.log(self.chance if action == self.key else (1 - self.chance) / 3)

    def learn(self, step):
        pass


def decided(deadline, available=(True,) * 4):
    arbiter = PreparationTimes(habit_time=0.5, planner_time=0.54, habit_beta=1, planner_beta=1)
    tree = Flat(planner=Favours(chance=0.94), habit=Favours(key=1, chance=0.95), arbiter=arbiter)
    space = habitus.Space(states=1, actions=4, outcomes=1, cues=0, successors=1, transitions=4)
    choice = habitus.Choice(space)
    choice.deadline, choice.available[:] = deadline, available
    assemble(trees.build(tree, habitus.Controller), space, {})[0].decide(choice)
    return choice


def test_the_known_answer():
    choice = decided(0.5)
    assert list(choice.weight[:2]) == pytest.approx([0.40017, 0.40814], abs=5e-6)
    assert choice.weight.sum() == pytest.approx(1)
    # H is 1/2, and G is 0.96 cdf(-0.4).
    assert (choice.latency, choice.habit) == pytest.approx((0.5, (1 - 0.96 * 0.3445783) / 2))


def test_without_a_deadline_only_lapses_show_the_habit():
    choice = decided(math.inf)
    assert choice.weight[1] == pytest.approx(0.96 * 0.02 + 0.04 * 0.95)
    assert (choice.latency, choice.habit) == pytest.approx((0.4, 0.04))


def test_each_system_chooses_among_the_available_keys():
    g = 0.96 * 0.3445783
    first = g * 0.94 / 0.96 + (1 - g) / 2  # the habit and a guess are both indifferent
    assert list(decided(0.5, (1, 0, 1, 0)).weight) == pytest.approx([first, 0, 1 - first, 0])


@pytest.mark.parametrize("rule", [{"beta": 1}, "epsilon_greedy", "lapses", "wald_race"])
def test_a_choice_rule_is_refused(rule):
    with pytest.raises(InputError, match="needs values, which PreparationTimes lacks"):
        in_python(scenario({"use": "hardwick2019", "choice": rule}))


@pytest.mark.parametrize(
    "keys",
    [
        {"phases": {"only": {"steps": 5, "set": {"choice.beta": 2}}}},
        {"sweep": {"architectures.it.choice.beta": [4, 2]}},
    ],
)
def test_beta_cannot_come_in_by_a_phase_or_a_sweep(keys):
    with pytest.raises(InputError, match="beta"):
        in_python(scenario("hardwick2019", **keys))


def test_another_arbiter_gets_the_softmax_back():
    built = trees.build(Hardwick2019(), habitus.Controller)
    swapped = trees.build({"use": built, "arbiter": "fixed_mix"}, habitus.Controller)
    assert repr(swapped.choice) == repr(Softmax())


@pytest.mark.parametrize("beside", [None, 1])
def test_among_options_the_deadline_times_choices_and_the_executor_times_macros(beside):
    tree = {"use": "hierarchical", "habit": "habit_strength", "beside": beside}
    tree["arbiter"] = {"use": "preparation_times", "habit_time": 0.3, "planner_time": 5}
    tree["macro_rule"] = {"use": "given_sequences", "sequences": [["press", "enter"]]}
    phases = {"only": {"steps": 200, "variables": {"deadline": 0.3}}}
    keys = {"phases": phases, "record": ["in_macro"], "measures": {"share": "habit_share"}}
    result = in_python(scenario(tree, LEVER, **keys))
    events = result.events
    assert set(events["in_macro"]) == {0, 1}
    assert list(events["latency"]) == pytest.approx(np.where(events["in_macro"], 0.1, 0.3))
    assert list(result.subjects["value"]) == pytest.approx(
        list(0.5 + 0.5 * events.groupby("subject")["in_macro"].mean())
    )


def test_a_right_key_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match="none above the count"):
        habitus.build_task({"use": "symbol_keys", "keys": [1, 3]})


@pytest.mark.parametrize(
    ("group", "key", "expected"),
    [
        ("minimal", "habitual", [0.247, 0.161, 0.019, 0.012]),
        ("minimal", "correct", [0.255, 0.528, 0.947, 0.967]),
        ("four_days", "habitual", [0.255, 0.340, 0.064, 0.040]),
        ("four_days", "correct", [0.248, 0.446, 0.928, 0.954]),
    ],
)
def test_forced_responses_match_a_separate_simulation(forced, group, key, expected):
    for measure in (key, f"{key}_s2"):
        found = forced[(forced["group"] == group) & (forced["measure"] == measure)]
        assert (abs(found["mean"] - expected) < 3.5 * np.hypot(found["sem"], 0.002)).all()


@pytest.fixture(scope="module")
def forced():
    names = ("habitual", "correct", "habitual_s2", "correct_s2")
    wider = {f"measures.{name}.bin.width": 0.3 for name in names}
    options = {"architectures": ["hardwick2019"], "subjects": 300, "workers": 1, "events": 0}
    return habitus.run("forced_responses", set=wider, **options).measures.query("phase == 'test'")
