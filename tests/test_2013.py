"""The two models of Dezfouli & Balleine (2013), against their equations written out again."""

import numpy as np
import pytest
from scipy.special import softmax

import habitus
from helpers import BANDIT, LEVER, edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("2013")
MOVES = np.array([[0.7, 0.3], [0.3, 0.7]])
TRIALS = 15


def lived(architecture, task="two_step_2013", steps=2 * TRIALS, **keys):
    return in_python(scenario(architecture, task, steps, subjects=1, **keys)).life()


def trials(life):
    for step in range(0, len(life.events), 2):
        first, second = life.events.iloc[step], life.events.iloc[step + 1]
        a, s, b = (int(name[1]) - 1 for name in (first.action, second.state, second.action))
        yield step, a, s, b, second.reward


def chances(life, step):
    return life.explain(step).actions["probability"].to_numpy()


def test_the_hierarchical_equations():
    beta, eta1, eta2, k1, k2, w = 5.8, 0.89, 0.29, 1.66, 0.3, 0.46
    life = lived("dezfouli2013")
    u, pairs = np.full((2, 2), 0.5), np.full((2, 2), 0.5)
    last_key, last_pair = np.zeros(2), np.zeros((2, 2))
    for step, a, s, b, r in trials(life):
        alone = beta * w * MOVES @ u.max(1) + k1 * last_key
        pi = softmax(np.column_stack([beta * (1 - w) * pairs + k2 * last_pair, alone]))
        assert chances(life, step) == pytest.approx(pi.sum(1), abs=1e-12)
        second = (pi[a, 2] * softmax(beta * w * u[s]) + pi[a, :2]) / pi[a].sum()
        assert chances(life, step + 1) == pytest.approx(second, abs=1e-12)
        event = life.events.iloc[step + 1]
        assert event.latency == pytest.approx(min(0.1 * (pi[a, 2] + pi[a, b]) / pi[a, b], 2))
        assert life.deciding(step + 1).choice.habit == pytest.approx(pi[a, :2].sum() / pi[a].sum())
        u[s, b] += eta1 * (r - u[s, b])
        pairs[a, b] += eta2 * (r - pairs[a, b])
        last_key, last_pair = np.eye(2)[a], np.outer(np.eye(2)[a], np.eye(2)[b])


def test_the_flat_equations():
    beta, eta, k, w, lam = 2.33, 0.84, 0.94, 0.59, 0.93
    life = lived("dezfouli2013_flat")
    u, cached, last_key, greedy = np.full((2, 2), 0.5), np.full(2, 0.5), np.zeros(2), []
    for step, a, s, b, r in trials(life):
        first = softmax(beta * (w * MOVES @ u.max(1) + (1 - w) * cached) + k * last_key)
        assert chances(life, step) == pytest.approx(first, abs=1e-12)
        assert chances(life, step + 1) == pytest.approx(softmax(beta * u[s]), abs=1e-12)
        greedy.append(u[s, b] == u[s].max())
        cached[a] += eta * (u[s].max() - cached[a]) + eta * lam * (r - u[s, b]) * greedy[-1]
        u[s, b] += eta * (r - u[s, b])
        last_key = np.eye(2)[a]
    assert 0 < sum(greedy) < TRIALS


def test_the_planner_stands_in_for_a_key_that_is_missing():
    ends = [edge(s, key, "A", ends_trial=True) for s, key in ("Bx", "By", "Cy", "Cz")]
    task = {"transitions": [edge("A", "x", "B", p=0.5), edge("A", "x", "C", p=0.5), *ends]}
    life = lived({"use": "dezfouli2013", "beta": 0, "k1": 0, "k2": 0}, task, 10)
    # Four options are equally likely, and two are sequences that can go on.
    assert [life.deciding(step).choice.habit for step in range(1, 10, 2)] == pytest.approx(
        [0.5] * 5
    )


@pytest.mark.parametrize(("outcome", "changes"), [("inside", False), ("end", True)])
def test_a_sequence_follows_only_the_utility_at_its_end(outcome, changes):
    edges = [edge("A", "x", "B", outcome="inside"), edge("A", "y", "C")]
    edges += [edge("B", "x", "A", outcome="end", ends_trial=True)]
    edges += [edge("C", "x", "A", ends_trial=True)]
    phases = {"train": {"steps": 10}, "test": {"steps": 2, "revalue": {outcome: -1}}}
    sequences_only = {"use": "dezfouli2013", "w": 0, "k1": 0, "k2": 0}
    life = lived(sequences_only, {"transitions": edges}, phases=phases)
    valued = lived(sequences_only, {"transitions": edges}, 12)
    drop = chances(valued, 10)[0] - life.explain(0, "test").actions["probability"].iloc[0]
    assert drop > 0.3 if changes else drop == pytest.approx(0)


@pytest.mark.parametrize("task", [BANDIT, LEVER])
def test_it_needs_trials_of_two_steps(task):
    with pytest.raises(habitus.InputError, match="exactly two steps"):
        lived("dezfouli2013", task)


CHECKED = {
    "hierarchical": [0.82, 0.74, 0.65, 0.74, 0.59, 0.53, 0.54, 0.53],
    "flat": [0.83, 0.76, 0.66, 0.74, 0.50, 0.50, 0.50, 0.50],
}
MEASURES = [
    f"{reward}_{kind}"
    for kinds in (("common", "rare"), ("repeated", "switched"))
    for reward in ("rewarded", "unrewarded")
    for kind in kinds
]


@pytest.fixture(scope="module")
def result():
    return habitus.run("two_step_2013")


@pytest.mark.parametrize("name", CHECKED)
def test_stay_probabilities(result, name):
    means = result.measures.query("architecture == @name").set_index("measure")["mean"]
    assert list(means[MEASURES]) == pytest.approx(CHECKED[name], abs=0.03)


def test_the_claims(result):
    as_in_people = result.claims["claim"].str.startswith("As in people")
    assert set(result.claims["verdict"][~as_in_people]) == {"holds"}
    assert list(result.claims["verdict"][as_in_people]) == ["fails"]
