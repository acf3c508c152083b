"""What `math.exp` is in compiled code.

Nearly every decision waits for an exponential. The C library's takes a call, and a test for 0
that a softmax makes unforeseeable. This one is inlined, and within two units in the last place.
It alone may fuse multiplications with additions.
"""

import math

import numpy as np

_STEPS = 512  # x is k steps of log(2) / 512, and a remainder that a short series covers
_POWERS = 2.0 ** (np.arange(_STEPS) / _STEPS)
_PER_UNIT = _STEPS / math.log(2)
_HIGH = float.fromhex("0x1.62e42fee00000p-1") / _STEPS  # short, so that k times it is exact
_LOW = float.fromhex("0x1.a39ef35793c76p-33") / _STEPS  # the rest of log(2)
_ROUNDER = 1.5 * 2.0**52  # adding it leaves a whole number, in the sum's lowest bits


def exp(x: float) -> float:
    """Return e to the power of x."""
    if not abs(x) < 700:
        return float(np.exp(float(x)))
    rounded = x * _PER_UNIT + _ROUNDER
    steps, bits = rounded - _ROUNDER, np.float64(rounded).view(np.int64)
    rest = x - steps * _HIGH - steps * _LOW
    power = np.float64(_POWERS[bits & (_STEPS - 1)]).view(np.int64) + (bits >> 9 << 52)
    scale, square = np.int64(power).view(np.float64), rest * rest
    series = rest + square * ((0.5 + rest * (1 / 6)) + square * (1 / 24))
    return float(scale + scale * series)
