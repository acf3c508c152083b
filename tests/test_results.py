"""The result folder, and the commands that write and list."""

import json
from pathlib import Path

import pandas as pd
import pytest

import habitus
from habitus import InputError, RunError
from helpers import Coin, assert_same, command, edge, in_python, scenario

WIN_STAY = """
import numpy as np
from habitus import Controller, parameter

class Sticky(Controller):
    bias: float = parameter(9.0, low=1.0, high=100.0)

    def setup(self, space):
        self.paid = np.full(space.states, -1)

    def decide(self, choice):
        for action in range(choice.actions):
            choice.weight[action] = self.bias if action == self.paid[choice.state] else 1.0

    def learn(self, step):
        self.paid[step.state] = step.action if step.reward > 0 else -1
"""
LEFT = {"left": {"use": "choice_rate", "action": "left"}}


def test_a_plugin_file_runs_from_the_command_line(tmp_path):
    (tmp_path / "sticky.py").write_text(WIN_STAY)
    given = scenario("sticky.py:Sticky", steps=2000, subjects=200, measures=LEFT)
    (tmp_path / "mine.yaml").write_text(json.dumps(given))
    for number in (1, 2):
        done = command("run", "mine.yaml", "--events", 2, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert f"results/mine-{number}/report.html" in done.stdout
    assert done.stderr == ""
    result = habitus.load(tmp_path / "results" / "mine-2")
    # After left, P(left) = 0.8 x 0.9 + 0.2 x 0.5 = 0.82; after right, 0.2 x 0.1 + 0.8 x 0.5 = 0.42.
    assert result.measures["mean"].item() == pytest.approx(0.42 / (0.42 + 0.18), abs=0.005)
    assert set(result.events["subject"]) == {0, 1}
    assert (result.run["format"], result.run["steps"]) == (1, 400_000)
    assert result.run["engines"] == {"it": "compiled"}


def awkward():
    names = ["=1+1", "NA", "'quoted", '<b>"a" & $x_1$', "крыса", "007"]
    task = {"transitions": [edge(n, "left", names[i - 1]) for i, n in enumerate(names)]}
    claim = {"says": "-it", "of": {"group": "NA"}, "is": "higher", "than": 0}
    groups = {name: ["only"] for name in names}
    return scenario(
        Coin(), task, groups=groups, measures={"@m": LEFT["left"] | {"bin": 10}}, claims=[claim]
    )


def test_a_folder_loads_as_it_was_run_and_names_stay_text(tmp_path):
    in_python(awkward(), out=tmp_path)
    loaded = habitus.load(tmp_path)
    assert_same(in_python(awkward()), loaded, exact=True)
    assert (
        loaded.events["state"][1:30].to_numpy() == loaded.events["next_state"][:29].to_numpy()
    ).all()
    assert "it,'=1+1,only,'@m" in (tmp_path / "measures.csv").read_text()
    assert "<b>" not in (tmp_path / "report.html").read_text()


def test_the_columns_are_the_documented_ones(tmp_path):
    in_python(scenario(Coin(), measures=LEFT), out=tmp_path, report=False)
    who = "architecture group subject phase"
    for name, columns in {
        "measures.csv": "architecture group phase measure bin mean sem n",
        "claims.csv": "architecture claim difference low high verdict n_of n_than",
        "subjects.parquet": f"{who} measure value",
        "macros.parquet": f"{who} step state actions change",
        "events.parquet": f"{who} step trial time state action next_state outcome amount reward "
        "latency control",
    }.items():
        read = pd.read_csv if name.endswith("csv") else pd.read_parquet
        assert list(read(tmp_path / name).columns) == columns.split()


def test_the_resolved_scenario_repeats_the_run(tmp_path):
    first = in_python(
        "devaluation",
        subjects=1,
        set={
            "phases.extended.steps": 40,
            "phases.moderate.steps": 20,
            "phases.valued.steps": 20,
            "phases.devalued.steps": 20,
        },
    )
    assert_same(first, in_python(first.run["scenario"]), exact=True)


def test_a_folder_of_format_1_opens_whole():
    folder = Path(__file__).parent / "data" / "format_1"
    result = habitus.load(folder)
    for table in ("events", "macros", "subjects"):
        stored = pd.read_parquet(folder / f"{table}.parquet")
        assert len(stored) > 0
        loaded = getattr(result, table)[stored.columns]
        pd.testing.assert_frame_equal(loaded.astype(stored.dtypes), stored)
    # Two architectures, with one logged subject in two groups of 100 steps and two of 150.
    assert len(result.events) == 2 * (2 * 100 + 2 * 150)
    assert (len(result.measures), len(result.claims)) == (2 * 500 // 50, 2 * 2)
    assert result.scenario.architectures["habit"].macro_rule.repeats == 20


def test_nothing_is_overwritten(tmp_path):
    in_python(scenario(Coin()), out=tmp_path / "run", report=False)
    written = (tmp_path / "run" / "run.json").read_bytes()
    in_python(scenario(Coin()), out=tmp_path / "run", report=False)
    with pytest.raises(InputError, match="another run"):
        in_python(scenario(Coin()), out=tmp_path / "run", seed=5)
    with pytest.raises(InputError, match="not empty"):
        in_python(scenario(Coin()), out=tmp_path)
    assert (tmp_path / "run" / "run.json").read_bytes() == written


class Failing(Coin):
    def learn(self, step):
        raise ValueError("no good")


def test_a_failed_run_leaves_no_folder(tmp_path):
    with pytest.raises(RunError, match="no good"):
        in_python(scenario(Failing), out=tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_a_curve_is_the_measures_table():
    result = in_python(scenario(Coin(), measures={"left": LEFT["left"] | {"bin": 10}}))
    (line,) = result.plot("left").axes[0].lines
    assert list(line.get_xdata()) == [5, 15, 25]
    assert list(line.get_ydata()) == list(result.measures["mean"])


def test_list(tmp_path):
    everything = command("list", cwd=tmp_path).stdout
    assert all(name in everything for name in ("devaluation", "hierarchical", "cost_benefit"))
    assert "Dezfouli" in command("list", "softmax", cwd=tmp_path).stdout
    wrong = command("list", "sofmax", cwd=tmp_path)
    assert (wrong.returncode, "did you mean 'softmax'" in wrong.stderr) == (2, True)
