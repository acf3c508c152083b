"""How long trials are."""

import math

from habitus import Event, Measure, Space


class TrialLength(Measure):
    """The steps in a trial, such as an episode in a maze. Only finished trials count."""

    def setup(self, space: Space) -> None:
        """Keep the step on which the trial began."""
        self.start = 0

    def observe(self, event: Event) -> float:
        """At a trial's last step, return its length."""
        start = self.start if event.step > 0 else 0
        self.start = event.step + 1 if event.ends_trial else start
        return float(event.step + 1 - start) if event.ends_trial else math.nan

    def label(self) -> str:
        """Give the unit."""
        return "Steps in a trial"
