"""Stimuli in shuffled order, of which two may always come together."""

import networkx as nx
import numpy as np

from habitus import InputError, Move, Phase, Space, Task, parameter
from habitus_plugins.tasks.two_step import positions

MOST = 12


class BoundPair(Task):
    """Stimulus `S1` asks for button `B1`, and so on. The right button gives one `reward`.

    The stimuli are dealt from a shuffled deck, whatever is pressed. If the pair is `bound`, its
    two are dealt as one card. Each phase takes a new deck, and opens with the pair's first
    stimulus. The variable `after_first` is 1 in trials that follow that stimulus, and otherwise 0.
    """

    source = "Lai, Huang & Gershman (2025), Cognition 264:106201"
    cases = tuple(f"S{number + 1}" for number in range(MOST))  # the next stimulus
    variables = ("after_first",)

    stimuli: int = parameter(4, low=2, high=MOST, sizes=True, about="How many, and buttons too.")
    first: int = parameter(2, low=1, sizes=True, about="The pair's first stimulus.")
    second: int = parameter(1, low=1, sizes=True, about="The pair's second stimulus.")
    bound: bool = parameter(True, sizes=True, about="The second follows the first, and no other.")
    showings: int = parameter(1, low=1, about="Of each stimulus in a deck. 1 gives passes.")
    dwell: float = parameter(0.5, low=0.0, about="Seconds between trials.")

    def validate(self) -> None:
        """Require a pair among the stimuli."""
        if self.first == self.second or max(self.first, self.second) > self.stimuli:
            raise InputError(f"first and second must be two different stimuli of {self.stimuli}")

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Let every button lead to each stimulus that can come next."""
        names = self.cases[: self.stimuli]
        first, second = names[self.first - 1], names[self.second - 1]
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start=first, episodic=True, dwell=self.dwell)
        graph.add_nodes_from(names)
        for state in names:
            following = [to for to in names if not self.bound or (state == first) == (to == second)]
            for right in names:
                outcome = "reward" if right == state else None
                press = {"action": f"B{right[1:]}", "outcome": outcome, "ends_trial": True}
                graph.add_edges_from((state, to, press | {"when": to}) for to in following)
        return graph

    def setup(self, space: Space) -> None:
        """Keep how many cards of each stimulus are left."""
        self.left = np.zeros(self.stimuli, int)
        self.stimulus = positions(space, "state", self.cases[: self.stimuli])
        self.variable, self.is_after_first = space.number("variable", "after_first"), False

    def enter_phase(self, phase: Phase) -> None:
        """Take a new deck, less the opening card."""
        self.refill()
        self.left[self.first - 1] -= 1
        self.is_after_first = False

    def refill(self) -> None:
        """Fill the deck."""
        self.left[:] = self.showings
        if self.bound:
            self.left[self.second - 1] = 0

    def begin_trial(self, variables: np.ndarray) -> None:
        """Mark a trial that follows the pair's first stimulus."""
        variables[self.variable] = float(self.is_after_first)

    def condition(self, move: Move) -> int:
        """Complete the pair, or else deal a card."""
        self.is_after_first = bool(self.stimulus[move.state] == self.first - 1)
        if self.bound and self.is_after_first:
            return self.second - 1
        if self.left.sum() == 0:
            self.refill()
        card = self.random.integer(int(self.left.sum()))
        dealt = int((np.cumsum(self.left) <= card).sum())
        self.left[dealt] -= 1
        return dealt
