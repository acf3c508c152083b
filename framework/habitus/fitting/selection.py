"""Compare architectures over a group of subjects."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

SAMPLES = 200_000


class Selection(NamedTuple):
    """For each model: its expected share of subjects, and the chance that it is the commonest.

    The `protected` chance allows for all models being equally common, whose chance is the `risk`.
    """

    frequency: np.ndarray
    exceedance: np.ndarray
    protected: np.ndarray
    risk: float


def _log_beta(counts: np.ndarray) -> float:
    return float(special.gammaln(counts).sum() - special.gammaln(counts.sum()))


def random_effects(evidence: np.ndarray) -> Selection:
    """Select among models, after Stephan et al. (2009) and Rigoux et al. (2014).

    Args:
        evidence: Log evidence by subject and model.
    """
    models = evidence.shape[1]
    counts = prior = np.ones(models)
    for _ in range(10_000):
        shares = special.softmax(evidence + special.digamma(counts), axis=1)
        counts, before = prior + shares.sum(axis=0), counts
        if abs(counts - before).max() < 1e-9:
            break
    winners = np.random.default_rng(0).dirichlet(counts, SAMPLES).argmax(axis=1)
    exceedance = np.bincount(winners, minlength=models) / SAMPLES
    # The free energy, given that frequencies differ (F1) or that they are all equal (F0).
    unequal = (
        (shares * evidence + special.entr(shares)).sum() + _log_beta(counts) - _log_beta(prior)
    )
    equal = (special.logsumexp(evidence, axis=1) - math.log(models)).sum()
    risk = float(special.expit(equal - unequal))
    return Selection(
        counts / counts.sum(), exceedance, (1 - risk) * exceedance + risk / models, risk
    )


def comparison(fits: pd.DataFrame, sizes: dict[str, int]) -> pd.DataFrame:
    """Sum the fits of each architecture. The evidence is Laplace's, or else BIC's."""
    sums = ("log_likelihood", "aic", "bic", "log_evidence", "held_out", "held_out_choices")
    table = fits.groupby("architecture", sort=False)[[c for c in sums if c in fits]].sum()
    if "held_out" in table:
        table.insert(0, "held_out_nats", -table["held_out"] / table["held_out_choices"])
    if "monte_carlo_error" in fits:
        squares = (fits["monte_carlo_error"] ** 2).groupby(fits["architecture"]).sum()
        table["monte_carlo_error"] = squares**0.5
    evidence = fits["log_evidence"] if "log_evidence" in fits else -fits["bic"] / 2
    grid = evidence.to_numpy().reshape(len(table), -1).T
    selection = random_effects(grid)
    table.insert(0, "protected_exceedance", selection.protected)
    table.insert(1, "parameters", pd.Series(sizes))
    table["best_for"] = np.bincount(grid.argmax(axis=1), minlength=len(table))
    table["frequency"], table["exceedance"] = selection.frequency, selection.exceedance
    return table.reset_index()


def verdict(table: pd.DataFrame) -> str:
    """Say in a sentence what a comparison of several architectures shows."""
    if len(table) < 2:
        return ""
    best = table.iloc[int(table["protected_exceedance"].argmax())]
    chance = f"a protected exceedance probability of {best['protected_exceedance']:.2f}"
    if best["protected_exceedance"] >= 0.95:
        return f"'{best['architecture']}' is the commonest architecture, with {chance}."
    return (
        f"No architecture is clearly the commonest. '{best['architecture']}' leads, with {chance}."
    )
