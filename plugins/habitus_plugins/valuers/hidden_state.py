"""Values that depend on a context which is never seen, only inferred."""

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
        prior = (1 - self.hazard) * self.belief + self.hazard / len(self.belief)
        miss = (step.reward - self.rewards[:, step.state, step.action]) / self.noise
        evidence = np.log(prior) - miss * miss / 2  # in logarithms, or a surprise would underflow
        self.belief[:] = np.exp(evidence - evidence.max())
        self.belief /= self.belief.sum()

    def is_last(self, step: Step) -> bool:
        """Look no further than a trial's end."""
        return step.ends_trial

    def learn(self, step: Step) -> None:
        """Update the belief, then let each context learn its share of the step."""
        state, action = step.state, step.action
        self.prediction = self.value(state, action)
        if step.learning:
            self.infer(step)
        offered = np.flatnonzero(step.next_available)
        best = max(self.value(step.next_state, int(action)) for action in offered)
        ahead = 0.0 if self.is_last(step) else step.discount(self.discount)
        target = step.earned(self.discount) + ahead * best
        self.prediction_error = step.modulated(target - self.prediction)
        if step.learning:
            for context in range(len(self.belief)):
                rate = self.rate * self.belief[context]
                miss = step.reward - self.rewards[context, state, action]
                error = step.modulated(target - self.q[context, state, action])
                self.rewards[context, state, action] += rate * miss
                self.q[context, state, action] += rate * error
