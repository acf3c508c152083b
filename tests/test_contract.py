"""The checker passes everything that is registered or offered as a start, and catches faults."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import habitus
from habitus.contract import registry
from habitus.contract.kinds import KINDS
from habitus.testing import ContractError, check_plugin
from habitus_plugins import QLearning
from helpers import LEVER, Coin, command, scenario
from test_docs import habitus_command

# These refuse the checker's own task, which has no way to do nothing.
FREE_OPERANT = scenario(task={"use": "fixed_time", "interval": 7, "step": 1}, steps=200)
OWN_TASKS = dict.fromkeys(("response_strength", "perez2020"), FREE_OPERANT)


@pytest.mark.parametrize("name", registry.registered())
def test_registered_plugins_keep_the_contract_and_compile(name):
    import habitus_plugins

    cls = registry.find(name)
    assert check_plugin(name, OWN_TASKS.get(name)).not_compiled is None
    assert getattr(habitus_plugins, cls.__name__) is cls


@pytest.mark.parametrize("kind", KINDS)
def test_new_plugins_are_short_and_compile(kind, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    habitus_command("new", kind, "my_idea")
    habitus_command("check", "my_idea.py")
    assert "MyIdea keeps its contract, and runs compiled" in capsys.readouterr().out
    assert len(Path("my_idea.py").read_text().splitlines()) < 40
    with pytest.raises(habitus.InputError, match="exists"):
        habitus_command("new", kind, "my_idea")


def test_a_new_scenario_tells_a_planner_from_a_cache(tmp_path):
    habitus_command("new", "scenario", tmp_path / "mine")
    claims = habitus.run(tmp_path / "mine.yaml", engine="python", subjects=25).claims
    assert list(claims["verdict"]) == ["holds", "fails"]


class NoDecide(habitus.Controller):
    pass


class WrongArguments(Coin):
    def learn(self, state, action):
        pass


class Misspelt(Coin):
    def enter_phaze(self, phase):
        pass


class Renamed(habitus.Controller):
    def decide(self, choice):
        choice.weight[:] = 1.0

    def update(self, step):
        pass


class ForgetsAvailability(Coin):
    def decide(self, choice):
        choice.weight[0] = 1.0


class ReadsTheClock(Coin):
    def learn(self, step):
        self.latency = time.perf_counter() % 1


class SharesMemory(Coin):
    table = np.zeros(1)

    def reset(self):
        self.table[0] = 0.0

    def learn(self, step):
        self.table[0] += 1
        self.latency = self.table[0] / 100


class BadExecutor(habitus.Executor):
    latency: float = habitus.parameter(0.1)

    def execute(self, choice, action):
        return choice.wieght


class BadSplit(habitus.MacroRule):
    def should_join(self, pair, planner):
        return False

    def should_split(self, pair, planner):
        return pair.lenght


class BadVariance(QLearning):
    def variance(self, state, action):
        return self.spread


class NeverCounts(habitus.Measure):
    def observe(self, event):
        return np.nan

    def weight(self, event):
        return 2.0


class Homing(Coin):
    home: int = habitus.named("state")

    def setup(self, space):
        self.lessons = space.number("action", "press")


@pytest.mark.parametrize(
    ("plugin", "words"),
    [
        (BadExecutor, "wieght"),
        (BadSplit, "lenght"),
        (BadVariance, "no attribute 'spread'"),
        (NeverCounts, "`weight` never ran"),
        (Homing, "(?s)unknown action 'press'.*--scenario"),
        (NoDecide, r"needs the hook `def decide\(self, choice\)`"),
        (WrongArguments, r"must have the form `def learn\(self, step\)`"),
        (Misspelt, "did you mean `enter_phase`"),
        (Renamed, "did you mean `learn`"),
        (ForgetsAvailability, "all zero"),
        (ReadsTheClock, "two runs with one seed differ"),
        (SharesMemory, "subjects affect each other"),
    ],
)
def test_faults_are_caught(plugin, words):
    with pytest.raises(ContractError, match=words):
        check_plugin(plugin)


def test_a_scenario_gives_a_plugin_its_names_and_settings():
    given = scenario(Homing(home="S1"), LEVER, steps=10**6)
    assert check_plugin(Homing, given).not_compiled is None


PLUGIN = """
from habitus_plugins import QLearning
from neighbour import gain

class Mine(QLearning):
    def value(self, state, action):
        return super().value(state, action) + gain() * action * {sign}
"""


def rightward(valuer):
    events = habitus.run(scenario({"use": "flat", "habit": valuer})).events
    return (events["action"] == "right").mean()


def test_a_file_and_its_neighbour_are_read_afresh(tmp_path):
    for sign, gain, expected in ((1, 100, 1), (1, -100, 0)):
        (tmp_path / "neighbour.py").write_text(f"def gain():\n    return {gain}\n")
        (tmp_path / "mine.py").write_text(PLUGIN.format(sign=sign))
        assert rightward(f"{tmp_path}/mine.py:Mine") == expected


def test_a_notebook_cell_compiles_and_can_be_edited(tmp_path):
    from IPython.core.interactiveshell import InteractiveShell

    main = sys.modules["__main__"]
    shell = InteractiveShell(ipython_dir=str(tmp_path))
    try:
        for sign, expected in ((1, 1), (-1, 0)):
            cell = PLUGIN.format(sign=sign).replace(
                "from neighbour import gain", "gain = lambda: 99"
            )
            shell.run_cell(cell).raise_error()
            assert rightward(shell.user_ns["Mine"]()) == expected
        with pytest.raises(habitus.InputError, match="notebook"):
            habitus.Scenario(scenario({"use": "flat", "habit": shell.user_ns["Mine"]})).save(
                tmp_path / "x.yaml"
            )
    finally:
        sys.modules["__main__"] = main


def test_an_installed_package_is_found_by_its_entry_point(tmp_path):
    package = Path(__file__).parents[1] / "docs" / "example_package"
    offline = ["--no-index", "--no-build-isolation", "--target", tmp_path / "site", package]
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *offline], check=True)
    done = command("check", "alternation", cwd=tmp_path, env=os.environ | {"PYTHONPATH": "site"})
    assert "Alternation keeps its contract, and runs compiled" in done.stdout, done.stderr


def test_an_error_in_a_plugin_file_shows_its_own_line(tmp_path):
    (tmp_path / "bad.py").write_text("import habitus\n\nx = undefined_name\n")
    done = command("check", "bad.py", cwd=tmp_path)
    assert done.returncode == 2
    assert "bad.py, line 3" in done.stderr
    assert "Traceback" not in done.stderr
