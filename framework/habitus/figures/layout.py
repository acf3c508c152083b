"""Let Graphviz place boxes, arrows and labels. It never sees a name, only sizes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pygraphviz
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from scipy.spatial import distance

from habitus.figures.routing import Route, Router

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
class Placement:
    """Where everything goes: the nodes' centres and sizes, the arrows, and the outer corners."""

    centres: np.ndarray
    sizes: np.ndarray
    routes: list[Route]
    corners: np.ndarray


def _point(text: str) -> np.ndarray:
    return np.array(text.split(",")[-2:], float)


def _node_size(text: str) -> tuple[float, float]:
    if not text:
        return 10.0, 10.0
    width, height = text_size(text, NODE_FONT)
    height = max(36.0, 1.25 * height + 10)
    return max(height, 1.15 * width + 16), height


def _by_dot(
    sizes: np.ndarray, ends: list[tuple[int, int]], boxes: np.ndarray, direction: str
) -> tuple[np.ndarray, dict[int, Route]]:
    """Return the nodes' centres, and the routes of all arrows but the loops."""
    graph = pygraphviz.AGraph(directed=True, strict=False, rankdir=direction)
    graph.graph_attr.update(nodesep=0.25, ranksep=0.35, nslimit=20)
    for number, (width, height) in enumerate(sizes / 72):
        graph.add_node(number, label="", fixedsize="true", width=width, height=height)
    for number, ((source, target), (width, height)) in enumerate(zip(ends, boxes, strict=True)):
        size = f'WIDTH="{width + 14:.0f}" HEIGHT="{height + 10:.0f}"'
        blank = f'<<TABLE BORDER="0" FIXEDSIZE="TRUE" {size}><TR><TD></TD></TR></TABLE>>'
        graph.add_edge(source, target, key=str(number), label=blank if width else "", arrowsize=0.8)
    graph.layout("dot")
    routes = {}
    for number, (source, target) in enumerate(ends):
        if source != target:
            placed = graph.get_edge(source, target, key=str(number)).attr
            tip, *curve = map(_point, placed["pos"].split())
            routes[number] = Route(
                np.array(curve), tip, _point(placed["lp"]) if placed["lp"] else tip
            )
    return np.array([_point(graph.get_node(n).attr["pos"]) for n in range(len(sizes))]), routes


def lay_out(
    nodes: Sequence[str],
    edges: Sequence[tuple[int, int, str]],
    direction: str = "LR",
    positions: np.ndarray | None = None,
) -> Placement:
    """Lay out nodes with these texts, and edges between them by position, with these labels."""
    sizes, ends = np.array([_node_size(text) for text in nodes]), [edge[:2] for edge in edges]
    boxes = np.array([text_size(text, EDGE_FONT) for *_, text in edges]).reshape(-1, 2)
    routes: dict[int, Route] = {}
    if positions is None:
        centres, routes = _by_dot(sizes, ends, boxes, direction)
    else:  # spread out until the closest two have room for a label between them
        room = sizes.max() + boxes.max(initial=0) + 45
        centres = (
            positions * room / distance.pdist(positions).min(initial=np.ptp(positions) * 2 + 1)
        )
    router, joined = Router(centres, sizes), Counter(map(frozenset, ends))
    for number, route in routes.items():
        router.keep(route, boxes[number])
    for number in sorted(
        set(range(len(ends))) - routes.keys(), key=lambda n: len(set(ends[n])), reverse=True
    ):
        routes[number] = router.add(
            *ends[number], boxes[number], joined[frozenset(ends[number])] == 1
        )
    taken = np.array(router.boxes)
    points = np.concatenate(
        [taken[:, 0] - taken[:, 1] / 2, taken[:, 0] + taken[:, 1] / 2, *router.lines[1:]]
    )
    corners = np.array([points.min(axis=0) - 10, points.max(axis=0) + 10])
    return Placement(centres, sizes, [routes[number] for number in range(len(ends))], corners)
