"""Copy objects into the records that compiled code works on."""

import math
from functools import partial
from typing import Any

import numpy as np

from habitus.compiling import layout as kinds
from habitus.compiling.layout import TAGS, Layout, attributes, tag_of
from habitus.compiling.pool import Pool, Table, address_of


class Packer:
    """Copies objects into records, and keeps alive whatever the records point to."""

    def __init__(self) -> None:
        self.addresses: dict[int, int] = {}
        self.kept: list[object] = []
        self._views: dict[int, list[np.ndarray]] = {}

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
            # As bytes, because NumPy fills and copies nested records field by field.
            raw = np.empty((pool.size, layout.dtype.itemsize), np.uint8)
            raw[: 1 if pool.alike else None] = 0
            pool.records, pool.layout = np.ndarray(pool.size, layout.dtype, raw), layout
            self._pack(pool.sample(), layout, pool.records[:1])
            if pool.alike:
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
            case kinds.Array(dtype, shape, fixed, is_packed):
                form = type(value) is np.ndarray and (value.dtype, value.shape)
                if form != (dtype, shape) or value.flags.c_contiguous != is_packed:
                    return False
                owner = value if value.base is None else value.base
                others = self._views.setdefault(id(owner), [])
                is_own = value.flags.writeable and not any(
                    map(partial(np.may_share_memory, value), others)
                )
                others += [] if fixed else [value]
                return bool(fixed or is_own)
            case kinds.Constant() as constant:
                return value is constant.value or kinds.Constant(value) == constant
            case kinds.Nested(inner) | kinds.Members(inner):
                is_own = (
                    inner.fixed or type(value) in (list, tuple) or id(value) not in self.addresses
                )
                is_alike = type(value) is inner.cls and len(attributes(value)) == len(inner.fields)
                return is_alike and bool(is_own)
            case kinds.Link(inner, shared):
                return type(value) is inner.cls and (shared or id(value) in self.addresses)
        return True

    def _pack(self, thing: object, layout: Layout, record: np.ndarray) -> None:
        self.addresses[id(thing)] = start = address_of(record)
        self.kept.append(thing)
        values = attributes(thing) if type(thing) is layout.cls else {}
        for name in layout.fields | values:
            if not self._fits(values, name, layout):
                raise kinds.NotCompilableError(
                    f"`setup` gives subjects different kinds of `{layout.cls.__name__}.{name}`; "
                    "declare the parameter that decides it with `sizes=True`"
                )
            field, value = layout.fields[name], values[name]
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
