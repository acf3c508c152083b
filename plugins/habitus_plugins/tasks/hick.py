"""Choice reaction time with any number of alternatives."""

import networkx as nx

from habitus import Task, parameter
from habitus_plugins.sources import KERAMATI_2011


class Hick(Task):
    """`wait` in `S0` shows one of the stimuli `S1` to `Sn`, at random.

    Stimulus `S1` asks for button `B1`, and so on. The right button gives one `reward`, and any
    button ends the trial.
    """

    source = KERAMATI_2011

    choices: int = parameter(4, low=1, high=100, about="How many stimuli and buttons (n).")

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Offer every button after every stimulus."""
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start="S0")
        numbers = range(1, self.choices + 1)
        for stimulus in numbers:
            state = f"S{stimulus}"
            graph.add_edge("S0", state, action="wait", p=1 / self.choices)
            for button in numbers:
                outcome = "reward" if button == stimulus else None
                graph.add_edge(state, "S0", action=f"B{button}", outcome=outcome, ends_trial=True)
        return graph
