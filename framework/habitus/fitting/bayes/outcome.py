"""The results of a Bayesian fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import xarray as xr

from habitus.fitting.bayes.quantities import MOST_RHAT
from habitus.fitting.bayes.regression import LOCATION, SPREAD, VALUE
from habitus.fitting.outcome import Fit, Shown
from habitus.fitting.predictive import KEYS, OBSERVED
from habitus.results import files
from habitus.support.errors import InputError, pick_or_first

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CLEAR = 2  # standard errors
ROUGH = 0.7  # the Pareto k above which leave-one-out is unreliable


@dataclass(repr=False, kw_only=True)
class Posterior(Fit):
    """A `Fit` by the method "bayes". Its estimates are posterior means.

    Attributes:
        population: Each parameter's location, spread and effects, on the logit scale.
        typical: The median subject's values, by level of each effect, on their own scale.
        subjects: Each subject's values and own effects, with their diagnostics.
        diagnostics: Whether each architecture has converged, and its worst figures.
        posterior: The draws, for ArviZ.
        model: Each parameter's range, formula and priors.
    """

    subjects: pd.DataFrame
    typical: pd.DataFrame
    diagnostics: pd.DataFrame
    posterior: xr.DataTree
    model: pd.DataFrame

    @property
    def effects(self) -> pd.DataFrame:
        """The rows of `population` that are effects."""
        terms = self.population.get("term", pd.Series(dtype=str))
        return self.population[(terms != LOCATION) & ~terms.str.match(f"{SPREAD}($| of )")]

    @property
    def verdict(self) -> str:
        """Whether the chains converged, and what the comparison shows."""
        rows = self.diagnostics.to_dict("records")
        failed = [f"'{row['architecture']}'" for row in rows if row["converged"] == "no"]
        said = f"The chains of {' and '.join(failed)} have NOT converged; see the doubts."
        said = said if failed else "The chains have converged." * bool(rows)
        if failed or len(self.comparison) < 2:
            return said
        best, second, *_ = self.comparison.sort_values("loo", ascending=False).to_dict("records")
        gap, error = -second["loo_difference"], second["difference_se"]
        is_rough = "pareto_k" in self.fits and (self.fits["pareto_k"] > ROUGH).any()
        return (
            f"{said} '{best['architecture']}' predicts a new subject best, by {gap:.1f} ± "
            f"{error:.1f} log units over '{second['architecture']}'. That is "
            + ("a clear lead." if gap > CLEAR * error else "too little to decide.")
            + " The estimate is rough for some subjects; see the doubts." * bool(is_rough)
        ).strip()

    def _own(self, table: pd.DataFrame, architecture: str | None) -> pd.DataFrame:
        name = pick_or_first("architecture", architecture, [n for n, f in self.free.items() if f])
        return table[table["architecture"] == name]

    def plot_effects(self, architecture: str | None = None, shown: bool = True) -> "Figure":
        """Plot one architecture's effects, with their 95% intervals."""
        from habitus.figures import posteriors

        if (rows := self._own(self.effects, architecture)).empty:
            raise InputError("there are no effects to plot; give some with `effects`")
        return posteriors.effects(rows, shown)

    def plot_subjects(self, architecture: str | None = None, shown: bool = True) -> "Figure":
        """Plot each subject's estimates under one architecture, with their 95% intervals."""
        from habitus.figures import posteriors

        rows, fits = self._own(self.subjects, architecture), self._own(self.fits, architecture)
        groups = fits.get("group", pd.Series("", fits.index)).tolist()
        return posteriors.subjects(rows[rows["term"] == VALUE], groups, shown)

    def _shown(self) -> Iterator[Shown]:
        names = [name for name, free in self.free.items() if free]
        yield Shown(
            "diagnostics",
            f"Every quantity of the population and of each subject needs an R-hat of at most "
            f"{MOST_RHAT}, and {self.settings['ess']:,} effective draws both in the bulk (ess) and "
            "in the tails. These are the worst figures.",
        )
        if len(self.comparison) > 1 or "held_out" in self.comparison:
            yield Shown(
                "comparison",
                "loo is the log chance of each subject's choices, given the other subjects', "
                f"summed. Higher is better. A difference under {CLEAR} standard errors decides "
                "nothing.",
            )
        yield Shown(
            "population",
            "On the logit scale of each parameter's range. The location is for the reference of "
            "each effect, at the mean of each number. The spread is the SD between subjects. An "
            "effect is the change for a level, or for one unit. Low to high is a 95% interval.",
            [
                (
                    self.plot_effects(n, False),
                    f"effects {n}",
                    f"Effects in {n}: means and 95% intervals.",
                )
                for n in names
                if len(self._own(self.effects, n))
            ],
        )
        yield Shown(
            "typical",
            "The median subject's value on its own scale. Differences are from the reference.",
        )
        yield Shown(
            "subjects",
            "Each subject's posterior mean and 95% interval. The numbers are in subjects.csv.",
            [
                (
                    self.plot_subjects(n, False),
                    f"subjects {n}",
                    f"{n}, with subjects in order of their means.",
                )
                for n in names
            ],
            has_table=False,
        )
        yield from self._checks(
            "The data's mean over subjects, and the range in which each model puts 95% of "
            "repetitions of the experiment, with parameters drawn from its posterior."
            + "".join(self._misses())
        )
        yield Shown(
            "model",
            "Each parameter's range from low to high, its formula, and the priors on the logit "
            "scale. The location's prior puts the median subject between prior low and prior high "
            "with a chance of 95%.",
        )

    def _misses(self) -> Iterator[str]:
        """Say how many of the data's measures lie outside each model's range."""
        keys = [key for key in KEYS[1:] if key in self.measures]
        for name in self.free if keys else ():
            observed, own = (self.measures[self.measures["source"] == n] for n in (OBSERVED, name))
            both = own.merge(observed, on=keys, suffixes=("", "_data")).dropna(
                subset=["low", "mean_data"]
            )
            if len(both):
                outside = (~both["mean_data"].between(both["low"], both["high"])).sum()
                yield f" For '{name}', {outside} of {len(both)} lie outside."

    def _write_numbers(self, out: Path) -> None:
        super()._write_numbers(out)
        with files.whole(out / "posterior.nc") as draft:
            self.posterior.to_netcdf(draft, engine="h5netcdf")
