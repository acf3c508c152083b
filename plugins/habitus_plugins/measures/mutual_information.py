"""How far actions depend on states."""

import numpy as np

from habitus import Event, Measure, Space


class MutualInformation(Measure):
    """The mutual information of state and action, in bits: the complexity of a policy.

    It is computed from a subject's own counts, so few steps make it too high: by about
    (states - 1) (actions - 1) / (1.39 steps), if actions ignore the state.
    """

    source = "Gershman (2020), Cognition 204:104394"

    def setup(self, space: Space) -> None:
        """Keep the number of actions."""
        self.actions = space.actions

    def observe(self, event: Event) -> float:
        """Number the pair of the state and the action."""
        return float(event.state * self.actions + event.action)

    def summarise(self, observations: np.ndarray) -> float:
        """Return H(state) + H(action) - H(state, action)."""
        states, actions = np.divmod(observations, self.actions)
        return max(0.0, entropy(states) + entropy(actions) - entropy(observations))

    def label(self) -> str:
        """Give the unit."""
        return "Information about the state in the action (bits)"


def entropy(values: np.ndarray) -> float:
    """Return the entropy of a sample, in bits."""
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return float(-shares @ np.log2(shares))
