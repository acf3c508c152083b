"""A habit and a planner that each become ready at their own time."""

import math

import numpy as np

from habitus import Arbiter, Choice, Space, Valuer, parameter, softmax


def _is_ready(time: float, mean: float, sd: float) -> float:
    """Return the chance that a normally distributed preparation is over by a time."""
    return math.erfc((mean - time) / (sd * math.sqrt(2))) / 2


class PreparationTimes(Arbiter):
    """At the deadline T, the planner responds if it is ready, else the habit if it is, else chance.

    H = cdf((T - mu_h) / sigma_h) and G = (1 - rho) cdf((T - mu_g) / sigma_g) are the chances of
    being ready. The latency is T. Without a deadline, H = 1, G = 1 - rho, and the latency is the
    usual one. The paper has fixed chances for p_g and p_h; here each is a softmax of values.
    It gives chances and not values, so it takes the place of the controller's choice rule.
    """

    source = "Hardwick, Forrence, Krakauer & Haith (2019), Nat Hum Behav 3:1252"
    gives_chances = True

    habit_time: float = parameter(0.45, low=0.0, typical=(0.0, 0.75), about="Mean seconds (mu_h).")
    habit_sd: float = parameter(0.1, low=0.001, typical=(0.01, 0.5), about="Its SD (sigma_h).")
    planner_time: float = parameter(0.5, low=0.0, typical=(0.0, 0.75), about="Mean seconds (mu_g).")
    planner_sd: float = parameter(0.1, low=0.001, typical=(0.01, 0.5), about="Its SD (sigma_g).")
    lapse: float = parameter(
        0.04, low=0.0, high=1.0, about="The chance that the planner is never ready (rho)."
    )
    habit_beta: float = parameter(
        5.0, low=0.0, typical=(0.0, 20.0), about="The inverse temperature of p_h (beta_h)."
    )
    planner_beta: float = parameter(
        6.0, low=0.0, typical=(0.0, 20.0), about="The inverse temperature of p_g (beta_g)."
    )

    def setup(self, space: Space) -> None:
        """Make room for one valuer's values and weights."""
        self._values, self._weights = np.zeros(space.actions), np.zeros(space.actions)

    def add(
        self, share: float, valuer: Valuer, beta: float, choice: Choice, chances: np.ndarray
    ) -> None:
        """Add a share of one valuer's softmax to the chances."""
        for action in range(choice.actions):
            if choice.available[action]:
                self._values[action] = valuer.value(choice.state, action)
        softmax(self._values, choice.available, beta, self._weights)
        total = self._weights.sum()
        for action in range(choice.actions):
            chances[action] += share * self._weights[action] / total

    def combine(self, choice: Choice, planner: Valuer, habit: Valuer, values: np.ndarray) -> None:
        """Give P(a) = G p_g(a) + (1 - G) H p_h(a) + (1 - G) (1 - H) p_0(a), with p_0 uniform."""
        h = _is_ready(choice.deadline, self.habit_time, self.habit_sd)
        g = (1 - self.lapse) * _is_ready(choice.deadline, self.planner_time, self.planner_sd)
        guess = (1 - g) * (1 - h) / choice.available.sum()
        for action in range(choice.actions):
            values[action] = guess if choice.available[action] else 0.0
        self.add(g, planner, self.planner_beta, choice, values)
        self.add((1 - g) * h, habit, self.habit_beta, choice, values)
        choice.habit = (1 - g) * h
        if choice.deadline < math.inf:
            choice.latency = choice.deadline
