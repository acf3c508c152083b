"""NumPy's sums, means and extremes, in Python that the translator takes in."""

from typing import Any

import numpy as np

from habitus.compiling.hints import rarely
from habitus.compiling.translator.library import REPLACES, along, replaces


@rarely
def _pairwise(line: Any) -> Any:
    """Add eight or more floats in NumPy's order, so that they round as they do there."""
    if len(line) > 128:
        half = len(line) // 16 * 8
        return _pairwise(line[:half]) + _pairwise(line[half:])
    a, b, c, d, e, f, g, h = line[:8]
    whole = len(line) // 8 * 8
    for at in range(8, whole, 8):
        a, b, c, d = a + line[at], b + line[at + 1], c + line[at + 2], d + line[at + 3]
        e, f, g, h = e + line[at + 4], f + line[at + 5], g + line[at + 6], h + line[at + 7]
    return sum(line[whole:], ((a + b) + (c + d)) + ((e + f) + (g + h)))


def _total(line: Any) -> Any:
    if line.dtype.kind != "f":
        return sum(line, np.int64(0))
    return sum(line, np.float64(0)) if len(line) < 8 else 0.0 + _pairwise(line)


def _product(line: Any) -> Any:
    total: Any = np.float64(1) if line.dtype.kind == "f" else np.int64(1)
    for item in line:
        total *= item
    return total


def _mean(line: Any) -> Any:
    return _total(line if line.dtype.kind == "f" else line.astype(float)) / len(line)


def _variance(line: Any, ddof: float) -> Any:
    return _total(np.square(line - _mean(line))) / max(len(line) - ddof, 0)


def _best(line: Any, pick: Any) -> Any:
    best = line[0]
    for position in range(1, len(line)):
        best = pick(best, line[position])
    return best


def _place_of_best(line: Any, is_max: bool) -> Any:
    place, best = 0, line[0]
    for position in range(1, len(line)):
        item = line[position]
        if best == best and not (item <= best if is_max else item >= best):  # the first NaN wins
            place, best = position, item
    return np.int64(place)


def _count(line: Any) -> Any:
    return sum((int(item != 0) for item in line), np.int64(0))


def _reduction(reduce: Any, *more: Any) -> Any:
    def reduced(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        return along(reduce, a, axis, keepdims, *more)

    return reduced


def _is_any(line: Any) -> Any:
    return _count(line) > 0


def _is_all(line: Any) -> Any:
    return _count(line) == len(line)


REPLACES |= {
    np.sum: _reduction(_total),
    np.prod: _reduction(_product),
    np.mean: _reduction(_mean),
    **dict.fromkeys((np.max, np.amax), _reduction(_best, np.maximum)),
    **dict.fromkeys((np.min, np.amin), _reduction(_best, np.minimum)),
    np.argmax: _reduction(_place_of_best, True),
    np.argmin: _reduction(_place_of_best, False),
    np.any: _reduction(_is_any),
    np.all: _reduction(_is_all),
    np.count_nonzero: _reduction(_count),
}


@replaces(np.var)
def _var(a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False) -> Any:
    return along(_variance, a, axis, keepdims, ddof)


@replaces(np.std)
def _std(a: Any, axis: Any = None, *, ddof: float = 0, keepdims: bool = False) -> Any:
    return np.sqrt(along(_variance, a, axis, keepdims, ddof))


@replaces(np.linalg.norm)
def _norm(x: Any, *, axis: Any = None) -> Any:
    return np.sqrt(np.sum(np.square(np.asarray(x, float)), axis))
