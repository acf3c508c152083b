"""Each of the sampler's moves leaves the posterior as it is, and the whole is calibrated."""

import importlib.util
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from habitus.fitting.bayes.chains import Chains
from habitus.fitting.bayes.dice import Dice
from habitus.fitting.bayes.draws import Draws
from habitus.fitting.bayes.effects import Effects
from habitus.fitting.bayes.formulas import parse
from habitus.fitting.bayes.mixture import Mixtures
from habitus.fitting.bayes.population import Population
from habitus.fitting.bayes.priors import Priors
from habitus.fitting.bayes.tuning import Tuning
from habitus.fitting.dataset import load
from habitus.fitting.model import Free

CHAINS, SUBJECTS = 1500, 4
MOVES = {
    "walk": lambda chains, _: [chains.walk(n) for n in range(3)],
    "step": lambda chains, tuning: chains.step(tuning),
    "jump": lambda chains, tuning: chains.jump(tuning),
    "draw_population": lambda chains, _: chains.draw_population(),
    "carry one": lambda chains, tuning: chains.carry(tuning, tuning.blocks[1:2]),
    "carry both": lambda chains, tuning: chains.carry(tuning, tuning.blocks[:2]),
    "shift": lambda chains, tuning: chains.shift(tuning),
}


def population():
    rows = [(n, "ab"[n % 2], "xy"[t], t, 0) for n in range(SUBJECTS) for t in range(2)]
    table = pd.DataFrame(rows, columns=["subject", "group", "drug", "choice", "reward"])
    effects = Effects(load(table, None, {}, None, ["model_free"]), parse(["a ~ group * drug"]))
    priors = Priors({"b.spread": {"distribution": "gamma", "shape": 3, "scale": 0.3}})
    return Population([Free((name,), 0.0, 1.0, 0.5, None) for name in "ab"], effects, priors)


@pytest.mark.parametrize("move", MOVES)
def test_a_move_keeps_the_joint_law_of_parameters_and_data(move):
    """Geweke's (2004) test: each chain starts at a draw from the prior, with its own data."""
    model, rng = population(), np.random.default_rng(1)
    laws = [stats.halfnorm(), stats.halfnorm(), stats.gamma(3, scale=0.3)]
    weights = rng.normal(0, 1.5, (CHAINS, 5))
    spreads = np.column_stack([law.rvs(CHAINS, rng) for law in laws])
    truth = rng.normal(model.means(weights), spreads[:, None])
    data = rng.normal(truth, 1.5)

    def score(coefficients, runs):
        return -((coefficients - data) ** 2).sum(axis=-1) / 2 / 1.5**2

    scores, runs = score(truth, None), np.zeros((CHAINS, SUBJECTS), int)
    start = Draws(weights, spreads, truth, scores, 0 * scores, runs)
    # The proposals are poor on purpose: too narrow, and off centre.
    others = start._replace(coefficients=0.7 * truth + 0.3, spreads=0.8 * spreads)
    others = others._replace(
        scores=-((others.coefficients @ np.triu(np.ones((3, 3))) - 1) ** 2).sum(-1) / 9
    )
    tuning = Tuning.fitted(model, Draws(*(a.reshape(10, -1, *a.shape[1:]) for a in others)), rng)
    chains = Chains(model, score, Dice([0], range(CHAINS)), start.at(...))
    for _ in range(12):
        MOVES[move](chains, tuning)
    now = chains.now
    moved = (now.coefficients != truth).any(axis=(1, 2)) | (now.spreads != spreads).any(axis=1)
    assert moved.mean() > 0.3
    np.testing.assert_allclose(now.scores, score(now.coefficients, None))
    deviations = (now.coefficients - model.means(now.weights)) / now.spreads[:, None]
    normals = [now.weights / 1.5, deviations, (data - now.coefficients) / 1.5]
    uniforms = [stats.norm.cdf(own).ravel() for own in normals]
    uniforms += [law.cdf(own) for law, own in zip(laws, now.spreads.T, strict=True)]
    assert min(stats.kstest(own, "uniform").pvalue for own in uniforms) > 0.001


def test_a_mixture_is_a_density_and_its_draws_follow_it():
    parts = np.array([[0.3, 0.7]]), np.array([[[-2.0], [1.0]]]), np.array([[[[0.25]], [[4.0]]]])
    mixture, x = Mixtures(*parts), np.linspace(-60, 60, 6001)
    expected = 0.3 * stats.t.pdf(x, 8, -2, 0.5) + 0.7 * stats.t.pdf(x, 8, 1, 2)
    np.testing.assert_allclose(np.exp(mixture.log_density(x[:, None, None]))[:, 0], expected)
    below = integrate.cumulative_trapezoid(expected, x, initial=0)
    draws = mixture.draw(Dice([0], range(4000))).ravel()
    assert stats.kstest(np.interp(draws, x, below), "uniform").pvalue > 0.01


@pytest.mark.parametrize(("model", "count"), [("bandit", 10), ("hybrid", 3)])
def test_true_values_have_uniform_ranks_among_the_draws(model, count):
    path = Path(__file__).parents[1] / "benchmarks" / "calibration.py"
    spec = importlib.util.spec_from_file_location("calibration", path)
    spec.loader.exec_module(calibration := importlib.util.module_from_spec(spec))
    quick = {"subjects": 6, "trials": 60, "chains": 3, "iterations": 400}
    table = pd.DataFrame(calibration.ranks(model, seed, **quick) for seed in range(count))
    ranks = table.drop(columns="converged").to_numpy(float).ravel()
    assert stats.kstest(ranks, "uniform").pvalue > 0.01
    assert ((ranks > 0.025) & (ranks < 0.975)).mean() > 0.85
