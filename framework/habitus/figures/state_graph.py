"""A task's state graph, with a subject's choices, values and macros on it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from habitus.figures import overview, style
from habitus.figures.layout import Placement, lay_out
from habitus.figures.paint import Canvas
from habitus.support.errors import InputError, unknown
from habitus.tasks.graph import TaskGraph, build_task
from habitus.tasks.spec import TransitionSpec

MOST_STATES, MOST_ARROWS = 40, 100  # with more, labels cannot be read
WIDEST = 1400  # points; shrunk to a page, a wider one cannot be read, so it runs downward
MACRO_COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#F0E442")
Macro = tuple[str, Sequence[str]]
Positions = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Overlay:
    """What to show on top of a graph.

    Attributes:
        flow: By state, action and next state, from 0 to 1: the width of the arrow.
        macros: Each one's state and actions or, with no actions, its subgoal.
        values: By state: its colour.
        here: The state that the subject is in.
    """

    flow: Mapping[tuple[str, str, str], float] | None = None
    macros: Sequence[Macro] = field(default_factory=list)
    values: Mapping[str, float] | None = None
    here: str | None = None


@dataclass
class Arrow:
    """Transitions that share an arrow. An end that is a number is a point where chance decides."""

    source: str | int
    target: str | int
    details: str
    edges: list[TransitionSpec] = field(default_factory=list)

    @property
    def actions(self) -> list[str]:
        """The actions that it stands for. One that leaves a point of chance has none."""
        return (
            []
            if isinstance(self.source, int)
            else list(dict.fromkeys(e.action for e in self.edges))
        )

    @property
    def text(self) -> str:
        """Its actions, then its chance and outcomes."""
        names = self.actions if len(self.actions) <= 4 else [self.actions[0], "…", self.actions[-1]]
        return "\n".join(filter(None, (", ".join(names), self.details)))


def _arrows(edges: list[TransitionSpec], may_fan: bool) -> list[Arrow]:
    """Merge parallel transitions. Those that scatter alike over many states share one fan."""
    spreads = defaultdict(list)
    for edge in edges:
        spreads[edge.source, edge.action, edge.ends_trial, _details(edge, False)].append(
            (edge.to, edge.p)
        )
    shared = Counter(tuple(spread) for spread in spreads.values() if len(spread) > 2 and may_fan)
    fans = {spread: number for number, (spread, count) in enumerate(shared.items()) if count > 1}
    arrows: dict[tuple[object, ...], Arrow] = {}
    for edge in edges:
        fan = (
            fans.get(
                tuple(spreads[edge.source, edge.action, edge.ends_trial, _details(edge, False)])
            )
            if fans
            else None
        )
        legs: list[tuple[str | int, str | int, str]] = [
            (edge.source, edge.to, _details(edge, True))
        ]
        if fan is not None:
            legs = [
                (edge.source, fan, _details(edge, False)),
                (fan, edge.to, f"p = {edge.p:.3g}"),
            ]
        for leg in legs:
            arrows.setdefault((*leg, edge.ends_trial), Arrow(*leg)).edges.append(edge)
    return list(arrows.values())


def _details(edge: TransitionSpec, has_chance: bool) -> str:
    """Return what an arrow's label says besides the action."""
    conditions = [f"if {edge.when}"] * bool(edge.when) + [f"p = {edge.p:.3g}"] * (
        has_chance and edge.p < 1
    )
    gains = [name if n == 1 else f"{n:.3g} {name}" for name, n in edge.delivered.items() if n]
    lines = (
        ", ".join(conditions),
        "→ " * bool(gains) + " + ".join(gains),
        "(probe)" * (not edge.learning),
    )
    return "\n".join(filter(None, lines))


def _neighbourhood(task: TaskGraph, centre: str, radius: int) -> list[str]:
    """Return the states within some steps of one, nearest first, as far as can be labelled."""
    if centre not in task.states:
        raise InputError(unknown("state", centre, task.states))
    leads = defaultdict(list)
    for edge in task.spec.transitions:
        leads[edge.source].append(edge.to)
    found, edge_of = {centre: None}, [centre]
    for _ in range(radius):
        edge_of = [to for state in edge_of for to in leads[state] if to not in found]
        edge_of = list(dict.fromkeys(edge_of))[: MOST_STATES - len(found)]
        found |= dict.fromkeys(edge_of)
    return list(found)


class StateGraph:
    """One task, laid out once, so that every overlay has the same shape.

    Args:
        task: The task.
        positions: Where to put each state, in any units. By default, the states' own `position`.
        around: Draw only the states that can be reached from this one.
        radius: In how many steps.
    """

    def __init__(
        self,
        task: TaskGraph,
        positions: Positions | None = None,
        around: str | None = None,
        radius: int = 2,
    ) -> None:
        self.task, spec = task, task.spec
        start = spec.start or ""
        self.states = [start, *(state for state in task.states if state != start)]
        if around is not None:
            self.states = _neighbourhood(task, around, radius)
        shown = set(self.states)
        own = {name: state.position for name, state in spec.states.items() if state.position}
        self.positions = {str(name): place for name, place in (positions or own).items()}
        edges = [e for e in spec.transitions if e.p > 0 and e.source in shown and e.to in shown]
        is_few = len(shown) <= MOST_STATES
        self.arrows = (
            _arrows(edges, not self.positions)[: MOST_ARROWS + (around is None)] if is_few else []
        )
        self.fans = list(dict.fromkeys(a.source for a in self.arrows if isinstance(a.source, int)))

    @property
    def is_readable(self) -> bool:
        """Whether every state and arrow can have its label."""
        return len(self.states) <= MOST_STATES and len(self.arrows) <= MOST_ARROWS

    def seen(self, name: str) -> str:
        """Return the name by which subjects know a state."""
        return self.task.spec.state(name).seen_as or name

    def state_text(self, name: str) -> str:
        """Return a state's name, and whatever sets it apart."""
        spec, lines = self.task.spec, [name]
        if self.seen(name) != name:
            lines.append(f"seen as {self.seen(name)}")
        if cues := spec.state(name).cues:
            lines.append(f"[{' '.join(cues)}]")
        if spec.dwell_of(name) != self.usual_dwell:
            lines.append(f"{spec.dwell_of(name):g} s")
        return "\n".join(lines)

    @cached_property
    def usual_dwell(self) -> float:
        """The commonest dwell time. Only the others are written on their states."""
        return Counter(map(self.task.spec.dwell_of, self.states)).most_common(1)[0][0]

    def places(self) -> np.ndarray | None:
        """Return the user's positions in the order of the states, if there are any."""
        if not self.positions:
            return None
        if missing := [name for name in self.states if name not in self.positions]:
            raise InputError(f"give every state a position, or none; '{missing[0]}' has none")
        try:
            places = np.array([self.positions[name] for name in self.states], float).reshape(
                len(self.states), 2
            )
        except (TypeError, ValueError):
            raise InputError("a position is two numbers") from None
        if not np.isfinite(places).all() or len(np.unique(places, axis=0)) < len(places):
            raise InputError("the states' positions must be finite and all different")
        return places

    @cached_property
    def layout(self) -> Placement:
        """Where everything goes."""
        nodes: list[str | int] = [*self.states, *self.fans]
        texts = [*map(self.state_text, self.states), *[""] * len(self.fans)]
        edges = [(nodes.index(a.source), nodes.index(a.target), a.text) for a in self.arrows]
        across = lay_out(texts, edges, "LR", places := self.places())
        is_too_wide = places is None and np.ptp(across.corners[:, 0]) > WIDEST
        return lay_out(texts, edges, "TB") if is_too_wide else across

    def draw(self, overlay: Overlay, ax: Axes | None = None, shown: bool = True) -> Figure:
        """Draw the graph. One too large to label is drawn as dots and lines."""
        goals = {state for state, actions in overlay.macros if not actions}
        subgoals = [name for name in self.states if self.seen(name) in goals]
        if not self.is_readable:
            return overview.draw(self.task, ax, shown, self.places(), overlay.flow, subgoals)
        margin = 0.9 * bool(overlay.values), 0.22 * len(overlay.macros[:6])
        canvas = Canvas(self.layout, ax, shown, margin)
        actions = list(dict.fromkeys(a.actions[0] for a in self.arrows if len(a.actions) == 1))
        colours = dict(zip(actions, style.COLOURS, strict=False)) if len(actions) <= 7 else {}
        for number, arrow in enumerate(self.arrows):
            colour = (
                colours.get(arrow.actions[0], style.INK) if len(arrow.actions) == 1 else style.FAINT
            )
            width = 1.2
            if overlay.flow is not None:
                flow = sum(overlay.flow.get((e.source, e.action, e.to), 0) for e in arrow.edges)
                width = 0.4 + 3.6 * min(flow, 1)
            dashes = (0, (3, 1.5)) if arrow.edges[0].ends_trial else "solid"
            canvas.arrow(number, arrow.text, colour, width, linestyle=dashes)
        for number in range(len(self.fans)):
            canvas.node(len(self.states) + number, "", style.INK)
        fills = self._fills(canvas, overlay)
        for number, name in enumerate(self.states):
            fill = mpl.colors.to_rgb(fills.get(name, "#F4F4F4"))
            ink = "white" if np.dot(fill, (0.3, 0.59, 0.11)) < 0.55 else style.INK
            rim = 2.4 if name == self.task.spec.start else 1
            canvas.node(number, self.state_text(name), fill, ink, rim)
        self._mark(canvas, overlay.macros, subgoals)
        return style.figure_of(canvas.ax)

    def _fills(self, canvas: Canvas, overlay: Overlay) -> dict[str, str]:
        fills = {overlay.here: "#F0E442"} if overlay.here else {}
        if overlay.values:
            scale = ScalarMappable(
                Normalize(min(overlay.values.values()), max(overlay.values.values())), "cividis"
            )
            bar = canvas.ax.inset_axes((1.02, 0.15, 0.03, 0.7))
            style.figure_of(canvas.ax).colorbar(scale, bar, label="Value").ax.tick_params(
                labelsize=8
            )
            colours = scale.to_rgba(np.array(list(overlay.values.values())))
            fills |= dict(zip(overlay.values, map(mpl.colors.to_hex, colours), strict=True))
        return fills

    def _path(self, macro: Macro) -> set[int]:
        """Return the arrows that a macro may travel."""
        here, found = {name for name in self.states if self.seen(name) == macro[0]}, set[int]()
        for action in macro[1]:
            taken = [
                (number, edge.to)
                for number, arrow in enumerate(self.arrows)
                for edge in arrow.edges
                if edge.source in here and edge.action == action
            ]
            here, found = {to for _, to in taken}, found | {number for number, _ in taken}
        return found

    def _mark(self, canvas: Canvas, macros: Sequence[Macro], subgoals: list[str]) -> None:
        handles, names = [], []
        macros = [macro for macro in macros if self._path(macro)]
        for position, macro in enumerate(macros[: len(MACRO_COLOURS)]):
            for number in self._path(macro):
                canvas.highlight(number, MACRO_COLOURS[position], max(6, 11 - 2 * position))
            handles.append(Line2D([], [], color=MACRO_COLOURS[position], linewidth=8, alpha=0.4))
            names.append(f"macro {macro_name(macro)}")
        if len(macros) > len(names):
            handles.append(Line2D([], [], linestyle="none"))
            names.append(f"and {len(macros) - len(names)} shorter or later macros")
        for name in subgoals:
            canvas.ring(self.states.index(name), overview.SUBGOAL["markeredgecolor"])
        if subgoals:
            handles.append(Line2D([], [], **overview.SUBGOAL))
            names.append("subgoal of an option")
        if names:
            style.legend(canvas.ax, handles, names, loc="upper center", bbox_to_anchor=(0.5, 0.0))


def macro_name(macro: Macro) -> str:
    """Write a macro as papers do."""
    return f"{{{', '.join(macro[1])}}} from {macro[0]}" if len(macro[1]) else f"to {macro[0]}"


def draw(
    task: Any,
    *,
    positions: Positions | None = None,
    around: str | None = None,
    radius: int = 2,
    ax: Axes | None = None,
) -> Figure:
    """Draw a task's state graph.

    Args:
        task: Anything that a scenario takes as a task, such as a networkx graph.
        positions: Where to put each state, in any units. By default, Graphviz decides.
        around: Draw only the states that can be reached from this one.
        radius: In how many steps.
        ax: The matplotlib axis to draw on.
    """
    return StateGraph(build_task(task), positions, around, radius).draw(Overlay(), ax)
