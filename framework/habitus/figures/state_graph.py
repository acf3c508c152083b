"""A task's state graph, with a subject's choices, values and macros on it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from habitus.figures import overview, style
from habitus.figures.layout import Placement, lay_out
from habitus.figures.overlay import (
    MACRO_COLOURS,
    SUBGOAL,
    Macro,
    Overlay,
    TaskPicture,
    gains_text,
    is_dark,
)
from habitus.figures.paint import Canvas
from habitus.support.errors import InputError, unknown
from habitus.tasks.graph import TaskGraph
from habitus.tasks.spec import TransitionSpec

MOST_STATES, MOST_ARROWS = 40, 100  # with more, labels cannot be read
WIDEST = 1400  # points; shrunk to a page, a wider one cannot be read, so it runs downward
Positions = Mapping[str, Sequence[float]]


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
    lines = (", ".join(conditions), gains_text(edge), "(probe)" * (not edge.learning))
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


class StateGraph(TaskPicture):
    """A task as labelled states and arrows.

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
        own = {name: state.position for name, state in spec.states.items() if state.position}
        self.positions = {str(name): place for name, place in (positions or own).items()}
        is_few = len(self.states) <= MOST_STATES
        self.arrows = (
            _arrows(self.edges, not self.positions)[: MOST_ARROWS + (around is None)]
            if is_few
            else []
        )
        self.fans = list(dict.fromkeys(a.source for a in self.arrows if isinstance(a.source, int)))

    @property
    def is_readable(self) -> bool:
        """Whether every state and arrow can have its label."""
        return len(self.states) <= MOST_STATES and len(self.arrows) <= MOST_ARROWS

    @property
    def inches(self) -> tuple[float, float]:
        """The size of the layout."""
        width, height = np.ptp(self.layout.corners, axis=0) / 72 if self.is_readable else (5, 5)
        return width, height

    @property
    def caption(self) -> str:
        """The dwell time that is not written on the states."""
        dwell = f"Acting takes {self.usual_dwell:g} s, unless a state says otherwise."
        return dwell if self.is_readable else ""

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
        subgoals = self.subgoals(overlay)
        if not self.is_readable:
            return overview.draw(self.task, ax, shown, self.places(), overlay, subgoals)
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
        fills = {overlay.here: "#F0E442"} if overlay.here else {}
        fills |= self.fills(overlay, canvas.ax)
        for number, name in enumerate(self.states):
            fill = fills.get(name, "#F4F4F4")
            ink = "white" if is_dark(fill) else style.INK
            rim = 2.4 if name == self.task.spec.start else 1
            canvas.node(number, self.state_text(name), fill, ink, rim)
        sequences = [macro for macro in overlay.macros if self._path(macro)]
        for position, (macro, colour) in enumerate(zip(sequences, MACRO_COLOURS, strict=False)):
            for number in self._path(macro):
                canvas.highlight(number, colour, max(6, 11 - 2 * position))
        for name in subgoals:
            canvas.ring(self.states.index(name), SUBGOAL["markeredgecolor"])
        self.legend(canvas.ax, self.key(overlay, sequences))
        return style.figure_of(canvas.ax)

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
