"""Work out the layout of an object tree."""

import enum
import hashlib
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

from habitus.compiling.fingerprint import fingerprint, from_library
from habitus.compiling.layout import (
    Array,
    Buffer,
    Constant,
    Field,
    Layout,
    Link,
    Many,
    Members,
    Nested,
    Number,
    Opaque,
    Plain,
    Repeated,
    Shared,
    Tagged,
    attributes,
    is_exact,
    number_form,
)

LONGEST_LIST = 1000


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(number_form(type(each)) or _is_constant(each) for each in value)
    if isinstance(value, BuiltinFunctionType):
        return isinstance(value.__self__, ModuleType)
    if isinstance(value, FunctionType):
        held = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
        # Through a closure, a default or an attribute it might see a subject's own memory.
        return not value.__closure__ and _is_constant((*held, *vars(value).values()))
    return isinstance(value, NoneType | str | slice | range | np.ufunc | enum.Enum)


def _is_object(value: object) -> bool:
    """Tell whether all that an object holds is in its attributes."""
    if not hasattr(value, "__dict__") or from_library(type(value)):
        return False
    bases = (base for base in type(value).__mro__[:-1] if base.__module__ not in ("abc", "typing"))
    return not any(map(from_library, bases))


def _owned(thing: object, seen: set[int]) -> Iterator[Any]:
    """Yield the objects of a tree once each, and its arrays once for each of their names."""
    if isinstance(thing, np.ndarray):
        yield thing
    is_list = isinstance(thing, list | tuple) and len(thing) <= LONGEST_LIST
    is_new = id(thing) not in seen and not isinstance(thing, Shared | Repeated)
    if is_new and (is_list or _is_object(thing)):
        seen.add(id(thing))
        yield thing
        for value in attributes(thing).values():
            yield from _owned(value, seen)


def _unchangeable(thing: object, twin: object) -> dict[int, str]:
    """Find what a record would split into copies, and say, by identity, why it cannot change."""
    own, others = list(_owned(thing, set())), list(_owned(twin, set()))
    common = "this is shared by all subjects; give each its own, with `.copy()` in `setup`"
    found = {id(each): common for each in others}
    arrays = [each for each in (*own, *others) if isinstance(each, np.ndarray)]
    by_memory: dict[int, list[np.ndarray]] = {}
    for array in arrays:
        base: Any = array
        while getattr(base, "base", None) is not None:
            base = base.base
        by_memory.setdefault(id(base), []).append(array)
    for views in by_memory.values():
        for place, array in enumerate(views):
            if any(np.may_share_memory(array, v) for v in (*views[:place], *views[place + 1 :])):
                found.setdefault(id(array), "this array has a second name; take a `.copy()`")
    return found


class Surveyor:
    """Lays out an object and all that it holds.

    Args:
        tagged: The attributes that need a tag.
        code: The classes' fingerprints, as far as they are known.
    """

    def __init__(self, tagged: Tagged, code: dict[type, str]) -> None:
        self.tagged, self.code = tagged, code
        self._forms: dict[str, list[object]] = {}
        self._placed: dict[int, Layout | None] = {}
        self._fixed: dict[int, str] = {}

    def tree(self, thing: object, twin: object = None) -> Layout:
        """Lay out the object at the start of a record."""
        outer = self._placed, self._fixed
        self._placed, self._fixed = {}, _unchangeable(thing, twin)
        layout = self._layout(thing)
        self._placed, self._fixed = outer
        return layout

    def _layout(self, thing: object) -> Layout:
        cls, fixed = type(thing), self._fixed.get(id(thing), "")
        self._placed[id(thing)] = None
        fields = {name: self._field(thing, value) for name, value in attributes(thing).items()}
        if cls not in self.code:
            self.code[cls] = fingerprint(cls)
        form = hashlib.sha256(repr((self.code[cls], fields, fixed)).encode()).hexdigest()
        shapes = [field.shape for field in fields.values() if isinstance(field, Array)]
        if shapes not in (known := self._forms.setdefault(form, [])):
            known.append(shapes)
        digest = hashlib.sha256(f"{form} {known.index(shapes)}".encode()).hexdigest()[:24]
        tagged = frozenset(name for name in fields if (digest, name) in self.tagged)
        self._placed[id(thing)] = layout = Layout(cls, fields, digest, fixed, tagged)
        return layout

    def _field(self, owner: object, value: Any) -> Field:
        if form := number_form(type(value)):
            if isinstance(owner, Plain):
                return Number(type(value.item()), value.dtype)
            dtype = np.dtype(np.uint64 if form == "word" else form)
            return Number(float if form == "float" else type(value), dtype)
        if _is_constant(value):
            return Constant(value)
        if type(value) is np.ndarray:
            return self._array(owner, value)
        if isinstance(value, Repeated):
            return Many(self.tree(value.sample(), value.twin()))
        if type(value) in (list, tuple) and 0 < len(value) <= LONGEST_LIST:
            is_kept = (
                _is_object(v) or type(v) is np.ndarray or number_form(type(v)) for v in value
            )
            return Members(self._layout(value)) if all(is_kept) else Opaque("a list")
        if not _is_object(value):
            return Opaque(f"a {type(value).__name__}")
        if id(value) not in self._placed and not isinstance(value, Shared):
            return Nested(self._layout(value))
        layout = self._placed[id(value)] if id(value) in self._placed else self._layout(value)
        return Link(layout, isinstance(value, Shared)) if layout else Opaque("a link to its owner")

    def _array(self, owner: object, value: np.ndarray) -> Field:
        if not is_exact(value.dtype) or value.ndim == 0:
            return Opaque(f"an array of {value.dtype} with {value.ndim} dimensions")
        fixed = self._fixed.get(id(value), "" if value.flags.writeable else "it is read-only")
        if isinstance(owner, Shared):
            return Buffer(value.dtype, value.ndim, fixed)
        is_list = isinstance(owner, Plain)
        return Array(value.dtype, value.shape, fixed, value.flags.c_contiguous, is_list)


def footprint(thing: object) -> int:
    """Estimate the bytes that one copy of an object tree takes."""
    each = _owned(thing, set())
    return sum(v.nbytes if isinstance(v, np.ndarray) else 8 * len(attributes(v)) for v in each)
