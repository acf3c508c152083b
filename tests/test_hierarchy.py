"""Any learner among options: what it is shown, what it needs, and that no part is idle."""

import copy
import itertools

import networkx as nx
import numpy as np
import pytest

import habitus
from habitus import InputError, MacroRule, Valuer
from habitus.contract import catalogue, trees
from habitus.contract.journal import Journal
from habitus.contract.plugin import by_path
from habitus.engine.assembly import assemble
from habitus.engine.subject import Subject
from habitus_plugins import TreeSearch
from helpers import LEVER, both_ways, edge, in_python, scenario

RING = {
    "transitions": [
        edge("A", "a", "B", outcome="water"),
        edge("B", "b", "C", outcome={"water": 2}),
        edge("C", "c", "A", outcome={"food": 4}),
    ]
}
ABC = {"use": "given_sequences", "sequences": [["a", "b", "c"]]}
REPEAT = {"use": "repetition", "repeats": 20}


def chunker(habit, rule=REPEAT, **more):
    return {"use": "hierarchical", "planner": None, "habit": habit, "macro_rule": rule} | more


class Notes(Valuer):
    """Keeps the last step that it was shown."""

    def setup(self, space):
        self.seen = np.zeros(7)

    def value(self, state, action):
        return 0.0

    def learn(self, step):
        self.seen[:4] = step.state, step.next_state, step.reward, step.duration
        self.seen[4:] = step.earned(0.5), step.discount(0.5), step.amount


def test_a_sequence_is_shown_as_one_semi_markov_step():
    record = [f"habit.seen[{n}]" for n in range(7)]
    events = both_ways(scenario(chunker(Notes, ABC), RING, 9, record=record)).events
    # From A to A: 1 + 2 + 4, in 1.4 + 1.1 + 1.1 s; 1 + 2/2 + 4/4; 1/8; the last outcome alone.
    assert list(events[record].iloc[8]) == pytest.approx([0, 0, 7, 3.6, 3, 0.125, 4])


def test_an_interrupted_sequence_is_shown_as_far_as_it_got():
    executor = {"use": "interruptible", "interruption": 1}
    learner = {"use": "q_learning", "rate": 1, "discount": 0}
    phases = {"form": {"steps": 3, "extinction": True}, "run": {"steps": 2}}
    given = scenario(chunker(learner, ABC, executor=executor), RING, phases=phases)
    events = in_python(given | {"record": ["habit.q[A, a]"]}, subjects=1).events
    assert list(events["habit.q[A, a]"]) == [0, 0, 0, 0, 1]


@pytest.mark.parametrize("habit", ["q_learning", "sarsa"])
def test_a_sequence_is_worth_what_its_actions_are(habit):
    learner = {"use": habit, "rate": 0.5, "discount": 0.5}
    given = scenario(chunker(learner, ABC), RING, 600, record=["habit.q[A, a]"])
    # Q = 3 + Q / 8
    assert in_python(given).events["habit.q[A, a]"].iloc[-1] == pytest.approx(24 / 7)


@pytest.mark.parametrize(
    "parts",
    [
        *({"planner": None, "habit": name} for name in ("q_learning", "sarsa", "actor", "dyna_q")),
        *({"planner": None, "habit": name} for name in ("successor_representation", "kalman_q")),
        {"planner": "tree_search", "habit": "q_learning"},
        {"planner": {"discount": 0.9}, "habit": "kalman_q", "arbiter": "speed_accuracy"},
        {"planner": None, "macro_rule": {"use": "cost_benefit", "rate": 0.02}},
    ],
    ids=str,
)
def test_learners_form_and_run_macros_compiled(parts):
    tree = {"use": "hierarchical", "macro_rule": REPEAT} | parts
    result = both_ways(scenario(tree, LEVER, 1500, subjects=1, record=["in_macro"]))
    assert result.run["engines"] == {"it": "compiled"}
    assert "formed" in set(result.macros["change"])
    inside = result.events.query("in_macro == 1")
    assert len(inside) > 100
    assert set(inside["latency"]) == {0.1}


def test_with_no_macros_it_is_flat():
    parts = {"planner": "tree_search", "habit": "sarsa", "choice": "perseveration"}
    flat, same = (
        in_python(scenario(parts | tree, LEVER, 200)).events
        for tree in ({"use": "flat"}, {"use": "hierarchical", "macro_rule": "never"})
    )
    assert flat.equals(same)


CORRIDOR = {"use": "maze", "map": ["S...G"]}
DOOR = {"use": "given_subgoals", "states": ["r0c3"]}


def test_an_option_learns_its_way_and_ends_at_its_subgoal():
    tree = chunker(Notes, DOOR, policy={"rate": 1})
    record = ["policy.q[0, r0c0, east]", "in_macro", "habit.seen[0]", "habit.seen[1]"]
    result = both_ways(scenario(tree, CORRIDOR, 2000, subjects=1, record=record))
    assert result.macros[["state", "kind", "change"]].to_numpy().tolist() == [
        ["r0c3", "subgoal", "formed"]
    ]
    late = result.events.iloc[1000:]
    assert late[record[0]].iloc[-1] == pytest.approx(0.9**2)  # three steps away
    inside = late.query("in_macro == 1")
    assert (inside["action"] == "east").mean() > 0.99
    assert set(inside["state"]) <= {"r0c0", "r0c1", "r0c2"}
    assert set(inside.query("next_state == 'r0c3'")["habit.seen[1]"]) == {3}
    # Each of four actions and the option are equally likely, and the option starts eastward.
    chosen = late.query("in_macro == 0 and state != 'r0c3'")
    assert (chosen["action"] == "east").mean() == pytest.approx(2 / 5, abs=0.06)

    said = str(result.explain(int(inside.index[0])))
    assert "Macros: to r0c3. This is action 2 of the macro to r0c3." in said
    assert "to r0c3 is worth 0" in str(result.explain(int(chosen.index[0])))
    assert "subgoal of an option" in [
        t.get_text() for t in result.draw().axes[0].get_legend().texts
    ]


class Fickle(MacroRule):
    """Wants every state as a subgoal on its first visit, and on no other."""

    def setup(self, space):
        self.visits = np.zeros(space.states)

    def is_subgoal(self, state, planner):
        self.visits[state] += 1
        return self.visits[state] == 1


def test_subgoals_dissolve_and_a_lack_of_room_is_said():
    result = in_python(scenario(chunker(Notes, Fickle, most_subgoals=2), RING, 6, subjects=1))
    changes = [(m.step, m.change, m.state) for m in result.macros.itertuples()]
    assert changes == [
        (0, "formed", "B"),
        (1, "formed", "C"),
        (3, "dissolved", "B"),
        (4, "dissolved", "C"),
    ]
    assert "raise `most_subgoals`" in result.run["notes"][0]


def test_doorways_speed_early_learning_in_the_four_rooms():
    assert habitus.run("four_rooms").claims["verdict"].item() == "holds"


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        (chunker("actor", "cost_benefit"), "`cost_benefit` needs a reward rate.*`actor` lacks"),
        (
            chunker("sarsa", "cost_benefit"),
            "`cost_benefit` needs a prediction error.*`sarsa` lacks",
        ),
        (chunker("q_learning", "exact_cost"), "`exact_cost` needs a world model.*`q_learning`"),
        (chunker("hidden_state", beside=1), "`add_macro`.*`hidden_state` lacks"),
        (chunker("q_learning", policy={"rate": 1}), "`is_subgoal`.*`repetition` lacks"),
        ({"use": "flat", "arbiter": "uncertainty"}, "Uncertainty needs a planner"),
        ({"use": "daw2005", "habit": "q_learning"}, "`uncertainty` needs a variance.*`q_learning`"),
        ({"use": "flat", "habit": "state_td"}, "needs values of actions.*StateTD lacks"),
        ({"use": "flat", "habit": "outcome_learner"}, "`outcome_learner` needs cues"),
    ],
)
def test_a_lack_is_refused_in_words_that_name_both_parts(tree, words):
    with pytest.raises(InputError, match=words):
        in_python(scenario(tree, LEVER))


def test_a_planners_own_names_reach_its_model():
    class Quick(TreeSearch):
        rate, knows_transitions = 0.5, True

    tree = {"use": "flat", "planner": Quick}
    drawn = {"distribution": "uniform", "low": 0.2, "high": 0.8}
    record = ["planner.model.rewards[A, a]", "planner.cached[A, a]"]
    given = scenario(tree, RING, 1, record=record)
    assert in_python(given).events[record].to_numpy().tolist() == [[0.5, 0.5]] * 3
    result = in_python(
        given | {"measures": {"r": "reward_rate"}}, set={"architectures.it.planner.rate": drawn}
    )
    for signal in record:
        assert list(result.events[signal]) == list(result.subjects["planner.rate"])


# Two stages with chance, cues and two outcomes, so that every kind of learner has something to do.
PAID = {"ends_trial": True, "p": 0.7}
TASK = {
    "states": {"A": {"cues": ["bell"]}, "B": {"cues": ["tone"]}, "C": {"cues": ["light"]}},
    "transitions": [
        *(edge("A", "left", "B"), edge("A", "right", "C", p=0.8), edge("A", "right", "B", p=0.2)),
        *(
            edge("B", "left", "A", outcome="food", **PAID),
            edge("B", "left", "A", ends_trial=True, p=0.3),
        ),
        *(
            edge("C", "right", "A", outcome="water", **PAID),
            edge("C", "right", "A", ends_trial=True, p=0.3),
        ),
        *(edge("B", "right", "A", ends_trial=True), edge("C", "peck", "A", ends_trial=True)),
    ],
}
# Within a trial, their subgoals are one step away, which leaves an executor nothing to do.
DISCOVERY = [{"use": "betweenness"}, {"use": "frequent_goals"}]
EXPLORING = {"beta": 0.3}
EAGER = {  # so that macros form, and samples end, within a short run
    "rate_correlation": {"sample_length": 4},
    "residual_habit": {"sample_length": 4},
    "repetition": {"repeats": 3},
    "generalised_q": {"k1": 0, "k2": 0},  # at beta 4, its traces would hold it to its first choice
    "cost_benefit": {"starting_cost": -0.001},
    "given_sequences": {"sequences": [["left", "left"], ["right", "right"]]},
    "given_subgoals": {"states": ["C"]},
}


def installed(kind):
    return [{"use": name} | EAGER.get(name, {}) for name in catalogue.of_kind(kind)]


def combinations(group):
    valuers, rules = installed("valuer"), installed("macro_rule")
    if group in catalogue.of_kind("arbiter"):
        for planner, habit in itertools.product([None, *valuers], repeat=2):
            yield {"use": "flat", "planner": planner, "habit": habit, "arbiter": {"use": group}}
    elif group == "macros":
        for valuer, rule, executor in itertools.product(valuers, rules, installed("executor")):
            if rule not in DISCOVERY or executor == {"use": "open_loop"}:
                yield chunker(valuer, rule, executor=executor)
        for rule, arbiter in itertools.product(rules, installed("arbiter")):
            for planner in ("tree_search", "bayesian_tree"):
                yield chunker("kalman_q", rule, planner=planner, arbiter=arbiter, choice=EXPLORING)
        for policy in installed("option_policy"):
            yield chunker("q_learning", {"use": "given_subgoals", "states": ["C"]}, policy=policy)
    else:
        modelled = [v for v in valuers if hasattr(catalogue.of_kind("valuer")[v["use"]], "model")]
        for valuer, model in itertools.product(modelled, installed("world_model")):
            yield {"use": "flat", "planner": valuer | {"model": model}}
            yield chunker(valuer | {"model": model}, {"use": "repetition", "repeats": 3})
        for valuer, model in itertools.product(valuers, installed("world_model")):
            yield {"use": "approach_bias", "pavlovian": valuer, "model": model}
        for valuer, rule in itertools.product(valuers, installed("choice_rule")):
            yield {"use": "flat", "habit": valuer, "choice": rule}


def lesions(plugin):
    """Yield ways to take a part's say away. A part is idle if none of them changes anything."""
    nothing = lambda *_: None  # noqa: E731
    if plugin.kind == "arbiter":
        yield {"combine": lambda *given: given[-1].fill(1.0), "learn": nothing}
    elif plugin.kind == "choice_rule":
        yield {"weigh": lambda values, choice: choice.weight.fill(1.0)}
    elif plugin.kind == "executor":
        yield {"execute": lambda choice, action: False}
    elif plugin.kind == "macro_rule":
        yield dict.fromkeys(("should_join", "is_subgoal"), lambda *_: False)
    elif plugin.kind == "option_policy":
        yield {"learn": nothing, "practise": nothing}
    else:
        yield {"learn": nothing}
        yield {"successors": lambda *_: iter(())}  # a model that is told learns nothing of them
        yield {"learn": nothing, "variance": lambda *_: -1.0}  # the more certain valuer takes all


def weights(tree, space, tables, seed, path=(), lesion=()):
    """Yield the log odds of the first action, or whether it won a race, on each step."""
    subject = Subject(copy.deepcopy(tree), [], space, JOURNAL, np.zeros((0, 0)))
    subject.choices.a, subject.chance.a = 2**63 // seed, 2**63 // 11
    vars(dict(by_path(subject.controller))[path]).update(lesion)
    event, JOURNAL.written[0] = habitus.Event(space.outcomes, 0), 0
    subject.begin()
    subject.enter(tables, 0)
    subject.announce(tables)
    for _ in range(600):
        subject.deliberate(node := tables.nodes[subject.state])
        subject.act(tables, node, event)
        weight, winner = subject.choice.weight, subject.choice.settled
        chances = weight / weight.sum() + 1e-300  # near 1, a chance itself would hide a change
        yield np.log(chances[0] / chances[1:].sum()) if winner < 0 else float(winner == 0)
        subject.reflect(tables, event)


JOURNAL = Journal()


@pytest.mark.parametrize("group", [*catalogue.of_kind("arbiter"), "macros", "models"])
def test_every_combination_is_refused_or_has_no_idle_part(group):
    population = habitus.Experiment(scenario("hybrid", TASK, 600), engine="python").population
    space, tables = population.cohort.group.seen, population.block.phases[0]
    graph = nx.MultiDiGraph(habitus.build_task(TASK).graph, utilities={"food": 1, "water": 1})
    idle, accepted = [], 0
    for given in combinations(group):
        try:
            tree = assemble(trees.build(given, habitus.Controller), space, {})[0]
            lack = next(filter(None, (p.objection(graph) for _, p in by_path(tree))), None)
        except InputError as error:
            lack = str(error)
        if lack:
            assert "needs" in lack
            assert "lacks" in lack or "there is none" in lack
            continue
        accepted += 1
        is_control = given.get("macro_rule") == {"use": "never"}
        is_brief = given.get("macro_rule") in DISCOVERY
        for path, part in list(by_path(tree))[1:]:
            if is_brief and part.kind == "executor":
                continue
            changes = (
                abs(whole - lesioned) > 1e-9
                for seed in (7, 13, 17, 19)
                for lesion in lesions(part)
                for whole, lesioned in zip(
                    weights(tree, space, tables, seed),
                    weights(tree, space, tables, seed, path, lesion),
                    strict=True,
                )
            )
            if not (is_control and part.kind in ("macro_rule", "executor")) and not any(changes):
                idle.append((given, path))
    assert accepted
    assert not idle, "\n".join(map(str, idle))
