"""Posteriors against quadrature and against Stan, and what a Bayesian fit writes."""

import math
from pathlib import Path

import arviz_stats
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import special, stats

import habitus
from habitus import InputError
from habitus.fitting.bayes.sampler import Sampler
from helpers import Coin, command, scenario

SHARED = Path(__file__).parents[2] / "shared"
LEFTS, TRIALS = np.array([17, 12, 15, 19, 6, 10, 4, 9]), 20
GROUPS = np.repeat(["control", "patient"], 4)
BRIEF = {"chains": 2, "iterations": 200, "set": {"measures": {}}}


def coins(has_groups=True):
    rows = [(n, GROUPS[n], int(t >= left)) for n, left in enumerate(LEFTS) for t in range(TRIALS)]
    table = pd.DataFrame(rows, columns=["subject", "group", "choice"]).assign(reward=0)
    return table if has_groups else table.drop(columns="group")


def fit(data, architectures=None, **options):
    architectures = architectures or {"coin": Coin}
    return habitus.fit(data, architectures, **{"method": "bayes", "workers": 1} | options)


class Exact:
    """The posterior of the coins, on a grid of the mean logit, the effect and the spread."""

    def __init__(self, spread_prior=stats.halfnorm, effect_sd=1.5):
        axes = np.linspace(-3, 3, 31), np.linspace(-6, 4, 35), np.arange(0.04, 4, 0.08)
        mean, self.effect, self.spread = np.meshgrid(*axes, indexing="ij")
        self.location = mean - self.effect / 2
        nodes, weights = special.roots_hermitenorm(60)
        self.evidence, self.values = [], []
        for left, group in zip(LEFTS, GROUPS, strict=True):
            centre = self.location + self.effect * (group == "patient")
            p = special.expit(centre[..., None] + self.spread[..., None] * nodes)
            joint = p**left * (1 - p) ** (TRIALS - left) * weights / weights.sum()
            self.evidence.append(joint.sum(axis=-1))
            self.values.append((joint * p).sum(axis=-1) / joint.sum(axis=-1))
        prior = stats.norm.pdf(mean, 0, 1.5) * stats.norm.pdf(self.effect, 0, effect_sd)
        self.mass = prior * spread_prior.pdf(self.spread) * np.prod(self.evidence, axis=0)

    def mean(self, values):
        return np.average(values, weights=self.mass)

    def moments(self):
        terms = self.location, self.effect, self.spread
        return np.array([(m := self.mean(t), math.sqrt(self.mean((t - m) ** 2))) for t in terms])


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    out = tmp_path_factory.mktemp("bayes") / "fit"
    return fit(coins(), {"coin": Coin, "fair": "model_free"}, fix={"alpha": 0, "beta": 0}, out=out)


@pytest.mark.xdist_group("posterior")
def test_the_posterior_of_coins_in_two_groups_is_that_of_quadrature(fitted):
    exact, population = Exact(), fitted.population
    assert population["term"].tolist() == ["location", "group[T.patient]", "spread"]
    np.testing.assert_allclose(population[["mean", "sd"]], exact.moments(), atol=0.035)
    own = fitted.fits[fitted.fits["architecture"] == "coin"]
    np.testing.assert_allclose(own["first"], list(map(exact.mean, exact.values)), atol=0.007)
    left_out = [-math.log(exact.mean(1 / each)) for each in exact.evidence]
    np.testing.assert_allclose(own["loo"], left_out, atol=0.15)
    difference = special.expit(exact.location + exact.effect) - special.expit(exact.location)
    assert fitted.typical["difference"].iloc[1] == pytest.approx(exact.mean(difference), abs=0.01)
    assert fitted.diagnostics["converged"].tolist() == ["yes"]


@pytest.mark.xdist_group("posterior")
def test_an_architecture_with_nothing_free_is_compared_by_its_likelihood(fitted):
    table, loo = fitted.comparison.set_index("architecture"), fitted.fits["loo"].to_numpy()
    assert table.loc["fair", "loo"] == pytest.approx(8 * TRIALS * math.log(0.5))
    assert table.loc["fair", "loo_difference"] == pytest.approx(loo[8:].sum() - loo[:8].sum())
    assert table.loc["fair", "difference_se"] == pytest.approx(8 * stats.sem(loo[8:] - loo[:8]))
    assert "'coin' predicts a new subject best" in fitted.verdict


@pytest.mark.xdist_group("posterior")
def test_arviz_finds_the_same_figures_in_the_file(fitted):
    data = xr.load_datatree(fitted.folder / "posterior.nc")
    rows, draws = fitted.population.set_index("term"), data["posterior"]
    effect = draws["coin.first_effect"].sel({"coin.first_term": "group[T.patient]"})
    assert float(effect.mean()) == pytest.approx(rows.loc["group[T.patient]", "mean"])
    assert float(arviz_stats.ess(effect)) == pytest.approx(
        rows.loc["group[T.patient]", "ess"], abs=1
    )
    np.testing.assert_allclose(arviz_stats.rhat(draws["coin.first"]), fitted.subjects["rhat"])
    assert draws["subject"].values.tolist() == list("01234567")
    own = fitted.comparison["loo"].iloc[0]
    assert arviz_stats.loo(data, var_name="coin").elpd == pytest.approx(own, abs=0.02)
    header = (fitted.folder / "population.csv").read_text().splitlines()[0]
    assert header == "architecture,parameter,term,mean,sd,low,high,rhat,ess"
    page = (fitted.folder / "report.html").read_text()
    assert all(f'id="{n}"' in page for n in ("diagnostics", "effects_coin", "subjects_coin", "fit"))


@pytest.mark.xdist_group("posterior")
def test_predictive_intervals_hold_both_chance_and_doubt_about_parameters(fitted):
    rows = fitted.measures.query("measure == 'chose 0' and group == 'control'").set_index("source")
    assert rows.loc["observed", "mean"] == pytest.approx(LEFTS[:4].mean() / TRIALS)
    widths = (rows["high"] - rows["low"]) / 2 / 1.96
    assert widths["fair"] == pytest.approx(math.sqrt(0.25 / 80), rel=0.2)
    p = fitted.posterior["posterior"]["coin.first"].to_numpy()[..., :4]
    variance = (p * (1 - p)).mean() / 80 + p.mean(axis=-1).var()
    assert widths["coin"] == pytest.approx(math.sqrt(variance), rel=0.2)


def test_priors_can_be_set():
    priors = {
        "first.spread": {"distribution": "lognormal", "median": 1.5, "sd": 0.3},
        "effect": {"distribution": "normal", "mean": 0, "sd": 0.5},
    }
    found = fit(coins(), priors=priors, set={"measures": {}}).population[["mean", "sd"]]
    exact = Exact(stats.lognorm(0.3, scale=1.5), 0.5)
    np.testing.assert_allclose(found, exact.moments(), atol=0.035)


class Fickle(habitus.Controller):
    """Draws its mind up once and for all: keen on the first action, or indifferent."""

    keen: float = habitus.parameter(0.5, low=0.0, high=1.0)

    def reset(self):
        self.is_keen = self.random.random() < self.keen

    def setup(self, space):
        self.is_keen = False

    def decide(self, choice):
        choice.weight[:] = 1.0
        choice.weight[0] = 4.0 if self.is_keen else 1.0


def test_a_model_that_draws_has_its_exact_posterior_even_with_few_particles():
    lefts = [4, 4, 3]
    rows = [(n, int(trial >= left)) for n, left in enumerate(lefts) for trial in range(4)]
    data = pd.DataFrame(rows, columns=["subject", "choice"]).assign(reward=0)
    options = {"particles": 3, "chains": 2, "iterations": 900, "set": {"measures": {}}}
    row = fit(data, {"it": Fickle}, **options).population.iloc[0]
    rng = np.random.default_rng(0)
    location, spread = rng.normal(0, 1.5, (2, 200_000)) * [[1], [1 / 1.5]]
    keen = special.expit(location + spread * rng.normal(size=(3, 200_000)))
    if_keen = np.array([0.8**left * 0.2 ** (4 - left) for left in lefts])[:, None]
    weights = (keen * if_keen + (1 - keen) * 0.5**4).prod(axis=0)
    expected = np.average(location, weights=weights)
    assert row["mean"] == pytest.approx(expected, abs=3.5 * row["sd"] / math.sqrt(row["ess"]))
    assert row["ess"] > 150


def test_held_out_steps_are_scored_by_a_posterior_that_has_not_seen_them():
    # Priors hold everyone's logit near one value, whose own prior is standard normal.
    priors = {
        "spread": {"distribution": "uniform", "low": 0.001, "high": 0.002},
        "location": {"distribution": "normal", "mean": 0, "sd": 1},
    }
    data = coins(False).query("subject < 2")
    options = BRIEF | {"iterations": 650, "priors": priors, "fix": {"alpha": 0, "beta": 0}}
    found = fit(data, {"coin": Coin, "fair": "model_free"}, held_out=0.25, **options).fits
    p = special.expit(x := np.linspace(-5, 5, 1001))
    trained = stats.norm.pdf(x) * p**27 * (1 - p) ** 3
    tests = p**2 * (1 - p) ** 3, (1 - p) ** 5
    expected = [math.log(np.average(each, weights=trained)) for each in tests]
    np.testing.assert_allclose(found["held_out"][:2], expected, atol=0.4)
    np.testing.assert_allclose(found["held_out"][2:], 5 * math.log(0.5))
    assert found["held_out_choices"].tolist() == [5] * 4


def test_chains_that_have_not_converged_are_named():
    found = fit(coins(), **BRIEF)
    assert "have NOT converged" in found.verdict
    assert "11 of 11 quantities" in found.doubts[0]
    assert "first of subject" in found.doubts[0]


def test_draws_do_not_depend_on_the_workers_but_do_on_the_seed():
    options = BRIEF | {"chains": 5}
    first, *others = (
        fit(coins(), **options | more).posterior
        for more in ({}, {"workers": 3}, {"workers": 8}, {"seed": 5})
    )
    assert [first.identical(each) for each in others] == [True, True, False]


def test_an_interrupted_fit_goes_on_to_the_same_draws(tmp_path, monkeypatch, notes):
    do, options = Sampler.do, BRIEF | {"out": tmp_path / "fit", "report": False}

    def until_100(sampler, leg, stop):
        if leg.iterations.start > 100:
            raise KeyboardInterrupt
        return do(sampler, leg, stop)

    with monkeypatch.context() as patch:
        patch.setattr(Sampler, "do", until_100)
        with pytest.raises(KeyboardInterrupt):
            fit(coins(), **options)
    with pytest.raises(InputError, match="holds another run"):
        fit(coins().replace("patient", "ill"), **options)
    assert fit(coins(), **options).posterior.identical(fit(coins(), **BRIEF).posterior)
    assert notes.about("Going on from iteration 104")
    assert not list(options["out"].glob("*.part"))


def test_the_command_on_a_cluster_gives_the_same_population(tmp_path):
    table = coins().assign(reward=lambda rows: rows["choice"])
    table.to_csv(tmp_path / "coins.csv", index=False)
    words = "--method bayes --chains 2 --iterations 200 --set measures={} --no-report --out fit"
    words += " --architectures model_free --cluster local --workers 2"
    done = command("fit", "coins.csv", *words.split(), "--effect", "beta ~ group", cwd=tmp_path)
    assert "alpha ~ 1, so the groups are pooled." in done.stderr
    here = fit(table, ["model_free"], effects="beta ~ group", **BRIEF).population
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "fit" / "population.csv"), here)


def test_recovery_can_use_posterior_means():
    changes = {"measures": {}, "claims": []}
    found = habitus.recover(
        scenario(Coin, steps=400), subjects=6, spread=1, method="bayes", set=changes, workers=1
    ).parameters
    np.testing.assert_allclose(found["fitted"], found["true"], atol=3 * 0.5 / math.sqrt(400))


def test_empirical_bayes_gives_each_group_its_own_mean():
    found = fit(coins(), method="hierarchical", set={"measures": {}}).population
    assert found["group"].tolist() == ["control", "patient"]
    np.testing.assert_allclose(found["median"], LEFTS.reshape(2, 4).mean(1) / TRIALS, atol=0.01)


@pytest.mark.skipif(not SHARED.exists(), reason="the data and Stan's posterior are not here")
def test_the_magic_carpets_posterior_is_stans():
    data = SHARED / "data" / "two_step" / "magic_carpet" / "trials.csv"
    options = {"format": "two_step", "chains": 4, "iterations": 1000, "set": {"measures": {}}}
    found = fit(data, ["hybrid"], **options)
    for name, ours in {"population": found.population, "subjects": found.subjects}.items():
        stan = pd.read_csv(SHARED / "baselines" / "posterior" / f"reference_{name}.csv", dtype=str)
        stan["term"] = (
            stan["kind"].map({"mu": "location", "sigma": "spread"}) if "kind" in stan else "value"
        )
        both = ours.merge(stan, on=[c for c in ("subject", "parameter", "term") if c in ours])
        mean, sd, error = (both[c].astype(float) for c in ("mean_y", "sd_y", "mcse_mean"))
        z = (both["mean_x"] - mean) / np.hypot(error, sd / np.sqrt(both["ess"]))
        assert len(z) == len(stan)
        assert np.sqrt((z**2).mean()) < 1.5
        assert abs(z).max() < 4.5
