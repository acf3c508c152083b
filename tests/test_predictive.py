"""Fitted models, simulated in each subject's own trials."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import habitus
from helpers import BANDIT, LEVER, Coin, in_python, scenario


class ByStimulus(habitus.Controller):
    """Takes the first action in the first state, and the second in any other, but for slips."""

    def decide(self, choice):
        choice.weight[:] = 1e-9
        choice.weight[min(choice.state, 1)] = 1.0


class Tiring(habitus.Controller):
    """Takes the first action twice, and then the second."""

    def setup(self, space):
        self.steps = 0

    def decide(self, choice):
        choice.weight[:] = 1e-9
        choice.weight[int(self.steps >= 2)] = 1.0

    def learn(self, step):
        self.steps += 1


def checked(data, tree, measures=None, **options):
    options |= {"set": {"measures": measures}} if measures else {}
    table = habitus.fit(data, {"it": tree}, **{"engine": "python"} | options).measures
    return (table[table["source"] == source] for source in ("observed", "it"))


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_each_subject_meets_its_own_stimuli_and_rewards(engine):
    rows = pd.DataFrame({"state": list("xxxy" * 4 + "xyyy" * 4), "choice": list("aaaabbbb" * 4)})
    rows = rows.assign(subject=np.repeat([1, 2], 16), group=np.repeat(["one", "two"], 16))
    rows["reward"] = rows["subject"] * np.where(rows["choice"] == "a", 10, 1)
    measures = {
        "a": {"use": "choice_rate", "action": "a"},
        "paid": {"use": "reward_rate", "per": "step"},
    }
    observed, simulated = checked(rows, ByStimulus, measures, engine=engine)
    assert list(observed["mean"]) == [0.5, 5.5, 0.5, 11]
    assert list(simulated["mean"]) == pytest.approx([0.75, 7.75, 0.25, 6.5])


def test_bins_restart_with_blocks_and_forced_choices_do_not_count():
    rows = pd.DataFrame({"block": np.repeat([1, 2], 4), "choice": list("abbbaaab"), "reward": 1})
    rows = rows.assign(subject=1, forced=[0, 0, 0, 0, 0, 0, 1, 0], trial=[1, 2, 3, 4] * 2)
    measures = {"a": {"use": "choice_rate", "action": "a", "bin": {"trials": 2}}}
    observed, simulated = checked(rows, Tiring, measures, reset="block")
    assert list(observed["bin"][1:]) == [0, 2]
    assert list(observed["mean"]) == pytest.approx([3 / 7, 3 / 4, 0])
    assert list(simulated["mean"]) == pytest.approx([4 / 7, 1, 0])
    assert list(list(checked(rows, Tiring, measures))[1]["mean"]) == pytest.approx([2 / 7, 0.5, 0])


def test_gaps_keep_their_bins_and_a_trial_without_feedback_has_no_reward():
    rows = pd.DataFrame({"trial": [1, 4, 5, 6, 7], "reward": [1, 0, 1, None, 1], "subject": 1})
    measures = {"paid": {"use": "reward_rate", "per": "step", "bin": {"trials": 4}}}
    observed, _ = checked(rows.assign(choice=list("ababa")), Tiring, measures)
    assert list(observed["mean"]) == [0.75, 0.5, 1]


def test_rewards_are_borrowed_from_the_same_block():
    rows = pd.DataFrame(
        {"block": np.repeat([1, 2], 6), "choice": list("baaaaaaaaaab"), "subject": 1}
    )
    rows["reward"] = np.where(rows["choice"] == "b", 5 * rows["block"], 0)
    measures = {"paid": {"use": "reward_rate", "per": "step", "bin": {"trials": 6}}}
    _, simulated = checked(rows, Tiring, measures, reset="block")
    assert simulated["mean"].iloc[0] == pytest.approx(4 * (5 + 10) / 12)


class Stubborn(habitus.Controller):
    """Breaks down after three of the second action, which it all but always takes."""

    def setup(self, space):
        self.seconds = 0

    def decide(self, choice):
        choice.weight[0], choice.weight[1] = 1e-9, 3 - self.seconds
        choice.weight[:] *= self.seconds < 3

    def learn(self, step):
        self.seconds += step.action


def test_a_simulation_that_fails_loses_no_fit_and_a_fit_that_fails_leaves_no_folder(tmp_path):
    rows = pd.DataFrame({"choice": list("aaaab"), "reward": 0, "subject": 1})
    fitted = habitus.fit(rows, {"it": Stubborn}, engine="python")
    assert (len(fitted.fits), set(fitted.measures["source"])) == (1, {"observed"})
    assert "'it' has no predictive check" in fitted.doubts[0]
    with pytest.raises(habitus.RunError, match="all zero"):
        habitus.fit(
            rows.assign(choice=list("bbbba")), {"it": Stubborn}, engine="python", out=tmp_path / "a"
        )
    assert not list(tmp_path.iterdir())


class Hurried(habitus.Controller):
    def decide(self, choice):
        choice.weight[:] = 1e-9
        choice.weight[int(choice.deadline > 1)] = 1.0


def test_deadlines_are_replayed_and_binned():
    rows = pd.DataFrame({"deadline": [0.5, 0.5, 1.5, 0.5], "choice": list("abbb"), "reward": 0})
    bins = {"by": "deadline", "low": 0, "high": 2, "width": 1}
    measures = {"a": {"use": "choice_rate", "action": "a", "bin": bins}}
    observed, simulated = checked(rows.assign(subject=1), Hurried, measures)
    assert list(observed["mean"]) == pytest.approx([1 / 4, 1 / 3, 0])
    assert list(simulated["mean"]) == pytest.approx([3 / 4, 1, 0])


@pytest.mark.parametrize(("task", "action"), [(BANDIT, "left"), (LEVER, "press")])
def test_a_scenarios_bins_are_those_of_its_run(task, action):
    measures = {"first": {"use": "choice_rate", "action": action, "bin": 2}}
    given = scenario(Coin(), task, 6, measures=measures)
    run = in_python(given)
    observed, simulated = checked(run.events, Tiring, scenario=given)
    columns = ["bin", "mean", "sem", "n"]
    np.testing.assert_allclose(observed[columns][1:], run.measures[columns])
    assert list(simulated["mean"]) == pytest.approx([1 / 3, 1, 0, 0])


class Lognormal(Coin):
    def decide(self, choice):
        choice.weight[:], choice.latency = 1.0, self.latency
        habitus.lognormal_latency(choice, 0.3, self.random)


def test_quantiles_of_latency_are_plotted_against_the_models(tmp_path):
    rows = pd.DataFrame({"latency": np.linspace(0.1, 1.1, 401), "subject": 1, "reward": 0})
    rows = rows.assign(choice=rows.index % 2)
    fitted = habitus.fit(rows, {"it": Lognormal(latency=0.5)}, fix={"first": 0.5}, out=tmp_path)
    observed, simulated = (own for _, own in fitted.latencies.groupby("source", sort=False))
    assert list(observed["mean"]) == pytest.approx([0.2, 0.4, 0.6, 0.8, 1.0])
    expected = stats.lognorm(0.3, scale=0.5).ppf(simulated["quantile"])
    assert list(simulated["mean"]) == pytest.approx(expected, rel=0.02)
    assert (tmp_path / "figures" / "latencies.svg").exists()
