"""The flat model and the sequence model of self-paced choice, by hand and on people's choices."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import habitus
from habitus.contract.declarations import aliases
from habitus_plugins import GQL, RunPatterns
from helpers import edge, in_python, scenario

DATA = Path(__file__).parents[2] / "shared" / "data" / "dezfouli2019_bandit" / "trials.csv.gz"
KEYS = {
    "transitions": [
        edge("S", key, "S", p=0.5, outcome=outcome, ends_trial=True)
        for key in "LR"
        for outcome in ("food", None)
    ]
}
PHASES = {block: {"trials": 1, "reset": True} for block in ("3", "6", "9")}


def replayed(preset, choices, values=(), engine="python", **keys):
    """Score a table of choices, with every parameter fixed."""
    table = choices.assign(state="S", next_state="S", outcome=np.where(choices["paid"], "food", ""))
    given = scenario(preset, KEYS, **{"phases": PHASES} | keys)
    fix = dict.fromkeys(aliases(preset)) | dict(values)
    return habitus.fit(table, scenario=given, fix=fix, starts=1, workers=1, engine=engine)


def presses(keys, paid=(), phase="3"):
    trials = np.arange(len(keys))
    columns = {"action": list(keys), "trial": trials, "paid": np.isin(trials, paid)}
    return pd.DataFrame(columns).assign(subject=1, phase=phase)


def log_odds(fitted):
    chance = fitted.regressors["probability"]
    return list(np.log(chance / (1 - chance)))


def test_gql_by_hand():
    values = {"phi1": 0.5, "phi2": 0.25, "psi1": 0.1, "psi2": 0.8, "b1": 1, "b2": 2}
    values |= {"k1": 3, "k2": -1, "c11": 4, "c12": 5, "c21": -6, "c22": 7}
    # After a paid L: Q = (0.5, 0.25) and H = (0.1, 0.8), and R has nothing.
    second = 1 - 0.5 + 0.1 * (2 + 1.25) + 0.8 * (-3 + 1.75)
    # After an unpaid R: L keeps its Q with H = (0.09, 0.16), and R has H = (0.1, 0.8).
    third = 1 + 0.11 + 0.09 * 3.25 - 0.16 * 1.25 - (0.3 - 0.8)
    found = log_odds(replayed(GQL, presses("LRL", paid=[0]), values))
    assert found == pytest.approx([0, -second, third])


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("w_stay", [0, 1, -1, 1, -1, 1, -1]),
        ("w_reward", [0, 1, 0, 0, 0, 0, 0]),
        # The fifth choice is a switch after none, a switch and a stay; so was the third.
        ("w_table", [0, 0, 0, 0, 0.2, 0.2, 0.36]),
        ("w_trace", [0, 0.2, -0.36, -0.088, -0.1296, 0.09632, -0.277056]),
        ("w_value", [0, 0.2, -0.16, -0.16, 0.16, 0.128, -0.1024]),
        ("w_run", [0, 0, 0, 0, -1, 0, -1]),
        ("w_tendency", [0, 0, -0.3, -0.09, -0.237, -0.1341, -0.20613]),
    ],
)
def test_each_term_of_run_patterns_by_hand(term, expected):
    values = dict.fromkeys(aliases(RunPatterns), 0) | {term: 1}
    found = log_odds(replayed(RunPatterns, presses("LLRRLLR", paid=[0]), values))
    assert found == pytest.approx(expected)


def test_a_probe_moves_the_place_in_the_pattern_and_nothing_else():
    phases = {"3": {"trials": 1, "learning": False}}
    found = log_odds(replayed(RunPatterns, presses("LLRRL", paid=[0]), phases=phases))
    assert found == pytest.approx([0, 0.63 - 0.08, -0.63, 0.63, -(0.63 - 0.57)])


def test_gql_learns_nothing_in_a_probe_and_no_value_under_a_blockade():
    def second(**phase):
        phases = {"3": {"trials": 1} | phase}
        return log_odds(replayed(GQL, presses("LL", paid=[0]), phases=phases))[1]

    assert second(learning=False) == 0
    assert second(stimulation={"scale": 0}) == pytest.approx(30 * 0.952 - 27.99 * 0.999)


class Scripted(habitus.Controller):
    def setup(self, space):
        self.count = 0

    def decide(self, choice):
        choice.weight["LR".index("LLRRLLLR"[self.count % 8])] = 1.0

    def learn(self, step):
        self.count += 1


@pytest.mark.parametrize(
    ("settings", "share"),
    [
        ({}, 4 / 7),
        ({"longest": 1}, 1),
        ({"shortest": 2, "longest": 2}, 1 / 3),
        ({"as_long": True}, 1 / 2),
        ({"as_long": False, "shortest": 2}, 0),
        ({"rewarded": True}, 3 / 5),
    ],
)
def test_run_stay_by_hand_in_each_phase(settings, share):
    task = {"transitions": [edge("S", "L", "S", outcome="food"), edge("S", "R", "S")]}
    measures, phases = {"m": {"use": "run_stay"} | settings}, {p: {"steps": 8} for p in "ab"}
    result = in_python(scenario(Scripted, task, measures=measures, phases=phases), subjects=1)
    assert list(result.subjects["value"]) == pytest.approx([share, share])


@pytest.mark.skipif(not DATA.exists(), reason="the data of Dezfouli et al. (2019) are absent")
@pytest.mark.parametrize(("preset", "nats"), [(GQL, 0.390), (RunPatterns, 0.299)])
def test_held_out_nats_are_those_of_a_separate_analysis(preset, nats):
    data = pd.read_csv(DATA).query("block in (3, 6, 9)")
    choices = data[["subject", "trial"]].assign(
        phase=data["block"].astype(str), action=np.where(data["choice"], "L", "R")
    )
    steps = replayed(preset, choices.assign(paid=data["reward"]), engine="compiled").regressors
    first, later = (steps["probability"][is_] for is_ in (steps["trial"] == 1, steps["trial"] > 1))
    assert set(first) == {0.5}  # each block starts afresh
    assert len(later) == 33_524
    assert -later.map(math.log).mean() == pytest.approx(nats, abs=0.0005)
