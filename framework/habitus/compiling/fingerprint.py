"""Hash a class or function with everything that its code reaches.

Code objects are hashed, not source, because a class typed into a notebook has no file.
"""

import dis
import enum
import hashlib
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

# Known by name and version alone: Numba has its own versions of their functions, or none.
LIBRARIES = sys.stdlib_module_names - {"__main__"} | {
    *("numpy", "numba", "llvmlite", "scipy", "pandas", "networkx", "matplotlib"),
    *("mesa", "pydantic", "torch", "jax", "tensorflow", "sklearn", "gymnasium"),
}


def module_name(thing: object) -> str:
    """Name the module that defines a function, class or object, or a module itself."""
    if isinstance(thing, ModuleType):
        return thing.__name__
    owner = getattr(thing, "__self__", None) if inspect.isroutine(thing) else None
    if owner is not None:
        return module_name(owner)
    return str(getattr(thing, "__module__", None) or type(thing).__module__)


def from_library(thing: object) -> bool:
    """Tell whether this belongs to Python or a known library, not to a plugin's author."""
    return module_name(thing).partition(".")[0] in LIBRARIES


def plain_function(thing: object) -> FunctionType | None:
    """Return an author's Python function, from under `numba.njit` if need be."""
    if module_name(type(thing)).startswith("numba"):
        thing = getattr(thing, "py_func", None)
    return thing if isinstance(thing, FunctionType) and not from_library(thing) else None


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object and all those defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def _outer_names(function: FunctionType) -> dict[str, Any]:
    """Return the globals and closure variables that a function may read."""
    names = [name for code in nested_code(function.__code__) for name in code.co_names]
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            found[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    pending = list(found.items())
    visited = set()
    for prefix, module in pending:
        if isinstance(module, ModuleType) and not from_library(module) and module not in visited:
            visited.add(module)
            inner = {f"{prefix}.{n}": vars(module)[n] for n in names if n in vars(module)}
            found |= inner
            pending += inner.items()
    return found


class _Walk:
    """One pass over everything that an object's behaviour depends on.

    Habitus's own classes and functions never change, so each is walked only once, `in_full`.
    """

    def __init__(self, start: object, in_full: bool = False) -> None:
        self.in_full = in_full
        self.hash = hashlib.sha256()
        self.functions: list[FunctionType] = []
        self.seen: dict[int, tuple[int, object]] = {}
        self.visit(start)

    def write(self, *parts: object) -> None:
        self.hash.update(repr(parts).encode())

    def visit(self, thing: Any) -> None:
        if thing is None or isinstance(thing, bool | int | float | complex | str | bytes):
            self.write(type(thing).__name__, thing)
        elif isinstance(thing, np.ndarray | np.generic) and not thing.dtype.hasobject:
            self.write(thing.dtype, thing.shape)
            self.hash.update(thing.tobytes())
        elif isinstance(thing, tuple):
            self.write(len(thing), getattr(thing, "_fields", None))
            self.visit_all(*thing)
        elif id(thing) in self.seen:
            self.write("again", self.seen[id(thing)][0])
        else:
            self.seen[id(thing)] = (len(self.seen), thing)
            self.visit_new(thing)

    def visit_all(self, *things: object) -> None:
        for thing in things:
            self.visit(thing)

    def visit_new(self, thing: Any) -> None:
        is_code = isinstance(thing, type | FunctionType)
        if is_code and not self.in_full and module_name(thing).startswith("habitus."):
            self.write(_own_fingerprint(thing))
        elif function := plain_function(thing):
            self.functions.append(function)
            self.visit_all(function.__code__, function.__defaults__, function.__kwdefaults__)
            self.visit(_outer_names(function))
        elif isinstance(thing, CodeType):
            self.write(thing.co_code, thing.co_names, thing.co_varnames, thing.co_freevars)
            self.write(thing.co_argcount, thing.co_kwonlyargcount, thing.co_exceptiontable)
            self.visit(thing.co_consts)
        elif isinstance(thing, staticmethod | classmethod | MethodType):
            self.visit_all(thing.__func__, getattr(thing, "__self__", None))
        elif isinstance(thing, property):
            self.visit_all(thing.fget, thing.fset)
        elif isinstance(thing, list | dict):
            self.visit(tuple(thing.items() if isinstance(thing, dict) else thing))
        elif isinstance(thing, set | frozenset):
            self.write(sorted(map(fingerprint, thing)))
        elif isinstance(thing, enum.Enum):
            self.visit(thing.value)
        elif from_library(thing) or isinstance(thing, ModuleType):
            self.write(module_name(thing), getattr(thing, "__name__", type(thing).__name__))
        elif isinstance(thing, type):
            members = {
                name: member
                for name, member in vars(thing).items()
                if isinstance(member, FunctionType) or not name.startswith("__")
            }
            self.visit_all(thing.__name__, thing.__bases__, members)
        elif not hasattr(thing, "__get__"):  # a declaration's default is data, not code
            self.visit_all(type(thing), getattr(thing, "__dict__", None))


@cache
def _own_fingerprint(thing: object) -> str:
    return _Walk(thing, in_full=True).hash.hexdigest()


def fingerprint(thing: object) -> str:
    """Return a hash that changes with any base class, helper or constant that `thing` uses."""
    return _Walk(thing).hash.hexdigest()


def _is_random(thing: object) -> bool:
    return f"{module_name(thing)}.".startswith(("random.", "_random.", "numpy.random."))


def foreign_randomness(methods: list[object]) -> str | None:
    """Return the file and line where these methods, or their helpers, use a global generator."""
    for function in _Walk(methods).functions:
        outer = _outer_names(function)
        for code in nested_code(function.__code__):
            if "random" not in code.co_names and not any(map(_is_random, outer.values())):
                continue
            value = None
            for instruction in dis.get_instructions(code):
                if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                    value = outer.get(instruction.argval)
                elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                    is_module = isinstance(value, ModuleType)
                    value = getattr(value, instruction.argval, None) if is_module else None
                else:
                    value = None
                if value is not None and _is_random(value) and instruction.positions:
                    return f"{code.co_filename}, line {instruction.positions.lineno}"
    return None
