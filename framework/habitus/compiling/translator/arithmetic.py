"""Arithmetic that takes more than an instruction, in Python that the translator takes in."""

import math
from typing import Any

import numpy as np


def whole_power(base: int, exponent: int) -> int:
    """Return base ** exponent for an exponent of 0 or more, by repeated squaring."""
    result = 1
    while exponent > 0:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent > 0:
            base *= base
    return result


def power(base: int, exponent: int) -> float:
    """Return base ** exponent for Python's whole numbers: a float if the exponent is negative."""
    return whole_power(base, exponent) if exponent >= 0 else float(base) ** float(exponent)


def remainder(a: Any, b: Any) -> Any:
    """Return a % b for floats, which has the sign of b."""
    rest = np.fmod(a, b)
    if rest == 0:
        return np.copysign(0.0, b)
    return rest + b if (b < 0) != (rest < 0) else rest


def floor_divide(a: Any, b: Any) -> Any:
    """Return a // b for floats, so that it agrees with the remainder."""
    rest = np.fmod(a, b)
    quotient = (a - rest) / b - float(rest != 0 and (b < 0) != (rest < 0))
    if quotient == 0:
        return np.copysign(0.0, a / b)
    below = np.floor(quotient)
    return below + 1.0 if quotient - below > 0.5 else below


def sign(x: Any) -> Any:
    """Return 1, -1, 0 or NaN."""
    return 1.0 if x > 0 else -1.0 if x < 0 else abs(x)


def logaddexp(a: Any, b: Any) -> Any:
    """Return log(exp(a) + exp(b)), without overflow."""
    if a == b:
        return a + math.log(2)
    return np.maximum(a, b) + np.log1p(np.exp(-abs(a - b)))


def break_tie(scaled: float, lost: float, whole: float, is_python: bool) -> float:
    """Round a product that looks like a tie by the part of it that was `lost`."""
    if abs(scaled - whole) != 0.5 or lost == 0:
        return whole
    if not is_python:
        raise ValueError("Python and NumPy round this differently; write `round(float(x), n)`")
    return math.copysign(scaled + math.copysign(0.5, lost), scaled)


def range_length(start: int, stop: int, step: int) -> int:
    """Return how many numbers a range has."""
    if step == 1:
        return max(0, stop - start)
    return max(0, (stop - start + step + (-1 if step > 0 else 1)) // step)


def zip_length(lengths: tuple[int, ...], strict: bool) -> int:
    """Return how many items `zip` yields."""
    if strict and min(lengths) != max(lengths):
        raise ValueError("the lengths differ")
    return min(lengths)
