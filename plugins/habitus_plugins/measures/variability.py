"""How variable behaviour is."""

import math

import numpy as np

from habitus import ANY, Event, Measure, Space, named

UNVISITED = -1


class Variability(Measure):
    """The share of steps whose action differs from the last one taken in the same state.

    It is 0 for any fixed policy, and 1 - sum(p^2) for independent choices with chances p. The
    first visit to a state does not count. The last action is remembered from phase to phase.
    """

    state: int = named("state", optional=True, about="Count only the steps in this state.")

    def setup(self, space: Space) -> None:
        """Start with no state visited."""
        self.last = np.full(space.states, UNVISITED)

    def observe(self, event: Event) -> float:
        """Count 1 for a switch, and 0 for a repeat."""
        last = self.last[event.state]
        self.last[event.state] = event.action
        if last == UNVISITED or (self.state != ANY and event.state != self.state):
            return math.nan
        return 0.0 if event.action == last else 1.0

    def label(self) -> str:
        """Name the probability."""
        return f"P(switch{f' in {self.state}' if self.state else ''})"
