"""A grid with walls."""

from collections import defaultdict
from typing import Any

import networkx as nx

from habitus import InputError, Task, parameter

MOVES = {"north": (-1, 0), "south": (1, 0), "east": (0, 1), "west": (0, -1)}
DIAGONALS = {"northeast": (-1, 1), "northwest": (-1, -1), "southeast": (1, 1), "southwest": (1, -1)}
HOW = "quote each row, or write the rows as a block after `map: |`"
Cell = tuple[int, int]


class Maze(Task):
    """Walk from a start to a goal, which delivers `goal` and ends the episode.

    In the map, `#` is a wall, `.` a floor, `S` the start and `G` a goal. A blocked move stays put.
    The cell in row 2 and column 5, counted from 0, is the state `r2c5`. A map with no `G` is for
    wandering, and has no episodes.
    """

    source = "Sutton, Precup & Singh (1999), Artif Intell 112:181"

    # Text or a list. `rows` checks it, so as to explain the None that YAML makes of a bare `#`.
    map: Any = parameter(
        ["S..", ".#.", "..G"], about="A block of text after `map: |`, or a list of quoted rows."
    )
    diagonal: bool = parameter(False, about="Offer eight moves, and not four.")
    slip: float = parameter(0.0, low=0.0, high=1.0, about="The chance of making another move.")

    def rows(self) -> list[str]:
        """Return the map's rows, and refuse a map that could be misread."""
        lines = self.map.strip().splitlines() if isinstance(self.map, str) else self.map
        lines = lines or [""]
        if not isinstance(lines, list | tuple) or not all(isinstance(x, str | None) for x in lines):
            raise InputError(
                "should be a block of text, or a list with a text for each row", ["map"]
            )
        rows = [(line or "").strip() for line in lines]
        for number, row in enumerate(rows):
            stray = next((mark for mark in row if mark not in "#.SG"), None)
            if not row:
                cause = f"is empty. In YAML a bare # starts a comment, so {HOW}"
            elif stray == " ":
                cause = f"has a space. A cell is one character, and YAML may join lines, so {HOW}"
            elif stray:
                cause = f"has {stray!r} in column {row.index(stray)}; use only #, ., S and G"
            elif len(row) != len(rows[0]):
                cause = f"has {len(row)} cells and row 0 has {len(rows[0])}; make them equally long"
            else:
                continue
            raise InputError(f"row {number} {cause}", ["map"])
        if (starts := "".join(rows).count("S")) != 1:
            raise InputError(f"a map needs one S, the start; this has {starts}", ["map"])
        return rows

    def validate(self) -> None:
        """Keep the map as rows, however it was written."""
        self.map = self.rows()

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Link each cell that can be reached to its neighbours."""
        marks = {(r, c): mark for r, row in enumerate(self.rows()) for c, mark in enumerate(row)}
        names = {(r, c): f"r{r}c{c}" for (r, c), mark in marks.items() if mark in "S."}
        start = next(name for cell, name in names.items() if marks[cell] == "S")
        has_goal = "G" in marks.values()
        moves = MOVES | DIAGONALS if self.diagonal else MOVES
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start=start, episodic=has_goal, grid=True)
        graph.graph["moves"] = {action: _position(move) for action, move in moves.items()}
        for (row, column), name in names.items():
            graph.add_node(name, position=_position((row, column)))
            for action in moves:
                chances: dict[Cell, float] = defaultdict(float)
                for made, (down, right) in moves.items():
                    there = row + down, column + right
                    end = (row, column) if marks.get(there, "#") == "#" else there
                    chances[end] += (
                        1 - self.slip if made == action else self.slip / (len(moves) - 1)
                    )
                for end, chance in ((end, min(p, 1.0)) for end, p in chances.items() if p > 0):
                    if marks[end] == "G":
                        paid = {"outcome": "goal", "ends_trial": True, "enters": _position(end)}
                        graph.add_edge(name, start, action=action, p=chance, **paid)
                    else:
                        graph.add_edge(name, names[end], action=action, p=chance)
        graph.remove_nodes_from(set(graph) - nx.descendants(graph, start) - {start})
        if has_goal and not nx.get_edge_attributes(graph, "ends_trial"):
            raise InputError("no G, a goal, can be reached from S", ["map"])
        return graph


def _position(cell: Cell) -> tuple[int, int]:
    """Turn a row and a column into x and y."""
    return cell[1], -cell[0]
