"""Choose among more options than there are actions."""

from typing import Any

import numpy as np

from habitus import Choice, Space
from habitus_plugins.options.repertoire import PRIMITIVE

Controller = Any  # a `Hierarchical`


def pick(weights: np.ndarray, uniform: float) -> int:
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
        self.choice = Choice(slots)
        self.starts = 1.0 * (np.arange(slots.actions) % space.actions == np.c_[: space.actions])

    def offer(
        self, state: int, actions: np.ndarray, slots: np.ndarray, controller: Controller
    ) -> None:
        """Mark the slots that hold an option which can start, given the available actions."""
        book = controller.repertoire
        for slot in range(book.sequence_slots):
            is_filled = slot < len(actions) or book.macro[state, slot] != PRIMITIVE
            slots[slot] = is_filled and actions[slot % len(actions)]
        if controller.subgoals is not None:
            for slot in range(book.sequence_slots, len(slots)):
                slots[slot] = controller.subgoals.can_start(slot, state)

    def widen(self, choice: Choice, controller: Controller) -> Choice:
        """Return a decision among all the options that can start."""
        wide = self.choice
        wide.begin_like(choice)
        self.offer(choice.state, choice.available, wide.available, controller)
        if controller.subgoals is not None:
            for slot in range(controller.subgoals.first, wide.actions):
                if wide.available[slot]:
                    self.starts[:, slot] = controller.subgoals.chances(slot, choice)
        return wide

    def narrow(self, choice: Choice, controller: Controller) -> None:
        """Give each action the summed weight of the options that start with it."""
        wide = self.choice
        choice.latency, choice.habit = wide.latency, wide.habit
        if wide.settled >= 0:
            winner, wide.weight[:] = wide.settled_action(), 0.0
            wide.weight[winner] = 1.0
            choice.settle(pick(self.starts[:, winner], controller.random.random()))
            return
        wide.weight[:] = np.where(wide.available, wide.weight, 0.0)
        choice.weight[:] = self.starts @ wide.weight
        choice.extra_latency[:] = wide.extra_latency[: choice.actions]
        if choice.is_timed:  # the latency too is evidence, for `draw`
            wide.weight[:] = np.where(wide.weight > 0, wide.weight * wide.density, 0.0)
            choice.density[:] = self.starts @ wide.weight / np.maximum(choice.weight, 1e-300)

    def draw(self, action: int, uniform: float) -> int:
        """Turn a uniform number into a slot, by the posterior given the action taken."""
        weights = self.starts[action] * self.choice.weight
        return pick(weights, uniform) if weights.any() else action

    def explain(self, space: Space, controller: Controller) -> str:
        """In Python: name the macros that were on offer, with their values."""
        state, values = self.choice.state, controller.values
        names = [
            f"{controller.name_of(space, state, slot)} is worth {values[slot]:.3g}"
            for slot in range(space.actions, len(values))
            if self.choice.available[slot]
        ]
        return f"Of the macros on offer, {'; '.join(names)}." if names else ""
