"""Tasks from files, arrays and Gymnasium; dynamic tasks; and the exact solver."""

import gymnasium
import networkx as nx
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import habitus
from habitus import InputError
from habitus.templates.new.task import Example as RestingLever
from helpers import BANDIT, LEVER, Coin, edge, in_python, scenario

CSV = "from,action,to,p,outcome,ends_trial\n"
CSV += "NA,go,café,1,,\ncafé,1,NA,0.25,no,TRUE\ncafé,1,NA,0.75,,\n"
EDGES = [
    ("NA", "go", "café", 1, {}, False),
    ("café", "1", "NA", 0.25, {"no": 1}, True),
    ("café", "1", "NA", 0.75, {}, False),
]
DOT = """digraph { start=NA; edge [color=red];
NA -> "café" [label=go]; "café" -> NA [action=1, p=0.25, outcome=no, ends_trial=true];
"café" -> NA [action=1, p=0.75] }"""


def edges(task):
    return [
        (e.source, e.action, e.to, e.p, e.delivered, e.ends_trial) for e in task.spec.transitions
    ]


def read(tmp_path, name, content, **settings):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return habitus.read_task(tmp_path / name, **settings)


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.encode("cp1252"),
        CSV.encode("utf-16"),
        CSV.replace(",", ";").replace("0.", "0,"),
        CSV.replace(",", "\t"),
        CSV.replace(",", " , "),
        CSV.replace("0.25", '"0,25"').replace("0.75", "75%"),
        CSV.replace(
            "from,action,to,p,outcome,ends_trial",
            "State,ACTION,Next State,Probability,Outcome,Ends trial",
        ),
        "My maze, version 2,,,\n\n" + CSV.replace("\ncafé", "\n,,,,,\n\ncafé"),
    ],
)
def test_a_csv_as_spreadsheets_save_it(tmp_path, text):
    assert edges(read(tmp_path, "t.csv", text)) == EDGES


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CSV.replace("0.75", "0.65"), "line 3: column 'p': .* sum to 0.9"),
        (CSV.replace("0.75", "most"), "line 4: column 'p': 'most' is not a number"),
        (CSV.replace("0.25", "0,25"), "line 3: this row has 7 cells"),
        (CSV.replace("outcome", "outcom"), "did you mean 'outcome'"),
        (CSV.replace("action", "act"), "no column 'action'"),
        (CSV.replace("TRUE", "maybe"), "line 3: column 'ends_trial'"),
        ('from,action,to,reward\na,b,a,"1,000"\n', "thousands"),
    ],
)
def test_a_bad_csv_names_the_cell(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, "t.csv", content)


def test_dot_graphml_and_networkx(tmp_path):
    graph = nx.MultiDiGraph(start="NA")
    for source, action, to, p, outcome, ends in EDGES:
        graph.add_edge(
            source, to, action=action, p=float(p), outcome="".join(outcome), ends_trial=ends
        )
    nx.write_graphml(graph, tmp_path / "t.graphml")
    task = habitus.read_task(tmp_path / "t.graphml", states={"NA": {"dwell": 4}})
    assert edges(task) == edges(read(tmp_path, "t.dot", DOT)) == EDGES
    assert edges(habitus.build_task(task.graph.copy())) == EDGES
    assert task.graph.nodes["NA"]["dwell"] == 4
    graph.add_edge("NA", "NA", action="stay", outcom="food")
    with pytest.raises(InputError, match="did you mean 'outcome'"):
        habitus.build_task(graph)
    for name in ("bad.dot", "bad.graphml", "bad.npz"):
        with pytest.raises(InputError, match=name):
            read(tmp_path, name, "digraph { a ->")


# The forest of the MDP toolbox: wait or cut, with a 10% chance of fire.
FOREST = [[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3]
TIMBER = [[0, 0], [0, 1], [4, 2]]


def test_discounted_values_of_the_forest(tmp_path):
    np.savez(tmp_path / "t.npz", transitions=np.swapaxes(FOREST, 0, 1), rewards=TIMBER)
    for task in (habitus.task_from_arrays(FOREST, TIMBER), habitus.read_task(tmp_path / "t.npz")):
        best = habitus.solve(task, discount=0.9)
        # Always wait: V2 = V1 + 4, V0 = 0.81 V1 / 0.91, and V1 = 0.09 V0 + 0.81 V2.
        assert list(best.values) == pytest.approx([26.244, 29.484, 33.484])
        assert set(best.policy.values()) == {"0"}
    with pytest.raises(InputError, match="axes"):
        habitus.task_from_arrays(np.full((2, 2, 2), 0.5))


def test_reward_rates():
    lever = habitus.solve(LEVER, latency=0.4)
    assert lever.reward_rate == pytest.approx(1 / 2.8)
    assert lever.policy == {"S0": "press", "S1": "enter", "S2": "press"}
    assert lever.values["S1"] - lever.values["S0"] == pytest.approx(0.5)
    assert habitus.solve(BANDIT, utilities={"juice": -1}).reward_rate == pytest.approx(-0.2)


def test_time_and_traps_count():
    task = {
        "states": {"rich": {"dwell": 10}},
        "transitions": [
            edge("fork", "bribe", "rich", outcome="food", amount=100),
            edge("fork", "gamble", "quick", p=0.5),
            edge("fork", "gamble", "rich", p=0.5),
            edge("rich", "eat", "rich", outcome="food", amount=5),
            edge("quick", "eat", "quick", outcome="food"),
        ],
    }
    best = habitus.solve(task)
    assert (best.policy["fork"], best.reward_rate) == ("gamble", pytest.approx(0.75))


def test_a_large_ring():
    ring = [edge(i, "on", (i + 1) % 3000, outcome={"food": i == 0}) for i in range(3000)]
    assert habitus.solve({"transitions": ring}).reward_rate == pytest.approx(1 / 3000)


def test_gymnasiums_tables():
    cliff = habitus.solve(habitus.task_from_gymnasium("CliffWalking-v1"), discount=1)
    assert cliff.values["36"] == pytest.approx(-13)
    lake = habitus.build_task({"gymnasium": "FrozenLake-v1", "options": {"is_slippery": "false"}})
    assert habitus.solve(lake, discount=0.9).values["0"] == pytest.approx(0.9**5)
    slippery = habitus.task_from_gymnasium(gymnasium.make("FrozenLake-v1"))
    assert habitus.solve(slippery, discount=1).values["0"] == pytest.approx(14 / 17)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", [LEVER, BANDIT | {"episodic": True}, RestingLever()])
def test_an_exported_task_passes_gymnasiums_checker(task):
    check_env(habitus.to_gymnasium(task))


def test_an_exported_task_follows_its_graph():
    environment = habitus.to_gymnasium(LEVER | {"episodic": True}, {"food": 3})
    assert environment.reset(seed=0)[0] == 0
    assert [environment.step(a)[:3] for a in (0, 1)] == [(1, 0, False), (0, 3, True)]


def test_a_dynamic_task_sees_the_clock():
    for latency, rewards in ((3.9, [0, 0, 0]), (4, [1, 1, 1])):
        given = scenario(Coin(first=1, latency=latency), RestingLever(rest=5), steps=3, subjects=1)
        assert list(in_python(given).events["reward"]) == rewards


def test_a_controller_cannot_tell_states_that_look_alike():
    task = {
        "states": {"odd": {"seen_as": "box"}, "even": {"seen_as": "box"}},
        "transitions": [edge("odd", "go", "even"), edge("even", "go", "odd", outcome="food")],
    }
    tree = {"use": "flat", "habit": {"use": "q_learning", "rate": 0.5, "discount": 0}}
    events = in_python(
        scenario(tree, task, steps=3, subjects=1, record=["habit.q[box, go]"])
    ).events
    assert list(events["state"]) == ["odd", "even", "odd"]
    assert list(events["habit.q[box, go]"]) == [0, 0.5, 0.25]


def test_a_planner_knows_the_transitions_only_if_told():
    # One taste makes B worth 0.5. A leads there at once with 0.8, or a step later with 0.2 x 0.8.
    for knows, expected in ((False, [0, 0]), (True, [0, (0.8 + 0.16) * 0.5])):
        planner = {
            "use": "tree_search",
            "depth": 2,
            "discount": 1,
            "rate": 0.5,
            "knows_transitions": knows,
        }
        task = {
            "transitions": [
                edge("A", "go", "B", p=0.8),
                edge("A", "go", "A", p=0.2),
                edge("B", "eat", "A", outcome="food"),
            ]
        }
        phases = {"taste": {"steps": 1, "start": "B"}, "think": {"steps": 1}}
        given = scenario(
            {"use": "flat", "planner": planner}, task, phases=phases, record=["values[go]"]
        )
        assert list(in_python(given, subjects=1).events["values[go]"]) == pytest.approx(expected)
