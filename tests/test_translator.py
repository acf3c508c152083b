"""Each operation that compiles gives Python's result, or stops so that Python can."""

import collections
import itertools
import linecache
import math
import operator
import platform
import types

import numpy as np
import pytest

import grammar
from habitus.compiling.translator import entry, intrinsics, library, numbers
from programs import define, outcomes, refusal, subject

SAMPLES = {
    "int": [0, 1, -1, 2, -7, 64, 2**53 + 1, 2**63 - 1, -(2**63)],
    "float": [0.0, 1.0, -1.0, 0.5, -2.5, 710.0, 1e308, math.inf, -math.inf, math.nan],
    "bool": [False, True],
    "np.int8": [0, 1, -1, 127, -128],
}
SAMPLES |= {"np.int64": SAMPLES["int"], "np.float64": SAMPLES["float"], "np.bool_": [False, True]}
TABLES = {name: np.array(SAMPLES[name], eval(name)) for name in SAMPLES}
UNARY = {operator.neg, operator.pos, operator.invert, abs}
BINARY = {math.copysign, math.pow, math.atan2, math.hypot, math.fmod, *numbers.OPERATORS} - UNARY
EXACT = {
    *numbers.OPERATORS,
    *numbers.OPERATORS.values(),
    math.sqrt,
    np.sqrt,
    np.maximum,
    np.minimum,
}


def named(function):
    return f"{getattr(function, '__module__', 'numpy')}.{function.__name__}"


@pytest.mark.parametrize("function", sorted(numbers.FUNCTIONS, key=named), ids=named)
def test_every_function_of_numbers_on_every_class_and_edge(function):
    count = getattr(function, "nin", 2 if function in BINARY else 1)
    is_exact = function in EXACT - {operator.pow, np.power} or function.__name__ in (
        "floor",
        "sign",
    )
    result = "self.result" if is_exact else "self.rough"
    is_huge = function in (operator.pow, operator.lshift)  # Python itself would take for ever
    lines, turns, names = [], [], {"f": function, "TABLES": TABLES}
    for classes in itertools.product(SAMPLES, repeat=count):
        given = [f"{c}(TABLES['{c}'][turn // {10**n} % 10])" for n, c in enumerate(classes)]
        line = f"if turn // 100 == {len(lines)}: {result} = f({', '.join(given)})"
        if not refusal(subject(f"{result} = None", line, **names)):
            sizes = [range(6 if is_huge and "int" in c else 10)[: len(SAMPLES[c])] for c in classes]
            places = itertools.product(*sizes)
            turns += [100 * len(lines) + at[0] + 10 * at[-1] for at in places]
            lines.append(line)
    found = collections.Counter(
        outcomes(subject(f"{result} = None", "\n".join(lines), **names), turns, restarts=True)
    )
    assert found["same"] > found["stops"] / 2  # most shifts and powers of these overflow


@pytest.mark.parametrize("seeds", [range(n, n + 25) for n in range(0, 100, 25)], ids=str)
def test_hooks_drawn_from_a_grammar(seeds):
    found = collections.Counter(outcome for seed in seeds for outcome in grammar.trial(seed))
    assert found["same"] > 50
    assert found["both fail"] > 5
    assert found["stops"] + found["refused"] < 15


EVERYDAY = """
e = np.exp(3 * (self.q - self.q.max())); self.rough_row = e / e.sum()
z = np.where(self.mask, self.q, -np.inf); self.rough_row[:] = np.exp(z - np.max(z))
p = self.q * 2.0; p /= np.abs(p).sum(); self.p = p; self.x = p[0]; p[1] = 7
self.x = self.q[self.mask].max(); self.q[~self.mask] = 0; self.q[self.q > 0] -= 1
self.m *= 0.9; self.m[1] += 0.1 * (self.q - self.m[1]); self.m[:, 0] = 1; self.m -= self.m[0]
self.long[1:] = self.long[:-1]; self.long[::-1] += self.long; self.x = self.long.sum()
self.x = np.full(10, 0.1).sum() + np.arange(1000).sum() + (np.arange(1003) / 7).sum()
self.n += 1; self.x = self.n ** -1 + 2 ** -self.n + round(0.15 * self.n, 1) + divmod(-7, self.n)[1]
self.n += 0.5; self.last = turn if self.last is None else None; self.flag = self.flag + 1
self.x = 1 / self.p[1]; self.q = self.q / self.p; self.y = pow(2, 3) + np.log(self.p[1])
self.q[:] = np.prod(self.m, axis=0) + np.amax(self.m, 1) + np.amin(self.m) + np.std(self.m, axis=1)
self.x = np.var(self.q) + np.mean(self.counts) + np.argmax(self.m) + np.argmin(self.q)
self.flag = np.any(self.q > 2) or np.all(self.mask) or np.allclose(self.q, self.p)
self.k = np.count_nonzero(self.m) + np.flatnonzero(self.mask)[-1] + np.nonzero(self.m)[1][3]
self.k = np.where(self.mask)[0][1] + np.ndim(self.m) + self.m.size + np.sum(self.mask)
self.rough_row = np.matmul(self.m, self.q) + self.q @ self.m + np.dot(self.m, self.m)[0]
self.q = np.diag(self.m) + np.diag(self.p)[0] + np.trace(self.m[:, 1:]) + np.diag(self.m.T)
self.rough_row = (self.long[:18].reshape(3, 2, 3) @ self.q).max(axis=1)
self.x = max(-float("inf"), np.finfo(float).eps) + np.iinfo(int).min + round(turn)
self.m = 0.9 * self.m + 0.1 * self.m.T; self.q = self.q.clip(min=0); self.x = self.q[0].item()
self.m[:2] = np.stack([self.q, np.linspace(0.1, turn, 3)])
self.rough_row = np.linalg.norm(self.m, axis=1)
self.rough = np.linalg.norm(self.m) + self.q.dot(self.p) + math.log(8, 2)
self.m += np.outer(self.q, self.p) + np.eye(3) + np.transpose(self.m) + np.reshape(self.q, (3, 1))
self.q[:] = np.cumsum(self.q) + np.roll(self.q, 1) + np.clip(self.q, 0, None)
self.q[:] = np.round(self.q / 3, 2) + np.sort(self.q)
self.q[:] = np.append(np.diff(self.q), 1) + np.concatenate([self.q[1:], self.p[:1]])
self.k = np.argsort(self.long * -1)[0] + np.searchsorted(self.long, 0.5, side="right")
a = np.empty(3); a.fill(2); b = np.empty_like(a); b[:] = 1; self.q = a + b + np.ones_like(a)
self.q[:] = np.zeros(3) + np.ones(3, int) + np.zeros_like(self.q) + np.full_like(self.counts, 2.5)
self.q[:] = np.array([1, 2.5, turn]) + np.asarray(self.p) + np.copy(self.q) + np.ravel(self.m)[:3]
self.q = self.q.copy() + self.m.flatten()[3:6] + self.mask.astype(float) + self.m.reshape(-1)[:3]
self.flag = np.isclose(self.x, 0.5) and math.isclose(self.y, 2) == np.array_equal(self.q, self.p)
w = [0.0] * 3; w[1] += 0.25; v = [x * 2 for x in w]; self.q[:] = v; self.x = max(v) + min(w)
self.x = max(x for x in self.q if x < 1) + min((x for x in self.evens(self.p)), default=0.0)
self.k = len(self.q) + len(range(1, 9, 3))
self.k = max(range(3), key=lambda a: self.q[a]) + sum(a for a in reversed(range(4)) if a != 2)
self.flag = any(x > 0 for x in self.q) and all(self.mask[a] for a in (0, 2)) and turn in {0, 1}
self.x = sum(a * b for a, (b, _) in enumerate(zip(self.q, self.p), 1)) + self.q[slice(1, None)][0]
self.x = sum(n * v for n, v in enumerate((w for w in self.q if w != self.q[0]), 2))
self.x = float(np.int8(3) + np.int16(1) + np.int32(1) + np.int64(1) + np.uint8(1) + np.bool_(turn))
self.x = np.float64(turn) + int(2.7) + bool(turn) + isinstance(self.q, np.ndarray)
self.x = self.countdown(4) + self.either(-1.0) + sum(self.evens(self.long)); self.decay()
self.q = np.zeros(3, np.result_type(self.q, 1)); np.multiply(self.p, 2, out=self.p)
""".strip().splitlines()


@pytest.mark.parametrize("line", EVERYDAY)
def test_everyday_code_stays_compiled(line):
    cls = subject(grammar.MEMORY, line, grammar.HELPERS)
    assert list(outcomes(cls, range(3), is_careful=False)) == ["same"] * 3


def test_every_function_that_compiles_is_tried_above():
    listed = {*library.REPLACES, *intrinsics.HANDLERS} - numbers.FUNCTIONS
    theirs = [f for f in listed if not str(getattr(f, "__module__", "")).startswith("habitus")]
    assert [f for f in theirs if f"{f.__name__}" not in "".join(EVERYDAY)] == []


@pytest.mark.parametrize(
    "line",
    [
        "self.q += np.ones(2)",
        "self.q[:2] = self.p",
        "self.x = self.q[np.ones(2) > 0].sum()",
        "self.x = self.q[self.q > 9].max()",
        "self.x = self.q[3]",
        "self.x = self.m[0, -4]",
        "self.x = math.log(turn)",
        "self.x = math.sqrt(self.y)",
        "self.x = math.exp(1000 + turn)",
        "self.x = 1 / turn",
        "self.k = int(self.x * math.inf)",
        "self.counts[0] = self.x * math.nan",
        "self.small[0] = 200 + turn",
        "self.x = self.counts[0] ** (turn - 1)",
        "if turn:\n    bonus = 2.0\nself.x = bonus + 1",
        "for a in range(turn):\n    pass\nself.k = a",
        "a, b = self.q",
        "self.last = 1 if turn else None\nself.x = self.last + 1",
        "assert turn > 0",
        "self.x = max(self.last, 1.0)",
        "self.x = max(self.x, self.y, default=0)",
    ],
)
def test_compiled_code_stops_where_python_raises(line):
    assert list(outcomes(subject(grammar.MEMORY, line), [0])) == ["both fail"]


@pytest.mark.parametrize(
    "line",
    [
        "self.x = float(2 ** (turn + 69))",
        "self.x = float(self.bytes[0] - self.bytes[1])",
        "self.small += self.small",
        "self.q = np.zeros(4)",
        "self.x = abs((-8.0 - turn) ** 0.5)",
        "self.k = np.argsort(self.q * 0)[0]",
    ],
)
def test_compiled_code_stops_where_only_python_can_go_on(line):
    assert list(outcomes(subject(grammar.MEMORY, line), [0])) == ["stops"]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("old = self.q; self.decay(); self.x = old[0]", "take a `.copy()`"),
        ("self.x = (self.q[:2] + (self.decay() or 1)).sum()", "take a `.copy()`"),
        ("for x in self.q: self.decay()", "take a `.copy()`"),
        ("a = self.p * 2; b = a[1:]; self.q = a; b[0] = 1", "take a `.copy()`"),
        ("self.p = self.q", "write `p[:] = ...`"),
        ("self.counts = self.counts * 0.5", "create it in `setup` as it is used"),
        ("self.counts += 0.5", "create it as floats"),
        ("values = [0] * 2; values[0] += 0.25", "use a NumPy array"),
        ("self.m.T.ravel()[0] = 1", "write `.flatten()`"),
        ("self.rough = np.exp(self.small[0])", "convert with `int` or `float`"),
        ("self.x = ~(self.x > 0)", "convert with `int` or `float`"),
        ("self.x = self.q[turn > 0].sum()", "write `int(...)`"),
        ("TABLE[0] += 1", "make each its own copy in `setup`"),
        ("self.x = np.median(self.q)", "write it with loops"),
        ("both = zip(self.q, self.p)", "give it no name"),
        ("self.q = np.zeros(2, 2)", "as a data type"),
        ("self.flag = self is np.random", "`is` compiles for None"),
        ("self.m = self.m.T * 1.0; self.m.ravel()[0] = 1", "write `.flatten()`"),
        (f"self.x = np.sum([{'max(0, self.y), ' * 12}])", "write 0.0, not 0"),
        ("self.new = 1", "create it in `setup`"),
    ],
)
def test_a_refusal_names_the_line_and_a_way_out(line, advice):
    said = refusal(subject(grammar.MEMORY, line, grammar.HELPERS, TABLE=np.zeros(2)))
    assert f"line 12: `{line}`" in said
    assert advice in said


@pytest.mark.parametrize(
    "memory",
    [
        "self.a = self.b = np.zeros(2)",
        "self.b = np.zeros((2, 2)); self.a = self.b[0]",
        "self.a = np.zeros(2); self.b = self.a[::-1]",
        "self.a = self.b = TABLE[:]",
        "self.a, self.b = TABLE, TABLE.copy()",
    ],
)
def test_memory_with_two_names_may_be_read_but_not_changed(memory):
    names = {"TABLE": np.ones(2)}
    reads = subject(f"{memory}; self.x = 0.0", "self.x = self.a[0] + self.b.sum()", **names)
    assert list(outcomes(reads, [0])) == ["same"]
    assert ".copy()" in refusal(subject(memory, "self.a[0] = 5", **names))


def test_constants_of_many_kinds_compile():
    names = define(
        "import collections, enum\n"
        "Point = collections.namedtuple('Point', 'x y')\n"
        "class Mode(enum.Enum):\n    SOFT = 1\n"
        "def helper(x, *more, gain=2):\n    return gain * (x + sum(more))\n"
    )
    names |= {"P": names["Point"](1, 2), "RATES": {"a": 0.5}, "WINDOW": slice(1, 3)}
    names["CONFIG"] = types.SimpleNamespace(bias=np.array([3.0]))
    memory = (
        "self.x, self.mode, self.f, self.__own = 0.0, Mode.SOFT, np.tanh, [np.ones(2), np.ones(2)]"
    )
    body = (
        "self.x = P.y + RATES['a'] + CONFIG.bias[0] + self.__own[1][WINDOW].sum() + self.f(0.0)\n"
        "self.x += helper(1, 2, turn, gain=3) if self.mode is Mode.SOFT else 0"
    )
    cls = subject(memory, body, **names)
    assert list(outcomes(cls, [0])) == ["same"]


def test_a_function_whose_source_has_changed_is_not_compiled():
    cls = subject("self.x = 0", "self.x += 1")
    lines = linecache.cache[cls.step.__code__.co_filename][2]
    lines[:] = [line.replace("+=", "-=") for line in lines]
    assert "has changed since it was loaded" in refusal(cls)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it is for x86 alone")
def test_the_way_out_that_windows_takes(monkeypatch, tmp_path):
    monkeypatch.setattr(entry, "JUMP", entry.BUILT_IN)
    monkeypatch.setenv("HABITUS_CACHE", str(tmp_path))
    cls = subject("self.on_windows = 0.0", "self.on_windows = 1 / turn")
    assert list(outcomes(cls, [1, 0, 2], restarts=True)) == ["same", "both fail", "same"]


def test_a_function_that_holds_a_subjects_array_is_not_a_constant():
    memory = "self.q = np.zeros(2); self.x = 0.0; self.f = lambda a, q=self.q: q[a]"
    assert "`Subject.f` is a function" in refusal(
        subject(memory, "self.q += 1; self.x = self.f(0)")
    )
