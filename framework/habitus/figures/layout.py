"""Let Graphviz place boxes, arrows and labels. It never sees a name, only sizes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pygraphviz
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

NODE_FONT, EDGE_FONT, SPACING = 11.0, 9.0, 1.2  # all lengths are in points


@cache
def text_size(text: str, font: float) -> tuple[float, float]:
    """Return the width and height that a text takes."""
    lines, properties = text.split("\n"), FontProperties(size=font)
    widths = [
        text_to_path.get_text_width_height_descent(line, properties, False)[0] for line in lines
    ]
    return max(widths), len(lines) * font * SPACING


@dataclass(frozen=True)
class Route:
    """An arrow: the control points of its Bézier curves, its tip, and its label's centre."""

    curve: np.ndarray
    tip: np.ndarray
    label: np.ndarray


@dataclass(frozen=True)
class Layout:
    """Where everything goes: the nodes' centres and sizes, the arrows, and the outer corners."""

    centres: np.ndarray
    sizes: np.ndarray
    routes: list[Route]
    corners: np.ndarray


def _point(text: str) -> np.ndarray:
    return np.array(text.split(",")[-2:], float)


def _node_size(text: str) -> tuple[float, float]:
    width, height = text_size(text, NODE_FONT)
    height = max(36.0, 1.25 * height + 10)
    return max(height, 1.15 * width + 16), height


def lay_out(
    nodes: Sequence[str],
    edges: Sequence[tuple[int, int, str]],
    direction: str = "LR",
    positions: np.ndarray | None = None,
) -> Layout:
    """Lay out nodes with these texts, and edges between them by position, with these labels."""
    graph = pygraphviz.AGraph(directed=True, strict=False, rankdir=direction, splines="true")
    graph.graph_attr.update(nodesep=0.3, ranksep=0.4, nslimit=20, notranslate="true", esep="+8")
    sizes = np.array([_node_size(text) for text in nodes])
    for number, (width, height) in enumerate(sizes):
        graph.add_node(number, label="", fixedsize="true", width=width / 72, height=height / 72)
        if positions is not None:
            graph.get_node(number).attr["pos"] = "{},{}".format(*positions[number])
    for number, (source, target, text) in enumerate(edges):
        width, height = text_size(text, EDGE_FONT)
        size = f'WIDTH="{width + 8:.0f}" HEIGHT="{height + 4:.0f}"'
        blank = f'<<TABLE BORDER="0" FIXEDSIZE="TRUE" {size}><TR><TD></TD></TR></TABLE>>'
        graph.add_edge(source, target, key=str(number), label=blank if text else "", arrowsize=0.8)
    if positions is None:
        graph.layout("dot")
    else:
        graph.layout("neato", args="-n2")
    centres = np.array([_point(graph.get_node(number).attr["pos"]) for number in range(len(nodes))])
    routes, extremes = [], [centres - sizes / 2, centres + sizes / 2]
    for number, (source, target, text) in enumerate(edges):
        placed = graph.get_edge(source, target, key=str(number)).attr
        tip, *curve = map(_point, placed["pos"].split())
        label = _point(placed["lp"]) if text else tip
        routes.append(Route(np.array(curve), tip, label))
        half = np.array(text_size(text, EDGE_FONT)) / 2
        extremes.append(np.array([*curve, label - half, label + half]))
    points = np.concatenate(extremes)
    return Layout(
        centres, sizes, routes, np.array([points.min(axis=0) - 10, points.max(axis=0) + 10])
    )
