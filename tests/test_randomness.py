"""Each subject's run follows from the seed, its group's name and its number alone."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import habitus
from habitus.contract.stream import keyed_words
from helpers import LEVER, assert_same, both_ways, in_python, scenario


def stream(a=1, b=2, c=3):
    made = habitus.Stream()
    made.a, made.b, made.c = a, b, c
    return made


def test_the_generator_is_numpys_sfc64():
    theirs = np.random.SFC64(5)
    ours = habitus.Stream()
    ours.a, ours.b, ours.c, ours.counter = theirs.state["state"]["state"].tolist()
    assert [ours.bits() for _ in range(500)] == theirs.random_raw(500).tolist()
    assert [ours.random() for _ in range(50)] == np.random.Generator(theirs).random(50).tolist()


def test_normal_draws_are_normal_into_the_tails():
    source = stream(*keyed_words(("test",), np.arange(1), 3)[0].tolist())
    draws = np.array([source.normal(1.0, 2.0) for _ in range(300_000)])
    assert stats.kstest(draws, stats.norm(1, 2).cdf).pvalue > 0.001
    beyond = int((abs(draws - 1) > 2 * 3.7).sum())
    assert stats.binomtest(beyond, len(draws), 2 * stats.norm.sf(3.7)).pvalue > 0.001


@pytest.mark.parametrize(("a", "b"), [(0.3, 2.0), (5.0, 1.0)])
def test_gamma_and_beta_draws(a, b):
    source = stream(*keyed_words(("test",), np.arange(1), 3)[0].tolist())
    gammas, betas = ([draw(a, b) for _ in range(5000)] for draw in (source.gamma, source.beta))
    assert stats.kstest(gammas, stats.gamma(a, scale=b).cdf).pvalue > 0.001
    assert stats.kstest(betas, stats.beta(a, b).cdf).pvalue > 0.001


def test_neighbouring_subjects_first_draws_are_uniform_and_unrelated():
    words = keyed_words((0, "all", "choices"), np.arange(20_000), 3).tolist()
    first = np.array([stream(*row).random() for row in words])
    assert stats.kstest(first, "uniform").pvalue > 0.001
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.025


QUICK = scenario(
    {
        "use": "hierarchical",
        "macro_rule": {"rate": 0.05},
        "choice": {"beta": {"distribution": "uniform", "low": 3, "high": 6}},
    },
    LEVER,
    subjects=7,
    phases={"train": {"steps": 900}, "test": {"trials": 150, "revalue": {"food": -1}}},
    groups={"a": ["train", "test"], "b": ["train"]},
    measures={"pressing": {"use": "choice_rate", "action": "press", "state": "S0", "bin": 50}},
    record=["planner.reward_rate", "planner.prediction_error"],
    claims=[
        {
            "says": "it",
            "of": {"group": "a", "phase": "test", "steps": [-50, None]},
            "is": "lower",
            "than": 0.9,
        }
    ],
)


@pytest.mark.xdist_group("lever")
class TestHierarchical:
    def test_python_and_compiled_agree(self):
        assert set(both_ways(QUICK, subjects=3).macros["change"]) == {"formed", "dissolved"}

    @pytest.mark.parametrize(("workers", "block_size"), [(2, 1), (2, 3), (1, 4)])
    def test_workers_and_blocks_change_no_bit(self, workers, block_size):
        other = habitus.run(QUICK, workers=workers, block_size=block_size)
        assert_same(habitus.run(QUICK, workers=1), other, exact=True)

    def test_other_subjects_and_groups_change_nothing(self):
        whole = habitus.run(QUICK).events.query("group == 'b' and subject < 2")
        part = habitus.run(QUICK | {"groups": {"b": ["train"]}, "claims": []}, subjects=2).events
        columns = ["subject", "time", "action", "planner.reward_rate"]
        pd.testing.assert_frame_equal(whole[columns].reset_index(drop=True), part[columns])

    @pytest.mark.parametrize("tick", [0.7, 60.0])
    def test_the_tick_changes_nothing(self, tick):
        last = habitus.run(QUICK).events.query("group == 'b' and step == 899")
        model = habitus.Experiment(QUICK, group="b", tick=tick)
        model.run_model()
        rates = [agent.signal("planner.reward_rate") for agent in model.agents]
        assert rates == list(last["planner.reward_rate"])


def test_flat_agrees_in_python_and_compiled():
    tree = {"use": "flat", "planner": "tree_search", "habit": "q_learning"}
    assert set(both_ways(scenario(tree, LEVER, steps=300)).events["control"]) == {"mixed"}


def test_seeds_groups_and_subjects_differ_but_architectures_share():
    given = scenario(
        groups={"a": ["only"], "b": ["only"]}, architectures={"x": "flat", "y": "flat"}
    )

    def lives(seed):
        events = in_python(given, seed=seed).events
        return events.groupby(["architecture", "group", "subject"])["action"].agg(
            lambda a: "".join(a)
        )

    first = lives(1)
    assert list(first["x"]) == list(first["y"])
    assert len({*first["x"], *lives(2)["x"]}) == 12


UNIFORM = {"distribution": "uniform", "low": 0.1, "high": 0.9}


def rates(architecture, paths, **phase):
    """Return the subjects table, and the values at these paths in each subject's second step."""
    keys = {"record": paths, "measures": {"earned": "reward_rate"}}
    phases = {"only": {"steps": 2, **phase}}
    result = in_python(scenario(architecture, "two_step", phases=phases, **keys))
    return result.subjects, result.events.query("step == 1")[paths].to_numpy().T


@pytest.mark.parametrize(
    ("preset", "name", "paths", "column"),
    [
        ("hybrid", "alpha2", ["habit.rate", "planner.rate"], "habit.rate.stages.1"),
        ("miller2019", "alpha_r", ["planner.rate", "arbiter.rate"], "planner.rate"),
    ],
)
def test_places_that_an_alias_ties_share_one_draw(preset, name, paths, column):
    subjects, (first, second) = rates({"use": preset, name: UNIFORM}, paths)
    assert list(first) == list(second) == list(subjects[column])
    assert len(set(first)) == 3
    assert list(subjects.columns[-2:]) == ["value", column]

    _, (first, second) = rates(preset, paths, set={name: UNIFORM})
    assert list(first) == list(second)
    assert len(set(first)) == 3


def test_places_that_are_not_tied_or_not_alike_draw_apart():
    paths = ["habit.rate", "planner.rate", "arbiter.rate"]
    parts = {"planner": {"rate": UNIFORM}, "arbiter": {"rate": UNIFORM | {"high": 0.9001}}}
    subjects, values = rates({"use": "miller2019", "alpha_h": UNIFORM, **parts}, paths)
    assert (values == subjects[paths].to_numpy().T).all()
    assert np.diff(np.sort(values, axis=0), axis=0).max(axis=1).min() > 0.01


def test_a_phase_draws_each_stage_apart_and_tied_places_together():
    phases = {"a": {"steps": 2}, "b": {"steps": 2, "set": {"alpha1": UNIFORM, "alpha2": UNIFORM}}}
    given = scenario("hybrid", "two_step", phases=phases, record=["habit.rate", "planner.rate"])
    first, second = (
        in_python(given).events.query(f"phase == 'b' and step == {step}") for step in (0, 1)
    )
    assert list(second["habit.rate"]) == list(second["planner.rate"])
    assert not set(first["habit.rate"]) & set(second["habit.rate"])
