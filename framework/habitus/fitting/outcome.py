"""The results of a fit and of a recovery, as tables, pictures and a page."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from habitus.fitting.model import Free
from habitus.results import files, folder, record
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _write(outcome: "Fit | Recovery", out: Path, title: str, shown: dict[str, str] | None) -> None:
    """Write every table that is not empty, the settings, and a page with the `shown` tables."""
    everything = vars(outcome).items()
    tables = {name: t for name, t in everything if isinstance(t, pd.DataFrame) and len(t)}
    ranges = {name: [each.plain() for each in free] for name, free in outcome.free.items()}
    facts = {"format": record.FORMAT, **outcome.settings, "free": ranges}
    facts |= {"versions": record.versions(), "scenario": outcome.scenario.plain()}
    folder.write_new(out, tables, title.lower(), facts)
    if shown is not None:
        from habitus.results.report import PAGES, Gallery

        pictures = []
        if "measures" in tables or "parameters" in tables:
            pictures.append(Gallery(out).add(outcome.plot(shown=False), title.lower(), "", ""))
        parts = [(name, about, tables[name]) for name, about in shown.items() if name in tables]
        page = PAGES.get_template("tables.html").render(
            title=title, parts=parts, pictures=pictures, settings=outcome.settings
        )
        files.write_text(page, out / "report.html")


@dataclass(repr=False)
class Fit:
    """Architectures fitted to data. The tables are pandas DataFrames.

    Attributes:
        fits: Each subject's likelihood and parameters, and those that sit `on_bound`.
        comparison: Sums over subjects, and the results of random-effects selection.
        regressors: For each step, the chance of the choice, and the plugins' values and errors.
        measures: The scenario's measures, observed and simulated from the fits.
        population: For a hierarchical fit, each parameter's median and its range of one SD.
    """

    fits: pd.DataFrame
    comparison: pd.DataFrame
    regressors: pd.DataFrame
    measures: pd.DataFrame
    population: pd.DataFrame
    scenario: Scenario
    free: dict[str, list[Free]]
    settings: dict[str, Any]

    def plot(self, shown: bool = True) -> "Figure":
        """Plot the observed measures as bars, and the simulated ones as points."""
        from habitus.figures import fits

        if self.measures.empty:
            raise InputError("the scenario has no measures to plot")
        panels = {name: measure.figure for name, measure in self.scenario.measures.items()}
        return fits.observed_and_simulated(self.measures, panels, shown)

    def write(self, out: Path, report: bool = True) -> None:
        """Write the tables to a new folder, and perhaps the page."""
        shown = {
            "comparison": "Lower AIC and BIC are better. The exceedance probability is the chance "
            "that an architecture is the commonest in the population.",
            "population": "Each parameter's median, and its values one SD either side.",
            "fits": "An estimate that sits on a bound may lie beyond it, or not be identified.",
        }
        _write(self, out, "Fit", shown if report else None)

    def __repr__(self) -> str:
        return self.comparison.to_string(index=False, float_format=files.figure_text)


@dataclass(repr=False)
class Recovery:
    """Whether an experiment can tell architectures apart, and measure their parameters.

    Attributes:
        confusion: For data from each architecture, the share of subjects that each one fits best.
        parameters: Each subject's true and fitted values, under the architecture that made it.
        correlations: Between those, for each parameter.
        fits: Every fit, with the architecture that `simulated` the data.
    """

    confusion: pd.DataFrame
    parameters: pd.DataFrame
    correlations: pd.DataFrame
    fits: pd.DataFrame
    scenario: Scenario
    free: dict[str, list[Free]]
    settings: dict[str, Any]

    def plot(self, shown: bool = True) -> "Figure":
        """Plot fitted against true values."""
        from habitus.figures import fits

        return fits.recovered(self.parameters, shown)

    def write(self, out: Path, report: bool = True) -> None:
        """Write the tables to a new folder, and perhaps the page."""
        shown = {
            "confusion": "The share of subjects that each architecture fits best, and its "
            "exceedance probability for the group.",
            "correlations": "Between true and fitted values.",
        }
        _write(self, out, "Recovery", shown if report else None)

    def __repr__(self) -> str:
        return self.confusion.to_string(index=False, float_format=files.figure_text)
