"""Choose among more options than there are actions."""

from typing import Any

import numpy as np

from habitus import Choice, Space
from habitus_plugins.options.repertoire import PRIMITIVE

Controller = Any  # a `Hierarchical`


def _pick(weights: np.ndarray, uniform: float) -> int:
    """Turn a uniform number into a position, in proportion to the weights."""
    left = uniform * weights.sum()
    for position, weight in enumerate(weights):
        left -= weight
        if left < 0:
            return position
    return int(weights.argmax())


class Menu:
    """Translates between the task's actions and the slots that the controller's parts see.

    Attributes:
        choice: The latest decision, over slots.
        starts: By action and slot, the chance that the slot's option starts with the action.
    """

    def __init__(self, space: Space, slots: Space) -> None:
        self.choice, self.inner = Choice(slots), Choice(space)
        self.starts = 1.0 * (np.arange(slots.actions) % space.actions == np.c_[: space.actions])

    def offer(
        self, state: int, actions: np.ndarray, slots: np.ndarray, controller: Controller
    ) -> None:
        """Mark the slots that hold an option which can start, given the available actions."""
        book = controller.repertoire
        for slot in range(len(slots)):
            if controller.policy is not None and (goal := book.subgoal_at(slot)) >= 0:
                slots[slot] = book.leads_from(goal, state) and controller.policy.can_start(
                    goal, state
                )
            else:
                is_filled = slot < len(actions) or book.macro[state, slot] != PRIMITIVE
                slots[slot] = is_filled and actions[slot % len(actions)]

    def policy(self, goal: int, choice: Choice, controller: Controller) -> np.ndarray:
        """Return the chance of each action, on the way to a subgoal."""
        inner = self.inner
        inner.begin_like(choice)
        inner.available[:] = choice.available
        if controller.policy is not None:
            controller.policy.weigh(goal, inner)
        weights = np.where(choice.available, inner.weight, 0.0)
        if not (weights.sum() > 0 and weights.min() >= 0):
            raise ValueError("the policy gave weights that are all zero, or negative")
        return weights / weights.sum()  # type: ignore[no-any-return]

    def act(self, goal: int, choice: Choice, controller: Controller) -> int:
        """Draw the next action on the way to a subgoal."""
        return _pick(self.policy(goal, choice, controller), controller.random.random())

    def widen(self, choice: Choice, controller: Controller) -> Choice:
        """Return a decision among all the options that can start."""
        book, wide = controller.repertoire, self.choice
        wide.begin_like(choice)
        self.offer(choice.state, choice.available, wide.available, controller)
        for slot in range(book.sequence_slots, wide.actions):
            if wide.available[slot]:
                self.starts[:, slot] = self.policy(book.subgoal_at(slot), choice, controller)
        return wide

    def narrow(self, choice: Choice, controller: Controller) -> None:
        """Give each action the summed weight of the options that start with it."""
        wide = self.choice
        choice.latency, choice.habit = wide.latency, wide.habit
        if wide.settled >= 0:
            winner, wide.weight[:] = wide.settled_action(), 0.0
            wide.weight[winner] = 1.0
            choice.settle(_pick(self.starts[:, winner], controller.random.random()))
            return
        wide.weight[:] = np.where(wide.available, wide.weight, 0.0)
        choice.weight[:] = self.starts @ wide.weight
        choice.extra_latency[:] = wide.extra_latency[: choice.actions]
        if choice.is_scored:
            joint = self.starts @ np.where(wide.weight > 0, wide.weight * wide.density, 0.0)
            choice.density[:] = joint / np.maximum(choice.weight, 1e-300)

    def draw(self, action: int, uniform: float) -> int:
        """Turn a uniform number into a slot, by the posterior given the action taken."""
        weights = self.starts[action] * self.choice.weight
        return _pick(weights, uniform) if weights.any() else action
