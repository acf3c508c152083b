"""Journeys between stations, with another start and goal on each trial."""

import itertools

import networkx as nx
import numpy as np

from habitus import ANY, InputError, Move, Phase, Space, Task, parameter
from habitus_plugins.macro_rules.discovery import TOMOV_2020

ON_THE_WAY, AT_THE_GOAL = range(2)


class Journeys(Task):
    """In `cue`, the action `begin` leads to this trial's start. `to_5` moves to the station `5`.

    At the goal the only action is `stop`, which gives one `success` and ends the episode. That
    state is `5_reached`, seen as `5`. Nothing is learned from `begin`, which is no part of the map.
    """

    source = TOMOV_2020
    variables = ("goal",)

    lines: list[list[str]] = parameter(
        [["1", "2", "3", "4", "5", "1"]],
        about="Each lists stations in order, and runs both ways. A ring ends where it began.",
    )
    journeys: list[tuple[str, str]] = parameter(
        [("any", "any")], about="Each is a start and a goal. `any` is drawn anew each time."
    )
    repeats: int = parameter(1, low=1, about="Of each journey, in one shuffled block of trials.")

    def network(self) -> "nx.Graph[str]":
        """Link the stations that are next to each other on a line."""
        return nx.Graph([pair for line in self.lines for pair in itertools.pairwise(line)])

    def validate(self) -> None:
        """Refuse a journey that could not be made."""
        network = self.network()
        if min(map(len, self.lines), default=0) < 2 or nx.number_of_selfloops(network):
            raise InputError("a line needs two or more stations, none twice in a row", ["lines"])
        if not nx.is_connected(network):
            raise InputError("some stations cannot be reached from the others", ["lines"])
        if any(name in ("any", "cue") or name.endswith("_reached") for name in network):
            raise InputError("no station may be `any` or `cue`, or end in `_reached`", ["lines"])
        if not self.journeys:
            raise InputError("needs at least one journey", ["journeys"])
        for start, goal in self.journeys:
            if {start, goal} - {"any", *network} or start == goal != "any":
                cause = f"{start} to {goal} is not a journey between two stations of the lines"
                raise InputError(cause, ["journeys"])

    @property
    def cases(self) -> tuple[str, ...]:  # type: ignore[override]
        """A move reaches the goal or not, and `begin` has a case for each station."""
        return "on_the_way", "at_the_goal", *(f"from_{name}" for name in self.network())

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Give each station a twin, which stands for it when it is the goal."""
        network = self.network()
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start="cue", episodic=True)
        graph.add_node("cue", dwell=5.0)
        for name in network:
            graph.add_edge("cue", name, action="begin", when=f"from_{name}", learning=False)
        for name in network:
            for there in network[name]:
                graph.add_edge(name, there, action=f"to_{there}", when="on_the_way")
                graph.add_edge(name, f"{there}_reached", action=f"to_{there}", when="at_the_goal")
            graph.add_node(twin := f"{name}_reached", seen_as=name)
            graph.add_edge(twin, "cue", action="stop", outcome="success", ends_trial=True)
        return graph

    def setup(self, space: Space) -> None:
        """Number the stations, and list the journeys by those numbers."""
        names = list(self.network())
        self.states = np.array([space.number("state", name) for name in names])
        self.moves = np.array([space.number("action", f"to_{name}") for name in names])
        number = {"any": ANY} | {name: position for position, name in enumerate(names)}
        self.listed = np.array([[number[start], number[goal]] for start, goal in self.journeys])
        self.left = np.zeros(len(self.listed), np.int64)  # in this block
        self.cue, self.variable = space.number("state", "cue"), space.number("variable", "goal")
        self.start = self.goal = 0

    def enter_phase(self, phase: Phase) -> None:
        """Start a new block."""
        self.left[:] = 0

    def begin_trial(self, variables: np.ndarray) -> None:
        """Draw one of the journeys that are left in the block."""
        if not self.left.any():
            self.left[:] = self.repeats
        journey, ticket = 0, self.random.integer(self.left.sum())
        while ticket >= self.left[journey]:
            journey, ticket = journey + 1, ticket - self.left[journey]
        self.left[journey] -= 1
        start, goal = self.listed[journey]
        self.start = self.goal = 0
        while self.start == self.goal:
            self.start = self.random.integer(len(self.states)) if start == ANY else start
            self.goal = self.random.integer(len(self.states)) if goal == ANY else goal
        variables[self.variable] = self.states[self.goal]

    def condition(self, move: Move) -> int:
        """Lead to the start, or tell whether a move reaches the goal."""
        if move.state == self.cue:
            return 2 + self.start
        return AT_THE_GOAL if move.action == self.moves[self.goal] else ON_THE_WAY
