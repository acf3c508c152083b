"""Compiled code does what the Python does, or is not used."""

import math
import os
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import habitus
from habitus import Controller, InputError, RunError, Valuer, parameter, part
from helpers import Coin, both_ways, edge, in_python, scenario

TABLE = np.array([1.0, 2.0])


def squash(x, gain=2.0):
    return 1 / (1 + math.exp(-gain * x))


class Counting(Valuer):
    STEP = 1.0

    def setup(self, space):
        self.total = np.zeros(space.actions)

    def value(self, state, action):
        return self.total[action]

    def learn(self, step):
        self.total[step.action] += self.STEP * step.reward


class Doubling(Counting):
    STEP = 2.0

    def learn(self, step):
        super().learn(step)
        Counting.learn(self, step)

    def total_of(self):
        return self.total.sum()


class Ordinary(Controller):
    """Uses everything that people write without thinking about a compiler."""

    valuers: list[Valuer] = part([Counting(), Doubling()])
    missing: Valuer | None = part(None)
    mode: str = parameter("soft")

    def setup(self, space):
        self.half = 0
        self.q = np.ones(space.actions)
        self.tried = np.zeros(space.actions, bool)
        self.value = 0.0  # another plugin's method has this name
        self.shape = (2, 3)
        self.unused = {"a dict": "that no hook reads"}
        self.noise = 0.0

    @property
    def top(self):
        return self.q.max()

    @staticmethod
    def twice(x):
        return 2 * x

    def blend(self, action, *, weight=1.0):
        total = 0.0
        for position, valuer in enumerate(self.valuers):
            total += TABLE[position] * valuer.value(0, action)
        return weight * total

    def decide(self, choice):
        for action in range(choice.actions):
            score = self.blend(action, weight=0.01) + self.twice(self.q[-1]) / self.shape[1]
            choice.weight[action] = squash(score, gain=1.0) if self.mode == "soft" else 1.0
        if self.missing is not None:
            self.missing.anything()

    def learn(self, step):
        self.half += 0.5
        self.value = self.noise = 0.0
        self.q = self.q * 0.5
        self.q += float(step.reward > 0)
        self.tried[step.action] = True
        self.value = self.top + self.tried.sum()
        self.noise = self.random.normal(sd=2.0) + self.random.exponential() + self.random.integer(5)
        for valuer in self.valuers:
            valuer.learn(step)


def test_ordinary_python_compiles_and_agrees():
    record = ["half", "value", "noise", "valuers.0.total[left]", "valuers.1.total[left]"]
    events = both_ways(scenario(Ordinary(), record=record)).events.query("subject == 0")
    earned = (events["reward"] * (events["action"] == "left")).cumsum()
    assert list(events["half"][:3]) == [0.5, 1.0, 1.5]
    assert list(events["valuers.0.total[left]"]) == list(earned)
    assert list(events["valuers.1.total[left]"]) == list(4 * earned)


class Idioms(Coin):
    def setup(self, space):
        self.table = np.array([[1.0, 5.0, 3.0], [4.0, 2.0, 9.0]])
        self.got = np.zeros(9)

    def learn(self, step):
        table = self.table
        self.got[0] = table.max(axis=1)[0]
        self.got[1] = np.min(table.T, axis=0)[1]
        self.got[2] = (table / table.sum(axis=-1, keepdims=True))[1, 2]
        self.got[3] = table[0].std(ddof=1)
        self.got[4] = np.mean(table, 0)[2] + table[0].max(axis=0)
        self.got[5] = (table > 3).astype(float).sum() + np.ones(2, dtype=int).sum()
        self.got[6] = np.clip(table[1, 2], 0, 7)
        self.got[7] = (table > 8).any(axis=1).sum()
        self.got[8] = table.reshape(1, 2, 3).max(axis=1)[0, 1]


def test_everyday_numpy_arguments_compile():
    record = [f"got[{position}]" for position in range(9)]
    events = both_ways(scenario(Idioms(), steps=1, record=record)).events
    assert list(events[record].iloc[0]) == [5, 2, 0.6, 2, 11, 5, 7, 1, 5]


class Exponents(Coin):
    def setup(self, space):
        self.x = self.y = self.edges = 0.0

    def learn(self, step):
        self.x = self.random.uniform(-1.0, 1.0) ** 3 * 709
        self.y = math.exp(self.x)
        self.edges = math.exp(step.state) + math.exp(-math.inf * self.first)


def test_the_compiled_exponential_is_the_librarys_to_two_places():
    given = scenario(Exponents(), steps=20_000, record=["x", "y", "edges"])
    events = habitus.run(given).events
    exact = np.array([math.exp(x) for x in events["x"]])
    assert (abs(events["y"] - exact) <= 2 * np.spacing(exact)).all()
    assert (events["edges"] == 1).all()


def test_a_task_large_enough_to_be_prefetched_gives_the_same_results():
    ring = [edge(n, "on", (n + jump) % 1200, p=0.5) for n in range(1200) for jump in (1, 7)]
    both_ways(scenario("flat", {"transitions": ring}))


class Overrun(Coin):
    def setup(self, space):
        self.small, self.neighbour = np.zeros(2), np.zeros(8)
        self.at = -3

    def learn(self, step):
        self.at += 1
        self.small[self.at] = 1.0


def test_an_index_out_of_range_names_the_line_and_a_negative_one_wraps():
    events = both_ways(scenario(Overrun(), steps=2, record=["small[0]", "small[1]"])).events
    assert events[["small[0]", "small[1]"]][:2].to_numpy().tolist() == [[1, 0], [1, 1]]
    with pytest.raises(RunError, match=r"(?s)subject 0.*step 4: IndexError.*self.small\[self.at\]"):
        habitus.run(scenario(Overrun()))


def dice():
    return np.random.rand()


class ThroughHelper(Coin):
    def learn(self, step):
        self.first = dice()


class StandardLibrary(Coin):
    def learn(self, step):
        self.first = random.random()


class InSetup(Coin):
    def setup(self, space):
        self.generator = np.random.default_rng()


@pytest.mark.parametrize("plugin", [ThroughHelper, StandardLibrary, InSetup])
def test_unseeded_random_numbers_are_refused(plugin):
    with pytest.raises(InputError, match=r"test_compiling.py, line \d+.*self.random"):
        habitus.Scenario(scenario(plugin))


class Broken(Controller):
    weight: float = parameter(0.0)
    latency: float = parameter(0.0)

    def setup(self, space):
        self.count = 0

    def decide(self, choice):
        self.count += 1
        fault = math.nan if self.weight == 1 else self.weight
        choice.weight[:] = fault if self.count == 6 else 1.0
        choice.latency = self.latency


@pytest.mark.parametrize("engine", ["compiled", "python"])
@pytest.mark.parametrize(("weight", "words"), [(0, "all zero"), (-1, "negative"), (1, "NaN")])
def test_bad_weights_stop_the_run(engine, weight, words):
    with pytest.raises(RunError, match=rf"Broken.*subject 0, phase 'only', step 5: .*{words}"):
        habitus.run(scenario(Broken(weight=weight)), engine=engine)


def test_a_negative_latency_stops_the_run():
    with pytest.raises(RunError, match="latency"):
        habitus.run(scenario(Broken(latency=-1)))


class WithDict(Coin):
    def setup(self, space):
        self.seen = {}

    def learn(self, step):
        self.seen[step.action] = step.reward
        self.first = 0.9 if self.seen.get(0) else 0.1


class WithAlias(Coin):
    def setup(self, space):
        self.q = np.ones(2)

    def learn(self, step):
        old = self.q
        self.q = self.q * 0.5
        self.first = old[0]


class WithOptions(WithAlias):
    def learn(self, step):
        self.first = np.max(self.q, initial=0.0)


class WithNewAttribute(Coin):
    def learn(self, step):
        self.late = step.reward


@pytest.mark.parametrize(
    ("plugin", "line"),
    [
        (WithDict, "self.seen[step.action] = step.reward"),
        (WithAlias, "self.first = old[0]"),
        (WithOptions, "(`max` is not compiled with these arguments"),
        (WithNewAttribute, "self.late = step.reward"),
    ],
)
def test_what_cannot_compile_runs_in_python_with_one_note(notes, plugin, line):
    notes.expect_python = True
    result = both_ways(scenario(plugin, groups={"a": ["only"], "b": ["only"]}))
    (note,) = notes.about("in Python")
    assert line in note
    assert result.run["engines"] == {"it": "python"}


class Growing(Coin):
    def setup(self, space):
        self.history = np.zeros(1)

    def learn(self, step):
        self.history = np.zeros(len(self.history) + 1)
        self.first = 1 / len(self.history)


def test_an_array_that_grows_goes_on_in_python(notes):
    notes.expect_python = True
    events = both_ways(scenario(Growing, steps=3, record=["first"])).events
    assert list(events["first"][:3]) == [1 / 2, 1 / 3, 1 / 4]


def test_one_object_under_two_parents_is_refused():
    shared = Counting()
    with pytest.raises(InputError, match="twice"):
        habitus.Scenario(scenario(Ordinary(valuers=[shared, shared])))


def test_changing_a_value_compiles_nothing(notes):
    habitus.run(scenario(Coin(), record=["lessons"]))
    notes.said.clear()
    phases = {"only": {"steps": 9, "set": {"latency": 2}}}
    events = habitus.run(scenario(Coin(first=1), phases=phases, subjects=7)).events
    assert set(events["action"]) == {"left"}
    assert not notes.about("Compiling")


SCRIPT = """
import linecache
from habitus.compiling import Program, Shared
SOURCE = '''
CONSTANT = {constant}
def helper(x):
    return x + {helper}
class Base(Shared):
    def part(self):
        return {base}
class Root(Base):
    def go(self, x):
        return int(helper(x) + CONSTANT + self.part())
'''
linecache.cache["<cell>"] = (0, None, SOURCE.splitlines(True), "<cell>")  # as a notebook does
exec(compile(SOURCE, "<cell>", "exec"))
root = Root()
print(Program(root, "go", lambda: print("compiled", end=" ")).bind(root)(0.0))
"""


def start(cache, constant=1, helper=10, base=100):
    script = SCRIPT.format(constant=constant, helper=helper, base=base)
    env = os.environ | {"HABITUS_CACHE": str(cache)}
    words = [sys.executable, "-c", textwrap.dedent(script)]
    return subprocess.Popen(words, env=env, stdout=subprocess.PIPE, text=True)


def said(process):
    return process.communicate(timeout=120)[0].strip()


def test_the_disk_cache_follows_the_code_and_survives_races_and_damage(tmp_path):
    racing = [start(tmp_path) for _ in range(2)]
    assert [said(process)[-3:] for process in racing] == ["111", "111"]
    assert said(start(tmp_path)) == "111"
    for file in Path(tmp_path).iterdir():
        file.write_bytes(file.read_bytes()[:-9] + b"123456789")
    assert said(start(tmp_path)) == "compiled 111"
    assert said(start(tmp_path, constant=2)) == "compiled 112"
    assert said(start(tmp_path, helper=20)) == "compiled 121"
    assert said(start(tmp_path, base=200)) == "compiled 211"


GAIN = 1.0


class UsesGlobal(Coin):
    def learn(self, step):
        self.latency = squash(GAIN)


def test_a_changed_global_counts_within_one_process(monkeypatch):
    assert habitus.run(scenario(UsesGlobal)).events["latency"][1] == pytest.approx(0.8807970779)
    monkeypatch.setitem(globals(), "GAIN", 0.0)
    assert habitus.run(scenario(UsesGlobal)).events["latency"][1] == 0.5


class Nosy(habitus.Measure):
    def setup(self, space):
        self.seen = set()

    def observe(self, event):
        self.seen.add(event.step)
        return len(self.seen)


def test_a_measure_in_python_leaves_the_subjects_compiled(notes):
    notes.expect_python = True
    result = habitus.run(scenario(Coin(), steps=9, measures={"seen": Nosy}))
    assert result.run["engines"] == {"it": "compiled"}
    assert result.measures["mean"].item() == 5
    assert (
        in_python(scenario(Coin(), steps=9, measures={"seen": Nosy})).measures["mean"].item() == 5
    )


class Slips(Coin):
    slip: int = parameter(0)

    def setup(self, space):
        self.q, self.after, self.x = np.zeros(100_000), np.ones(2), 0.0

    def learn(self, step):
        if self.slip != 0:
            bonus = 1.0
        self.x = bonus
        if self.slip == 1:
            self.q += self.after
        elif self.slip == 2:
            self.x = self.q[self.after > 0].sum()
        elif self.slip == 3:
            self.x = math.log(self.first - 0.5)
        elif self.slip == 4:
            self.x = 1 / (self.first - 0.5)


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (0, r"UnboundLocalError.*self.x = bonus"),
        (1, r"ValueError.*self.q \+= self.after"),
        (2, r"IndexError.*self.after > 0"),
        (3, r"ValueError.*math.log"),
        (4, r"ZeroDivisionError.*1 / "),
    ],
)
def test_a_slip_gives_pythons_error_at_the_authors_line(slip, words):
    with pytest.raises(RunError, match=f"(?s)step 0: {words}"):
        habitus.run(scenario(Slips(slip=slip)))


class Outgrows(Coin):
    def setup(self, space):
        self.lessons, self.size, self.zero = 1, 0.0, 1.0

    def learn(self, step):
        self.lessons *= 2**31
        self.size = float(self.lessons)


class DividesByNumPysZero(Outgrows):
    def learn(self, step):
        self.size = math.atan(1 / self.zero)
        self.zero = step.outcomes[0] * 0


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize(
    ("plugin", "sizes", "words"),
    [
        (Outgrows, [2.0**31, 2.0**62, 2.0**93], "`self.lessons *= 2**31` (a whole number outgrows"),
        (DividesByNumPysZero, [math.pi / 4, math.pi / 2, math.pi / 2], "write `np.divide`"),
    ],
)
def test_what_only_python_can_do_goes_on_there_with_the_line(notes, plugin, sizes, words):
    notes.expect_python = True
    assert list(habitus.run(scenario(plugin, steps=3, record=["size"])).events["size"][:3]) == sizes
    (note,) = notes.about("in Python")
    assert words in note


class Sloppy(Coin):
    """Its numbers change between whole, float and None."""

    def setup(self, space):
        self.lessons, self.last = 0.0, 0

    def learn(self, step):
        self.last = None if self.last == 0 else 0
        self.latency = 1


def test_a_phase_can_set_a_parameter_that_a_hook_made_whole():
    phases = {"first": {"steps": 2}, "second": {"steps": 1, "set": {"latency": 0.5}}}
    assert list(both_ways(scenario(Sloppy, phases=phases)).events["latency"][:3]) == [0, 1, 0.5]
