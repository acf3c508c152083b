"""What compiled code can be told in advance, and what it does in one instruction."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from habitus.compiling.layout import Shared
from habitus.compiling.pool import Pool, Table

MOST_ARRAYS = 48
F = TypeVar("F", bound=Callable[..., Any])


def rarely(function: F) -> F:
    """Mark a method that few steps call, so that compiled code keeps it out of their way."""
    vars(function)["hint"] = "cold noinline"
    return function


def apart(function: F) -> F:
    """Mark a method that holds an inner loop, so that it is optimised by itself."""
    vars(function)["hint"] = "noinline"
    return function


def hint_of(function: object) -> str:
    """Return what LLVM is told of a function that is marked."""
    return getattr(function, "hint", "")


def prefetch(rows: np.ndarray | Table, position: int) -> None:
    """Say that a row of a large array will soon be read, so that compiled code can fetch it now."""


def prefetch_within(owner: object, distance: int) -> None:
    """Fetch what lies this many bytes into an object's record."""


def overwrite(target: object, source: object, names: tuple[str, ...]) -> None:
    """Give some of an object's parts the values that they have in another of the same make.

    Where those parts refer to the source's other parts, they will refer to the target's.
    """
    ours, theirs = vars(target), vars(source)
    others = (n for n, part in theirs.items() if n not in names and hasattr(part, "__dict__"))
    memo = {id(theirs[name]): ours[name] for name in others}
    ours.update(copy.deepcopy({name: theirs[name] for name in names}, memo))


def add64(a: int, b: int) -> int:
    """Add two numbers of 64 bits, and drop the carry."""
    return (a + b) & 0xFFFF_FFFF_FFFF_FFFF


def shift64(a: int, places: int) -> int:
    """Shift a number of 64 bits to the left, and drop what falls off."""
    return (a << places) & 0xFFFF_FFFF_FFFF_FFFF


def _arrays(dtype: np.dtype[Any], start: int = 0) -> Iterator[tuple[int, np.dtype[Any]]]:
    """Yield the offset and type of every array in a record."""
    for kind, offset, *_ in (dtype.fields or {}).values():
        yield from [(start + offset, kind)] if kind.shape else _arrays(kind, start + offset)


class Prefetcher(Shared):
    """Fetches one row of each of a record's arrays that has about `length` rows.

    A read from a large array otherwise waits on memory for as long as a whole step takes.
    """

    def __init__(self, length: int) -> None:
        self.length = length
        self.count = np.zeros(1, np.int64)
        self.places = np.zeros((MOST_ARRAYS, 2), np.int64)

    def locate(self, pool: Pool[Any]) -> None:
        """Find the start of each such array in a pool's records, and the bytes in its rows."""
        arrays = _arrays(pool.records.dtype) if pool.records is not None else ()
        places = [
            (offset, kind.itemsize // kind.shape[0])
            for offset, kind in arrays
            if self.length <= kind.shape[0] < 2 * self.length
        ][:MOST_ARRAYS]
        self.count[0] = len(places)
        self.places[: len(places)] = np.reshape(places, (-1, 2))

    def fetch(self, member: object, row: int) -> None:
        """Start on this row of each."""
        for array in range(self.count[0]):
            prefetch_within(member, self.places[array, 0] + row * self.places[array, 1])
