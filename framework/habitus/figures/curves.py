"""A measure's curves, with bands of one standard error."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from habitus.figures import style
from habitus.figures.style import AS_TYPED

AXIS = {"steps": "Step", "trials": "Trial", "seconds": "Time (s)"}
_TIMES = {"deadline": "Deadline (s)", "latency": "Latency (s)"}
_MARKERS = "os^Dv"


def look(position: int) -> dict[str, Any]:
    """Curves often coincide, so each has its own dashes as well as its own colour."""
    colour = style.COLOURS[position % len(style.COLOURS)]
    return {"color": colour, "linestyle": style.DASHES[position % len(style.DASHES)]}


def _names(rows: pd.DataFrame, column: str) -> list[str]:
    return list(rows[column].unique())


def _with_turn(rows: pd.DataFrame) -> pd.DataFrame:
    """Number each group's phases in their order, so that the groups' tests line up."""
    firsts = rows[["group", "phase"]].drop_duplicates()
    return rows.merge(firsts.assign(turn=firsts.groupby("group").cumcount()))


def _title(rows: pd.DataFrame) -> str:
    phases = _names(rows, "phase")
    text = " / ".join(phases[:2]) + (" / …" if len(phases) > 2 else "")
    return text if len(text) < 32 else text.replace(" / ", " /\n", 1)


def curve(ax: Axes, rows: pd.DataFrame, shift: float, look: dict[str, Any]) -> None:
    """Draw one line and its band."""
    x, mean, sem = (rows[name].to_numpy(float) for name in ("bin", "mean", "sem"))
    known = np.isfinite(mean)
    x, mean, sem = x[known] + shift, mean[known], sem[known]
    ax.fill_between(x, mean - sem, mean + sem, color=look["color"], alpha=0.2, linewidth=0)
    ax.plot(x, mean, linewidth=1.6, marker="o" if len(x) < 15 else None, markersize=3.5, **look)


def _lines(
    ax: Axes, rows: pd.DataFrame, series: list[str], bins: Mapping[str, Any], shift: float = 0
) -> None:
    """Draw one phase's curves through the middles of the bins. `high` may cut the last short."""
    ends = np.minimum(rows["bin"] + unit_of(bins)[1], bins.get("high", np.inf))
    for name, line in rows.assign(bin=(rows["bin"] + ends) / 2).groupby("series", sort=False):
        curve(ax, line, shift, look(series.index(str(name))))


def unit_of(bins: Mapping[str, Any]) -> tuple[str, float]:
    """Return the words for the axis, and a bin's width."""
    if "by" in bins:
        return _TIMES.get(bins["by"], bins["by"]), bins["width"]
    unit, width = next(iter(bins.items()))
    return AXIS[unit], width


def _span(rows: pd.DataFrame, bins: Mapping[str, Any]) -> tuple[float, float]:
    """Return where a phase's axis starts and ends."""
    return (
        (bins["low"], bins["high"]) if "by" in bins else (0, rows["bin"].max() + unit_of(bins)[1])
    )


def _end_to_end(ax: Axes, rows: pd.DataFrame, series: list[str], bins: Mapping[str, Any]) -> None:
    """Put the phases side by side. Time runs on through them, but a variable starts afresh."""
    low, high = _span(rows, bins)
    gap = 0.2 * (high - low) if "by" in bins else 0
    start, starts = low, []
    for _, panel in rows.groupby("turn"):
        _lines(ax, panel, series, bins, start - low)
        starts.append((_title(panel).replace("\n", " "), start))
        start += _span(panel, bins)[1] - low + gap
    ax.update_datalim([(low, 0), (start - gap, 0)], updatey=False)  # where the names go
    ax.autoscale_view()
    style.mark_phases(ax, starts, low, start - gap)
    ax.set_xlabel(unit_of(bins)[0], **AS_TYPED)
    if "by" in bins:
        ticks = MaxNLocator(max(2, 8 // len(starts)), steps=[1, 2, 5]).tick_values(low, high)
        inside = [t for t in np.round(ticks, 12) + 0.0 if low <= t <= high]
        labels = [f"{tick:g}".replace("-", "\N{MINUS SIGN}") for tick in inside]
        ax.set_xticks([at - low + t for _, at in starts for t in inside], labels * len(starts))
        ax.set_xlim(low, start - gap)


def _points(ax: Axes, rows: pd.DataFrame, series: list[str]) -> None:
    """Plot a measure that has one value for each phase."""
    phases = _names(rows.sort_values("turn", kind="stable"), "phase")
    for position, phase in enumerate(phases):
        points = rows[rows["phase"] == phase]
        offsets = (np.arange(len(points)) - (len(points) - 1) / 2) * min(0.15, 0.7 / len(points))
        for offset, name, mean, sem in zip(
            offsets, points["series"], points["mean"], points["sem"], strict=True
        ):
            ax.errorbar(position + offset, mean, sem, capsize=3, **dot(series.index(name)))
    slant: dict[str, Any] = {"rotation": 25, "ha": "right"} if sum(map(len, phases)) > 36 else {}
    ax.set_xticks(range(len(phases)), phases, **slant, **AS_TYPED)
    ax.set_xlim(-0.6, len(phases) - 0.4)
    ax.set_xlabel("Phase")


def dot(position: int) -> dict[str, Any]:
    """Return the look of a series of points."""
    return look(position) | {"linestyle": "none", "marker": _MARKERS[position % len(_MARKERS)]}


def plot(
    rows: pd.DataFrame, label: str, bins: Mapping[str, Any] | None, ax: Axes | None, shown: bool
) -> Figure:
    """Plot one measure's rows of the measures table.

    There is a row of panels for each architecture and a column for each phase. With one group,
    or with `ax`, the architectures share their panels.
    """
    rows = _with_turn(rows)
    has_data = rows.groupby(["group", "phase", "measure"])["n"].transform("sum") > 0
    rows = rows[has_data].copy() if has_data.any() else rows
    several = [name for name in ("architecture", "group", "measure") if rows[name].nunique() > 1]
    by_row = several[0] if ax is None and len(several) > 1 else None
    keys = several[bool(by_row) :] or ["group"]
    rows["series"] = [", ".join(names) for names in rows[keys].to_numpy().tolist()]
    series = _names(rows, "series")
    handles = [Line2D([], [], **(look if bins else dot)(i)) for i in range(len(series))]
    if ax is not None:
        if bins:
            _end_to_end(ax, rows, series, bins)
        else:
            _points(ax, rows, series)
        ax.set_ylabel(label, **AS_TYPED)
        style.tidy(ax)
        if len(series) > 1:
            style.legend(ax, handles, series)
        return style.figure_of(ax)

    bands = [band for _, band in rows.groupby(by_row, sort=False)] if by_row else [rows]
    turns = sorted(rows["turn"].unique())
    columns = len(turns) if bins and len(turns) <= 5 else 1
    figure = style.new_figure(max(6.5, 2.4 * columns + 2.2), 2.5 * len(bands) + 0.9, shown)
    grid = figure.subplots(len(bands), columns, sharey=True, sharex="col", squeeze=False)
    for axes, band in zip(grid, bands, strict=True):
        if not bins:
            _points(axes[0], band, series)
        elif columns < len(turns):
            _end_to_end(axes[0], band, series, bins)
        else:
            for panel_ax, turn in zip(axes, turns, strict=True):
                panel, column = band[band["turn"] == turn], rows[rows["turn"] == turn]
                _lines(panel_ax, panel, series, bins)
                words = unit_of(bins)[0] + " in the phase" * ("by" not in bins)
                panel_ax.set_xlabel(words, **AS_TYPED)
                panel_ax.set_xlim(*_span(column, bins))
                panel_ax.locator_params(axis="x", nbins=5)
                if band is bands[0]:
                    panel_ax.set_title(_title(column), fontsize=10, **AS_TYPED)
        heading = f"{band[by_row].iloc[0]}\n" if by_row else ""
        axes[0].set_ylabel(heading + label, fontsize=9.5, **AS_TYPED)
    for panel_ax in grid.flat:
        style.tidy(panel_ax)
        panel_ax.label_outer()
    if len(series) > 1:
        across = max(1, int(figure.get_figwidth() * 11 / (8 + max(map(len, series)))))
        across = -(-len(series) // -(-len(series) // across))
        style.legend(figure, handles, series, loc="outside lower center", ncols=across)
    return figure
