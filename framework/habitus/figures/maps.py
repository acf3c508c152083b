"""A sweep's pictures: an effect along one path, and where claims hold over two."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from habitus.figures import style
from habitus.figures.style import AS_TYPED

MOST_LEVELS, BINS, POINTS_A_CELL = 30, 10, 4
_MARKS = {
    "holds": (style.COLOURS[0], "o"),
    "unclear": (style.FAINT, "."),
    "fails": (style.COLOURS[1], "x"),
}


def _label(path: str) -> str:
    return path.partition(".")[2]


def _title(ax: Axes, claims: pd.DataFrame) -> None:
    text = claims["claim"].iloc[0] if claims["claim"].nunique() == 1 else "All claims at once"
    ax.set_title(
        textwrap.fill(f"{claims['architecture'].iloc[0]}: {text}", 60), size=10, **AS_TYPED
    )


def _levels(values: "pd.Series[Any]", bins: int = BINS) -> tuple["pd.Series[Any]", list[str]]:
    """Number a path's values, or bins of them if there are many, and name each."""
    is_number = values.dtype.kind in "iuf"
    if is_number and values.nunique() > MOST_LEVELS:
        codes = pd.qcut(values, bins, labels=False, duplicates="drop")
        middles = values.groupby(codes).median()
        places = max(0, 1 - int(np.floor(np.log10(np.diff(middles).min(initial=1e9)))))
        return codes, [f"{middle:,.{places}f}" for middle in middles]
    numbers, names = pd.factorize(values, sort=is_number)
    return pd.Series(numbers, values.index), [f"{n:g}" if is_number else str(n) for n in names]


def _line(ax: Axes, rows: pd.DataFrame, path: str, column: str) -> "pd.Series[Any]":
    """Draw a line through a column's means along a path, and return each row's place on it."""
    codes, names = _levels(rows[path])
    x = rows[path] if rows[path].dtype.kind in "iuf" else codes
    if x is codes:
        ax.set_xticks(range(len(names)), names, **AS_TYPED)
    elif x.min() > 0 and x.max() > 10 * x.min() and x.median() < (x.min() + x.max()) / 3:
        ax.set_xscale("log")
    means = rows[column].groupby(codes).mean()
    ax.plot(x.groupby(codes).median(), means, color=style.INK, linewidth=1.2)
    ax.set_xlabel(_label(path), **AS_TYPED)
    style.tidy(ax)
    return x


def along(claims: pd.DataFrame, path: str, ax: Axes | None, shown: bool) -> Figure:
    """Plot each point's effect by its verdict, and a line through their means."""
    ax = ax or style.new_figure(6, 3.4, shown).subplots()
    x = _line(ax, claims, path, "difference")
    if claims[path].is_unique:
        ax.vlines(x, claims["low"], claims["high"], color=style.FAINT, linewidth=0.8)
    present = [verdict for verdict in _MARKS if (claims["verdict"] == verdict).any()]
    size = np.clip(3000 / len(claims), 4, 30)
    look: dict[str, Any] = {"linewidths": 1, "rasterized": len(claims) > 2000, "zorder": 3}
    handles = []
    for verdict in present:
        own, (colour, marker) = claims["verdict"] == verdict, _MARKS[verdict]
        y = claims["difference"][own]
        handles.append(ax.scatter(x[own], y, size, color=colour, marker=marker, **look))
    style.legend(ax, handles, present, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set_ylabel("Difference")
    _title(ax, claims)
    return style.figure_of(ax)


def over(claims: pd.DataFrame, x: str, y: str, ax: Axes | None, shown: bool) -> Figure:
    """Map the share of points where the claims all hold, over any other paths."""
    ax = ax or style.new_figure(6, 4.2, shown).subplots()
    holds = (claims["verdict"] == "holds").groupby(claims["point"]).all()
    points = claims.drop_duplicates("point").set_index("point").assign(mean=holds)
    _cells(ax, points, x, y, "Share of points where it clearly holds", (0, 1))
    _title(ax, claims)
    return style.figure_of(ax)


def measured(
    points: pd.DataFrame, x: str, y: str | None, label: str, ax: Axes | None, shown: bool
) -> Figure:
    """Plot each point's `mean` along one path, or map it over two."""
    ax = ax or style.new_figure(6, 3.4 if y is None else 4.2, shown).subplots()
    if y is None:
        ax.scatter(_line(ax, points, x, "mean"), points["mean"], 8, style.COLOURS[5])
        ax.set_ylabel(label, **AS_TYPED)
    else:
        _cells(ax, points, x, y, label, (None, None))
    return style.figure_of(ax)


def _cells(ax: Axes, points: pd.DataFrame, x: str, y: str, label: str, limits: Any) -> None:
    """Colour a grid by the points' `mean`."""
    bins = int(np.clip(np.sqrt(len(points) / POINTS_A_CELL), 2, BINS))
    (columns, across), (rows, up) = _levels(points[x], bins), _levels(points[y], bins)
    grid = points["mean"].groupby([rows, columns]).mean().unstack().astype(float)
    cells = ax.pcolormesh(grid, cmap="cividis", vmin=limits[0], vmax=limits[1])
    style.figure_of(ax).colorbar(cells, ax=ax).set_label(label, **AS_TYPED)
    for axis, names, path in ((ax.xaxis, across, x), (ax.yaxis, up, y)):
        every = -(-len(names) // 10)
        axis.set_ticks(np.arange(len(names))[::every] + 0.5, names[::every], size=8, **AS_TYPED)
        axis.set_label_text(_label(path), **AS_TYPED)
