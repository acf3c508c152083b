"""The results of a fit and of a recovery, as tables, pictures and a page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from habitus.fitting import selection
from habitus.fitting.model import Free
from habitus.results import files, folder, record
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Shown(NamedTuple):
    """A section of a page: a table's name, a line about it, and figures with names and captions."""

    name: str
    about: str
    figures: Sequence[tuple["Figure", str, str]] = ()
    has_table: bool = True


def _tables(outcome: "Fit | Recovery") -> dict[str, pd.DataFrame]:
    return {name: t for name, t in vars(outcome).items() if isinstance(t, pd.DataFrame) and len(t)}


def _write_tables(outcome: "Fit | Recovery", out: Path, name: str, **words: Any) -> None:
    """Write every table that is not empty, and the settings."""
    ranges = {name: [each.plain() for each in free] for name, free in outcome.free.items()}
    facts = {"format": record.FORMAT, **outcome.settings, **words, "free": ranges}
    facts |= {"versions": record.versions(), "scenario": outcome.scenario.plain()}
    folder.write_new(out, _tables(outcome), name, facts)


def _write_page(
    outcome: "Fit | Recovery", out: Path, title: str, shown: Iterable[Shown], **words: Any
) -> None:
    """Write the sections that have a table, without its columns that are blank."""
    from habitus.results.report import PAGES, Gallery

    gallery, parts, tables = Gallery(out), [], _tables(outcome)
    for each in shown:
        if (table := tables.get(each.name)) is not None:
            pictures = [gallery.add(figure, name, "", text) for figure, name, text in each.figures]
            parts.append((each, table.loc[:, (table != "").any()], pictures))
    page = PAGES.get_template("tables.html").render(
        title=title, parts=parts, settings=outcome.settings, **words
    )
    files.write_text(page, out / "report.html")


@dataclass(repr=False)
class Fit:
    """Architectures fitted to data. The tables are pandas DataFrames.

    Attributes:
        fits: Each subject's likelihood, and its parameters with their 95% intervals.
        comparison: Sums over subjects, and the results of random-effects selection.
        regressors: For each step, the chance of the choice, and the plugins' values and errors.
        measures: The scenario's measures, observed and simulated from the fits.
        latencies: If they were scored, their quantiles likewise.
        population: For a hierarchical fit, each parameter's median and its central 95%.
        read: What was read, and what was skipped and why.
        doubts: Where searches disagreed, or the data leave a parameter open.
        folder: Where it was written.
    """

    fits: pd.DataFrame
    comparison: pd.DataFrame
    regressors: pd.DataFrame
    measures: pd.DataFrame
    latencies: pd.DataFrame
    population: pd.DataFrame
    scenario: Scenario
    free: dict[str, list[Free]]
    settings: dict[str, Any]
    read: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    folder: Path | None = None

    @property
    def verdict(self) -> str:
        """What the comparison shows, in a sentence. It is empty for one architecture."""
        return selection.verdict(self.comparison)

    def plot(self, shown: bool = True) -> "Figure":
        """Plot the observed measures as bars, and the simulated ones as points."""
        from habitus.figures import fits

        if self.measures.empty:
            raise InputError("the scenario has no measures to plot")
        panels = {name: measure.figure for name, measure in self.scenario.measures.items()}
        bins = {
            name: measure.bin.plain()
            for name, measure in self.scenario.measures.items()
            if measure.bin
        }
        return fits.observed_and_simulated(self.measures, panels, bins, shown)

    def plot_latencies(self, shown: bool = True) -> "Figure":
        """Plot the quantiles of the recorded latencies against those of each fitted model."""
        from habitus.figures import fits

        if self.latencies.empty:
            raise InputError("no latencies were scored")
        return fits.quantiles(self.latencies, shown)

    def _checks(self, about: str) -> Iterator[Shown]:
        if len(self.measures):
            yield Shown("measures", about, [(self.plot(shown=False), "fit", "")], has_table=False)
        if len(self.latencies):
            figure = self.plot_latencies(shown=False), "latencies", ""
            yield Shown("latencies", "The same for each subject's quantiles.", [figure], False)

    def _shown(self) -> Iterator[Shown]:
        yield Shown(
            "comparison",
            "The protected exceedance probability is the chance that an architecture is the "
            "commonest in the population, allowing that all may be equally common. Lower AIC, BIC "
            "and held-out nats a choice are better.",
        )
        yield from self._checks(
            "The data, and each model simulated with each subject's estimates. Means over "
            "subjects ± SE."
        )
        yield Shown(
            "population", "Each parameter's median, and the range that holds 95% of subjects."
        )
        yield Shown(
            "fits",
            "Each estimate has a 95% interval, from low to high. One that sits on a bound may lie "
            "beyond it.",
        )

    def _words(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "read": self.read, "doubts": self.doubts}

    def _write_numbers(self, out: Path) -> None:
        _write_tables(self, out, "fit", **self._words())

    def write(self, out: Path, report: bool = True) -> None:
        """Write the tables to a new folder, and perhaps the page."""
        self._write_numbers(out)
        if report:
            _write_page(self, out, "Fit", self._shown(), **self._words())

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

    def _shown(self) -> Iterator[Shown]:
        yield Shown(
            "confusion",
            "The share of subjects that each architecture fits best, and its protected and plain "
            "exceedance probabilities for the group.",
        )
        if len(self.parameters):
            figure = self.plot(shown=False), "recovery", ""
            yield Shown("correlations", "Between true and fitted values.", [figure])

    def write(self, out: Path, report: bool = True) -> None:
        """Write the tables to a new folder, and perhaps the page."""
        _write_tables(self, out, "recovery")
        if report:
            _write_page(self, out, "Recovery", self._shown())

    def __repr__(self) -> str:
        return self.confusion.to_string(index=False, float_format=files.figure_text)
