"""Values of features, which make a subject track the sign."""

import numpy as np

from habitus import Space, Step, Valuer, highest, parameter
from habitus_plugins.sources import LESAINT_2014


class FeatureValues(Valuer):
    """Value the thing that an action attends to, in whichever state: V(f).

    Each action is one feature, so name actions by their objects, such as `lever`. The error is
    delta = r + gamma max V(f') - V(f), with no future after a trial's end. The equations are
    second-hand, from a port of the model. Signals: `worth[action]` (V), `prediction_error`.
    """

    source = LESAINT_2014

    rate: float = parameter(0.1, low=0.0, high=1.0, about="The learning rate (alpha).")
    discount: float = parameter(0.9, low=0.0, high=1.0, about="For each step (gamma).")
    fading: float = parameter(0.0, low=0.0, high=1.0, about="The share lost between trials (u).")
    fades: list[str] = parameter([], about="The features that stay, unrewarded, between trials.")

    def setup(self, space: Space) -> None:
        """Start every feature at 0."""
        self.worth = np.zeros(space.actions)
        self.stays = np.zeros(space.actions, bool)
        for name in self.fades:
            self.stays[space.number("action", name)] = True
        self.prediction_error = 0.0

    def value(self, state: int, action: int) -> float:
        """Look the feature up, whatever the state."""
        return float(self.worth[action])

    def is_last(self, step: Step) -> bool:
        """Look no further than a trial's end."""
        return step.ends_trial

    def learn(self, step: Step) -> None:
        """Move the feature's value by the error, and let values fade at the end of a trial."""
        ahead = 0.0 if self.is_last(step) else step.discount(self.discount)
        target = step.earned(self.discount) + ahead * highest(self.worth, step.next_available)
        self.prediction_error = step.modulated(target - self.worth[step.action])
        if step.learning:
            self.worth[step.action] += self.rate * self.prediction_error
            if step.ends_trial:
                self.worth *= 1 - self.fading * self.stays
