"""Hold many objects, as Python objects or as records, and move values between the two."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from habitus.compiling import layout as kinds
from habitus.compiling.layout import Layout, Repeated, Shared, attributes
from habitus.errors import KeyPath

T = TypeVar("T")

# What a slot may hold. A slot's `place` is its offset times KINDS, plus its position here.
KINDS = 16
SLOT_TYPES = tuple(map(np.dtype, ("f8", "i8", "?", "i4", "i2", "i1", "u8", "u4", "u2", "u1")))


def follow(thing: Any, path: KeyPath) -> Any:
    """Follow attribute names and positions down from an object."""
    for key in path:
        thing = thing[key] if isinstance(key, int) else getattr(thing, key)
    return thing


def _assign(thing: object, path: KeyPath, value: Any) -> None:
    owner, key = follow(thing, path[:-1]), path[-1]
    if isinstance(key, int):
        owner[key] = value
    elif isinstance(getattr(owner, key), np.ndarray):
        getattr(owner, key)[...] = value
    else:
        setattr(owner, key, value)


def _address(array: np.ndarray) -> int:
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
    def members(self) -> Any:
        """The objects, or a view of the records that has the same attributes."""
        if self.records is not None:
            return self.records.view(np.recarray)
        return [self.make(position) for position in range(self.size)]

    def sample(self) -> T:
        """Return a member as it starts."""
        return self._first

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, position: int) -> T:
        member: T = self.members[position]
        return member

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
                _assign(member, path, value)
        else:
            self.get(*path)[...] = values

    def load(self, position: int, into: T) -> T:
        """Copy a record's values into a Python object of the same layout."""
        assert self.records is not None
        assert self.layout is not None
        _unpack(into, self.layout, self.records[position])
        return into


class Row:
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
            case kinds.Number():
                values[name] = record[name].item()
            case kinds.Array():
                values[name][...] = record[name]
            case kinds.Nested(inner) | kinds.Members(inner):
                _unpack(values[name], inner, record[name])


def _fits(value: Any, field: kinds.Number | kinds.Array) -> bool:
    given = np.asarray(value)
    return given.shape == getattr(field, "shape", ()) and np.can_cast(given.dtype, field.dtype)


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
        return pool.records

    def _pack(self, thing: object, layout: Layout, record: np.ndarray) -> None:
        self.addresses[id(thing)] = start = _address(record)
        self.kept.append(thing)
        values = attributes(thing)
        for name, field in layout.fields.items():
            value = values[name]
            match field:
                case kinds.Number() | kinds.Array() if _fits(value, field):
                    record[name] = value
                case kinds.Constant(constant) if value == constant:
                    pass
                case kinds.Number() | kinds.Array() | kinds.Constant():
                    raise kinds.NotCompilableError(
                        f"`{layout.cls.__name__}.{name}` has another type or size in each subject"
                    )
                case kinds.Buffer(dtype):
                    assert (value.flags.c_contiguous, value.dtype) == (True, dtype), name
                    record[name] = (_address(value), *value.shape)
                case kinds.Nested(inner) | kinds.Members(inner):
                    self._pack(value, inner, record[name])
                case kinds.Link(inner, shared=True):
                    record[name] = self.share(value, inner)
                case kinds.Link():
                    record[name] = self.addresses[id(value)] - start
                case kinds.Many(inner):
                    record[name] = (_address(self._fill(value, inner)), len(value))


class Slots(Shared):
    """Numbers inside a pool's members, picked by path while the program runs.

    Paths are data, so recording or changing another number compiles nothing. Compiled code
    replaces `read` and `write` with a load and a store at the offsets that `locate` finds.
    """

    def __init__(self, paths: Sequence[KeyPath]) -> None:
        self.paths = dict(enumerate(paths))
        self.place = np.zeros(len(paths), np.int64)

    @property
    def count(self) -> int:
        """How many slots there are."""
        return len(self.place)

    def locate(self, pool: Pool[Any]) -> None:
        """Find each path in a pool's records."""
        if pool.records is not None:
            for slot, path in self.paths.items():
                column = pool.get(*path)
                offset = _address(column) - _address(pool.records)
                self.place[slot] = offset * KINDS + SLOT_TYPES.index(column.dtype)

    def read(self, member: object, slot: int) -> float:
        """Return the number in a slot."""
        return float(follow(member, self.paths[slot]))

    def write(self, member: object, slot: int, value: float) -> None:
        """Change the number in a slot, keeping its type."""
        path = self.paths[slot]
        _assign(member, path, type(follow(member, path))(value))
