"""How Dezfouli & Balleine (2012) write a macro into a world model: as a head and a tail."""

from dataclasses import replace

import numpy as np

from habitus import Pair, Space, Step, rarely
from habitus_plugins.valuers.search import Search
from habitus_plugins.world_models.counted import Counted

PRIMITIVE = -1
ENDS_PER_MACRO = 8  # room for the states in which macros end, shared between them


class TreeSearch(Search):
    """Search a world model a few steps ahead, with cached values at the leaves (eq 4).

    Time is charged at the average reward rate, unless a `discount` is given. Stimulation changes
    the prediction error and the cached values, but not the model.

    With the model `counted`, a sequence is two steps (section 6.2). Its head, the first action,
    leads into a state of its own, and its tail pools the rest. With any other model it is one step.

    Signals: `reward_rate` (Rbar), `prediction_error` (delta), `cached[state, action]`, and
    `state_value` (V) and `action_value` (Q) of the step just taken, before it is learned from.
    """

    def space_for(self, part: str, space: Space) -> Space:
        """Add two states for each macro: its own, and a shelf for the option that it replaces."""
        if not (space.macros and isinstance(self.model, Counted)):
            return space
        links = space.transitions + space.macros * (1 + min(space.states, ENDS_PER_MACRO))
        return replace(space, states=space.states + 2 * space.macros, transitions=links)

    def setup(self, space: Space) -> None:
        """Keep, for each option that is a macro, the macro's own state."""
        larger = self.space_for("model", space)
        super().setup(larger)
        self.inside = None if larger is space else np.full(self.cached.shape, PRIMITIVE, np.int32)
        self.states = space.states
        self.lengths = np.zeros(larger.states, np.int32)  # by a macro's state
        self.part = Step(space)  # a head, or a tail so far

    def watch(self, step: Step, option: int, position: int) -> None:
        """Learn a macro's head at once, and pool its later actions."""
        if self.inside is None:
            return
        part = self.part
        if position == 0:
            part.begin_like(step)
            part.action, part.next_state = option, self.inside[step.state, option]
            part.outcomes[:], part.next_available[:], part.next_available[0] = 0.0, False, True
            part.ends_trial = part.terminal = False
            self.learn_part()
        elif position == 1:
            part.begin_like(step)
        else:
            part.extend(step)

    def learn(self, step: Step) -> None:
        """Learn a primitive action, or the tail of a macro that has run to its end."""
        if self.inside is None or (inside := self.inside[step.state, step.action]) == PRIMITIVE:
            super().learn(step)
        elif step.length == self.lengths[inside]:
            self.part.state, self.part.action, at_head = inside, 0, self.advantage
            self.part.end_like(step)
            self.learn_part()
            self.advantage = at_head

    def learn_part(self) -> None:
        """Learn a head or a tail as any other step."""
        super().learn(self.part)

    def tail_of(self, state: int, option: int) -> tuple[int, int]:
        """Return the state and the option of an option's last step."""
        if self.inside is None or self.inside[state, option] == PRIMITIVE:
            return state, option
        return int(self.inside[state, option]), 0

    def successor(self, state: int, action: int, position: int) -> tuple[int, float]:
        """Return one known state in which a whole option ends, and its chance."""
        return super().successor(*self.tail_of(state, action), position)

    @rarely
    def add_macro(self, pair: Pair) -> None:
        """Compose a macro's head and tail from its parts, less the time that it saves."""
        self.search_anew()
        state, slot, first = pair.state, pair.slot, (pair.state, pair.action)
        cached = self.cached[first] + self.charge * pair.saving
        if self.inside is None or not isinstance(model := self.model, Counted):
            self.cached[state, slot] = cached
            super().add_macro(pair)
            return
        inside = self.states + 2 * pair.macro
        tries, reward, seconds = model.tries(*first), model.reward(*first), model.duration(*first)
        model.complete(inside, 0, tries, self.compose(model, pair, inside) - pair.saving)
        model.set_length(inside, 0, pair.length - 1)
        model.offer(inside, 0, True)
        self.shelve(model, pair)
        model.add_ending(state, slot, inside, 1.0, np.zeros_like(self.part.outcomes), reward)
        model.complete(state, slot, tries, seconds)
        model.offer(state, slot, True)
        self.cached[state, slot] = cached
        self.cached[inside, 0] = cached - (reward - seconds * self.charge)
        self.inside[state, slot], self.lengths[inside] = inside, pair.length

    def compose(self, model: Counted, pair: Pair, inside: int) -> float:
        """Give a tail each way in which the pair may end, and return its expected seconds."""
        earlier = self.tail_of(pair.state, pair.action)
        is_longer = earlier[0] != pair.state  # the first option's tail is then part of this one
        mass = seconds = 0.0
        for middle, share, amounts, plain in model.endings(*earlier):
            if middle >= 0:
                second, last = (middle, pair.next_action), self.tail_of(middle, pair.next_action)
                before = model.brings(amounts, plain) if is_longer else 0.0
                time = model.duration(*second)
                if last[0] != middle:
                    before, time = before + model.reward(*second), time + model.duration(*last)
                for end, chance, outcomes, reward in model.endings(*last):
                    model.add_ending(inside, 0, end, share * chance, outcomes, before + reward)
                    mass, seconds = mass + share * chance, seconds + share * chance * time
        return seconds / (mass or 1.0) + (model.duration(*earlier) if is_longer else 0.0)

    def shelve(self, model: Counted, pair: Pair) -> None:
        """Exchange what stands in a macro's slot with what is on its shelf."""
        assert self.inside is not None
        here, shelf = (pair.state, pair.slot), (self.states + 2 * pair.macro + 1, pair.slot)
        model.swap(pair.state, shelf[0], pair.slot)
        for table in (self.cached, self.inside):
            table[here], table[shelf] = table[shelf], table[here]

    @rarely
    def remove_macro(self, pair: Pair) -> None:
        """Give the option that a macro replaced its old model and cached value back."""
        self.search_anew()
        if self.inside is None or not isinstance(model := self.model, Counted):
            super().remove_macro(pair)
            return
        inside = self.inside[pair.state, pair.slot]
        model.forget(inside, 0)
        model.offer(inside, 0, False)
        model.forget(pair.state, pair.slot)
        self.inside[pair.state, pair.slot] = PRIMITIVE
        self.shelve(model, pair)
        if not model.knows(pair.state, pair.slot):  # it stood beside its first option
            model.offer(pair.state, pair.slot, False)
