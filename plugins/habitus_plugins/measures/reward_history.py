"""A plugin's number, by whether some trial was rewarded."""

import math

import numpy as np

from habitus import Event, Space, parameter
from habitus_plugins.measures.selective import Signal

UNKNOWN = -1


class SignalByReward(Signal):
    """The mean of a signal, on trials that come `lag` after a rewarded or an unrewarded one.

    The difference of the two is the weight that the signal gives to a reward so long ago.
    """

    lag: int = parameter(1, low=0, high=1000, sizes=True, about="In trials. 0 is this one, so far.")
    rewarded: bool = parameter(True, about="Whether that trial brought a reward above 0.")

    def setup(self, space: Space) -> None:
        """Keep whether each trial was rewarded, from the present one back."""
        self.was_rewarded = np.full(self.lag + 1, UNKNOWN)

    def observe(self, event: Event) -> float:
        """Return the number, if the earlier trial was of the right sort."""
        trials = self.was_rewarded
        if event.step == 0:
            trials[:] = UNKNOWN
        if not math.isnan(event.reward):
            trials[0] = max(trials[0], int(event.reward > 0))
        counts = self.counts(event) and trials[self.lag] == int(self.rewarded)
        if event.ends_trial:
            for back in range(self.lag, 0, -1):
                trials[back] = trials[back - 1]
            trials[0] = UNKNOWN
        return float(event.signals[self.path]) if counts else math.nan

    def label(self) -> str:
        """Give the path and the earlier trial."""
        return f"{super().label()}, {self.lag} after {'a' if self.rewarded else 'no'} reward"
