"""A task's state graph, with a subject's traffic and macros on it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from habitus.figures import overview, style
from habitus.figures.layout import Layout, lay_out
from habitus.figures.paint import Canvas
from habitus.tasks.graph import TaskGraph
from habitus.tasks.spec import TransitionSpec

MOST_STATES, MOST_ARROWS = 40, 100  # with more, labels cannot be read
MACRO_COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#F0E442")
Macro = tuple[str, Sequence[str]]


@dataclass(frozen=True)
class Overlay:
    """What to show on top of a graph.

    Attributes:
        flow: By state, action and next state, from 0 to 1: the width of the arrow.
        macros: Each one's state and actions.
    """

    flow: Mapping[tuple[str, str, str], float] | None = None
    macros: Sequence[Macro] = field(default_factory=list)


def _amount(name: str, amount: float) -> str:
    return name if amount == 1 else f"{amount:.3g} {name}"


def _details(edge: TransitionSpec) -> str:
    """Return what an arrow's label says besides the action."""
    conditions = [f"if {edge.when}"] * bool(edge.when) + [f"p = {edge.p:.3g}"] * (edge.p < 1)
    gains = [_amount(name, amount) for name, amount in edge.delivered.items() if amount]
    return "\n".join(filter(None, (", ".join(conditions), "→ " * bool(gains) + " + ".join(gains))))


class StateGraph:
    """One task, laid out once, so that every overlay has the same shape."""

    def __init__(self, task: TaskGraph) -> None:
        self.task = task
        start = task.spec.start or ""
        self.states = [start, *(state for state in task.states if state != start)]
        alike: dict[tuple[object, ...], list[TransitionSpec]] = defaultdict(list)
        for edge in task.spec.transitions:
            if edge.p > 0 and len(alike) <= MOST_ARROWS:
                alike[edge.source, edge.to, edge.ends_trial, _details(edge)].append(edge)
        self.arrows = list(alike.values())

    @property
    def is_readable(self) -> bool:
        """Whether every state and arrow can have its label."""
        return len(self.states) <= MOST_STATES and len(self.arrows) <= MOST_ARROWS

    def state_text(self, name: str) -> str:
        """Return a state's name, and whatever sets it apart."""
        spec, state = self.task.spec, self.task.spec.state(name)
        lines = [name]
        if state.seen_as and state.seen_as != name:
            lines.append(f"seen as {state.seen_as}")
        if state.cues:
            lines.append(f"[{' '.join(state.cues)}]")
        if spec.dwell_of(name) != self.usual_dwell:
            lines.append(f"{spec.dwell_of(name):g} s")
        return "\n".join(lines)

    @cached_property
    def usual_dwell(self) -> float:
        """The commonest dwell time. Only the others are written on their states."""
        dwells = [self.task.spec.dwell_of(name) for name in self.states]
        return max(dict.fromkeys(dwells), key=dwells.count)

    @staticmethod
    def arrow_text(edges: list[TransitionSpec]) -> str:
        """Return an arrow's actions, then its chance and outcomes."""
        actions = list(dict.fromkeys(edge.action for edge in edges))
        names = ", ".join(actions if len(actions) <= 4 else [actions[0], "…", actions[-1]])
        return f"{names}\n{_details(edges[0])}".rstrip("\n")

    @cached_property
    def layout(self) -> Layout:
        """Where everything goes."""
        place = {name: number for number, name in enumerate(self.states)}
        edges = [(place[e[0].source], place[e[0].to], self.arrow_text(e)) for e in self.arrows]
        return lay_out([self.state_text(name) for name in self.states], edges)

    def draw(self, overlay: Overlay, ax: Axes | None, shown: bool) -> Figure:
        """Draw the graph. One too large to label is drawn as dots and lines."""
        if not self.is_readable:
            return overview.draw(self.task, ax, shown)
        canvas = Canvas(self.layout, ax, shown, margin=(0, 0.25 * len(overlay.macros[:8])))
        actions = list(dict.fromkeys(edges[0].action for edges in self.arrows))
        colours = dict(zip(actions, style.COLOURS, strict=False)) if len(actions) <= 7 else {}
        for number, edges in enumerate(self.arrows):
            colour = colours.get(edges[0].action, style.INK) if len(edges) == 1 else style.FAINT
            width = 1.2
            if overlay.flow is not None:
                flow = sum(overlay.flow.get((e.source, e.action, e.to), 0) for e in edges)
                width = 0.4 + 4 * min(flow, 1)
            dashes = (0, (3, 1.5)) if edges[0].ends_trial else "solid"
            canvas.arrow(number, self.arrow_text(edges), colour, width, linestyle=dashes)
        for number, name in enumerate(self.states):
            canvas.node(number, self.state_text(name), rim=2.4 if number == 0 else 1)
        self._mark(canvas, overlay.macros)
        return style.figure_of(canvas.ax)

    def _path(self, macro: Macro) -> set[int]:
        """Return the arrows that a macro may travel."""
        spec, found = self.task.spec, set[int]()
        here = {name for name in self.states if (spec.state(name).seen_as or name) == macro[0]}
        for action in macro[1]:
            taken = {
                number
                for number, edges in enumerate(self.arrows)
                if edges[0].source in here and any(edge.action == action for edge in edges)
            }
            here, found = {self.arrows[number][0].to for number in taken}, found | taken
        return found

    def _mark(self, canvas: Canvas, macros: Sequence[Macro]) -> None:
        handles, names = [], []
        for position, macro in enumerate(macros[: len(MACRO_COLOURS)]):
            for number in self._path(macro):
                canvas.highlight(number, MACRO_COLOURS[position], max(7, 13 - 2 * position))
            handles.append(Line2D([], [], color=MACRO_COLOURS[position], linewidth=8, alpha=0.4))
            names.append(f"macro {{{', '.join(macro[1])}}} from {macro[0]}")
        if len(macros) > len(names):
            handles.append(Line2D([], [], linestyle="none"))
            names.append(f"and {len(macros) - len(names)} shorter or later macros")
        if names:
            style.legend(canvas.ax, handles, names, loc="upper center", bbox_to_anchor=(0.5, 0.0))
