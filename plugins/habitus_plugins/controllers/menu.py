"""Macros that stand beside their primitives (Dezfouli & Balleine 2012, section 5.2)."""

import numpy as np

from habitus import Choice, Pair, Space, Step
from habitus_plugins.controllers.repertoire import PRIMITIVE, Repertoire
from habitus_plugins.valuers.tree_search import TreeSearch
from habitus_plugins.valuers.world_model import END_OF_LIST


class Menu:
    """Translates between the task's actions and the slots that the controller's parts see.

    The first slots are the primitives. Any later one may hold a macro, whose first action is the
    slot's number modulo the number of actions.

    Attributes:
        choice: The latest decision, over slots.
        step: The latest step, over slots.
    """

    def __init__(self, space: Space, actions: int) -> None:
        self.actions = actions
        self.values = np.zeros(space.actions)
        self.choice = Choice(space)
        self.step = Step(space)

    def widen_choice(self, choice: Choice, book: Repertoire) -> None:
        """Offer each available action, and the macros that start with it."""
        wide = self.choice
        wide.state = choice.state
        for slot in range(wide.actions):
            is_filled = self.is_filled(book, choice.state, slot)
            wide.available[slot] = is_filled and choice.available[slot % self.actions]
            wide.weight[slot] = wide.extra_latency[slot] = 0.0
        for cue in range(len(choice.cues)):
            wide.cues[cue] = choice.cues[cue]
        for outcome in range(len(choice.utilities)):
            wide.utilities[outcome] = choice.utilities[outcome]

    def is_filled(self, book: Repertoire, state: int, slot: int) -> bool:
        """Tell whether a slot holds an option."""
        return bool(slot < self.actions or book.option[state, slot] != PRIMITIVE)

    def marginal(self, action: int) -> float:
        """Return the summed weight of the options that start with an action."""
        total = 0.0
        for slot in range(action, self.choice.actions, self.actions):
            total += self.choice.weight[slot] if self.choice.available[slot] else 0.0
        return total

    def draw(self, action: int, uniform: float) -> int:
        """Turn a uniform number into a slot, by the posterior given the action taken."""
        left = uniform * self.marginal(action)
        for slot in range(action, self.choice.actions, self.actions):
            left -= self.choice.weight[slot] if self.choice.available[slot] else 0.0
            if left < 0:
                return slot
        return action

    def widen_step(self, step: Step, slot: int, book: Repertoire) -> None:
        """Copy a step, with a slot for its action."""
        wide = self.step
        wide.state, wide.action, wide.next_state = step.state, slot, step.next_state
        wide.reward, wide.duration, wide.learning = step.reward, step.duration, step.learning
        wide.ends_trial, wide.terminal = step.ends_trial, step.terminal
        wide.outcome, wide.amount = step.outcome, step.amount
        wide.stimulate_like(step)
        for outcome in range(len(step.outcomes)):
            wide.outcomes[outcome] = step.outcomes[outcome]
        for cue in range(len(step.cues)):
            wide.cues[cue], wide.next_cues[cue] = step.cues[cue], step.next_cues[cue]
        for other in range(wide.actions):
            is_filled = self.is_filled(book, step.next_state, other)
            wide.next_available[other] = is_filled and step.next_available[other % self.actions]

    def vacancy(self, pair: Pair, book: Repertoire) -> int:
        """Return an empty slot for a pair's macro, or -1."""
        for slot in range(pair.actions[0] + self.actions, self.choice.actions, self.actions):
            if book.option[pair.state, slot] == PRIMITIVE:
                return slot
        return -1

    def join(self, pair: Pair, macro: int, book: Repertoire, planner: TreeSearch) -> None:
        """Copy what is known of the first option to the macro's slot, and extend it there."""
        model, state, first, slot = planner.model, pair.state, pair.action, book.slot[macro]
        source = model.first[state, first]
        while source != END_OF_LIST:
            link = model.add_link(state, slot, model.target[source])
            if link != END_OF_LIST:
                model.probability[link] = model.probability[source]
                model.plain[link] = model.plain[source]
                for outcome in range(len(model.utilities)):
                    model.amounts[link, outcome] = model.amounts[source, outcome]
            source = model.following[source]
        model.reward[state, slot] = model.reward[state, first]
        model.duration[state, slot] = model.duration[state, first]
        model.cached[state, slot] = model.cached[state, first]
        model.visits[state, slot] = model.visits[state, first]
        pair.action = slot
        planner.join(pair, book.inside(macro))
        planner.offer(state, slot, True)

    def clear(self, state: int, slot: int, planner: TreeSearch) -> None:
        """Discard the copy that is left in a slot when its macro has been split."""
        planner.model.forget(state, slot)
        planner.offer(state, slot, False)
