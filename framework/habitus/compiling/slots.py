"""Numbers in a pool's members that are read or set by path."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from habitus.compiling.layout import Shared, tag_of
from habitus.compiling.pool import Pool, address_of, assign, follow
from habitus.support.errors import KeyPath

# What a slot may hold. A slot's `place` is its offset times KINDS, plus its position here.
KINDS = 16
SLOT_TYPES: list[tuple[np.dtype[Any], type | None]] = [  # with the class of a tagged number
    *((np.dtype(name), None) for name in ("f8", "i8", "?", "i4", "i2", "i1", "u4", "u2", "u1")),
    *((np.dtype(float), cls) for cls in (float, int, bool)),
]


class Slots(Shared):
    """Numbers inside a pool's members, picked by path while the program runs.

    Paths are data, so recording or changing another number compiles nothing. Compiled code
    replaces `read` and `write` with a load and a store at the offsets that `locate` finds.
    """

    def __init__(self, paths: Sequence[KeyPath]) -> None:
        self.paths = dict(enumerate(paths))
        self.classes: dict[int, type] = {}
        self.place = np.zeros(len(paths), np.int64)

    @property
    def count(self) -> int:
        """How many slots there are."""
        return len(self.place)

    def locate(self, pool: Pool[Any]) -> None:
        """Find each path in a pool's members."""
        starts = {slot: follow(pool.sample(), path) for slot, path in self.paths.items()}
        self.classes = {slot: type(np.asarray(start).item()) for slot, start in starts.items()}
        for slot, path in self.paths.items() if pool.records is not None else ():
            column, siblings = pool.get(*path), pool.get(*path[:-1]).dtype.names or ()
            tag = self.classes[slot] if tag_of(str(path[-1])) in siblings else None
            offset = address_of(column) - address_of(pool.get())
            self.place[slot] = offset * KINDS + SLOT_TYPES.index((column.dtype, tag))

    def read(self, member: object, slot: int) -> float:
        """Return the number in a slot."""
        value = follow(member, self.paths[slot])
        return math.nan if value is None else float(value)

    def write(self, member: object, slot: int, value: float) -> None:
        """Change the number in a slot, to one of the class that it started with."""
        assign(member, self.paths[slot], self.classes[slot](value))
