"""A planner that backs up one value a step, which makes a subject track the goal."""

import math

import numpy as np

from habitus import Space, Step, Valuer, parameter
from habitus_plugins.sources import LESAINT_2014


class GradualPlanner(Valuer):
    """Learn a model, and plan only the action just taken: Q = R + gamma sum T max Q'.

    R and T start at 0, so T sums to less than 1 at first. R holds rewards, not outcomes, and
    stimulation changes nothing. Memory grows with the square of the states.
    Signals: `q[state, action]`.
    """

    source = LESAINT_2014

    rate: float = parameter(0.1, low=0.0, high=1.0, about="Of R and T (alpha).")
    discount: float = parameter(0.9, low=0.0, high=1.0, about="For each step (gamma).")
    starting_values: dict[str, dict[str, float]] = parameter(
        {}, about="Of Q, by state and action. The rest are 0."
    )

    def setup(self, space: Space) -> None:
        """Start with an empty model."""
        self.q = np.zeros((space.states, space.actions))
        for state, values in self.starting_values.items():
            for action, value in values.items():
                self.q[space.number("state", state), space.number("action", action)] = value
        self.reward = np.zeros_like(self.q)
        self.leads_to = np.zeros((space.states, space.actions, space.states))
        self.offered = np.zeros((space.states, space.actions), bool)

    def value(self, state: int, action: int) -> float:
        """Look the value up."""
        return float(self.q[state, action])

    def best(self, state: int) -> float:
        """Return the highest value among the actions that a state was seen to offer."""
        best = -math.inf
        for action in range(self.q.shape[1]):
            if self.offered[state, action]:
                best = max(best, self.q[state, action])
        return best

    def learn(self, step: Step) -> None:
        """Move R and T, then back one value up. Nothing follows the end of a trial."""
        if not step.learning:
            return
        state, action, future = step.state, step.action, 0.0
        for other in range(step.actions):
            self.offered[step.next_state, other] = step.next_available[other]
        self.reward[state, action] += self.rate * (step.reward - self.reward[state, action])
        for successor in range(len(self.q)):
            reached = float(successor == step.next_state and not step.ends_trial)
            gap = reached - self.leads_to[state, action, successor]
            self.leads_to[state, action, successor] += self.rate * gap
            if self.leads_to[state, action, successor] > 0:
                future += self.leads_to[state, action, successor] * self.best(successor)
        self.q[state, action] = self.reward[state, action] + self.discount * future
