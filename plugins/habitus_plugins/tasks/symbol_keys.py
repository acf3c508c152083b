"""Arbitrary pairs of a symbol and a key."""

from itertools import product

import networkx as nx

from habitus import InputError, Task, parameter
from habitus_plugins.arbiters.preparation_times import PreparationTimes


class SymbolKeys(Task):
    """Each trial is one step: one of the symbols `S1` to `Sn` at random, and a key `K1` to `Kn`.

    The right key gives one `reward`. A phase's first symbol is `S1`, unless it has a `start`.
    """

    source = PreparationTimes.source

    keys: list[int] = parameter(
        [1, 2, 3, 4], low=1, high=30, about="The right key for each symbol in turn."
    )

    def validate(self) -> None:
        """Make sure that each right key exists."""
        if not 0 < len(self.keys) <= 30 or max(self.keys) > len(self.keys):
            raise InputError("`keys` needs 1 to 30 numbers, none above the count of symbols")

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Offer every key for every symbol."""
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start="S1")
        count = len(self.keys)
        for symbol, key, following in product(range(1, count + 1), repeat=3):
            outcome = "reward" if key == self.keys[symbol - 1] else None
            edge = {"action": f"K{key}", "p": 1 / count, "outcome": outcome, "ends_trial": True}
            graph.add_edges_from([(f"S{symbol}", f"S{following}", edge)])
        return graph
