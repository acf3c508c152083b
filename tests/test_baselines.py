"""Actor-critic, Dyna-Q and the successor representation, against closed forms."""

import numpy as np
import pytest

import habitus
from helpers import LEVER, edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("baselines")
CHAIN = {
    "episodic": True,
    "transitions": [edge("A", "go", "B"), edge("B", "go", "A", outcome="food", ends_trial=True)],
}


def learner(valuer, task, steps, **keys):
    given = scenario({"use": "flat", "habit": valuer}, task, steps, subjects=1, **keys)
    life = in_python(given).life()
    return life.after(len(life.events)).controller.habit


def test_actor_by_hand():
    actor = learner({"use": "actor", "rate": 0.2, "critic_rate": 0.5, "discount": 0.8}, CHAIN, 4)
    # The errors are 0, 1, 0.8 x 0.5 and 1 - 0.5.
    assert actor.critic == pytest.approx([0.2, 0.75])
    assert actor.preference[:, 0] == pytest.approx([0.08, 0.3])


def test_dyna_without_replay_is_q_learning():
    dyna = learner({"use": "dyna_q", "replays": 0}, LEVER, 200)
    plain = learner("q_learning", LEVER, 200)
    assert plain.q.max() > 0.5
    np.testing.assert_array_equal(dyna.q, plain.q)


def test_each_replay_is_one_more_update():
    task = {"episodic": True, "transitions": [edge("A", "go", "A", outcome="x", ends_trial=True)]}
    dyna = learner({"use": "dyna_q", "replays": 3, "rate": 0.1}, task, 2)
    assert dyna.q[0, 0] == pytest.approx(1 - 0.9**8)


def test_replay_draws_successors_as_often_as_they_were_seen():
    task = CHAIN | {"transitions": [edge("A", "go", "B", p=0.25), *CHAIN["transitions"][1:]]}
    task["transitions"].append(edge("A", "go", "A", p=0.75, ends_trial=True))
    dyna = learner({"use": "dyna_q", "replays": 20, "rate": 0.005, "discount": 0.8}, task, 500)
    assert dyna.q[:, 0] == pytest.approx([0.25 * 0.8, 1], abs=0.05)


@pytest.mark.parametrize(("learning", "expected"), [(False, [0.9, 1]), (True, [-0.9, -1])])
def test_a_devaluation_needs_replay(learning, expected):
    phases = {
        "train": {"task": "chain", "trials": 3},
        "rest": {"task": "cage", "steps": 5, "revalue": {"food": -1}, "learning": learning},
    }
    tasks = {"chain": CHAIN, "cage": {"transitions": [edge("C", "go", "C")]}}
    valuer = {"use": "dyna_q", "replays": 20, "rate": 1, "discount": 0.9}
    dyna = learner(valuer, None, 0, tasks=tasks, phases=phases)
    assert dyna.q[:2, 0] == pytest.approx(expected)


def test_successor_by_hand():
    valuer = {"use": "successor_representation", "rate": 0.5, "reward_learning": 0.2}
    successor = learner(valuer | {"discount": 0.8}, CHAIN, 4)
    assert successor.occupancy == pytest.approx(np.array([[1, 0.6], [0, 1]]))
    assert successor.worth(0) == pytest.approx(0.6 * 0.36)
    assert [successor.value(state, 0) for state in (0, 1)] == pytest.approx([0.8 * 0.36, 0.36])


def test_occupancy_tends_to_the_inverse():
    moves = np.array([[0.2, 0.8, 0], [0, 0.5, 0.5], [0.7, 0, 0.3]])
    task = habitus.task_from_arrays(moves[:, None, :], [[0], [0], [1]])
    valuer = {"use": "successor_representation", "rate": 0.01, "discount": 0.6}
    successor = learner(valuer, task, 4000)
    inverse = np.linalg.inv(np.eye(3) - 0.6 * moves)
    assert successor.occupancy == pytest.approx(inverse, abs=0.1)
    assert [successor.value(s, 0) for s in range(3)] == pytest.approx(inverse[:, 2], abs=0.1)


@pytest.mark.parametrize("name", ["actor", "dyna_q", "successor_representation"])
def test_a_probe_teaches_nothing(name):
    valuer = learner(name, CHAIN, 0, phases={"probe": {"steps": 6, "learning": False}})
    assert valuer.value(0, 0) == valuer.value(1, 0) == 0


def test_the_claims():
    claims = habitus.run("baselines", architectures=["dyna", "no_replay", "successor"]).claims
    assert len(claims) == 9
    assert set(claims["verdict"]) == {"holds"}
