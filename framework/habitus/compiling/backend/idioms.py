"""Everyday NumPy calls that Numba lacks, and the plain functions that take their place."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba.cpython.unsafe.tuple import tuple_setitem

# With `ddof`, a variance is the plain one times n / (n - ddof).
REDUCTIONS: dict[str, Callable[[Any, int], Any]] = {
    "max": lambda line, ddof: line.max(),
    "min": lambda line, ddof: line.min(),
    "sum": lambda line, ddof: line.sum(),
    "prod": lambda line, ddof: line.prod(),
    "mean": lambda line, ddof: line.mean(),
    "any": lambda line, ddof: line.any(),
    "all": lambda line, ddof: line.all(),
    "var": lambda line, ddof: line.var() * line.size / (line.size - ddof),
    "std": lambda line, ddof: np.sqrt(line.var() * line.size / (line.size - ddof)),
}
DTYPES: dict[type, type] = {float: np.float64, int: np.int64, bool: np.bool_}


@cache
def reduction(name: str, has_axis: bool, keepdims: bool) -> Callable[..., Any]:
    """Return a function that does what NumPy's does when it is called in this way."""
    reduce = REDUCTIONS[name]

    def whole(array: Any, ddof: int = 0) -> Any:
        return reduce(array, ddof)

    def kept(array: Any, axis: int, ddof: int = 0) -> Any:
        axis += array.ndim * (axis < 0)
        before = 1
        for earlier in range(axis):
            before *= array.shape[earlier]
        cube = np.ascontiguousarray(array).reshape(before, array.shape[axis], -1)
        result = np.full((before, cube.shape[2]), reduce(cube[0, :, 0], ddof))
        for row in range(before):
            for column in range(cube.shape[2]):
                result[row, column] = reduce(cube[row, :, column], ddof)
        return result.reshape(tuple_setitem(array.shape, axis, 1))

    def dropped(array: Any, axis: int, ddof: int = 0) -> Any:
        result = kept(array, axis, ddof)
        if array.ndim == 1:
            return result[0]
        shape = array.shape[1:]
        for earlier in range(axis + array.ndim * (axis < 0)):
            shape = tuple_setitem(shape, earlier, array.shape[earlier])
        return result.reshape(shape)

    return kept if keepdims else dropped if has_axis else whole


def clip(value: Any, least: Any, most: Any) -> Any:
    """Do what `np.clip` does, for single numbers too."""
    return np.minimum(np.maximum(value, least), most)
