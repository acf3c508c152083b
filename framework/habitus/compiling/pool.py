"""Hold many objects, as Python objects or as records, and move values between the two."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from habitus.compiling import layout as kinds
from habitus.compiling.layout import TAGS, Layout, Plain, Repeated, attributes, tag_of
from habitus.errors import KeyPath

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


class Packer:
    """Copies objects into records, and keeps alive whatever the records point to."""

    def __init__(self) -> None:
        self.addresses: dict[int, int] = {}
        self.kept: list[object] = []

    def share(self, thing: object, layout: Layout) -> int:
        """Give an object a record of its own, and return the address."""
        if id(thing) not in self.addresses:
            record = np.zeros(1, layout.dtype)
            self.kept.append(record)
            self._pack(thing, layout, record)
        return self.addresses[id(thing)]

    def _fill(self, pool: Pool[Any] | Table, layout: Layout) -> np.ndarray:
        if isinstance(pool, Table):
            self.kept.append(records := pool.records(layout))
            return records
        if pool.records is None:
            pool.records, pool.layout = np.zeros(pool.size, layout.dtype), layout
            self._pack(pool.sample(), layout, pool.records[:1])
            if pool.alike:  # as bytes, because NumPy copies nested records field by field
                raw = pool.records.view(np.uint8).reshape(pool.size, -1)
                raw[1:] = raw[0]
            else:
                for row in range(1, pool.size):
                    self._pack(pool.make(row), layout, pool.records[row : row + 1])
        elif pool.records.dtype != layout.dtype:
            raise kinds.NotCompilableError(
                f"it changes a {layout.cls.__name__}, which is not its own"
            )
        return pool.records

    def _fits(self, values: dict[str, Any], name: str, layout: Layout) -> bool:
        """Tell whether an attribute is of the kind that the code was translated for."""
        if name not in values or name not in layout.fields:
            return False
        value = values[name]
        match layout.fields[name]:
            case kinds.Number(cls, dtype) if dtype.kind == "i":
                limit = 2**53 if name in layout.tagged else 2**63
                return type(value) in (cls, dtype.type) and -limit <= value < limit
            case kinds.Number(cls):
                return type(value) is cls or (cls, type(value)) == (float, np.float64)
            case kinds.Array(dtype, shape, is_packed=is_packed):
                form = type(value) is np.ndarray and (value.dtype, value.shape)
                return form == (dtype, shape) and value.flags.c_contiguous == is_packed
            case kinds.Constant() as constant:
                return value is constant.value or kinds.Constant(value) == constant
            case kinds.Nested(inner) | kinds.Members(inner):
                return type(value) is inner.cls
            case kinds.Link(inner, shared):
                return type(value) is inner.cls and (shared or id(value) in self.addresses)
        return True

    def _pack(self, thing: object, layout: Layout, record: np.ndarray) -> None:
        self.addresses[id(thing)] = start = address_of(record)
        self.kept.append(thing)
        values = attributes(thing) if type(thing) is layout.cls else {}
        for name in (n for n in layout.fields | values if not self._fits(values, n, layout)):
            raise kinds.NotCompilableError(
                f"`setup` gives subjects different kinds of `{layout.cls.__name__}.{name}`; "
                "declare the parameter that decides it with `sizes=True`"
            )
        for name, field in layout.fields.items():
            value = values[name]
            match field:
                case _ if name in layout.tagged:
                    record[name] = math.nan if value is None else value
                    record[tag_of(name)] = TAGS.index(type(np.asarray(value).item()))
                case kinds.Number() | kinds.Array():
                    record[name] = value
                case kinds.Buffer(dtype):
                    assert (value.flags.c_contiguous, value.dtype) == (True, dtype), name
                    record[name] = (address_of(value), *value.shape)
                case kinds.Nested(inner) | kinds.Members(inner):
                    self._pack(value, inner, record[name])
                case kinds.Link(inner, shared=True):
                    record[name] = self.share(value, inner)
                case kinds.Link():
                    record[name] = self.addresses[id(value)] - start
                case kinds.Many(inner):
                    record[name] = (address_of(self._fill(value, inner)), len(value))
