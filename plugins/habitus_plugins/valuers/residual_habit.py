"""Habits that learn what the goal-directed system leaves unpredicted."""

from typing import TYPE_CHECKING

import numpy as np

from habitus import Space, Step, parameter
from habitus_plugins.valuers.free_operant import FreeOperantValuer

if TYPE_CHECKING:
    import networkx as nx


class ResidualHabit(FreeOperantValuer):
    """Strengthen a response by the part of its outcome that neither system predicts.

    The outcome counts by its amount, whatever it is worth now. The arbiter `summation` tells
    it g; with any other, or with no planner, g is 0.
    Signals: `strength[state, action]` (h), `working[state, action]` (h'), `prediction_error` (d).
    """

    gain_rate: float = parameter(0.02, low=0.0, high=1.0, about="For errors above 0 (alpha+).")
    loss_rate: float = parameter(1e-5, low=0.0, high=1.0, about="For the others (alpha-).")
    start: float = parameter(0.0, about="Every habit's strength at birth.")

    def objection(self, graph: "nx.MultiDiGraph[str]") -> str | None:
        """Refuse an outcome that is never wanted, since it would strengthen habits too."""
        for _, _, edge in graph.edges(data=True):
            for name in edge["outcome"]:
                if graph.graph["utilities"][name] <= 0:
                    return f"it needs each outcome to have a utility above 0, which '{name}' lacks"
        return None

    def setup(self, space: Space) -> None:
        """Keep each habit, and a working copy of it."""
        super().setup(space)
        self.strength = np.zeros((space.states, space.actions))
        self.working = np.zeros((space.states, space.actions))
        self.predicted = np.zeros((space.states, space.actions))
        self.prediction_error = 0.0

    def reset(self) -> None:
        """Give both their starting strength."""
        self.strength[:], self.working[:] = self.start, self.start

    def value(self, state: int, action: int) -> float:
        """Return h."""
        return float(self.strength[state, action])

    def allow_for(self, state: int, action: int, predicted: float) -> None:
        """Take note of what the goal-directed system predicts (g)."""
        self.predicted[state, action] = predicted

    def learn_response(self, response: Step) -> None:
        """Move h' by alpha d, where d = o - g - h'."""
        taken = response.state, response.action
        error = response.outcomes.sum() - self.predicted[taken] - self.working[taken]
        self.prediction_error = error = response.modulated(error)
        self.working[taken] += (self.gain_rate if error > 0 else self.loss_rate) * error

    def end_sample(self, state: int) -> None:
        """Set h to h'."""
        self.strength[state] = self.working[state]
