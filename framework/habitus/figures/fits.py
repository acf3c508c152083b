"""Fitted models against the data, and recovered parameters against the true ones."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from habitus.figures import curves, style
from habitus.figures.style import AS_TYPED

MOST_PANELS = 12


def observed_and_simulated(rows: pd.DataFrame, panels: Mapping[str, str], shown: bool) -> Figure:
    """Plot the first source as bars and the others as points. `panels` names each measure's."""
    keys = [key for key in ("group", "phase") if rows[key].nunique() > 1]
    rows = rows.assign(tick=rows[[*keys, "measure"]].agg(", ".join, axis=1))
    parts = list(rows.groupby(rows["measure"].map(panels), sort=False))[:MOST_PANELS]
    sources = list(rows["source"].unique())
    across = min(3, len(parts))
    down = -(-len(parts) // across)
    figure = style.new_figure(max(6, 4 * across), 3.4 * down + 0.4, shown)
    for number, (title, part) in enumerate(parts, 1):
        ax, ticks = figure.add_subplot(down, across, number), list(part["tick"].unique())
        handles = []
        for position, source in enumerate(sources):
            own = part[part["source"] == source].set_index("tick").reindex(ticks)
            x = np.arange(len(ticks)) + (0.7 * position / len(sources) - 0.25) * (len(sources) > 1)
            if position == 0:
                handles.append(ax.bar(np.arange(len(ticks)), own["mean"], 0.8, color="#DDDDDD")[0])
                ax.errorbar(x, own["mean"], own["sem"], color=style.INK, linestyle="none")
            else:
                handles.append(
                    ax.errorbar(x, own["mean"], own["sem"], **curves.dot(position - 1))[0]
                )
        ax.set_xticks(range(len(ticks)), ticks, rotation=20, ha="right", **AS_TYPED)
        ax.set_ylabel(str(title), **AS_TYPED)
        style.tidy(ax)
    style.legend(figure, handles, sources, loc="outside upper center", ncols=min(5, len(sources)))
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
