"""Cached action values that know how uncertain they are."""

import networkx as nx
import numpy as np

from habitus import Pair, Space, Step, Valuer, best_action, parameter
from habitus_plugins.sources import KERAMATI_2011

MOST_VALUES = 2000  # their covariance takes 32 MB


class KalmanQ(Valuer):
    """Track all action values Q, and their full covariance P, with a Kalman filter.

    Each reward is a noisy observation of Q(s, a) - gamma Q(s', b). As in the authors' simulator,
    the best next action b is fixed first, so the paper's unscented transform is not needed.
    Signals: `q[state, action]`, `prediction_error`.
    """

    source = KERAMATI_2011

    discount: float = parameter(0.95, low=0.0, high=1.0, about="For each step (gamma).")
    observation_noise: float = parameter(0.08, low=1e-6, about="The variance of a reward (Pn).")
    process_noise: float = parameter(5e-6, low=0.0, about="Added to each variance on each step.")
    inflation: float = parameter(
        0.0, low=0.0, high=0.01, about="The share by which P grows on each step."
    )

    def objection(self, graph: "nx.MultiDiGraph[str]") -> str | None:
        """Refuse a task whose covariance would be too large."""
        actions = {edge["action"] for _, _, edge in graph.edges(data=True)}
        if len(graph) * len(actions) > MOST_VALUES:
            return f"needs at most {MOST_VALUES:,} pairs of a state and an action"
        return None

    def setup(self, space: Space) -> None:
        """Start with Q = 0 and P = I. P has the row state x actions + action for each value."""
        self.q = np.zeros((space.states, space.actions))
        self.covariance = np.eye(self.q.size)
        self.with_reward = np.zeros(self.q.size)  # each value's covariance with the reward, Ph
        self.prediction_error = 0.0

    def value(self, state: int, action: int) -> float:
        """Return the mean."""
        return float(self.q[state, action])

    def variance(self, state: int, action: int) -> float:
        """Return the value's entry on the diagonal of P."""
        row = state * self.q.shape[1] + action
        return max(float(self.covariance[row, row]), 0.0)

    def add_macro(self, pair: Pair) -> None:
        """Start a macro at the mean of its first option."""
        self.q[pair.state, pair.slot] = self.q[pair.state, pair.action]

    def learn(self, step: Step) -> None:
        """Compute the prediction error, and let it correct every value that covaries with it."""
        best = best_action(self.q[step.next_state], step.next_available)
        ahead = 0.0 if step.terminal else step.discount(self.discount)
        target = step.earned(self.discount) + ahead * self.q[step.next_state, best]
        self.prediction_error = step.modulated(target - self.q[step.state, step.action])
        if step.learning:
            self.diffuse()
            here = step.state * step.actions + step.action
            self.correct(here, step.next_state * step.actions + best, ahead)

    def diffuse(self) -> None:
        """Grow less certain, since the world may have changed."""
        if self.inflation > 0:
            self.covariance *= 1 + self.inflation
        for row in range(len(self.covariance)):
            self.covariance[row, row] += self.process_noise

    def correct(self, here: int, there: int, ahead: float) -> None:
        """Make the Kalman update for h = e(here) - ahead x e(there)."""
        covariance, shared = self.covariance, self.with_reward
        for row in range(len(shared)):
            shared[row] = covariance[here, row] - ahead * covariance[there, row]
        precision = 1 / (shared[here] - ahead * shared[there] + self.observation_noise)
        values = self.q.ravel()
        for row in range(len(shared)):
            if shared[row] != 0:
                values[row] += shared[row] * precision * self.prediction_error
                for column in range(len(shared)):
                    covariance[row, column] -= shared[row] * shared[column] * precision
