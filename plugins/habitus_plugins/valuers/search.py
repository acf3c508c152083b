"""Goal-directed values: the search of Dezfouli & Balleine (2012), without its macros."""

import math

import numpy as np

from habitus import (
    Choice,
    Neighbourhood,
    Phase,
    Planner,
    Space,
    Step,
    Valuer,
    alias,
    parameter,
    require,
)
from habitus_plugins.sources import DEZFOULI_2012
from habitus_plugins.valuers.reward_rate import tracked_rate
from habitus_plugins.world_models.counted import Counted

TIE = 1e-12  # values this close differ by rounding alone
NOWHERE = -1


class Search(Planner):
    """Search a world model a few steps ahead, with cached values at the leaves.

    Attributes:
        worth: V of the states near the root, at the last two depths that were searched.
        values: Q of each option at `root`, of which `best` is the highest.
    """

    source = DEZFOULI_2012
    shows: tuple[str, ...] = ("reward_rate", "prediction_error", "state_value", "action_value")  # type: ignore[misc]
    model = Counted()

    depth: int = parameter(3, low=0, high=100, about="Steps ahead. 0 uses cached values alone.")
    cached_rate: float = parameter(0.05, low=0.0, high=1.0, about="Of cached values.")
    average_rate: float = parameter(0.002, low=0.0, high=1.0, about="Of the reward rate (sigma).")
    discount: float | None = parameter(
        None, low=0.0, high=1.0, about="Discount each step (gamma) instead of charging for time."
    )
    rate: float = alias("cached_rate", "model.rate", low=0.0, high=1.0, about="Of both.")
    duration_rate: float = alias("model.duration_rate", low=0.0, high=1.0)
    forgetting: float = alias("model.forgetting", low=0.0, high=1.0)
    knows_transitions: bool = alias("model.knows_transitions")
    by_trial: bool = alias("model.by_trial")

    def validate(self) -> None:
        """Require durations, to charge for time."""
        if self.discount is None:
            require(self, "world model (or give a `discount`)", self.model, "duration")

    def setup(self, space: Space) -> None:
        """Start every value at 0."""
        self.cached = np.zeros((space.states, space.actions))
        self.near, self.worth = Neighbourhood(space), np.zeros((2, space.states))
        self.values, self.best = np.zeros(space.actions), 0
        self.states, self.root, self.is_searched = space.states, NOWHERE, False
        self.reward_rate = self.prediction_error = self.advantage = 0.0
        self.state_value = self.action_value = 0.0

    @property
    def gamma(self) -> float:
        """What the next state's value is multiplied by."""
        return 1.0 if self.discount is None else self.discount

    @property
    def charge(self) -> float:
        """What a second costs: Rbar."""
        return self.reward_rate if self.discount is None else 0.0

    def q(self, state: int, option: int, depth: int) -> float:
        """Eq 4: Q(s, a) = R - D Rbar + sum of P(z) V(z). An untried option leads back to s."""
        if depth == 0:
            return float(self.cached[state, option])
        model = self.model
        future = 0.0 if model.knows(state, option) else self.v(state, depth - 1)
        for following, chance in model.successors(state, option):
            future += chance * self.v(following, depth - 1)
        delay, time = model.discount(state, option, self.gamma), model.duration(state, option)
        return (
            delay * model.reward(state, option) - time * self.charge + delay * self.gamma * future
        )

    def v(self, state: int, depth: int) -> float:
        """Return V(s) = max Q(s, a), which above the leaves `search` has found already."""
        if depth > 0:
            return float(self.worth[depth % 2, state])
        return max((self.cached[state, a] for a in self.model.options(state)), default=0.0)

    def search(self, root: int, depth: int) -> None:
        """Find V for the states near a root, from the leaves up."""
        self.near.survey(self.model, root, depth - 1)
        for level in range(1, depth):
            for state in self.near.within(self.model, depth - level):
                self.worth[level % 2, state] = max(
                    (self.q(state, a, level) for a in self.model.options(state)), default=0.0
                )

    def look(self, state: int) -> float:
        """Fill in `values` and `best` for a state, and return V. The first of equals wins."""
        if self.root != state:
            if not (self.is_searched and self.near.serves(state)):
                self.search(state, self.depth)
            self.root, self.is_searched, top = state, True, -math.inf
            for option in self.model.options(state):
                self.values[option] = value = self.q(state, option, self.depth)
                self.best, top = option if value > top + TIE else self.best, max(top, value)
        return float(self.values[self.best])

    def search_anew(self) -> None:
        """Drop the last search, since something that it used has changed."""
        self.root, self.is_searched = NOWHERE, False

    def enter_phase(self, phase: Phase) -> None:
        """Search anew, with the new utilities."""
        self.search_anew()

    def prepare(self, choice: Choice) -> None:
        """Notice what is on offer."""
        if self.model.notice(choice.state, choice.available):
            self.search_anew()

    def value(self, state: int, action: int) -> float:
        """Return Q at the full depth, or minus infinity if the option is not on offer."""
        self.look(state)
        return float(self.values[action]) if self.model.offers(state, action) else -math.inf

    def value_at_depth(self, state: int, action: int, depth: int) -> float:
        """Return Q at any depth."""
        self.search(state, depth)
        self.search_anew()
        return self.q(state, action, depth)

    def take_leaves(self, habit: Valuer) -> None:
        """Put another valuer's values in the place of the cached ones."""
        for state in self.model.states():
            if state < self.states:  # the habit knows no others
                for option in self.model.options(state):
                    self.cached[state, option] = habit.value(state, option)
        self.search_anew()

    def learn(self, step: Step) -> None:
        """Compute the prediction error, then update the cached value, Rbar and the model."""
        self.state_value = here = self.look(step.state)
        self.action_value = self.values[step.action]
        if self.model.notice(step.next_state, step.next_available):
            self.search_anew()
        is_last = self.model.is_last(step)
        there = 0.0 if is_last and self.discount is not None else self.look(step.next_state)
        ahead = 0.0 if is_last else step.discount(self.gamma)
        net = step.earned(self.gamma) - step.duration * self.charge
        self.prediction_error = self.advantage = step.modulated(net + ahead * there - here)  # eq 7
        if step.learning:
            target = net + ahead * self.cached[step.next_state, self.best]
            error = step.modulated(target - self.cached[step.state, step.action])
            self.cached[step.state, step.action] += self.cached_rate * error
            if self.discount is not None:  # discounted values say nothing of Rbar
                self.reward_rate = tracked_rate(
                    self.reward_rate, step.reward, step, self.average_rate
                )
            elif self.action_value >= here - TIE and step.duration > 0:  # eq 14
                sample = (step.reward + there - here) / step.duration
                self.reward_rate += self.average_rate * (sample - self.reward_rate)
            self.model.learn(step)
        self.search_anew()
