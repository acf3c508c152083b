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
    assert verdicts(result, "habit") == ["holds"] * 3
    assert set(result.macros["actions"].map(tuple)) == {("collect", "press")}
