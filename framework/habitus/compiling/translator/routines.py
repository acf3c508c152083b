"""NumPy's everyday routines, in Python that the translator takes in."""

import math
from typing import Any

import numpy as np

from habitus.compiling.translator.library import diagonal, refuse, replaces


def _row(a: Any) -> Any:
    row = np.asarray(a)
    return row if row.ndim == 1 else refuse("this compiles for arrays of one axis; loop over rows")


@replaces(np.cumsum)
def _cumsum(a: Any) -> Any:
    totals = np.asarray(a).flatten()
    totals = totals if totals.dtype.kind == "f" else totals.astype(np.sum(totals[:0]).dtype)
    for position in range(1, len(totals)):
        totals[position] += totals[position - 1]
    return totals


@replaces(np.diff)
def _diff(a: Any) -> Any:
    return _row(a)[1:] - _row(a)[:-1]


@replaces(np.flatnonzero)
def _flatnonzero(a: Any) -> Any:
    line = np.asarray(a) if np.ndim(a) == 1 else np.asarray(a).flatten()
    found, count = np.empty(len(line), int), 0
    for position in range(len(line)):
        found[count] = position
        count += int(line[position] != 0)
    return found[:count]


@replaces(np.nonzero)
def nonzero(a: Any) -> Any:
    """Return the positions of the true elements, on each axis."""
    found, shape = np.flatnonzero(a), np.asarray(a).shape
    if len(shape) == 1:
        return (found,)
    if len(shape) == 2:
        return found // shape[1], found % shape[1]
    if len(shape) == 3:
        return found // shape[2] // shape[1], found // shape[2] % shape[1], found % shape[2]
    return refuse("a mask may have up to three axes")


@replaces(np.clip)
def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    if a_min is None:
        return np.minimum(a, a_max)
    return np.maximum(a, a_min) if a_max is None else np.minimum(np.maximum(a, a_min), a_max)


def clip(a: Any, min: Any = None, max: Any = None) -> Any:
    """Do what an array's own `clip` does."""
    return _clip(a, min, max)


@replaces(np.round)
def _round(a: Any, decimals: int = 0) -> Any:
    if np.result_type(a).kind != "f" or not (isinstance(decimals, int) and 0 <= decimals < 16):
        raise ValueError("`np.round` compiles for floats, and from 0 to 15 decimals")
    return np.rint(np.multiply(a, 10.0**decimals)) / 10.0**decimals


@replaces(np.isclose)
def _isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    other = np.multiply(b, 1.0)
    return (abs(np.subtract(a, other)) <= atol + rtol * abs(other)) & np.isfinite(other) | np.equal(
        a, other
    )


@replaces(np.allclose)
def _allclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> bool:
    return bool(np.all(_isclose(a, b, rtol, atol)))


@replaces(np.array_equal)
def _array_equal(a1: Any, a2: Any) -> bool:
    return bool(np.asarray(a1).shape == np.asarray(a2).shape and np.equal(a1, a2).all())


@replaces(np.dot, np.matmul)
def matmul(first: Any, second: Any, /) -> Any:
    """Return `first @ second`, for vectors and matrices, or any array and a vector."""
    a, b = np.asarray(first), np.asarray(second)
    if a.ndim > 2 and b.ndim == 1:
        return matmul(a.copy().reshape(-1, a.shape[-1]), b).reshape(a.shape[:-1])
    if a.ndim > 2 or b.ndim > 2:
        return refuse("this product is not compiled; multiply, and sum over an axis")
    if a.shape[-1] != b.shape[0]:
        raise ValueError("the arrays' shapes do not match")
    dtype = np.result_type(a, b)
    if a.ndim == b.ndim == 1:
        return sum((a[inner] * b[inner] for inner in range(len(a))), dtype.type(0))
    left, right = a if a.ndim == 2 else a[None], b if b.ndim == 2 else b[:, None]
    product = np.zeros((len(left), right.shape[1]), dtype)
    for row in range(len(left)):
        for inner in range(len(right)):
            for column in range(right.shape[1]):
                product[row, column] += left[row, inner] * right[inner, column]
    return product if a.ndim == b.ndim else product.ravel()


@replaces(np.outer)
def _outer(a: Any, b: Any) -> Any:
    return _row(a)[:, None] * _row(b)


@replaces(np.zeros, np.empty)
def _zeros(shape: Any, dtype: Any = float) -> Any:
    return np.full(shape, 0, float if dtype is None else dtype)


@replaces(np.ones)
def _ones(shape: Any, dtype: Any = float) -> Any:
    return np.full(shape, 1, float if dtype is None else dtype)


@replaces(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    made = np.isnan(np.asarray(a)).astype(np.result_type(a) if dtype is None else dtype)
    made[:] = fill_value
    return made


@replaces(np.zeros_like, np.empty_like)
def _zeros_like(a: Any, dtype: Any = None) -> Any:
    return _full_like(a, 0, dtype)


@replaces(np.ones_like)
def _ones_like(a: Any, dtype: Any = None) -> Any:
    return _full_like(a, 1, dtype)


@replaces(np.eye)
def _eye(size: int, /, *, dtype: Any = float) -> Any:
    return (np.arange(size)[:, None] == np.arange(len(np.zeros(size)))).astype(dtype)


@replaces(np.diag)
def _diag(v: Any) -> Any:
    if np.ndim(v) == 1:
        return np.where(np.eye(len(v), dtype=bool), v, np.asarray(v).dtype.type(0))
    return diagonal(v)


@replaces(np.trace)
def _trace(a: Any) -> Any:
    return diagonal(a).sum()


@replaces(np.arange)
def _arange(first: Any, second: Any = None, step: Any = 1, /, dtype: Any = None) -> Any:
    start, stop = (0, first) if second is None else (first, second)
    made = np.zeros(
        max(0, math.ceil((stop - start) / step)), np.result_type(np.int64(0), start, stop, step)
    )
    for position in range(len(made)):
        made[position] = start + position * ((start + step) - start)
    if dtype is None or made.dtype.kind == "i":
        return made if dtype is None else made.astype(dtype)
    return refuse("leave `dtype` out, and convert with `.astype`")


@replaces(np.linspace)
def _linspace(start: float, stop: float, num: int = 50) -> Any:
    step = (float(stop) - float(start)) / (num - 1)
    if num < 2 or step == 0:
        raise ValueError("`np.linspace` compiles for two or more different numbers")
    made = np.arange(len(range(num))) * step + float(start)
    made[-1] = stop
    return made


@replaces(np.stack)
def _stack(arrays: Any) -> Any:
    return np.array(arrays) if np.ndim(arrays) == 2 else refuse("`np.stack` compiles for vectors")


@replaces(np.roll)
def _roll(a: Any, shift: int) -> Any:
    line = _row(a)
    return line[(np.arange(len(line)) - shift) % max(len(line), 1)]


@replaces(np.concatenate)
def _concatenate(arrays: Any, /) -> Any:
    made = np.zeros(sum(len(_row(each)) for each in arrays), np.result_type(*arrays))
    start = 0
    for each in arrays:
        made[start : start + len(each)] = each
        start += len(each)
    return made


@replaces(np.append)
def _append(arr: Any, values: Any) -> Any:
    return _concatenate((_row(arr), np.array([values]) if np.ndim(values) == 0 else _row(values)))


def _is_before(a: Any, b: Any) -> Any:
    return a < b or (b != b and a == a)  # NaN goes last


def _ranking(line: Any) -> Any:
    """Return the positions that would sort a line, ties in their order, by Shell's method."""
    order, gap = np.arange(len(line)), len(line) // 2
    while gap > 0:
        for end in range(gap, len(line)):
            moving, at = order[end], end
            while at >= gap and (
                _is_before(line[moving], line[order[at - gap]])
                or (
                    moving < order[at - gap] and not _is_before(line[order[at - gap]], line[moving])
                )
            ):
                order[at], at = order[at - gap], at - gap
            order[at] = moving
        gap = 1 if gap == 2 else gap * 5 // 11
    return order


@replaces(np.sort)
def _sort(a: Any) -> Any:
    return _row(a)[_ranking(_row(a))]


@replaces(np.argsort)
def _argsort(a: Any, *, kind: Any = None) -> Any:
    if kind not in (None, "stable"):
        return refuse('write `kind="stable"`')
    line, order = _row(a), _ranking(_row(a))
    for at in range(0 if kind == "stable" else len(line) - 1):
        if not _is_before(line[order[at]], line[order[at + 1]]):
            raise ValueError('NumPy puts ties in any order; write `kind="stable"`')
    return order


@replaces(np.searchsorted)
def _searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    if side not in ("left", "right") or np.ndim(v) > 0:
        return refuse("`searchsorted` compiles for one value at a time")
    line = _row(a)
    if any(_is_before(line[at], line[at - 1]) for at in range(1, len(line))):
        raise ValueError("the array is not sorted")
    if side == "left":
        return sum((int(_is_before(item, v)) for item in line), np.int64(0))
    return sum((int(not _is_before(v, item)) for item in line), np.int64(0))
