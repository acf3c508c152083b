"""Hold many objects, as Python objects or as records, and move values between the two."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from habitus.compiling import layout as kinds
from habitus.compiling.layout import TAGS, Layout, Plain, Repeated, attributes, tag_of
from habitus.support.errors import KeyPath

T = TypeVar("T")


def follow(thing: Any, path: KeyPath) -> Any:
    """Follow attribute names and positions down from an object."""
    for key in path:
        thing = thing[key] if isinstance(key, int) else getattr(thing, key)
    return thing


def assign(thing: object, path: KeyPath, value: Any) -> None:
    """Set what a path leads to."""
    owner, key = follow(thing, path[:-1]), path[-1]
    if isinstance(key, int):
        owner[key] = value
    elif isinstance(getattr(owner, key), np.ndarray):
        getattr(owner, key)[...] = value
    else:
        setattr(owner, key, value)


def address_of(array: np.ndarray) -> int:
    """Return where an array starts."""
    return int(array.ctypes.data)


class Pool(Repeated, Generic[T]):
    """Objects of one layout: records once a compiled program is bound to them, else objects.

    Args:
        make: Builds the member at a position.
        size: How many members there are.
        alike: Whether they all start the same, so that one record can be copied.
    """

    def __init__(self, make: Callable[[int], T], size: int, alike: bool = True) -> None:
        self.make, self.size, self.alike = make, size, alike
        self.records: np.ndarray | None = None
        self.layout: Layout | None = None
        self._columns: dict[KeyPath, np.ndarray] = {}

    @cached_property
    def _first(self) -> T:
        return self.make(0)

    @cached_property
    def members(self) -> list[T]:
        """The objects, while there are no records."""
        return [self.make(position) for position in range(self.size)]

    def sample(self) -> T:
        """Return a member as it starts."""
        return self._first

    def twin(self) -> T:
        """Return another member."""
        return self.make(0)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, position: int) -> T:
        """Return a member or, if it is a record, a copy."""
        if self.records is None:
            return self.members[position]
        return self.load(position, into=self.make(position))

    def difference(self, position: int, other: T) -> str:
        """Name an attribute in which a record and an object differ by more than rounding."""
        ours, theirs = dict(_numbers(self[position], self.layout)), _numbers(other, self.layout)
        return next((name for name, value in theirs if not _is_near(ours[name], value)), "")

    def get(self, *path: str | int, rows: slice = slice(None)) -> np.ndarray:
        """Return one attribute of many members. The result may be a view."""
        if self.records is None:
            values = [follow(member, path) for member in self.members[rows]]
            return np.array(values or [follow(self._first, path)])[: len(values)]
        column = self.records[rows]
        for key in path:
            column = column[str(key)] if column.dtype.names else column[:, int(key)]
        return column

    def with_nan(self, *path: str | int) -> Iterator[tuple[KeyPath, np.ndarray]]:
        """Yield the numbers and arrays below a path that have NaN in some record. None is 0."""
        records = self.get(*path)
        if records.dtype.alignment == 8:  # or else it has no floats
            has_nan = np.isnan(records[:, None].view(float)).any(axis=0)  # one pass over memory
            yield from _with_nan(records, has_nan.astype(float).view(records.dtype))

    def copy_to(self, other: "Pool[T]", count: int) -> None:
        """Give the first objects of another pool the values of these records, which are flat."""
        assert self.layout is not None
        for name in self.layout.dtype.names or ():
            column = self.get(name, rows=slice(count))
            for member, value in zip(other.members, column.tolist(), strict=False):
                assign(member, (name,), value)

    def value(self, position: int, path: KeyPath) -> Any:
        """Return one attribute of one member."""
        if self.records is None:
            return follow(self[position], path)
        if path not in self._columns:
            self._columns[path] = self.get(*path)
        return self._columns[path][position]

    def put(self, *path: str | int, values: np.ndarray) -> None:
        """Set one attribute of every member."""
        if self.records is None:
            for member, value in zip(self.members, values.tolist(), strict=True):
                assign(member, path, value)
        else:
            self.get(*path)[...] = values

    def load(self, position: int, into: T) -> T:
        """Copy a record's values into a Python object of the same layout."""
        assert self.records is not None
        assert self.layout is not None
        _unpack(into, self.layout, self.records[position])
        return into


class Row(Plain):
    """One member of a `Table`. It has an attribute for each column."""

    def __init__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


class Table(Repeated):
    """Rows, given as columns. Compiled code finds all of a row in one place."""

    def __init__(self, **columns: np.ndarray) -> None:
        self.columns = columns
        self._rows: dict[int, Row] = {}
        self._records: np.ndarray | None = None

    def sample(self) -> Row:
        """Return the first row, with the columns' own types."""
        return Row({name: column[0].copy() for name, column in self.columns.items()})

    def records(self, layout: Layout) -> np.ndarray:
        """Return the rows as records. Every program shares them."""
        if self._records is None:
            records = np.zeros(len(self), layout.dtype)
            for name, column in self.columns.items():
                records[name] = column
            self._records = records
        return self._records

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, position: int) -> Row:
        if position not in self._rows:
            values = {name: column[position].tolist() for name, column in self.columns.items()}
            self._rows[position] = Row(values)
        return self._rows[position]


def _with_nan(records: np.ndarray, marks: np.ndarray) -> Iterator[tuple[KeyPath, np.ndarray]]:
    names = records.dtype.names or ()
    for name in names:
        key, column = int(name) if name.isdecimal() else name, records[name]
        if column.dtype.names is not None:
            yield from (((key, *rest), each) for rest, each in _with_nan(column, marks[name]))
        elif column.dtype.kind == "f" and marks[name].any():
            is_none = tag_of(name) in names and records[tag_of(name)] == TAGS.index(type(None))
            yield (key,), np.where(is_none, 0, column)


def _unpack(thing: object, layout: Layout, record: Any) -> None:
    values = attributes(thing)
    for name, field in layout.fields.items():
        match field:
            case _ if name in layout.tagged:
                cls: Any = TAGS[record[tag_of(name)]]
                values[name] = None if cls is type(None) else cls(record[name])
            case kinds.Number() if values[name] != record[name].item():
                values[name] = record[name].item()
            case kinds.Array(fixed=""):
                values[name][...] = record[name]
            case kinds.Nested(inner) | kinds.Members(inner):
                _unpack(values[name], inner, record[name])


def _numbers(thing: object, layout: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    values = attributes(thing)
    for name, field in layout.fields.items():
        if isinstance(field, kinds.Nested | kinds.Members):
            yield from _numbers(values[name], field.layout, f"{path}{name}.")
        elif name in layout.tagged or isinstance(field, kinds.Number | kinds.Array):
            yield f"`{path}{name}`", math.nan if values[name] is None else values[name]


def _is_near(first: Any, second: Any) -> bool:
    a, b = np.asarray(first, float), np.asarray(second, float)
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-7, atol=1e-9, equal_nan=True)
