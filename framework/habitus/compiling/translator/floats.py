"""The machine's operations on floats, with Python's checks or, as in NumPy, without them."""

import math
from typing import Any

import numpy as np

from habitus.compiling.translator import arithmetic
from habitus.compiling.translator.code import Code
from habitus.compiling.translator.kinds import Refusal, Value, literal, scalar

_DOMAIN = "the result is not finite, which NumPy allows; use NumPy's function or avoid the case"
_ZERO = "a number is divided by zero, which NumPy allows; write `np.divide` or avoid the case"
_INSTRUCTIONS: dict[Any, str] = {np.add: "fadd", np.subtract: "fsub", np.multiply: "fmul"}
_INSTRUCTIONS |= {np.square: "fmul", np.divide: "fdiv"}
_ALWAYS_DEFINED: dict[Any, str] = {
    **dict.fromkeys((np.absolute, np.fabs, math.fabs), "llvm.fabs"),
    **dict.fromkeys((np.copysign, math.copysign), "llvm.copysign"),
    np.floor: "llvm.floor",
    np.ceil: "llvm.ceil",
    np.trunc: "llvm.trunc",
    np.rint: "llvm.roundeven",
}
_C_NAMES = "log log1p log2 log10 expm1 sin cos tan sinh cosh tanh hypot fmod".split()  # noqa: SIM905
_C_LIBRARY: dict[Any, str] = {
    **{getattr(module, name): name for module in (math, np) for name in _C_NAMES},
    math.asin: "asin",
    math.acos: "acos",
    math.atan: "atan",
    math.atan2: "atan2",
    np.arcsin: "asin",
    np.arccos: "acos",
    np.arctan: "atan",
    np.arctan2: "atan2",
    math.erf: "erf",
    math.erfc: "erfc",
    math.lgamma: "lgamma",
    math.gamma: "tgamma",
    math.pow: "pow",
    np.power: "pow",
    np.exp2: "exp2",
}
_WRITTEN_OUT: dict[Any, Any] = {
    np.floor_divide: arithmetic.floor_divide,
    np.remainder: arithmetic.remainder,
    np.sign: arithmetic.sign,
    np.logaddexp: arithmetic.logaddexp,
}
TESTS: dict[Any, str] = {  # each compares the size of a number with infinity
    **dict.fromkeys((math.isnan, np.isnan), "uno"),
    **dict.fromkeys((math.isinf, np.isinf), "oeq"),
    **dict.fromkeys((math.isfinite, np.isfinite), "olt"),
}
FUNCTIONS = {*_ALWAYS_DEFINED, *_C_LIBRARY, *_WRITTEN_OUT, *TESTS}
FUNCTIONS |= {math.exp, np.exp, math.sqrt, np.sqrt, np.reciprocal}


def is_below(code: Code, register: str, limit: float, relation: str = "olt") -> str:
    """Compare the size of a float with a limit. NaN is not below any."""
    size = code.external("llvm.fabs", "double", register)
    return code.emit(f"fcmp {relation} double {size}, {literal(limit)}")


def apply(code: Code, function: Any, registers: list[str], may_raise: bool) -> str:
    """Write a function of floats. If Python `may_raise` an error in it, check that it would not."""
    a, b = registers[0], registers[-1]
    if (may_raise and function is np.divide) or function in (np.floor_divide, np.remainder):
        code.require(code.emit(f"fcmp une double {b}, 0.0"), _ZERO)
    if function in _INSTRUCTIONS:
        return code.emit(f"{_INSTRUCTIONS[function]} double {a}, {b}")
    if function in _ALWAYS_DEFINED:
        return code.external(_ALWAYS_DEFINED[function], "double", *registers)
    if function in TESTS:
        return is_below(code, a, math.inf, TESTS[function])
    if function in _WRITTEN_OUT:
        given = (scalar(np.float64, register) for register in registers)
        return code.call(_WRITTEN_OUT[function], *given).register
    if function in (np.maximum, np.minimum):  # NaN wins
        wins = code.emit(f"fcmp {'ogt' if function is np.maximum else 'olt'} double {a}, {b}")
        is_nan = code.emit(f"fcmp uno double {a}, 0.0")
        return code.select(is_nan, a, code.select(wins, a, b, "double"), "double")
    if function in (math.sqrt, np.sqrt):
        if may_raise:
            code.require(code.emit(f"fcmp uge double {a}, 0.0"), _DOMAIN)
        return code.external("llvm.sqrt", "double", a)
    if function in (math.exp, np.exp):
        return code.either(
            is_below(code, a, 700.0),
            lambda: _exp(code, a),
            lambda: scalar(float, _from_c(code, "exp", [a], may_raise)),
        ).register
    if function is np.power and not may_raise:  # for arrays NumPy takes x ** 0.5 as a square root
        usual = (
            code.emit(f"fcmp une double {x}, {literal(y)}") for x, y in ((a, -math.inf), (b, 0.5))
        )
        code.require(code.emit(f"or i1 {', '.join(usual)}"), "this is the root of minus infinity")
    if function in _C_LIBRARY:
        return _from_c(code, _C_LIBRARY[function], registers, may_raise)
    if function is np.reciprocal:
        return code.emit(f"fdiv double 1.0, {a}")
    if function in (np.negative, np.positive):
        return code.emit(f"fneg double {a}") if function is np.negative else a
    raise Refusal(f"`{function.__name__}` of a float is not compiled")


def _from_c(code: Code, name: str, registers: list[str], may_raise: bool) -> str:
    """Call the C library. Python raises an error if that makes a NaN or an infinity of its own."""
    result = code.external(name, "double", *registers)
    if may_raise:

        def check() -> Value:
            is_nan = code.emit(f"fcmp uno double {result}, 0.0")
            was_nan = code.emit(f"fcmp uno double {registers[0]}, {registers[-1]}")
            finite = [is_below(code, register, math.inf) for register in registers]
            was_finite = code.emit(f"and i1 {finite[0]}, {finite[-1]}")
            was_not = code.emit(f"xor i1 {was_finite}, true")
            code.require(code.select(is_nan, was_nan, was_not, "i1"), _DOMAIN)
            return scalar(float, result)

        code.either(is_below(code, result, math.inf), lambda: scalar(float, result), check)
    return result


_STEPS = 512  # x is k steps of log(2) / 512, and a remainder that a short series covers
_POWERS = 2.0 ** (np.arange(_STEPS) / _STEPS)
_HIGH = float.fromhex("0x1.62e42fee00000p-1") / _STEPS  # short, so that k times it is exact
_LOW = float.fromhex("0x1.a39ef35793c76p-33") / _STEPS  # the rest of log(2)
_ROUNDER = 1.5 * 2.0**52  # adding it leaves a whole number, in the sum's lowest bits


def _exp(code: Code, x: str) -> Value:
    """Write e to the x in place, within two units in the last place.

    Nearly every decision waits for an exponential. The C library's takes a call, and a test for 0
    that the processor cannot predict in a softmax.
    """

    def times_plus(*terms: str | float) -> str:
        given = (term if isinstance(term, str) else literal(term) for term in terms)
        return code.external("llvm.fmuladd", "double", *given)

    rounded = times_plus(x, _STEPS / math.log(2), _ROUNDER)
    steps = code.emit(f"fsub double {rounded}, {literal(_ROUNDER)}")
    bits = code.emit(f"bitcast double {rounded} to i64")
    low = code.emit(f"fmul double {steps}, {literal(_LOW)}")
    rest = code.emit(f"fsub double {times_plus(steps, -_HIGH, x)}, {low}")
    row = code.whole("and", bits, str(_STEPS - 1))
    entry = code.emit(f"getelementptr i64, ptr {code.module.constant(_POWERS)}, i64 {row}")
    exponent = code.whole("shl", code.whole("ashr", bits, "9"), "52")
    power = code.emit(f"add i64 {code.emit(f'load i64, ptr {entry}')}, {exponent}")
    scale = code.emit(f"bitcast i64 {power} to double")
    square = code.emit(f"fmul double {rest}, {rest}")
    series = times_plus(square, times_plus(square, 1 / 24, times_plus(rest, 1 / 6, 0.5)), rest)
    return scalar(float, times_plus(scale, series, scale))
