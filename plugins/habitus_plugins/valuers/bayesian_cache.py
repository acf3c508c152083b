"""Cached values with their uncertainty."""

import numpy as np

from habitus import Phase, Space, Step
from habitus_plugins.valuers.beta_values import NOT_TERMINAL, TIE, BetaValuer


class BayesianCache(BetaValuer):
    """Keep a Beta(x, y) for each action, and update it from the next state's by matching moments.

    The prior is what `bayesian_tree` believes before any experience, which is all that
    `step_noise` and `successor_prior` are for here. Trials must pay once at most, from 0 to 1.
    Signals: `x[state, action]` and `y[state, action]`, both less the prior.
    """

    def setup(self, space: Space) -> None:
        """Keep the evidence about each action, over and above the prior."""
        super().setup(space)
        self.x = np.zeros((space.states, space.actions))
        self.y = np.zeros((space.states, space.actions))
        self.prior = 0.0

    def enter_phase(self, phase: Phase) -> None:
        """At the start, find the prior: solve the tree's equation, where every mean is a half."""
        super().enter_phase(phase)
        if not phase.is_first:
            return
        states, terminals, count = len(self.x), 0, self.successor_prior
        for terminal in range(len(self.exists)):
            terminals += 1 if self.exists[terminal] else 0
        total = count * (states + terminals)
        share = count * (count + 1) / (total * (total + 1))  # of each successor's second moment
        square = 0.25 * (total - count) / (total + 1)
        square += share * terminals * self.moments(self.reward_prior, self.reward_prior)[1]
        square += self.step_noise * states / (states + terminals)
        self.prior = 0.5 * self.evidence(0.5, square / (1 - share * states))

    def evidence(self, mean: float, square: float) -> float:
        """Return x + y for the Beta that has these two moments."""
        return (mean - square) / (square - mean * mean)

    def belief(self, state: int, action: int) -> tuple[float, float]:
        """Return the two moments of an action's value."""
        return self.moments(self.prior + self.x[state, action], self.prior + self.y[state, action])

    def value(self, state: int, action: int) -> float:
        """Return the mean."""
        return self.belief(state, action)[0]

    def variance(self, state: int, action: int) -> float:
        """Return the variance."""
        mean, square = self.belief(state, action)
        return square - mean * mean

    def ahead(self, step: Step) -> tuple[float, float]:
        """Return the moments of the terminal state reached, or of the best next action."""
        terminal = self.terminal_of(step)
        if terminal != NOT_TERMINAL:
            return self.terminal_moments(terminal)
        best, best_square = -1.0, 0.0
        for action in range(step.actions):
            if step.next_available[action]:
                mean, square = self.belief(step.next_state, action)
                if mean > best + TIE:
                    best, best_square = mean, square
        return best, best_square

    def learn(self, step: Step) -> None:
        """Take the next state's value as one observation, then let all evidence decay."""
        if not step.learning:
            return
        next_mean, next_square = self.ahead(step)
        x = self.prior + self.x[step.state, step.action]
        total = x + self.prior + self.y[step.state, step.action]
        mean = (x + next_mean) / (total + 1)
        square = (x * x + x + next_square + (2 * x + 1) * next_mean) / ((total + 1) * (total + 2))
        total = self.evidence(mean, square)
        self.x[step.state, step.action] = mean * total - self.prior
        self.y[step.state, step.action] = (1 - mean) * total - self.prior
        left = self.finish(step)
        self.x *= left
        self.y *= left
