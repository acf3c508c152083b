"""A race between accumulators, which gives both the choice and its time."""

import math

import numpy as np

from habitus import Choice, ChoiceRule, Space, contaminate, parameter, wald_race
from habitus_plugins.sources import MILETIC_2021

LEAST_DRIFT, MEMORY = 0.01, 100  # the decisions that `added_latency` averages over


class WaldRace(ChoiceRule):
    """Race an accumulator for each action, with drift v = v0 + wd (Q - M) + ws (Q + M).

    M is the mean value of the other actions. The latency before the race (t0) is the controller's
    own, which is 0.11 s in the paper. The weights and the threshold are recalled and rounded. The
    floor under the drift, the mean M for more than two actions, and the contaminant are chosen.
    Signals: `drift[action]`.
    """

    source = MILETIC_2021
    shows = ("drift",)
    gives_weights = False

    urgency: float = parameter(2.5, low=0.0, typical=(0.1, 8.0), about="The drift of all (v0).")
    advantage: float = parameter(2.25, low=0.0, typical=(0.0, 10.0), about="Of Q - M (wd).")
    magnitude: float = parameter(0.35, low=0.0, typical=(0.0, 3.0), about="Of Q + M (ws).")
    threshold: float = parameter(2.1, low=0.01, typical=(0.3, 5.0), about="To be reached (b).")
    contaminant: float = parameter(
        0.02, low=0.0, high=1.0, typical=(0.001, 0.1), about="The share of random responses."
    )
    window: float = parameter(3.0, low=0.001, about="The most seconds for one of those (Tmax).")

    def setup(self, space: Space) -> None:
        """Keep the drifts, and the mean seconds that recent races took."""
        self.drift, self.seconds, self.races = np.zeros(space.actions), 0.0, 0

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Turn values into drifts, and run the race."""
        total, count, before = 0.0, 0, choice.latency
        for action in range(choice.actions):
            if choice.available[action]:
                total, count = total + values[action], count + 1
        for action in range(choice.actions):
            if choice.available[action]:
                own = values[action]
                others = (total - own) / (count - 1) if count > 1 else own
                pull = self.advantage * (own - others) + self.magnitude * (own + others)
                self.drift[action] = max(self.urgency + pull, LEAST_DRIFT)
        wald_race(choice, self.drift, self.threshold, self.random)
        contaminate(choice, self.contaminant, self.window, self.random)
        self.races = min(self.races + 1, MEMORY)
        taken = choice.mean_latency() if math.isnan(choice.recorded) else choice.recorded
        self.seconds += (taken - before - self.seconds) / self.races

    def added_latency(self) -> float:
        """Return the mean time of recent races."""
        return self.seconds
