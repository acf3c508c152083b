"""What must hold for any graph and any plugin tree, on seeded random examples."""

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers import both_ways, edge, in_python, scenario

STATES = 4
quickly = settings(
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


@st.composite
def graphs(draw, amounts=(0.0, 1.0, -2.0), dwells=(0.5, 1.0, 3.0)):
    """Two actions in every state, each with two results. One size, so one compile serves all."""
    transitions = []
    for state in range(STATES):
        for action in ("left", "right"):
            p = draw(st.sampled_from([0.5, 0.25, 0.875]))
            targets = draw(st.permutations(range(STATES)))[:2]
            for to, chance in zip(targets, (p, 1 - p), strict=True):
                paid = {"food": draw(st.sampled_from(amounts))}
                transitions.append(
                    edge(f"s{state}", action, f"s{to}", p=chance, outcome=paid, ends_trial=to == 0)
                )
    states = {f"s{n}": {"dwell": draw(st.sampled_from(dwells))} for n in range(STATES)}
    return {"transitions": transitions, "states": states}


def trees(beta):
    choice = st.sampled_from(
        [{"use": "softmax", "beta": beta}, {"use": "epsilon_greedy", "epsilon": 0.2}]
    )
    habit = st.sampled_from(["q_learning", "sarsa", "actor", "successor_representation"])
    flat = st.fixed_dictionaries(
        {"use": st.just("flat"), "habit": habit, "choice": choice},
        optional={"planner": st.sampled_from(["tree_search", "trial_planner"])},
    )
    hierarchical = st.fixed_dictionaries(
        {
            "use": st.just("hierarchical"),
            "macro_rule": st.sampled_from(["cost_benefit", "repetition", "never"]),
            "executor": st.sampled_from(["open_loop", "interruptible"]),
            "choice": choice,
        }
    )
    return flat | hierarchical


@settings(quickly, max_examples=5)
@given(trees(2.0), st.lists(graphs(), min_size=3, max_size=3))
def test_compiled_and_python_runs_agree(tree, several):
    for graph in several:
        both_ways(scenario(tree, graph, steps=150, subjects=2))


@quickly
@given(trees(2.0), graphs(), st.permutations(["no", "1", "NA", "крыса"]))
def test_renaming_states_changes_nothing(tree, graph, names):
    new = {f"s{n}": name for n, name in enumerate(names)}
    renamed = {
        "transitions": [
            t | {"from": new[t["from"]], "to": new[t["to"]]} for t in graph["transitions"]
        ],
        "states": {new[name]: state for name, state in graph["states"].items()},
    }
    first, second = (in_python(scenario(tree, g, subjects=1)) for g in (graph, renamed))
    assert list(second.events["state"]) == [new[state] for state in first.events["state"]]
    for column in ("action", "reward", "time"):
        assert list(first.events[column]) == list(second.events[column])


@settings(quickly, max_examples=60)
@given(
    st.sampled_from([0.0, 1e6]).flatmap(trees),
    graphs(amounts=(0.0, 1e12, -1e12), dwells=(0.0, 1.0)),
)
def test_extremes_give_no_nan(tree, graph):
    measures = {"left": {"use": "choice_rate", "action": "left"}}
    result = in_python(scenario(tree, graph, steps=60, subjects=1, measures=measures))
    assert np.isfinite(result.events[["time", "reward", "latency"]]).all(axis=None)
    assert 0 <= result.measures["mean"].item() <= 1
