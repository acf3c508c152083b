"""Route the arrows that Graphviz does badly: loops, and any between nodes that users place."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

HEAD = 8.0  # the length of an arrow's head


@dataclass(frozen=True)
class Route:
    """An arrow: the control points of its Bézier curves, its tip, and its label's centre."""

    curve: np.ndarray
    tip: np.ndarray
    label: np.ndarray


def trace(curve: np.ndarray, count: int = 30) -> np.ndarray:
    """Return points along joined cubic Bézier curves."""
    t = np.linspace(0, 1, count)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.concatenate(
        [weights @ curve[start : start + 4] for start in range(0, len(curve) - 1, 3)]
    )


def _unit(angle: float) -> np.ndarray:
    return np.array([np.cos(angle), np.sin(angle)])


class Router:
    """Adds arrows one at a time, each where it and its label meet least of what is there."""

    def __init__(self, centres: np.ndarray, sizes: np.ndarray) -> None:
        self.centres, self.sizes = centres, sizes
        self.boxes = [np.array(box) for box in zip(centres, sizes, strict=True)]
        self.lines = [np.full((1, 2), np.inf)]

    def keep(self, route: Route, size: np.ndarray) -> Route:
        """Note that an arrow and its label take up room."""
        self.lines.append(np.vstack([trace(route.curve), route.tip]))
        self.boxes.append(np.array([route.label, size]))
        return route

    def _rim(self, node: int, angle: float) -> np.ndarray:
        return np.asarray(
            self.centres[node] + _unit(angle) / np.hypot(*(2 * _unit(angle) / self.sizes[node]))
        )

    def _curve(
        self, source: int, leaving: float, target: int, arriving: float, reach: float
    ) -> tuple[np.ndarray, np.ndarray]:
        start, tip = self._rim(source, leaving), self._rim(target, arriving)
        end = tip + HEAD * _unit(arriving)
        return np.array(
            [start, start + reach * _unit(leaving), end + reach * _unit(arriving), end]
        ), tip

    def _loops(self, node: int, size: np.ndarray) -> Iterator[tuple[float, Route]]:
        for reach in (32, 55, 90):
            for turn in sorted(range(-8, 8), key=abs):
                angle = np.pi / 2 + turn * np.pi / 8
                curve, tip = self._curve(node, angle + 0.3, node, angle - 0.3, reach)
                label = trace(curve, 3)[1] + _unit(angle) * (abs(_unit(angle)) @ size / 2 + 4)
                yield (
                    reach / 30 + abs(np.cos(angle)) / 2 + 0.02 * abs(turn),
                    Route(curve, tip, label),
                )

    def _arcs(
        self, source: int, target: int, size: np.ndarray, is_alone: bool
    ) -> Iterator[tuple[float, Route]]:
        across = self.centres[target] - self.centres[source]
        angle, length = np.arctan2(across[1], across[0]), np.hypot(*across)
        for bend in (0, 0.3, -0.3, 0.6, -0.6, 0.9, -0.9, 1.2, -1.2)[0 if is_alone else 1 :]:
            curve, tip = self._curve(source, angle + bend, target, angle + np.pi - bend, length / 4)
            points = trace(curve, 11)
            for at in (5, 3, 7):
                for side in (1, -1):
                    normal = _unit(angle + np.copysign(np.pi / 2, bend) * side)
                    label = points[at] + normal * (abs(normal) @ size / 2 + 4)
                    yield abs(bend) + (bend < 0) + (at != 5) + (side < 0), Route(curve, tip, label)

    def add(self, source: int, target: int, size: np.ndarray, is_alone: bool) -> Route:
        """Route an arrow whose label has this size. `is_alone` if no other joins the same nodes."""
        boxes, lines = np.array(self.boxes), np.concatenate(self.lines)
        others = np.delete(boxes, [source, target], axis=0)

        def cost(candidate: tuple[float, Route]) -> float:
            ugliness, route = candidate
            points = trace(route.curve, 14)
            near = lines[(abs(lines - points.mean(0)) < np.ptp(points, axis=0) + size + 30).all(1)]
            covered = (abs(route.label - boxes[:, 0]) < (size + boxes[:, 1]) / 2 + 2).all(1).sum()
            struck = (abs(route.label - np.vstack([near, points])) < size / 2 + 1).all(1).any()
            through = (
                (abs(points[:, None] - others[:, 0]) < others[:, 1] / 2 + 2).all(2).any(0).sum()
            )
            along = (abs(points[:, None] - near) < 4).all(2).any(1).sum()
            return float(ugliness + 100 * covered + 20 * struck + 20 * through + 1.5 * along)

        choices = (
            self._loops(source, size)
            if source == target
            else self._arcs(source, target, size, is_alone)
        )
        return self.keep(min(choices, key=cost)[1], size)
