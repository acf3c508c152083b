"""Variables, criteria, resets, copies, armed yokes, and measures of them."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import habitus
from helpers import BANDIT, LEVER, Coin, both_ways, edge, in_python, scenario


class Punctual(Coin):
    """Answers at the deadline, and goes left if the stimulus is positive."""

    stimulus: int = habitus.named("variable")

    def decide(self, choice):
        lean = choice.variables[self.stimulus]
        choice.weight[0], choice.weight[1] = 1 / (1 + math.exp(-lean)), 1 / (1 + math.exp(lean))
        choice.latency = min(choice.deadline, 9.0)


STRENGTHS = [-0.3, -0.1, 0, 0.2]
TIMED = {
    "forced": {
        "trials": 400,
        "variables": {
            "deadline": {"distribution": "uniform", "low": 0, "high": 1.2},
            "strength": STRENGTHS,
        },
    },
    "free": {"trials": 3, "variables": {"strength": 2}},
}
LEFT = {"use": "choice_rate", "action": "left"}


@pytest.fixture(scope="module")
def timed():
    measures = {
        "curve": LEFT | {"bin": {"by": "strength", "low": -0.3, "high": 0.3, "width": 0.1}},
        "speed": LEFT | {"bin": {"by": "latency", "low": 0.3, "high": 0.9, "width": 0.3}},
        "median": {"use": "median_latency", "bin": {"trials": 150}},
    }
    claim = {"says": "c", "measure": "curve", "is": "higher", "than": 0}
    claim["of"] = {"phase": "forced", "where": {"strength": [None, 0]}}
    tree = Punctual(stimulus="strength")
    return both_ways(scenario(tree, phases=TIMED, measures=measures, claims=[claim]))


def test_variables_reach_the_controller_and_the_log(timed):
    forced, free = (timed.events.query("phase == @name") for name in TIMED)
    assert list(forced["latency"]) == list(forced["deadline"])
    assert stats.kstest(forced["deadline"], "uniform", (0, 1.2)).pvalue > 0.001
    assert stats.chisquare(forced["strength"].value_counts()[STRENGTHS]).pvalue > 0.001
    assert free["deadline"].isna().all()
    assert set(zip(free["latency"], free["strength"], strict=True)) == {(9.0, 2.0)}


def test_measures_bin_by_a_variable_and_take_medians(timed):
    events = timed.events.query("phase == 'forced'")
    left, by = events["action"] == "left", events["subject"]
    slot = pd.cut(events["latency"], [0.3, 0.6, 0.9], right=False, labels=[0.3, 0.6])
    wanted = {
        "curve": left.groupby([events["strength"], by]).mean(),
        "speed": left.groupby([slot, by], observed=True).mean(),
        "median": events["latency"].groupby([events["trial"] // 150 * 150, by]).median(),
    }
    for name, own in wanted.items():
        rows = timed.measures.query(f"phase == 'forced' and measure == '{name}' and n > 0")
        means = own.groupby(level=0, observed=True).mean()
        assert dict(zip(rows["bin"], rows["mean"], strict=True)) == pytest.approx(means.to_dict())
    negative = left[events["strength"] < 0].groupby(by).mean().mean()
    assert timed.claims["difference"].item() == pytest.approx(negative)


@pytest.mark.parametrize(
    ("given", "theirs"),
    [
        ({"distribution": "normal", "mean": 1, "sd": 2}, stats.norm(1, 2)),
        ({"distribution": "lognormal", "median": 2, "sd": 0.5}, stats.lognorm(0.5, scale=2)),
        ({"distribution": "beta", "a": 2, "b": 5}, stats.beta(2, 5)),
        ({"distribution": "gamma", "shape": 3, "scale": 2}, stats.gamma(3, scale=2)),
    ],
)
def test_a_variable_has_its_distribution_and_lasts_a_trial(given, theirs):
    phases = {"only": {"trials": 200, "variables": {"x": given}}}
    trials = in_python(scenario(Coin(), LEVER, phases=phases)).events.groupby(["subject", "trial"])
    assert set(trials["x"].nunique()) == {1}
    assert stats.kstest(trials["x"].first(), theirs.cdf).pvalue > 0.001


def test_a_fit_reads_variables_from_the_data(timed):
    given = scenario(Punctual(stimulus="strength"), phases=TIMED)
    events = timed.events.query("subject == 0")
    fits = habitus.fit(
        events, scenario=given, fix={"first": None, "latency": None}, engine="python"
    )
    sign = np.where(events["action"] == "left", 1, -1)
    by_hand = -np.log1p(np.exp(-sign * events["strength"])).sum()
    assert fits.fits["log_likelihood"].item() == pytest.approx(by_hand)
    with pytest.raises(habitus.InputError, match="strength"):
        habitus.fit(events.drop(columns="strength"), scenario=given, engine="python")


def test_mutual_information_and_trial_length_by_hand():
    cycle = [edge("A", "x", "B"), edge("B", "y", "C"), edge("C", "x", "D")]
    cycle.append(edge("D", "z", "A", ends_trial=True))
    measures = {"bits": "mutual_information", "steps": "trial_length"}
    result = both_ways(scenario(Coin(), {"transitions": cycle}, 40, measures=measures))
    assert list(result.measures["mean"]) == pytest.approx([1.5, 4])  # H(1/2, 1/4, 1/4)


@pytest.mark.parametrize(("until", "wanted", "span"), [(4, 4, 4), ({"rewarded": 5, "of": 6}, 5, 6)])
def test_a_phase_stops_at_its_criterion_or_its_cap(until, wanted, span, notes):
    phases = {"a": {"trials": 25, "until": until}, "b": {"trials": 40}}
    events = both_ways(scenario(Coin(), phases=phases, subjects=12)).events
    lengths, missed = [], 0
    for _, own in events.query("phase == 'a'").groupby("subject"):
        is_met = own["reward"].rolling(span, min_periods=1).sum() >= wanted
        assert not is_met.iloc[:-1].any()
        assert is_met.iloc[-1] or len(own) == 25
        lengths.append(len(own))
        missed += not is_met.iloc[-1]
    assert notes.about("before its `until`")[0].startswith(f"In {missed} subjects")
    assert min(lengths) < max(lengths) == 25
    assert len(events.query("phase == 'b'")) == 12 * 40


def test_a_criterion_can_hold_in_each_state():
    phases = {"a": {"trials": 5000, "until": {"rewarded": 2, "in_each_state": True}}}
    events = in_python(scenario("model_free", {"use": "hick", "choices": 2}, phases=phases)).events
    for _, own in events.query("state != 'S0'").groupby("subject"):
        runs = [
            own["reward"].where(own["state"] == state).dropna().rolling(2).sum()
            for state in ("S1", "S2")
        ]
        is_met = (pd.concat(runs, axis=1).sort_index().ffill() == 2).all(axis=1)
        assert list(is_met) == [False] * (len(own) - 1) + [True]


class Tally(Coin):
    start: float = habitus.parameter(0.0)
    gain: float = habitus.parameter(1.0)

    def setup(self, space):
        self.total = np.zeros(1)

    def reset(self):
        self.total[0] += self.start

    def learn(self, step):
        self.total[0] += self.gain


def test_a_reset_forgets_and_a_copy_leaves_no_trace():
    phases = {
        "train": {"steps": 3, "set": {"gain": 10}},
        "test": {"steps": 2, "on_copy": True, "revalue": {"juice": -5}},
        "naive": {"steps": 2, "on_copy": True, "reset": True, "set": {"gain": 7}},
        "more": {"steps": 20},
        "afresh": {"steps": 2, "reset": True},
    }
    tree = {"use": Tally, "start": {"distribution": "uniform", "low": 0, "high": 1}}
    result = both_ways(scenario(tree, phases=phases, record=["total[0]"], measures={"m": LEFT}))
    events = result.events
    start = events["subject"].map(result.subjects.groupby("subject")["start"].first())
    last = (events["total[0]"] - start).groupby([events["phase"], events["subject"]]).last()
    for phase, total in {"train": 30, "test": 32, "naive": 14, "more": 50, "afresh": 2}.items():
        assert list(last[phase]) == pytest.approx([total] * 3)
    assert set(events.query("phase == 'more'")["reward"]) == {0, 1}


def test_the_macros_table_follows_copies_and_resets():
    chunker = {"use": "hierarchical", "planner": None, "macro_rule": {"use": "repetition"}}
    chunker["macro_rule"]["repeats"] = 3
    chain = {"transitions": [edge("A", "x", "B"), edge("B", "y", "A", ends_trial=True)]}
    phases = {
        "early": {"steps": 20, "on_copy": True},
        "train": {"steps": 20},
        "lesion": {"steps": 2, "on_copy": True, "set": {"sequences": False}},
        "back": {"steps": 2},
        "afresh": {"steps": 2, "reset": True},
    }
    result = in_python(scenario(chunker, chain, phases=phases, subjects=1))
    assert result.macros[["phase", "step", "change"]].to_numpy().tolist() == [
        ["early", 5, "formed"],
        ["train", 0, "dissolved"],
        ["train", 5, "formed"],
        ["lesion", 0, "dissolved"],
        ["back", 0, "formed"],
        ["afresh", 0, "dissolved"],
    ]
    last = result.events.groupby("phase", observed=True)["latency"].last()
    assert last[["lesion", "back", "afresh"]].tolist() == [0.4, 0.1, 0.4]
    assert "{x, y}" in str(result.explain(0, phase="back"))
    assert "{x, y}" not in str(result.explain(0, phase="afresh"))


class Beginner(Coin):
    def enter_phase(self, phase):
        self.lessons = 0 if phase.is_first else self.lessons


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_revaluation_is_no_new_beginning(engine):
    model = habitus.Experiment(scenario(Beginner()), tick=10, engine=engine)
    model.step()
    model.revalue("juice", 2)
    model.step()
    assert model.agents[0].signal("lessons") == 20


def test_the_last_bin_has_its_upper_edge():
    phases = {"only": {"trials": 30, "variables": {"x": [0.1, 1]}}}
    measures = {"m": LEFT | {"bin": {"by": "x", "low": 0, "high": 1, "width": 0.25}}}
    result = in_python(scenario(Coin(), phases=phases, measures=measures))
    assert list(result.measures["n"]) == [3, 0, 0, 3]


@pytest.mark.parametrize("by", ["time", "responses"])
def test_a_partners_rewards_arm_an_action(by):
    yoke = {"group": "master", "arms": "left", "by": by}
    phases = {"earn": {"rewards": 12}, "yoked": {"rewards": 12, "yoked_to": yoke}}
    task = {"transitions": [*BANDIT["transitions"][:2], edge("choose", "right", "choose")]}
    groups = {"master": ["earn"], "yoked": ["yoked"]}
    events = both_ways(scenario(Coin(), task, phases=phases, groups=groups)).events
    for _, pair in events.groupby("subject"):
        master, yoked = (pair.query("group == @name") for name in groups)
        clocks = [
            own["time"] + 1 if by == "time" else (own["action"] == "left").cumsum()
            for own in (master, yoked)
        ]
        due, paid = list(clocks[0][master["reward"] > 0]), []
        for action, now in zip(yoked["action"], clocks[1], strict=True):
            paid.append(action == "left" and due[sum(paid)] <= now)
        assert list(yoked["reward"] > 0) == paid


def test_a_clocked_step_lasts_its_dwell_time():
    task = BANDIT | {"clocked": True, "dwell": 0.25}
    events = in_python(scenario(Coin(latency=0.4), task, 3, subjects=1)).events
    assert events[["time", "latency"]].to_numpy().tolist() == [[0, 0.4], [0.25, 0.4], [0.5, 0.4]]


@pytest.mark.parametrize(
    ("phase", "words"),
    [
        ({"variables": {"reward": 1}}, "cannot be called 'reward'"),
        ({"variables": {"goal": 1}}, "only the task's plugin"),
        ({"variables": {"x": ["soon"]}}, "list of numbers"),
        ({"until": {"rewarded": 5, "of": 4}}, "no more than `of`"),
        ({"until": 3, "extinction": True}, "no trial is rewarded"),
        ({"yoked_to": {"group": "all", "by": "responses"}}, "which action to count"),
    ],
)
def test_refusals(phase, words):
    with pytest.raises(habitus.InputError, match=words):
        habitus.Scenario(scenario(phases={"only": {"trials": 5} | phase}))
