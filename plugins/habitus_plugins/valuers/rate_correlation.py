"""Goal-directed strength, from the correlation between the rates of a response and an outcome."""

import math

import numpy as np

from habitus import Choice, Space, Step, parameter, worth
from habitus_plugins.valuers.free_operant import FreeOperantValuer


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Return Pearson's r, or 0 if either side is constant."""
    if x.min() == x.max() or y.min() == y.max():
        return 0.0
    dx, dy = x - x.mean(), y - y.mean()
    return float((dx * dy).sum() / math.sqrt((dx * dx).sum() * (dy * dy).sum()))


class RateCorrelation(FreeOperantValuer):
    """Value an action by how its count has gone with an outcome's, over the last few samples.

    Each state has its own memory, and each pair of an action and an outcome its own strength.
    Signals: `strength[state, action, outcome]` (g), `mean[state, action, outcome]` (m).
    """

    samples: int = parameter(5, low=2, high=1000, sizes=True, about="Held in memory (N).")
    recency: float = parameter(
        0.1, low=0.0, high=1.0, about="The weight of the latest correlation (theta)."
    )
    skips_empty: bool = parameter(
        True, about="False counts a memory with no response or no outcome as r = 0."
    )

    def setup(self, space: Space) -> None:
        """Start with empty memories. The last of a memory's counts is the sample under way."""
        super().setup(space)
        self.responses = np.zeros((space.states, space.actions, self.samples))
        self.outcomes = np.zeros((space.states, space.outcomes, self.samples))
        self.stored = np.zeros(space.states, int)
        pairs = space.states, space.actions, space.outcomes
        self.strength, self.mean, self.count = np.zeros(pairs), np.zeros(pairs), np.zeros(pairs)
        self.utilities = np.zeros(space.outcomes)

    def prepare(self, choice: Choice) -> None:
        """See what each outcome is worth now (I)."""
        self.utilities[:] = choice.utilities

    def value(self, state: int, action: int) -> float:
        """Return I g, summed over outcomes."""
        return worth(self.strength[state, action], self.utilities)

    def prediction(self, state: int, response: int) -> float:
        """Return g, summed over outcomes, whatever they are worth now."""
        return float(self.strength[state, response].sum())

    def learn_response(self, response: Step) -> None:
        """Count the response and its outcomes."""
        self.responses[response.state, response.action, -1] += 1
        for outcome in range(len(response.outcomes)):
            self.outcomes[response.state, outcome, -1] += response.outcomes[outcome]

    def end_sample(self, state: int) -> None:
        """Correlate the counts, once memory is full. Then drop the oldest sample."""
        self.stored[state] += 1
        if self.stored[state] >= self.samples:
            for action in range(len(self.responses[state])):
                for outcome in range(len(self.utilities)):
                    self.correlate(state, action, outcome)
        for counts in (self.responses[state], self.outcomes[state]):
            counts[:, :-1] = counts[:, 1:].copy()
            counts[:, -1] = 0.0

    def correlate(self, state: int, action: int, outcome: int) -> None:
        """Add r to its running mean m, and set g = theta r + (1 - theta) m."""
        responses, outcomes = self.responses[state, action], self.outcomes[state, outcome]
        if self.skips_empty and not (responses.any() and outcomes.any()):
            return
        r, pair = correlation(responses, outcomes), (state, action, outcome)
        self.count[pair] += 1
        self.mean[pair] += (r - self.mean[pair]) / self.count[pair]
        self.strength[pair] = self.recency * r + (1 - self.recency) * self.mean[pair]
