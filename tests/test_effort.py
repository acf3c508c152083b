"""How much is compiled depends on the work, and no result depends on that."""

import functools

import pytest

import grammar
import habitus
import programs
from habitus.compiling import Effort, effort, program
from helpers import BANDIT, LEVER, assert_same, scenario


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """Start with no compiled code, and return a function that lists what has been kept."""
    monkeypatch.setenv("HABITUS_CACHE", str(tmp_path))
    monkeypatch.setattr(program, "_loaded", {})
    monkeypatch.setattr(program, "_accounts", {})
    monkeypatch.setattr(effort, "BRIEF", 5000)
    monkeypatch.setattr(effort, "PATIENCE", float("inf"))
    return lambda: set(tmp_path.iterdir())


def small(steps, task=BANDIT, architecture="flat"):
    return scenario(architecture, task, steps, measures={"rate": "reward_rate"})


def test_a_brief_run_compiles_nothing_unless_it_is_told_to(kept, notes):
    brief = habitus.run(small(200))
    assert (brief.run["engines"], kept(), notes.said) == ({"it": "python"}, set(), [])
    told = habitus.run(small(200), engine="compiled")
    assert told.run["engines"] == {"it": "compiled"}
    assert_same(brief, told)
    assert habitus.run(small(200)).run["engines"] == {"it": "compiled"}  # it is there now


def test_a_new_task_uses_the_same_quick_code(kept):
    habitus.run(small(3000))
    before = kept()
    other = habitus.run(small(3000, LEVER))
    assert (other.run["engines"], kept()) == ({"it": "compiled"}, before)
    assert_same(other, habitus.run(small(3000, LEVER), engine="python"))


@pytest.mark.parametrize(
    ("name", "architecture", "signal"),
    [("two_step", "hybrid", "values[A1]"), ("devaluation", "habit", "planner.reward_rate")],
)
def test_quick_and_full_code_agree_to_the_last_bit(request, name, architecture, signal):
    run = functools.partial(
        habitus.run, name, subjects=14, architectures=[architecture], set={"record": [signal]}
    )
    full = run(engine="compiled")
    kept = request.getfixturevalue("kept")
    quick = run()
    assert kept()
    assert quick.run["engines"] == {architecture: "compiled"}
    assert_same(quick, full, exact=True)


@pytest.mark.parametrize("steps", [1000, 10_000])
def test_work_that_proves_long_starts_again_with_full_code(kept, monkeypatch, steps):
    plain = habitus.run(small(steps), engine="python")
    monkeypatch.setattr(effort, "PATIENCE", 1e-9)
    assert_same(habitus.run(small(steps)), plain)
    before = kept()
    habitus.run(scenario(steps=steps), engine="compiled")
    assert kept() == before != set()


def test_quick_code_does_what_python_does_with_hooks_from_a_grammar(monkeypatch):
    monkeypatch.setattr(
        programs, "Program", functools.partial(program.Program, effort=Effort.QUICK)
    )
    monkeypatch.setattr(effort, "PATIENCE", float("inf"))
    found = [outcome for seed in range(100, 150) for outcome in grammar.trial(seed)]
    assert found.count("same") > 100  # `trial` itself fails on any difference
