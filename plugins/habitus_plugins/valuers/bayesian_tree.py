"""Planned values with their uncertainty."""

import numpy as np

from habitus import Choice, Phase, Space, Step, parameter
from habitus_plugins.valuers.beta_values import NOT_TERMINAL, TIE, BetaValuer

MOST_SWEEPS = 1000


class BayesianTree(BetaValuer):
    """Iterate the mean and second moment of each value through Dirichlet beliefs about successors.

    Any state may follow any other, so memory and time grow with the square of their number.
    Each iteration starts from the last one's result. Trials must pay once at most, from 0 to 1.
    Signals: `mean[state, action]` (M), `square[state, action]` (M2).
    """

    tolerance: float = parameter(
        1e-3, low=1e-12, about="Stop iterating when no state's moments change by more."
    )

    def setup(self, space: Space) -> None:
        """Number the terminal states after the others. An unseen state may offer any action."""
        super().setup(space)
        successors = space.states + space.outcomes + 1
        self.counts = np.zeros((space.states, space.actions, successors))  # above the prior
        self.priors = np.zeros(successors)
        self.offered = np.ones((space.states, space.actions), bool)
        self.mean = np.zeros((space.states, space.actions))
        self.square = np.zeros((space.states, space.actions))
        self.state_mean = np.full(successors, 0.5)
        self.state_square = np.full(successors, 0.25)
        self.is_current = False

    def enter_phase(self, phase: Phase) -> None:
        """Admit new terminal states, and let a devaluation reach every value."""
        super().enter_phase(phase)
        states = len(self.mean)
        for successor in range(len(self.priors)):
            exists = successor < states or self.exists[successor - states]
            self.priors[successor] = self.successor_prior if exists else 0.0
        self.is_current = False

    def prepare(self, choice: Choice) -> None:
        """Notice what is on offer, and iterate if anything has changed."""
        for action in range(choice.actions):
            if self.offered[choice.state, action] != choice.available[action]:
                self.offered[choice.state, action] = choice.available[action]
                self.is_current = False
        if self.is_current:
            return
        states = len(self.mean)
        for terminal in range(len(self.paid)):
            mean, square = self.terminal_moments(terminal)
            self.state_mean[states + terminal], self.state_square[states + terminal] = mean, square
        for _ in range(MOST_SWEEPS):
            change = 0.0
            for back in range(states):  # later states tend to be nearer the reward
                change = max(change, self.revise(states - 1 - back))
            if change <= self.tolerance:
                break
        self.is_current = True

    def revise(self, state: int) -> float:
        """Give a state the moments of its best action, and return how far they moved."""
        mean, square = -1.0, 0.0
        for action in range(self.mean.shape[1]):
            if self.offered[state, action]:
                self.back_up(state, action)
                if self.mean[state, action] > mean + TIE:
                    mean, square = self.mean[state, action], self.square[state, action]
        change = max(abs(mean - self.state_mean[state]), abs(square - self.state_square[state]))
        self.state_mean[state], self.state_square[state] = mean, square
        return float(change)

    def back_up(self, state: int, action: int) -> None:
        """Compute an action's moments from its successors'."""
        total, onward, first, second = 0.0, 0.0, 0.0, 0.0
        for successor in range(len(self.state_mean)):
            count = self.priors[successor] + self.counts[state, action, successor]
            share = count * self.state_mean[successor]
            total += count
            onward += count if successor < len(self.mean) else 0.0
            first += share
            second += count * (count + 1) * self.state_square[successor] - share * share
        self.mean[state, action] = first / total
        square = (first * first + second) / (total + 1) + self.step_noise * onward
        self.square[state, action] = square / total

    def value(self, state: int, action: int) -> float:
        """Return the mean."""
        return float(self.mean[state, action])

    def variance(self, state: int, action: int) -> float:
        """Return the variance, with the noise of searching."""
        mean = self.value(state, action)
        return float(self.square[state, action] - mean * mean)

    def learn(self, step: Step) -> None:
        """Count the transition, then let every count decay."""
        if not step.learning:
            return
        terminal = self.terminal_of(step)
        reached = step.next_state if terminal == NOT_TERMINAL else len(self.mean) + terminal
        self.counts[step.state, step.action, reached] += 1
        left = self.finish(step)
        for state in range(len(self.mean)):
            for action in range(step.actions):
                for successor in range(len(self.state_mean)):
                    self.counts[state, action, successor] *= left
        self.is_current = False
