"""Habits that come from repetition alone."""

import numpy as np

from habitus import Pair, Space, Step, Valuer, parameter
from habitus_plugins.sources import MILLER_2019


class HabitStrength(Valuer):
    """Track how often each action is taken in each state. Reward plays no part.

    Signals: `strength[state, action]` (H).
    """

    source = MILLER_2019
    gives = "habit strength"

    rate: float = parameter(0.001, low=0.0, high=1.0, about="The learning rate (alpha_H).")

    def setup(self, space: Space) -> None:
        """Start with no habits."""
        self.strength = np.zeros((space.states, space.actions))

    def value(self, state: int, action: int) -> float:
        """Return the habit's strength, from 0 to 1."""
        return float(self.strength[state, action])

    def add_macro(self, pair: Pair) -> None:
        """Start a macro as strong as its first option."""
        self.strength[pair.state, pair.slot] = self.strength[pair.state, pair.action]

    def learn(self, step: Step) -> None:
        """Move the action taken toward 1, and the state's others toward 0."""
        if not step.learning:
            return
        for action in range(step.actions):
            taken = 1.0 if action == step.action else 0.0
            gap = taken - self.strength[step.state, action]
            self.strength[step.state, action] += self.rate * gap
