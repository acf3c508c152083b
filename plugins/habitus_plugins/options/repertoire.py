"""The table of a hierarchical controller's sequences."""

import numpy as np

from habitus import Pair, Space

PRIMITIVE = -1
_PRIME = 2**50 - 27


class Repertoire:
    """What stands in each of a state's slots.

    The first slots are those of the actions. A sequence takes the slot of its first action or, if
    it stands beside that, one a multiple of `primitives` further on.

    Attributes:
        macro: By state and slot, the number of the sequence that stands there, or `PRIMITIVE`.
        first: By sequence, the first of the two options that it was made from.
        signature: By sequence, a hash of its actions. Those with equal actions are one option.
    """

    def __init__(self, space: Space, primitives: int, slots: int) -> None:
        self.primitives, self.count = primitives, 0
        self.macro = np.full((space.states, slots), PRIMITIVE, np.int32)
        self.actions = np.zeros((space.macros, space.longest), np.int32)
        self.length, self.first, self.signature = np.zeros((3, space.macros), np.int64)
        self.made_from = np.zeros((space.macros, 7), np.int64)

    @property
    def sequence_slots(self) -> int:
        """How many slots are for actions and sequences. Any others are for `Subgoals`."""
        return int(self.macro.shape[1])

    def identity(self, macro: int) -> int:
        """Tell apart the options that start with the same action. It is never 0."""
        return 1 if macro == PRIMITIVE else int(self.signature[macro])

    def signature_of(self, pair: Pair) -> int:
        """Return the identity that a pair would have as a sequence."""
        signature = 0
        for action in pair.actions[: pair.length]:
            signature = (signature * 4099 + int(action) + 1) % _PRIME
        return signature + 2

    def add(self, pair: Pair) -> None:
        """Make a sequence of a pair, at `pair.slot`, and set `pair.macro`. There must be room."""
        pair.macro = macro = int(np.argmin(self.length > 0))
        self.actions[macro, : pair.length] = pair.actions[: pair.length]
        self.length[macro], self.signature[macro] = pair.length, self.signature_of(pair)
        self.first[macro] = self.macro[pair.state, pair.action]
        self.made_from[macro] = (pair.state, pair.slot, pair.next_state, *pair.key)
        self.macro[pair.state, pair.slot] = macro
        self.count += 1

    def describe(self, macro: int, pair: Pair) -> Pair:
        """Fill in the pair that a sequence was made from."""
        pair.state, pair.slot, pair.next_state = self.made_from[macro, :3]
        pair.origin, pair.action, pair.next_action, pair.next_is_macro = self.made_from[macro, 3:]
        pair.macro, pair.length, pair.is_new = macro, self.length[macro], False
        pair.actions[: pair.length] = self.actions[macro, : pair.length]
        return pair

    def remove(self, pair: Pair) -> None:
        """Remove the sequence that a pair describes, and put back any option that it replaced."""
        replaced = self.first[pair.macro] if pair.slot < self.primitives else PRIMITIVE
        self.macro[pair.state, pair.slot], self.length[pair.macro] = replaced, 0
        self.count -= 1

    def outermost(self, macro: int) -> int:
        """Return a sequence that was built on this one and has none built on it, or else this."""
        for other in range(len(self.length)):
            if self.length[other] > 0 and self.first[other] == macro:
                return self.outermost(other)
        return macro

    def name(self, space: Space, state: int, slot: int) -> str:
        """In Python: name the sequence in a slot."""
        macro, names = self.macro[state, slot], list(space.names["action"])
        return "{" + ", ".join(names[a] for a in self.actions[macro, : self.length[macro]]) + "}"
