"""The 2012 model against a plain statement of its equations, and against sums done by hand."""

import random
from collections import defaultdict

import numpy as np
import pytest

import habitus
from habitus_plugins.choice_rules.softmax import Softmax
from oracle_2012 import Oracle

COST_RATE = 0.05  # fifty times the paper's, so that macros come and go in hundreds of steps
NO_MACROS_YET = {"macro_rule.rate": 0.0}


def task(*rows, **settings):
    """Rows are from, action, to and optionally outcome and p."""
    keys = ("from", "action", "to", "outcome", "p")
    return {"transitions": [dict(zip(keys, row, strict=False)) for row in rows], **settings}


def run(tasks, phases, architecture, record=(), seed=1):
    scenario = {
        "seed": seed,
        "outcomes": {"food": 1.0, "water": 0.5},
        "tasks": tasks,
        "architectures": {"model": architecture},
        "phases": {f"phase{number}": phase for number, phase in enumerate(phases)},
        "record": list(record),
    }
    return habitus.run(scenario, subjects=1, events="all", engine="python")


def compare(tasks, phases, depth=3, seed=1):
    """Check every step of one subject, and return the changes to its macros."""
    edges = [edge for graph in tasks.values() for edge in graph["transitions"]]
    actions = list(dict.fromkeys(edge["action"] for edge in edges))
    assert actions == sorted(actions), "the oracle takes actions in alphabetical order"
    model = {"use": "hierarchical", "planner": {"depth": depth}, "macro_rule": {"rate": COST_RATE}}
    record = ["planner.reward_rate", "planner.prediction_error", *(f"values[{a}]" for a in actions)]
    result = run(tasks, phases, model, record, seed)
    reported = defaultdict(list)
    for row in result.macros.itertuples():
        reported[row.phase, row.step].append((row.change, row.state, tuple(row.actions)))

    oracle, utilities, history = Oracle(depth, COST_RATE), {"food": 1.0, "water": 0.5}, []
    for number, phase in enumerate(phases):
        graph, available = tasks[phase["task"]], defaultdict(set)
        for edge in graph["transitions"]:
            available[edge["from"]].add(edge["action"])
        dwell = {s: graph.get("states", {}).get(s, {}).get("dwell", 1.0) for s in available}
        utilities |= phase.get("revalue", {})
        oracle.depth = phase.get("set", {}).get("planner.depth", depth)
        oracle.cost_rate = phase.get("set", {}).get("macro_rule.rate", COST_RATE)
        oracle.enter_phase(utilities, {s: sorted(a) for s, a in available.items()}, dwell)
        events = result.events[result.events.phase == f"phase{number}"].to_dict("records")
        assert len(events) == phase["steps"]
        for event in events:
            amounts = {event["outcome"]: event["amount"]} if event["amount"] else {}
            latency, values, changes = oracle.step(
                event["state"], event["action"], amounts, event["next_state"]
            )
            expected = {
                "latency": latency,
                "planner.reward_rate": oracle.reward_rate,
                "planner.prediction_error": oracle.error,
                **{f"values[{action}]": value for action, value in values.items()},
            }
            where = event["phase"], event["step"]
            for name, value in expected.items():
                assert abs(event[name] - value) <= 1e-9, (where, name, event[name], value)
            assert reported[where] == changes, where
            history += [(number, *change) for change in changes]
    return history


def macros(history, change, phase=None):
    return [
        actions
        for number, kind, _, actions in history
        if kind == change and phase in (None, number)
    ]


LEVER = {
    "training": task(
        ("S0", "enter", "S2"),
        ("S0", "press", "S1"),
        ("S1", "enter", "S0", "food"),
        ("S1", "press", "S1"),
        ("S2", "enter", "S2"),
        ("S2", "press", "S1"),
    ),
    "omission": task(
        ("S0", "enter", "S0", "food"),
        ("S0", "press", "S1"),
        ("S1", "enter", "S0", "food"),
        ("S1", "press", "S1"),
        states={"S1": {"dwell": 6.0}},
    ),
}


@pytest.mark.parametrize(
    "test",
    [{"task": "training", "revalue": {"food": -1.0}, "extinction": True}, {"task": "omission"}],
    ids=["devaluation", "omission"],
)
def test_lever(test):
    phases = [
        {"task": "training", "steps": 900, "set": NO_MACROS_YET},
        {"task": "training", "steps": 300},
        {**test, "steps": 700},
    ]
    history = compare(LEVER, phases)
    assert macros(history, "formed", phase=1)
    assert macros(history, "dissolved", phase=2)


def test_serial_reaction_time():
    rows = [
        (f"S{i}", f"B{j}", f"S{(i + 1) % 4}", "food") if i == j else (f"S{i}", f"B{j}", "S0")
        for i in range(4)
        for j in range(4)
    ]
    phases = [
        {"task": "buttons", "steps": 1200, "set": {**NO_MACROS_YET, "choice.beta": 1}},
        {"task": "buttons", "steps": 600},
        {"task": "buttons", "steps": 1000, "extinction": True},
    ]
    history = compare({"buttons": task(*rows)}, phases)
    assert max(map(len, macros(history, "formed"))) == 4
    assert {2, 4} <= set(map(len, macros(history, "dissolved")))


def random_tasks(seed):
    """A ring of 12 states with random side roads; then the same, less one action in 3 states."""
    rng, rows = random.Random(seed), []
    for i in range(12):
        actions = "abc" if i == 0 else rng.sample("abc", rng.choice([1, 2, 2]))
        for position, action in enumerate(actions):
            ends = [(i + 1) % 12 if position == 0 else rng.randrange(12), rng.randrange(12)]
            chances = [0.75, 0.25] if ends[0] != ends[1] and rng.random() < 0.4 else [1.0]
            for end, p in zip(ends, chances, strict=False):
                rows.append((f"S{i}", action, f"S{end}", rng.choice(["food", "water", None]), p))
    states = {f"S{i}": {"dwell": rng.choice([0.5, 1.0, 1.5])} for i in range(12)}
    offers = {s: sorted({row[1] for row in rows if row[0] == s}) for s in states}
    choices = [s for s in states if len(offers[s]) > 1]
    removed = {(s, rng.choice(offers[s])) for s in rng.sample(choices, 3)}
    return {
        "whole": task(*rows, states=states),
        "cut": task(*(row for row in rows if row[:2] not in removed), states=states),
    }


def random_phases(depth):
    return [
        {"task": "whole", "steps": 900},
        {"task": "cut", "steps": 300, "revalue": {"water": 1.5}},
        {"task": "whole", "steps": 100, "set": {"planner.depth": (depth + 2) % 5}},
        {"task": "whole", "steps": 300, "revalue": {"food": -2.0, "water": -1.0}},
    ]


@pytest.mark.parametrize(("depth", "seed"), [(0, 10), (1, 21), (2, 17), (3, 3), (4, 29)])
def test_random_graph(depth, seed):
    history = compare(random_tasks(seed), random_phases(depth), depth, seed)
    assert max(map(len, macros(history, "formed"))) >= 3
    assert macros(history, "dissolved")


def test_a_macro_breaks_off_at_a_missing_action_and_forms_again():
    ring = [("S0", "a", "S1"), ("S1", "b", "S2", "water")]
    tasks = {
        "whole": task(*ring, ("S2", "c", "S0", "food")),
        "cut": task(*ring, ("S2", "d", "S0", "food")),
    }
    phases = [{"task": name, "steps": 400} for name in ("whole", "cut", "whole", "cut")]
    history = compare(tasks, phases)
    assert (2, "dissolved", "S0", ("a", "b", "d")) in history
    assert (3, "formed", "S0", ("a", "b", "d")) in history


def test_a_macro_of_an_action_that_sometimes_stays_put():
    """Its second part may start in the macro's own state, with the very action that it replaces."""
    graph = task(
        ("S0", "a", "S0", None, 0.3),
        ("S0", "a", "S1", None, 0.7),
        ("S1", "a", "S2", "water"),
        ("S2", "a", "S0", "food"),
    )
    history = compare({"slippery": graph}, [{"task": "slippery", "steps": 300}])
    assert (0, "formed", "S0", ("a", "a")) in history


def test_a_lapse_does_not_become_part_of_a_longer_macro():
    """Only `a` is ever chosen, since `b` pays nothing; so no macro should hold a `b`."""
    rows = [
        (f"S{i}", action, f"S{(i + 1) % 6}", outcome)
        for i in range(6)
        for action, outcome in [("a", "food"), ("b", "water")]
    ]
    model = {
        "use": "hierarchical",
        "executor": {"lapse": 0.8},
        "macro_rule": {"rate": COST_RATE},
        "choice": {"beta": 1000},
    }
    phases = [
        {"steps": 300, "revalue": {"water": 0.0}, "set": {**NO_MACROS_YET, "choice.beta": 0}},
        {"steps": 1000},
    ]
    formed = run({"ring": task(*rows)}, phases, model).macros.actions
    assert max(map(len, formed)) >= 4
    assert {action for actions in formed for action in actions} == {"a"}


LOOP = {"loop": task(("S0", "go", "S1", "food"), ("S1", "go", "S0"))}


def test_q_learning_by_hand():
    model = {"use": "flat", "habit": {"use": "q_learning", "rate": 0.5, "discount": 0.9}}
    events = run(LOOP, [{"steps": 3}], model, ["habit.q[S0, go]", "habit.q[S1, go]"]).events
    # 0.5 x 1; then 0.5 x 0.9 x 0.5; then 0.5 + 0.5 x (1 + 0.9 x 0.225 - 0.5).
    assert list(events["habit.q[S0, go]"]) == pytest.approx([0.5, 0.5, 0.85125], abs=1e-12)
    assert list(events["habit.q[S1, go]"]) == pytest.approx([0.0, 0.225, 0.225], abs=1e-12)


@pytest.mark.parametrize("offset", [0.0, 1000.0])
def test_softmax_by_hand(offset):
    space = habitus.Space(states=1, actions=3, outcomes=0, cues=0, successors=1, transitions=3)
    choice = habitus.Choice(space)
    choice.available[:] = True, True, False
    Softmax(beta=4).weigh(np.array([0.5, 0.25, 9.0]) + offset, choice)
    # e^2 / (e^2 + e^1) = 0.7310586
    assert choice.weight / choice.weight.sum() == pytest.approx([0.7310586, 0.2689414, 0], abs=1e-7)


def test_prediction_error_and_reward_rate_by_hand():
    record = ["planner.prediction_error", "planner.reward_rate"]
    events = run(LOOP, [{"steps": 2}], "hierarchical", record).events
    # Step 1: every value is 0, so delta = 1 (eq 7) and Rbar = 0.002 x 1 / 1.4 = 1/700 (eq 14).
    # Step 2: time costs 1.4 / 700 = 0.002. S1's action is untried, so V(S1) is its cached 0,
    # and V(S0) = 0.05 - 0.002 + 0 = 0.048. So delta = 0 - 0.002 + 0.048 - 0 = 0.046,
    # and Rbar = 1/700 + 0.002 x (0.048 / 1.4 - 1/700) = 1.046 / 700.
    assert list(events[record[0]]) == pytest.approx([1.0, 0.046], abs=1e-12)
    assert list(events[record[1]]) == pytest.approx([1 / 700, 1.046 / 700], abs=1e-12)
