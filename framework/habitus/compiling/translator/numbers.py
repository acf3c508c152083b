"""Operations on single numbers.

Python and NumPy are asked what class each result has. Where the machine's answer could differ
from theirs (an overflow, a zero divisor, an argument outside a function's domain), a check stops
the program.
"""

import itertools
import math
import operator
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from habitus.compiling.layout import Word, number_form
from habitus.compiling.translator import arithmetic, floats
from habitus.compiling.translator.code import Code
from habitus.compiling.translator.kinds import (
    Known,
    Number,
    Refusal,
    Union,
    Value,
    known,
    literal,
    loosened,
    scalar,
    words,
)

TOO_BIG = "a whole number outgrows its type; use a float, or 64 bits"
OPERATORS: dict[Any, Any] = {
    operator.add: np.add,
    operator.sub: np.subtract,
    operator.mul: np.multiply,
    operator.truediv: np.divide,
    operator.floordiv: np.floor_divide,
    operator.mod: np.remainder,
    operator.pow: np.power,
    operator.lshift: np.left_shift,
    operator.rshift: np.right_shift,
    operator.and_: np.bitwise_and,
    operator.or_: np.bitwise_or,
    operator.xor: np.bitwise_xor,
    operator.neg: np.negative,
    operator.pos: np.positive,
    operator.invert: np.invert,
    operator.lt: np.less,
    operator.le: np.less_equal,
    operator.eq: np.equal,
    operator.gt: np.greater,
    operator.ge: np.greater_equal,
    operator.ne: np.not_equal,
    abs: np.absolute,
}
_COMPARISONS: dict[Any, tuple[str, str]] = {
    np.less: ("slt", "olt"),
    np.less_equal: ("sle", "ole"),
    np.equal: ("eq", "oeq"),
    np.greater: ("sgt", "ogt"),
    np.greater_equal: ("sge", "oge"),
    np.not_equal: ("ne", "une"),
}
_BITS: dict[Any, str] = {np.bitwise_and: "and", np.bitwise_or: "or", np.bitwise_xor: "xor"}
_LOGIC = _BITS | {np.logical_and: "and", np.logical_or: "or", np.logical_xor: "xor"}
_LOGIC |= {np.multiply: "and", np.minimum: "and", np.add: "or", np.maximum: "or"}
_CHECKED: dict[Any, str] = {np.add: "sadd", np.subtract: "ssub", np.multiply: "smul"}
_ROUNDINGS: dict[Any, str] = {math.floor: "floor", math.ceil: "ceil", math.trunc: "trunc"}
FUNCTIONS = {*OPERATORS, *OPERATORS.values(), *_LOGIC, *_ROUNDINGS, *floats.FUNCTIONS}
FUNCTIONS |= {np.logical_not, np.square, np.sign}


def number(code: Code, value: Value) -> Value:
    """Return a value as a "bool", an "int" or a "float" in a register, or refuse it."""
    value = loosened(value)
    if isinstance(value.kind, Known) and isinstance(value.kind.value, int | np.number):
        raise Refusal("only floats and whole numbers of up to 64 bits compile; write a float")
    if not isinstance(value.kind, Number):
        advice = "; give it one type, as by writing 0.0 for 0" * isinstance(value.kind, Union)
        raise Refusal(f"a number is needed here, not {words(value.kind)}{advice}")
    if value.kind.family == "word":
        code.require(code.whole("icmp sge", value.register, "0"), TOO_BIG)
        return scalar(int, value.register)
    return value


def as_family(code: Code, value: Value, family: str) -> str:
    """Convert a number as `bool`, `int` or `float` would, and return the register."""
    value = number(code, value)
    register = value.register
    match value.kind.family, family:
        case "bool", "int":
            return code.emit(f"zext i1 {register} to i64")
        case "bool", "float":
            return code.emit(f"uitofp i1 {register} to double")
        case "int", "float":
            return code.emit(f"sitofp i64 {register} to double")
        case "int", "bool":
            return code.whole("icmp ne", register, "0")
        case "float", "bool":
            return code.emit(f"fcmp une double {register}, 0.0")
        case "float", "int":
            code.require(floats.is_below(code, register, 2.0**63), TOO_BIG)
            return code.emit(f"fptosi double {register} to i64")
    return register


def exact_float(code: Code, value: Value) -> str:
    """Convert a number to a float that equals it."""
    value = number(code, value)
    if value.kind.family == "int":
        _require_range(code, value.register, -(2**53), 2**53)
    return as_family(code, value, "float")


def cast(code: Code, value: Value, cls: type) -> Value:
    """Convert a number to a class, as that class or an array of it would."""
    register = as_family(code, value, number_form(cls))
    _require_fit(code, register, frozenset([cls]))
    return scalar(cls, register)


def position(code: Code, value: Value) -> str:
    """Return a whole number that is used as an index or a count."""
    value = number(code, value)
    if value.kind.family != "int":
        raise Refusal(f"a whole number is needed here, not {words(value.kind)}; write `int(...)`")
    return value.register


def _require_range(code: Code, register: str, least: int, most: int) -> None:
    shifted = code.emit(f"sub i64 {register}, {least}")
    code.require(code.whole("icmp ule", shifted, str(most - least)), TOO_BIG)


def _require_fit(code: Code, register: str, classes: frozenset[type]) -> None:
    for cls in sorted(classes, key=str):
        if issubclass(cls, np.integer) and (limits := np.iinfo(cls)).bits < 64:
            _require_range(code, register, limits.min, limits.max)


def checked(code: Code, operation: str, first: str, second: str) -> str:
    """Write "sadd", "ssub" or "smul", and stop the program if it overflows."""
    name = f"llvm.{operation}.with.overflow.i64"
    pair = code.external(name, "{i64, i1}", first, second, part="i64")
    overflows = code.emit(f"extractvalue {{i64, i1}} {pair}, 1")
    code.require(code.emit(f"xor i1 {overflows}, true"), TOO_BIG)
    return code.emit(f"extractvalue {{i64, i1}} {pair}, 0")


@cache
def outcome(function: Callable[..., Any], *kinds: Number) -> Number:
    """Try a function on each class that its arguments may have, and return its result's kind."""
    name, found = f"`{function.__name__}`", set()
    given = " and ".join(map(words, kinds))
    for classes in itertools.product(*(kind.classes for kind in kinds)):
        samples = [cls(0.5 if number_form(cls) == "float" else 1) for cls in classes]
        try:
            with warnings.catch_warnings(action="ignore"):
                found.add(type(function(*samples)))
        except (TypeError, ValueError):
            raise Refusal(f"{name} may not take {given}; convert with `int` or `float`") from None
    families = set(map(number_form, found))
    if len(families) > 1 or not all(families):
        raise Refusal(f"{name} of {given} has no one 64-bit type; convert with `int` or `float`")
    return Number(families.pop(), frozenset(found))


def apply(code: Code, function: Any, *operands: Value) -> Value:
    """Translate one of `FUNCTIONS`, on single numbers."""
    if all(isinstance(each.kind, Known) for each in operands):
        return fold(code, function, [each.kind.value for each in operands])
    ufunc = OPERATORS.get(function, function)
    if (bits := _on_words(code, function, operands)) is not None:
        return bits
    values = [number(code, each) for each in operands]
    kind = outcome(function, *(value.kind for value in values))
    if ufunc in _COMPARISONS:
        return Value(kind, (_compare(code, _COMPARISONS[ufunc], values),))
    if ufunc in _ROUNDINGS:
        whole = code.external(f"llvm.{_ROUNDINGS[ufunc]}", "double", exact_float(code, values[0]))
        return Value(kind, (as_family(code, scalar(float, whole), "int"),))
    if kind.family == "float" or ufunc in floats.TESTS:
        is_exact = ufunc is np.divide and all(value.kind.family != "float" for value in values)
        registers = [
            exact_float(code, v) if is_exact else as_family(code, v, "float") for v in values
        ]
        return Value(kind, (floats.apply(code, ufunc, registers, not kind.is_numpy),))
    registers = [as_family(code, value, kind.family) for value in values]
    if kind.family == "bool":
        return Value(kind, (_on_truths(code, ufunc, registers),))
    if function is operator.pow and kind.classes == {int}:
        given = [operands[1] if isinstance(operands[1].kind, Known) else scalar(int, registers[1])]
        return code.call(arithmetic.power, scalar(int, registers[0]), *given)
    result = _on_wholes(code, ufunc, registers)
    for register in (*registers, result):
        _require_fit(code, register, kind.classes)
    return Value(kind, (result,))


def fold(code: Code, function: Any, constants: list[Any]) -> Value:
    """Work out a function of constants now."""
    is_comparison = OPERATORS.get(function) in _COMPARISONS
    if not (is_comparison or function is float) and not all(
        isinstance(each, int | float | np.generic) for each in constants
    ):
        raise Refusal(f"`{function.__name__}` compiles only for numbers and arrays")
    try:
        with warnings.catch_warnings(action="ignore"):
            return known(function(*constants))
    except (ArithmeticError, TypeError, ValueError) as error:
        code.fail(str(error))


def _compare(code: Code, names: tuple[str, str], values: list[Value]) -> str:
    if all(value.kind.family != "float" for value in values):
        return code.whole(f"icmp {names[0]}", *(as_family(code, each, "int") for each in values))
    return code.emit(f"fcmp {names[1]} double {', '.join(exact_float(code, v) for v in values)}")


def _on_truths(code: Code, ufunc: Any, registers: list[str]) -> str:
    if ufunc in _LOGIC:
        return code.emit(f"{_LOGIC[ufunc]} i1 {', '.join(registers)}")
    if ufunc in (np.invert, np.logical_not):
        return code.emit(f"xor i1 {registers[0]}, true")
    if ufunc is np.absolute:
        return registers[0]
    raise Refusal(f"`{ufunc.__name__}` of a truth value is not compiled; convert it with `int`")


def _on_wholes(code: Code, ufunc: Any, registers: list[str]) -> str:
    a, b = registers[0], registers[-1]
    if ufunc in _CHECKED or ufunc is np.square:
        return checked(code, _CHECKED.get(ufunc, "smul"), a, b)
    if ufunc in _BITS:
        return code.whole(_BITS[ufunc], a, b)
    if ufunc in (np.floor_divide, np.remainder):
        code.require(code.whole("icmp ne", b, "0"), "a whole number is divided by zero")
        code.require(code.whole("icmp ne", a, str(-(2**63))), TOO_BIG)
        rest = code.whole("srem", a, b)  # the machine rounds toward zero, and Python down
        differ = code.whole("icmp slt", code.whole("xor", rest, b), "0")
        is_off = code.emit(f"and i1 {differ}, {code.whole('icmp ne', rest, '0')}")
        if ufunc is np.remainder:
            return code.whole("add", rest, code.select(is_off, b, "0"))
        return code.whole("sub", code.whole("sdiv", a, b), code.select(is_off, "1", "0"))
    if ufunc in (np.left_shift, np.right_shift):
        code.require(code.whole("icmp ult", b, "63"), TOO_BIG)
        if ufunc is np.right_shift:
            return code.whole("ashr", a, b)
        return checked(code, "smul", a, code.whole("shl", "1", b))
    if ufunc in (np.maximum, np.minimum):
        return code.external(f"llvm.s{ufunc.__name__[:3]}", "i64", a, b, part="i64")
    if ufunc in (np.negative, np.absolute):
        negated = checked(code, "ssub", "0", a)
        return negated if ufunc is np.negative else _on_wholes(code, np.maximum, [a, negated])
    if ufunc is np.sign:
        return _on_wholes(code, np.maximum, [_on_wholes(code, np.minimum, [a, "1"]), "-1"])
    if ufunc is np.invert:
        return code.whole("xor", a, "-1")
    if ufunc is np.power:
        code.require(code.whole("icmp sge", b, "0"), "NumPy's whole numbers have no negative power")
        return code.call(arithmetic.whole_power, scalar(int, a), scalar(int, b)).register
    if ufunc in (np.positive, np.floor, np.ceil, np.trunc):
        return a
    raise Refusal(f"`{ufunc.__name__}` of a whole number is not compiled; convert it with `float`")


def word(code: Code, value: Value) -> str:
    """Return a whole number from 0 to 2^64 - 1, as its bits."""
    value = loosened(value)
    if getattr(value.kind, "family", None) != "word":
        if getattr(value.kind, "classes", None) != {int}:
            raise Refusal("random bits combine only with Python's whole numbers; write `int(...)`")
        code.require(code.whole("icmp sge", value.register, "0"), TOO_BIG)
    return value.register


def _on_words(code: Code, function: Any, operands: tuple[Value, ...]) -> Value | None:
    """Translate the operations that keep 64 unsigned bits within 64 bits."""
    if operands[0].kind.family != "word" or function not in OPERATORS:
        return None
    ufunc, other = OPERATORS[function], getattr(operands[-1].kind, "value", None)
    if ufunc is np.right_shift and type(other) is int and 0 < other < 64:
        return scalar(int, code.whole("lshr", operands[0].register, str(other)))
    if ufunc not in _BITS:
        return None
    result = code.whole(_BITS[ufunc], *(word(code, each) for each in operands))
    return scalar(int if ufunc is np.bitwise_and and other is not None else Word, result)


def rounded(code: Code, value: Value, ndigits: Value = known(None)) -> Value:  # noqa: B008
    """Translate `round`. At a tie, NumPy looks at x times ten to the digits, and Python at x."""
    value, digits = number(code, value), getattr(ndigits.kind, "value", "")
    if value.kind.family == "int" and digits is None:
        return scalar(int, value.register)
    if value.kind.family != "float" or not (digits is None or repr(digits) in map(str, range(16))):
        raise Refusal("`round` compiles for a float, and a constant number of digits from 0 to 15")
    if digits is None:
        whole = code.external("llvm.roundeven", "double", value.register)
        return cast(code, scalar(float, whole), int)
    scale = literal(10.0 ** int(digits))
    scaled = code.emit(f"fmul double {value.register}, {scale}")
    code.require(floats.is_below(code, scaled, 2.0**52), "this is too large to be rounded")
    whole = code.external("llvm.roundeven", "double", scaled)
    if not value.kind.is_numpy:
        lost = code.external(
            "fma", "double", value.register, scale, code.emit(f"fneg double {scaled}")
        )
        given = (scalar(float, each) for each in (scaled, lost, whole))
        is_python = known(value.kind.classes == {float})
        whole = code.call(arithmetic.break_tie, *given, is_python).register
    return Value(value.kind, (code.emit(f"fdiv double {whole}, {scale}"),))
