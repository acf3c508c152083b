"""Actor-critic options, start sets, subgoal discovery and route planning."""

import itertools

import networkx as nx
import numpy as np
import pytest

import habitus
from habitus import InputError, Space, Step
from habitus_plugins import Betweenness, OptionActor
from helpers import LEVER, edge, in_python, scenario

RING = [[1, 2, 3, 4, 5, 6, 7, 8, 9, 1]]


def space(states):
    return Space(states, 2, 1, 0, 1, 1, macros=1)


def step_from(state, next_state, states=3, **more):
    step = Step(space(states))
    vars(step).update(state=state, next_state=next_state, **more)
    return step


def memory(result):
    replay = result.life()
    return replay.after(len(replay.events)).controller


def test_an_options_error_by_hand():
    policy = OptionActor(pseudo_reward=100)
    policy.setup(space(3))
    policy.practise(step_from(1, 2, reward=5), 0, 2, True)
    policy.practise(step_from(0, 1), 0, 2, False)
    assert policy.critic[0] == pytest.approx([0.2 * 0.9 * 21, 0.2 * 105, 0])
    assert policy.preference[0, :, 0] == pytest.approx([0.1 * 0.9 * 21, 0.1 * 105, 0])
    policy.practise(step_from(0, 1, added_error=1), 0, 2, True)  # it ends short of its subgoal
    assert policy.prediction_error == pytest.approx(1 - 0.2 * 0.9 * 21)


def test_an_option_learns_only_while_it_runs_and_the_root_gets_no_pseudo_reward():
    task = {"transitions": [*map(edge, "ABC", "aaa", "BCD"), edge("D", "a", "A", outcome="food")]}
    rule = {"use": "given_subgoals", "states": ["C"], "doorways": ["A"]}
    tree = {"use": "botvinick2009", "macro_rule": rule, "beta": 2, "alpha_c": 0.5}
    phases = {"practise": {"steps": 400, "extinction": True}}
    learned = memory(in_python(scenario(tree, task, phases=phases, subjects=1)))
    assert learned.policy.critic[0] == pytest.approx([0.9, 1, 0, 0])  # D is beyond the doorway
    assert not learned.habit.critic.any()
    probe = {"probe": {"steps": 40, "learning": False}}
    assert not memory(in_python(scenario(tree, task, phases=probe))).policy.critic.any()


def test_an_option_ends_on_leaving_its_room():
    rule = {"use": "given_subgoals", "states": ["r0c0"], "doorways": ["r0c2"]}
    tree = {"use": "botvinick2009", "macro_rule": rule, "rho": 0.1, "alpha_a": 0.01}
    corridor = {"use": "maze", "map": ["S....G"]}
    given = scenario(tree, corridor, 1000, subjects=1, record=["in_macro"])
    assert set(in_python(given).events.query("in_macro == 1")["state"]) == {"r0c1", "r0c2"}


def discovered(graph, **settings):
    rule = Betweenness(**settings)
    rule.setup(space(len(graph)))
    for link in graph.edges:
        rule.learn(step_from(*link))
    rule.choose()
    return rule


def test_betweenness_is_networkxs():
    graph = nx.gnp_random_graph(12, 0.2, seed=0, directed=True)
    expected = nx.betweenness_centrality(graph, normalized=False)
    assert discovered(graph).score == pytest.approx([expected[state] for state in graph])


def test_a_bridge_is_a_bottleneck_and_a_ring_has_none():
    rule = discovered(nx.barbell_graph(4, 1), both_ways=True, reach=1)
    assert list(np.flatnonzero(rule.is_chosen)) == [4]  # its neighbours score 30 to its 32
    assert [state for state in range(9) if rule.in_start_set(state, 4)] == [3, 4, 5]
    assert not discovered(nx.cycle_graph(10), both_ways=True).is_chosen.any()


def subway(subgoals):
    planner = {"use": "route_planner", "knows_transitions": True, "subgoals": subgoals}
    tree = {"use": "flat", "planner": planner, "choice": {"use": "epsilon_greedy"}}
    tree["choice"]["epsilon"] = 1  # so that the rule sees every link
    train = {"use": "journeys", "lines": RING, "journeys": [[1, 3], [4, 6], [9, 7]], "repeats": 4}
    phases = {
        "train": {"task": "train", "trials": 12},
        "probe": {"task": "probe", "steps": 2, "learning": False},
    }
    tasks = {"train": train, "probe": train | {"journeys": [[6, 1]]}}
    record = ["values[to_5]", "values[to_7]"]
    return in_python(scenario(tree, tasks=tasks, phases=phases, subjects=1, record=record))


@pytest.mark.parametrize(
    ("subgoals", "by_5", "by_7"),
    [
        (None, 5 * 1.01, 4 * 1.01),
        ({"use": "frequent_goals", "both_ways": True}, 1.03 + 2 * 1.01, 4 * 1.01),
        ({"use": "frequent_goals", "both_ways": True, "reach": 2}, 3 * 1.01 + 1.02, 4 * 1.01),
        ({"use": "given_subgoals", "states": [9]}, 1.01 + 1.04 + 1.01, 1.03 + 1.01),
    ],
)
def test_the_cost_of_plans_by_hand(subgoals, by_5, by_7):
    last = subway(subgoals).events.iloc[-1]
    assert [last["values[to_5]"], last["values[to_7]"]] == pytest.approx([-by_5, -by_7])


def test_journeys_come_in_blocks_and_their_goals_become_subgoals():
    result = subway("frequent_goals")
    train = result.events.query("phase == 'train'")
    starts = train.query("action == 'begin'")["next_state"]
    ends = train.query("action == 'stop' and reward == 1")["state"]
    journeys = [("1", "3_reached"), ("4", "6_reached"), ("9", "7_reached")]
    assert sorted(zip(starts, ends, strict=True)) == sorted(journeys * 4)
    standing = result.macros.groupby("state", observed=True)["change"].last()
    assert set(standing[standing == "formed"].index) == {"3", "6", "7"}


def test_a_planner_learns_the_links_and_finds_shortest_routes():
    tree = {"use": "flat", "planner": "route_planner", "choice": {"use": "epsilon_greedy"}}
    phases = {
        "explore": {"steps": 400, "set": {"choice.epsilon": 1}},
        "test": {"trials": 20, "set": {"choice.epsilon": 0}},
    }
    events = in_python(scenario(tree, "journeys", phases=phases, subjects=1)).events
    lengths = events.query("phase == 'test'").groupby("trial").size()
    assert set(lengths) == {3, 4}  # one or two moves on a ring of five, with `begin` and `stop`


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"lines": [[1, 2], [3, 4]]}, "cannot be reached"),
        ({"lines": [[1, 1, 2]]}, "twice in a row"),
        ({"lines": [[1, "any"]]}, "no station may be"),
        ({"journeys": [[1, 1]]}, "1 to 1 is not a journey"),
        ({"journeys": [[1, 6]]}, "1 to 6 is not a journey"),
    ],
)
def test_impossible_journeys_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        habitus.build_task({"use": "journeys"} | settings)


def test_the_planner_needs_goals():
    with pytest.raises(InputError, match="`route_planner` needs goals"):
        in_python(scenario({"use": "flat", "planner": "route_planner"}, LEVER))


class Ring(habitus.Task):
    """Five stations. The move that reaches the goal leads back to the start."""

    cases, variables = ("miss", "hit"), ("goal",)

    def graph(self):
        graph = nx.MultiDiGraph(start="0")
        graph.add_nodes_from("01234")
        for here, turn in itertools.product(range(5), (1, 4)):
            graph.add_edge(str(here), str((here + turn) % 5), action=str(turn), when="miss")
            graph.add_edge(
                str(here), "0", action=str(turn), when="hit", outcome="x", ends_trial=True
            )
        return graph

    def begin_trial(self, variables):
        variables[0] = 1 + self.random.integer(4)

    def condition(self, move):
        return int((move.state + 1 + 3 * move.action) % 5 == move.variables[0])


def test_a_route_planner_knows_that_the_last_move_reached_the_goal():
    tree = {"use": "flat", "planner": "route_planner"}
    phases = {
        "explore": {"trials": 60, "set": {"choice.beta": 0}},
        "test": {"trials": 30, "set": {"choice.beta": 50}},
    }
    events = in_python(scenario(tree, Ring(), phases=phases, subjects=1)).events
    trials = events.query("phase == 'test'").groupby("trial")["goal"]
    assert list(trials.size()) == [min(int(goal), 5 - int(goal)) for goal in trials.first()]
