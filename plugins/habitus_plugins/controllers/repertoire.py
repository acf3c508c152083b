"""The macros that a hierarchical controller has, and the path that it has just travelled."""

import numpy as np

from habitus import Pair, Space

PRIMITIVE = -1
_PRIME = 2**50 - 27


class Repertoire:
    """Macros by number. Each belongs to one state, where it replaces or joins the options.

    Attributes:
        option: By state and slot, the macro that stands there, or `PRIMITIVE`.
        slot: By macro, where it stands: at its first action, unless it is beside that (see `Menu`).
        replaced: By macro, the first of the two options that it was made from.
        signature: By macro, a hash of its actions. Macros with equal actions are the same option.
        partner: By a pair's key, the signature of its second option when it was last seen.
    """

    def __init__(self, space: Space, longest: int) -> None:
        self.first_inside = space.states - space.macros
        self.option = np.full((self.first_inside, space.actions), PRIMITIVE)
        self.actions = np.zeros((space.macros, longest), np.int32)
        self.length = np.zeros(space.macros, np.int64)
        self.state = np.zeros(space.macros, np.int64)
        self.replaced = np.zeros(space.macros, np.int64)
        self.next_state = np.zeros(space.macros, np.int64)
        self.slot = np.zeros(space.macros, np.int64)
        self.next_action = np.zeros(space.macros, np.int64)
        self.next_is_macro = np.zeros(space.macros, np.int64)
        self.signature = np.zeros(space.macros, np.int64)
        self.partner = np.zeros(space.pairs, np.int64)
        self.count = 0

    def inside(self, macro: int) -> int:
        """Return the state that stands for a macro in the planner."""
        return self.first_inside + macro

    def identity(self, macro: int) -> int:
        """Tell apart the options that start with the same action. It is never 0."""
        return 1 if macro == PRIMITIVE else int(self.signature[macro])

    def sign(self, pair: Pair) -> int:
        """Return the signature of a pair's actions."""
        signature = 0
        for position in range(pair.length):
            signature = (signature * 4099 + int(pair.actions[position]) + 1) % _PRIME
        return signature + 2

    def has(self, pair: Pair) -> bool:
        """Tell whether a pair's actions are a macro in its state already."""
        signature = self.sign(pair)
        for slot in range(self.option.shape[1]):
            if self.identity(self.option[pair.state, slot]) == signature:
                return True
        return False

    def outermost(self, macro: int) -> int:
        """Return a macro that was built on this one and has none built on it, or else this one."""
        other = 0
        while other < len(self.length):
            is_built_on = self.length[other] > 0 and self.replaced[other] == macro
            macro, other = (other, 0) if is_built_on else (macro, other + 1)
        return macro

    def add(self, pair: Pair, slot: int) -> int:
        """Make a macro of a pair. There must be room."""
        macro = 0
        while self.length[macro] > 0:
            macro += 1
        for position in range(pair.length):
            self.actions[macro, position] = pair.actions[position]
        self.length[macro], self.signature[macro] = pair.length, self.sign(pair)
        self.slot[macro], self.next_action[macro] = slot, pair.next_action
        self.state[macro], self.replaced[macro] = pair.state, self.option[pair.state, pair.action]
        self.next_state[macro], self.next_is_macro[macro] = pair.next_state, pair.next_is_macro
        self.option[pair.state, slot] = macro
        for second in range(self.partner.shape[2]):
            for is_macro in range(2):
                self.partner[self.inside(macro), slot, second, is_macro] = 0
        self.count += 1
        return macro

    def remove(self, macro: int) -> None:
        """Put back the option that a macro replaced, if it replaced one."""
        slot = self.slot[macro]
        is_in_place = slot == self.actions[macro, 0]
        self.option[self.state[macro], slot] = self.replaced[macro] if is_in_place else PRIMITIVE
        self.length[macro] = 0
        self.count -= 1

    def describe(self, macro: int, pair: Pair) -> None:
        """Fill in the pair that a macro was made from."""
        first = self.replaced[macro]
        pair.state, pair.next_action = self.state[macro], self.next_action[macro]
        pair.action = self.actions[macro, 0] if first == PRIMITIVE else self.slot[first]
        pair.origin = pair.state if first == PRIMITIVE else self.inside(first)
        pair.next_state, pair.next_is_macro = self.next_state[macro], self.next_is_macro[macro]
        pair.length, pair.is_new = self.length[macro], False
        for position in range(pair.length):
            pair.actions[position] = self.actions[macro, position]


class Trail:
    """The steps of the previous option, followed by those of the current one so far.

    Attributes:
        pair: The two options, as the macro rule sees them. It holds the steps' actions.
        previous: The previous option.
        split: How many of the steps are the previous option's. 0 if there is none.
    """

    def __init__(self, longest: int) -> None:
        self.states = np.zeros(2 * longest, np.int64)
        self.pair = Pair(2 * longest)
        self.length = 0
        self.split = 0
        self.previous = PRIMITIVE

    def add(self, state: int, action: int) -> None:
        """Add a step of the current option."""
        self.states[self.length], self.pair.actions[self.length] = state, action
        self.length += 1

    def clear(self) -> None:
        """Forget both options."""
        self.length = self.split = 0

    def advance(self, current: int) -> None:
        """Make the current option the previous one."""
        self.length -= self.split
        for position in range(self.length):
            self.states[position] = self.states[self.split + position]
            self.pair.actions[position] = self.pair.actions[self.split + position]
        self.previous, self.split = current, self.length

    def has_cycle(self) -> bool:
        """Tell whether some state was acted in twice."""
        for later in range(self.length):
            for earlier in range(later):
                if self.states[earlier] == self.states[later]:
                    return True
        return False
