"""What `Slots.read` and `Slots.write` are in compiled code: a load and a store at an offset."""

from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np import numpy_support

from habitus.compiling.backend.objects import WORD, place
from habitus.compiling.pool import SLOT_TYPES, Slots


def _by_kind(context: Any, builder: Any, arguments: Any, emit: Any) -> None:
    member, offset, code = arguments[:3]
    done = builder.append_basic_block()
    switch = builder.switch(code, done)
    for position, dtype in enumerate(SLOT_TYPES):
        kind, case = numpy_support.from_dtype(dtype), builder.append_basic_block()
        switch.add_case(WORD(position), case)
        builder.position_at_end(case)
        data = builder.extract_value(member, 0)
        emit(kind, place(builder, data, offset, context.get_data_type(kind)))
        builder.branch(done)
    builder.position_at_end(done)


@intrinsic
def _load(typing: Any, member: Any, offset: Any, code: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = cgutils.alloca_once(builder, context.get_value_type(types.float64))

        def load(kind: Any, pointer: Any) -> None:
            value = context.unpack_value(builder, kind, pointer)
            builder.store(context.cast(builder, value, kind, types.float64), result)

        _by_kind(context, builder, arguments, load)
        return builder.load(result)

    return types.float64(member, types.int64, types.int64), emit


@intrinsic
def _store(typing: Any, member: Any, offset: Any, code: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def store(kind: Any, pointer: Any) -> None:
            value = context.cast(builder, arguments[3], types.float64, kind)
            context.pack_value(builder, kind, value, pointer)

        _by_kind(context, builder, arguments, store)
        return context.get_dummy_value()

    return types.none(member, types.int64, types.int64, types.float64), emit


def _read(self: Any, member: Any, slot: int) -> Any:
    return _load(member, self.offset[slot], self.kind[slot])


def _write(self: Any, member: Any, slot: int, value: float) -> None:
    _store(member, self.offset[slot], self.kind[slot], value)


REPLACEMENTS: dict[Any, Any] = {Slots.read: _read, Slots.write: _write}
