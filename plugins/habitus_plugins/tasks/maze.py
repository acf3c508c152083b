"""A grid with walls."""

from collections import defaultdict

import networkx as nx

from habitus import InputError, Task, parameter

MOVES = {"north": (-1, 0), "south": (1, 0), "east": (0, 1), "west": (0, -1)}
DIAGONALS = {"northeast": (-1, 1), "northwest": (-1, -1), "southeast": (1, 1), "southwest": (1, -1)}


class Maze(Task):
    """Walk from a start to a goal, which delivers `goal` and ends the episode.

    In the map, `#` is a wall, `.` a floor, `S` the start and `G` a goal. A blocked move stays put.
    The cell in row 2 and column 5, counted from 0, is the state `r2c5`.
    """

    source = "Sutton, Precup & Singh (1999), Artif Intell 112:181"

    map: list[str] = parameter(["S..", ".#.", "..G"], about="One text for each row. Quote them.")
    diagonal: bool = parameter(False, about="Offer eight moves, and not four.")
    slip: float = parameter(0.0, low=0.0, high=1.0, about="The chance of making another move.")

    def validate(self) -> None:
        """Refuse a map that could be misread."""
        marks = "".join(self.map)
        if set(marks) - set("#.SG") or marks.count("S") != 1:
            raise InputError("a map has one S, and otherwise only #, . and G", ["map"])
        if len(set(map(len, self.map))) > 1:
            raise InputError("the map's rows must be equally long", ["map"])

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Link each cell that can be reached to its neighbours."""
        marks = {(r, c): mark for r, row in enumerate(self.map) for c, mark in enumerate(row)}
        names = {(r, c): f"r{r}c{c}" for (r, c), mark in marks.items() if mark in "S."}
        start = next(name for cell, name in names.items() if marks[cell] == "S")
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start=start, episodic=True)
        moves = MOVES | DIAGONALS if self.diagonal else MOVES
        for (row, column), name in names.items():
            graph.add_node(name, position=(column, -row))
            for action in moves:
                chances: dict[str | None, float] = defaultdict(float)  # None is a goal
                for made, (down, right) in moves.items():
                    there = row + down, column + right
                    end = None if marks.get(there) == "G" else names.get(there, name)
                    chances[end] += (
                        1 - self.slip if made == action else self.slip / (len(moves) - 1)
                    )
                for end, chance in ((end, p) for end, p in chances.items() if p > 0):
                    paid = {} if end else {"outcome": "goal", "ends_trial": True}
                    graph.add_edge(name, end or start, action=action, p=min(chance, 1.0), **paid)
        graph.remove_nodes_from(set(graph) - nx.descendants(graph, start) - {start})
        return graph
