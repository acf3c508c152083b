"""Sample one posterior with CmdStan and with Habitus, and compare their speeds and their means.

    python benchmarks/posteriors.py hybrid trials.csv --format two_step
    python benchmarks/posteriors.py model_free bandit.csv --reset block --subjects 12 --rows 300

It needs CmdStan, as from conda-forge, and the `bench` group. Both sides run on one core, and
neither's compiling is counted. Habitus's time is that of the whole command, from starting Python to
writing the tables. Stan's is that of its chains alone.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats
from cmdstanpy import CmdStanModel

from habitus.fitting.dataset import load
from habitus.fitting.model import usual
from timing import command, cores

PROGRAMS = Path(__file__).parent / "stan"


def for_stan(path, options):
    """Return the parameters' names, and the steps and ranges as the Stan programs take them."""
    data = load(path, options.format, {}, None, [options.architecture])
    if options.reset:
        data.reset_by(options.reset)
    free = usual(data.scenario.architectures[options.architecture])
    state, action, afresh, amounts = (
        np.concatenate([getattr(each, name) for each in data.histories])
        for name in ("state", "action", "resets", "amounts")
    )
    sizes = {"subjects": len(data.histories), "size": len(free), "steps": len(state)}
    return [each.name for each in free], sizes | {
        "low": [each.low for each in free],
        "high": [each.high for each in free],
        "start": np.cumsum([1, *map(len, data.histories)]),
        "state": state + 1,
        "action": action + 1,
        "afresh": afresh.astype(int),
        "reward": amounts[:, 0],
    }


def by_stan(data, options):
    """Return the population's draws, the subjects' and the seconds."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
        model = CmdStanModel(
            stan_file=Path(folder, f"{options.architecture}.stan"),
            stanc_options={"O1": True},
            cpp_options={"STAN_NO_RANGE_CHECKS": True},
        )
        before = sum(os.times()[2:4])
        chains = {"chains": 4, "parallel_chains": 1, "iter_sampling": options.draws, "seed": 1}
        fit = model.sample(data, **chains, output_dir=folder, show_progress=False)
        seconds = sum(os.times()[2:4]) - before
        location, spread, values = (
            fit.stan_variable(name).reshape(4, options.draws, -1)
            for name in ("location", "spread", "value")
        )
    return np.dstack([location, spread]), values, seconds


def by_habitus(path, options, names, *more):
    """Return the same, and whether it converged."""
    words = ["--architectures", options.architecture, "--format", options.format, *more]
    words += ["--reset", options.reset] if options.reset else []
    words += ["--method", "bayes", "--no-latencies", "--no-report", "--workers", 1, "--out", "fit"]
    with tempfile.TemporaryDirectory() as folder:
        before = sum(os.times()[2:4])
        command("fit", path, *words, folder=folder)
        seconds = sum(os.times()[2:4]) - before
        draws = xr.load_datatree(Path(folder, "fit", "posterior.nc"))["posterior"]
        converged = pd.read_csv(Path(folder, "fit", "diagnostics.csv"))["converged"].item()
    population = np.dstack([draws[f"{n}_{term}"] for term in ("location", "spread") for n in names])
    values = np.stack([draws[name] for name in names], axis=-1)
    return population, values.reshape(*population.shape[:2], -1), seconds, converged


def rates(population, subjects, seconds):
    """Return the least effective draws a CPU second, of the population and of the subjects."""
    return np.array([array_stats.ess(own, 0, 1).min() / seconds for own in (population, subjects)])


def gaps(ours, theirs):
    """Return the differences of the means, in Monte Carlo errors."""
    errors = np.hypot(*(array_stats.mcse(own, 0, 1) for own in (ours, theirs)))
    return (ours.mean(axis=(0, 1)) - theirs.mean(axis=(0, 1))) / errors


def main():
    """Run Stan once, and Habitus with several seeds."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architecture", choices=["hybrid", "model_free"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--format", default="trials")
    parser.add_argument("--reset")
    parser.add_argument("--subjects", type=int, help="use only the first so many")
    parser.add_argument("--rows", type=int, default=10**9, help="likewise, of each subject")
    parser.add_argument("--draws", type=int, default=2000, help="of each of Stan's four chains")
    parser.add_argument("--seeds", type=int, default=5, help="how often to run Habitus")
    options = parser.parse_args()
    table = pd.read_csv(options.data)
    table = table[table["subject"].isin(table["subject"].unique()[: options.subjects])]
    table = table.groupby("subject").head(options.rows)
    with cores(1), tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "trials.csv"), index=False)
        names, data = for_stan(path, options)
        stan = by_stan(data, options)
        by_habitus(path, options, names, "--iterations", 100)  # so that it is compiled
        print(
            f"Stan: {stan[2]:.0f} s; {rates(*stan).round(2)} effective draws a second", flush=True
        )
        ratios = []
        for seed in range(options.seeds):
            *ours, converged = by_habitus(path, options, names, "--seed", seed)
            ratios.append(rates(*ours) / rates(*stan))
            z = np.concatenate([gaps(ours[n], stan[n]) for n in (0, 1)])
            print(
                f"Habitus: {ours[2]:.0f} s; {rates(*ours).round(2)}; {ratios[-1].round(1)} times "
                f"Stan's. {len(z)} means differ by {np.sqrt((z**2).mean()):.2f} errors (RMS), and "
                f"at most {abs(z).max():.1f}. Converged: {converged}.",
                flush=True,
            )
    print(
        f"Median ratios, worst of the population and of subjects: {np.median(ratios, 0).round(1)}"
    )


if __name__ == "__main__":
    main()
