"""Data against the chances that their task states."""

import unicodedata

import numpy as np
import pandas as pd
import pytest

import habitus
from habitus import InputError
from habitus.tasks.chances import binomial_p
from helpers import BANDIT, Coin, edge, scenario


def trials(*shares, count=100, is_shared=False):
    """Return two-step trials, in which each subject has exactly its share of common ones."""
    frames = []
    for subject, share in enumerate(shares):
        order = np.random.default_rng(0 if is_shared else subject).permutation(count)
        first = order % 2
        columns = {"choice1": first, "state2": first ^ (order >= round(share * count))}
        frames.append(pd.DataFrame(columns).assign(subject=subject, choice2=0, reward=1))
    return pd.concat(frames)


def fit(data, **options):
    options = {"format": "two_step", "fix": {"first": 0.5}, "engine": "python"} | options
    return habitus.fit(data, {"coin": Coin()}, starts=1, **options)


def test_the_tails_of_a_binomial():
    assert binomial_p([0, 1, 4], 4, 0.25) == pytest.approx(
        [2 * 0.75**4, 2 * (1 - 0.75**4), 2 * 0.25**4]
    )


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (trials(0.5, 0.5, 0.5), "50% of 300 steps.* says 70%.* side of the screen"),
        (trials(0.3), "30% of 100 steps.* swapped"),
        (trials(*[0.8] * 10), "80% of 1,000 steps.*tasks.two_step.common="),
        (trials(0.7, 0.7, 0.3, 0.7), "for subject 2, .* swapped"),
        (trials(*[0.7, 0.3] * 20, count=10), "says 70%.* counterbalanced"),
    ],
)
def test_a_contradiction_is_refused_with_its_likely_cause(data, words):
    with pytest.raises(InputError, match=f"the table: the data contradict their task: .*{words}"):
        fit(data)


def test_luck_a_shared_sequence_and_a_restated_task_are_accepted():
    assert len(fit(trials(0.6, 0.8, count=50)).fits) == 2
    assert len(fit(trials(*[0.5] * 15, count=20, is_shared=True)).fits) == 15
    assert len(fit(trials(0.3), set={"tasks.two_step.common": 0.3}).fits) == 1


def test_events_are_held_against_any_task():
    ways = [edge("hall", "try", to, p=p) for to, p in (("hall", 0.5), ("a", 0.4), ("b", 0.1))]
    task = {"transitions": [*ways, edge("a", "out", "hall"), edge("b", "out", "hall")]}
    steps = [("hall", "try", "hall"), ("hall", "try", "b"), ("b", "out", "hall")] * 40
    data = pd.DataFrame(steps, columns=["state", "action", "next_state"])
    with pytest.raises(InputError, match=r"'try' in 'hall' led to 'b' in 50% of 80 .* says 10%"):
        fit(data.assign(subject=1, outcome=""), format="events", scenario=scenario(task=task))


def test_other_chances_of_reward_are_noted(caplog):
    data = pd.DataFrame({"trial": range(30)}).assign(
        subject=1, state="choose", action="left", next_state="choose", outcome=""
    )
    fit(data, format="events", scenario=scenario(task=BANDIT, measures={"paid": "reward_rate"}))
    assert "delivered juice in 0% of 30 steps, but the task 'task' says 80%" in caplog.text


@pytest.mark.parametrize("is_file", [False, True])
def test_a_subjects_accent_has_one_spelling(tmp_path, is_file):
    data = trials(0.7, count=4).assign(subject=["Zoë", unicodedata.normalize("NFD", "Zoë")] * 2)
    data.to_csv(tmp_path / "trials.csv", index=False)
    assert list(fit(tmp_path / "trials.csv" if is_file else data).fits["subject"]) == ["Zoë"]
