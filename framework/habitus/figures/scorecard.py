"""The scorecard as a grid, and the curves behind its rows."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from habitus.figures import curves, style
from habitus.figures.style import AS_TYPED

FILLS = {"holds": "#A9D1EC", "fails": "#FAD3B4", "unclear": "#E4E4E4", "not applicable": "#FFFFFF"}
ACROSS = 6


def _cell_text(cell: Mapping[Any, Any]) -> tuple[str, str]:
    if cell["verdict"] == "not applicable":
        return "n/a", ""
    if math.isnan(cell["difference"]):
        return cell["verdict"], "not learned" if "acquired" in cell["reason"] else ""
    detail = f"{cell['difference']:+.2f} ±{cell['high'] - cell['difference']:.2f}"
    if not math.isnan(cell.get("share", math.nan)):
        detail += f"\nin {cell['share']:.0%}"
    return cell["verdict"], detail.replace("-0.00", "0.00").replace("+0.00", "0.00")


def grid(cells: pd.DataFrame, ax: Axes | None, shown: bool) -> Figure:
    """Draw each verdict with its effect and the half-width of its interval."""
    columns, rows = (list(cells[name].unique()) for name in ("architecture", "phenomenon"))
    height = 0.62 if "share" in cells else 0.5
    ax = ax or style.new_figure(3.2 + 0.88 * len(columns), 1 + height * len(rows), shown).subplots()
    for cell in cells.to_dict("records"):
        x, y = columns.index(cell["architecture"]), rows.index(cell["phenomenon"])
        fill = FILLS[cell["verdict"]]
        ax.add_artist(Rectangle((x - 0.48, y - 0.46), 0.96, 0.92, color=fill, lw=0))
        word, detail = _cell_text(cell)
        ink = style.FAINT if word == "n/a" else style.INK
        weight = "bold" if word == "holds" else "normal"
        look: dict[str, Any] = {"ha": "center", "color": ink}
        ax.text(x, y - 0.2 * bool(detail), word, va="center", size=9, weight=weight, **look)
        ax.text(x, y + 0.02, detail, va="top", size=7, linespacing=1, **look)
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    ax.xaxis.tick_top()
    ax.set_xticks(range(len(columns)), columns, rotation=25, ha="left", size=9, **AS_TYPED)
    ax.set_yticks(range(len(rows)), [textwrap.fill(row, 38) for row in rows], size=9, **AS_TYPED)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return style.figure_of(ax)


def _panels(rows: pd.DataFrame) -> Iterator[tuple[Axes, str, pd.DataFrame]]:
    """Yield a small panel for each architecture. The layout is fixed, which is much quicker."""
    parts = list(rows.groupby("architecture", sort=False))
    across = min(ACROSS, len(parts))
    down = -(-len(parts) // across)
    figure = Figure((1 + 1.7 * across, 0.6 + 1.8 * down))
    axes = figure.subplots(down, across, sharey=True, squeeze=False, gridspec_kw={"hspace": 0.65})
    for spare in axes.flat[len(parts) :]:
        spare.remove()
    for ax, (name, part) in zip(axes.flat, parts, strict=False):
        ax.set_title(str(name), size=9, **AS_TYPED)
        style.tidy(ax)
        ax.tick_params(labelsize=8)
        yield ax, str(name), part


def _finish(ax: Axes, handles: list[Line2D], names: list[str], label: str) -> Figure:
    figure = style.figure_of(ax)
    for panel in figure.axes[::ACROSS]:
        panel.set_ylabel(textwrap.fill(label, 22), size=8.5, **AS_TYPED)
    across = 1 if max(map(len, names)) > 30 else 4
    style.legend(figure, handles, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=across)
    return figure


def courses(rows: pd.DataFrame, label: str, bins: Mapping[str, float] | None) -> Figure:
    """Draw a measure in the phases that a row's claims look at."""
    keys = [key for key in ("group", "phase", "measure") if rows[key].nunique() > 1] or ["phase"]
    rows = rows.assign(series=rows[keys].agg(", ".join, axis=1))
    series = list(rows["series"].unique())
    for ax, _, part in _panels(rows):
        for name, line in part.groupby("series", sort=False):
            position = series.index(str(name))
            if bins:
                curves.curve(ax, line, next(iter(bins.values())) / 2, curves.look(position))
            else:
                ax.errorbar(position, line["mean"], line["sem"], **curves.dot(position))
        ax.set_xlabel(curves.AXIS[next(iter(bins))] if bins else "", size=8)
        if not bins:
            ax.set(xticks=[], xlim=(-0.7, len(series) - 0.3))
    look = curves.look if bins else curves.dot
    handles = [Line2D([], [], **look(i)) for i in range(len(series))]
    return _finish(ax, handles, series, label)


def by_rung(rows: pd.DataFrame, cells: pd.DataFrame) -> Figure:
    """Draw each claim's difference against the length of training."""
    claims = list(rows["claim"].unique())
    judged = dict(zip(cells["architecture"], cells["training"], strict=True))
    for ax, name, part in _panels(rows):
        ax.axvline(math.log10(judged[name]), color="#CCCCCC", linewidth=3)
        ax.axhline(0, color=style.FAINT, linewidth=0.6)
        for says, line in part.groupby("claim", sort=False):
            x, look = line["training"].map(math.log10), curves.look(claims.index(str(says)))
            ax.fill_between(x, line["low"], line["high"], color=look["color"], alpha=0.2, lw=0)
            ax.plot(x, line["difference"], marker="o", markersize=3, **look)
        rungs = sorted(set(part["training"]))[::2]
        ax.set_xticks([math.log10(rung) for rung in rungs], [f"{rung:,}" for rung in rungs])
        ax.set_xlabel("Steps of training", size=8)
    handles = [Line2D([], [], **curves.look(i)) for i in range(len(claims))]
    return _finish(ax, handles, claims, "Difference")
