"""Two-step tasks: a first choice leads to one of two states, whose payoffs keep changing."""

from collections.abc import Mapping
from itertools import product
from typing import Literal

import networkx as nx
import numpy as np

from habitus import InputError, Move, Space, Task, parameter
from habitus_plugins.sources import DAW_2011, DEZFOULI_2013

ACTIONS, SECOND_STATES = ("A1", "A2"), ("S1", "S2")
ONE_START = {"S0": "A1"}


def reflected(value: float, low: float, high: float) -> float:
    """Fold a value back between two bounds."""
    while True:
        value = max(value, 2 * low - value)
        value = min(value, 2 * high - value)
        if value >= low:
            return value


def positions(space: Space, kind: str, names: tuple[str, ...]) -> np.ndarray:
    """Give each state or action its position among these names, or -1."""
    found = np.full(len(space.names[kind]), -1)
    found[[space.number(kind, name) for name in names]] = range(len(names))
    return found


def two_stages(
    common: float,
    outcomes: dict[str | None, str | None],
    first_states: Mapping[str, str] = ONE_START,
    second_actions: tuple[str, ...] = ACTIONS,
) -> "nx.MultiDiGraph[str]":
    """Lead from a first state to S1 or S2, and back with the outcome given for each case."""
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start=next(iter(first_states)), episodic=True)
    graph.add_nodes_from(first_states)
    graph.add_nodes_from(SECOND_STATES, stage=2)
    back = {"p": 1 / len(first_states), "ends_trial": True}
    for state, action, (start, usual) in product(SECOND_STATES, ACTIONS, first_states.items()):
        is_common = (action == usual) == (state == SECOND_STATES[0])
        graph.add_edge(start, state, action=action, p=common if is_common else 1 - common)
        for case, paid in outcomes.items() if action in second_actions else ():
            graph.add_edge(state, start, action=action, when=case, outcome=paid, **back)
    return graph


class TwoChoices(Task):
    """The base of tasks in which each of four second-stage actions has its own `chance` to pay."""

    cases = ("unpaid", "paid")

    common: float = parameter(0.7, low=0.0, high=1.0, about="Of A1 leading to S1, and A2 to S2.")
    low: float = parameter(0.25, low=0.0, high=1.0, about="The least chance of reward.")
    high: float = parameter(0.75, low=0.0, high=1.0, about="The greatest chance of reward.")
    second_choice: bool = parameter(True, sizes=True, about="False leaves only A1 in S1 and S2.")
    first_states: dict[str, Literal["A1", "A2"]] = parameter(
        ONE_START, about="Equally likely starts, each with the action that commonly leads to S1."
    )

    def validate(self) -> None:
        """Require a range of chances, and somewhere to start."""
        if not self.first_states or self.first_states.keys() & SECOND_STATES:
            raise InputError("name one or more, other than S1 and S2", ["first_states"])
        if self.high - self.low < 0.001:
            raise InputError("must be above low", ["high"])

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Lead from S0 to S1 or S2, and back with or without a reward."""
        outcomes: dict[str | None, str | None] = {"unpaid": None, "paid": "reward"}
        return two_stages(
            self.common, outcomes, self.first_states, ACTIONS[: 1 + self.second_choice]
        )

    def setup(self, space: Space) -> None:
        """Keep a chance for each second-stage state and action."""
        self.chance = np.zeros((2, 2))
        self.row = positions(space, "state", SECOND_STATES)
        self.column = positions(space, "action", ACTIONS)

    def condition(self, move: Move) -> int:
        """Pay a second-stage action or not, and then let the chances change."""
        row = self.row[move.state]
        if row < 0:
            return 0
        is_paid = self.random.random() < self.chance[row, self.column[move.action]]
        self.change()
        return int(is_paid)

    def change(self) -> None:
        """Move the chances on by one trial."""
        raise NotImplementedError


class TwoStep(TwoChoices):
    """`A1` in `S0` commonly leads to `S1`, and `A2` to `S2`, where chances of `reward` drift.

    The four chances take independent normal steps, reflected at the bounds. Starting them
    uniformly between the bounds is a choice; the other values are published.
    """

    source = DAW_2011

    drift: float = parameter(0.025, low=0.0, high=1.0, about="The SD of each trial's step.")

    def reset(self) -> None:
        """Start each chance anywhere between the bounds."""
        for row in range(2):
            for column in range(2):
                self.chance[row, column] = self.random.uniform(self.low, self.high)

    def change(self) -> None:
        """Take one step of each walk."""
        for row in range(2):
            for column in range(2):
                moved = self.random.normal(self.chance[row, column], self.drift)
                self.chance[row, column] = reflected(moved, self.low, self.high)


class TwoStep2013(TwoChoices):
    """The two-step task with chances that are either low or high, and are redrawn now and then."""

    source = DEZFOULI_2013

    low = 0.2
    high = 0.7
    redraw: float = parameter(1 / 7, low=0.0, high=1.0, about="Each trial's chance of a new draw.")

    def reset(self) -> None:
        """Draw all four chances."""
        for row in range(2):
            for column in range(2):
                self.chance[row, column] = self.high if self.random.random() < 0.5 else self.low

    def change(self) -> None:
        """Perhaps draw them afresh."""
        if self.random.random() < self.redraw:
            self.reset()


class TwoStep2016(Task):
    """From `S0` or `S0b`, `A1` always leads to `S1` and `A2` to `S2`, to `collect` a payoff.

    A phase starts in `S0`, and each later trial in either at random. The two payoffs drift, from
    opposite halves of their range. The paper's simulations use `low: 0, high: 1, drift: 0.2,
    rounded: false`.
    """

    source = "Kool, Cushman & Gershman (2016), PLoS Comput Biol 12:e1005090"

    low: float = parameter(-4.0, low=-100.0, high=100.0, about="The least payoff.")
    high: float = parameter(5.0, low=-100.0, high=100.0, about="The greatest payoff.")
    drift: float = parameter(2.0, low=0.0, high=100.0, about="The SD of each trial's step.")
    rounded: bool = parameter(True, about="Keep the payoffs to whole numbers.")

    def validate(self) -> None:
        """Require a range of payoffs."""
        if self.high - self.low < 0.001:
            raise InputError("must be above low", ["high"])
        if self.rounded and (self.low % 1 or self.high % 1):
            raise InputError("needs whole numbers for low and high", ["rounded"])

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Give both starting states the same two ways on."""
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start="S0", episodic=True)
        graph.add_node("S0")
        graph.add_nodes_from(SECOND_STATES, stage=2)
        for start in ("S0", "S0b"):
            for action, state in zip(ACTIONS, SECOND_STATES, strict=True):
                graph.add_edge(start, state, action=action)
                graph.add_edge(
                    state, start, action="collect", p=0.5, outcome="reward", ends_trial=True
                )
        return graph

    def setup(self, space: Space) -> None:
        """Keep a payoff for each second-stage state."""
        self.payoff = np.zeros(2)
        self.row = positions(space, "state", SECOND_STATES)

    def reset(self) -> None:
        """Start one payoff, at random, in the upper half of the range and the other below."""
        better, half = self.random.integer(2), (self.high - self.low) / 2
        for row in range(2):
            inward = self.tidy(self.random.uniform(0.0, half))
            self.payoff[row] = self.high - inward if row == better else self.low + inward

    def tidy(self, amount: float) -> float:
        """Round an amount, if payoffs are whole."""
        return float(np.floor(amount + 0.5)) if self.rounded else amount

    def condition(self, move: Move) -> int:
        """Scale a second-stage reward by its payoff, and then let both payoffs drift."""
        if self.row[move.state] >= 0:
            move.scale = self.payoff[self.row[move.state]]
            for row in range(2):
                moved = self.payoff[row] + self.tidy(self.random.normal(0.0, self.drift))
                self.payoff[row] = reflected(moved, self.low, self.high)
        return 0


class TwoStep2019(Task):
    """The two-step task in which each second-stage action pays its own drifting number of points.

    Points are whole numbers from -5 to 5, which take rounded normal steps, reflected at the bounds.
    They come as (points + 5) / 10 of `reward`, so 0 points are 0.5. The values are second-hand.
    """

    source = "Morris & Cushman (2019), Front Psychol 10:2892"

    common: float = parameter(0.8, low=0.0, high=1.0, about="Of A1 leading to S1, and A2 to S2.")
    most: int = parameter(5, low=1, high=100, about="The most points won or lost.")
    drift: float = parameter(1.75, low=0.0, high=100.0, about="The SD of each trial's step.")

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Lead from S0 to S1 or S2, and back with a reward."""
        return two_stages(self.common, {None: "reward"})

    def setup(self, space: Space) -> None:
        """Keep the points of each second-stage state and action."""
        self.points = np.zeros((2, 2))
        self.row = positions(space, "state", SECOND_STATES)
        self.column = positions(space, "action", ACTIONS)

    def reset(self) -> None:
        """Start each anywhere between the bounds."""
        for row in range(2):
            for column in range(2):
                self.points[row, column] = self.random.integer(2 * self.most + 1) - self.most

    def condition(self, move: Move) -> int:
        """Scale a second-stage reward by its points, and then let all four drift."""
        if self.row[move.state] >= 0:
            points = self.points[self.row[move.state], self.column[move.action]]
            move.scale = (points + self.most) / (2 * self.most)
            for row in range(2):
                for column in range(2):
                    moved = np.floor(self.random.normal(self.points[row, column], self.drift) + 0.5)
                    self.points[row, column] = reflected(moved, -self.most, self.most)
        return 0
