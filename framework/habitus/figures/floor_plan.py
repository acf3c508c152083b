"""Find a grid's floor, walls, goals and directions in its transitions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from habitus.figures.overlay import gains_text
from habitus.tasks.graph import TaskGraph
from habitus.tasks.spec import TransitionSpec

Cell = tuple[int, int]  # x and y


class Landmark(NamedTuple):
    """What sets a cell apart: its words, and whether it delivers a positive amount."""

    text: str
    is_goal: bool


class FloorPlan:
    """A task whose states are cells. A cell with no state, which nothing enters, is a wall.

    Attributes:
        cells: Each state's cell, but for one that draws the start or only holds a goal's place.
        floor: Those cells, and the ones that transitions enter.
        starts: The cells in which a phase may begin.
    """

    def __init__(self, task: TaskGraph) -> None:
        self.spec = spec = task.spec
        edges = [edge for edge in spec.transitions if edge.p > 0]
        entered = {edge.enters for edge in edges if edge.enters}
        reached = {spec.start, *(edge.to for edge in edges if edge.to != edge.source)}
        self.cells: dict[str, Cell] = {
            name: (int(place[0]), int(place[1]))
            for name in task.states
            if (place := spec.state(name).position) and not spec.state(name).draws_start
            if name in reached or place not in entered
        }
        self.floor = {*self.cells.values(), *entered}
        self.edges = [edge for edge in edges if edge.source in self.cells]
        drawn = (edge.to for edge in edges if edge.source == spec.start)
        first = [spec.start] if spec.start in self.cells else drawn
        self.starts = [self.cells[name] for name in first]

    def end(self, edge: TransitionSpec) -> Cell:
        """Return the cell that a transition leads into, before any return to the start."""
        return edge.enters or self.cells[edge.source if edge.ends_trial else edge.to]

    def _is_bump(self, edge: TransitionSpec) -> bool:
        return edge.to == edge.source and bool(self.directions[edge.action].any())

    @cached_property
    def landmarks(self) -> dict[Landmark, list[Cell]]:
        """The cells where a trial ends, or where something other than the usual is delivered."""
        gains = [gains_text(edge) if edge.outcome else "" for edge in self.edges]
        on_the_way = Counter(g for g, e in zip(gains, self.edges, strict=True) if not e.ends_trial)
        usual = max(["", *on_the_way], key=on_the_way.__getitem__)
        found: dict[Cell, Landmark] = {}
        for gain, edge in zip(gains, self.edges, strict=True):
            words = gain if gain != usual else ""
            if (words and not self._is_bump(edge)) or edge.ends_trial or edge.enters:
                is_goal = bool(words) and max(edge.delivered.values()) > 0
                text = words or ("ends the trial" if edge.ends_trial else "leads elsewhere")
                mark, cell = Landmark(text, is_goal), self.end(edge)
                found[cell] = max(found.get(cell, mark), mark, key=lambda each: each.is_goal)
        cells = defaultdict(list)
        for cell, mark in found.items():
            cells[mark].append(cell)
        return dict(cells)

    @cached_property
    def partitions(self) -> list[tuple[Cell, Cell]]:
        """The pairs of floor cells, side by side, between which nothing moves either way."""
        joined = {(self.cells[edge.source], self.end(edge)) for edge in self.edges}
        states = set(self.cells.values())
        pairs = (((x, y), there) for x, y in self.floor for there in ((x + 1, y), (x, y + 1)))
        return [
            (a, b)
            for a, b in pairs
            if b in self.floor and (a in states or b in states)
            if (a, b) not in joined and (b, a) not in joined
        ]

    @cached_property
    def directions(self) -> dict[str, np.ndarray]:
        """Which way each action points, as a unit vector. It is 0 for one that goes nowhere.

        Unless the task says, that is the mean of the different steps that the action makes to
        neighbouring cells, each at its greatest chance, so that walls do not bias it.
        """
        steps: dict[str, dict[Cell, float]] = defaultdict(dict)
        for edge in (edge for edge in self.edges if edge.action not in self.spec.moves):
            (x, y), (to_x, to_y), own = self.cells[edge.source], self.end(edge), steps[edge.action]
            if max(abs(to_x - x), abs(to_y - y)) <= 1:
                step = to_x - x, to_y - y
                own[step] = max(own.get(step, 0.0), edge.p)
        ways = {
            action: sum((p * np.array(step) for step, p in own.items()), np.zeros(2))
            for action, own in steps.items()
        }
        ways |= {action: np.array(move) for action, move in self.spec.moves.items()}
        lengths = {action: np.hypot(*way) for action, way in ways.items()}
        return {a: way / lengths[a] if lengths[a] > 1e-6 else 0 * way for a, way in ways.items()}

    @cached_property
    def _results(self) -> dict[tuple[str, str], list[TransitionSpec]]:
        results = defaultdict(list)
        for edge in self.edges:
            results[edge.source, edge.action].append(edge)
        return dict(results)

    def path(self, state: str, actions: Sequence[str]) -> list[Cell]:
        """Return the cells on the way of a sequence, if each action goes where it points."""
        cells = [self.cells[state]]
        for action in actions:
            if (state, action) not in self._results:
                break
            results = self._results[state, action]
            x, y = np.add(cells[-1], np.round(self.directions[action])).tolist()
            meant = [e for e in results if self.end(e) == (x, y)]
            blocked = [e for e in results if self.end(e) == cells[-1] and (x, y) not in self.floor]
            edge = max(meant or blocked or results, key=lambda e: e.p)
            cells.append(self.end(edge))
            if edge.ends_trial or edge.enters:
                break
            state = edge.to
        return cells
