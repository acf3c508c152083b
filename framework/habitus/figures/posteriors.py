"""Effects and subjects' estimates, as posterior means with their intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from habitus.figures import curves, style
from habitus.figures.fits import panels
from habitus.figures.style import AS_TYPED


def effects(rows: pd.DataFrame, shown: bool) -> Figure:
    """Plot a panel for each term, since each has its own unit, and a line for each parameter."""
    parts = list(rows.groupby("term", sort=False))
    figure, axes = panels(len(parts), shown, 0.9 + 0.3 * max(len(part) for _, part in parts))
    for ax, (term, part) in zip(axes, parts, strict=True):
        places = np.arange(len(part))
        ax.axvline(0, color=style.FAINT, linewidth=0.8)
        ax.hlines(places, part["low"], part["high"], color=style.COLOURS[0])
        ax.plot(part["mean"], places, **curves.dot(0))
        ax.set_yticks(places, part["parameter"], **AS_TYPED)
        ax.set(ylim=(len(part) - 0.5, -0.5), xlabel="Effect on the logit")
        ax.set_title(str(term), size=10, **AS_TYPED)
        ax.locator_params("x", nbins=5)
        style.tidy(ax)
    return figure


def subjects(rows: pd.DataFrame, groups: Sequence[str], shown: bool) -> Figure:
    """Plot a panel for each parameter. `groups` has each subject's."""
    parts, names = list(rows.groupby("parameter", sort=False)), sorted(set(groups))
    figure, axes = panels(len(parts), shown, 2.4)
    for ax, (parameter, part) in zip(axes, parts, strict=True):
        part = part.assign(group=groups).sort_values(["group", "mean"])
        for name, own in part.assign(x=1 + np.arange(len(part))).groupby("group"):
            look: dict[str, Any] = curves.dot(names.index(str(name))) | {"markersize": 3}
            ax.vlines(
                own["x"], own["low"], own["high"], color=look["color"], alpha=0.5, linewidth=1
            )
            ax.plot(own["x"], own["mean"], **look)
        ax.set_xlabel("Subject's rank")
        ax.set_ylabel(str(parameter), **AS_TYPED)
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        style.tidy(ax)
    if len(names) > 1:
        handles = [Line2D([], [], **curves.dot(n)) for n in range(len(names))]
        style.legend(figure, handles, names, loc="outside upper center", ncols=min(5, len(names)))
    return figure
