"""What the Bayesian tree and the Bayesian cache share: Beta distributions, and terminal states."""

import networkx as nx
import numpy as np

from habitus import Phase, Space, Step, Valuer, parameter
from habitus_plugins.sources import DAW_2005

DEVALUED_FOR, DEVALUED_AGAINST = 1.0, 15.0
NOT_TERMINAL = -1
TIE = 1e-12  # means this close differ by rounding alone


class BetaValuer(Valuer):
    """The base of valuers whose values are Beta(x, y) beliefs about a trial's one reward.

    The paper's terminal states are not in the task's graph. There is one for each of the tasks'
    outcomes that has ever had a positive utility, reached when it is delivered, and one for every
    other end of a trial. Each takes a time step of its own, in which everything decays again.
    A negative reward counts as 0.

    When an outcome's utility falls to 0 or less, its terminal state becomes Beta(1, 15), as in
    the paper. A smaller fall keeps that weight of evidence, with a higher mean. A rise has to be
    learned from experience.
    """

    source = DAW_2005

    retention: float = parameter(
        0.98, low=0.0, high=1.0, about="The share of evidence that each time step keeps."
    )
    step_noise: float = parameter(
        0.005, low=0.0, high=0.05, about="The variance that a step of search adds (nu)."
    )
    successor_prior: float = parameter(
        1.0, low=0.5, about="The Dirichlet prior's count for each successor."
    )
    reward_prior: float = parameter(
        0.1, low=0.001, about="Both parameters of a terminal state's Beta prior."
    )

    def setup(self, space: Space) -> None:
        """Keep the evidence about each terminal state, over and above the prior."""
        self.paid = np.zeros(space.outcomes + 1)
        self.unpaid = np.zeros(space.outcomes + 1)
        self.utilities = np.zeros(space.outcomes)
        self.exists = np.zeros(space.outcomes + 1, bool)
        self.exists[-1] = True
        self.can_come = np.isin(range(space.outcomes), space.delivered)

    def moments(self, x: float, y: float) -> tuple[float, float]:
        """Return the mean and the second moment of Beta(x, y)."""
        mean = x / (x + y)
        return mean, mean * (x + 1) / (x + y + 1)

    def terminal_moments(self, terminal: int) -> tuple[float, float]:
        """Return the two moments of a terminal state's value."""
        prior = self.reward_prior
        return self.moments(prior + self.paid[terminal], prior + self.unpaid[terminal])

    def terminal_of(self, step: Step) -> int:
        """Return the terminal state that a step reaches, or `NOT_TERMINAL`."""
        if step.outcome >= 0 and (self.exists[step.outcome] or self.utilities[step.outcome] > 0):
            return step.outcome
        return len(self.utilities) if step.ends_trial else NOT_TERMINAL

    def is_last(self, step: Step) -> bool:
        """Look no further than a terminal state."""
        return self.terminal_of(step) != NOT_TERMINAL

    def enter_phase(self, phase: Phase) -> None:
        """Devalue each outcome whose utility has fallen."""
        for outcome in range(len(self.utilities)):
            old, new = self.utilities[outcome], phase.utilities[outcome]
            if old > 0 and new < old:
                kept = self.terminal_moments(outcome)[0] * max(new, 0.0) / old
                shift = kept * (DEVALUED_AGAINST - DEVALUED_FOR)
                self.paid[outcome] = DEVALUED_FOR + shift - self.reward_prior
                self.unpaid[outcome] = DEVALUED_AGAINST - shift - self.reward_prior
            self.utilities[outcome] = new
            if new > 0 and self.can_come[outcome]:
                self.exists[outcome] = True

    def finish(self, step: Step) -> float:
        """Update the terminal states, and return the share of other evidence that is left."""
        terminal = self.terminal_of(step)
        left = self.retention if terminal == NOT_TERMINAL else self.retention * self.retention
        self.paid *= left
        self.unpaid *= left
        if terminal != NOT_TERMINAL:
            reward = min(max(step.reward, 0.0), 1.0)
            self.paid[terminal] += self.retention * reward
            self.unpaid[terminal] += self.retention * (1 - reward)
        return left

    def objection(self, graph: "nx.MultiDiGraph[str]") -> str | None:
        """Require trials that pay once at most, from 0 to 1."""
        edges = list(graph.edges(data=True))
        if not any(edge.get("ends_trial") for _, _, edge in edges):
            return "it needs trials, marked by `ends_trial`"
        within: nx.DiGraph[str] = nx.DiGraph()
        within.add_nodes_from(graph)
        within.add_edges_from((a, b) for a, b, edge in edges if not edge.get("ends_trial"))
        paying, after_pay = set(), set()
        for state, following, edge in edges:
            amounts = [amount for amount in edge["outcome"].values() if amount != 0]
            if len(amounts) > 1 or not 0 <= sum(amounts) <= 1:
                return "it needs one outcome at a time, in an amount from 0 to 1"
            if any(graph.graph["utilities"][name] * n > 1 for name, n in edge["outcome"].items()):
                return "it needs rewards of at most 1, so scale the utilities down"
            if amounts:
                paying.add(state)
                after_pay.update([] if edge.get("ends_trial") else [following])
        if any(paying.intersection(layer) for layer in nx.bfs_layers(within, list(after_pay))):
            return "it needs trials that deliver one outcome at most"
        return None
