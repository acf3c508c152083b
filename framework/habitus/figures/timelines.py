"""Runs along a time axis: when macros stood, and which action was taken at each step."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from habitus.figures import style
from habitus.figures.style import AS_TYPED

MOST_ROWS = 40
_CONTROL = {
    "goal_directed": style.COLOURS[0],
    "mixed": style.COLOURS[3],
    "habitual": style.COLOURS[4],
    "control not stated": style.INK,
}


def _frame(
    ax: Axes, names: list[str], starts: Mapping[str, int], first: float, last: float
) -> Figure:
    style.mark_phases(ax, list(starts.items()), first, last)
    ax.set_yticks(range(len(names)), names, **AS_TYPED)
    ax.set(xlim=(first, last), ylim=(max(len(names), 1) - 0.4, -0.6), xlabel="Step of the run")
    style.tidy(ax)
    return style.figure_of(ax)


def macros(
    spans: Mapping[str, list[tuple[int, int]]],
    starts: Mapping[str, int],
    end: int,
    ax: Axes | None,
    shown: bool,
) -> Figure:
    """Draw a bar for each stretch of the run in which a macro stood."""
    names = list(spans)[:MOST_ROWS]
    ax = ax or style.new_figure(8, 1.3 + 0.32 * max(len(names), 1), shown).subplots()
    for row, name in enumerate(names):
        bars = [(start, max(stop - start, end / 1000)) for start, stop in spans[name]]
        ax.broken_barh(bars, (row - 0.3, 0.6), color=style.COLOURS[4])
    if len(names) < len(spans) or not names:
        text = (
            f"{len(spans) - len(names)} later macros are not shown" if names else "No macro formed"
        )
        ax.text(0.01, 0.05, text, transform=ax.transAxes, color=style.FAINT, size=9)
    return _frame(ax, names, starts, 0, end)


def raster(events: pd.DataFrame, ax: Axes | None, shown: bool) -> Figure:
    """Draw a tick for each action, coloured by what was in control, and one for each outcome."""
    actions = list(events["action"].value_counts(sort=False).loc[lambda n: n > 0].index)[:MOST_ROWS]
    outcomes = list(events["outcome"].dropna().unique())[:MOST_ROWS]
    ax = ax or style.new_figure(9, 1.6 + 0.32 * len(actions + outcomes), shown).subplots()
    control = events["control"].astype(object).fillna("control not stated")
    size = {"marker": "|", "s": 150, "linewidths": float(np.clip(300 / len(events), 0.2, 1.5))}
    kinds = [kind for kind in _CONTROL if (control == kind).any()]
    ticks = [(events["action"][control == kind], actions, 0, _CONTROL[kind]) for kind in kinds]
    for names, order, first, colour in [
        *ticks,
        (events["outcome"], outcomes, len(actions), style.COLOURS[2]),
    ]:
        rows = (
            names.astype(object).map({name: first + row for row, name in enumerate(order)}).dropna()
        )
        ax.scatter(rows.index, rows, color=colour, rasterized=len(events) > 2000, **size)  # type: ignore[arg-type]
    handles = [Line2D([], [], color=_CONTROL[kind], linewidth=3) for kind in kinds]
    words = [kind.replace("_", "-") for kind in kinds]
    style.legend(ax, handles, words, loc="upper left", bbox_to_anchor=(1, 1))
    starts = {str(phase): int(age) for age, phase in events["phase"].drop_duplicates().items()}  # type: ignore[call-overload]
    labels = [*map(str, actions), *(f"→ {outcome}" for outcome in outcomes)]
    return _frame(ax, labels, starts, events.index[0] - 0.5, events.index[-1] + 0.5)
