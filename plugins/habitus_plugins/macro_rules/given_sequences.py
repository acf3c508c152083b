"""Macros that the modeller names."""

import numpy as np

from habitus import InputError, MacroRule, Pair, Space, Valuer, parameter


class GivenSequences(MacroRule):
    """Make a macro of each listed sequence, in whichever state it is performed.

    A longer sequence grows by one join each time, so its beginnings are macros on the way.
    It never gives a macro up. The controller still forbids one that acts twice in a state.
    """

    shows = ()

    sequences: list[list[str]] = parameter([], about="Each is a list of two or more actions.")

    def validate(self) -> None:
        """Refuse a sequence that could never be a macro."""
        for sequence in self.sequences:
            if len(sequence) < 2:
                raise InputError(f"a sequence needs two or more actions, not {list(sequence)}")

    def setup(self, space: Space) -> None:
        """Number the actions, one sequence to a row, and pad the rows with -1."""
        longest = max(map(len, self.sequences), default=1)
        self.listed = np.full((max(len(self.sequences), 1), longest), -1)
        for row, sequence in enumerate(self.sequences):
            self.listed[row, : len(sequence)] = [space.number("action", name) for name in sequence]

    def should_join(self, pair: Pair, planner: Valuer) -> bool:
        """Join if some listed sequence begins with the pair's actions."""
        if pair.length > self.listed.shape[1]:
            return False
        for row in range(self.listed.shape[0]):
            matched = 0
            while matched < pair.length and self.listed[row, matched] == pair.actions[matched]:
                matched += 1
            if matched == pair.length:
                return True
        return False
