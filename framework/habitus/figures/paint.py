"""Paint a layout on a matplotlib axis. Text and lines scale with it, so labels never collide."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.text import Text

from habitus.figures import style
from habitus.figures.layout import EDGE_FONT, NODE_FONT, SPACING, Placement
from habitus.figures.routing import Route


def _zoom(artist: Any) -> float:
    """Return how many points on the page one point of the layout takes."""
    (left, _), (right, _) = artist.axes.transData.transform([(0, 0), (1, 0)])
    return float(abs(right - left) * 72 / style.figure_of(artist.axes).dpi)


class _Label(Text):
    size = 1.0

    def draw(self, renderer: Any) -> None:
        self.set_fontsize(self.size * _zoom(self))
        super().draw(renderer)


class _Stroke(PathPatch):
    width = 1.0

    def draw(self, renderer: Any) -> None:
        self.set_linewidth(self.width * _zoom(self))
        super().draw(renderer)


class Canvas:
    """An axis that shows one layout.

    Args:
        layout: What it shows.
        ax: Where. Without it, a figure is made in which the layout has its natural size.
        shown: Whether that figure belongs to pyplot.
        margin: Inches to add to that figure's width and height, for legends and titles.
    """

    def __init__(
        self, layout: Placement, ax: Axes | None, shown: bool, margin: tuple[float, float] = (0, 0)
    ) -> None:
        low, high = layout.corners
        if ax is None:
            inches = (high - low) / 72 + 0.1
            inches *= min(1, 40 / inches.max())
            ax = style.new_figure(inches[0] + margin[0], inches[1] + margin[1], shown).subplots()
        self.layout, self.ax = layout, ax
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
        ax.set_axis_off()

    def text(self, place: np.ndarray, text: str, size: float, colour: str) -> None:
        """Write a text, centred."""
        label = _Label(
            place[0], place[1], text, color=colour, ha="center", va="center", **style.AS_TYPED
        )
        label.set(linespacing=SPACING - 0.1, zorder=5, in_layout=False)
        label.size = size
        self.ax.add_artist(label)

    def stroke(self, path: Path, width: float, **look: Any) -> None:
        """Draw a line."""
        patch = _Stroke(path, **{"facecolor": "none", "in_layout": False} | look)
        patch.width = width
        self.ax.add_artist(patch)

    def node(
        self, number: int, text: str, fill: Any = "#F4F4F4", ink: str = style.INK, rim: float = 1
    ) -> None:
        """Draw a node."""
        centre = self.layout.centres[number]
        shape = Ellipse(tuple(centre), *self.layout.sizes[number])
        outline = shape.get_path().transformed(shape.get_patch_transform())
        self.stroke(outline, rim, facecolor=fill, edgecolor=style.INK, zorder=4)
        self.text(centre, text, NODE_FONT, ink)

    def ring(self, number: int, colour: str) -> None:
        """Draw a ring around a node."""
        shape = Ellipse(tuple(self.layout.centres[number]), *self.layout.sizes[number] + 5)
        outline = shape.get_path().transformed(shape.get_patch_transform())
        self.stroke(outline, 3.5, edgecolor=colour, zorder=3, clip_on=False)

    def arrow(self, number: int, text: str, colour: str, width: float = 1.2, **look: Any) -> None:
        """Draw an edge and its label."""
        route = self.layout.routes[number]
        self.stroke(_curve(route), width, edgecolor=colour, zorder=2, **look)
        base = route.curve[-1]
        along = (route.tip - base) / (np.hypot(*(route.tip - base)) or 1)
        across = np.array([-along[1], along[0]]) * (2.4 + 0.7 * width)
        corners = [route.tip, base - along + across, base - along - across]
        self.ax.add_artist(Polygon(corners, color=colour, linewidth=0, zorder=3, in_layout=False))
        if text:
            self.text(route.label, text, EDGE_FONT, style.INK)

    def highlight(self, number: int, colour: str, width: float) -> None:
        """Mark an edge, as a highlighter pen would."""
        route = self.layout.routes[number]
        path = _curve(route)
        assert path.codes is not None
        longer = Path([*route.curve, route.tip], [*np.asarray(path.codes), Path.LINETO])
        self.stroke(longer, width, edgecolor=colour, alpha=0.4, zorder=1, capstyle="round")


def _curve(route: Route) -> Path:
    return Path(route.curve, [Path.MOVETO] + [Path.CURVE4] * (len(route.curve) - 1))
