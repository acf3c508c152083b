"""A grid task as a maze. The axis is in the units of the states' positions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Affine2D

from habitus.figures import style
from habitus.figures.floor_plan import Cell, FloorPlan
from habitus.figures.layout import Placement, text_size
from habitus.figures.overlay import (
    MACRO_COLOURS,
    SUBGOAL,
    Flow,
    Key,
    Macro,
    Overlay,
    TaskPicture,
    is_dark,
)
from habitus.figures.paint import Canvas
from habitus.support.errors import InputError, unknown
from habitus.tasks.graph import TaskGraph

WALL, FLOOR, SEAM, SUBJECT = "#4A4A4A", "#FFFFFF", "#00000022", "#D55E00"
LANDMARK_COLOURS = ("#E69F00", "#009E73", "#56B4E9", "#CC79A7")
RIM = 0.25  # the outer wall's thickness, in cells
MOST_NAMED, MOST_SHAPES = 30, 2500  # past these, cells lose their names, and become pixels
LEAST_FLOW = 0.02
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
_ARROW = np.array(
    [(0, 0.07), (0.5, 0.07), (0.5, 0.27), (1, 0), (0.5, -0.27), (0.5, -0.07), (0, -0.07)]
)
_DOT = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(7) * 2 * np.pi / 7])
_SHAPES = {
    "s": Path(np.vstack([_SQUARE, _SQUARE[:1]]) * 2, closed=True),
    "o": Path.unit_circle(),
    "*": Path.unit_regular_star(5, 0.45),
    "X": Path.unit_regular_star(4, 0.4).transformed(Affine2D().rotate_deg(45)),
}


class Grid(TaskPicture):
    """A task as square cells and walls.

    Args:
        task: A task with `grid`.
        around: Draw only the cells near this state.
        radius: How many, each way.
    """

    is_map = True
    key_inches = 4.4, 1.3
    colour_map = ListedColormap(mpl.colormaps["YlGnBu"](np.linspace(0, 0.8, 256)))  # unlike walls

    def __init__(self, task: TaskGraph, around: str | None = None, radius: int = 2) -> None:
        self.task, self.plan = task, FloorPlan(task)
        floor = np.array(sorted(self.plan.floor))
        self.low, self.high = floor.min(axis=0), floor.max(axis=0)
        self.corners = np.array([self.low - 0.5 - RIM, self.high + 0.5 + RIM])
        if around is not None:
            if around not in self.plan.cells:
                raise InputError(unknown("state", around, self.plan.cells))
            centre, radius = np.array(self.plan.cells[around]), max(radius, 0)
            self.corners = self.corners.clip(centre - radius - 0.75, centre + radius + 0.75)
            self.low, self.high = np.clip([self.low, self.high], centre - radius, centre + radius)
        (left, bottom), (right, top) = self.corners + np.array([[-0.5], [0.5]])
        self.floor = [(x, y) for x, y in floor.tolist() if left < x < right and bottom < y < top]
        (left, bottom), (right, top) = self.low.tolist(), self.high.tolist()
        self._inside = {(x, y) for x, y in self.floor if left <= x <= right and bottom <= y <= top}
        self.states = [name for name, cell in self.plan.cells.items() if cell in self._inside]
        self.side = int((self.high - self.low).max()) + 1
        self.boost = max(1, self.side / 35)  # so that the marks of single cells can be found

    @property
    def is_readable(self) -> bool:
        """Always, since a cell needs no label."""
        return True

    @property
    def inches(self) -> tuple[float, float]:
        """Cells get smaller as there are more of them."""
        extent = np.ptp(self.corners, axis=0)
        width, height = extent * min(0.75, min(3 + 0.11 * self.side, 11) / extent.max())
        return width + 0.3, height

    @property
    def caption(self) -> str:
        """Say what the dark cells are."""
        return "Dark cells are walls, or cannot be reached."

    def sequence_text(self, macro: Macro) -> str:
        """Its path shows its actions."""
        return f"{len(macro[1])} actions from {macro[0]}"

    def draw(self, overlay: Overlay, ax: Axes | None = None, shown: bool = True) -> Figure:
        """Draw the maze."""
        if ax is None:
            width, height = self.inches
            width = max(width + 1.0 * bool(overlay.values), self.key_inches[0])
            ax = style.new_figure(width, height + self.key_inches[1], shown).subplots()
        canvas = self._canvas(ax)
        fills = self.fills(overlay, ax)
        self._floor(canvas, fills)
        key = self._landmarks(canvas)
        if overlay.flow is None:
            self._names(canvas, fills)
        elif overlay.flow:
            self._flow(ax, overlay.flow, fills)
            look: dict[str, Any] = {"marker": r"$\rightarrow$", "markersize": 11}
            key.append((Line2D([], [], color=style.INK, linestyle="none", **look), overlay.arrows))
        if overlay.here in self.states:
            look = {"facecolor": SUBJECT, "edgecolor": "white", "zorder": 4}
            look["aside"] = 0.28 * bool(overlay.flow)  # clear of the arrows
            here = self._mark(canvas, [self.plan.cells[overlay.here]], "o", 0.17, 0.03, **look)
            key.append((here, "the subject"))
        rings = [self.plan.cells[name] for name in self.subgoals(overlay)]
        self._mark(canvas, rings, "o", 0.44, 0.11, edgecolor=SUBGOAL["markeredgecolor"])
        key += self.key(overlay, self._sequences(canvas, overlay.macros))
        self.legend(ax, key, 2)
        return style.figure_of(ax)

    def draw_links(self, links: Iterable[tuple[str, str, float]], ax: Axes) -> None:
        """Draw an arrow from each state to those that can follow, sized by the greatest chance."""
        self.draw(Overlay(flow={}), ax)
        cells, best = self.plan.cells, defaultdict[tuple[Cell, Cell], float](float)
        for state, to, chance in links:
            if state != to and state in cells and to in cells:
                best[cells[state], cells[to]] = max(best[cells[state], cells[to]], chance)
        ends, chances = np.array(list(best), float).reshape(-1, 2, 2), np.array([*best.values()])
        along = ends[:, 1] - ends[:, 0]
        lengths = np.hypot(*along.T)
        units, sizes = along / lengths[:, None], 0.42 * np.sqrt(chances)
        self._shapes(ax, _arrows(ends[:, 0], units, sizes), facecolors=style.COLOURS[0], zorder=3)

    def _canvas(self, ax: Axes) -> Canvas:
        """Number the columns and rows. Rows that run down from 0 lose their minus signs."""
        canvas = Canvas(Placement(np.zeros(0), np.zeros(0), [], self.corners), ax, False)
        ax.set_axis_on()
        ax.set_facecolor(WALL)
        ax.grid(False)
        ax.spines[:].set_visible(False)
        ax.xaxis.tick_top()
        ax.tick_params(length=0, labelsize=7, labelcolor="#666666", pad=2 if self.boost == 1 else 7)
        signs = 1, -1 if max(y for _, y in self.plan.floor) <= 0 else 1
        for axis, sign, size in zip((ax.xaxis, ax.yaxis), signs, self.high - self.low, strict=True):
            bins = int(np.ceil(13 * (size + 1.5) / (self.side + 0.5)))
            axis.set_major_locator(MaxNLocator(bins, steps=[1, 5], integer=True, min_n_ticks=1))
            axis.set_major_formatter(FuncFormatter(lambda v, _, s=sign: str(round(s * v))))
        return canvas

    def _shapes(self, ax: Axes, corners: Any, **look: Any) -> None:
        shapes = PolyCollection(corners, linewidths=look.pop("linewidths", 0), **look)
        shapes.set(rasterized=len(self.floor) > MOST_SHAPES, in_layout=False)
        ax.add_collection(shapes, autolim=False)

    def _floor(self, canvas: Canvas, fills: Mapping[str, str]) -> None:
        """Lay the floor on the walls, and put thin walls on it."""
        cells = self.plan.cells
        by_cell = {cells[name]: colour for name, colour in fills.items()}
        colours = [by_cell.get(cell, FLOOR) for cell in self.floor]
        squares = np.array(self.floor)[:, None] + _SQUARE
        self._shapes(canvas.ax, squares, facecolors=colours, antialiaseds=False, zorder=0.5)
        if len(self.floor) <= MOST_SHAPES:
            self._shapes(canvas.ax, squares, facecolors="none", edgecolors=SEAM, linewidths=0.4)
        if self.plan.partitions:
            pairs = np.array(self.plan.partitions)
            middles, across = pairs.mean(axis=1), (pairs[:, 1] - pairs[:, 0])[:, ::-1] / 2
            lines = map(Path, np.stack([middles - across, middles + across], axis=1))
            walls = Path.make_compound_path(*lines)
            canvas.stroke(walls, 0.1, edgecolor=WALL, capstyle="projecting", zorder=2)

    def _names(self, canvas: Canvas, fills: Mapping[str, str]) -> None:
        for name in self.states if len(self.states) <= MOST_NAMED and self.side <= 10 else ():
            size = min(0.16, 0.75 * 10 / max(text_size(name, 10)[0], 1))
            ink = "white" if is_dark(fills.get(name, FLOOR)) else "#666666"
            canvas.text(np.add(self.plan.cells[name], (0, -0.29)), name, size, ink)

    def _mark(
        self,
        canvas: Canvas,
        cells: Sequence[Cell],
        shape: str,
        radius: float,
        rim: float,
        aside: float = 0.0,
        **look: Any,
    ) -> Line2D:
        """Put a shape in some cells, and return it for the key."""
        boost, unit = self.boost if len(cells) <= 12 else 1, _SHAPES[shape]
        outline = np.asarray(unit.vertices) * radius * boost + aside
        if paths := [Path(outline + cell, unit.codes) for cell in cells if cell in self._inside]:
            look = {"zorder": 2.5, "clip_on": boost == 1} | look
            canvas.stroke(Path.make_compound_path(*paths), rim * boost, **look)
        colours = {"mfc": look.get("facecolor", "none"), "mec": look["edgecolor"]}
        size = 12 if shape == "*" else 9
        return Line2D([], [], marker=shape, ms=size, mew=0.3 + 17 * rim, ls="none", **colours)

    def _landmarks(self, canvas: Canvas) -> Key:
        """Mark the start with a heavy rim, goals with stars, and other ends with crosses."""
        key: Key = []
        if self._inside.intersection(self.plan.starts):
            rim = self._mark(canvas, self.plan.starts, "s", 0.45, 0.09, edgecolor="#009E73")
            key.append((rim, "start"))
        kinds: dict[tuple[str, bool], list[Cell]] = defaultdict(list)
        for (text, is_goal), cells in self.plan.landmarks.items():
            if self._inside.intersection(cells):
                is_named = sum(is_goal == each for _, each in kinds) < len(LANDMARK_COLOURS) - 1
                kinds[text if is_named else "other outcomes", is_goal] += cells
        colours = {True: iter(LANDMARK_COLOURS), False: iter((WALL, *LANDMARK_COLOURS))}
        for (text, is_goal), cells in kinds.items():
            look: dict[str, Any] = {"facecolor": next(colours[is_goal]), "edgecolor": style.INK}
            key.append(
                (self._mark(canvas, cells, "*" if is_goal else "X", 0.42, 0.02, **look), text)
            )
        return key

    def _flow(self, ax: Axes, flow: Flow, fills: Mapping[str, str]) -> None:
        """Point an arrow the way of each action, or draw a dot for one that goes nowhere."""
        shares, shown = defaultdict[tuple[str, str], float](float), set(self.states)
        for (state, action, _), share in flow.items():
            if state in shown:
                shares[state, action] += share
        most = max([1.0, *shares.values()])
        taken = [pair for pair, share in shares.items() if share >= LEAST_FLOW * most]
        centres = np.array([self.plan.cells[state] for state, _ in taken], float).reshape(-1, 2)
        units = np.array([self.plan.directions[action] for _, action in taken]).reshape(-1, 2)
        shares_of = np.array([shares[pair] for pair in taken]) / most
        # The more an action prevails, the further back its arrow starts, so as to fill the cell.
        back = 0.38 * np.clip(2 * shares_of - 1, 0, 1)
        sizes = 0.44 * np.sqrt(np.minimum(2 * shares_of, 1)) + 0.85 * back
        shapes = _arrows(centres - units * back[:, None], units, sizes)
        stays = ~units.any(axis=1)
        shapes[stays] = centres[stays, None] + _DOT * 0.15 * np.sqrt(shares_of[stays, None, None])
        dark = {colour for colour in set(fills.values()) if is_dark(colour)}
        inks = ["white" if fills.get(state) in dark else style.INK for state, _ in taken]
        faded = to_rgba_array(inks, np.clip(0.15 + 1.5 * shares_of, 0, 1))
        self._shapes(ax, shapes, facecolors=faded, zorder=3)

    def _sequences(self, canvas: Canvas, macros: Sequence[Macro]) -> list[Macro]:
        """Draw the first few sequences as paths from a dot, and return all that start in view."""
        named = defaultdict(list)
        for name in self.states if macros else ():
            named[self.seen(name)].append(name)
        sequences = [macro for macro in macros if len(macro[1]) and macro[0] in named]
        for number, (macro, colour) in enumerate(zip(sequences, MACRO_COLOURS, strict=False)):
            aside = 0.12 * (0, 1, -1, 2, -2)[number]  # so that paths over the same cells all show
            look = {"edgecolor": colour, "capstyle": "round", "joinstyle": "round", "zorder": 2}
            for state in named[macro[0]]:
                cells = np.array(self.plan.path(state, macro[1])) + aside
                canvas.stroke(Path(cells), 0.16 * self.boost, alpha=0.7, **look)
                dot = Path.circle(tuple(cells[0]), 0.17 * self.boost)
                canvas.stroke(dot, 0, facecolor=colour, **look)
        return sequences


def _arrows(tails: np.ndarray, units: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the corners of arrows."""
    across = units[:, ::-1] * (-1, 1)
    shapes = _ARROW[:, :1] * units[:, None] + _ARROW[:, 1:] * across[:, None]
    return np.asarray(tails[:, None] + shapes * lengths[:, None, None])
