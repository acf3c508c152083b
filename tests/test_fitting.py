"""Likelihoods against hand calculations and reference figures; estimation; model selection."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

import habitus
from habitus import InputError
from habitus.contract.values import Distribution
from habitus.fitting.laplace import laplace
from helpers import LEVER, Coin, edge, in_python, scenario
from test_docs import habitus_command
from test_results import WIN_STAY

pytestmark = pytest.mark.xdist_group("fitting")
SHARED = Path(__file__).parents[2] / "shared" / "data" / "two_step"
needs_data = pytest.mark.skipif(
    not SHARED.exists(), reason="the two-step data sets (GPL) are absent"
)
FIXED = {
    "alpha1": 0.7,
    "alpha2": 0.4,
    "lam": 0.63,
    "beta1": 4.23,
    "beta2": 2.95,
    "p": 0.17,
    "w": 0.6,
}


def choices(*lefts, of=10):
    rows = [
        {"subject": subject, "trial": trial, "action": "left" if trial < left else "right"}
        for subject, left in enumerate(lefts)
        for trial in range(of)
    ]
    return pd.DataFrame(rows).assign(state="choose", next_state="choose", outcome=None)


def fit_coin(data, **options):
    return habitus.fit(
        data, scenario=scenario(Coin()), **{"engine": "python", "starts": 2} | options
    )


def test_a_coins_estimates_are_its_closed_forms():
    fitted = fit_coin(choices(7, 10), held_out=0.2)
    first, second = fitted.fits.to_dict("records")
    total = 7 * math.log(0.7) + 3 * math.log(0.3)
    assert (first["first"], first["log_likelihood"]) == pytest.approx((0.7, total), abs=1e-4)
    assert (first["aic"], first["bic"]) == pytest.approx((2 - 2 * total, math.log(10) - 2 * total))
    assert first["held_out"] == pytest.approx(2 * math.log(1 / 8), abs=1e-3)
    assert (first["on_bound"], second["on_bound"]) == ("", "first")
    assert list(fitted.regressors["probability"][6:8]) == pytest.approx([0.7, 0.3], abs=1e-4)
    prior = {"first": {"distribution": "beta", "a": 3, "b": 5}}
    mode = fit_coin(choices(7), method="map", priors=prior).fits["first"].item()
    assert mode == pytest.approx((7 + 2) / (10 + 6), abs=1e-4)


def test_a_subject_saved_as_a_float_is_the_same_subject(tmp_path):
    choices(7).assign(subject=["1"] * 5 + ["1.0"] * 5).to_csv(tmp_path / "a.csv", index=False)
    assert fit_coin(tmp_path / "a.csv").fits[["subject", "choices"]].to_numpy().tolist() == [
        ["1", 10]
    ]


def test_sessions_whose_trials_start_again_are_not_shuffled_together():
    with pytest.raises(habitus.InputError, match=r"row 10.*repeats row 0.*column `block`"):
        fit_coin(pd.concat([choices(7), choices(3)]))


def test_a_hierarchical_fit_shrinks_toward_the_group():
    fitted = habitus.fit(
        choices(4, 16, 10, 8, 12, of=20), scenario=scenario(Coin()), method="hierarchical"
    )
    estimates = fitted.fits["first"]
    assert 0.22 < estimates[0] < 0.45
    assert estimates[0] == pytest.approx(1 - estimates[1], abs=1e-3)
    assert fitted.population["median"].item() == pytest.approx(0.5, abs=1e-3)


def test_laplaces_evidence_is_close_to_the_integral():
    def score(p):
        return 30 * np.log(p[:, 0]) + 20 * np.log1p(-p[:, 0])

    exact = integrate.quad(
        lambda z: np.exp(score(special.expit([[z]])) + 34).item() * stats.norm.pdf(z, 1, 2), -5, 5
    )
    evidence = laplace(score, np.zeros(1), np.ones(1), np.array([4.0]))[2]
    assert evidence == pytest.approx(math.log(exact[0]) - 34, abs=0.02)


@pytest.mark.parametrize(
    "keys",
    [
        {"distribution": "normal", "mean": 1, "sd": 2},
        {"distribution": "lognormal", "median": 2, "sd": 0.5},
        {"distribution": "beta", "a": 2, "b": 3},
        {"distribution": "gamma", "shape": 1.2, "scale": 5},
    ],
)
def test_priors_have_scipys_shapes(keys):
    prior, x = Distribution(**keys), np.array([0.1, 0.5, 0.9])
    assert np.diff(prior.log_kernel(x)) == pytest.approx(np.diff(prior.frozen().logpdf(x)))


def test_a_plugin_file_is_fitted_unchanged_from_its_own_events(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sticky.py").write_text(WIN_STAY)
    habitus.Scenario(scenario({"use": "sticky.py:Sticky", "bias": 5}, steps=4000, subjects=4)).save(
        "mine.yaml"
    )
    habitus.run("mine.yaml", out="run", report=False)
    habitus_command("fit", "run/events.parquet", "--scenario", "mine.yaml", "--out", "fit")
    fits = pd.read_csv("fit/fits.csv")
    assert " ".join(fits.columns[:7]) == "architecture subject log_likelihood choices aic bic bias"
    assert fits["bias"].mean() == pytest.approx(5, abs=0.3)


class Certain(habitus.Controller):
    def decide(self, choice):
        choice.weight[0] = 1.0


def test_a_model_that_rules_out_a_choice_says_so():
    with pytest.raises(InputError, match=r"rules out step 7 of subject 0.*lapse rate"):
        habitus.fit(choices(7), scenario=scenario(Certain), engine="python")


def test_phases_and_revaluation_are_replayed():
    tree = {
        "use": "flat",
        "planner": {"use": "tree_search", "rate": 1, "depth": 1, "discount": 0},
        "choice": {"beta": 1},
    }
    task = {"transitions": [edge("A", "eat", "A", outcome="food"), edge("A", "wait", "A")]}
    given = scenario(
        tree, task, phases={"a": {"steps": 1}, "b": {"steps": 1, "revalue": {"food": -2}}}
    )
    data = pd.DataFrame({"phase": ["b", "a"]}).assign(
        subject=1, state="A", action="eat", next_state="A", outcome="food"
    )
    held = dict.fromkeys(("planner.rate", "planner.discount", "choice.beta"))
    fitted = habitus.fit(data, scenario=given, fix=held, engine="python")
    assert list(fitted.regressors["probability"]) == pytest.approx([0.5, special.expit(-2)])
    assert fitted.comparison["parameters"].item() == 0


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("action", "pres", "did you mean 'press'"),
        ("state", "S9", "unknown state"),
        ("next_state", "S0", "never leads to 'S0'"),
        ("outcome", "food", "never delivers food"),
    ],
)
def test_a_miscoded_event_names_its_row_and_column(tmp_path, column, value, words):
    given = scenario(Coin(first=1), LEVER, steps=3, subjects=1)
    events = in_python(given).events.astype(object).drop(columns="amount")
    events.loc[0, column] = value
    events.to_csv(tmp_path / "events.csv", index=False)
    with pytest.raises(InputError, match=f"line 2: column '{column}': .*{words}"):
        habitus.fit(tmp_path / "events.csv", scenario=given)


TRIALS = "subject,trial,choice1,state2,choice2,reward\n7,1,0,0,1,1\n7,2,1,,,\n7,3,0,0,1,0\n"


def two_step(tmp_path, text, **options):
    (tmp_path / "trials.csv").write_text(text)
    return habitus.fit(
        tmp_path / "trials.csv", ["hybrid"], format="two_step", **{"fix": FIXED} | options
    )


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (TRIALS, None),
        ("\ufeffPilot;;\n\n" + TRIALS.replace(",", ";").replace("choice1", "Choice 1"), None),
        (TRIALS.replace(",,,", ",NA,NA,NA"), None),
        (
            "subjID\ttrial\tlevel1_choice\tlevel2_choice\treward\n7\t3\t1\t2\t0\n7\t1\t1\t2\t1\n",
            None,
        ),
        (
            TRIALS.replace("choice1", "key")
            .replace("1,0,0", "1,L,0")
            .replace("3,0", "3,L")
            .replace("2,1", "2,R"),
            {"choice1": "key:L=0,R=1"},
        ),
    ],
)
def test_two_trials_by_hand_in_every_layout(tmp_path, text, columns):
    # After one reward, Q2 = 0.4, Q1 = 0.7 x 0.63, and the planner's advantage is (0.7 - 0.3) x 0.4.
    first = special.expit(4.23 * (0.6 * 0.16 + 0.4 * 0.441 + 0.17))
    fitted = two_step(tmp_path, text, columns=columns)
    assert list(fitted.regressors["probability"]) == pytest.approx(
        [0.5, 0.5, first, special.expit(2.95 * 0.4)]
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("7,3,0,0,1", "7,3,0,0,2", "line 4: column 'choice2'"),
        ("7,3", "7,1", "repeats line 2"),
        ("1,0\n", "1,\n", "column 'reward'"),
    ],
)
def test_a_miscoded_trial_names_its_row_and_column(tmp_path, old, new, words):
    with pytest.raises(InputError, match=words):
        two_step(tmp_path, TRIALS.replace(old, new))


def test_parameters_can_be_tied_and_bounded(tmp_path):
    fitted = two_step(
        tmp_path, TRIALS, fix={"w": 1}, tie=[("beta1", "beta2")], free={"beta1": (0, 3)}
    )
    assert fitted.fits["beta1"].item() == fitted.fits["beta2"].item() == pytest.approx(3)
    assert "w" not in fitted.fits


@needs_data
@pytest.mark.parametrize(
    "file",
    [
        "magic_carpet/trials.csv",
        "hbayesdm_ts/trials.csv",
        "hbayesdm_ts/original/ts_exampleData.txt",
    ],
)
def test_real_likelihoods_and_stay_tables_match_the_reference(file):
    folder = SHARED / Path(file).parts[0]
    fitted = habitus.fit(SHARED / file, ["hybrid"], format="two_step", fix=FIXED)
    expected = pd.read_csv(folder / "ref_loglik_fixed.csv")["loglik"]
    np.testing.assert_allclose(fitted.fits["log_likelihood"], expected, rtol=0, atol=1e-6)
    first, second = (pd.read_csv(folder / f"ref_stay{stage}.csv") for stage in (1, 2))
    stays = pd.concat([first[::-1], second[second["coding"] == "choice1/choice2"][::-1]])
    observed = fitted.measures[fitted.measures["source"] == "observed"]
    np.testing.assert_allclose(observed[["mean", "sem"]], stays[["p_stay", "sem"]], atol=1e-9)


@needs_data
@pytest.mark.parametrize("name", ["magic_carpet", "hbayesdm_ts"])
def test_real_fits_are_as_good_as_the_reference(name):
    fits = habitus.fit(SHARED / name / "trials.csv", ["hybrid"], format="two_step").fits
    expected = pd.read_csv(SHARED / name / "ref_fits.csv")["loglik"]
    assert (fits["log_likelihood"][: len(expected)] - expected).min() > -0.05


def test_recovery_tells_flat_from_hierarchical(tmp_path):
    recovered = habitus.recover(starts=3, out=tmp_path)
    own = recovered.confusion.query("simulated == fitted")
    assert list(own["fitted"]) == ["dezfouli2013", "dezfouli2013_flat"]
    assert (own["exceedance"] > 0.95).all()
    assert len(recovered.fits) == 2 * 2 * 30
    assert (recovered.correlations.query("parameter == 'beta'")["correlation"] > 0.5).all()


class Fragile(Coin):
    def decide(self, choice):
        choice.weight[:] = 1 if self.first < 1 else math.nan
        choice.weight[0] += self.first


def test_values_at_which_a_model_breaks_down_are_ruled_out_and_told():
    fitted = habitus.fit(choices(10), scenario=scenario(Fragile()), starts=2)
    assert fitted.fits["log_likelihood"].item() == pytest.approx(10 * math.log(2 / 3), abs=0.01)
    assert "ruled out, such as first = 1 (1 of 1)" in fitted.doubts[0]
    with pytest.raises(habitus.RunError, match="negative or NaN"):
        habitus.fit(choices(10), scenario=scenario(Fragile()), fix={"first": 1}, engine="python")


class Faulty(Coin):
    def decide(self, choice):
        choice.weight[:] = 1 + self.first / math.floor(2 - 2 * self.first)
        choice.weight[1] = 1


def test_an_error_in_a_search_is_reported_with_its_values():
    with pytest.raises(habitus.RunError, match=r"(?s)first = .*ZeroDivisionError.*--free"):
        habitus.fit(choices(10), scenario=scenario(Faulty()), engine="python")
