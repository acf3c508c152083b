"""Run a few lines of Python both as they are and compiled, on the same memory."""

import enum
import itertools
import linecache
import math
import textwrap
import warnings

import numpy as np

from habitus.compiling import CompiledCodeError, NotCompilableError, Pool, Program, Shared
from habitus.compiling.survey import Surveyor
from habitus.compiling.translator import build

_files = itertools.count()


def define(source, **names):
    """Run source as a notebook would, and return what it defines."""
    name = f"<cell {next(_files)}>"
    linecache.cache[name] = (0, None, source.splitlines(keepends=True), name)
    space = {"np": np, "math": math, "__name__": "cell", **names}
    with warnings.catch_warnings(action="ignore"):
        exec(compile(source, name, "exec"), space)
    return space


class Root(Shared):
    def __init__(self, cls):
        self.pool = Pool(lambda _: cls(), 1)

    def go(self, turn):
        self.pool[0].step(int(turn))
        return 0


def subject(memory, body, helpers="", **names):
    """Return a class with this `__init__`, this `step(self, turn)` and these other methods."""
    methods = f"def __init__(self):\n{textwrap.indent(memory, '    ')}\n"
    methods += f"def step(self, turn):\n{textwrap.indent(body, '    ')}\n{helpers}\n"
    return define(f"class Subject:\n{textwrap.indent(methods, '    ')}", **names)["Subject"]


def refusal(cls):
    """Return why a class does not compile, or None."""
    try:
        build(Surveyor(frozenset(), {}).tree(Root(cls)), "go", True)
    except NotCompilableError as error:
        return str(error)
    return None


def family(value):
    return None if value is None else np.asarray(value).dtype.kind.replace("u", "i")


def assert_alike(ours, theirs, where):
    """Numbers must be the same to the bit, except those whose name says that they are rough."""
    for name, expected in vars(theirs).items():
        got, what = getattr(ours, name), f"`{name}` {where}"
        if callable(expected) or isinstance(expected, enum.Enum):
            continue
        assert (family(got), np.shape(got)) == (family(expected), np.shape(expected)), what
        if name.startswith("rough"):
            np.testing.assert_allclose(got, expected, rtol=1e-12, atol=1e-13, err_msg=what)
        else:
            np.testing.assert_array_equal(got, expected, err_msg=what)


def outcomes(cls, turns, is_careful=True, restarts=False):
    """Take turns both ways, and yield "same", "both fail" or "stops" for each.

    Compiled code may always stop, since the engine then asks Python. It may never go on where
    Python fails, or leave other numbers.
    """
    program = Program(Root(cls), "go", lambda: None, is_careful)
    call = None
    for turn in turns:
        if call is None:
            root, plain = Root(cls), cls()
            call = program.bind(root)
        try:
            with warnings.catch_warnings(action="ignore"):
                plain.step(turn)
            failure = None
        except Exception as error:
            failure = error
        try:
            call(turn)
        except CompiledCodeError:
            yield "both fail" if failure else "stops"
            call = None
            if not restarts:
                return
        else:
            assert failure is None, f"at turn {turn}, only Python raises {failure!r}"
            assert_alike(root.pool.load(0, into=cls()), plain, f"at turn {turn}")
            yield "same"
