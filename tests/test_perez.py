"""Perez & Dickinson (2020): equations by hand, and figures from a separate simulation."""

import math

import numpy as np
import pytest

import habitus
from habitus_plugins import Perez2020, RateCorrelation, ResidualHabit, ResponseStrength
from helpers import LEVER, edge, in_python, scenario

PRESS, REST, COLLECT = range(3)
SPACE = habitus.Space(2, 3, 1, 0, 2, 5, names={"action": {"press": 0, "rest": 1, "collect": 2}})
LEVER_BOX = {"use": "fixed_ratio", "presses": 1, "step": 1, "magazine": False}


def ready(plugin):
    plugin.setup(SPACE)
    plugin.reset()
    return plugin


def act(plugin, action, food=0.0, state=0, next_state=0, **more):
    """Show a step of one second. State 1 is a magazine."""
    step = habitus.Step(SPACE)
    step.state, step.action, step.next_state, step.duration = state, action, next_state, 1.0
    step.outcomes[0], step.next_available[:] = food, [0, 0, 1] if next_state else [1, 1, 0]
    vars(step).update(more)
    plugin.learn(step)


def sample(plugin, presses, rewards, magazine=False):
    for second in range(3):
        action, is_paid = PRESS if second < presses else REST, second < rewards
        if magazine and is_paid:
            act(plugin, action, next_state=1)
            act(plugin, COLLECT, 1.0, state=1, ends_trial=True)
        else:
            act(plugin, action, float(is_paid))


def decision(utility=1.0, dwell=1.0):
    choice = habitus.Choice(SPACE)
    choice.available[:2], choice.utilities[0], choice.dwell = True, utility, dwell
    return choice


@pytest.mark.parametrize("magazine", [False, True])
def test_strength_follows_the_correlation_of_counts(magazine):
    planner = ready(RateCorrelation(samples=3, sample_length=3, recency=0.25))
    strengths = []
    for counts in [(1, 0), (2, 2), (3, 1), (1, 0), (2, 0), (3, 0)]:
        sample(planner, *counts, magazine)
        strengths.append(planner.strength[0, PRESS, 0])
    r = math.sqrt(3) / 2  # after two correlations of 1/2. The last memory has no outcome
    g = 0.25 * r + 0.75 * (1 + r) / 3
    assert strengths == pytest.approx([0, 0, 0.5, 0.5, g, g])
    planner.prepare(decision(utility=-2))
    assert planner.value(0, PRESS) == pytest.approx(-2 * g)


@pytest.mark.parametrize(("skips", "expected"), [(True, 1), (False, 0.9 * 2 / 3)])
def test_an_empty_memory_is_skipped_or_counts_as_no_correlation(skips, expected):
    planner = ready(RateCorrelation(samples=2, sample_length=3, skips_empty=skips))
    for counts in [(0, 0), (1, 1), (0, 0), (0, 0)]:
        sample(planner, *counts)
    assert planner.strength[0, PRESS, 0] == pytest.approx(expected)


@pytest.mark.parametrize("magazine", [False, True])
def test_a_habit_learns_at_two_rates_and_acts_when_the_sample_ends(magazine):
    habit = ready(ResidualHabit(gain_rate=0.5, loss_rate=0.1, sample_length=6, start=0.2))
    habit.predicted[0, PRESS] = 0.4
    sample(habit, 2, 1, magazine)  # d = 0.4, so h' = 0.4. Then d = -0.8
    assert (habit.value(0, PRESS), habit.working[0, PRESS]) == pytest.approx((0.2, 0.32))
    sample(habit, 0, 0)
    assert habit.value(0, PRESS) == pytest.approx(0.32)


def test_stimulation_probes_and_a_phase_cut_short():
    habit = ready(ResidualHabit(gain_rate=0.5))
    act(habit, PRESS, 1.0, learning=False)
    act(habit, PRESS, next_state=1)
    habit.enter_phase(None)
    act(habit, REST, 1.0)
    assert (habit.working[0, PRESS], habit.clock[0]) == (0, 1)
    act(habit, PRESS, next_state=1, added_error=0.5)
    act(habit, COLLECT, 1.0, state=1, error_scale=0.2)
    assert habit.working[0, PRESS] == pytest.approx(0.5 * (0.2 + 0.5))


def test_devaluation_lowers_the_rate_but_leaves_the_habits_error_alone():
    model = Perez2020(top_rate=2)
    for part in (model.planner, model.habit, model.choice, model):
        ready(part)
    model.planner.strength[0, PRESS], model.habit.strength[0, PRESS] = 0.1, 0.6
    for utility, chance in ((1, 0.5 / (1 + math.exp(-1))), (0, 0.25)):
        model.decide(choice := decision(utility, dwell=0.25))
        assert choice.weight[:2] == pytest.approx([chance, 1 - chance])
        act(model, PRESS)
        assert model.habit.prediction_error == pytest.approx(-0.1, abs=1e-5)


def test_two_levers_each_have_their_own_rate():
    rule, choice = ready(ResponseStrength(slope=math.log(3), midpoint=0)), decision(dwell=0.4)
    choice.available[:] = True
    rule.weigh(np.array([0.0, 99.0, 1.0]), choice)
    assert choice.weight == pytest.approx([0.2, 0.5, 0.3])


@pytest.mark.parametrize(
    ("task", "keys", "words"),
    [
        (LEVER, {}, "a way to do nothing"),
        ({"use": "random_ratio"}, {}, "a fixed time step"),
        (LEVER_BOX, {"outcomes": {"food": -1}}, "a utility above 0"),
        (LEVER_BOX | {"step": 2}, {}, "shorten the step"),
    ],
)
def test_what_it_cannot_do_is_refused(task, keys, words):
    with pytest.raises(habitus.HabitusError, match=words):
        in_python(scenario("perez2020", task, **keys))


def test_waiting_is_doing_nothing_too():
    edges = [edge("cue", "press", "cue", outcome="food"), edge("cue", "wait", "cue")]
    events = in_python(scenario("perez2020", {"clocked": True, "transitions": edges})).events
    assert (events["action"] == "wait").mean() > 0.9


@pytest.mark.parametrize("part", [{"planner": "tree_search"}, {"habit": "habit_strength"}])
def test_other_valuers_can_take_either_place(part):
    eager = {"use": "perez2020", "c": 0.2}
    runs = [in_python(scenario(each, LEVER_BOX, 300)).events for each in (eager, eager | part)]
    assert runs[0]["reward"].sum() != runs[1]["reward"].sum()


def test_a_ratio_is_less_habitual_than_the_interval_that_it_is_yoked_to():
    result = habitus.run("perez_schedules", workers=1, events=0)
    rates = result.subjects.pivot(index=["group", "subject"], columns="phase", values="value")
    for group, test, mean, error in [
        *(("interval", "", 0.450, 0.003), ("ratio", "", 0.310, 0.005)),
        *(("interval", "#2", 0.497, 0.001), ("ratio", "#2", 0.487, 0.001)),
    ]:
        valued, devalued = (rates.loc[group, name + test] for name in ("valued", "devalued"))
        share = devalued / (valued + devalued)
        assert share.mean() == pytest.approx(mean, abs=3 * math.hypot(error, share.sem()))
    verdicts = list(result.claims["verdict"])
    assert verdicts.pop(1) != "holds"  # both groups reach the top rate
    assert verdicts == ["holds"] * 4
