"""Where each attribute of an object tree sits in a NumPy record."""

from dataclasses import dataclass
from functools import cached_property
from types import NoneType
from typing import Any

import numpy as np

from habitus.compiling.fingerprint import fingerprint

ADDRESS = np.dtype(np.int64)
TAGS = (float, int, bool, NoneType)

# The attributes that hold numbers of more than one family, by their layout's digest and name.
Tagged = frozenset[Any]


class NotCompilableError(Exception):
    """Code that compiled would not behave as it does in Python. The message names the line."""


class Shared:
    """An object that records point to, instead of each holding a copy.

    Its arrays stay where they are, and their sizes are no part of the compiled code.
    Its numbers are read-only: anything that changes belongs in an array.
    """


class Plain:
    """An object whose arrays are lists in Python, and whose numbers are Python's own."""


class Word(int):
    """A whole number from 0 to 2^64 - 1. An attribute that starts as one is kept unsigned."""


class Repeated:
    """Many objects of one layout. See `Pool`."""

    def sample(self) -> object:
        """Return an object with the members' layout."""
        raise NotImplementedError

    def twin(self) -> object:
        """Return a second member, which shows what all of them share."""
        return None


@dataclass(frozen=True)
class Number:
    """A number in the record, and the class that it starts with."""

    cls: type
    dtype: np.dtype[Any]


@dataclass(frozen=True)
class Array:
    """An array in the record. If it is `fixed`, that says why compiled code may not change it."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    fixed: str
    is_packed: bool
    is_list: bool

    def __repr__(self) -> str:
        return f"Array{self.dtype, len(self.shape), self.fixed, self.is_packed, self.is_list}"


@dataclass(frozen=True)
class Buffer:
    """An array elsewhere: the record holds its address, then its shape."""

    dtype: np.dtype[Any]
    dimensions: int
    fixed: str


@dataclass(frozen=True)
class Nested:
    """Another object, in the record."""

    layout: "Layout"


@dataclass(frozen=True)
class Link:
    """Another object: the address of a shared one, or the distance to one in this record."""

    layout: "Layout"
    shared: bool


@dataclass(frozen=True)
class Members:
    """A list of objects, laid out as if its positions were attributes."""

    layout: "Layout"


@dataclass(frozen=True)
class Many:
    """A pool elsewhere: the record holds its address and length."""

    layout: "Layout"


@dataclass(frozen=True, eq=False)
class Constant:
    """Text, a tuple, a function or None. It is compiled into the code."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __repr__(self) -> str:
        is_simple = self.value is None or type(self.value) is str
        return f"Constant({self.value if is_simple else fingerprint(self.value)!r})"


@dataclass(frozen=True)
class Opaque:
    """Anything else. It does no harm until compiled code touches it."""

    what: str


Field = Number | Array | Buffer | Nested | Link | Members | Many | Constant | Opaque


@dataclass(frozen=True, repr=False, eq=False)
class Layout:
    """A class, and the place and type of each attribute of one of its objects.

    Its `digest` follows the code and the types, but not the sizes. Within one tree, objects that
    differ only in size still get different digests.

    Attributes:
        fixed: Why compiled code may not change the object, if it may not.
        tagged: The attributes that are kept as a float, then a byte with their place in `TAGS`.
    """

    cls: type
    fields: dict[str, Field]
    digest: str
    fixed: str
    tagged: frozenset[str]

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """The record's type."""
        stored: list[tuple[str, Any]] = []
        for name, field in self.fields.items():
            if name in self.tagged:
                stored += [(name, float), (tag_of(name), np.int8)]
            elif (kind := _storage(field)) is not None:
                stored.append((name, kind))
        return np.dtype(stored, align=True)

    def sizes(self) -> dict[str, int]:
        """Return every size and offset here and below, by the name that compiled code uses."""
        found, places = {f"{self}": self.dtype.itemsize}, dict(self.dtype.fields or {})
        for name in self.fields.keys() & places.keys():
            field = self.fields[name]
            found[self.symbol(name)] = places[name][1]
            if isinstance(field, Array):
                found |= {self.symbol(name, axis): size for axis, size in enumerate(field.shape)}
            elif isinstance(field, Nested | Link | Members | Many):
                found |= field.layout.sizes()
        return found

    def symbol(self, name: str, axis: int | None = None) -> str:
        """Name an attribute's offset from the start of the object, or the length of an axis."""
        return f"{self}.{name}" + ("" if axis is None else f" {axis}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return self.digest


def tag_of(name: str) -> str:
    """Name the byte that follows a tagged attribute."""
    return f"{name} tag"


def attributes(thing: object) -> dict[str, Any]:
    """Return an object's attributes, or a list's members by position."""
    if isinstance(thing, list | tuple):
        return {str(position): member for position, member in enumerate(thing)}
    return vars(thing)


def is_exact(dtype: np.dtype[Any]) -> bool:
    """Tell whether compiled code has NumPy's arithmetic for a type."""
    return dtype.isnative and dtype != np.uint64 and (dtype.kind in "biu" or dtype == np.float64)


def number_form(cls: type) -> str:
    """Return "bool", "int", "word" or "float" for a class of number that compiles, or else ""."""
    return _FORMS.get(cls, "")


_FORMS: dict[type, str] = {
    bool: "bool",
    np.bool_: "bool",
    float: "float",
    np.float64: "float",
    Word: "word",
    int: "int",
    **{
        np.dtype(code).type: "int"
        for code in np.typecodes["AllInteger"]
        if is_exact(np.dtype(code))
    },
}


def _storage(field: Field) -> np.dtype[Any] | None:
    match field:
        case Number(_, dtype):
            return dtype
        case Array(dtype, shape):
            return np.dtype((dtype, shape))
        case Buffer(_, dimensions):
            return np.dtype((ADDRESS, (1 + dimensions,)))
        case Nested(layout) | Members(layout):
            return layout.dtype
        case Link():
            return ADDRESS
        case Many():
            return np.dtype((ADDRESS, (2,)))
    return None
