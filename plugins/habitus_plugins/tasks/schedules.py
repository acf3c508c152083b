"""Schedules of reinforcement, for one lever, with or without a magazine."""

import math

import networkx as nx

from habitus import Move, Phase, Space, Task, parameter
from habitus_plugins.sources import DEZFOULI_2012

ROUNDING = 1e-9  # seconds: ten steps of 0.1 s must complete an interval of 1 s
SHORTEST = 0.001  # seconds


class Schedule(Task):
    """In the `box`, `press` or `rest`. A delivery leads to the `magazine`, to `collect` it.

    Collecting ends a trial. Clocks run through every step, and each phase starts afresh. In a phase
    that is yoked with `arms`, the partner's rewards take the place of the schedule.
    """

    source = "Ferster & Skinner (1957), Schedules of Reinforcement"
    cases = ("empty", "delivered")

    outcome: str = parameter("food", about="The name of what is delivered.")
    step: float | None = parameter(
        None, low=SHORTEST, about="Seconds in every step. By default, 1 plus the model's latency."
    )
    magazine: bool = parameter(
        True, sizes=True, about="False gives each delivery at once, with nothing to collect."
    )

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Let a delivery follow either action: the schedule says when one does."""
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start="box")
        if self.step is not None:
            graph.graph.update(dwell=self.step, clocked=True)
        paid = {"outcome": self.outcome, "ends_trial": True}
        for action in ("press", "rest"):
            graph.add_edge("box", "box", action=action, when="empty")
            if self.magazine:
                graph.add_edge("box", "magazine", action=action, when="delivered")
            else:
                graph.add_edge("box", "box", action=action, when="delivered", **paid)
        if self.magazine:
            graph.add_edge("magazine", "box", action="collect", **paid)
        return graph

    def setup(self, space: Space) -> None:
        """Keep the presses or seconds still required, and the deliveries not yet collected."""
        self.press = space.number("action", "press")
        self.collect = space.number("action", "collect") if self.magazine else -1
        self.left = 0.0
        self.waiting = 0

    def enter_phase(self, phase: Phase) -> None:
        """Empty the magazine, and set the first requirement."""
        self.left = self.requirement()
        self.waiting = 0

    def condition(self, move: Move) -> int:
        """Run the schedule. Collecting takes everything that has been delivered."""
        self.waiting += move.claimed if move.is_armed_by_yoke else self.deliveries(move)
        case = 1 if self.waiting > 0 else 0
        if move.action == self.collect or not self.magazine:
            move.scale = float(self.waiting)
            self.waiting = 0
        move.holds = self.waiting > 0
        return case

    def requirement(self) -> float:
        """Return the presses or seconds that the next delivery requires."""
        raise NotImplementedError

    def progress(self, move: Move) -> float:
        """Return how much of the requirement a move meets."""
        return move.duration

    def deliveries(self, move: Move) -> int:
        """Pay a press that ends with the requirement met, and start the next from there."""
        self.left -= self.progress(move)
        if move.action != self.press or self.left > ROUNDING:
            return 0
        self.left = self.requirement()
        return 1


class FixedRatio(Schedule):
    """Every so many presses, one pays (FR)."""

    presses: int = parameter(10, low=1, about="Presses for each delivery.")

    def requirement(self) -> float:
        """Require the same number each time."""
        return float(self.presses)

    def progress(self, move: Move) -> float:
        """Count presses."""
        return 1.0 if move.action == self.press else 0.0


class RandomRatio(Schedule):
    """Every press has the same chance of paying (RR)."""

    presses: float = parameter(10.0, low=1.0, about="Mean presses for each delivery.")

    def requirement(self) -> float:
        """Require one lucky press."""
        return 1.0

    def progress(self, move: Move) -> float:
        """Draw whether this is it."""
        return 1.0 if move.action == self.press and self.random.random() * self.presses < 1 else 0.0


class FixedInterval(Schedule):
    """A press pays once a fixed time has passed since the last one that did (FI)."""

    interval: float = parameter(30.0, low=0.0, about="Seconds until a press can pay again.")

    def requirement(self) -> float:
        """Require the same wait each time."""
        return self.interval


class RandomInterval(Schedule):
    """A press pays once an exponential wait has passed since the last one that did (RI)."""

    interval: float = parameter(30.0, low=0.0, about="Mean seconds until a press can pay again.")

    def requirement(self) -> float:
        """Draw a wait."""
        return self.random.exponential(self.interval)


class FixedTime(Schedule):
    """Deliveries come by the clock, whatever the subject does (FT)."""

    interval: float = parameter(10.0, low=SHORTEST, about="Seconds between deliveries.")

    def requirement(self) -> float:
        """Require the same wait each time."""
        return self.interval

    def deliveries(self, move: Move) -> int:
        """Deliver by the clock alone."""
        return self.fall_due(move.duration)

    def fall_due(self, seconds: float) -> int:
        """Count the deliveries in this time. Carry the rest over, so that they do not drift."""
        self.left -= seconds
        due = max(0, math.floor((ROUNDING - self.left) / self.interval) + 1)
        self.left += due * self.interval
        return due


class Omission(FixedTime):
    """Deliveries come by the clock, but a press puts the next one off.

    A press fills its whole step, so it also puts off a delivery that was due within that step.
    """

    source = DEZFOULI_2012

    delay: float = parameter(10.0, low=0.0, about="The least seconds from a press to a delivery.")

    def deliveries(self, move: Move) -> int:
        """Deliver by the clock, except during a press."""
        if move.action != self.press:
            return self.fall_due(move.duration)
        self.left = max(self.left - move.duration, self.delay)
        return 0
