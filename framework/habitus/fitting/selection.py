"""Compare architectures over a group of subjects."""

import numpy as np
import pandas as pd
from scipy import special

SAMPLES = 200_000


def random_effects(evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each model's expected frequency and exceedance probability (Stephan et al. 2009).

    Args:
        evidence: Log evidence by subject and model.
    """
    counts = np.ones(evidence.shape[1])
    for _ in range(10_000):
        before = counts
        counts = 1 + special.softmax(evidence + special.digamma(counts), axis=1).sum(axis=0)
        if abs(counts - before).max() < 1e-9:
            break
    winners = np.random.default_rng(0).dirichlet(counts, SAMPLES).argmax(axis=1)
    return counts / counts.sum(), np.bincount(winners, minlength=len(counts)) / SAMPLES


def comparison(fits: pd.DataFrame, sizes: dict[str, int]) -> pd.DataFrame:
    """Sum the fits of each architecture. The evidence is Laplace's, or else BIC's."""
    sums = [c for c in ("log_likelihood", "aic", "bic", "log_evidence", "held_out") if c in fits]
    table = fits.groupby("architecture", sort=False)[sums].sum()
    table.insert(0, "parameters", pd.Series(sizes))
    evidence = fits["log_evidence"] if "log_evidence" in fits else -fits["bic"] / 2
    grid = evidence.to_numpy().reshape(len(table), -1).T
    table["best_for"] = np.bincount(grid.argmax(axis=1), minlength=len(table))
    table["frequency"], table["exceedance"] = random_effects(grid)
    return table.reset_index()
