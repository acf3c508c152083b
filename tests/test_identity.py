"""Compiled code and result folders are reused only for the very same model."""

import collections
import functools
import math
import re
import sys
import threading
import types
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import habitus
from habitus import InputError, parameter
from habitus.compiling import fingerprint
from habitus.compiling.translator import floats
from habitus.testing import ContractError, check_plugin
from helpers import Coin, both_ways, scenario
from programs import define


class Low:
    def pull(self):
        return 1.0


class High:
    def pull(self):
        return 5.0


class Varied(Coin):
    """Its latency is 1 if `n` is 1, and otherwise 5, each time through other objects."""

    n: int = parameter(1, low=1, high=5)
    way: str = parameter("class")

    def setup(self, space):
        super().setup(space)
        self.rules = [High() if self.way == "class" and self.n > 1 else Low()]
        self.rules *= self.n if self.way == "count" else 1
        self.row = np.ones(self.n if self.way == "size" else 1)
        self.same = self.row if self.way == "alias" and self.n > 1 else np.ones(1)
        self.scale = (float(self.n) if self.way == "constant" else 1.0,)

    def decide(self, choice):
        choice.weight[:], self.same[0] = 1.0, 5.0
        choice.latency = sum(rule.pull() for rule in self.rules) * self.row.sum() * self.scale[0]


@pytest.mark.parametrize("way", ["class", "count", "size", "constant", "alias"])
@pytest.mark.parametrize(("values", "block"), [([1, 5], None), ([5, 1], 3)])
def test_subjects_with_different_objects_share_no_layout(notes, way, values, block):
    notes.expect_python = True
    given = scenario(Varied(way=way), steps=2, measures={"latency": "latency"})
    result = habitus.sweep(given, {"architectures.it.n": values}, block_size=block, workers=1)
    assert list(result.measures["mean"]) == values
    assert len(notes.about("in Python")) == 1


class Secretive:
    def __init__(self, n):
        self.n = n

    def __getstate__(self):
        return {}


def test_a_users_module_counts_though_python_has_one_of_its_name(monkeypatch, tmp_path):
    module = types.ModuleType("trace")
    module.__file__, module.BIAS = str(tmp_path / "trace.py"), 1
    monkeypatch.setitem(sys.modules, "trace", module)
    before = fingerprint(function := define("def f():\n    return trace.BIAS", trace=module)["f"])
    module.BIAS = 2
    assert fingerprint(function) != before


Pair = collections.namedtuple("Pair", "a b")


@pytest.mark.parametrize(
    "make",
    [
        lambda n: slice(0, n),
        lambda n: range(n),
        lambda n: types.SimpleNamespace(bias=n),
        lambda n: collections.defaultdict(float, a=n),
        lambda n: collections.deque([n]),
        lambda n: Pair(1, n),
        lambda n: Decimal(n),
        lambda n: Secretive(n),
        lambda n: functools.partial(pow, n),
        lambda n: functools.cache(lambda: n),
        lambda n: np.array([n], object),
        lambda n: np.arange(n).sum,
        lambda n: np.poly1d([n, 1]),
        lambda n: pd.DataFrame({"a": [n]}),
        lambda n: re.compile(str(n)),
        lambda n: {"a": {n}},
    ],
)
def test_a_constant_of_any_type_counts(make):
    def of(n):
        return fingerprint(define("def f():\n    return CONSTANT", CONSTANT=make(n))["f"])

    assert of(2) == of(2) != of(3)


def test_what_cannot_be_hashed_is_never_the_same():
    lock = threading.Lock()
    assert fingerprint([lock]) != fingerprint([lock])


MODEL = """
from pathlib import Path
from types import SimpleNamespace
import numpy as np
from habitus import Controller
from parts.deep import rules

SETTINGS = SimpleNamespace(first=1.0)
CUT = slice(0, 1)
HERE = Path(__file__).parent

def ask(module):
    return module.third()

class Model(Controller):
    def setup(self, space):
        self.ones = np.ones(9)
        self.second = SETTINGS.first * float((HERE / "second.txt").read_text())
    def decide(self, choice):
        choice.weight[:] = 1.0
        choice.latency = self.second * ask(rules) * self.ones[CUT].sum()

class Late(Model):
    def reset(self):
        self.second = float((HERE / "second.txt").read_text())
"""


@pytest.fixture
def model(tmp_path):
    (tmp_path / "parts" / "deep").mkdir(parents=True)
    (tmp_path / "parts" / "deep" / "rules.py").write_text("def third():\n    return 1.0\n")
    (tmp_path / "second.txt").write_text("1.0")
    (tmp_path / "model.py").write_text(MODEL)
    return tmp_path


def latency(folder, name="Model", **options):
    result = habitus.run(scenario(f"{folder}/model.py:{name}", steps=2), report=False, **options)
    return result.events["latency"][0]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("model.py", "first=1.0", "first=3.0"),
        ("model.py", "slice(0, 1)", "slice(0, 3)"),
        ("second.txt", "1.0", "3.0"),
        ("parts/deep/rules.py", "1.0", "3.0"),
    ],
)
def test_any_edit_gives_the_new_result_and_keeps_out_of_the_old_folder(model, file, old, new):
    assert latency(model, out=model / "run") == latency(model, out=model / "run") == 1
    (model / file).write_text((model / file).read_text().replace(old, new))
    assert latency(model) == 3
    with pytest.raises(InputError, match="holds another run"):
        latency(model, out=model / "run")
    with pytest.raises(InputError, match="replay would not be exact"):
        habitus.load(model / "run").replay()


def test_a_run_whose_hooks_read_a_file_is_never_reused(model):
    assert latency(model, "Late", out=model / "run", engine="python") == 1
    with pytest.raises(InputError, match="cannot be compared"):
        latency(model, "Late", out=model / "run", engine="python")


class Rooted(Coin):
    def learn(self, step):
        self.latency = math.fabs(self.latency - 2)


class RootedMeasure(habitus.Measure):
    def observe(self, event):
        return math.fabs(event.step - 2.5)


@pytest.fixture
def faulty_compiler(monkeypatch, tmp_path, notes):
    """Give the translator a fault that nobody knows of, and keep its code apart."""
    notes.expect_python = True
    monkeypatch.setitem(floats._ALWAYS_DEFINED, math.fabs, "llvm.floor")
    monkeypatch.setenv("HABITUS_CACHE", str(tmp_path))


def test_a_trial_run_catches_a_fault_in_the_compiler(faulty_compiler, notes):
    for _ in range(2):  # the second time, from the cache
        notes.said.clear()
        assert list(both_ways(scenario(Rooted, steps=3)).events["latency"][:3]) == [0, 2, 0]
        (note,) = notes.about("in Python")
        assert "a trial run differed from Python's in `controller.latency`, by step 1" in note


def test_so_does_one_of_the_measures(faulty_compiler, notes):
    result = habitus.run(scenario(Coin(), steps=2, measures={"m": RootedMeasure}))
    assert result.measures["mean"].item() == 2
    assert "a trial run differed" in notes.about("in Python")[0]


class RootedLate(Coin):
    def learn(self, step):
        self.lessons += 1
        self.latency = math.fabs(0.5 * (self.lessons > 210))


def test_the_checker_catches_one_that_shows_later(faulty_compiler):
    with pytest.raises(ContractError, match="Python and compiled runs differ"):
        check_plugin(RootedLate)
