"""Phases, outcomes, time and parameters, on tasks whose every step is known."""

import numpy as np
import pytest
from scipy import stats

import habitus
from habitus import InputError, RunError
from habitus.engine import subject
from helpers import BANDIT, LEVER, Coin, both_ways, edge, in_python, scenario

LOOP = {
    "dwell": 2,
    "states": {"B": {"dwell": 0.5, "stage": 2}},
    "transitions": [
        edge("A", "go", "B"),
        edge("B", "go", "A", outcome={"food": 2, "shock": 1}, amount=3, ends_trial=True),
    ],
}


def life(phases, tree=None, **keys):
    given = scenario(tree or Coin(latency=0.25), LOOP, phases=phases, subjects=1, **keys)
    return in_python(given | {"outcomes": {"food": 1, "shock": -0.5}}).events


def test_a_step_lasts_the_latency_plus_the_dwell_and_pays_amounts_times_utilities():
    events = life({"p": {"steps": 4}})
    assert list(events["time"]) == [0, 2.25, 3, 5.25]
    assert list(events["trial"]) == [0, 0, 1, 1]
    assert list(events["reward"]) == [0, 4.5, 0, 4.5]
    assert events["outcome"].isna().tolist() == [True, False, True, False]
    assert events.loc[1, ["outcome", "amount:food", "amount:shock"]].tolist() == [
        "food + shock",
        6,
        3,
    ]


@pytest.mark.parametrize(
    ("rule", "steps"),
    [({"steps": 5}, 5), ({"trials": 3}, 6), ({"rewards": 2}, 4), ({"seconds": 5}, 3)],
)
def test_stopping_rules(rule, steps):
    assert len(life({"p": rule})) == steps


def test_revaluation_lasts_and_extinction_does_not():
    events = life(
        {
            "sated": {"trials": 1, "revalue": {"food": 0}},
            "extinction": {"trials": 1, "extinction": True},
            "later": {"steps": 1, "start": "B"},
        }
    )
    assert list(events["reward"]) == [0, -1.5, 0, 0, -1.5]
    assert list(events["amount"]) == [0, 9, 0, 0, 9]
    assert list(events["step"]) == [0, 1, 0, 1, 0]


def test_a_set_lasts_for_its_phase_and_a_probe_teaches_nothing():
    phases = {"a": {"steps": 1}, "b": {"steps": 2, "set": {"latency": 9}, "learning": False}}
    events = life(phases, groups={"g": ["a", "b", "a"]}, record=["lessons"])
    assert list(events["latency"]) == [0.25, 9, 9, 0.25]
    assert list(events["lessons"]) == [1, 1, 1, 2]
    assert list(events["phase"]) == ["a", "b", "b", "a#2"]


def test_a_parameter_may_differ_by_stage():
    phases = {"a": {"steps": 3}, "b": {"steps": 2, "set": {"latency": 7}}, "c": {"steps": 2}}
    given = scenario(Coin(latency={"stages": [1, 2]}), LOOP, phases=phases, subjects=1)
    assert list(both_ways(given).events["latency"]) == [1, 2, 1, 7, 7, 1, 2]


def test_a_distribution_gives_each_subject_a_value_within_the_bounds():
    tree = Coin(latency={"distribution": "normal", "mean": 0, "sd": 2})
    result = habitus.run(scenario(tree, steps=1, subjects=3000, measures={"t": "latency"}))
    assert stats.kstest(result.subjects["value"], stats.halfnorm(scale=2).cdf).pvalue > 0.001
    assert list(result.subjects["latency"]) == list(result.subjects["value"])


class Precomputed(Coin):
    def setup(self, space):
        self.doubled = 2 * self.latency

    def learn(self, step):
        pass


def test_setup_sees_each_subjects_own_value_and_a_change_that_it_would_miss_is_refused():
    tree = Precomputed(latency={"distribution": "uniform", "low": 1, "high": 2})
    events = both_ways(scenario(tree, steps=1, record=["doubled"])).events
    assert events["latency"].nunique() == 3
    assert list(events["doubled"]) == list(2 * events["latency"])
    with pytest.raises(InputError, match="`setup` reads 'latency'"):
        life({"p": {"steps": 1, "set": {"latency": 3}}}, Precomputed())


def test_choices_and_transitions_follow_their_probabilities():
    events = habitus.run(scenario(Coin(first=0.3), BANDIT, steps=20_000), events="all").events
    assert (events["action"] == "left").mean() == pytest.approx(0.3, abs=0.01)
    paid = events.groupby("action")["reward"].mean()
    assert [paid["left"], paid["right"]] == pytest.approx([0.8, 0.2], abs=0.012)


def test_an_unavailable_action_is_never_taken():
    task = {"transitions": [edge("A", "only_a", "B"), edge("B", "only_b", "A")]}
    events = in_python(scenario(Coin(first=0.9), task, subjects=1)).events
    assert list(events["action"]) == ["only_a", "only_b"] * 15


def test_a_phase_that_cannot_end_is_stopped(monkeypatch):
    monkeypatch.setattr(subject, "PATIENCE", 50)
    with pytest.raises(RunError, match="no nearer to its end"):
        in_python(scenario(Coin(first=1), LEVER, phases={"p": {"rewards": 1}}))


def test_an_episodic_task_has_no_future_after_a_trial():
    tree = {"use": "flat", "habit": {"use": "q_learning", "rate": 1, "discount": 0.5}}
    task = {"transitions": [edge("A", "go", "A", outcome="food", ends_trial=True)]}
    for episodic, values in ((True, [1, 1, 1]), (False, [1, 1.5, 1.75])):
        given = scenario(tree, task | {"episodic": episodic}, steps=3, record=["habit.q[A, go]"])
        assert list(in_python(given, subjects=1).events["habit.q[A, go]"]) == values


def test_a_tick_advances_each_subject_at_its_own_pace():
    import mesa

    tree = Coin(latency={"distribution": "uniform", "low": 0, "high": 3})
    model = habitus.Experiment(scenario(tree, steps=50, subjects=5), tick=20.0)
    assert isinstance(model, mesa.Model)
    assert model.agents.get("state") == ["choose"] * 5
    model.step()
    for agent in model.agents:
        assert isinstance(agent, mesa.Agent)
        assert agent.steps == np.ceil(20 / (1 + agent.controller.latency))
    model.run_model()
    assert model.agents.get("steps") == [50] * 5


def test_a_yoked_subject_gets_its_partners_outcomes_at_the_same_times():
    phases = {
        "earning": {"seconds": 60},
        "yoked": {"seconds": 70, "yoked_to": "master", "set": {"latency": 1.5}},
    }
    groups = {"control": ["yoked"], "master": ["earning"]}
    events = both_ways(scenario(Coin(), phases=phases, groups=groups), block_size=2).events
    for _, pair in events.groupby("subject"):
        master, control = (pair[pair["group"] == name] for name in ("master", "control"))
        earned = master["time"][master["amount"] > 0] + 1
        assert len(earned) > 10
        expected = [(earned <= end).sum() for end in control["time"] + 2.5]
        assert list(control["amount"].cumsum()) == expected


@pytest.mark.parametrize(("dwell", "seconds", "steps"), [(1.4, 70, 50), (0.3, 0.9, 3)])
def test_rounding_adds_no_step_and_empties_no_bin(dwell, seconds, steps):
    given = scenario(
        Coin(),
        BANDIT | {"dwell": dwell},
        phases={"only": {"seconds": seconds}},
        measures={"earned": {"use": "reward_rate", "bin": {"seconds": dwell}}},
    )
    result = in_python(given)
    assert len(result.events) == 3 * steps
    assert list(result.measures["n"]) == [3] * steps


def test_a_revaluation_leaves_earned_food_in_the_magazine():
    given = scenario(Coin(first=1), {"use": "fixed_ratio", "presses": 1}, subjects=1)
    model = habitus.Experiment(given, tick=1, engine="python")
    model.step()
    (rat,) = model.agents
    assert rat.state == "magazine"
    model.revalue("food", 2)
    model.step()
    assert rat.reward == 2
