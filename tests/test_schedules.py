"""Schedules against closed forms for steps of one length, and the scenarios that use them."""

import math

import pytest

import habitus
from helpers import Coin, in_python, scenario

pytestmark = pytest.mark.xdist_group("schedules")
PRESS, STEP = 0.3, 1.4  # the chance of pressing, and the seconds in a step


def per_second(steps):
    return 1 / (steps * STEP)


def ratio(presses):
    """Each press takes 1 / p steps, and collecting takes one."""
    return per_second(presses / PRESS + 1)


def fixed_interval(seconds):
    """Collecting is step 1. From the first step that can pay, wait for a press."""
    return per_second(max(math.ceil(seconds / STEP), 2) - 1 + 1 / PRESS)


def random_interval(seconds):
    """The lever is armed in step N, geometric with chance a, and E max(N, 2) = 1 / a + a."""
    armed = 1 - math.exp(-STEP / seconds)
    return per_second(1 / armed + armed - 1 + 1 / PRESS)


def omission(interval, delay):
    """Delivery k after a press needs a rest in each step until then but the k spent collecting."""
    steps = (math.ceil((delay + k * interval) / STEP) - k for k in range(100))
    per_press = sum((1 - PRESS) ** rests for rests in steps)
    return per_press * per_second(1 / PRESS + per_press)


RATES = {
    "fr": ({"use": "fixed_ratio", "presses": 4}, ratio(4)),
    "rr": ({"use": "random_ratio", "presses": 2.5}, ratio(2.5)),
    "fi": ({"use": "fixed_interval", "interval": 10}, fixed_interval(10)),
    "ri": ({"use": "random_interval", "interval": 10}, random_interval(10)),
    "short_ri": ({"use": "random_interval", "interval": 1}, random_interval(1)),
    "ft": ({"use": "fixed_time", "interval": 10}, 1 / 10),
    "omission": ({"use": "omission", "interval": 5.003, "delay": 3}, omission(5.003, 3)),
}


@pytest.fixture(scope="module")
def earned():
    given = {
        "subjects": 10,
        "tasks": {name: task for name, (task, _) in RATES.items()},
        "architectures": {"coin": Coin(first=PRESS, latency=STEP - 1)},
        "phases": {name: {"task": name, "steps": 100_000} for name in RATES},
        "measures": {"earned": "reward_rate"},
    }
    return habitus.run(given, workers=1).measures.set_index("phase")["mean"]


@pytest.mark.parametrize("name", RATES)
def test_the_delivered_rate_matches_its_closed_form(earned, name):
    assert earned[name] == pytest.approx(RATES[name][1], rel=0.01)


def by_hand(task, press, steps, **keys):
    coin = Coin(first=press, latency=STEP - 1)
    return in_python(scenario(coin, task, steps, subjects=1, **keys))


@pytest.mark.parametrize(
    ("task", "press", "collected"),
    [
        ({"use": "fixed_ratio", "presses": 3}, 1, [4, 8, 12, 16, 20]),
        ({"use": "fixed_interval", "interval": 7}, 1, [6, 11, 16]),
        ({"use": "fixed_interval", "interval": 7}, 0, []),
        ({"use": "fixed_time", "interval": 5}, 1, [5, 9, 12, 16, 19]),
        ({"use": "omission", "interval": 5}, 0, [5, 9, 12, 16, 19]),
        ({"use": "omission", "interval": 5}, 1, []),
    ],
)
def test_the_steps_on_which_food_is_collected(task, press, collected):
    events = by_hand(task, press, 20).events
    assert list(events.query("reward > 0")["step"] + 1) == collected


def steps_to_arm(seconds):
    return 1 / (1 - math.exp(-0.25 / seconds))


def free_omission(interval, delay):
    """Delivery k after a press needs a rest in every step until then."""
    per_press = sum((1 - PRESS) ** math.ceil((delay + k * interval) / 0.25) for k in range(100))
    return 1 / (PRESS * per_press)


STEPS_FOR_EACH = {  # reward, in steps of 0.25 s with no magazine
    "fr": ({"use": "fixed_ratio", "presses": 4}, 4 / PRESS),
    "rr": ({"use": "random_ratio", "presses": 2.5}, 2.5 / PRESS),
    "fi": ({"use": "fixed_interval", "interval": 2.1}, 8 + 1 / PRESS),
    "ri": ({"use": "random_interval", "interval": 2}, steps_to_arm(2) - 1 + 1 / PRESS),
    "ft": ({"use": "fixed_time", "interval": 2.1}, 8.4),
    "omission": ({"use": "omission", "interval": 1.1, "delay": 0.6}, free_omission(1.1, 0.6)),
    "magazine": ({"use": "random_ratio", "presses": 2.5, "magazine": True}, 2.5 / PRESS + 1),
}


@pytest.mark.parametrize("name", STEPS_FOR_EACH)
def test_a_set_step_gives_the_closed_form_whatever_the_latency(name):
    task, steps = STEPS_FOR_EACH[name]
    task = {"step": 0.25, "magazine": False} | task
    given = scenario(Coin(first=PRESS, latency=9), task, 8000, measures={"earned": "reward_rate"})
    earned = habitus.run(given, subjects=2, engine="python", events=0).measures["mean"].item()
    assert earned == pytest.approx(4 / steps, rel=0.06)  # about three standard errors


def test_with_no_magazine_food_comes_with_the_press_and_none_is_lost():
    free = {"step": 0.1, "magazine": False}
    events = by_hand({"use": "fixed_interval", "interval": 1, **free}, 1, 30).events
    assert list(events.query("reward > 0")["step"] + 1) == [10, 20, 30]
    assert list(events["trial"]) == [0] * 10 + [1] * 10 + [2] * 10
    events = by_hand({"use": "fixed_time", "interval": 0.04, **free}, 0.5, 4).events
    assert list(events["reward"]) == [2, 3, 2, 3]


@pytest.mark.parametrize("magazine", [False, True])
@pytest.mark.parametrize("by", ["time", "responses"])
def test_a_partners_rewards_take_the_place_of_the_schedule_in_each_session(by, magazine):
    task = {"use": "random_ratio", "presses": 3, "step": 0.25, "magazine": magazine}
    yoke = {"group": "master", "arms": "press", "by": by}
    phases = {"earn": {"rewards": 8}, "yoked": {"rewards": 8, "yoked_to": yoke}}
    groups = {"master": ["earn"] * 2, "yoked": ["yoked", "yoked", "earn"]}
    events = in_python(scenario(Coin(), task, phases=phases, groups=groups)).events
    assert events.query("group == 'yoked' and phase == 'earn'")["reward"].sum() == 3 * 8
    for _, pair in events.groupby("subject"):
        for labels in (("earn", "yoked"), ("earn#2", "yoked#2")):
            master, yoked = (
                pair[(pair["group"] == group) & (pair["phase"] == label)]
                for group, label in zip(groups, labels, strict=True)
            )
            clocks = [
                own["time"] if by == "time" else (own["action"] == "press").cumsum()
                for own in (master, yoked)
            ]
            due, won = [*clocks[0][master["reward"] > 0], math.inf], []
            for action, now in zip(yoked["action"], clocks[1], strict=True):
                won.append(action == "press" and due[sum(won)] <= now)
            paid = [False, *won[:-1]] if magazine else won
            assert list(yoked["reward"]) == paid
            assert yoked["trial"].max() == 7
            assert list(yoked["action"] == "collect") == [magazine and each for each in paid]
            assert sum(paid) == 8


def test_deliveries_that_come_faster_than_steps_are_all_collected():
    task = {"use": "fixed_time", "interval": 0.5, "outcome": "sucrose"}
    events = by_hand(task, 0.5, 100, outcomes={"sucrose": 2}).events
    assert events["reward"].sum() == 2 * 280  # 140 s


def test_response_rate_counts_the_time_spent_collecting():
    measures = {"pressing": {"use": "response_rate", "action": "press"}}
    result = by_hand({"use": "fixed_ratio", "presses": 3}, 1, 20, measures=measures)
    assert result.measures["mean"].item() == pytest.approx(15 / 28 * 60)


@pytest.fixture(scope="module")
def rats():
    return habitus.run("rat_protocol", subjects=100, workers=1)


def verdicts(result, architecture):
    return list(result.claims.query("architecture == @architecture")["verdict"])


def test_the_published_model_forms_no_habit_in_the_rats_time(rats):
    assert rats.macros.query("architecture == 'published'").empty
    assert verdicts(rats, "published") == ["holds", "fails", "fails", "holds", "fails"]


def test_calibration_gives_the_rats_devaluation_but_not_their_omission(rats):
    assert verdicts(rats, "calibrated") == ["holds", "holds", "fails", "holds", "holds"]


def test_an_interval_makes_a_habit_sooner_than_a_ratio_that_pays_as_well():
    result = habitus.run("ratio_interval", subjects=20, workers=1)
    *sooner, as_much = verdicts(result, "habit")
    assert sooner == ["holds"] * 3
    assert as_much != "holds"
    assert set(result.macros["actions"].map(tuple)) == {("collect", "press")}
