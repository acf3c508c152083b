"""Decide where each attribute of an object tree sits in a NumPy record."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from habitus.compiling.fingerprint import fingerprint, from_library

ADDRESS = np.dtype(np.int64)

# For a class's name and one of its attributes: a wider type than the starting value has.
Widened = Mapping[tuple[str, str], str]


class NotCompilableError(Exception):
    """Code that compiled would not behave as it does in Python. The message names the line."""


class Shared:
    """An object that records point to, instead of each holding a copy.

    Its arrays stay where they are, and their sizes are no part of the compiled code.
    Its numbers are read-only: anything that changes belongs in an array.
    """


class Repeated:
    """Many objects of one layout. See `Pool`."""

    def sample(self) -> object:
        """Return an object with the members' layout."""
        raise NotImplementedError


@dataclass(frozen=True)
class Number:
    """A number in the record."""

    dtype: np.dtype[Any]


@dataclass(frozen=True)
class Array:
    """An array in the record."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    def __repr__(self) -> str:
        return f"Array({self.dtype}, {len(self.shape)})"


@dataclass(frozen=True)
class Buffer:
    """An array elsewhere: the record holds its address, then its shape."""

    dtype: np.dtype[Any]
    dimensions: int
    writeable: bool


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


@dataclass(frozen=True)
class Constant:
    """Text, a tuple or None. It is compiled into the code and takes no room."""

    value: Any


@dataclass(frozen=True)
class Opaque:
    """Anything else. It does no harm until compiled code touches it."""

    what: str


Field = Number | Array | Buffer | Nested | Link | Members | Many | Constant | Opaque


@dataclass(frozen=True, repr=False)
class Layout:
    """A class, and the place and type of each attribute of one of its objects.

    Its `digest` follows the code and the types, but not the sizes. Within one tree, objects that
    differ only in size still get different digests.
    """

    cls: type
    fields: dict[str, Field]
    dtype: np.dtype[Any]
    digest: str

    def sizes(self) -> dict[str, int]:
        """Return every size and offset here and below, by the name that compiled code uses."""
        found = {f"{self}": self.dtype.itemsize}
        for name, place in (self.dtype.fields or {}).items():
            field = self.fields[name]
            found[self.symbol(name)] = place[1]
            if isinstance(field, Array):
                found |= {self.symbol(name, axis): size for axis, size in enumerate(field.shape)}
            elif isinstance(field, Nested | Link | Members | Many):
                found |= field.layout.sizes()
        return found

    def symbol(self, name: str, axis: int | None = None) -> str:
        """Name an attribute's offset from the start of the object, or the length of an axis."""
        return f"{self}.{list(self.fields).index(name)}" + ("" if axis is None else f".{axis}")

    def __repr__(self) -> str:
        return self.digest


def attributes(thing: object) -> dict[str, Any]:
    """Return an object's attributes, or a list's members by position."""
    if isinstance(thing, list | tuple):
        return {str(position): member for position, member in enumerate(thing)}
    return vars(thing)


def is_constant(value: object) -> bool:
    """Tell whether a value can be written into compiled code."""
    if isinstance(value, tuple):
        return all(map(is_constant, value))
    return value is None or isinstance(value, str | bool | int | float)


def _is_object(value: object) -> bool:
    return hasattr(value, "__dict__") and not from_library(type(value))


def _exact(dtype: np.dtype[Any]) -> bool:
    """Numba promotes short floats where NumPy does not, so the two would round differently."""
    return dtype.isnative and (dtype.kind in "biu" or dtype == np.float64)


def _storage(field: Field) -> np.dtype[Any] | None:
    match field:
        case Number(dtype):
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


class _Surveyor:
    def __init__(
        self, widened: Widened, code: dict[type, str], forms: dict[str, list[object]]
    ) -> None:
        self.widened, self.code, self.forms = widened, code, forms
        self.placed: dict[int, Layout | None] = {}
        self.owners: set[int] = set()

    def layout(self, thing: object) -> Layout:
        cls = type(thing)
        self.placed[id(thing)] = None
        fields = {name: self.field(thing, name, value) for name, value in attributes(thing).items()}
        stored = [(name, _storage(field)) for name, field in fields.items()]
        dtype = np.dtype([(name, kind) for name, kind in stored if kind is not None], align=True)
        if cls not in self.code:
            self.code[cls] = fingerprint(cls)
        form = hashlib.sha256(repr((self.code[cls], fields)).encode()).hexdigest()
        shapes = [field.shape for field in fields.values() if isinstance(field, Array)]
        if shapes not in (known := self.forms.setdefault(form, [])):
            known.append(shapes)
        digest = hashlib.sha256(f"{form} {known.index(shapes)}".encode()).hexdigest()[:24]
        self.placed[id(thing)] = layout = Layout(cls, fields, dtype, digest)
        return layout

    def field(self, owner: object, name: str, value: Any) -> Field:
        if isinstance(value, bool | int | float | np.number | np.bool_):
            dtype = np.dtype(
                self.widened.get((type(owner).__name__, name), np.asarray(value).dtype)
            )
            return Number(dtype) if _exact(dtype) else Opaque(f"a number of type {dtype}")
        if is_constant(value):
            return Constant(value)
        if type(value) is np.ndarray:
            return self.array(value, shared=isinstance(owner, Shared))
        if isinstance(value, Repeated):
            return Many(_Surveyor(self.widened, self.code, self.forms).layout(value.sample()))
        if isinstance(value, list | tuple) and value and all(map(_is_object, value)):
            return Members(self.layout(value))
        if not _is_object(value):
            return Opaque(f"a {type(value).__name__}")
        if id(value) not in self.placed and not isinstance(value, Shared):
            return Nested(self.layout(value))
        layout = self.placed[id(value)] if id(value) in self.placed else self.layout(value)
        return Link(layout, isinstance(value, Shared)) if layout else Opaque("a link to its owner")

    def array(self, value: np.ndarray, shared: bool) -> Field:
        if not _exact(value.dtype) or value.ndim == 0:
            return Opaque(f"an array of {value.dtype} with {value.ndim} dimensions")
        if shared:
            return Buffer(value.dtype, value.ndim, value.flags.writeable)
        owner = id(value if value.base is None else value.base)
        if owner in self.owners:
            return Opaque("a second name for another array")
        self.owners.add(owner)
        return Array(value.dtype, value.shape)


def describe(thing: object, widened: Widened, code: dict[type, str]) -> Layout:
    """Lay out an object and all that it holds. `code` keeps the classes' fingerprints."""
    return _Surveyor(widened, code, {}).layout(thing)


def footprint(thing: object, seen: set[int] | None = None) -> int:
    """Estimate the bytes that one copy of an object tree takes."""
    seen = set() if seen is None else seen
    if isinstance(thing, np.ndarray):
        return thing.nbytes
    if id(thing) in seen or isinstance(thing, Shared):
        return 8
    if _is_object(thing) or isinstance(thing, list):
        seen.add(id(thing))
        return sum(footprint(value, seen) for value in attributes(thing).values())
    return 8
