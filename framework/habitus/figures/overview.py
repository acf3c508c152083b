"""A graph too large to label, as dots and lines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from habitus.figures import style
from habitus.figures.overlay import CAN_START, REGION, SUBGOAL, Overlay
from habitus.tasks.graph import TaskGraph

PIVOTS, MOST_LINES = 30, 60_000


def _places(count: int, ends: np.ndarray) -> np.ndarray:
    """Place states by their distances to a few far-apart ones (Brandes & Pich's pivot MDS)."""
    links = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), shape=(count, count))
    rows, nearest = [], np.full(count, np.inf)
    for _ in range(PIVOTS):
        row = shortest_path(links, directed=False, unweighted=True, indices=int(nearest.argmax()))
        rows.append(np.where(np.isinf(row), row[np.isfinite(row)].max() + 2, row))
        nearest = np.minimum(nearest, row)
    squares = np.array(rows) ** 2
    centred = squares - squares.mean(0) - squares.mean(1, keepdims=True) + squares.mean()
    _, vectors = np.linalg.eigh(centred @ centred.T)
    places = centred.T @ vectors[:, :-3:-1]
    return np.asarray(places / np.maximum(places.std(axis=0), 1e-9))


def draw(
    task: TaskGraph,
    ax: Axes | None,
    shown: bool,
    places: np.ndarray | None,
    overlay: Overlay,
    subgoals: Sequence[str] = (),
) -> Figure:
    """Draw the graph's shape, its start, where outcomes come from, and any subgoals."""
    number = {name: position for position, name in enumerate(task.states)}
    edges = task.spec.transitions
    ends = np.array([(number[edge.source], number[edge.to]) for edge in edges])
    if places is None:
        places = _places(len(number), ends)
    else:  # they come with the start first
        start = number[task.spec.start or ""]
        places = np.insert(places[1:], start, places[0], axis=0)
    ax = ax or style.new_figure(7, 7, shown).subplots()
    some = ends[:: -(-len(ends) // MOST_LINES)]
    faint = float(np.clip(20 / np.sqrt(len(some)), 0.05, 0.7))
    lines = LineCollection(list(places[some]), colors=style.FAINT, linewidths=0.5, alpha=faint)
    ax.add_collection(lines).set_rasterized(True)
    taken = {(number[a], number[b]): share for (a, _, b), share in (overlay.flow or {}).items()}
    if taken:
        widths = 0.3 + 1.7 * np.array(list(taken.values()))
        ax.add_collection(
            LineCollection(list(places[list(taken)]), colors=style.COLOURS[1], linewidths=widths)
        )
    area = float(np.clip(3000 / len(number), 0.5, 30))
    paying = sorted({number[edge.source] for edge in edges if edge.outcome})
    marks = {
        f"{len(number):,} states, {len(edges):,} transitions": (places, style.COLOURS[0], area),
        "can deliver an outcome": (places[paying], style.COLOURS[4], 2 * area),
        "start": (places[[number[task.spec.start or ""]]], style.INK, 40.0),
    }
    if overlay.region:
        marks[CAN_START] = places[[number[name] for name in overlay.region]], REGION, 2 * area
    for spots, colour, size in marks.values():
        ax.scatter(
            spots[:, 0], spots[:, 1], s=size, color=colour, linewidths=0, rasterized=True, zorder=3
        )
    keys: list[Any] = [ax.scatter([], [], s=30, color=colour) for _, colour, _ in marks.values()]
    names = list(marks)
    if subgoals:
        keys += ax.plot(*places[[number[name] for name in subgoals]].T, zorder=4, **SUBGOAL)
        names.append("subgoal of an option")
    columns = 2 if subgoals else 3
    style.legend(ax, keys, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns)
    ax.set_axis_off()
    return style.figure_of(ax)
