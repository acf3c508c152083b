"""Arbitration between the contingency of a reinforcer and the strength of habits."""

import math

import numpy as np

from habitus import ANY, Arbiter, Choice, Space, Step, Valuer, named, parameter, softmax
from habitus_plugins.sources import MILLER_2019


class ContingencyHabit(Arbiter):
    """Weigh the habit by w = 1 / (1 + exp(w_g g - w_h h + w_0)).

    The contingency g is the standard deviation of R, an action's expected amount of reinforcer,
    under the previous policy. It ignores utility. Habitisation h is the root of the summed squared
    deviations of the habit's values from their mean.

    The paper's tasks have one state. Here g and h belong to the present state, and the policy is
    that of the last visit, taken to be the softmax of the values at beta 1. R is the discounted
    amount until the trial ends, learned by temporal differences under that policy. Where a trial
    is one step, this is the paper's rule.
    Signals: `contingency` (g), `habitisation` (h), `expected[state, action]` (R).
    """

    source = MILLER_2019

    reinforcer: int = named("outcome", optional=True, about="What R counts. By default, all.")
    rate: float = parameter(0.01, low=0.0, high=1.0, about="The learning rate of R (alpha_R).")
    discount: float = parameter(0.9, low=0.0, high=1.0, about="Of R, for each step in a trial.")
    contingency_gain: float = parameter(5.0, low=0.0, about="How far g favours planning (w_g).")
    habit_gain: float = parameter(5.0, low=0.0, about="How far h favours the habit (w_h).")
    bias: float = parameter(1.0, about="Toward planning (w_0).")
    planner_scale: float = parameter(5.0, low=0.0, about="Multiplies planned values (theta_g).")
    habit_scale: float = parameter(5.0, low=0.0, about="Multiplies the habit's values (theta_h).")

    def setup(self, space: Space) -> None:
        """Expect nothing. The policy in a state that has not been visited is all zeros."""
        self.expected = np.zeros((space.states, space.actions))
        self.policy = np.zeros((space.states, space.actions))
        self.odds = np.zeros(space.actions)  # the present policy, before it is scaled to sum to 1
        self.contingency = 0.0
        self.habitisation = 0.0

    def usual_amount(self, state: int) -> float:
        """Return the mean of R under the policy."""
        mean = 0.0
        for action in range(len(self.odds)):
            mean += self.policy[state, action] * self.expected[state, action]
        return float(mean)

    def assess(self, choice: Choice, habit: Valuer) -> None:
        """Compute g and h."""
        state, usual = choice.state, self.usual_amount(choice.state)
        spread, total, squares, offered = 0.0, 0.0, 0.0, 0
        for action in range(choice.actions):
            gap = self.expected[state, action] - usual
            spread += self.policy[state, action] * gap * gap
            if choice.available[action]:
                strength = habit.value(state, action)
                total += strength
                squares += strength * strength
                offered += 1
        self.contingency = math.sqrt(spread)
        self.habitisation = math.sqrt(max(squares - total * total / offered, 0.0))

    def combine(self, choice: Choice, planner: Valuer, habit: Valuer, values: np.ndarray) -> None:
        """Give each action its drive, D = w theta_h H + (1 - w) theta_g Q."""
        self.assess(choice, habit)
        lean = self.contingency_gain * self.contingency - self.habit_gain * self.habitisation
        weight = 1 / (1 + math.exp(min(lean + self.bias, 700.0)))  # more would overflow
        for action in range(choice.actions):
            if choice.available[action]:
                habitual = self.habit_scale * habit.value(choice.state, action)
                planned = self.planner_scale * planner.value(choice.state, action)
                values[action] = weight * habitual + (1 - weight) * planned
        softmax(values, choice.available, 1.0, self.odds)
        choice.habit = weight

    def learn(self, step: Step) -> None:
        """Remember the policy, and update R for the action taken."""
        if not step.learning:
            return
        self.policy[step.state] = self.odds / self.odds.sum()
        amount = step.amount
        if self.reinforcer != ANY:
            amount = step.outcomes[self.reinforcer]
        if not step.ends_trial:
            amount += self.discount * self.usual_amount(step.next_state)
        gap = amount - self.expected[step.state, step.action]
        self.expected[step.state, step.action] += self.rate * gap
