"""Values as rates of responding."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from habitus import Choice, ChoiceRule, InputError, Space, parameter
from habitus_plugins.valuers.free_operant import ROUNDING, FreeOperantValuer

if TYPE_CHECKING:
    import networkx as nx


class ResponseStrength(ChoiceRule):
    """Make each response at the rate R / (1 + exp(-tau (value - C))), and otherwise do nothing.

    The value of doing nothing plays no part. An action with no alternative is simply taken.
    """

    source = FreeOperantValuer.source

    top_rate: float = parameter(1.0, low=0.0, about="The most responses in a second (R).")
    slope: float = parameter(10.0, low=0.0, about="How steeply the rate rises with value (tau).")
    midpoint: float = parameter(0.6, about="The value that gives half the top rate (C).")
    idle: str | None = parameter(
        None, about="The action that is doing nothing. By default, `rest` or else `wait`."
    )

    def idle_among(self, actions: Collection[str]) -> str:
        """Return the name of doing nothing."""
        return self.idle or ("wait" if "wait" in actions and "rest" not in actions else "rest")

    def objection(self, graph: "nx.MultiDiGraph[str]") -> str | None:
        """Require steps of a known length, and a way to do nothing at every choice."""
        idle = self.idle_among({edge["action"] for _, _, edge in graph.edges(data=True)})
        for state in graph:
            actions = {edge["action"] for _, _, edge in graph.out_edges(state, data=True)}
            if len(actions) > 1 and idle not in actions:
                return f"it needs a way to do nothing ('{idle}'), which the state '{state}' lacks"
        if not graph.graph.get("clocked"):
            return "it needs a fixed time step (`clocked`, or a schedule's `step`), which it lacks"
        return None

    def setup(self, space: Space) -> None:
        """Find the action that is doing nothing."""
        numbers = space.names["action"]
        self.nothing = numbers.get(self.idle_among(numbers), -1)

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Give each response its rate times the step's length, and doing nothing what is left."""
        responses, most = choice.available.sum() - 1, self.top_rate * choice.dwell
        if responses == 0:
            choice.weight[:] = 1.0
            return
        if self.nothing < 0 or not choice.available[self.nothing]:
            raise InputError("`idle` must name one way to do nothing, for all of a group's tasks")
        if responses * most > 1 + ROUNDING:
            raise InputError(
                "a step has room for one response, so `top_rate` times the step's seconds times "
                "the number of responses must be 1 or less; shorten the step"
            )
        left = max(0.0, 1 - responses * most)
        for action in range(choice.actions):
            if choice.available[action] and action != self.nothing:
                odds = math.exp(min(-self.slope * (values[action] - self.midpoint), 700.0))
                choice.weight[action] = most / (1 + odds)
                left += most * odds / (1 + odds)  # a difference would round to 0 at the ceiling
        choice.weight[self.nothing] = left
