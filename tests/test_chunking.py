"""Figures 3 and 5 of Dezfouli & Balleine (2012), and slips of action."""

import pytest

import habitus

pytestmark = pytest.mark.xdist_group("chunking")
SUBJECTS = 20
BUTTONS = ["B0", "B1", "B2", "B3"]


def edges(**settings):
    """Give a task's transitions as {(state, action): {next state: (chance, is rewarded)}}."""
    found = {}
    for state, to, edge in habitus.build_task({"use": "srtt", **settings}).graph.edges(data=True):
        found.setdefault((state, edge["action"]), {})[to] = (edge["p"], bool(edge["outcome"]))
    return found


def test_sequential_trials_go_round_and_restart_after_an_error():
    assert edges(sequence=[1, 0], buttons=3) == {
        ("S1", "B0"): {"S1": (1, False)},
        ("S1", "B1"): {"S0": (1, True)},
        ("S1", "B2"): {"S1": (1, False)},
        ("S0", "B0"): {"S1": (1, True)},
        ("S0", "B1"): {"S1": (1, False)},
        ("S0", "B2"): {"S1": (1, False)},
    }


def test_feedback_states():
    assert edges(sequence=[0, 1], feedback_states=True) == {
        ("S0", "B0"): {"R0": (1, True)},
        ("S0", "B1"): {"error": (1, False)},
        ("S1", "B0"): {"error": (1, False)},
        ("S1", "B1"): {"R1": (1, True)},
        ("R0", "collect"): {"S1": (1, False)},
        ("R1", "collect"): {"S0": (1, False)},
        ("error", "collect"): {"S0": (1, False)},
    }


def test_random_trials_show_each_stimulus_as_often_as_the_sequence_does():
    found = edges(sequence=[0, 1, 0, 0], shuffled=True, feedback_states=True)
    assert found["R1", "collect"] == found["S1", "B0"] == {"S0": (0.75, False), "S1": (0.25, False)}


def test_a_repeated_stimulus_looks_the_same():
    task = habitus.build_task({"use": "srtt", "sequence": [0, 1, 0], "feedback_states": True})
    hidden = {state: seen for state, seen in task.graph.nodes(data="seen_as") if seen}
    assert hidden == {"S0_2": "S0", "R0_2": "R0"}


@pytest.mark.parametrize("sequence", [[], [-1], [0, 2]])
def test_every_stimulus_needs_a_button(sequence):
    with pytest.raises(habitus.InputError, match="sequence"):
        edges(sequence=sequence, buttons=2)


@pytest.fixture(scope="module")
def srtt():
    more = {f"measures.latency_{b}": {"use": "latency", "action": b, "bin": 5000} for b in BUTTONS}
    return habitus.run("srtt", subjects=SUBJECTS, set=more, workers=1)


def formed(result, group):
    """Give each subject's macros in order of first forming, named by their buttons."""
    macros = result.macros[result.macros["group"] == group].query("change == 'formed'")
    names = [" ".join(a for a in actions if a in BUTTONS) for actions in macros["actions"]]
    return macros.assign(chunk=names).drop_duplicates(["subject", "chunk"])


# The steps for the author's version are from the first author's simulator. Those for the paper's
# wording are from an independent implementation.
@pytest.mark.parametrize(
    ("group", "steps"),
    [("sequential", [9500, 10500, 19200]), ("author_sequential", [47200, 51000, 73600])],
)
def test_order_and_times_of_chunks(srtt, group, steps):
    macros = formed(srtt, group)
    times = macros[macros["chunk"].str.contains(" ")].groupby("chunk")["step"]
    usual = times.median()[times.count() > SUBJECTS / 2].sort_values()
    assert list(usual.index) == ["B0 B1", "B2 B3", "B0 B1 B2 B3"]
    assert list(usual) == pytest.approx(steps, rel=0.15)


def test_each_button_first_joins_collect(srtt):
    times = formed(srtt, "author_sequential").groupby("chunk")["step"].median()[BUTTONS]
    assert [times.min(), times.max()] == pytest.approx([21700, 28200], rel=0.15)


@pytest.mark.parametrize("group", ["random", "author_random"])
def test_no_second_button_joins_in_random_trials(srtt, group):
    assert set(formed(srtt, group)["chunk"]) <= set(BUTTONS)


@pytest.mark.parametrize(
    ("group", "latency"),
    [("sequential", 0.176), ("author_sequential", 0.177), ("random", 0.4), ("author_random", 0.4)],
)
def test_final_latency_of_a_press(srtt, group, latency):
    rows = srtt.measures[srtt.measures["group"] == group]
    rows = rows[rows["measure"].str.startswith("latency_") & (rows["bin"] >= 85000)]
    assert rows["mean"].mean() == pytest.approx(latency, abs=0.01)


def test_the_claims_of_figure_5_hold(srtt):
    assert set(srtt.claims["verdict"]) == {"holds"}


def first_state(result):
    macros = result.macros.query("state == 'S' and change == 'formed'")
    return macros.drop_duplicates(["group", "subject"])


def test_the_three_environments_of_figure_3():
    result = habitus.run("chunking_conditions", subjects=SUBJECTS)
    macros = first_state(result)
    assert list(macros["group"]) == ["same_best"] * SUBJECTS + ["nearly_best"] * SUBJECTS
    assert set(macros["actions"].map(tuple)) == {("A1", "A2")}
    assert set(result.claims["verdict"]) == {"holds"}


def test_no_sequence_forms_when_not_looking_loses_much():
    changes = {"tasks.nearly_best.transitions.4.amount": 0.5}
    result = habitus.run("chunking_conditions", subjects=SUBJECTS, set=changes)
    assert set(first_state(result)["group"]) == {"same_best"}


def test_slips_need_long_training_and_outlast_the_monkeys():
    claims = habitus.run("slips", subjects=60).claims
    assert list(claims.query("architecture == 'habit'")["verdict"]) == ["holds", "fails"]
    assert list(claims.query("architecture == 'planner'")["verdict"]) == ["holds"]
