"""What the translator knows about a value before the program runs: its kind.

A kind says which Python types the value may have, and which LLVM registers (`parts`) hold it.
Nothing is ever converted to fit a kind. A variable that is sometimes 0 and sometimes 0.5 is a
`Union`, and each operation on it is translated once for each member.
"""

import struct
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from habitus.compiling.layout import Layout, Word, number_form

REGISTERS = {"bool": "i1", "int": "i64", "word": "i64", "float": "double"}


class Refusal(Exception):  # noqa: N818  (it is an answer, not a fault)
    """An operation is not known to give Python's result. The message says what to write."""


@dataclass(frozen=True)
class Known:
    """A value that is fixed while translating: a literal, a function, a module, None."""

    value: Any = field(compare=False)
    family: Any
    parts = ()


@dataclass(frozen=True)
class Number:
    """A "bool", "int", "word" or "float", which may have any of these Python or NumPy classes."""

    family: str
    classes: frozenset[type]

    @property
    def parts(self) -> tuple[str, ...]:
        """One register."""
        return (REGISTERS[self.family],)

    @property
    def is_numpy(self) -> bool:
        """Whether it surely follows NumPy's rules, such as that 1 / 0 is infinite."""
        return all(issubclass(cls, np.generic) for cls in self.classes)


@dataclass(frozen=True)
class Array:
    """A NumPy array, or a list of numbers of one family.

    Attributes:
        origins: The memory that it may view: attributes by name, and new arrays by their place.
        order: "packed" if surely C-contiguous, "rows" if that with gaps, else "any".
        fixed: Why it cannot be written to, if it cannot.
        listed: For a list, the classes of its numbers.
    """

    dtype: np.dtype[Any]
    ndim: int
    origins: frozenset[Hashable]
    order: str = "packed"
    fixed: str = ""
    listed: frozenset[type] = frozenset()

    @property
    def family(self) -> Hashable:
        """Arrays of one family can share a variable."""
        return self.dtype, self.ndim, bool(self.listed)

    @property
    def parts(self) -> tuple[str, ...]:
        """The address, then the lengths, then the strides in elements."""
        return ("ptr", *("i64",) * (2 * self.ndim))

    @property
    def element(self) -> Number:
        """What indexing gives."""
        return Number(number_form(self.dtype.type), self.listed or frozenset([self.dtype.type]))


@dataclass(frozen=True)
class Instance:
    """An object in a record or, if `is_pool`, many of them in a row."""

    layout: Layout
    is_pool: bool = False

    @property
    def family(self) -> Hashable:
        """Only objects of one layout can share a register."""
        return self.layout.digest, self.is_pool

    @property
    def parts(self) -> tuple[str, ...]:
        """The address, and a pool's length."""
        return ("ptr", "i64") if self.is_pool else ("ptr",)


@dataclass(frozen=True)
class Group:
    """A fixed number of values: a tuple, a list display, a range, a slice, a bound method."""

    cls: type
    items: tuple["Kind", ...]

    @property
    def family(self) -> Hashable:
        """Groups of one class and length can share a variable."""
        return self.cls, len(self.items)

    @property
    def parts(self) -> tuple[str, ...]:
        """Those of each item in turn."""
        return tuple(part for item in self.items for part in item.parts)


@dataclass(frozen=True)
class Union:
    """One of several kinds, each of another family."""

    items: tuple["Kind", ...]
    family = None

    @property
    def parts(self) -> tuple[str, ...]:
        """A tag that names the family, then the parts of each member in turn."""
        return ("i16", *(part for item in self.items for part in item.parts))


Kind = Known | Number | Array | Instance | Group | Union


@dataclass(slots=True)
class Value:
    """A kind, and the registers or literals that hold the value.

    Attributes:
        born: For arrays, how many rebindings had been translated when this view was taken.
    """

    kind: Any
    parts: tuple[str, ...] = ()
    born: int = field(default=2**62, compare=False)

    @property
    def register(self) -> str:
        """The first part, which for a number is the only one."""
        return self.parts[0]

    @property
    def items(self) -> list["Value"]:
        """A group's items, or a union's members."""
        found, start = [], int(isinstance(self.kind, Union))
        for item in self.kind.items:
            end = start + len(item.parts)
            found.append(Value(item, self.parts[start:end], self.born))
            start = end
        return found

    def is_a(self, *classes: type) -> bool:
        """Tell whether this is a group of one of these classes."""
        return isinstance(self.kind, Group) and self.kind.cls in classes


def known(value: Any) -> Value:
    """Return a value that is fixed while translating."""
    is_plain = value is None or type(value) is str or number_form(type(value))
    return Value(Known(value, (type(value), repr(value)) if is_plain else id(value)))


NONE = known(None)
UNBOUND = known(UnboundLocalError())
EITHER_FLOAT = Number("float", frozenset([float, np.float64]))


def scalar(cls: type, register: str) -> Value:
    """Return a number of one class."""
    return Value(Number(number_form(cls), frozenset([int if cls is Word else cls])), (register,))


def group(cls: type, items: list[Value]) -> Value:
    """Put values together."""
    parts = tuple(part for item in items for part in item.parts)
    born = min((item.born for item in items), default=NONE.born)
    return Value(Group(cls, tuple(item.kind for item in items)), parts, born)


def literal(number: float) -> str:
    """Write a float exactly, as LLVM reads it."""
    return "0x" + struct.pack(">d", number).hex()


def loosened(value: Value) -> Value:
    """Forget which number a known number is. Anything else stays as it is."""
    if isinstance(value.kind, Group):
        return group(value.kind.cls, [loosened(item) for item in value.items])
    if not isinstance(value.kind, Known) or not (form := number_form(type(value.kind.value))):
        return value
    number = value.kind.value
    if form == "int" and not -(2**63) <= number < 2**63:
        return value
    return scalar(type(number), literal(number) if form == "float" else str(int(number)))


def members(kind: Kind) -> tuple[Kind, ...]:
    """Return a union's members, or else the kind itself."""
    return kind.items if isinstance(kind, Union) else (kind,)


def join(first: Kind, second: Kind) -> Kind:
    """Return the narrowest kind that holds both."""
    if first == second:
        return first
    found: dict[Hashable, Any] = {}
    for given in (*members(first), *members(second)):
        kind = loosened(Value(given)).kind if isinstance(given, Known) else given
        found[kind.family] = _blend(found.get(kind.family, kind), kind)
    return Union(tuple(found.values())) if len(found) > 1 else found.popitem()[1]


def _blend(first: Any, second: Any) -> Any:
    match first:
        case Number(family, classes):
            return Number(family, classes | second.classes)
        case Group(cls, items):
            return Group(cls, tuple(map(join, items, second.items)))
        case Array():
            return replace(
                first,
                origins=first.origins | second.origins,
                order=max(first.order, second.order, key=("packed", "rows", "any").index),
                fixed=first.fixed or second.fixed,
                listed=first.listed | second.listed,
            )
    return first


def within(kind: Kind) -> Iterator[Kind]:
    """Yield a kind and all that it holds."""
    yield kind
    for item in getattr(kind, "items", ()):
        yield from within(item)


def origins(kind: Kind) -> set[Hashable]:
    """Return the memory that the arrays in a value may view."""
    return {origin for each in within(kind) if isinstance(each, Array) for origin in each.origins}


def words(kind: Kind) -> str:
    """Name a kind for a message."""
    match kind:
        case Known(value):
            name = getattr(value, "__name__", None)
            return f"`{name}`" if name else "None" if value is None else f"a {type(value).__name__}"
        case Number(family):
            return {"bool": "a truth value", "float": "a float"}.get(family, "a whole number")
        case Array():
            return "a list" if kind.listed else f"an array of {kind.dtype}"
        case Instance(layout):
            return f"a {layout.cls.__name__}"
        case Group(cls):
            return f"a {cls.__name__}"
    return " or ".join(map(words, kind.items))
