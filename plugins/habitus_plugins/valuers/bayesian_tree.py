"""Planned values with their uncertainty."""

from dataclasses import replace

import numpy as np

from habitus import Choice, Pair, Phase, Space, Step, WorldModel, parameter, part
from habitus_plugins.valuers.beta_values import NOT_TERMINAL, TIE, BetaValuer
from habitus_plugins.world_models.counted import Counted

MOST_SWEEPS = 1000


class BayesianTree(BetaValuer):
    """Iterate the mean and second moment of each value through Dirichlet beliefs about successors.

    Any state may follow any other. The prior's part of each sum is the same for every action, so
    it is kept as a running total, and a step's time grows with the task's edges.
    Each iteration starts from the last one's result. Trials must pay once at most, from 0 to 1.
    Signals: `mean[state, action]` (M), `square[state, action]` (M2).
    """

    needs = ("model.tries", "model.fade")

    model: WorldModel = part(Counted(), about="Counts the successors, above the prior.")
    tolerance: float = parameter(
        1e-3, low=1e-12, about="Stop iterating when no state's moments change by more."
    )

    def space_for(self, part: str, space: Space) -> Space:
        """Number the terminal states after the others."""
        terminals = space.outcomes + 1
        links = space.transitions + space.states * space.actions * terminals
        return replace(space, states=space.states + terminals, transitions=links)

    def setup(self, space: Space) -> None:
        """Start from the prior. An unseen state may offer any action."""
        super().setup(space)
        successors = space.states + space.outcomes + 1
        self.counted = Step(space)  # a step as the model sees it, which may reach a terminal state
        self.prior_total = self.prior_onward = self.prior_first = self.prior_second = 0.0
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
        self.prior_total, self.prior_onward = self.priors.sum(), states * self.successor_prior
        self.prior_first = self.prior_second = 0.0
        for successor in range(len(self.priors)):
            self.add_prior(successor, 1.0)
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
        self.add_prior(state, -1.0)
        self.state_mean[state], self.state_square[state] = mean, square
        self.add_prior(state, 1.0)
        return float(change)

    def second_term(self, successor: int, count: float) -> float:
        """Return c (c + 1) m2 - (c m)^2."""
        share = count * self.state_mean[successor]
        return float(count * (count + 1) * self.state_square[successor] - share * share)

    def add_prior(self, successor: int, sign: float) -> None:
        """Add one successor's prior count to the running totals, or take it away."""
        self.prior_first += sign * self.priors[successor] * self.state_mean[successor]
        self.prior_second += sign * self.second_term(successor, self.priors[successor])

    def back_up(self, state: int, action: int) -> None:
        """Compute an action's moments from its successors'."""
        total, onward = self.prior_total, self.prior_onward
        first, second = self.prior_first, self.prior_second
        tries = self.model.tries(state, action)  # type: ignore[attr-defined]
        for successor, chance in self.model.successors(state, action):
            prior, count = self.priors[successor], chance * tries
            total += count
            onward += count if successor < len(self.mean) else 0.0
            first += count * self.state_mean[successor]
            second += self.second_term(successor, prior + count) - self.second_term(
                successor, prior
            )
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
        counted, terminal = self.counted, self.terminal_of(step)
        counted.begin_like(step)
        counted.next_state = (
            step.next_state if terminal == NOT_TERMINAL else len(self.mean) + terminal
        )
        self.model.learn(counted)
        self.model.fade(self.finish(step))  # type: ignore[attr-defined]
        self.is_current = False

    def add_macro(self, pair: Pair) -> None:
        """Count anew where a slot's option leads."""
        self.model.add_macro(pair)

    def remove_macro(self, pair: Pair) -> None:
        """Do the same again."""
        self.model.restart(pair.state, pair.slot)
