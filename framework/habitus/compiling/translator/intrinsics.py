"""The functions that the translator writes itself, and the attributes of arrays.

With `library.REPLACES` and `numbers.FUNCTIONS`, this is all that compiled code can call, besides
its author's own functions.
"""

import math
import operator
from collections.abc import Callable, Sequence
from types import MethodType, NoneType
from typing import Any

import numpy as np

from habitus.compiling.layout import number_form
from habitus.compiling.translator import (
    arrays,
    indexing,
    iteration,
    library,
    numbers,
    objects,
    routines,
)
from habitus.compiling.translator.code import Code
from habitus.compiling.translator.kinds import (
    NONE,
    Array,
    Group,
    Instance,
    Known,
    Number,
    Refusal,
    Value,
    group,
    known,
    loosened,
    scalar,
    words,
)

Handler = Callable[..., Value]
HANDLERS: dict[Any, Handler] = {
    round: numbers.rounded,
    np.transpose: indexing.transposed,
    np.reshape: indexing.reshape,
    library.diagonal: indexing.diagonal,
}
FALSE, ZERO, ONE = known(False), known(0), known(1)


def handles(*functions: Any) -> Callable[[Handler], Handler]:
    """Register what a call of these functions is translated by."""

    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(functions, handler))
        return handler

    return register


def fixed(value: Value, what: str) -> Any:
    """Return an argument that has to be known while translating."""
    if value.is_a(tuple):
        return tuple(fixed(item, what) for item in value.items)
    if not isinstance(value.kind, Known):
        raise Refusal(f"{what} must be written as a constant")
    return value.kind.value


@handles(bool)
def truth(code: Code, value: Value, /) -> Value:
    """Return whether a value counts as true."""
    kind = value.kind
    if isinstance(kind, Known | Instance):
        cls = type(kind.value) if isinstance(kind, Known) else kind.layout.cls
        if isinstance(kind, Known) and (number_form(cls) or cls in (str, NoneType, dict)):
            return known(bool(kind.value))
        if not (hasattr(cls, "__bool__") or hasattr(cls, "__len__") or len(kind.parts) > 1):
            return known(True)
    if value.is_a(tuple, list):
        return known(bool(value.items))
    if isinstance(kind, Array):
        if not kind.listed:
            raise Refusal("an array is neither true nor false; write `.any()` or `.all()`")
        value = scalar(int, value.parts[1])
    return scalar(bool, numbers.as_family(code, value, "bool"))


def _converter(cls: type) -> Handler:
    def convert(code: Code, value: Value, /) -> Value:
        if isinstance(value.kind, Known):
            return numbers.fold(code, cls, [value.kind.value])
        return numbers.cast(code, value, cls)

    return convert


_CLASSES = (int, float, np.float64, np.bool_, np.int8, np.int16, np.int32, np.int64, np.uint8)
HANDLERS |= {cls: _converter(cls) for cls in _CLASSES}


def _applier(function: Any) -> Handler:
    def apply(code: Code, *values: Value, out: Value = NONE) -> Value:
        if function is math.log and len(values) == 2:
            return code.call(library.log_to_base, *values)
        is_ufunc = isinstance(function, np.ufunc)
        if (is_ufunc and len(values) != function.nin) or (out != NONE and not is_ufunc):
            raise Refusal(f"`{function.__name__}` is not compiled with these arguments")
        result = arrays.apply(code, function, *values)
        if out == NONE:
            return result
        if not arrays.is_array(out) or not arrays.is_array(result):
            raise Refusal("`out` compiles for arrays; assign with `[:] =`")
        arrays.check_castable(result.kind.element, arrays.view(code, out))
        arrays.assign(code, arrays.view(code, out), result)
        return out

    return apply


HANDLERS |= {function: _applier(function) for function in numbers.FUNCTIONS}


@handles(len)
def _len(code: Code, value: Value, /) -> Value:
    if iteration.is_used_up(value) and not value.is_a(tuple, list):
        raise Refusal("an iterator has no length")
    return iteration.sized(code, value).length


@handles(range)
def _range(code: Code, first: Value, second: Value | None = None, step: Value = ONE, /) -> Value:
    bounds = [ZERO, first, step] if second is None else [first, second, step]
    for place, bound in enumerate(bounds):
        register = numbers.position(code, bound)
        if type(getattr(bound.kind, "value", None)) is not int:
            bounds[place] = scalar(int, register)
    if step != ONE:
        code.require(code.whole("icmp ne", numbers.position(code, step), "0"), "the step is 0")
    return group(range, bounds)


@handles(slice)
def _slice(code: Code, first: Value, second: Value | None = None, step: Value = NONE, /) -> Value:
    return group(slice, [NONE, first, step] if second is None else [first, second, step])


@handles(enumerate)
def _enumerate(code: Code, iterable: Value, start: Value = ZERO) -> Value:
    first = start if start == ZERO else scalar(int, numbers.position(code, start))
    if isinstance(getattr(iterable.kind, "value", None), iteration.Generator):
        return code.call(library.numbered, iterable, first)
    return group(enumerate, [iterable, first])


@handles(zip)
def _zip(code: Code, first: Value, /, *others: Value, strict: Value = FALSE) -> Value:
    return group(zip, [strict, first, *others])


@handles(reversed)
def _reversed(code: Code, sequence: Value, /) -> Value:
    _len(code, sequence)
    return group(reversed, [sequence])


@handles(isinstance)
def _isinstance(code: Code, value: Value, classes: Value, /) -> Value:
    match value.kind:
        case Known(thing):
            own = {type(thing)}
        case Number(_, each):
            own = set(each)
        case Array(listed=listed):
            own = {list if listed else np.ndarray}
        case Instance(layout, is_pool=False):
            own = {layout.cls}
        case Group(cls):
            own = {cls}
        case _:
            own = set()
    answers = {issubclass(cls, fixed(classes, "the class")) for cls in own}
    if len(answers) != 1:
        raise Refusal("the answer depends on whether NumPy made the number")
    return known(answers.pop())


@handles(library.refuse)
def _refuse(code: Code, why: Value) -> Value:
    raise Refusal(why.kind.value)


def _dtype(value: Value) -> np.dtype[Any]:
    return np.dtype(fixed(value, "a dtype"))  # type: ignore[no-any-return]


HANDLERS[np.finfo] = lambda code, dtype: known(np.finfo(_dtype(dtype)))
HANDLERS[np.iinfo] = lambda code, int_type: known(np.iinfo(_dtype(int_type)))


@handles(np.result_type)
def _result_type(code: Code, *values: Value) -> Value:
    samples: list[list[Any]] = [[]]
    for value in values:
        if arrays.is_array_like(value):
            own = [arrays.view(code, value).kind.dtype]
        else:
            own = [cls(0) for cls in numbers.number(code, value).kind.classes]
        samples = [[*earlier, each] for earlier in samples for each in own]
    if len(found := {np.result_type(*each) for each in samples}) > 1:
        raise Refusal("the array's type would depend on the run; convert with `int` or `float`")
    return known(found.pop())


@handles(np.ndim)
def _ndim(code: Code, a: Value) -> Value:
    if not arrays.is_array_like(a):
        numbers.number(code, a)
    return known(arrays.view(code, a).kind.ndim if arrays.is_array_like(a) else 0)


@handles(np.full)
def _full(code: Code, shape: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    lengths = arrays.whole_numbers(code, shape)
    for length in lengths:
        code.require(code.whole("icmp sge", length, "0"), "a length is negative")
    wanted = _dtype(_result_type(code, fill_value) if dtype == NONE else dtype)
    made = arrays.allocate(code, wanted, lengths)
    arrays.assign(code, made, fill_value)
    return made.value


@handles(np.array)
def _array(code: Code, source: Value, /, dtype: Value = NONE) -> Value:
    return arrays.copy(
        code, arrays.view(code, source), None if dtype == NONE else _dtype(dtype)
    ).value


@handles(np.asarray)
def _asarray(code: Code, a: Value, dtype: Value = NONE) -> Value:
    array = arrays.view(code, a).value
    return (
        array if dtype == NONE or _dtype(dtype) == array.kind.dtype else _array(code, array, dtype)
    )


@handles(np.copy)
def _copy(code: Code, a: Value) -> Value:
    return _array(code, a)


@handles(np.ravel)
def _ravel(code: Code, a: Value) -> Value:
    if (array := arrays.view(code, a)).kind.order != "packed":
        raise Refusal("NumPy may or may not copy this; write `.flatten()`")
    return indexing.flat(code, array).value


@handles(np.where)
def _where(
    code: Code, condition: Value, yes: Value | None = None, no: Value | None = None, /
) -> Value:
    if yes is None or no is None:
        if yes is not None:
            raise Refusal("`np.where` takes one argument or three")
        return code.call(routines.nonzero, condition)
    if not any(map(arrays.is_array_like, (condition, yes, no))):
        raise Refusal("`np.where` of single numbers gives an array; write `a if test else b`")
    cls = _dtype(_result_type(code, yes, no)).type

    def pick(test: Value, *both: Value) -> Value:
        first, second = (numbers.cast(code, each, cls) for each in both)
        holds, part = numbers.as_family(code, test, "bool"), first.kind.parts[0]
        return scalar(cls, code.select(holds, first.register, second.register, part))

    return arrays.elementwise(code, pick, condition, yes, no).value


@handles(library.along)
def _along(
    code: Code, reduce: Value, a: Value, axis: Value, keepdims: Value, *more: Value
) -> Value:
    array, number = arrays.view(code, a), fixed(axis, "`axis`")
    is_kept, axes = fixed(keepdims, "`keepdims`"), range(len(array.shape))
    if array.kind.dtype.kind == "u":
        raise Refusal("unsigned arrays are not reduced; convert with `.astype(int)`")
    if number is not None and not (type(number) is int and -len(axes) <= number < len(axes)):
        raise Refusal("`axis` must be one of the array's axes")
    if number is None or len(axes) == 1:
        result = code.call(reduce.kind.value, indexing.flat(code, array).value, *more)
        return arrays.filled(code, ["1"] * len(axes), lambda _: result).value if is_kept else result
    number %= len(axes)
    code.require(code.whole("icmp sgt", arrays.count(code, array.shape), "0"), "the array is empty")
    line = array.reshaped([array.shape[number]], [array.strides[number]], "rows")

    def reduced(index: Sequence[str]) -> Value:
        start = arrays.address(code, array, [*index[:number], "0", *index[number + is_kept :]])
        return code.call(reduce.kind.value, line._replace(data=start).value, *more)

    shape = [*array.shape[:number], *["1"] * is_kept, *array.shape[number + 1 :]]
    order = "any" if array.kind.order == "any" and len(shape) > 1 else "packed"
    return arrays.filled(code, shape, reduced, order).value


@handles(np.ndarray.copy)
def _copy_in_rows(code: Code, a: Value) -> Value:
    made = arrays.copy(code, arrays.view(code, a))
    return made.reshaped(made.shape, made.strides, "packed").value


@handles(np.ndarray.flatten)
def _flatten(code: Code, a: Value) -> Value:
    return _ravel(code, _copy_in_rows(code, a))


@handles(np.ndarray.astype)
def _astype(code: Code, a: Value, dtype: Value) -> Value:
    return _array(code, a, known(_dtype(dtype)))


@handles(np.ndarray.reshape)
def _reshape(code: Code, a: Value, *shape: Value) -> Value:
    return indexing.reshape(code, a, shape[0] if len(shape) == 1 else group(tuple, list(shape)))


@handles(np.ndarray.fill)
def _fill(code: Code, a: Value, value: Value, /) -> Value:
    arrays.assign(code, arrays.view(code, a), numbers.number(code, value))
    return NONE


_METHODS: dict[str, Any] = {
    **{
        name: getattr(np.ndarray, name) for name in ("copy", "flatten", "astype", "reshape", "fill")
    },
    **{name: getattr(np, name) for name in ("sum", "prod", "mean", "var", "std", "min", "max")},
    **{name: getattr(np, name) for name in ("argmin", "argmax", "any", "all", "cumsum", "dot")},
    **{name: getattr(np, name) for name in ("ravel", "transpose", "nonzero", "round")},
    "clip": routines.clip,
    **{name: getattr(np, name) for name in ("argsort", "searchsorted")},
}


def get_attribute(code: Code, owner: Value, name: str) -> Value:
    """Translate `owner.name`."""
    kind = owner.kind
    if isinstance(kind, Instance) and not kind.is_pool:
        return objects.get_attribute(code, owner, name)
    if owner.is_a(super):
        start, itself = owner.items
        classes = itself.kind.layout.cls.__mro__
        found = objects.from_class(classes[classes.index(start.kind.value) + 1 :], name)
        if found is not objects.MISSING:
            return objects.bound(code, found, itself, classes[0])
    if name == "item" and getattr(kind, "is_numpy", False):
        return group(MethodType, [known({"bool": bool, "int": int}.get(kind.family, float)), owner])
    if name == "dtype" and getattr(loosened(owner).kind, "is_numpy", False):
        return _result_type(code, owner)
    if isinstance(kind, Known):
        return objects.of_constant(code, owner, name)
    if arrays.is_array(owner):
        array = arrays.view(code, owner)
        if name in _METHODS:
            return group(MethodType, [known(_METHODS[name]), owner])
        if name in ("ndim", "dtype"):
            return known(operator.attrgetter(name)(kind))
        if name == "shape":
            return group(tuple, [scalar(int, length) for length in array.shape])
        if name == "size":
            return scalar(int, arrays.count(code, array.shape))
        if name == "T":
            return indexing.transposed(code, owner)
    advice = "; use a NumPy array of a fixed size" * (words(kind) == "a list")
    raise Refusal(f"`.{name}` of {words(kind)} is not compiled{advice}")
