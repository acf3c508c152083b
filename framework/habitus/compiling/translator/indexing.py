"""Read and write parts of arrays: elements, slices, masks and lists of positions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from habitus.compiling.translator import arrays, numbers, routines
from habitus.compiling.translator.arrays import View
from habitus.compiling.translator.code import Code
from habitus.compiling.translator.kinds import NONE, Known, Refusal, Value, known

_ELLIPSIS = known(...)


def checked(code: Code, index: Value, length: str) -> str:
    """Return a position that is in range.

    A negative one counts from the end. That costs a fifth of the speed, so unless it is written
    as a constant it is an error, until the program is translated again with care.
    """
    register = numbers.position(code, index)
    if isinstance(index.kind, Known) and index.kind.value < 0:
        register = code.emit(f"add i64 {register}, {length}")
    elif code.module.is_careful:
        shift = code.select(code.whole("icmp slt", register, "0"), length, "0")
        register = code.emit(f"add i64 {register}, {shift}")
    code.require(code.whole("icmp ult", register, length), "an index is out of range")
    return register


def _sliced(code: Code, cut: Value, length: str) -> tuple[str, str, int]:
    """Return a slice's start, length and step."""
    start, stop, given = cut.items
    step = 1 if given == NONE else getattr(given.kind, "value", None)
    if type(step) is not int or not 0 < abs(step) < 2**31:
        raise Refusal("a slice's step must be a constant whole number, and not 0")
    low, high = ("0", length) if step > 0 else ("-1", code.whole("sub", length, "1"))

    def bound(value: Value, default: str) -> str:
        if value == NONE:
            return default
        register = numbers.position(code, value)
        shift = code.select(code.whole("icmp slt", register, "0"), length, "0")
        above = code.external(
            "llvm.smax", "i64", code.whole("add", register, shift), low, part="i64"
        )
        return code.external("llvm.smin", "i64", above, high, part="i64")

    if (start, stop, step) == (NONE, NONE, 1):
        return "0", length, 1
    first, last = (
        (bound(start, low), bound(stop, high))
        if step > 0
        else (bound(start, high), bound(stop, low))
    )
    span = code.whole("sub", *((last, first) if step > 0 else (first, last)))
    span = code.external("llvm.smax", "i64", span, "0", part="i64")
    return (
        first,
        code.whole("udiv", code.whole("add", span, str(abs(step) - 1)), str(abs(step))),
        step,
    )


class _Selection(NamedTuple):
    """What an index picks from an array.

    Attributes:
        base: The view that its whole numbers and slices leave.
        picks: For the axes of that view that are indexed by arrays, the positions.
        axis: Where NumPy puts the one axis that those arrays share.
    """

    base: View
    picks: dict[int, View]
    axis: int

    def places(self, code: Code) -> tuple[list[str], Callable[[Sequence[str]], list[str]]]:
        """Return the result's shape, and a function from its indices to those of `base`."""
        first, *others = self.picks.values()
        for other in others:
            arrays.require_shape(code, other.shape, first.shape, "the indices' lengths differ")
        shape = [n for axis, n in enumerate(self.base.shape) if axis not in self.picks]
        shape.insert(self.axis, first.shape[0])

        def picked(axis: int, position: str) -> str:
            index = arrays.get(code, self.picks[axis], [position])
            return checked(code, index, self.base.shape[axis])

        for axis in self.picks if len(shape) > 1 else ():  # even if the other axes are empty
            code.repeat(first.shape[0], lambda position: picked(axis, position))  # noqa: B023

        def place(index: Sequence[str]) -> list[str]:
            rest = [each for axis, each in enumerate(index) if axis != self.axis]
            axes = range(len(self.base.shape))
            return [picked(a, index[self.axis]) if a in self.picks else rest.pop(0) for a in axes]

        return shape, place


def _width(item: Value) -> int:
    """Return how many axes one item of an index uses up."""
    if item in (NONE, _ELLIPSIS):
        return 0
    return int(item.kind.ndim) if arrays.is_array(item) and item.kind.dtype == np.bool_ else 1


def _positions(code: Code, item: Value, lengths: Sequence[str]) -> list[View]:
    """Turn a mask or an array of positions into positions on each of its axes."""
    given = arrays.view(code, item)
    if given.kind.dtype == np.bool_ and len(lengths) == given.kind.ndim:
        arrays.require_shape(code, given.shape, lengths, "the mask has another shape")
        return [arrays.view(code, each) for each in code.call(routines.nonzero, given.value).items]
    if given.kind.dtype.kind not in "iu" or given.kind.ndim > 1:
        raise Refusal("an array in an index must be a mask, or one row of whole numbers")
    return [given]


def _select(code: Code, array: View, index: Value) -> _Selection:
    items = index.items if index.is_a(tuple) else [index]
    spare = len(array.shape) - sum(map(_width, items))
    if spare < 0 or items.count(_ELLIPSIS) > 1 or (spare == 0 and _ELLIPSIS in items):
        raise Refusal("the array has too few axes for this index")
    axes, start = list(zip(array.shape, array.strides, strict=True)), []
    kept: list[tuple[str, str]] = []
    picks: dict[int, View] = {}
    picking, order = [], array.kind.order  # for each item that picks: its place, and the next axis
    for place, item in enumerate([*items, *[_ELLIPSIS] * (_ELLIPSIS not in items)]):
        width = spare if item == _ELLIPSIS else _width(item)
        own, axes = axes[:width], axes[width:]
        is_whole = not (item in (NONE, _ELLIPSIS) or item.is_a(slice) or arrays.is_array_like(item))
        if is_whole or arrays.is_array_like(item):
            picking.append((place, len(kept)))
        if order == "packed" and kept and is_whole:
            order = "rows"
        if item == NONE:
            kept.append(("1", "0"))
        elif is_whole:
            start.append(checked(code, item, own[0][0]))
        elif item.is_a(slice):
            first, length, step = _sliced(code, item, own[0][0])
            if order == "packed" and (step != 1 or (kept and length != own[0][0])):
                order = "rows"
            start.append(first)
            kept.append((length, code.whole("mul", own[0][1], str(step))))
        else:
            if item != _ELLIPSIS:
                picks |= enumerate(_positions(code, item, [n for n, _ in own]), len(kept))
            start += ["0"] * width
            kept += own
    base = array.reshaped([n for n, _ in kept], [stride for _, stride in kept], order)
    is_together = picks and picking[-1][0] - picking[0][0] == len(picking) - 1
    base = base._replace(data=arrays.address(code, array, start))
    return _Selection(base, picks, picking[0][1] if is_together else 0)


def _listed(code: Code, value: Value, index: Value) -> tuple[View, list[str]]:
    code.check_current(value)
    array = View(value.kind, value.register, value.parts[1:2], value.parts[2:], value.born)
    return array, [checked(code, index, array.shape[0])]


def get_item(code: Code, value: Value, index: Value) -> Value:
    """Translate `value[index]` for an array or a list of numbers."""
    if value.kind.listed:
        return arrays.get(code, *_listed(code, value, index))
    base, picks, _ = selection = _select(code, arrays.view(code, value), index)
    if not picks:
        return base.value if base.shape else arrays.get(code, base, [])
    shape, place = selection.places(code)
    order = "packed" if len(shape) == 1 else "any"
    return arrays.filled(code, shape, lambda at: arrays.get(code, base, place(at)), order).value


def set_item(code: Code, value: Value, index: Value, new: Value) -> None:
    """Translate `value[index] = new` for an array or a list of numbers."""
    if value.kind.listed:
        given, held = numbers.number(code, new).kind, value.kind.element
        if not given.classes <= held.classes:
            raise Refusal("a list's numbers must keep their type; use a NumPy array")
        return arrays.put(code, *_listed(code, value, index), new)
    base, picks, axis = _select(code, arrays.view(code, value), index)
    if not picks:
        return arrays.assign(code, base, new) if base.shape else arrays.put(code, base, [], new)
    for number, positions in picks.items():
        if positions.kind.origins & base.kind.origins:
            picks[number] = arrays.copy(code, positions)
    shape, place = _Selection(base, picks, axis).places(code)
    if not arrays.is_array_like(new):
        new = numbers.cast(code, new, base.kind.dtype.type)
    elif len(picks) > 1 and not index.is_a(tuple) and arrays.view(code, new).kind.ndim > 1:
        raise Refusal("a mask takes one row of values")
    source = arrays.source_for(code, base, new, shape)
    return arrays.over(code, shape, lambda at: arrays.put(code, base, place(at), source(at)))


def is_view(result: Value, of: Value) -> bool:
    """Tell whether indexing gave a view, so that a change to it has reached the array already."""
    is_same = arrays.is_array(result) and arrays.is_array(of)
    return is_same and result.kind.origins == of.kind.origins


def transposed(code: Code, value: Value) -> Value:
    """Translate `.T`."""
    array = arrays.view(code, value)
    order = "any" if len(array.shape) > 1 else array.kind.order
    return array.reshaped(array.shape[::-1], array.strides[::-1], order).value


def diagonal(code: Code, value: Value) -> Value:
    """Translate `library.diagonal`."""
    array = arrays.view(code, value)
    if len(array.shape) != 2:
        raise Refusal("a diagonal compiles for a matrix")
    length = code.external("llvm.smin", "i64", *array.shape, part="i64")
    line = array.reshaped([length], [code.whole("add", *array.strides)], "rows")
    return line._replace(kind=replace(line.kind, fixed="a diagonal is read-only")).value


def flat(code: Code, array: View) -> View:
    """Return an array's elements in one row, to be read at once: a view or a copy."""
    if len(array.shape) == 1:
        return array
    source = array if array.kind.order == "packed" else arrays.copy(code, array)
    return source.reshaped([arrays.count(code, array.shape)], ["1"], "packed")


def reshape(code: Code, a: Value, shape: Value) -> Value:
    """Translate `np.reshape`, where it surely gives a view."""
    array, lengths = arrays.view(code, a), arrays.whole_numbers(code, shape)
    if array.kind.order != "packed" or not lengths:
        raise Refusal("NumPy may or may not copy this to reshape it; take a `.copy()` first")
    total, given = arrays.count(code, array.shape), "1"
    free = lengths.index("-1") if "-1" in lengths else None
    for axis, length in enumerate(lengths):
        if axis != free:
            code.require(code.whole("icmp sgt", length, "0"), "a new length is not above 0")
            given = numbers.checked(code, "smul", given, length)
    if free is not None:
        lengths[free] = code.whole("udiv", total, given)
    arrays.require_shape(code, [arrays.count(code, lengths)], [total])
    kind = replace(array.kind, ndim=len(lengths))
    return arrays.packed(code, kind, array.data, lengths)._replace(born=array.born).value
