"""Goal-directed values, from a learned model."""

import math
from typing import ClassVar

import numpy as np

from habitus import Choice, Pair, Phase, Planner, Space, Step, Valuer, parameter, rarely
from habitus_plugins.sources import DEZFOULI_2012
from habitus_plugins.valuers.lookahead import DEEPEST, TIE, Lookahead
from habitus_plugins.valuers.world_model import END_OF_LIST, WorldModel


class TreeSearch(Planner):
    """Search a learned model a few steps ahead, with cached values at the leaves (eq 4).

    Time is charged at the average reward rate, unless a `discount` is given. Stimulation changes
    the prediction error and the cached values, but not the model.
    Signals: `reward_rate` (Rbar), `prediction_error` (delta), `model.cached[state, action]`, and
    `state_value` (V) and `action_value` (Q) of the step just taken, before it is learned from.
    """

    source = DEZFOULI_2012
    cautions: ClassVar = {"model.lost": "macros ended in more states than there was room for"}

    depth: int = parameter(3, low=0, high=DEEPEST, about="Steps ahead. 0 uses cached values alone.")
    rate: float = parameter(0.05, low=0.0, high=1.0, about="Of outcomes and cached values.")
    average_rate: float = parameter(0.002, low=0.0, high=1.0, about="Of the reward rate (sigma).")
    duration_rate: float = parameter(0.1, low=0.0, high=1.0, about="Of durations.")
    forgetting: float = parameter(
        0.0, low=0.0, high=1.0, about="The least learning rate of transitions. 0 counts them all."
    )
    discount: float | None = parameter(
        None, low=0.0, high=1.0, about="Discount each step (gamma) instead of charging for time."
    )
    knows_transitions: bool = parameter(
        False, about="Be told the task's probabilities, except those that depend on what is hidden."
    )
    by_trial: bool = parameter(False, about="Look no further than a trial's end, in any task.")

    def setup(self, space: Space) -> None:
        """Start with an empty model."""
        self.model = WorldModel(space)
        self.tree = Lookahead(space)
        self.reward_rate = 0.0
        self.prediction_error = 0.0
        self.state_value = self.action_value = 0.0

    @property
    def gamma(self) -> float:
        """What the next state's value is multiplied by."""
        if self.discount is None:
            return 1.0
        return self.discount

    @property
    def charge(self) -> float:
        """What a second costs."""
        if self.discount is None:
            return self.reward_rate
        return 0.0

    def enter_phase(self, phase: Phase) -> None:
        """Value every expected outcome anew: this is what makes the planner goal-directed."""
        known = phase.transitions
        self.model.enter(phase, self.knows_transitions, self.by_trial)
        for position in range(known.count if self.knows_transitions else 0):
            state = known.state[position]
            for action in range(len(self.tree.values)):
                is_new_state = position == 0 or known.state[position - 1] != state
                if is_new_state or action == known.action[position]:
                    self.offer(state, action, action == known.action[position])
        self.model.revision += 1
        for state in range(len(self.tree.is_known)):
            for action in range(len(self.tree.values) if self.tree.is_known[state] else 0):
                self.tree.refresh(self.model, state, action)

    def prepare(self, choice: Choice) -> None:
        """Notice what is on offer."""
        self.notice(choice.state, choice.available)
        self.model.expect(choice.state)

    def value(self, state: int, action: int) -> float:
        """Return Q at the full depth. One search serves all the actions of a state."""
        self.look(state)
        return float(self.tree.values[action])

    def look(self, state: int) -> float:
        """Search from a state, and return V."""
        if self.tree.root != state:
            self.tree.search(self.model, state, self.depth, self.gamma, self.charge)
        return float(self.tree.values[self.tree.best])

    def take_leaves(self, habit: Valuer) -> None:
        """Put another valuer's values in the place of the cached ones."""
        tree = self.tree
        for state in range(len(tree.is_known)):
            best = -math.inf
            for action in range(len(tree.values)):
                if tree.available[state, action]:
                    self.model.cached[state, action] = habit.value(state, action)
                    best = max(best, self.model.cached[state, action])
            tree.worth[0, state] = best
        tree.root, tree.is_current = -1, False

    def learn(self, step: Step) -> None:
        """Compute the prediction error (eq 7), then update the model and the reward rate."""
        model, state, action = self.model, step.state, step.action
        here = self.look(state)
        self.state_value, self.action_value = here, self.tree.values[action]
        was_best = self.tree.values[action] >= here - TIE
        self.notice(step.next_state, step.next_available)
        is_last = step.terminal or (self.by_trial and step.ends_trial)
        there = 0.0 if is_last and self.discount is not None else self.look(step.next_state)
        ahead = 0.0 if is_last else self.gamma
        net = step.reward - step.duration * self.charge
        self.prediction_error = step.modulated(net + ahead * there - here)
        if not step.learning:
            self.tree.revalue(model, state, action)  # the next stage may have other parameters
            return
        target = net + ahead * model.cached[step.next_state, self.tree.best]
        error = step.modulated(target - model.cached[state, action])
        model.cached[state, action] += self.rate * error
        if self.discount is not None:  # discounted values say nothing of it, so take the plain mean
            rate = self.average_rate / max(1.0, self.average_rate * step.duration)
            self.reward_rate += rate * (step.reward - self.reward_rate * step.duration)
        elif was_best and step.duration > 0:  # eq 14
            sample = (step.reward + there - here) / step.duration
            self.reward_rate += self.average_rate * (sample - self.reward_rate)
        model.visits[state, action] += 1
        visits = model.visits[state, action]
        rate = 1.0 if visits == 1 else self.duration_rate
        model.duration[state, action] += rate * (step.duration - model.duration[state, action])
        revision = model.revision
        link = model.link(state, action, model.terminal if is_last else step.next_state)
        if link != END_OF_LIST:
            model.learn_outcomes(link, step, self.rate)
            if not model.is_told[state, action]:
                model.learn_successor(state, action, link, max(1 / visits, self.forgetting))
                revision = -1
        model.appraise(state, action)
        if revision != model.revision:
            self.tree.rewire(model, state, action)
        self.tree.revalue(model, state, action)

    def notice(self, state: int, available: np.ndarray) -> None:
        """Keep track of which actions a state offers."""
        for action in range(len(available)):
            if self.tree.available[state, action] != available[action]:
                self.offer(state, action, available[action])

    @rarely
    def offer(self, state: int, action: int, is_available: bool) -> None:
        """Add an action to a state, or take it away."""
        tree = self.tree
        if not tree.is_known[state]:
            tree.is_known[state] = True
            tree.known += 1
        tree.available[state, action] = is_available
        self.model.revision += 1
        tree.refresh(self.model, state, action)

    def value_at_depth(self, state: int, action: int, depth: int) -> float:
        """Return Q_k for any k, and leave nothing of that search behind."""
        self.tree.is_current = False
        self.tree.search(self.model, state, depth, self.gamma, self.charge)
        self.tree.root, self.tree.is_current = -1, False
        return float(self.tree.values[action])

    def offers(self, state: int, action: int) -> bool:
        """Tell whether an action was available in a state when that was last seen."""
        return bool(self.tree.available[state, action])

    def successor(self, state: int, action: int, position: int) -> tuple[int, float]:
        """Return one known state in which an option ends, and its chance."""
        model = self.model
        inside = model.inside(state, action)
        link = model.first[state, action] if inside < 0 else model.first[inside, 0]
        while link != END_OF_LIST:
            if model.target[link] != model.terminal and model.probability[link] > 0:
                if position == 0:
                    return int(model.target[link]), float(model.probability[link])
                position -= 1
            link = model.following[link]
        return -1, 0.0

    @rarely
    def join(self, pair: Pair, inside: int) -> None:
        """Compose the macro's model from its parts, less the time that it saves (section 6.2)."""
        model, state, action = self.model, pair.state, pair.action
        model.compose(state, action, pair.next_action, inside)
        model.duration[inside, 0] -= pair.saving
        model.cached[state, action] += self.charge * pair.saving
        head = model.reward[state, action] - model.duration[state, action] * self.charge
        model.cached[inside, 0] = model.cached[state, action] - head
        self.offer(inside, 0, True)
        self.tree.refresh(self.model, state, action)

    @rarely
    def split(self, state: int, action: int, inside: int) -> None:
        """Give the replaced option its old model and cached value back."""
        self.model.restore(state, action, inside)
        self.offer(inside, 0, False)
        self.tree.is_known[inside] = False
        self.tree.known -= 1
        self.tree.refresh(self.model, state, action)
