"""What slots and prefetches are in compiled code: loads, stores and hints at an offset."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np import numpy_support

from habitus.compiling.backend.objects import BYTES, WORD, Rows, place, size
from habitus.compiling.hints import prefetch, prefetch_within
from habitus.compiling.pool import KINDS, SLOT_TYPES, Slots

_CACHED = 4096  # an array with no more numbers than this is at hand anyway


def _by_kind(context: Any, builder: Any, arguments: Any, emit: Any) -> None:
    member, where = arguments[:2]
    offset, code = builder.udiv(where, WORD(KINDS)), builder.urem(where, WORD(KINDS))
    done = builder.append_basic_block()
    switch = builder.switch(code, done)
    for position, dtype in enumerate(SLOT_TYPES):
        kind, case = numpy_support.from_dtype(dtype), builder.append_basic_block()
        switch.add_case(WORD(position), case)
        builder.position_at_end(case)
        data = builder.extract_value(member, 0)
        emit(kind, place(builder, data, offset, context.get_data_type(kind)))
        builder.branch(done)
    switch.set_weights([1, 1000, *[1] * (len(SLOT_TYPES) - 1)])  # nearly all are floats
    builder.position_at_end(done)


@intrinsic
def _load(typing: Any, member: Any, where: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = cgutils.alloca_once(builder, context.get_value_type(types.float64))

        def load(kind: Any, pointer: Any) -> None:
            value = context.unpack_value(builder, kind, pointer)
            builder.store(context.cast(builder, value, kind, types.float64), result)

        _by_kind(context, builder, arguments, load)
        return builder.load(result)

    return types.float64(member, types.int64), emit


@intrinsic
def _store(typing: Any, member: Any, where: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def store(kind: Any, pointer: Any) -> None:
            value = context.cast(builder, arguments[2], types.float64, kind)
            context.pack_value(builder, kind, value, pointer)

        _by_kind(context, builder, arguments, store)
        return context.get_dummy_value()

    return types.none(member, types.int64, types.float64), emit


@intrinsic
def _fetch(typing: Any, owner: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, distance = arguments
        start, is_worth_it = builder.extract_value(value, 0), cgutils.true_bit
        if isinstance(owner, Rows):
            distance = builder.mul(distance, size(builder, f"{owner.member.layouts[0]}"))
        elif isinstance(owner, types.Array):
            array = context.make_array(owner)(context, builder, value)
            start = builder.bitcast(array.data, BYTES)
            distance = builder.mul(distance, builder.extract_value(array.strides, 0))
            is_worth_it = builder.icmp_signed(">", array.nitems, WORD(_CACHED))
        small = ir.IntType(32)
        form = ir.FunctionType(ir.VoidType(), [BYTES, small, small, small])
        hint = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        with builder.if_then(is_worth_it):  # to read, to keep, and data
            builder.call(hint, [builder.gep(start, [distance]), small(0), small(3), small(1)])
        return context.get_dummy_value()

    return types.none(owner, types.int64), emit


def _read(self: Any, member: Any, slot: int) -> Any:
    return _load(member, self.place[slot])


def _write(self: Any, member: Any, slot: int, value: float) -> None:
    _store(member, self.place[slot], value)


def _prefetch(owner: Any, amount: int) -> None:
    _fetch(owner, amount)


REPLACEMENTS: dict[Any, Any] = {
    Slots.read: _read,
    Slots.write: _write,
    prefetch: _prefetch,
    prefetch_within: _prefetch,
}
