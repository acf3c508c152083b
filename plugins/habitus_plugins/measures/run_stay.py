"""How often a run of one action goes on."""

import math

from habitus import Event, InputError, Measure, Space, parameter
from habitus_plugins.measures.stay import meets


class RunStay(Measure):
    """The share of steps that repeat the last action, by the length of its run so far.

    Runs start afresh in each phase.
    """

    rewarded: bool | None = parameter(None, about="Only after a positive reward, or after none.")
    shortest: int = parameter(1, low=1, about="Only after runs of at least this length.")
    longest: int | None = parameter(None, low=1, about="Only after runs of at most this length.")
    as_long: bool | None = parameter(
        None, about="Only if the run is, or is not, just as long as the previous run."
    )

    def validate(self) -> None:
        """Make sure that some run can count."""
        if self.longest is not None and self.longest < self.shortest:
            raise InputError("`longest` is below `shortest`")

    def setup(self, space: Space) -> None:
        """Keep the last action, its reward, and the lengths of two runs."""
        self.last, self.was_rewarded, self.run, self.previous_run = -1, False, 0, 0

    def observe(self, event: Event) -> float:
        """Count 1 for a repeat and 0 for a switch."""
        if event.step == 0:
            self.last, self.run = -1, 0
        stays = event.action == self.last
        counts = meets(self.rewarded, self.was_rewarded)
        counts &= meets(self.as_long, self.run == self.previous_run)
        fits = self.run >= self.shortest and (self.longest is None or self.run <= self.longest)
        if not stays:
            self.previous_run, self.run = self.run, 0
        self.last, self.was_rewarded, self.run = event.action, event.reward > 0, self.run + 1
        return float(stays) if counts and fits else math.nan

    def label(self) -> str:
        """Name the probability and its conditions."""
        text = "P(stay)"
        if self.longest is not None:
            text += f", run of {self.shortest} to {self.longest}"
        elif self.shortest > 1:
            text += f", run of {self.shortest} or more"
        text += {True: ", rewarded", False: ", unrewarded", None: ""}[self.rewarded]
        likeness = {True: ", as long as the last run", False: ", unlike the last run", None: ""}
        return text + likeness[self.as_long]
