"""Arrays: their memory, and operations on all of their elements.

New arrays are made in an arena, which is freed at the end of the statement or, if they were given
a name, of the function. Nothing is ever allocated from the system while a program runs.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from habitus.compiling.layout import is_exact
from habitus.compiling.translator import numbers
from habitus.compiling.translator.code import TOP, Code
from habitus.compiling.translator.kinds import (
    Array,
    Number,
    Refusal,
    Union,
    Value,
    group,
    known,
    loosened,
    scalar,
    words,
)
from habitus.compiling.translator.module import ARENA_BYTES

SHAPES = "the arrays' shapes do not match"


class View(NamedTuple):
    """An array's value, taken apart."""

    kind: Array
    data: str
    shape: tuple[str, ...]
    strides: tuple[str, ...]
    born: int

    @property
    def value(self) -> Value:
        """The same, put together."""
        kind = replace(self.kind, ndim=len(self.shape))
        return Value(kind, (self.data, *self.shape, *self.strides), self.born)

    def reshaped(self, shape: Sequence[str], strides: Sequence[str], order: str) -> "View":
        """Return another view from the same address."""
        order = "rows" if order == "any" and len(shape) == 1 else order
        kind = replace(self.kind, ndim=len(shape), order=order)
        return self._replace(kind=kind, shape=tuple(shape), strides=tuple(strides))


def is_array(value: Value) -> bool:
    """Tell whether a value is a NumPy array."""
    return isinstance(value.kind, Array) and not value.kind.listed


def is_array_like(value: Value) -> bool:
    """Tell whether NumPy would make an array of a value."""
    return isinstance(value.kind, Array) or value.is_a(tuple, list)


def view(code: Code, value: Value) -> View:
    """Take an array apart. A list or a tuple becomes an array first, as it does in NumPy."""
    if value.is_a(tuple, list):
        return _stacked(code, value)
    if not isinstance(kind := value.kind, Array):
        raise Refusal(f"an array is needed here, not {words(kind)}")
    code.check_current(value)
    shape, strides = value.parts[1 : 1 + kind.ndim], value.parts[1 + kind.ndim :]
    found = View(kind, value.register, shape, strides, value.born)
    if not kind.listed:
        return found
    if kind.dtype != np.float64:
        code.require(code.whole("icmp sgt", shape[0], "0"), "an empty list becomes floats")
    if len(dtypes := {np.dtype(cls) for cls in kind.listed}) > 1:
        raise Refusal("the list's numbers have different types; convert them with `int`")
    return copy(code, found._replace(kind=replace(kind, listed=frozenset())), dtypes.pop())


def packed(code: Code, kind: Array, data: str, shape: Sequence[str]) -> View:
    """View memory as a C-contiguous array."""
    strides = ["1"]
    for length in reversed(shape[1:]):
        strides.insert(0, code.whole("mul", strides[0], length))
    return View(kind, data, tuple(shape), tuple(strides), len(code.rebound))


def count(code: Code, shape: Sequence[str]) -> str:
    """Return the number of elements of an array that exists."""
    total = "1"
    for length in shape:
        total = code.whole("mul", total, length)
    return total


def allocate(code: Code, dtype: np.dtype[Any], shape: Sequence[str], order: str = "packed") -> View:
    """Make an array whose elements are still to be written."""
    if not is_exact(dtype) or not shape:
        raise Refusal("new arrays have one or more axes, of float64, whole numbers or booleans")
    code.module.uses_arena, size = True, "8"
    for length in shape:
        size = numbers.checked(code, "smul", size, length)
    top = code.variables[TOP].register
    fits = code.whole("icmp ule", size, code.whole("sub", str(ARENA_BYTES), top))
    code.require(fits, f"one step makes over {ARENA_BYTES >> 20} MB of arrays; work in place")
    code.assign(TOP, scalar(int, code.whole("add", top, size)))
    kind = Array(dtype, len(shape), frozenset([(None, code.spot())]), order)
    return packed(code, kind, code.emit(f"getelementptr i8, ptr %arena, i64 {top}"), shape)


def is_new(origin: Hashable) -> bool:
    """Tell whether an origin is in the arena, and not an attribute's name."""
    return not isinstance(origin, str)


def stored_type(dtype: np.dtype[Any]) -> str:
    """Return LLVM's name for an element."""
    return "double" if dtype.kind == "f" else f"i{8 * dtype.itemsize}"


def read(code: Code, dtype: np.dtype[Any], pointer: str, region: str) -> str:
    """Load a number into a register of its family."""
    part = stored_type(dtype)
    loaded = code.emit(f"load {part}, ptr {pointer}{region}" + ", !range !4" * (dtype.kind == "b"))
    if dtype.kind == "b":
        return code.emit(f"trunc nuw i8 {loaded} to i1")
    if dtype.itemsize == 8:
        return loaded
    return code.emit(f"{'sext' if dtype.kind == 'i' else 'zext'} {part} {loaded} to i64")


def write(code: Code, dtype: np.dtype[Any], pointer: str, region: str, register: str) -> None:
    """Store a number that is known to fit."""
    part = stored_type(dtype)
    if dtype.itemsize < 8:
        change = "zext i1" if dtype.kind == "b" else "trunc i64"
        register = code.emit(f"{change} {register} to {part}")
    code.block.append(f"store {part} {register}, ptr {pointer}{region}")


def _region(code: Code, kind: Array) -> str:
    names = {"arena" if is_new(origin) else str(origin) for origin in kind.origins}
    return code.module.region(names.pop()) if len(names) == 1 else ""


def address(code: Code, array: View, index: Sequence[str]) -> str:
    """Return a pointer to an element, whose index is known to be in range."""
    offset = "0"
    for position, stride in zip(index, array.strides, strict=True):
        offset = code.whole(
            "add", offset, "0" if position == "0" else code.whole("mul", position, stride)
        )
    return code.emit(
        f"getelementptr {stored_type(array.kind.dtype)}, ptr {array.data}, i64 {offset}"
    )


def get(code: Code, array: View, index: Sequence[str]) -> Value:
    """Read an element."""
    pointer = address(code, array, index)
    register = read(code, array.kind.dtype, pointer, _region(code, array.kind))
    return Value(array.kind.element, (register,))


def put(code: Code, array: View, index: Sequence[str], value: Value) -> None:
    """Write an element, converted as NumPy converts it."""
    if array.kind.fixed:
        raise Refusal(array.kind.fixed)
    register = numbers.cast(code, value, array.kind.dtype.type).register
    write(code, array.kind.dtype, address(code, array, index), _region(code, array.kind), register)


def over(code: Code, shape: Sequence[str], body: Callable[[Sequence[str]], object]) -> None:
    """Write a loop over every index of a shape."""
    if shape:
        code.repeat(shape[0], lambda i: over(code, shape[1:], lambda rest: body([i, *rest])))
    else:
        body([])


def filled(
    code: Code,
    shape: Sequence[str],
    element: Callable[[Sequence[str]], Value],
    order: str = "packed",
) -> View:
    """Make an array from a function of the index, whose results decide the array's type."""
    made = allocate(code, np.dtype(float), shape, order)

    def fill(index: Sequence[str]) -> None:
        nonlocal made
        with code.scratch():
            value = numbers.number(code, element(index))
        if len(dtypes := {np.dtype(cls) for cls in value.kind.classes}) > 1:
            raise Refusal("the elements' type would depend on the run; convert with `int`")
        made = made._replace(kind=replace(made.kind, dtype=dtypes.pop()))
        put(code, made, index, value)

    over(code, shape, fill)
    return made


def copy(code: Code, array: View, dtype: np.dtype[Any] | None = None) -> View:
    """Copy an array. NumPy keeps a transposed one's order, so the copy's is not known either."""
    order = "any" if array.kind.order == "any" else "packed"
    made = allocate(code, array.kind.dtype if dtype is None else dtype, array.shape, order)
    over(code, array.shape, lambda index: put(code, made, index, get(code, array, index)))
    return made


def _stacked(code: Code, value: Value) -> View:
    """Make an array of a list's numbers, or of its rows."""
    if any(isinstance(item.kind, Union) for item in value.items):
        raise Refusal("an item may be a whole number or a float; convert it with `float`")
    rows = [
        view(code, v).value if is_array_like(v) else numbers.number(code, v) for v in value.items
    ]
    kinds = [getattr(row.kind, "element", row.kind) for row in rows]
    picks = ([pick(kind.classes, key=_bytes) for kind in kinds] for pick in (min, max))
    dtypes = {np.result_type(*classes or [float]) for classes in picks}
    if len(dtypes) > 1 or len({getattr(row.kind, "ndim", 0) for row in rows}) > 1:
        raise Refusal("the items have different types or shapes")
    inner = view(code, rows[0]).shape if rows and is_array(rows[0]) else ()
    made = allocate(code, dtypes.pop(), [str(len(rows)), *inner])
    for position, row in enumerate(rows):
        if not inner:
            put(code, made, [str(position)], row)
            continue
        require_shape(code, view(code, row).shape, inner)
        start = address(code, made, [str(position), *["0"] * len(inner)])
        assign(code, made.reshaped(inner, made.strides[1:], "packed")._replace(data=start), row)
    return made


def _bytes(cls: type) -> int:
    return np.dtype(cls).itemsize


def require_shape(
    code: Code, shape: Sequence[str], wanted: Sequence[str], why: str = SHAPES
) -> None:
    """Stop the program unless two shapes are the same."""
    for length, other in zip(shape, wanted, strict=True):
        if length != other:
            code.require(code.whole("icmp eq", length, other), why)


def _reader(code: Code, operand: View | Value, shape: Sequence[str]) -> Callable[..., Value]:
    """Broadcast an array or a number to a shape, and return a function of the index."""
    if isinstance(operand, Value):
        return lambda index: operand
    extra = len(shape) - len(operand.shape)
    if extra < 0:
        raise Refusal("the value has more axes than its place")
    strides = ["0"] * extra
    for length, stride, wanted in zip(operand.shape, operand.strides, shape[extra:], strict=True):
        if length != wanted:
            is_single = code.whole("icmp eq", length, "1")
            code.require(
                code.whole("icmp eq", code.select(is_single, wanted, length), wanted), SHAPES
            )
            stride = code.select(is_single, "0", stride)
        strides.append(stride)
    stretched = operand.reshaped(shape, strides, "any")
    return lambda index: get(code, stretched, index)


def _operand(code: Code, value: Value) -> View | Value:
    return view(code, value) if is_array_like(value) else value


def elementwise(code: Code, element: Callable[..., Value], *values: Value) -> View:
    """Make an array by applying a function to arrays and numbers, which are broadcast together."""
    operands = [_operand(code, value) for value in values]
    views = [operand for operand in operands if isinstance(operand, View)]
    shape = list(max(views, key=lambda each: len(each.shape)).shape)
    for each in views:
        for axis, length in enumerate(each.shape, len(shape) - len(each.shape)):
            if length != shape[axis]:
                is_single = code.whole("icmp eq", shape[axis], "1")
                shape[axis] = code.select(is_single, length, shape[axis])
    readers = [_reader(code, operand, shape) for operand in operands]
    order = "any" if any(each.kind.order == "any" for each in views) else "packed"
    return filled(code, shape, lambda index: element(*(at(index) for at in readers)), order)


def source_for(
    code: Code, target: View, value: Value, shape: Sequence[str]
) -> Callable[..., Value]:
    """Return a reader of what is to be written to an array, copied first if the two may overlap."""
    source = _operand(code, value)
    if isinstance(source, View) and source.kind.origins & target.kind.origins:
        source = copy(code, source)
    elif isinstance(source, Value):
        numbers.number(code, source)
    return _reader(code, source, shape)


def assign(code: Code, target: View, value: Value) -> None:
    """Translate `target[...] = value`."""
    if not is_array_like(value):  # NumPy converts it even if there is nowhere to put it
        value = numbers.cast(code, value, target.kind.dtype.type)
    source = source_for(code, target, value, target.shape)
    over(code, target.shape, lambda index: put(code, target, index, source(index)))


def _check_power(function: Any, values: Sequence[Value]) -> None:
    is_power = numbers.OPERATORS.get(function, function) is np.power
    if is_power and getattr(values[0].kind, "dtype", None) == np.bool_:
        raise Refusal("a power of booleans has no one type; convert them with `.astype(float)`")


def apply(code: Code, function: Any, *values: Value) -> Value:
    """Translate an operator or a NumPy function, on numbers or on arrays."""
    is_ufunc = isinstance(function, np.ufunc)
    takes_arrays = is_ufunc or function in numbers.OPERATORS
    if not (takes_arrays and any(map(is_array_like if is_ufunc else is_array, values))):
        return numbers.apply(code, function, *values)
    _check_power(function, values)
    ufunc = numbers.OPERATORS.get(function, function)
    return elementwise(code, lambda *each: numbers.apply(code, ufunc, *each), *values).value


def update(code: Code, function: Any, target: Value, value: Value) -> Value:
    """Translate an operator such as `+=` on an array, which changes it in place."""
    _check_power(function, [target])
    array, ufunc = view(code, target), numbers.OPERATORS[function]
    source = source_for(code, array, value, array.shape)

    def change(index: Sequence[str]) -> None:
        result = numbers.apply(code, ufunc, get(code, array, index), source(index))
        check_castable(result.kind, array)
        put(code, array, index, result)

    over(code, array.shape, change)
    return target


def check_castable(result: Number, target: View) -> None:
    """Refuse a result that NumPy would not write to an array in place."""
    if not all(np.can_cast(cls, target.kind.dtype, "same_kind") for cls in result.classes):
        raise Refusal(f"{words(target.kind)} cannot take {words(result)}; create it as floats")


def constant(code: Code, thing: Any) -> Value:
    """Return the value of something that the code finds outside its subject, such as a global."""
    if type(thing) in (tuple, list):
        return group(type(thing), [constant(code, item) for item in thing])
    if type(thing) in (slice, range):
        return group(type(thing), [known(each) for each in (thing.start, thing.stop, thing.step)])
    if type(thing) is np.ndarray and is_exact(thing.dtype) and thing.ndim > 0:
        fixed = "this array is shared by all subjects; make each its own copy in `setup`"
        order = "packed" if thing.flags.c_contiguous else "any"
        kind = Array(thing.dtype, thing.ndim, frozenset(["constant"]), order, fixed)
        return packed(code, kind, code.module.constant(thing), list(map(str, thing.shape))).value
    return known(thing)


def whole_numbers(code: Code, value: Value) -> list[str]:
    """Read a shape: one whole number or several."""
    items = value.items if value.is_a(tuple, list) else [value]
    return [numbers.position(code, loosened(item)) for item in items]
