"""A dynamic task. In a scenario: `tasks: {box: "example.py:Example"}`."""

import networkx as nx

from habitus import Move, Space, Task, parameter


class Example(Task):
    """A lever that pays only if it has rested for a while."""

    cases = ("too soon", "rested")  # the values that an edge's `when` may have
    rest: float = parameter(5.0, low=0.0, about="Seconds since the last press.")

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Give everything that can happen. Without `condition` and `when`, the task is static."""
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start="box")
        graph.add_edge("box", "box", action="press", when="rested", outcome="food", ends_trial=True)
        graph.add_edge("box", "box", action="press", when="too soon")
        graph.add_edge("box", "box", action="wait")
        return graph

    def setup(self, space: Space) -> None:
        """Create one subject's own copy of the task's memory."""
        self.press = space.number("action", "press")
        self.last_press = 0.0

    def condition(self, move: Move) -> int:
        """See every move, and return the position in `cases` of the one that holds."""
        if move.step == 0:  # the clock starts again in each phase
            self.last_press = 0.0
        has_rested = move.time - self.last_press >= self.rest
        if move.action == self.press:
            self.last_press = move.time
        return 1 if has_rested else 0
