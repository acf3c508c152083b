"""Policy compression, and sequences under either control, against their equations written again."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

import habitus
from habitus_plugins import Lai2025
from helpers import LEVER, edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("chunks")
MOVES = np.array([[0.8, 0.2], [0.2, 0.8]])


def events_of(architecture, task, steps, **keys):
    return in_python(scenario(architecture, task, steps, subjects=1, **keys)).events


def numbers(names):
    return [int(name[1:]) - 1 for name in names]


def scored(events, architecture, task, **options):
    given = scenario(architecture, task, len(events), subjects=1)
    is_lai = architecture["use"] == "lai2025"
    free = (
        "c beta0 alpha_theta alpha_v alpha_beta b1 b2 latency spread"
        if is_lai
        else "alpha beta1 beta2 k lam w ws"
    )
    fixed = dict.fromkeys(free.split())
    fit = habitus.fit(events, scenario=given, fix=fixed, engine="python", **options)
    return fit.fits["log_likelihood"].item()


SEEDED = {"seeded_after": "S2", "seeded_action": "B1", "seeding": 2}


@pytest.mark.parametrize("variant", [{"conditional": False}, {}, SEEDED | {"beta0": 9.9}])
def test_policy_compression_scores_choices_and_latencies_by_its_equations(variant):
    rates = {"alpha_v": 0.2, "alpha_beta": 0.3, "default_rate": 0.1, "cost_rate": 0.4}
    model = {"use": "lai2025"} | rates | variant
    events = events_of(model, "bound_pair", 30)
    theta, v, q, e, last = np.zeros((4, 4)), np.zeros(4), np.ones((4, 4)), 0, None
    beta, is_flat, total = variant.get("beta0", 3.74), "conditional" in variant, 0
    if "seeding" in variant:
        q[:, 0] = [0.5, 2, 0.5, 0.5]
    q /= q.sum(1, keepdims=True)
    for s, a, time in zip(
        numbers(events.state), numbers(events.action), events.latency, strict=True
    ):
        row = q[0 if is_flat or last is None else last]
        pi = softmax(beta * theta[s] + np.log(row))
        c = np.log(pi[a] / row[a])
        median = 0.25 + 0.196 * abs(c) + 0.264 * stats.entropy(pi, base=2)
        total += np.log(pi[a]) + stats.lognorm.logpdf(time, 0.25, scale=median)
        d = beta * (s == a) - c - v[s]
        theta[s] += 0.033 * d * beta * (np.eye(4)[a] - pi)
        v[s] += 0.2 * d
        e += 0.4 * (c - e)
        beta, e = np.clip(beta + 0.3 * (0.29 - e), 0, 10), max(e, 0)
        if is_flat or last is not None:
            row += 0.1 * (pi - row)
        last = s
    assert scored(events, model, "bound_pair") == pytest.approx(total)


def test_a_forced_action_costs_nothing_and_leaves_the_default_alone():
    edges = [edge("A", "x", "B"), edge("A", "y", "B"), edge("B", "z", "A", outcome="food")]
    record = ["complexity", "default[0, 2]"]
    model = Lai2025(conditional=False, spread=0.001)
    events = events_of(model, {"transitions": edges}, 2, record=record)
    assert list(events.latency) == pytest.approx([0.25 + 0.264, 0.25], rel=0.005)
    np.testing.assert_allclose(events[record], [[0, 1 / 3]] * 2, atol=1e-12)


def test_a_default_that_dies_out_does_not_stop_the_run():
    task = {"transitions": [edge("A", "x", "A", outcome="food"), edge("A", "y", "A")]}
    model = {"use": "lai2025", "default_rate": 1, "alpha_theta": 0.99, "beta0": 10}
    events = events_of(model, task, 60, record=["default[0, 1]"])
    assert 0 < events["default[0, 1]"].iloc[-1] < 1e-90


def test_seeding_needs_a_chunk():
    with pytest.raises(habitus.InputError, match="seeding needs"):
        events_of({"use": "lai2025", "seeding": 2}, "bound_pair", 1)


@pytest.mark.parametrize(
    ("model", "task", "signal"),
    [
        ("lai2025", "bound_pair", "preference[S2, B1]"),
        ("morris2019", "two_step_2019", "cached[0, 0, 2]"),
    ],
)
@pytest.mark.parametrize("how", [{"learning": False}, {"stimulation": {"scale": 0}}])
def test_a_probe_or_a_blockade_stops_learning(model, task, signal, how):
    phases = {"held": {"steps": 20} | how, "free": {"steps": 40}}
    values = events_of(model, task, 1, phases=phases, record=[signal])[signal]
    assert not values[:20].any()
    assert values[20:].any()


@pytest.mark.parametrize("bound", [False, True])
def test_the_deck(bound):
    task = {"use": "bound_pair", "stimuli": 6, "first": 5, "second": 4, "bound": bound}
    events = events_of("lai2025", task, 60)
    shown = np.array(numbers(events.state))
    assert (np.sort(shown.reshape(10, 6)) == np.arange(6)).all()
    assert len(np.unique(shown.reshape(10, 6), axis=0)) > 5
    assert list(events.after_first) == [0, *(shown[:-1] == 4)]
    assert ((shown[:-1] == 4) == (shown[1:] == 3)).all() == bound
    assert list(events.reward) == list(shown == numbers(events.action))


@pytest.mark.parametrize("variant", [{}, {"drawn": False}, {"pairs": False}])
def test_the_equations_of_keys_and_pairs(variant):
    alpha, beta1, beta2, k, lam, w, ws = 0.82, 2.0, 3.93, 0.75, 0.88, 0.41, 0.58
    model = {"use": "morris2019", "beta1": beta1} | variant
    life = in_python(scenario(model, "two_step_2019", 30, subjects=1)).life()
    u, f, last, last_key = np.zeros((2, 2)), np.zeros((2, 3)), np.zeros((2, 3)), np.zeros(2)
    total, columns = 0, set()
    for step in range(0, 30, 2):
        first, second = life.events.iloc[step], life.events.iloc[step + 1]
        a, s, b = numbers([first.action, second.state, second.action])
        m, share = np.column_stack([MOVES @ u, MOVES @ u.max(1)]), np.array([ws, ws, w])
        pi = np.exp(beta1 * (share * m + (1 - share) * f) + k * last)
        pi[:, :2] *= "pairs" not in variant
        pi /= pi.sum()
        weight = life.deciding(step).choice.weight
        assert weight / weight.sum() == pytest.approx(pi.sum(1))
        chosen = softmax(beta2 * u[s] + k * last_key)
        total += np.log(pi[a, 2] * chosen[b] + pi[a, b])
        o = b if second.latency == 0 else 2
        columns.add(o)
        if "drawn" in variant:
            assert 1 / second.latency == pytest.approx(1 + pi[a, b] / (pi[a, 2] * chosen[b]))
        else:
            expected = chosen if o == 2 else np.eye(2)[b]
            assert life.deciding(step + 1).choice.weight == pytest.approx(expected)
        d = second.reward - u[s, b]
        f[a, o] += alpha * (u[s].max() - f[a, o]) + alpha * lam * d
        u[s, b] += alpha * d
        f[a, b] += alpha * (second.reward - f[a, b]) * (o == 2)
        last, last_key = np.outer(np.eye(2)[a], np.eye(3)[o]), np.eye(2)[b]
    if variant:
        assert scored(life.events, model, "two_step_2019") == pytest.approx(total)
    else:
        assert columns == {0, 1, 2}


def test_pairs_need_trials_of_two_steps():
    with pytest.raises(habitus.InputError, match="exactly two steps"):
        events_of("morris2019", LEVER, 2)


def test_points_are_whole_and_second_key_repeats_count_the_right_trials():
    cell = {"threshold": 0.45, "rewarded": True, "common": True, "repeated": True}
    measures = {"repeat": {"use": "second_stage_stay"} | cell}
    chance = {"use": "flat", "choice": {"beta": 0}}
    result = in_python(scenario(chance, "two_step_2019", 1000, subjects=1, measures=measures))
    first, second = result.events[::2], result.events[1::2]
    a, s, b = (np.array(numbers(names)) for names in (first.action, second.state, second.action))
    points = (10 * second.reward.to_numpy() - 5).round(9)
    assert set(points) == set(range(-5, 6))
    counts = (points[:-1] >= 0) & (a == s)[:-1] & (a[1:] == a[:-1]) & (s[1:] != s[:-1])
    assert result.subjects["value"].item() == pytest.approx((b[1:] == b[:-1])[counts].mean())


# The expected figures below are from a separate simulation.
def test_time_saved_and_accuracy_gained():
    claims = habitus.run("lai_chunking", events=0, workers=1).claims
    gains = claims["difference"].to_numpy().reshape(3, 4).T  # by claim, then architecture
    saved = np.array([[2, 31, 130], [-4, 41, 159]])
    assert -1000 * gains[:2] == pytest.approx(saved, abs=12)  # 3.5 standard errors
    assert gains[2] == pytest.approx([0, 0, 0.10], abs=0.03)


def test_stays_and_repeats():
    checked = {
        "full": [0.89, 0.81, 0.59, 0.79, 0.88, 0.74, 0.72, 0.69],
        "planned_pairs": [0.86, 0.67, 0.56, 0.84, 0.89, 0.79, 0.72, 0.70],
        "cached_pairs": [0.93, 0.91, 0.70, 0.79, 0.88, 0.68, 0.74, 0.66],
        "no_pairs": [0.88, 0.77, 0.60, 0.78, 0.61, 0.60, 0.61, 0.61],
    }
    cells = [
        f"{reward}_{kind}"
        for kinds in (("common", "rare"), ("repeated", "switched"))
        for reward in ("rewarded", "unrewarded")
        for kind in kinds
    ]
    result = habitus.run("two_step_2019", events=0, workers=1)
    means = result.measures.set_index(["architecture", "measure"])["mean"]
    for name, expected in checked.items():
        assert list(means[name][cells]) == pytest.approx(expected, abs=0.03)
