"""What slots, prefetches and 64-bit words are in compiled code: single instructions."""

from typing import NoReturn

import numpy as np

from habitus.compiling import hints
from habitus.compiling.layout import TAGS, Members, Nested, Word, number_form
from habitus.compiling.slots import KINDS, SLOT_TYPES, Slots
from habitus.compiling.translator import arrays, indexing, numbers, objects
from habitus.compiling.translator.code import Code
from habitus.compiling.translator.intrinsics import handles
from habitus.compiling.translator.kinds import NONE, Instance, Refusal, Value, scalar

_CACHED = 4096  # an array with no more numbers than this is at hand anyway


def _slot(code: Code, slots: Value, member: Value, slot: Value, new: Value | None) -> Value:
    """Read or write the number at the offset that `Slots.locate` found."""
    place = indexing.get_item(code, objects.get_attribute(code, slots, "place"), slot).register
    offset, form = code.whole("udiv", place, str(KINDS)), code.whole("urem", place, str(KINDS))
    pointer = code.emit(f"getelementptr i8, ptr {member.register}, i64 {offset}")

    def access(dtype: np.dtype[np.generic], tag: type | None) -> Value:
        if new is None:
            register = arrays.read(code, dtype, pointer, "")
            return numbers.cast(code, scalar(dtype.type, register), float)
        given = numbers.cast(code, new, tag) if tag else new
        arrays.write(
            code, dtype, pointer, "", numbers.as_family(code, given, number_form(dtype.type))
        )
        if tag:
            beyond = code.emit(f"getelementptr i8, ptr {pointer}, i64 8")
            arrays.write(code, np.dtype(np.int8), beyond, "", str(TAGS.index(tag)))
        return NONE

    def by_form(end: object) -> NoReturn:
        for number, (dtype, tag) in enumerate(SLOT_TYPES):  # nearly all are floats, the first
            with code.when(code.whole("icmp eq", form, str(number)), ", !prof !3"):
                code.jump(end, access(dtype, tag))
        code.fail("a slot has an unknown type")

    return code.joined(by_form)


handles(Slots.read)(lambda code, slots, member, slot: _slot(code, slots, member, slot, None))
handles(Slots.write)(_slot)


def _fetch(code: Code, start: str, distance: str) -> Value:
    name = "llvm.prefetch.p0"
    code.module.declarations[name] = f"declare void @{name}(ptr, i32, i32, i32)"
    pointer = code.emit(f"getelementptr i8, ptr {start}, i64 {distance}")
    code.block.append(f"call void @{name}(ptr {pointer}, i32 0, i32 3, i32 1)")  # read, keep, data
    return NONE


@handles(hints.prefetch)
def _prefetch(code: Code, rows: Value, position: Value) -> Value:
    row = numbers.position(code, position)
    if isinstance(rows.kind, Instance):
        distance = code.emit(f"mul i64 {row}, {code.size(f'{rows.kind.layout}')}")
        return _fetch(code, rows.register, distance)
    array = arrays.view(code, rows)
    is_small = code.whole("icmp sle", arrays.count(code, array.shape), str(_CACHED))
    step = code.whole("mul", array.strides[0], str(array.kind.dtype.itemsize))
    distance = code.emit(f"mul i64 {row}, {step}")
    return code.either(is_small, lambda: NONE, lambda: _fetch(code, array.data, distance))


@handles(hints.prefetch_within)
def _prefetch_within(code: Code, owner: Value, distance: Value) -> Value:
    return _fetch(code, owner.register, distance.register)


@handles(hints.overwrite)
def _overwrite(code: Code, target: Value, source: Value, names: Value) -> Value:
    """Copy bytes. A link within a record is a distance, which is the same in both."""
    layout = target.kind.layout
    if source.kind.layout != layout:
        raise Refusal("`setup` gives subjects different kinds of memory")
    for name in (each.kind.value for each in names.items):
        if isinstance(field := layout.fields[name], Nested | Members):
            offset, size = code.size(layout.symbol(name)), code.size(f"{field.layout}")
            to, of = (
                code.emit(f"getelementptr i8, ptr {each.register}, i64 {offset}")
                for each in (target, source)
            )
            code.block.append(
                f"call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {of}, i64 {size}, i1 0)"
            )
    return NONE


@handles(hints.add64)
def _add64(code: Code, a: Value, b: Value) -> Value:
    return scalar(Word, code.emit(f"add i64 {numbers.word(code, a)}, {numbers.word(code, b)}"))


@handles(hints.shift64)
def _shift64(code: Code, a: Value, places: Value) -> Value:
    return scalar(Word, code.whole("shl", numbers.word(code, a), str(places.kind.value % 64)))
