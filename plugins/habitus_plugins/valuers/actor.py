"""An actor's preferences, taught by a critic."""

import numpy as np

from habitus import Pair, Space, Step, Valuer, parameter


class Actor(Valuer):
    """Strengthen an action when things turn out better than a critic expected of its state.

    The error is delta = r + gamma V(s') - V(s). It moves both V(s) and the preference H(s, a).
    The values that this gives are preferences, not expected rewards.
    Signals: `preference[state, action]`, `critic[state]`, `prediction_error`.
    """

    source = "Barto, Sutton & Anderson (1983), IEEE Trans Syst Man Cybern 13:834"
    gives = "preference"

    rate: float = parameter(0.1, low=0.0, high=1.0, about="The actor's learning rate.")
    critic_rate: float = parameter(0.1, low=0.0, high=1.0, about="The critic's learning rate.")
    discount: float = parameter(0.95, low=0.0, high=1.0, about="For each step (gamma).")

    def setup(self, space: Space) -> None:
        """Start with no preferences and no expectations."""
        self.preference = np.zeros((space.states, space.actions))
        self.critic = np.zeros(space.states)
        self.prediction_error = 0.0

    def value(self, state: int, action: int) -> float:
        """Look the preference up."""
        return float(self.preference[state, action])

    @property
    def advantage(self) -> float:
        """The critic's error is one against the state's value."""
        return self.prediction_error

    def add_macro(self, pair: Pair) -> None:
        """Start a macro with the preference for its first option."""
        self.preference[pair.state, pair.slot] = self.preference[pair.state, pair.action]

    def learn(self, step: Step) -> None:
        """Teach the critic and the actor with one error."""
        ahead = 0.0 if step.terminal else step.discount(self.discount)
        target = step.earned(self.discount) + ahead * self.critic[step.next_state]
        self.prediction_error = step.modulated(target - self.critic[step.state])
        if step.learning:
            self.critic[step.state] += self.critic_rate * self.prediction_error
            self.preference[step.state, step.action] += self.rate * self.prediction_error
