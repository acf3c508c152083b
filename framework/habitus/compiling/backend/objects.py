"""Numba types for objects that live in records: their attributes, methods and pools."""

import inspect
import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, errors, imputils, types
from numba.core.typeconv import Conversion
from numba.core.typing import templates
from numba.extending import intrinsic, models, register_model, type_callable
from numba.np import arrayobj, numpy_support

from habitus.compiling import layout as kinds
from habitus.compiling.fingerprint import plain_function
from habitus.compiling.layout import Layout

BYTES, WORD = ir.IntType(8).as_pointer(), ir.IntType(64)

# Types outlive a compile, so they hold digests; this finds the newest layout with each digest.
LAYOUTS: dict[str, Layout] = {}


def refusal(reason: str) -> Exception:
    """Make an error whose reason can be found again inside Numba's own long message."""
    error: Exception = errors.TypingError(f"«{reason}»")
    return error


class WidenError(Exception):
    """A field is given values that its starting type cannot hold: class, attribute, wider type."""


class Struct(types.Type):
    """A pointer to an object, with a tag that says which of a few layouts it has.

    A list of different plugins is a tuple of these. With one layout the tag is never read.
    """

    mutable = True

    def __init__(self, digests: tuple[str, ...]) -> None:
        self.digests = tuple(sorted(set(digests)))
        super().__init__(name=f"Struct({'|'.join(self.digests)})")

    @property
    def layouts(self) -> list[Layout]:
        """The layouts that the object may have."""
        return [LAYOUTS[digest] for digest in self.digests]

    def unify(self, context: Any, other: Any) -> Any:
        """Let one variable hold either of two objects."""
        return Struct(self.digests + other.digests) if isinstance(other, Struct) else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        """Let an object go where it or others are expected."""
        fits = isinstance(other, Struct) and set(self.digests) <= set(other.digests)
        return Conversion.safe if fits else None


def struct_of(layout: Layout) -> Struct:
    """Return the type of objects with this layout."""
    LAYOUTS[layout.digest] = layout
    return Struct((layout.digest,))


class Rows(types.Type):
    """A pointer to a pool's records, and their number."""

    def __init__(self, member: Struct) -> None:
        self.member = member
        super().__init__(name=f"Rows({member})")


class PairModel(models.StructModel):
    """A pointer and a whole number."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("data", types.voidptr), ("tag", types.int64)])


register_model(Struct)(PairModel)
register_model(Rows)(PairModel)


@imputils.lower_cast(Struct, Struct)
def _widen_struct(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


def _tag(layout: Layout) -> Any:
    return WORD(int(layout.digest[:7], 16))


def point(builder: Any, data: Any, layout: Layout) -> Any:
    """Make the value of an object that starts at `data`."""
    return cgutils.make_anonymous_struct(builder, [data, _tag(layout)])


def size(builder: Any, symbol: str) -> Any:
    """Return an offset or a length. It becomes a constant when the code is specialised."""
    if symbol not in builder.module.globals:
        ir.GlobalVariable(builder.module, WORD, symbol).global_constant = True
    return builder.load(builder.module.globals[symbol])


def place(builder: Any, data: Any, offset: Any, kind: Any) -> Any:
    """Return a typed pointer to a place inside a record."""
    distance = WORD(offset) if isinstance(offset, int) else offset
    return builder.bitcast(builder.gep(data, [distance], inbounds=True), kind.as_pointer())


def region(builder: Any, name: str) -> Any:
    """Return LLVM's tag for a region of memory. Accesses with different tags never overlap.

    That lets it keep one field in a register while another is written. An access with no tag,
    such as one through an array that was passed as an argument, may overlap with any.
    """
    module = builder.module
    kind = module.add_metadata([name, module.add_metadata(["habitus"]), WORD(0)])
    return module.add_metadata([kind, kind, WORD(0)])


def load(context: Any, builder: Any, kind: Any, pointer: Any, name: str | None) -> Any:
    """Read a number from the region with this name."""
    value = builder.load(pointer)
    if name:
        value.set_metadata("tbaa", region(builder, name))
    if kind == types.boolean:  # it is 0 or 1, so it can be copied without a test
        value.set_metadata("range", builder.module.add_metadata([value.type(0), value.type(2)]))
    return context.data_model_manager[kind].from_data(builder, value)


def store(
    context: Any, builder: Any, kind: Any, value: Any, pointer: Any, name: str | None
) -> None:
    """Write a number to the region with this name."""
    written = builder.store(context.data_model_manager[kind].as_data(builder, value), pointer)
    if name:
        written.set_metadata("tbaa", region(builder, name))


def by_layout(
    builder: Any, owner: Struct, value: Any, result: Any, emit: Callable[[Layout, Any], Any]
) -> Any:
    """Emit code for each layout that an object may have, and pick by its tag."""
    data = builder.extract_value(value, 0)
    if len(owner.digests) == 1:
        return emit(owner.layouts[0], data)
    outcome = cgutils.alloca_once(builder, result)
    for layout in owner.layouts:
        with builder.if_then(
            builder.icmp_signed("==", builder.extract_value(value, 1), _tag(layout))
        ):
            builder.store(emit(layout, data), outcome)
    return builder.load(outcome)


def member(layout: Layout, name: str) -> Any:
    """Find an attribute as Python would: a field, or whatever the class holds.

    `super()` reaches here as the name "<position of the calling class> <attribute>".
    """
    position, _, name = name.rpartition(" ")
    classes = layout.cls.__mro__[int(position) + 1 :] if position else layout.cls.__mro__
    found = next((vars(cls)[name] for cls in classes if name in vars(cls)), inspect.Parameter.empty)
    if not position and name in layout.fields and not isinstance(found, property):
        return layout.fields[name]
    if found is inspect.Parameter.empty:
        raise refusal(f"{layout.cls.__name__} has no `{name}`; create it in `setup`")
    if isinstance(found, FunctionType | property | staticmethod):
        return found
    if function := plain_function(found):
        return function
    if kinds.is_constant(found) or isinstance(found, np.ndarray | np.generic):
        return kinds.Constant(found)
    return kinds.Opaque(f"a {type(found).__name__}")


def field_type(context: Any, layout: Layout, name: str, field: kinds.Field) -> Any:
    """Return the Numba type of a field."""
    match field:
        case kinds.Number(dtype):
            return numpy_support.from_dtype(dtype)
        case kinds.Array(dtype, shape):
            return types.Array(numpy_support.from_dtype(dtype), len(shape), "C")
        case kinds.Buffer(dtype, dimensions, writeable):
            return types.Array(numpy_support.from_dtype(dtype), dimensions, "C", not writeable)
        case kinds.Nested(inner) | kinds.Link(inner):
            return struct_of(inner)
        case kinds.Members(inner):
            each = [field_type(context, inner, key, item) for key, item in inner.fields.items()]
            return types.UniTuple(context.unify_types(*each), len(each))
        case kinds.Many(inner):
            return Rows(struct_of(inner))
        case kinds.Constant(value):
            return context.resolve_value_type(value)
    raise refusal(
        f"`{layout.cls.__name__}.{name}` is {field.what}; "
        "compiled memory is numbers and NumPy arrays of floats, whole numbers or booleans"
    )


def load_field(context: Any, builder: Any, layout: Layout, name: str, field: Any, data: Any) -> Any:
    """Emit the code that reads a field."""
    kind = field_type(context.typing_context, layout, name, field)
    if isinstance(field, kinds.Constant):
        return context.get_constant_generic(builder, kind, field.value)
    offset = size(builder, layout.symbol(name))
    start = place(builder, data, offset, ir.IntType(8))

    def word(position: int) -> Any:
        return load(
            context, builder, types.int64, place(builder, start, 8 * position, WORD), "links"
        )

    match field:
        case kinds.Number():
            pointer = place(builder, start, 0, context.get_data_type(kind))
            return load(context, builder, kind, pointer, f"{layout}.{name}")
        case kinds.Array(dtype, shape):
            lengths = [size(builder, layout.symbol(name, axis)) for axis in range(len(shape))]
            return _array(context, builder, kind, start, lengths, dtype.itemsize)
        case kinds.Buffer(dtype, dimensions):
            sizes = [word(1 + axis) for axis in range(dimensions)]
            for length in sizes:
                builder.assume(builder.icmp_signed(">=", length, WORD(0)))
            elsewhere = builder.inttoptr(word(0), BYTES)
            return _array(context, builder, kind, elsewhere, sizes, dtype.itemsize)
        case kinds.Nested(inner):
            return point(builder, start, inner)
        case kinds.Link(inner, shared):
            target = builder.inttoptr(word(0), BYTES) if shared else builder.gep(data, [word(0)])
            return point(builder, target, inner)
        case kinds.Members(inner):
            each = [load_field(context, builder, inner, *f, start) for f in inner.fields.items()]
            return cgutils.pack_array(builder, each)
    return cgutils.make_anonymous_struct(builder, [builder.inttoptr(word(0), BYTES), word(1)])


def _array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any], item: int) -> Any:
    """View memory as an array. It has no owner, so reference counting drops out."""
    strides = [WORD(item)]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = arrayobj.make_array(kind)(context, builder)
    items = builder.bitcast(data, array.data.type)
    arrayobj.populate_array(array, items, shape, strides, WORD(item), meminfo=None)
    return array._getvalue()


def raise_if(context: Any, builder: Any, condition: Any) -> None:
    """Stop compiled code. The caller learns the cause by repeating the step in Python."""
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_exc(builder)


@type_callable(float)
def _type_float(context: Any) -> Any:
    """Numba lacks `float(a == b)`, which is how most people would count."""
    return lambda value: types.float64 if isinstance(value, types.Boolean) else None


@imputils.lower_builtin(float, types.Boolean)
def _float(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, arguments[0], signature.args[0], types.float64)


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda rows: types.int64 if isinstance(rows, Rows) else None


@imputils.lower_builtin(len, Rows)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


@templates.infer_global(operator.getitem)
class _TypeRow(templates.AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        rows = arguments[0]
        return rows.member(rows, types.int64) if isinstance(rows, Rows) else None


@imputils.lower_builtin(operator.getitem, Rows, types.int64)
def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows, position = arguments
    (layout,) = signature.return_type.layouts
    raise_if(
        context, builder, builder.icmp_unsigned(">=", position, builder.extract_value(rows, 1))
    )
    distance = builder.mul(position, size(builder, f"{layout}"))
    return point(builder, builder.gep(builder.extract_value(rows, 0), [distance]), layout)


def object_at(layout: Layout) -> Any:
    """Return a compiled-only function from an address to the object that is there."""

    @intrinsic
    def cast(context: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return point(builder, builder.inttoptr(arguments[0], BYTES), layout)

        return struct_of(layout)(types.int64), emit

    return cast
