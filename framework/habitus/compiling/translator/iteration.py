"""Go through the items of tuples, ranges, arrays, pools and generators."""

import operator
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn

import numpy as np

from habitus.compiling.translator import arithmetic, arrays, indexing, numbers, objects
from habitus.compiling.translator.code import Code
from habitus.compiling.translator.kinds import (
    EITHER_FLOAT,
    NONE,
    Array,
    Instance,
    Known,
    Refusal,
    Value,
    group,
    known,
    scalar,
    within,
    words,
)

MOST_UNROLLED = 16
Body = Callable[[Value], object]


@dataclass(eq=False)
class Generator:
    """Items that come one by one. `run` writes the code that makes them, with a body for each."""

    run: Callable[[Body], None]


class Sized(NamedTuple):
    """Items that can be counted first. `item` takes a position that is in range."""

    length: Value
    item: Callable[[Value], Value]


def is_used_up(value: Value) -> bool:
    """Tell whether going through a value would leave it empty, which is not tracked."""
    return any(
        isinstance(getattr(kind, "value", None), Generator)
        or getattr(kind, "cls", None) in (enumerate, zip, reversed)
        for kind in within(value.kind)
    )


def get_item(code: Code, value: Value, index: Value) -> Value:
    """Translate `value[index]`."""
    kind = value.kind
    if isinstance(kind, Array):
        return indexing.get_item(code, value, index)
    if isinstance(kind, Instance) and kind.is_pool:
        return objects.member(code, value, index)
    if isinstance(kind, Known) and type(kind.value) is dict and isinstance(index.kind, Known):
        if index.kind.value not in kind.value:
            code.fail("there is no such key")
        return arrays.constant(code, kind.value[index.kind.value])
    if not value.is_a(tuple, list):
        raise Refusal(f"indexing {words(kind)} is not compiled; use a NumPy array")
    if index.is_a(slice) and not index.parts:
        return group(kind.cls, value.items[slice(*(each.kind.value for each in index.items))])
    count, given = len(kind.items), getattr(index.kind, "value", None)
    if type(given) is int and -count <= given < count:
        return value.items[given]
    position = indexing.checked(code, index, str(count))

    def pick(end: object) -> NoReturn:
        for number, item in enumerate(value.items):
            with code.when(code.whole("icmp eq", position, str(number))):
                code.jump(end, item)
        code.fail("an index is out of range")

    return code.joined(pick)


def sized(code: Code, value: Value) -> Sized:
    """Return the length and the items of a value."""
    kind = value.kind
    if isinstance(kind, Array) or (isinstance(kind, Instance) and kind.is_pool):
        code.check_current(value)
        return Sized(scalar(int, value.parts[1]), lambda at: get_item(code, value, at))
    if value.is_a(tuple, list):
        return Sized(known(len(value.items)), lambda at: get_item(code, value, at))
    if isinstance(kind, Known) and isinstance(kind.value, tuple):
        return sized(code, arrays.constant(code, tuple(kind.value)))
    if value.is_a(range):
        start, _, step = value.items
        if (start, step) == (known(0), known(1)):
            stop = numbers.position(code, value.items[1])
            length = code.external("llvm.smax", "i64", stop, "0", part="i64")
            return Sized(scalar(int, length), lambda at: at)
        first, stride = numbers.position(code, start), numbers.position(code, step)

        def item(at: Value) -> Value:
            return scalar(int, code.whole("add", first, code.whole("mul", at.register, stride)))

        length = numbers.position(code, code.call(arithmetic.range_length, *value.items))
        return Sized(scalar(int, length), lambda at: item(numbers.number(code, at)))
    if value.is_a(enumerate):
        inner, start = sized(code, value.items[0]), value.items[1]
        return inner._replace(
            item=lambda at: group(
                tuple, [numbers.apply(code, operator.add, start, at), inner.item(at)]
            )
        )
    if value.is_a(reversed):
        inner = sized(code, value.items[0])
        last = numbers.apply(code, operator.sub, inner.length, known(1))
        return inner._replace(
            item=lambda at: inner.item(numbers.apply(code, operator.sub, last, at))
        )
    if value.is_a(zip):
        strict, *sources = value.items
        each = [sized(code, source) for source in sources]
        lengths = group(tuple, [source.length for source in each])
        shortest = code.call(arithmetic.zip_length, lengths, strict)
        return Sized(shortest, lambda at: group(tuple, [source.item(at) for source in each]))
    what = "a generator" if is_used_up(value) else words(kind)
    raise Refusal(f"{what} cannot be counted here; use a NumPy array or a `range`")


def iterate(code: Code, value: Value, body: Body, key: Hashable) -> None:
    """Write a body for each item of a value."""

    def through(source: Value) -> Value:
        if isinstance(generator := getattr(source.kind, "value", None), Generator):
            generator.run(body)
            return NONE
        length, item = sized(code, source)
        if isinstance(length.kind, Known) and length.kind.value <= MOST_UNROLLED:
            for position in range(length.kind.value):
                body(item(known(position)))
        else:
            times = numbers.position(code, length)
            code.repeat(times, lambda position: body(item(scalar(int, position))), key)
        return NONE

    code.each(through, value)


def unpack(code: Code, value: Value, count: int) -> Value:
    """Return a tuple of a value's items, which must be this many."""
    length, item = sized(code, value)
    if length != known(count):
        why = "there are too many or too few values"
        if isinstance(length.kind, Known):
            code.fail(why)
        code.require(code.whole("icmp eq", length.register, str(count)), why)
    return group(tuple, [item(known(position)) for position in range(count)])


def collect(code: Code, room: Value, run: Callable[[Body], None]) -> Value:
    """Make a list of the numbers that `run` yields, which are no more than `room`."""
    made = arrays.allocate(code, np.dtype(float), [numbers.position(code, room)])
    count, kinds = (code.depth, id(made), "count"), []
    code.assign(count, scalar(int, "0"))

    def append(item: Value) -> None:
        kinds.append((number := numbers.number(code, item)).kind)
        if kinds[-1].family != kinds[0].family:
            raise Refusal("a list's numbers must have one type; convert them with `float`")
        at, dtype = code.variables[count].register, np.dtype(number.kind.family)
        arrays.put(code, made._replace(kind=replace(made.kind, dtype=dtype)), [at], number)
        code.assign(count, scalar(int, code.whole("add", at, "1")))

    run(append)
    classes = frozenset(cls for kind in kinds for cls in kind.classes)
    is_float = not kinds or kinds[0].family == "float"
    dtype = np.dtype(float if is_float else kinds[0].family)
    kind = replace(made.kind, dtype=dtype, listed=EITHER_FLOAT.classes if is_float else classes)
    return made._replace(kind=kind, shape=code.variables[count].parts).value
