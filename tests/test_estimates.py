"""Searches, intervals, particle filters, held-out scores and the comparison of models."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, special, stats

import habitus
from habitus import InputError, parameter
from habitus.fitting import intervals, search, selection
from habitus.fitting.fitter import Fitter
from habitus.fitting.model import Free
from habitus_plugins.presets.two_stage import Dezfouli2013
from helpers import LEVER, Coin, scenario


def trials(*lefts, of=20):
    rows = [(n, int(trial >= left)) for n, left in enumerate(lefts) for trial in range(of)]
    return pd.DataFrame(rows, columns=["subject", "choice"]).assign(reward=0)


def fit(data, tree=Coin, **options):
    return habitus.fit(data, {"it": tree}, **{"set": {"measures": {}}, "starts": 2} | options)


def searched(score, size, starts=10):
    land = search.Landscape(score, [Free((f"x{n}",), 0.0, 1.0, 0.5, None) for n in range(size)])
    generator = np.random.default_rng(0)
    return land, search.explore(land, starts, generator, bool), generator


def test_a_search_finds_a_small_rate_among_steps_and_plateaus():
    def score(x):
        decades = np.log10(x.clip(1e-9)) - np.log10([0.001, 0.2])
        return -np.floor(8 * np.abs(decades).clip(max=1)).sum(axis=1)

    assert searched(score, 2)[0].height == 0


def test_intervals_of_correlated_normals_are_their_marginals():
    sds, middle = np.array([0.02, 0.05, 0.004]), np.array([0.5, 0.3, 0.02])
    law = stats.multivariate_normal(middle, (0.9 + 0.1 * np.eye(3)) * np.outer(sds, sds))
    land, _, generator = searched(lambda x: np.atleast_1d(law.logpdf(x)), 3)
    found = intervals.profile(land, generator)
    np.testing.assert_allclose((found - middle) / sds, [[-1.96] * 3, [1.96] * 3], atol=0.02)


def test_a_coins_interval_is_where_its_likelihood_falls_by_1_92():
    fits = fit(trials(14, 20)).fits

    def fall(p):
        return stats.binom.logpmf(14, 20, 0.7) - stats.binom.logpmf(14, 20, p) - 1.9207

    ends = [optimize.brentq(fall, *span) for span in ((0.01, 0.7), (0.7, 0.99))]
    expected = [ends, [math.exp(-1.9207 / 20), 1]]
    np.testing.assert_allclose(fits[["first_low", "first_high"]], expected, atol=0.001)


class Rough(Coin):
    """Its bias is a different random number for each value of its parameter."""

    def decide(self, choice):
        jumbled = (1e4 * math.sin(math.floor(1e7 * self.first))) % 1
        choice.weight[0], choice.weight[1] = jumbled**2000 + 1e-300, 1.0


def test_doubts_are_told():
    fitted = fit(trials(14), free={"latency": (0, 1)})
    assert fitted.fits["undetermined"].item() == "latency"
    assert fitted.fits["agreeing"].item() == 3
    assert [("never moved" in d, "latency (1 of 1)" in d) for d in fitted.doubts[:1]] == [
        (True, True)
    ]
    assert "starts disagree for 1 of 1" in fit(trials(19), Rough, starts=1).doubts[0]


def test_a_fit_that_is_cut_short_goes_on(tmp_path, monkeypatch):
    whole, do, done = fit(trials(3, 9, 14)), Fitter.do, []

    def failing(self, order, stop):
        done.append(order.subjects[0])
        if done == [0, 1, 2]:
            raise KeyboardInterrupt
        return do(self, order, stop)

    monkeypatch.setattr(Fitter, "do", failing)
    options = {"out": tmp_path, "workers": 1, "report": False}
    with pytest.raises(KeyboardInterrupt):
        fit(trials(3, 9, 14), **options)
    with pytest.raises(InputError, match="holds another run"):
        fit(trials(3, 8, 14), **options)
    pd.testing.assert_frame_equal(fit(trials(3, 9, 14), **options).fits, whole.fits)
    assert done == [0, 1, 2, 2]
    assert {path.suffix for path in tmp_path.iterdir()} == {".csv", ".json"}


def test_held_out_blocks_and_shares_are_scored_by_the_rest():
    rows = trials(14).assign(block=np.arange(20) // 4)
    fits = fit(rows, held_out="block=0,4").fits  # the rest has 10 of 12
    assert fits["held_out"].item() == pytest.approx(4 * math.log(10 / 12 * 2 / 12), abs=1e-3)
    assert fits[["held_out_choices", "first"]].iloc[0].tolist() == pytest.approx([8, 0.7], abs=1e-3)
    assert fit(rows, held_out="block=0,4", reset="block").fits["held_out"].item() == pytest.approx(
        fits["held_out"].item()
    )
    assert fit(rows, held_out=0.25).fits["held_out_choices"].item() == 5
    for given, words in (
        ("block=9", "unknown block '9'"),
        ("block=0,1,2,3,4", "no choice"),
        (1, "share"),
    ):
        with pytest.raises(InputError, match=words):
            fit(rows, held_out=given)


def test_held_out_subjects_are_scored_by_the_others():
    lefts = np.array([4, 10, 16])
    others = (lefts.sum() - lefts) / 40
    expected = lefts * np.log(others) + (20 - lefts) * np.log1p(-others)
    pooled = fit(trials(*lefts), held_out={"subjects": 3}).fits
    assert list(pooled["held_out"]) == pytest.approx(expected, abs=1e-3)

    population = fit(trials(4, 16), method="hierarchical").population.iloc[0]
    law = stats.norm(special.logit(population["median"]), special.logit(population["high"]) / 1.96)
    marginal = integrate.quad(
        lambda z: (special.expit(z) * special.expit(-z)) ** 10 * law.pdf(z), -9, 9
    )
    fits = fit(trials(*lefts), method="hierarchical", held_out="subjects=3").fits
    assert fits["held_out"][1] == pytest.approx(math.log(marginal[0]), abs=0.05)


def test_protection_against_chance_has_its_closed_form():
    # With sure subjects the variational bound is exact: F1 = log B(8, 3), and F0 = -9 log 2.
    found = selection.random_effects(np.array([[50.0, 0]] * 7 + [[0, 5000.0]] * 2))
    risk = 2**-9 / (2**-9 + special.beta(8, 3))
    assert (found.risk, *found.frequency) == pytest.approx([risk, 8 / 11, 3 / 11])
    assert found.exceedance[0] == pytest.approx(plain := stats.beta(8, 3).sf(0.5), abs=0.003)
    assert found.protected[0] == pytest.approx((1 - risk) * plain + risk / 2, abs=0.003)


def test_noise_favours_no_model():
    found = selection.random_effects(np.random.default_rng(3).normal(0, 0.5, (30, 3)))
    assert found.exceedance.max() > 0.5
    assert list(found.protected) == pytest.approx([1 / 3] * 3, abs=0.08)


class Drawn(Dezfouli2013):
    """The same model, but it draws the option that the original sums over."""

    def infer(self, first):
        super().infer(first)
        option = int((np.cumsum(self.posterior[:-1]) <= self.random.random()).sum())
        self.posterior[:] = 0.0
        self.posterior[option] = 1.0


def test_a_particle_filter_agrees_with_the_exact_likelihood():
    options = {"architectures": ["dezfouli2013"], "set": {"phases.session.trials": 100}}
    events = habitus.run("two_step", subjects=12, events="all", **options).events
    held = dict.fromkeys(("beta", "eta1", "eta2", "k1", "k2", "w"))
    both = {"exact": "dezfouli2013", "drawn": Drawn}
    fits = habitus.fit(
        events, both, scenario="two_step", fix=held, set={"measures": {}, "claims": []}
    ).fits
    exact, drawn = (own.reset_index() for _, own in fits.groupby("architecture", sort=False))
    assert set(exact["monte_carlo_error"]) == {0}
    assert drawn["monte_carlo_error"].max() < 0.6
    z = (drawn["log_likelihood"] - exact["log_likelihood"]) / drawn["monte_carlo_error"]
    assert 0.5 < (z**2).mean() ** 0.5 < 2


class Moody(Coin):
    """Its bias is `first` or 1 - `first`, and changes sides by chance: a hidden Markov model."""

    def setup(self, space):
        self.mood = 0

    def decide(self, choice):
        choice.weight[self.mood], choice.weight[1 - self.mood] = self.first, 1 - self.first

    def learn(self, step):
        self.mood = 1 - self.mood if self.random.random() < 0.1 else self.mood


def forward(choices, bias):
    belief, total = np.array([1.0, 0.0]), 0.0
    for choice in choices:
        belief *= np.where(np.arange(2) == choice, bias, 1 - bias)
        total, belief = total + math.log(belief.sum()), belief / belief.sum()
        belief = 0.9 * belief + 0.1 * belief[::-1]
    return total


def test_a_filter_carries_hidden_states_through_its_copies_and_is_searched():
    rows = pd.DataFrame({"choice": map(int, "0000100000111111101110000000011111111011" * 3)})
    rows = rows.assign(subject=1, reward=0)
    fits = fit(rows, Moody, free={"first": (0.5, 0.99)}, particles=128).fits.iloc[0]
    exact = forward(rows["choice"], fits["first"])
    assert fits["log_likelihood"] == pytest.approx(exact, abs=4 * fits["monte_carlo_error"])
    assert fits["monte_carlo_error"] < 0.3
    best = optimize.minimize_scalar(lambda b: -forward(rows["choice"], b), bounds=(0.5, 0.99))
    assert exact > -best.fun - 1
    assert fits["first_low"] < best.x < fits["first_high"]
    short = [
        fit(rows[:12], Moody, fix={"first": 0.9}, particles=4, engine=e)
        for e in ("python", "compiled")
    ]
    pd.testing.assert_frame_equal(*(each.regressors for each in short))
    with pytest.raises(InputError, match="too rough for a hierarchical fit"):
        fit(trials(3, 4), Moody, method="hierarchical", free={"first": (0.5, 0.99)}, particles=2)


def test_subjects_that_form_macros_are_fitted_as_well_as_by_the_truth():
    true = {"alpha": 0.05, "sigma": 0.002, "eta": 0.01, "beta": 4}
    given = scenario({"use": "dezfouli2012", **true}, LEVER, 1500, subjects=2)
    given["architectures"]["flat"] = "model_based"
    run = habitus.run(given, architectures=["it"], events="all")
    assert set(run.macros["subject"]) == {0, 1}
    truth = habitus.fit(run.events, ["it"], scenario=given, fix=true | {"executor.lapse": 0}).fits
    fitted = habitus.fit(run.events, scenario=given)
    own = fitted.fits.query("architecture == 'it'")
    assert (own["log_likelihood"] - truth["log_likelihood"]).min() > -2
    assert list(own["executor.lapse"]) == pytest.approx([1e-4] * 2, abs=1e-5)
    assert list(fitted.comparison["best_for"]) == [2, 0]


def test_on_one_state_macros_need_loops():
    """The second repeat joins two lefts. From then on, every other step is the macro's second."""
    rule = {"use": "repetition", "repeats": 2}
    tree = {"use": "hierarchical", "planner": None, "habit": "q_learning", "macro_rule": rule}
    options = {"fix": {"executor.lapse": 0.2}, "engine": "python", "starts": 1}
    options["set"] = {"tasks.trials.episodic": False, "measures": {}}
    assert "set `loops` (1 of 1)" in fit(trials(6, of=8), tree, **options).doubts[0]
    chances = fit(trials(6, of=8), tree | {"loops": True}, **options).regressors["probability"]
    assert list(chances) == pytest.approx([0.5, 0.5, 0.5, 0.5, 0.9, 0.5, 0.1, 0.5])


class Timed(Coin):
    median: float = parameter(0.5, low=0.01, typical=(0.01, 2.0), role="latency")

    def decide(self, choice):
        choice.weight[:], choice.latency = 1.0, self.median
        habitus.lognormal_latency(choice, 0.3, self.random)


def test_latencies_count_only_if_every_model_can_score_them():
    rows = trials(2, of=3).assign(latency=[0.25, 0.5, 1.0])
    options = {"fix": {"first": 0.5}, "engine": "python", "set": {"measures": {}}, "starts": 1}
    alone = habitus.fit(rows, {"timed": Timed(median=1)}, **options).fits
    density = stats.lognorm(0.3, scale=0.5).logpdf(rows["latency"]).sum()
    assert alone["median"].item() == pytest.approx(0.5, abs=1e-3)
    assert alone["log_likelihood"].item() == pytest.approx(3 * math.log(0.5) + density, abs=1e-4)
    both = habitus.fit(rows, {"timed": Timed, "coin": Coin}, **options)
    assert list(both.fits["log_likelihood"]) == pytest.approx([3 * math.log(0.5)] * 2)
    assert "Only choices are scored, because architecture 'coin'" in both.read[-1]
