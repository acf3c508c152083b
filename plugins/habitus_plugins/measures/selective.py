"""Measures that average one number over chosen steps."""

import math

import numpy as np

from habitus import ANY, Event, Measure, named


class Selective(Measure):
    """The base of measures that can be kept to one state, one action or both."""

    state: int = named("state", optional=True, about="Count only the steps in this state.")
    action: int = named("action", optional=True, about="Count only the steps with this action.")

    def counts(self, event: Event) -> bool:
        """Tell whether an event has the wanted state and action."""
        in_state = self.state == ANY or event.state == self.state
        return in_state and (self.action == ANY or event.action == self.action)

    def labelled(self, text: str) -> str:
        """Add the state and the action to a label."""
        where = " in ".join(str(name) for name in (self.action, self.state) if name)
        return f"{text}, {where}" if where else text


class Latency(Selective):
    """The mean time that deciding takes."""

    def observe(self, event: Event) -> float:
        """Return the latency."""
        return event.latency if self.counts(event) else math.nan

    def label(self) -> str:
        """Give the unit."""
        return self.labelled("Latency (s)")


class MedianLatency(Latency):
    """Each subject's median latency, which a few slow responses do not move."""

    def summarise(self, observations: np.ndarray) -> float:
        """Take the median."""
        return float(np.median(observations))

    def label(self) -> str:
        """Give the unit."""
        return self.labelled("Median latency (s)")


class HabitShare(Selective):
    """How far habit makes the choices: inside macros, or by an arbiter's weight."""

    def observe(self, event: Event) -> float:
        """Return the controller's own figure."""
        return event.habit if self.counts(event) else math.nan

    def label(self) -> str:
        """Name the share."""
        return self.labelled("Share of habitual control")


class Signal(Selective):
    """The mean of any number that a plugin keeps, read after each step."""

    path: int = named("signal", about="Such as `planner.reward_rate` or `habit.q[S0, press]`.")

    def observe(self, event: Event) -> float:
        """Return the number."""
        return float(event.signals[self.path]) if self.counts(event) else math.nan

    def label(self) -> str:
        """Give the path."""
        return self.labelled(str(self.path))
