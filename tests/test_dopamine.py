"""Conditioning, its three learners, stimulation and the pictures of trials."""

import functools

import numpy as np
import pytest

import habitus
from helpers import both_ways, in_python, scenario

pytestmark = pytest.mark.xdist_group("dopamine")

ERROR = "habit.prediction_error"
GAMMA = 0.98


def task(trials, **settings):
    return habitus.build_task({"use": "conditioning", "trials": trials, **settings})


def ways_out(graph, state):
    return {to: edge for _, to, edge in graph.out_edges(state, data=True)}


def condition(habit, *phases, **settings):
    """Take one subject through phases, each of them a design, a count and any other keys."""
    tasks = {
        f"p{n}": {"use": "conditioning", "trials": phase[0], "order": "listed", **settings}
        for n, phase in enumerate(phases)
    }
    plan = {
        f"p{n}": {"task": f"p{n}", "trials": count, **dict(*more)}
        for n, (_, count, *more) in enumerate(phases)
    }
    return in_python(
        {
            "subjects": 1,
            "tasks": tasks,
            "architectures": {"it": {"use": "flat", "habit": habit}},
            "phases": plan,
            "record": [ERROR, "habit.prediction"],
        }
    )


def signal(result, state, name=ERROR):
    return result.events.loc[result.events["state"] == state, name].tolist()


@functools.cache
def bundled(name):
    subjects = 30 if name in ("dopamine_tuning", "revised_odds") else 20
    return habitus.run(name, subjects=subjects, architectures=["cue_td"], workers=1, events=2)


def settled(result, measure, group):
    """Return a measure's mean over its last five bins."""
    rows = result.measures.query("measure == @measure and group == @group")
    return rows[rows["bin"].isin(sorted(rows["bin"].unique())[-5:])]["mean"].mean()


def test_a_trial_has_the_documented_states():
    expected = ["ITI", "ITI.1", "before AX", "AX", "AX.1", "AX+", "after AX", "after AX.1"]
    built = task("AX+", interval=3, after=2)
    assert built.states == expected
    cues = [built.graph.nodes[state]["cues"] for state in expected]
    assert cues == [[]] * 3 + [["A", "X"]] * 3 + [[]] * 2


def test_counts_chances_amounts_and_identities():
    shocks = {"cues": "Tone", "p": "0.25", "outcome": "shock", "amount": "2", "count": "4"}
    graph = task(["3A+, B-", shocks]).graph
    starts = {to: edge["p"] for to, edge in ways_out(graph, "ITI").items()}
    assert starts == {"before A": 3 / 8, "before B": 1 / 8, "before Tone": 4 / 8}
    assert ways_out(graph, "Tone.1")["Tone+"]["p"] == 0.25
    due = ("A+", "B-", "Tone+", "Tone-")
    outcomes = [ways_out(graph, state)[f"after {state[:-1]}"]["outcome"] for state in due]
    assert outcomes == [{"food": 1}, {}, {"shock": 2}, {}]


def test_what_is_seen_gives_nothing_away():
    nodes = task("A+, A-, A?, B>A+, XA+, +").graph.nodes
    assert {nodes[state]["seen_as"] for state in ("A+", "A-", "A-?", "B>A+")} == {"A.2"}
    assert {nodes[state]["seen_as"] for state in ("before A", "before B", "none+")} == {"ITI"}
    assert nodes["XA"]["seen_as"] == "AX"


def test_shuffled_trials_keep_their_counts_in_every_block():
    design = {"use": "conditioning", "trials": "2A+, A-, 3B-", "order": "shuffled"}
    events = both_ways(scenario(task=design, phases={"only": {"trials": 60}})).events
    kinds = events["state"][events["state"].isin(["A+", "A-", "B+", "B-"])]
    blocks = kinds.to_numpy().reshape(30, 6).tolist()
    assert all(sorted(block) == ["A+", "A+", "A-", "B-", "B-", "B-"] for block in blocks)
    assert len(set(map(tuple, blocks))) > 15  # of 60 orders; 30 draws give 24 on average


def test_listed_trials_cycle_in_order():
    states = condition("state_td", ("2A+, B-", 6)).events["state"]
    assert states[states.isin(["A", "A#2", "B"])].tolist() == ["A", "A#2", "B"] * 2


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        ("A", "cannot read the trial 'A'"),
        ("a+", "begin with a capital"),
        ("A+ B-", "cannot read"),
        ("A+,", "cannot read"),
        ("A>+", "cannot read"),
        (None, "cannot read"),
        ("AA+", "same cue twice"),
        ("0A+", "count should be greater"),
        ([], "no trials"),
        (["A+", {"cues": "B", "p": 2}], "trials.1: a trial's p should be less"),
        ([{"cue": "B"}], "unknown key 'cue'"),
        (["B>A+", {"cues": "B>A", "gap": 5}], "same gap"),
    ],
)
def test_bad_notation_is_explained(trials, message):
    with pytest.raises(habitus.InputError, match=message):
        task(trials)


@pytest.mark.parametrize("delay", [1, 3])
def test_rescorla_wagner_by_hand(delay):
    # A goes to 1/2 and 3/4. AX then shares an error of 1/4, and X- halves X's 1/8.
    habit = {"use": "rescorla_wagner", "rate": 0.5}
    phases = ("A+", 2), ("AX+", 1), ("X?", 2), ("X-", 2), ("A?", 1)
    result = condition(habit, *phases, delay=delay)
    assert signal(result, "A", "habit.prediction") == [0, 1 / 2, 7 / 8]
    assert signal(result, "AX" if delay == 1 else "AX+") == [1 / 4]
    assert signal(result, "X", "habit.prediction") == [1 / 8, 1 / 8, 1 / 8, 1 / 16]


@pytest.mark.parametrize("learner", ["state_td", "cue_td"])
def test_converged_errors_have_their_closed_forms(learner):
    result = condition({"use": learner, "rate": 0.5, "discount": 0.9}, ("A+", 60), ("A?", 2))
    assert signal(result, "before A")[-1] == pytest.approx(0.9**3)
    assert signal(result, "A+")[-1] == pytest.approx(0, abs=1e-9)
    assert signal(result, "A-?") == pytest.approx([-1, -1])


def test_the_trace_by_hand():
    # The first reward changes the weight of j steps before by 0.5 (0.8 x 0.5)^j.
    habit = {"use": "cue_td", "rate": 0.5, "discount": 0.8, "trace_decay": 0.5}
    result = condition(habit, ("A+", 2))
    second = [signal(result, state, "habit.prediction")[1] for state in ("A", "A.1", "A+")]
    assert second == pytest.approx([0.08, 0.2, 0.5])


def test_a_trained_cue_blocks_an_added_one():
    habit = {"use": "cue_td", "rate": 0.5, "discount": 1}
    for first, expected in (("A+", 0), ("B+", 0.5)):
        result = condition(habit, (first, 50), ("AX+", 10), ("X?", 1))
        assert signal(result, "X", "habit.prediction") == pytest.approx([expected], abs=1e-6)


@pytest.mark.parametrize("learner", ["state_td", "cue_td", "rescorla_wagner"])
@pytest.mark.parametrize(
    ("change", "errors"),
    [
        ({"add": 1}, [2, 1, 0.5]),
        ({"scale": 0.5}, [0.5, 0.375, 0.28125]),
        ({"scale": 0.5, "add": 1}, [1.5, 1.125, 0.84375]),
        ({"least": 0.4}, [1, 0.5, 0.4]),
        ({"add": -2}, [-1, -0.5, -0.25]),
        ({"add": -2, "keep_sign": True}, [0, 0, 0]),
        ({"add": -0.5, "keep_sign": True}, [0.5, 0.25, 0.125]),
    ],
)
def test_stimulation_by_hand(learner, change, errors):
    # Unchanged, the error is 1 - V, and V gains half of what stimulation leaves of it.
    phase = ("A+, B-", 6, {"stimulation": [{**change, "outcome": "food"}]})
    result = condition({"use": learner, "rate": 0.5}, phase, delay=1)
    assert signal(result, "A") == pytest.approx(errors)
    assert signal(result, "B") == [0, 0, 0]


@pytest.mark.parametrize(
    "name",
    ["dopamine_transfer", "dopamine_omission", "dopamine_tuning", "earlier_cue", "revised_odds"],
)
def test_the_claims_hold(name):
    assert set(bundled(name).claims["verdict"]) == {"holds"}


def test_a_rewards_weight_in_the_error_fades_by_one_less_the_rate():
    result = habitus.run("recent_rewards", subjects=30, architectures=["recent"])
    means = result.subjects.groupby("measure", observed=True)["value"].mean()
    for lag in (1, 4, 10):
        weight = means[f"unpaid_{lag}"] - means[f"paid_{lag}"]
        assert weight == pytest.approx(0.3 * 0.7 ** (lag - 1), abs=0.012)


def test_only_an_error_in_action_values_depends_on_the_action():
    differences = habitus.run("chosen_action", subjects=20).claims["difference"]
    assert differences.tolist() == pytest.approx([0.75 - 0.25, 0], abs=0.04)


@pytest.mark.parametrize("percent", [25, 50, 75])
def test_errors_with_a_chance_of_reward(percent):
    result, p = bundled("dopamine_tuning"), percent / 100
    assert settled(result, f"p{percent}", "chance") == pytest.approx(p * GAMMA**10, abs=0.03)
    assert settled(result, f"paid_p{percent}", "chance") == pytest.approx(1 - p, abs=0.03)
    late = result.events.query(f"state == 'P{percent}-' and trial > 300")
    assert late[ERROR].mean() == pytest.approx(-p, abs=0.05)


def test_revised_odds_have_their_closed_forms():
    errors = [settled(bundled("revised_odds"), name, "revised") for name in ("at_a", "at_b")]
    assert errors == pytest.approx([0.75 * GAMMA**5, -0.25 * GAMMA**5], abs=0.02)


def spikes(first, heights):
    """Return a trial's 25 errors, given those that are not 0."""
    return [heights.get(beat, 0) for beat in range(first, first + 25)]


@pytest.mark.parametrize(("align", "cue"), [(None, 5), ("A", 0), ("food", -10)])
def test_the_aligned_picture(align, cue):
    ax = bundled("dopamine_omission").plot_trials(ERROR, align=align, shown=False).axes[0]
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    lines = dict(zip(labels, ax.lines, strict=False))
    expected = {"first trial": {cue + 10: 1}, "end of paired": {cue: GAMMA**10}}
    if align == "food":
        assert "end of omitted" not in lines
    else:
        expected["end of omitted"] = {cue: GAMMA**10, cue + 10: -1}
    for label, heights in expected.items():
        assert list(lines[label].get_xdata()) == list(range(cue - 5, cue + 20))
        assert list(lines[label].get_ydata()) == pytest.approx(spikes(cue - 5, heights), abs=1e-3)


def test_the_heat_map():
    def cells(**options):
        figure = bundled("dopamine_omission").plot_trials(
            ERROR, heat_map=True, shown=False, **options
        )
        return np.ma.filled(figure.axes[0].collections[0].get_array(), np.nan)

    grid = cells()
    assert grid.shape == (380, 25)
    assert grid[:300, 15] == pytest.approx(0.9 ** np.arange(300), abs=1e-6)
    assert grid[300] == pytest.approx(spikes(0, {5: GAMMA**10, 15: -1}), abs=1e-3)
    assert np.isnan(cells(align="food")).all(axis=1).nonzero()[0].tolist() == [*range(300, 320)]
