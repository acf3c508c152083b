"""Sweeps give each point what its own run would, and survive kills, full disks and lost workers."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import habitus
from habitus import InputError
from habitus.batch.parts import Parts
from habitus.planning.sweeps import variants
from habitus.results import folder
from helpers import Coin, assert_same, in_python, scenario
from test_contract import PLUGIN

pytestmark = pytest.mark.xdist_group("sweeps")
FIRST, STEPS, DWELL = "architectures.it.first", "phases.only.steps", "tasks.task.dwell"
GIVEN = scenario(
    Coin(),
    subjects=5,
    measures={"left": {"use": "choice_rate", "action": "left", "bin": 10}, "earned": "reward_rate"},
    claims=[
        {
            "says": "left",
            "measure": "left",
            "of": {"steps": [-10, None]},
            "is": "higher",
            "than": 0.5,
        },
        {"says": "quick", "measure": "earned", "of": {}, "is": "higher", "than": 0.25},
    ],
)


@pytest.mark.parametrize("block_size", [None, 3, 12])
def test_each_point_equals_its_own_run(block_size):
    other = {"use": "helpers:Coin", "latency": 1}
    over = {FIRST: [0.2, 0.9], STEPS: [20, 35], DWELL: [1, 2]}
    for swept in (over, {"architectures.it": ["helpers:Coin", other], FIRST: [0.2, 0.9]}):
        result = habitus.sweep(GIVEN, swept, block_size=block_size)
        for point, values in enumerate(result.scenario.points.to_dict("records")):
            alone = habitus.run(GIVEN, set=values)
            for name in ("measures", "claims"):
                own = getattr(result, name).query(f"point == {point}").reset_index(drop=True)
                expected = getattr(alone, name)
                pd.testing.assert_frame_equal(own[expected.columns], expected, check_exact=True)
        assert list(result.replay(point=point, subject=4)["action"]) == list(
            alone.replay(subject=4)["action"]
        )


@pytest.mark.parametrize("engine", ["compiled", "python"])
def test_points_that_give_a_task_one_shape_are_one_batch_and_equal_their_own_runs(engine):
    given = scenario("hybrid", "two_step", measures={"earned": "reward_rate"})
    over = {"tasks.task.common": [0.6, 0.9, 1], "tasks.task.drift": [0, 0.3]}
    swept = habitus.Scenario(given, sweep=over)
    batches = [batch for _, batch in variants(swept, swept.points)]
    assert [list(batch.numbers) for batch in batches] == [[0, 1, 2, 3], [4, 5]]  # 1 loses edges
    assert len(batches[0].tasks["task"].numbers.p) == 2  # the graph does not read `drift`
    events = habitus.run(swept, events="all", engine=engine).events
    for point, values in enumerate(swept.points.to_dict("records")):
        alone = habitus.run(given, set=values, engine=engine).events
        own = events[events["point"] == point].reset_index(drop=True)
        pd.testing.assert_frame_equal(own[alone.columns], alone, check_exact=True)


def test_a_point_whose_task_is_wrong_is_refused():
    over = {"tasks.task.low": [0.1, 0.6], "tasks.task.high": [0.5, 0.9]}
    with pytest.raises(InputError, match="must be above low"):
        habitus.sweep(scenario("hybrid", "two_step"), over)


def test_shares_influence_and_maps(tmp_path):
    over = {
        FIRST: [0, 1],
        DWELL: [1, 100],
        "architectures.it.latency": {"low": 0.001, "high": 0.1, "count": 3, "log": True},
    }
    habitus.sweep(GIVEN, over, subjects=20, out=tmp_path)
    result = habitus.load(tmp_path)
    assert list(result.points["architectures.it.latency"][:3]) == [0.001, 0.01, 0.1]
    assert list(result.shares["holds"]) == [0.5, 0.25, 0.25]
    assert result.influence.iloc[0].tolist() == ["it", "left", FIRST, pytest.approx(1)]
    cells = result.plot_sweep("first", "dwell").axes[0].collections[0].get_array()
    assert cells.tolist() == [[0, 1], [0, 0]]
    assert 'id="shares"' in (tmp_path / "report.html").read_text()


def test_sobol_points_fill_their_ranges_and_a_table_is_taken_as_it_is(tmp_path):
    sweep = {FIRST: {"low": 0, "high": 1}, STEPS: {"low": 10, "high": 99}, "sobol": 16}
    points = habitus.Scenario(GIVEN, sweep=sweep).points
    assert sorted((points[FIRST] * 16).astype(int)) == list(range(16))
    assert points[STEPS].dtype == int
    (tmp_path / "points.csv").write_text(f"My points\n{FIRST};{STEPS}\n0,25;10\n\n1;20\n")
    result = habitus.sweep(GIVEN, tmp_path / "points.csv")
    assert result.points[[FIRST, STEPS]].to_numpy().tolist() == [[0.25, 10], [1, 20]]


@pytest.mark.parametrize(
    ("over", "words"),
    [
        ({FIRST: [0.5, 2]}, "out of bounds"),
        ({"architectures.it.frist": [0.5]}, "did you mean 'first'"),
        ({FIRST: {"low": 0, "high": 1}}, "needs a `count`"),
        ({STEPS: [5, 30]}, "not within"),
        ({"claims.0.margin": [1]}, "must lead into"),
    ],
)
def test_a_bad_sweep_is_refused_before_it_runs(over, words):
    with pytest.raises(InputError, match=words):
        habitus.sweep(GIVEN, over)


class Touchy(Coin):
    def learn(self, step):
        if self.first == 0.5:
            raise ValueError("not a half")


def test_a_point_that_fails_is_named_and_loses_no_other(notes):
    result = in_python(
        GIVEN | {"architectures": {"it": Touchy()}, "sweep": {FIRST: [0, 0.25, 0.5, 1]}}
    )
    assert list(result.points["error"].notna()) == [False, False, True, False]
    assert set(result.claims["point"]) == set(result.measures["point"]) == {0, 1, 3}
    assert "not a half" in notes.about(f"Point 2 ({FIRST} = 0.5) failed")[0]


SWEPT = GIVEN | {"sweep": {FIRST: {"low": 0, "high": 1, "count": 40}}}


def test_a_full_disk_loses_only_unfinished_parts_and_a_change_is_never_resumed(
    tmp_path, monkeypatch
):
    save, saved = Parts.save, []

    def limited(parts, work, result):
        saved.append(result.rows)
        if len(saved) == 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        save(parts, work, result)

    monkeypatch.setattr(Parts, "save", limited)
    with pytest.raises(OSError, match="No space"):
        habitus.run(SWEPT, out=tmp_path, block_size=20)
    with pytest.raises(InputError, match="another run"):
        habitus.run(SWEPT, out=tmp_path, seed=9)
    (tmp_path / "parts" / "0-20-40.npz").write_bytes(b"")
    habitus.run(SWEPT, out=tmp_path, block_size=100, report=False)
    assert saved[4:] == [range(20, 40), range(60, 160), range(160, 200)]
    assert_same(habitus.load(tmp_path), habitus.run(SWEPT), exact=True)
    assert not (tmp_path / "parts").exists()


def test_two_runs_cannot_write_one_folder(tmp_path):
    with folder.claimed(tmp_path, "key"), pytest.raises(InputError, match="another run is writing"):
        folder.claimed(tmp_path, "key").__enter__()


# Imports are slow, so one parent forks every run. An alarm ends a process as abruptly as a kill.
KILLER = """
import os, random, signal, sys, habitus, habitus.running.api
from habitus.batch.parts import Parts

save, luck = Parts.save, random.Random(0)
for kill in range(21):
    countdown, delay = luck.randrange(5), luck.uniform(1e-6, 0.003)

    def fused(*arguments):
        global countdown
        if (countdown := countdown - 1) == -1 and kill < 20:
            signal.setitimer(signal.ITIMER_REAL, delay)
        save(*arguments)

    if (child := os.fork()) == 0:
        Parts.save = fused
        habitus.run(sys.argv[1], out=sys.argv[2], block_size=5, workers=2, report=False)
        os._exit(0)
    print(os.waitpid(child, 0)[1], flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_twenty_kills_lose_and_duplicate_nothing(tmp_path):
    sweep = {FIRST: {"low": 0, "high": 1, "count": 200}}
    habitus.Scenario(GIVEN, sweep=sweep).save(tmp_path / "mine.yaml")
    unbroken, out = habitus.run(tmp_path / "mine.yaml"), tmp_path / "run"
    words = [sys.executable, "-W", "ignore", "-c", KILLER, tmp_path / "mine.yaml", out]
    statuses = subprocess.run(
        words, cwd=Path(__file__).parent, capture_output=True, text=True, timeout=280
    ).stdout.split()
    assert list(map(int, statuses)) == [signal.SIGALRM] * 20 + [0]
    assert_same(habitus.load(out), unbroken, exact=True)
    assert json.loads((out / "run.json").read_text())["steps"] == 200 * 5 * 30


def test_dask_gives_the_same_tables_with_local_plugins_and_a_killed_worker(tmp_path):
    from distributed import Client, LocalCluster

    class Unimportable(habitus.Measure):
        def observe(self, event):
            return event.reward

    (tmp_path / "neighbour.py").write_text("def gain():\n    return 0.1\n")
    (tmp_path / "mine.py").write_text(PLUGIN.format(sign=1))
    given = scenario(
        {"use": "flat", "habit": f"{tmp_path}/mine.py:Mine"}, measures={"paid": Unimportable}
    )
    given = habitus.Scenario(
        given, sweep={"architectures.it.choice.beta": {"low": 0, "high": 9, "count": 120}}
    )
    threads, out = habitus.run(given), tmp_path / "run"
    (tmp_path / "neighbour.py").unlink()
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victim, killed_at = next(iter(client.run(os.getpid).values())), []

        def kill():
            deadline = time.monotonic() + 100
            while len(list(out.glob("parts/*.npz"))) < 10 and time.monotonic() < deadline:
                time.sleep(0.005)
            os.kill(victim, signal.SIGKILL)
            killed_at.append((out / "run.json").exists())

        threading.Thread(target=kill, daemon=True).start()
        assert_same(
            habitus.run(given, cluster=client, block_size=3, out=out, report=False),
            threads,
            exact=True,
        )
        assert killed_at == [False]
        coin = scenario(Coin())
        events = in_python(coin).events
        here, there = (
            habitus.fit(events, scenario=coin, starts=2, cluster=c).fits
            for c in (None, cluster.scheduler_address)
        )
        pd.testing.assert_frame_equal(here, there, check_exact=True)


def test_robustness_is_the_share_of_the_range():
    given = GIVEN | {
        "claims": [{"says": "left", "measure": "left", "of": {}, "is": "higher", "than": 0.75}]
    }
    card = habitus.compare({"coin": Coin()}, [given], subjects=400, robustness=16)
    assert card.cells["share"].item() == pytest.approx(0.25, abs=1 / 16)
    assert np.all(card.verdicts == "fails")


class Ordered(Coin):
    def validate(self):
        if self.latency > self.first:
            raise InputError("is too long", ["latency"])


def test_a_point_between_the_corners_is_validated_too():
    over = {FIRST: [0.3, 0.9], "architectures.it.latency": [0.1, 0.7]}
    with pytest.raises(InputError, match="is too long"):
        habitus.sweep(scenario(Ordered()), over)


class FromFiles(habitus.Task):
    folder: str = habitus.parameter("")
    number: int = habitus.parameter(0)

    def graph(self):
        amount = float((Path(self.folder) / str(self.number)).read_text())
        return nx.MultiDiGraph([("a", "a", {"action": "go", "reward": amount})])


def test_a_changed_graph_at_any_point_is_another_run(tmp_path):
    given = scenario(Coin(), FromFiles(folder=str(tmp_path)), sweep={"tasks.task.number": [0, 1]})
    for name in "01":
        (tmp_path / name).write_text("1")
    in_python(given, out=tmp_path / "out", report=False)
    (tmp_path / "1").write_text("2")
    with pytest.raises(InputError, match="holds another run"):
        in_python(given, out=tmp_path / "out", report=False)


def test_a_measure_is_mapped_where_there_is_no_claim():
    given = scenario(Coin(), measures={"left": {"use": "choice_rate", "action": "left"}})
    result = habitus.sweep(given, {FIRST: [0, 1], DWELL: [1, 2, 3]})
    assert (
        result.plot_sweep("first", "dwell").axes[0].collections[0].get_array().tolist()
        == [[0, 1]] * 3
    )
    assert list(result.plot_sweep("first").axes[0].lines[0].get_ydata()) == [0, 1]
