"""A recorded signal within trials: aligned to an event, and as a map of trials by time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from habitus.figures import curves, style
from habitus.figures.style import AS_TYPED
from habitus.support.errors import InputError

LONGEST = 200  # steps of a trial


def by_trial(events: pd.DataFrame, signal: str, marks: "pd.Series[bool] | None") -> pd.DataFrame:
    """Number each step by its trial in the run, and by its distance from the trial's first mark.

    Without marks, that is from the trial's start. A trial with no mark is left out.
    """
    keys = events[["subject", "phase", "trial"]]
    trials = (keys != keys.shift()).any(axis=1).cumsum()
    beat = trials.groupby(trials).cumcount()
    if marks is not None:
        beat = beat - beat.where(marks).groupby(trials).transform("first")
    first = trials.groupby(events["subject"]).transform("first")
    steps = keys.assign(trial=trials - first, beat=beat, value=events[signal])
    steps = steps[steps["beat"].abs() < LONGEST].dropna()
    if steps.empty:
        raise InputError(f"no logged trial has both that event and the signal '{signal}'")
    return steps


def _axis(ax: Axes, event: str | None) -> None:
    ax.set_xlabel(f"Steps from {event}" if event else "Step of the trial", **AS_TYPED)
    ax.locator_params(axis="x", integer=True)
    style.tidy(ax)


def heat_map(
    steps: pd.DataFrame, signal: str, event: str | None, ax: Axes | None, shown: bool
) -> Figure:
    """Draw the mean over subjects, with the first trial at the top."""
    ax = ax or style.new_figure(5.5, 4, shown).subplots()
    grid = steps.pivot_table("value", "trial", "beat")
    colours = CenteredNorm(halfrange=float(grid.abs().max().max()) or 1.0)
    rows, columns = (np.arange(steps[key].min(), steps[key].max() + 2) for key in ("trial", "beat"))
    grid = grid.reindex(index=rows[:-1], columns=columns[:-1])  # trials left out stay blank
    cells = ax.pcolormesh(
        columns - 0.5, rows - 0.5, grid, cmap="RdBu_r", norm=colours, rasterized=True
    )
    style.figure_of(ax).colorbar(cells, ax=ax).set_label(signal, **AS_TYPED)
    starts = steps.groupby("phase", observed=True, sort=False)["trial"].min()
    for start in starts.iloc[1:]:
        ax.axhline(start - 0.5, color=style.INK, linewidth=0.6)
    ax.set(ylabel="Trial", ylim=(grid.index.max() + 0.5, grid.index.min() - 0.5))
    _axis(ax, event)
    return style.figure_of(ax)


def aligned(
    steps: pd.DataFrame, signal: str, event: str | None, ax: Axes | None, shown: bool
) -> Figure:
    """Draw the first trial, and the last fifth of each phase, with one standard error."""
    place: dict[str, Any] = (
        {"loc": "best"} if ax else {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    )
    ax = ax or style.new_figure(6.5, 3.2, shown).subplots()
    ends = steps.groupby(["subject", "phase"], observed=True)["trial"]
    first, last = ends.transform("min"), ends.transform("max")
    late = steps[steps["trial"] >= last - (last - first) // 5]
    is_first = steps["trial"] == steps.groupby("subject")["trial"].transform("min")
    parts = [("first trial", steps[is_first])]
    for phase, part in late.groupby("phase", observed=True, sort=False):
        parts.append((f"end of {phase}", part))
    for position, (_, part) in enumerate(parts):
        own = part.groupby(["beat", "subject"])["value"].mean().groupby("beat").agg(["mean", "sem"])
        curves.curve(ax, own.assign(bin=np.array(own.index)), 0, curves.look(position))
    ax.axhline(0, color=style.FAINT, linewidth=0.6)
    handles = [Line2D([], [], **curves.look(i)) for i in range(len(parts))]
    style.legend(ax, handles, [name for name, _ in parts], **place)
    ax.set_ylabel(signal, **AS_TYPED)
    _axis(ax, event)
    return style.figure_of(ax)
