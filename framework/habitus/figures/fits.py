"""Fitted models against the data, and recovered parameters against the true ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from habitus.figures import curves, style
from habitus.figures.style import AS_TYPED

MOST_PANELS = 12


def panels(count: int, shown: bool, height: float = 3.3) -> tuple[Figure, list[Axes]]:
    """Return a figure with this many panels, three to a row."""
    across = min(3, count)
    down = -(-count // across)
    figure = style.new_figure(max(6, 3.6 * across), height * down + 0.4, shown)
    return figure, [figure.add_subplot(down, across, number + 1) for number in range(count)]


def _look(position: int, **more: Any) -> dict[str, Any]:
    """Return the look of a source's points. The first is the data."""
    data = {"color": style.INK, "marker": "s", "linestyle": "none"}
    return (curves.dot(position - 1) if position else data) | more


def _with_errors(rows: pd.DataFrame) -> pd.DataFrame:
    """Draw predictive intervals, if there are any, in the place of standard errors."""
    return rows.assign(sem=(rows["high"] - rows["low"]) / 2) if "low" in rows else rows


def _key(figure: Figure, sources: list[str]) -> None:
    handles = [Line2D([], [], **_look(n)) for n in range(len(sources))]
    style.legend(figure, handles, sources, loc="outside upper center", ncols=min(5, len(sources)))


def _bars(ax: Axes, rows: pd.DataFrame, sources: list[str]) -> None:
    ticks = list(rows["tick"].unique())
    for position, source in enumerate(sources):
        own = rows[rows["source"] == source].set_index("tick").reindex(ticks)
        x = np.arange(len(ticks)) + 0.7 * ((position + 0.5) / len(sources) - 0.5)
        if position == 0:
            ax.bar(np.arange(len(ticks)), own["mean"], 0.8, color="#DDDDDD")
        ax.errorbar(x, own["mean"], own["sem"], **_look(position))
    ax.set_xticks(range(len(ticks)), ticks, rotation=20, ha="right", **AS_TYPED)


def _curves(ax: Axes, rows: pd.DataFrame, sources: list[str], bins: Mapping[str, Any]) -> None:
    words, width = curves.unit_of(bins)
    for source, own in rows.sort_values("bin").groupby("source"):
        curves.curve(ax, own, width / 2, {"color": _look(sources.index(str(source)))["color"]})
    ax.set_xlabel(words, **AS_TYPED)


def observed_and_simulated(
    rows: pd.DataFrame, titles: Mapping[str, str], bins: Mapping[str, Any], shown: bool
) -> Figure:
    """Plot the first source against the others: as curves if there are `bins`, or else as bars.

    `titles` names the panel that each measure goes in.
    """
    keys = [key for key in ("group", "phase") if rows[key].nunique() > 1]
    rows = _with_errors(rows).assign(tick=rows[[*keys, "measure"]].agg(", ".join, axis=1))
    sources, whole = list(rows["source"].unique()), rows[~rows["measure"].isin(bins)]
    binned = rows[rows["bin"].notna()] if bins else rows[:0]
    parts = [
        *whole.groupby(whole["measure"].map(titles), sort=False),
        *binned.groupby("tick", sort=False),
    ]
    figure, axes = panels(max(1, min(len(parts), MOST_PANELS)), shown)
    for ax, (title, part) in zip(axes, parts, strict=False):
        if (name := part["measure"].iloc[0]) in bins:
            _curves(ax, part, sources, bins[name])
        else:
            _bars(ax, part, sources)
        ax.set_ylabel(str(title), **AS_TYPED)
        style.tidy(ax)
    if len(parts) > MOST_PANELS:
        figure.supxlabel(
            f"{len(parts) - MOST_PANELS} more panels' numbers are in the table.", size=9
        )
    _key(figure, sources)
    return figure


def quantiles(rows: pd.DataFrame, shown: bool) -> Figure:
    """Plot the first source's quantiles of latency as points, and the others' as lines."""
    keys = [key for key in ("group", "phase", "step") if rows[key].nunique() > 1]
    rows = _with_errors(rows).assign(
        step=rows["step"].map({"first": "first step", "later": "later steps"})
    )
    parts = list(rows.groupby(keys or ["step"], sort=False))[:MOST_PANELS]
    sources, (figure, axes) = list(rows["source"].unique()), panels(len(parts), shown)
    for ax, (names, part) in zip(axes, parts, strict=True):
        for source, own in part.groupby("source", sort=False):
            position = sources.index(str(source))
            look = _look(position, linestyle="-" if position else "none", markersize=4)
            ax.errorbar(own["mean"], own["quantile"], xerr=own["sem"], **look)
        ax.set(xlabel="Latency (s)", ylabel="Share of responses by then", ylim=(0, 1))
        ax.set_title(", ".join(map(str, names)) if keys else "", size=10, **AS_TYPED)
        style.tidy(ax)
    _key(figure, sources)
    return figure


def recovered(pairs: pd.DataFrame, shown: bool) -> Figure:
    """Plot a row of panels for each architecture, and a panel for each parameter."""
    across = pairs.groupby("architecture")["parameter"].nunique().max()
    down = pairs["architecture"].nunique()
    figure = style.new_figure(2 * across + 0.5, 2.2 * down, shown)
    for row, (name, own) in enumerate(pairs.groupby("architecture", sort=False)):
        for column, (parameter, points) in enumerate(own.groupby("parameter", sort=False)):
            ax = figure.add_subplot(down, across, row * across + column + 1)
            ends = points[["true", "fitted"]].to_numpy()
            ax.plot(*[[ends.min(), ends.max()]] * 2, color=style.FAINT, linewidth=0.8)
            ax.scatter(points["true"], points["fitted"], s=12, color=style.COLOURS[0])
            ax.set_xlabel(f"True {parameter}", size=9, **AS_TYPED)
            ax.set_ylabel(f"{name}\nFitted" if column == 0 else "", size=9, **AS_TYPED)
            style.tidy(ax)
    return figure
