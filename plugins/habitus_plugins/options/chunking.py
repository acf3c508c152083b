"""Show a macro rule each pair of options, and form and dissolve sequences as it says."""

from typing import Any

import numpy as np

from habitus import Pair, Searcher, Space, Valuer, has, rarely
from habitus_plugins.options.repertoire import PRIMITIVE

Controller = Any  # a `Hierarchical`


class Chunking:
    """Keeps the path just travelled: the previous option's steps, then those of the present one.

    Attributes:
        pair: Those two options, as the macro rule sees them. It holds the path's actions.
        previous: The previous option's sequence or `PRIMITIVE`, and its slot.
        split: How many of the steps are the previous option's. 0 if there is none.
        partner: By a pair's key, the identity of its second option when it was last seen.
    """

    def __init__(self, space: Space, learner: Valuer) -> None:
        self.states, self.length, self.split = np.zeros(2 * space.longest, np.int64), 0, 0
        self.previous, self.previous_slot = PRIMITIVE, 0
        self.pair, self.joined = Pair(2 * space.longest), Pair(2 * space.longest)
        self.partner = np.zeros(space.pairs, np.int64)
        self.too_many = self.too_long = self.too_crowded = self.only_loops = 0
        errors = [name for name in ("advantage", "prediction_error") if has(learner, name)]
        self.error = errors[0] if errors else None
        self.rate = "reward_rate" if has(learner, "reward_rate") else None
        for pair in (self.pair, self.joined):
            numbers = {"prediction_error": self.error, "reward_rate": self.rate}
            vars(pair).update({name: 0.0 for name, source in numbers.items() if source})

    def add(self, state: int, action: int) -> None:
        """Add a step to the path."""
        self.states[self.length], self.pair.actions[self.length] = state, action
        self.length += 1

    def forget_path(self) -> None:
        """Let the next option follow none."""
        self.length = self.split = 0

    def priced(self, controller: Controller, pair: Pair) -> Pair:
        """Add what time is worth, and how much of it a macro saves (tau)."""
        if self.rate is not None:
            pair.reward_rate = controller.learner.reward_rate
        executor = controller.executor
        pair.saving = controller.latency - executor.latency
        pair.saving += controller.choice.added_latency() - executor.added_latency()
        return pair

    def consider(self, controller: Controller, macro: int) -> None:
        """Show the rule the option that has just ended, with the one before it."""
        book, pair, learner = controller.repertoire, self.pair, controller.learner
        if self.split > 0:
            pair.state, pair.action, pair.length = self.states[0], self.previous_slot, self.length
            pair.next_state, pair.next_action = self.states[self.split], controller.option.action
            pair.origin = (
                pair.state if self.previous == PRIMITIVE else len(book.macro) + self.previous
            )
            pair.next_is_macro = int(macro != PRIMITIVE)
            pair.is_new = self.partner[pair.key] != book.identity(macro)
            self.partner[pair.key] = book.identity(macro)
            if self.error is not None:
                is_advantage = self.error == "advantage"
                pair.prediction_error = (
                    learner.advantage if is_advantage else learner.prediction_error
                )
            if controller.macro_rule.should_join(self.priced(controller, pair), learner):
                self.join(controller, macro)
        self.length -= self.split
        for step in range(self.length):
            self.states[step] = self.states[self.split + step]
            pair.actions[step] = pair.actions[self.split + step]
        self.previous, self.previous_slot, self.split = macro, controller.option.action, self.length

    def can_join(self, controller: Controller, second: int) -> bool:
        """Forbid loops, and a second option that some known successor of the first lacks."""
        book, learner = controller.repertoire, controller.learner
        pair, path, position = self.pair, self.states[: self.length], 0
        if not controller.loops and any(path[n] in path[:n] for n in range(len(path))):
            self.only_loops += len(book.macro) == 1
            return False
        if book.macro[pair.state, pair.action] != self.previous:
            return False
        while isinstance(learner, Searcher):
            if (state := learner.successor(pair.state, pair.action, position)[0]) < 0:
                break
            is_same = book.identity(book.macro[state, pair.next_action]) == book.identity(second)
            if not (is_same and learner.offers(state, pair.next_action)):
                return False
            position += 1
        return True

    @rarely
    def join(self, controller: Controller, second: int) -> None:
        """Make a sequence of the pair, if that is allowed and there is room."""
        book, pair = controller.repertoire, self.pair
        if not self.can_join(controller, second):
            return
        pair.slot, standing = pair.action, book.macro[pair.state]
        if controller.beside is not None:
            if any(book.identity(other) == book.signature_of(pair) for other in standing):
                return
            slots = range(pair.actions[0] + book.primitives, book.sequence_slots, book.primitives)
            pair.slot = min((slot for slot in slots if standing[slot] == PRIMITIVE), default=-1)
        if pair.length > book.actions.shape[1]:
            self.too_long += 1
        elif book.count == len(book.length):
            self.too_many += 1
        elif pair.slot < 0:
            self.too_crowded += 1
        else:
            book.add(pair)
            self.partner[len(book.macro) + pair.macro] = 0
            for valuer in controller.valuers():
                valuer.add_macro(pair)
            controller.journal.macro_formed(pair.state, pair.actions[: pair.length])

    def review(self, controller: Controller, state: int) -> None:
        """On reaching a state, dissolve the sequences that the rule gives up, outermost first."""
        book = controller.repertoire
        for slot in range(book.sequence_slots):
            while (macro := book.macro[state, slot]) != PRIMITIVE:
                pair = self.priced(controller, book.describe(macro, self.joined))
                if not controller.macro_rule.should_split(pair, controller.learner):
                    break
                self.dissolve(controller, macro)

    @rarely
    def dissolve(self, controller: Controller, macro: int) -> None:
        """Remove a sequence, after any that were built on it."""
        book = controller.repertoire
        while book.length[macro] > 0:
            pair = book.describe(book.outermost(macro), self.joined)
            controller.journal.macro_dissolved(pair.state, pair.actions[: pair.length])
            for valuer in controller.valuers():
                valuer.remove_macro(pair)
            book.remove(pair)
            if self.previous == pair.macro:
                self.forget_path()

    def dissolve_all(self, controller: Controller) -> None:
        """Remove every sequence."""
        for macro in range(len(controller.repertoire.length)):
            self.dissolve(controller, macro)

    def break_up(self, controller: Controller, macro: int) -> None:
        """Dissolve a sequence whose next action is not available. Its pair starts anew."""
        self.partner[controller.repertoire.describe(macro, self.joined).key] = 0
        self.dissolve(controller, macro)
