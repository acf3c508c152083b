"""The two-step tasks, their measures, the hybrid model and its parts."""

import numpy as np
import pytest
from scipy.special import softmax

import habitus
from habitus.results.beliefs import successors
from habitus_plugins import (
    EpsilonGreedy,
    Hybrid,
    Lapses,
    Perseveration,
    QLearning,
    Sarsa,
    Softmax,
    TwoStep,
    TwoStep2013,
)
from helpers import BANDIT, LEVER, edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("two_step")

SPACE = habitus.Space(states=3, actions=3, outcomes=0, cues=0, successors=1, transitions=9)


def step(state, action, reward, next_state, **more):
    made = habitus.Step(SPACE)
    made.next_available[:] = True
    vars(made).update(state=state, action=action, reward=reward, next_state=next_state, **more)
    return made


def taught(valuer, *steps):
    valuer.setup(SPACE)
    valuer.reset()
    for each in steps:
        valuer.learn(each)
    return valuer


def chances(rule, values, *steps):
    choice = habitus.Choice(SPACE)
    choice.available[:] = True, True, False
    taught(rule, *steps).weigh(np.array(values, float), choice)
    return list(choice.weight / choice.weight.sum())[:2]


def trials(events):
    """Return each trial's first action, second state, second action and reward, as numbers."""
    first, second = events[::2], events[1::2]
    columns = first.action == "A2", second.state == "S2", second.action == "A2", second.reward
    return np.array(columns, int)


class Watched(Hybrid):
    def setup(self, space):
        super().setup(space)
        self.first = 0.0

    def decide(self, choice):
        super().decide(choice)
        self.first = choice.weight[0] / choice.weight.sum()


def test_hybrid_follows_its_equations():
    model = Watched(alpha1=0.7, alpha2=0.4, lam=0.63, beta1=4.23, beta2=2.95, p=0.17, w=0.6)
    events = in_python(scenario(model, "two_step", 200, subjects=1, record=["first"])).events
    q1, q2, repeat, expected = np.zeros(2), np.zeros((2, 2)), np.zeros(2), []
    for a, s, b, r in trials(events).T:
        planned = np.array([[0.7, 0.3], [0.3, 0.7]]) @ q2.max(axis=1)
        expected += [softmax(4.23 * (0.6 * planned + 0.4 * q1 + 0.17 * repeat))[0]]
        expected += [softmax(2.95 * q2[s])[0]]
        q1[a] += 0.7 * (q2[s, b] - q1[a] + 0.63 * (r - q2[s, b]))
        q2[s, b] += 0.4 * (r - q2[s, b])
        repeat = np.eye(2)[a]
    assert list(events["first"]) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("rewarded", [True, False, None])
def test_stay_measures_match_a_count_within_each_phase(rewarded):
    measures = {}
    for other in (True, False, None):
        measures[f"1{other}"] = {"use": "first_stage_stay", "rewarded": rewarded, "common": other}
        measures[f"2{other}"] = {
            "use": "second_stage_stay",
            "rewarded": rewarded,
            "repeated": other,
        }
    phases = {"before": {"steps": 21}, "after": {"trials": 120}}
    result = in_python(
        scenario("flat", "two_step_2013", subjects=1, measures=measures, phases=phases)
    )
    a, s, b, r = trials(result.events.query("phase == 'after'"))
    found = result.measures.query("phase == 'after'").set_index("measure")["mean"]
    stays, paid = a[1:] == a[:-1], (r[:-1] == rewarded) | (rewarded is None)
    for other in (True, False, None):
        first = paid & (((a == s)[:-1] == other) | (other is None))
        second = paid & (s[1:] != s[:-1]) & ((stays == other) | (other is None))
        assert found[f"1{other}"] == pytest.approx(stays[first].mean())
        assert found[f"2{other}"] == pytest.approx((b[1:] == b[:-1])[second].mean())


def history(task):
    task.chance, task.random, found = np.zeros((2, 2)), np.random.default_rng(1), []
    task.reset()
    for _ in range(4000):
        task.change()
        found.append(task.chance.flatten())
    return np.array(found)


def test_chances_drift_within_their_bounds():
    walk = history(TwoStep())
    assert 0.25 < walk.min() < 0.26
    assert 0.74 < walk.max() < 0.75
    assert np.diff(walk, axis=0).std() == pytest.approx(0.025, rel=0.06)


def test_chances_are_redrawn_together():
    walk = history(TwoStep2013())
    assert set(walk.flat) == {0.2, 0.7}
    assert np.diff(walk, axis=0).any(axis=1).mean() == pytest.approx(1 / 7 * 15 / 16, abs=0.015)


def test_2016_pays_whole_points_of_either_sign():
    events = in_python(scenario("flat", "two_step_2016", 600, subjects=1)).events
    assert set(events.reward[1::2]) == set(range(-4, 6))
    assert set(events.state[::2]) == {"S0", "S0b"}
    assert list(events.action[::2] == "A1") == list(events.state[1::2] == "S1")


@pytest.mark.parametrize(("second", "expected"), [(0, 0.7), (1, 0.5)])
def test_watkins_trace_is_cut_by_an_action_that_is_not_greedy(second, expected):
    valuer = QLearning(rate=0.5, discount=1, trace_decay=0.8, starting_value=0.5, by_trial=True)
    taught(valuer, step(1, 1, 0, 0, ends_trial=True))  # leaves action 1 worse, at 0.25
    for each in (step(0, 0, 0, 1), step(1, second, 1, 0, ends_trial=True)):
        valuer.learn(each)
    assert valuer.q[0, 0] == pytest.approx(expected)  # 0.5, plus 0.5 x 0.8 x (1 - 0.5) if greedy


def test_sarsas_trace_fades():
    valuer = Sarsa(rate=0.5, discount=0.8, trace_decay=0.5)
    taught(valuer, step(0, 0, 0, 1), step(1, 0, 0, 2), step(2, 0, 1, 0, terminal=True))
    assert list(valuer.q[:, 0]) == pytest.approx([0.08, 0.2, 0.5])


def test_a_trace_accumulates_and_reaches_back_any_distance():
    valuer, waits = Sarsa(rate=0.5, discount=1, trace_decay=1), [step(1, 0, 0, 1)] * 99
    taught(valuer, step(0, 0, 0, 1), *waits, step(1, 0, 1, 0, terminal=True))
    assert list(valuer.q[:2, 0]) == pytest.approx([0.5, 50])


@pytest.mark.parametrize("kind", [Sarsa, QLearning])
def test_a_probe_teaches_nothing(kind):
    probe = step(1, 0, 1, 0, terminal=True, learning=False)
    valuer = taught(kind(trace_decay=1), step(0, 0, 0, 1), probe)
    assert not valuer.q.any()
    assert valuer.prediction_error == 1


@pytest.mark.parametrize("name", ["sarsa", "q_learning"])
def test_average_reward_finds_the_rate_and_the_relative_values(name):
    loop = {"transitions": [edge("S0", "go", "S1", outcome="food"), edge("S1", "go", "S0")]}
    model = {"use": "flat", "habit": {"use": name, "discount": None, "average_rate": 0.01}}
    record = ["habit.reward_rate", "habit.q[S0, go]", "habit.q[S1, go]"]
    events = in_python(scenario(model, loop, 800, subjects=1, record=record)).events
    rate, before, after = events[record][-2:].mean()
    assert rate == pytest.approx(1 / 2.8, abs=0.005)
    assert before - after == pytest.approx(0.5, abs=0.02)


def test_choice_rules_by_hand():
    assert chances(EpsilonGreedy(epsilon=0.2), [1, 0, 9]) == pytest.approx([0.9, 0.1])
    assert chances(EpsilonGreedy(epsilon=0.2), [1, 1, 9]) == pytest.approx([0.5, 0.5])
    lapses = Lapses(rule=Softmax(beta=np.log(3)), chance=0.2)
    assert chances(lapses, [1, 0, 9]) == pytest.approx([0.7, 0.3])
    for outside, odds in ((False, 9), (True, 3)):
        rule = Perseveration(rule=Softmax(beta=2), bonus=np.log(3), outside=outside)
        found = chances(rule, [0, 0, 9], step(0, 1, 0, 1), step(1, 0, 0, 0))
        assert found[1] / found[0] == pytest.approx(odds)


def test_stay_probabilities_match_an_independent_simulation():
    result = habitus.run("two_step", subjects=400, workers=1)
    expected = {
        "hybrid": [0.83, 0.79, 0.61, 0.67],
        "model_free": [0.97, 0.96, 0.71, 0.72],
        "model_based": [0.75, 0.59, 0.60, 0.75],
    }
    for name, figures in expected.items():
        found = result.measures[result.measures.architecture == name]["mean"]
        assert list(found) == pytest.approx(figures, abs=0.03)
    assert set(result.claims.verdict) == {"holds"}


def test_planning_pays_only_in_the_2016_task():
    result = habitus.run("two_step_2016", subjects=300, workers=1)
    assert list(result.claims.verdict) == ["holds", "holds"]


def test_common_transitions_are_known_by_name_after_another_task():
    measures = {"stay": {"use": "first_stage_stay", "common": True}}
    given = scenario(
        "hybrid",
        tasks={"other": BANDIT, "task": {"use": "two_step", "common": 1}},
        phases={"first": {"task": "other", "steps": 1}, "then": {"task": "task", "trials": 9}},
        measures=measures | {"any": "first_stage_stay"},
    )
    means = in_python(given).measures.query("phase == 'then'")["mean"]
    assert means.iloc[0] == means.iloc[1]


@pytest.mark.parametrize(
    "planner", ["trial_planner", {"use": "tree_search", "knows_transitions": True}]
)
def test_chances_that_depend_on_a_schedule_are_learned_not_told(planner):
    given = scenario(
        {"use": "flat", "planner": planner, "choice": {"beta": 0}},
        {"use": "fixed_ratio", "presses": 1},
        phases={"train": {"steps": 60}, "test": {"steps": 1, "learning": False}},
    )
    learned = in_python(given).life().after(61).controller.planner
    for action, wanted in enumerate([{1: 1}, {0: 1}]):  # a press leads on; a rest stays
        assert {to: p for to, p in successors(learned, 0, action) if p} == wanted


def test_being_told_the_transitions_can_be_swept():
    given = scenario({"use": "flat", "planner": "tree_search"}, LEVER)
    path = "architectures.it.planner.knows_transitions"
    swept = in_python(given | {"sweep": {path: [False, True]}}).events.query("point == 1")
    assert list(swept["action"]) == list(in_python(given, set={path: True}).events["action"])
