"""Values that depend on a context which is never seen, only inferred."""

import math

import numpy as np

from habitus import Space, Step, Valuer, parameter
from habitus_plugins.sources import HUYS_2014


class HiddenState(Valuer):
    """Infer the context from rewards by Bayes's rule, and learn values within each context.

    A surprise in one state moves the belief, and so the values of all states (section 3.2). The
    paper gives no equations for this learner; these are chosen. It is not told what the contexts
    are: each learns its rewards and values in proportion to the belief in it. Values look no
    further than the end of a trial.

    Signals: `prediction`, `prediction_error`, `belief[context]`.
    """

    source = HUYS_2014

    contexts: int = parameter(2, low=1, high=100, sizes=True, about="How many it can tell apart.")
    rate: float = parameter(0.1, low=0.0, high=1.0, about="The learning rate.")
    discount: float = parameter(1.0, low=0.0, high=1.0, about="For each step (gamma).")
    hazard: float = parameter(
        0.05, low=1e-9, high=1.0, about="The assumed chance, each step, of a new draw of context."
    )
    noise: float = parameter(0.3, low=1e-3, about="The assumed standard deviation of rewards.")

    def setup(self, space: Space) -> None:
        """Start in the first context, so that the others stay free for what it cannot explain."""
        self.rewards = np.zeros((self.contexts, space.states, space.actions))
        self.q = np.zeros((self.contexts, space.states, space.actions))
        self.belief = np.zeros(self.contexts)
        self.belief[0] = 1.0
        self.prediction = 0.0
        self.prediction_error = 0.0

    def value(self, state: int, action: int) -> float:
        """Average the contexts' values by the belief in each."""
        total = 0.0
        for context in range(len(self.belief)):
            total += self.belief[context] * self.q[context, state, action]
        return total

    def infer(self, step: Step) -> None:
        """Allow for a change of context, then weigh each by how well it predicted the reward."""
        count, highest = len(self.belief), -math.inf
        for context in range(count):  # in logarithms, or a large surprise would underflow
            prior = (1 - self.hazard) * self.belief[context] + self.hazard / count
            miss = (step.reward - self.rewards[context, step.state, step.action]) / self.noise
            self.belief[context] = math.log(prior) - miss * miss / 2
            highest = max(highest, self.belief[context])
        total = 0.0
        for context in range(count):
            self.belief[context] = math.exp(self.belief[context] - highest)
            total += self.belief[context]
        for context in range(count):
            self.belief[context] /= total

    def learn(self, step: Step) -> None:
        """Update the belief, then let each context learn its share of the step."""
        state, action = step.state, step.action
        self.prediction = self.value(state, action)
        if step.learning:
            self.infer(step)
        best = -math.inf
        for following in range(step.actions):
            if step.next_available[following]:
                best = max(best, self.value(step.next_state, following))
        target = step.reward + (0.0 if step.ends_trial else self.discount * best)
        self.prediction_error = step.modulated(target - self.prediction)
        if step.learning:
            for context in range(len(self.belief)):
                rate = self.rate * self.belief[context]
                miss = step.reward - self.rewards[context, state, action]
                error = step.modulated(target - self.q[context, state, action])
                self.rewards[context, state, action] += rate * miss
                self.q[context, state, action] += rate * error
