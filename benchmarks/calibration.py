"""Simulation-based calibration of `--method bayes` (Talts et al. 2018).

    python benchmarks/calibration.py bandit 250
    python benchmarks/calibration.py hybrid 100 1500   # with at most so many iterations

Each replication draws a population with a group effect from the prior, simulates its subjects and
fits them. If the posterior is right, the truth's rank among its draws is uniform. The tests run a
few replications of this.
"""

import logging
import sys

import numpy as np
import pandas as pd
from scipy import special, stats

import habitus

UNMEASURED = {"measures": {}, "claims": []}
# The architecture, the parameter with an effect, and the ranges.
MODELS = {
    "bandit": ("model_free", "alpha", {"alpha": (0, 1), "beta": (0, 20)}),
    "hybrid": (
        "hybrid",
        "w",
        dict.fromkeys(["alpha1", "alpha2", "lam", "w"], (0, 1))
        | {"beta1": (0, 20), "beta2": (0, 20), "p": (-5, 5)},
    ),
}


def bandit(values, trials, rng):
    """Simulate Q-learners by hand, on two arms that swap their chances halfway."""
    q, rows, everyone = np.zeros((len(values), 2)), [], np.arange(len(values))
    for trial in range(trials):
        choice = 1 * (rng.random(len(q)) < special.expit(values["beta"] * (q[:, 1] - q[:, 0])))
        reward = 1 * (rng.random(len(q)) < np.where(choice == (trial < trials / 2), 0.7, 0.3))
        q[everyone, choice] += values["alpha"] * (reward - q[everyone, choice])
        rows.append({"subject": everyone, "trial": trial, "choice": choice, "reward": reward})
    table = pd.concat(map(pd.DataFrame, rows)).sort_values(["subject", "trial"])
    return table, {"format": "trials"}


def hybrid(values, trials, rng):
    """Simulate the preset on the two-step task."""
    sweep = {"table": values.add_prefix("architectures.hybrid."), "own_luck": True}
    design = habitus.Scenario("two_step", subjects=1, **UNMEASURED, sweep=sweep)
    changes, seed = {"phases.session.trials": trials}, int(rng.integers(2**31))
    ran = habitus.run(design, architectures=["hybrid"], set=changes, seed=seed, events="all")
    events = ran.events.assign(subject=ran.events["point"]).drop(columns="point")
    return events, {"scenario": "two_step"}


def ranks(model, seed, subjects=10, trials=100, **options):
    """Return the share of the draws that lie below each true value, in one replication."""
    (architecture, affected, ranges), rng = MODELS[model], np.random.default_rng(seed)
    truth, values, is_patient = {}, pd.DataFrame(), np.arange(subjects) % 2
    for name, (low, high) in ranges.items():
        mean, spread = rng.normal(0, 1.5), abs(rng.normal())
        effect = rng.normal(0, 1.5) if name == affected else 0.0
        logits = rng.normal(mean + effect * (is_patient - is_patient.mean()), spread)
        values[name] = low + (high - low) * special.expit(logits)
        truth[f"{name}_location"] = mean - effect * is_patient.mean()
        truth |= {f"{name}_spread": spread, name: values[name][0]}
        truth |= {f"{name}_effect": effect} if name == affected else {}
    table, reading = {"bandit": bandit, "hybrid": hybrid}[model](values, trials, rng)
    table["group"] = np.array(["control", "patient"])[is_patient[table["subject"]]]
    options |= {"effects": f"{affected} ~ group", "set": UNMEASURED, "seed": seed}
    fitted = habitus.fit(table, [architecture], method="bayes", workers=1, **reading, **options)
    draws = fitted.posterior["posterior"].to_dataset().isel(subject=0)
    found = {name: float((draws[name] < true).mean()) for name, true in truth.items()}
    return found | {"converged": fitted.diagnostics["converged"].item() == "yes"}


def main(model, count, iterations=10_000):
    """Print how often intervals cover the truth, and how uniform its ranks are."""
    logging.disable(logging.WARNING)
    options = {"chains": 4, "iterations": int(iterations)}
    table = pd.DataFrame(ranks(model, seed, **options) for seed in range(int(count)))
    print(f"{table.pop('converged').sum()} of {len(table)} converged.")
    summary = {
        "covered": table.apply(lambda own: own.between(0.025, 0.975).mean()),
        "uniform_p": table.apply(lambda own: stats.kstest(own, "uniform").pvalue),
    }
    print(pd.DataFrame(summary).round(3).to_string())
    print(f"All: {summary['covered'].mean():.3f} covered; ranks by tenth:")
    print(np.histogram(table, 10, (0, 1))[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
