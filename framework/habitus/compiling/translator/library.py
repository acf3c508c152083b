"""Python's built-in functions, in Python that the translator takes in.

`reductions` and `routines` add NumPy's in the same way.
Each takes the arguments that compile, under the names that the original gives them. A `raise`
stops the compiled program, so that the original decides. The tests compare each with its original.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

REPLACES: dict[Any, Callable[..., Any]] = {}


def replaces(*originals: Any) -> Callable[[Any], Any]:
    """Register a function as what compiled code calls in place of these."""

    def register(function: Any) -> Any:
        REPLACES.update(dict.fromkeys(originals, function))
        return function

    return register


def along(reduce: Any, a: Any, axis: Any, keepdims: bool, *more: Any) -> Any:
    """Reduce each line of an array along an axis, or all of it. The translator writes this."""


def diagonal(matrix: Any) -> Any:
    """Return a read-only view of a matrix's diagonal. The translator writes this."""


def refuse(why: str) -> Any:
    """Say that these arguments do not compile. The translator writes this."""


@replaces(sum)
def _python_sum(items: Any, /, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def _extreme(given: Any, key: Any, default: Any, is_max: bool) -> Any:
    best = rank = None
    for item in given[0] if len(given) == 1 else given:
        own = item if key is None else key(item)
        if item is None or own is None or (len(given) > 1 and default is not ...):
            raise TypeError("None is compared")
        if rank is None:
            best, rank = item, own
        is_better = own > rank if is_max else own < rank  # apart from the above, it needs no jump
        best, rank = item if is_better else best, own if is_better else rank
    if best is not None:
        return best
    if default is ...:
        raise ValueError("there is nothing to compare")
    return default


@replaces(max)
def _python_max(*given: Any, key: Any = None, default: Any = ...) -> Any:
    return _extreme(given, key, default, True)


@replaces(min)
def _python_min(*given: Any, key: Any = None, default: Any = ...) -> Any:
    return _extreme(given, key, default, False)


@replaces(any)
def _python_any(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@replaces(all)
def _python_all(items: Any, /) -> bool:
    return not any(not item for item in items)


def numbered(items: Any, number: int) -> Any:
    """Yield what `enumerate` does, for items that cannot be counted first."""
    for item in items:
        yield number, item
        number += 1


def contains(items: Any, wanted: Any) -> bool:
    """Return `wanted in items`."""
    if wanted != wanted:
        raise ValueError("Python looks for NaN by identity; test with `math.isnan`")
    if isinstance(items, np.ndarray):
        return bool((items == wanted).any())
    return any(item == wanted for item in items)


def same_items(first: Any, second: Any) -> bool:
    """Return `first == second` for two tuples."""
    pairs = len(first) == len(second)
    return pairs and all(contains((a,), b) for a, b in zip(first, second, strict=True))


def repeated(items: Any, times: int) -> Any:
    """Return `items * times` for a list."""
    return [items[position % len(items)] for position in range(len(items) * times)]


@replaces(divmod)
def _divmod(a: Any, b: Any, /) -> Any:
    return a // b, a % b


@replaces(pow)
def _pow(base: Any, exp: Any) -> Any:
    return base**exp


def log_to_base(x: float, base: float) -> float:
    """Return `math.log(x, base)`."""
    return math.log(x) / math.log(base)


@replaces(math.isclose)
def _python_isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("a tolerance is negative")
    x, y = float(a), float(b)
    is_near = abs(x - y) <= max(rel_tol * max(abs(x), abs(y)), abs_tol)
    return bool(x == y or (math.isfinite(x) and math.isfinite(y) and is_near))
