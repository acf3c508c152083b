"""Read and write the attributes of objects that live in records."""

import inspect
from dataclasses import replace
from functools import reduce
from types import FunctionType, MethodType, ModuleType, NoneType
from typing import Any, cast

import numpy as np

from habitus.compiling import layout as fields
from habitus.compiling.layout import Layout
from habitus.compiling.translator import arrays, indexing, numbers
from habitus.compiling.translator.code import Code
from habitus.compiling.translator.kinds import (
    EITHER_FLOAT,
    NONE,
    Array,
    Instance,
    Kind,
    Known,
    Number,
    Refusal,
    Union,
    Value,
    group,
    known,
    literal,
    loosened,
    members,
    scalar,
    words,
)

MISSING: Any = inspect.Parameter.empty
ARGUMENT = ("argument", None)  # the origin of a caller's new arrays
UNCHANGING = ", !invariant.load !0"  # marks what compiled code never writes
_BYTE, _FLOAT = np.dtype(np.int8), np.dtype(float)


def from_class(classes: tuple[type, ...], name: str) -> Any:
    """Return what the first of these classes to have a name holds under it, or `MISSING`."""
    return next((vars(cls)[name] for cls in classes if name in vars(cls)), MISSING)


def bound(code: Code, found: Any, owner: Value, cls: type) -> Value:
    """Return what a class holds, as it is seen from an object."""
    if isinstance(found, FunctionType):
        return group(MethodType, [known(found), owner])
    if isinstance(found, classmethod):
        return group(MethodType, [known(found.__func__), known(cls)])
    if isinstance(found, staticmethod):
        return known(found.__func__)
    if type(found) is property:
        return code.call(found.fget, owner)
    if isinstance(path := getattr(found, "leads_to", None), tuple):  # another attribute's name
        return reduce(lambda value, key: get_attribute(code, value, key), path, owner)
    if hasattr(type(found), "__get__"):
        raise Refusal(f"a {type(found).__name__} is not compiled; use a method or a `property`")
    return arrays.constant(code, found)


def _field(layout: Layout, name: str, hook: str) -> tuple[fields.Field | None, Any]:
    """Find an attribute as Python would: the object's own, if it counts, and its class's."""
    classes = layout.cls.__mro__
    if from_class(classes, hook) is not getattr(object, hook):
        raise Refusal(f"{layout.cls.__name__} has its own `{hook}`")
    found = from_class(classes, name)
    field = None if hasattr(type(found), "__set__") else layout.fields.get(name)
    if field is None and found is MISSING:
        raise Refusal(f"{layout.cls.__name__} has no `{name}`; create it in `setup`")
    return field, found


def _pointer(code: Code, owner: Value, name: str, beyond: int = 0) -> str:
    offset = code.whole("add", code.size(owner.kind.layout.symbol(name)), str(beyond))
    return code.emit(f"getelementptr inbounds i8, ptr {owner.register}, i64 {offset}")


def get_attribute(code: Code, owner: Value, name: str) -> Value:
    """Translate `owner.name` for an object in a record."""
    field, found = _field(owner.kind.layout, name, "__getattribute__")
    if field is None:
        return bound(code, found, owner, owner.kind.layout.cls)
    return _load(code, owner, name, field)


def _load(code: Code, owner: Value, name: str, field: fields.Field) -> Value:
    layout: Layout = owner.kind.layout

    def word(position: int, part: str = "i64", facts: str = "") -> str:
        pointer = _pointer(code, owner, name, 8 * position)
        return code.emit(f"load {part}, ptr {pointer}{UNCHANGING}{facts}")

    match field:
        case fields.Number() | fields.Constant(None):
            return _load_number(code, owner, name, field)
        case fields.Constant(value):
            return arrays.constant(code, value)
        case fields.Array(dtype, shape):
            order, fixed = "packed" if field.is_packed else "any", field.fixed or layout.fixed
            listed = frozenset([type(dtype.type().item())] * field.is_list)
            listed = EITHER_FLOAT.classes if float in listed else listed
            kind = Array(dtype, len(shape), frozenset([layout.symbol(name)]), order, fixed, listed)
            kind = cast(Array, code.fact((layout.digest, name), kind))  # its order may be lost
            lengths = [code.size(layout.symbol(name, axis)) for axis in range(len(shape))]
            return arrays.packed(code, kind, _pointer(code, owner, name), lengths).value
        case fields.Buffer(dtype, dimensions, fixed):
            kind = Array(dtype, dimensions, frozenset([f"shared {dtype}"]), fixed=fixed)
            lengths = [word(1 + axis, facts=", !range !2") for axis in range(dimensions)]
            return arrays.packed(code, kind, word(0, "ptr"), lengths).value
        case fields.Nested(inner):
            return Value(Instance(inner), (_pointer(code, owner, name),))
        case fields.Link(inner, shared=True):
            return Value(Instance(inner), (word(0, "ptr"),))
        case fields.Link(inner):
            target = code.emit(f"getelementptr i8, ptr {owner.register}, i64 {word(0)}")
            return Value(Instance(inner), (target,))
        case fields.Members(inner):
            start = Value(Instance(inner), (_pointer(code, owner, name),))
            return group(inner.cls, [_load(code, start, *each) for each in inner.fields.items()])
        case fields.Many(inner):
            return Value(
                Instance(inner, is_pool=True), (word(0, "ptr"), word(1, facts=", !range !2"))
            )
    raise Refusal(
        f"`{layout.cls.__name__}.{name}` is {field.what}; "
        "keep numbers and NumPy arrays of float64, whole numbers or booleans"
    )


def _start(field: Any) -> Kind:
    """Return the kind of a number that an object keeps, before any assignment widens it."""
    start: Kind = scalar(field.cls, "").kind if isinstance(field, fields.Number) else NONE.kind
    return EITHER_FLOAT if start.family == "float" else start


def _load_number(code: Code, owner: Value, name: str, field: Any) -> Value:
    layout = owner.kind.layout
    kind = code.fact((layout.digest, name), _start(field))
    if isinstance(kind, Known):
        return NONE
    region, pointer = code.module.region(layout.symbol(name)), _pointer(code, owner, name)
    region = UNCHANGING if issubclass(layout.cls, fields.Shared) else region
    if isinstance(kind, Number):
        return Value(kind, (arrays.read(code, field.dtype, pointer, region),))
    number = arrays.read(code, _FLOAT, pointer, region)
    tag = arrays.read(code, _BYTE, _pointer(code, owner, name, 8), region)
    forms = {
        "float": number,
        "int": code.emit(f"freeze i64 {code.emit(f'fptosi double {number} to i64')}"),
        "bool": code.emit(f"fcmp une double {number}, 0.0"),
    }
    parts = [forms[each.family] for each in members(kind) if isinstance(each, Number)]
    return Value(kind, (code.emit(f"trunc i64 {tag} to i16"), *parts))


def set_attribute(code: Code, owner: Value, name: str, value: Value) -> None:
    """Translate `owner.name = value`."""
    if not isinstance(owner.kind, Instance):
        raise Refusal(f"only a subject's own objects can be changed, not {words(owner.kind)}")
    layout = owner.kind.layout
    field, found = _field(layout, name, "__setattr__")
    if field is None and type(found) is property and found.fset:
        code.call(found.fset, owner, value)
    elif layout.fixed or issubclass(layout.cls, fields.Shared):
        raise Refusal(f"`{name}` is shared by all subjects; keep memory on `self`, from `setup`")
    elif isinstance(field, fields.Array) and arrays.is_array(value):
        place = arrays.view(code, _load(code, owner, name, field))
        _rebind(code, place, value, name)
        code.module.widen((layout.digest, name), replace(place.kind, order=value.kind.order))
    elif not arrays.is_array_like(value) and (
        isinstance(field, fields.Number) or field == fields.Constant(None)
    ):
        _store_number(code, owner, name, field, loosened(value))
    else:
        raise Refusal(f"`setup` must create `{name}` as the number or array that it gets here")


def has_array(owner: Value, name: str) -> bool:
    """Tell whether an attribute is simply an array that an object keeps."""
    field = isinstance(owner.kind, Instance) and _field(owner.kind.layout, name, "__setattr__")[0]
    return isinstance(field, fields.Array | fields.Buffer)


def _store_number(code: Code, owner: Value, name: str, field: Any, value: Value) -> None:
    layout = owner.kind.layout
    if _start(field).family == "word":
        value = scalar(fields.Word, numbers.word(code, value))
    elif value != NONE:
        value = numbers.number(code, value)
    for held in (_start(field), value.kind):
        code.module.widen((layout.digest, name), held)
    kind = code.fact((layout.digest, name), value.kind)
    if isinstance(kind, Known):
        return
    region, pointer = code.module.region(layout.symbol(name)), _pointer(code, owner, name)
    if not isinstance(kind, Union):
        arrays.write(code, field.dtype, pointer, region, value.register)
        return
    number = literal(np.nan) if value == NONE else numbers.exact_float(code, value)
    arrays.write(code, _FLOAT, pointer, region, number)
    arrays.write(code, _BYTE, _pointer(code, owner, name, 8), region, code.module.tag(value.kind))


def _rebind(code: Code, place: arrays.View, value: Value, name: str) -> None:
    """Copy a new array into the record, where Python would keep the new one and drop the old.

    Only another name for one of the two could tell, and `check_current` refuses each such name.
    """
    new = arrays.view(code, value)
    if not all(arrays.is_new(origin) and origin != ARGUMENT for origin in new.kind.origins):
        raise Refusal(f"`{name}` would be a second name for an array; write `{name}[:] = ...`")
    if new.kind.family != place.kind.family:
        raise Refusal(
            f"`{name}` would change its type or axes; create it in `setup` as it is used, "
            f"and write `{name}[:] = ...`"
        )
    arrays.require_shape(
        code, new.shape, place.shape, f"`{name}` changes size; give it a fixed one"
    )
    arrays.assign(code, place, value)
    code.rebound += [*place.kind.origins, *new.kind.origins]


def member(code: Code, pool: Value, index: Value) -> Value:
    """Translate `pool[index]`."""
    layout = pool.kind.layout
    offset = code.whole("mul", indexing.checked(code, index, pool.parts[1]), code.size(f"{layout}"))
    start = code.emit(f"getelementptr inbounds i8, ptr {pool.register}, i64 {offset}")
    return Value(Instance(layout), (start,))


def of_constant(code: Code, owner: Value, name: str) -> Value:
    """Translate an attribute of a module, a class or an object that is outside the subject."""
    thing = owner.kind.value
    is_record = isinstance(thing, tuple) and name in getattr(thing, "_fields", ())
    if is_record or isinstance(thing, ModuleType | type | np.dtype | np.finfo | np.iinfo):
        if (found := getattr(thing, name, MISSING)) is MISSING:
            raise Refusal(f"there is no `{name}`")
        if isinstance(found, MethodType):
            return group(MethodType, [known(found.__func__), known(found.__self__)])
        return arrays.constant(code, found)
    found = from_class(type(thing).__mro__, name)
    if name in getattr(thing, "__dict__", ()) and not hasattr(type(found), "__set__"):
        return arrays.constant(code, getattr(thing, name))
    if found is MISSING or isinstance(thing, str | dict | NoneType):
        raise Refusal(f"`.{name}` of {words(owner.kind)} is not compiled")
    return bound(code, found, owner, type(thing))
