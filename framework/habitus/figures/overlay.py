"""What can be shown on a task, and what every way of drawing a task has in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize, to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from habitus.figures import style
from habitus.tasks.graph import TaskGraph
from habitus.tasks.spec import TransitionSpec

MACRO_COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#F0E442")
SUBGOAL: dict[str, Any] = {"marker": "o", "markersize": 13, "linestyle": "none"}
SUBGOAL |= {"markerfacecolor": "none", "markeredgecolor": "#CC79A7", "markeredgewidth": 2.5}
REGION, CAN_START = "#EFCBDF", "it can start here"
Macro = tuple[str, Sequence[str]]
Flow = Mapping[tuple[str, str, str], float]
Key = list[tuple[Artist, str]]


@dataclass(frozen=True)
class Overlay:
    """What to show on top of a task.

    Attributes:
        flow: By state, action and next state, from 0 to 1: the size of the arrow.
        macros: Each one's state and actions or, with no actions, its subgoal.
        values: By state: its colour.
        here: The state that the subject is in.
        region: The states in which an option can start.
        arrows: What `flow` stands for, in a few words.
        values_are: The same for `values`.
    """

    flow: Flow | None = None
    macros: Sequence[Macro] = field(default_factory=list)
    values: Mapping[str, float] | None = None
    here: str | None = None
    region: Collection[str] = ()
    arrows: str = ""
    values_are: str = "Value"


def macro_name(macro: Macro) -> str:
    """Write a macro as papers do."""
    return f"{{{', '.join(macro[1])}}} from {macro[0]}" if len(macro[1]) else f"to {macro[0]}"


def gains_text(edge: TransitionSpec) -> str:
    """Write what a transition delivers."""
    gains = [name if n == 1 else f"{n:.3g} {name}" for name, n in edge.delivered.items() if n]
    return "→ " * bool(gains) + " + ".join(gains)


def is_dark(colour: str) -> bool:
    """Tell whether what is drawn on a colour should be white."""
    red, green, blue = to_rgb(colour)
    return 0.3 * red + 0.59 * green + 0.11 * blue < 0.55


class TaskPicture(ABC):
    """One task, laid out once, so that every overlay has the same shape.

    Attributes:
        states: The states that are drawn.
        is_map: Whether they are places, among which a subject can be shown.
        key_inches: The width and height to keep free for the key.
    """

    task: TaskGraph
    states: list[str]
    is_map: ClassVar[bool] = False
    key_inches: ClassVar[tuple[float, float]] = 3.2, 0.8
    colour_map: ClassVar[Colormap | str] = "cividis"

    @abstractmethod
    def draw(self, overlay: Overlay, ax: Axes | None = None, shown: bool = True) -> Figure:
        """Draw the task with an overlay."""

    @property
    @abstractmethod
    def is_readable(self) -> bool:
        """Whether single states can be told apart."""

    @property
    @abstractmethod
    def inches(self) -> tuple[float, float]:
        """Its natural width and height, without a key."""

    @property
    @abstractmethod
    def caption(self) -> str:
        """What a reader needs to know that the picture does not say."""

    @property
    def panel_inches(self) -> tuple[float, float]:
        """Its width and height as one of several, with a title and a key."""
        width, height = self.inches
        shrink = min(1, 7 / width)
        return max(self.key_inches[0], width * shrink), height * shrink + self.key_inches[1] + 0.5

    def panels(self, count: int, most_across: int, shown: bool) -> list[Axes]:
        """Return the axes of a new figure, for some copies of this picture."""
        rows = math.ceil(count / most_across)
        columns, (width, height) = math.ceil(count / rows), self.panel_inches
        figure = style.new_figure(columns * width, rows * height, shown)
        return [figure.add_subplot(rows, columns, number + 1) for number in range(count)]

    @cached_property
    def edges(self) -> list[TransitionSpec]:
        """The transitions that can happen between the states that are drawn."""
        shown, edges = set(self.states), self.task.spec.transitions
        return [e for e in edges if e.p > 0 and e.source in shown and e.to in shown]

    def seen(self, name: str) -> str:
        """Return the name by which subjects know a state."""
        return self.task.spec.state(name).seen_as or name

    def subgoals(self, overlay: Overlay) -> list[str]:
        """Return the states to ring."""
        goals = {state for state, actions in overlay.macros if not actions}
        return [name for name in self.states if self.seen(name) in goals] if goals else []

    def flow_of(self, policy: Mapping[str, Mapping[str, float]]) -> Flow:
        """Share out each action's chance, in each state, among the action's results."""
        flow: dict[tuple[str, str, str], float] = {}
        for edge in self.task.spec.transitions:
            if chance := policy.get(edge.source, {}).get(edge.action):
                key = edge.source, edge.action, edge.to
                flow[key] = flow.get(key, 0.0) + chance * edge.p
        return flow

    def fills(self, overlay: Overlay, ax: Axes) -> dict[str, str]:
        """Return the colours of the states that have one. Values also get a colour bar."""
        fills = dict.fromkeys(overlay.region, REGION)
        values = {name: v for name, v in (overlay.values or {}).items() if math.isfinite(v)}
        if values:
            low, high = min(values.values()), max(values.values())
            scale = ScalarMappable(Normalize(low, high if high > low else low + 1), self.colour_map)
            bar = ax.inset_axes((1.03, 0.15, 0.03, 0.7))
            style.figure_of(ax).colorbar(scale, bar, label=overlay.values_are).ax.tick_params(
                labelsize=8
            )
            colours = scale.to_rgba(np.array(list(values.values())))
            fills |= dict(zip(values, map(to_hex, colours), strict=True))
        return fills

    def sequence_text(self, macro: Macro) -> str:
        """Name a sequence in the key."""
        return f"macro {macro_name(macro)}"

    def key(self, overlay: Overlay, sequences: Sequence[Macro]) -> Key:
        """Explain the marks of macros. The first sequences have `MACRO_COLOURS`."""
        key: Key = [
            (Line2D([], [], color=colour, linewidth=8, alpha=0.5), self.sequence_text(macro))
            for macro, colour in zip(sequences, MACRO_COLOURS, strict=False)
        ]
        if more := len(sequences) - len(key):
            key.append((Line2D([], [], linestyle="none"), f"and {more} shorter or later macros"))
        if self.subgoals(overlay):
            key.append((Line2D([], [], **SUBGOAL), "subgoal of an option"))
        if overlay.region:
            key.append((Patch(color=REGION), CAN_START))
        return key

    def legend(self, ax: Axes, key: Key, columns: int = 1) -> None:
        """Put a key under the picture."""
        if key:
            below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0.0), "columnspacing": 1.0}
            handles, names = zip(*key, strict=True)
            style.legend(ax, handles, names, ncols=columns, **below)
