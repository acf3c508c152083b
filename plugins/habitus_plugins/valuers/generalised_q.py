"""Values and choice traces at two speeds each, and their products."""

from typing import Any

import numpy as np

from habitus import Pair, Space, Step, Valuer, parameter, part
from habitus_plugins.valuers.habit_strength import HabitStrength


def _weight(default: float, of: str) -> Any:
    return parameter(default, typical=(-30.0, 30.0), about=f"The weight of {of}.")


class GeneralisedQ(Valuer):
    """Value an action at sum_i (B_i Q_i + K_i H_i) + sum_ij C_ij H_i Q_j, in log odds.

    Each Q follows the action's immediate reward, and each H how often it is taken. Nothing looks
    ahead. The paper's task has one state; here each state has its own Q and H. The defaults are a
    separate fit to the paper's data, pooled over people, in which a reward is worth 1.
    Signals: `q1[state, action]`, `q2[state, action]`, `h1.strength[state, action]` and so on.
    """

    source = "Dezfouli, Griffiths, Ramos, Dayan & Balleine (2019), PLoS Comput Biol 15:e1006903"

    h1: HabitStrength = part(HabitStrength(rate=0.952), about="H_1, whose rate is psi_1.")
    h2: HabitStrength = part(HabitStrength(rate=0.999), about="H_2, whose rate is psi_2.")
    phi1: float = parameter(0.003, low=0.0, high=1.0, about="The learning rate of Q_1.")
    phi2: float = parameter(0.89, low=0.0, high=1.0, about="The learning rate of Q_2.")
    b1: float = _weight(21.7, "Q_1")
    b2: float = _weight(-0.42, "Q_2")
    k1: float = _weight(30.0, "H_1")
    k2: float = _weight(-27.99, "H_2")
    c11: float = _weight(9.58, "H_1 Q_1")
    c12: float = _weight(-30.0, "H_1 Q_2")
    c21: float = _weight(2.48, "H_2 Q_1")
    c22: float = _weight(29.15, "H_2 Q_2")

    def setup(self, space: Space) -> None:
        """Start both values at 0."""
        self.q1 = np.zeros((space.states, space.actions))
        self.q2 = np.zeros((space.states, space.actions))

    def value(self, state: int, action: int) -> float:
        """Add up the values, the traces and their products."""
        q1, q2 = self.q1[state, action], self.q2[state, action]
        h1, h2 = self.h1.value(state, action), self.h2.value(state, action)
        products = h1 * (self.c11 * q1 + self.c12 * q2) + h2 * (self.c21 * q1 + self.c22 * q2)
        return float(self.b1 * q1 + self.b2 * q2 + self.k1 * h1 + self.k2 * h2 + products)

    def add_macro(self, pair: Pair) -> None:
        """Start a macro with the values and the traces of its first option."""
        self.q1[pair.state, pair.slot] = self.q1[pair.state, pair.action]
        self.q2[pair.state, pair.slot] = self.q2[pair.state, pair.action]
        self.h1.add_macro(pair)
        self.h2.add_macro(pair)

    def learn(self, step: Step) -> None:
        """Move the chosen action's Q_i by phi_i (r - Q_i), and every action's traces."""
        self.h1.learn(step)
        self.h2.learn(step)
        if step.learning:
            at = step.state, step.action
            self.q1[at] += self.phi1 * step.modulated(step.reward - self.q1[at])
            self.q2[at] += self.phi2 * step.modulated(step.reward - self.q2[at])
