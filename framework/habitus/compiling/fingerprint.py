"""Hash a value with everything that it holds, and code with everything that it reaches.

Whatever cannot be hashed, such as an open file, gets a hash that nothing else ever has.
"""

import copyreg
import dis
import hashlib
import inspect
import itertools
import os
import re
import sys
import uuid
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, NoneType
from typing import Any

import numpy as np

# Their code is known by name and version alone.
LIBRARIES = sys.stdlib_module_names | {
    *("numpy", "numba", "llvmlite", "scipy", "pandas", "networkx", "matplotlib"),
    *("mesa", "pydantic", "torch", "jax", "tensorflow", "sklearn", "gymnasium"),
}
_PYTHONS = os.path.dirname(inspect.__file__)  # noqa: PTH120
_OWN = ("habitus", "habitus_plugins")
_DESCRIBERS = ("builtins", "collections", "habitus.")  # of slots, named tuples and parameters
_UNUSED = re.compile("__|_abc_impl$")
_READS = re.compile(r"open|input|(get)?env(iron)?|load\w*|read(_\w+|lines?)?|\w*from(txt|file)")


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
    name = module_name(thing).partition(".")[0]
    if name in sys.stdlib_module_names:  # a user's own `trace.py` comes before Python's
        file = getattr(sys.modules.get(name), "__file__", None) or _PYTHONS
        return file.startswith((_PYTHONS, sys.base_prefix, sys.base_exec_prefix))
    return name in LIBRARIES


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield a code object and all those defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


@lru_cache(maxsize=4096)
def _names(code: CodeType) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in nested_code(code) for name in each.co_names))


@lru_cache(maxsize=4096)
def _bytecode_fingerprint(code: CodeType) -> str:
    names = code.co_names, code.co_varnames, code.co_freevars
    arguments = code.co_argcount, code.co_kwonlyargcount
    return fingerprint((code.co_code, code.co_exceptiontable, code.co_consts, names, arguments))


def _outer_names(function: FunctionType) -> dict[str, Any]:
    """Return the globals and closure variables that a function may read."""
    names = _names(function.__code__)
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


def _is_installed(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None) or ""
    return module.__name__.partition(".")[0] in _OWN or "-packages" in file


class _Walk:
    """One pass over everything that an object's behaviour depends on.

    Habitus's own classes and functions never change, so each is walked only once, `in_full`.
    """

    def __init__(self, start: object, in_full: bool = False) -> None:
        self.in_full = in_full
        self.hash = hashlib.sha256()
        self.functions: list[FunctionType] = []
        self.seen: dict[int, tuple[int, object]] = {}
        try:
            self.visit(start)
        except RecursionError:
            self.write(uuid.uuid4())

    def write(self, *parts: object) -> None:
        self.hash.update(repr(parts).encode())

    def visit(self, thing: Any) -> None:
        if type(thing) in (NoneType, bool, int, float, complex, str, bytes):
            self.write(type(thing).__name__, thing)
        elif type(thing) is CodeType:
            self.write(_bytecode_fingerprint(thing))
        elif type(thing) is tuple:
            self.write(len(thing))
            self.visit_all(*thing)
        elif isinstance(thing, np.generic):
            self.write(thing.dtype, thing.tobytes())
        elif id(thing) in self.seen:
            self.write("again", self.seen[id(thing)][0])
        else:
            self.seen[id(thing)] = (len(self.seen), thing)
            is_code = isinstance(thing, type | ModuleType | FunctionType) or inspect.isroutine(
                thing
            )
            (self.visit_code if is_code else self.visit_data)(thing)

    def visit_all(self, *things: object) -> None:
        for thing in things:
            self.visit(thing)

    def visit_code(self, thing: Any) -> None:
        home = module_name(thing)
        if isinstance(thing, staticmethod | classmethod | MethodType):
            self.write(type(thing).__name__)
            self.visit_all(thing.__func__, getattr(thing, "__self__", None))
        elif isinstance(thing, ModuleType):
            self.write(home, vars(thing).get("__version__"))
            if not from_library(thing) and not _is_installed(thing):
                self.visit({n: v for n, v in vars(thing).items() if not n.startswith("__")})
        elif not isinstance(thing, type | FunctionType):
            self.visit_routine(thing)
        elif home.startswith("habitus.") and not self.in_full and "<" not in thing.__qualname__:
            self.write(_own_fingerprint(thing))
        elif from_library(thing) and "<" not in thing.__qualname__:
            self.visit_all(thing.__qualname__, sys.modules.get(home.partition(".")[0]))
        elif isinstance(thing, FunctionType):
            self.functions.append(thing)
            held = thing.__defaults__, thing.__kwdefaults__, vars(thing), _outer_names(thing)
            self.visit_all(thing.__code__, *(each or None for each in held))
        else:
            own = vars(thing).items()
            members = {n: m for n, m in own if not _UNUSED.match(n) or inspect.isroutine(m)}
            self.visit_all(thing.__name__, thing.__bases__, members)

    def visit_routine(self, thing: Any) -> None:
        """Visit a built-in function, or an object that a class holds to stand for an attribute."""
        if hasattr(thing, "__qualname__"):
            self.write(module_name(thing), thing.__qualname__)
            self.visit_all(getattr(thing, "__self__", None), getattr(thing, "__wrapped__", None))
        elif isinstance(thing, cached_property):
            self.visit(thing.func)
        elif module_name(type(thing)).startswith("habitus."):  # a default is data, not code
            self.visit(type(thing))
        else:
            self.visit_data(thing)

    def visit_data(self, thing: Any) -> None:
        if type(thing) is np.ndarray and not thing.dtype.hasobject:
            self.write(thing.dtype, thing.shape, thing.flags.c_contiguous)
            self.hash.update(np.ascontiguousarray(thing).reshape(-1).view(np.uint8).data)
        elif type(thing) in (list, dict, MappingProxyType):
            self.write(type(thing).__name__)
            self.visit(tuple(thing if type(thing) is list else thing.items()))
        elif type(thing) in (set, frozenset):
            self.write(sorted(map(fingerprint, thing)))
        elif isinstance(thing, property):
            self.visit_all(thing.fget, thing.fset)
        elif inspect.isdatadescriptor(thing) and module_name(type(thing)).startswith(_DESCRIBERS):
            self.visit(type(thing))
        else:
            own = None if from_library(thing) else getattr(thing, "__dict__", None)
            self.visit_all(type(thing), own, *_state(thing))


def _state(thing: Any) -> list[object]:
    """Return all that an object holds, as `pickle` would ask for it."""
    reduce = copyreg.dispatch_table.get(type(thing))
    try:
        parts = reduce(thing) if reduce else thing.__reduce_ex__(4)
    except Exception:  # an object may refuse in any way
        return [uuid.uuid4().hex]
    if isinstance(parts, str):
        return [parts, getattr(thing, "__dict__", None)]
    return [*parts[:3], *(list(items or ()) for items in parts[3:5])]


@cache
def _own_fingerprint(thing: object) -> str:
    return _Walk(thing, in_full=True).hash.hexdigest()


def fingerprint(thing: object) -> str:
    """Return a hash that changes with any base class, helper or constant that `thing` uses."""
    return _Walk(thing).hash.hexdigest()


@lru_cache(maxsize=4096)
def _reads_outside(code: CodeType) -> bool:
    for before, each in itertools.pairwise(dis.get_instructions(code)):
        is_name = each.opname in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD")
        if is_name and before.argval != "self" and _READS.fullmatch(each.argval):
            return True
        if each.opname == "IMPORT_NAME" and each.argval.split(".")[0] not in (*LIBRARIES, *_OWN):
            return True
    return False


def reads_outside(thing: object, methods: Iterable[str]) -> bool:
    """Tell whether an object's methods, or what they call, seem to read a file or import one."""
    names, unreached = set(methods), _Walk(thing).functions
    while reached := [function for function in unreached if function.__name__ in names]:
        unreached = [function for function in unreached if function not in reached]
        for function in reached:
            codes = list(nested_code(function.__code__))
            if any(map(_reads_outside, codes)):
                return True
            names.update(name for code in codes for name in code.co_names)
            names.update(getattr(each, "__name__", "") for each in _outer_names(function).values())
    return False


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
