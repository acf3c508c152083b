"""Mazes: their transitions by hand, their maps in YAML, and what their pictures show."""

import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure

import habitus
from habitus import InputError
from habitus.figures import curves
from habitus.figures.drawing import picture_of
from habitus.figures.floor_plan import FloorPlan
from habitus.figures.grid import Grid
from habitus.figures.overlay import Overlay
from habitus.results.views import Views
from helpers import BANDIT, Coin, edge, in_python, scenario
from test_docs import habitus_command
from test_figures import NAMES, texts

ROOM = ["S.#", "...", "#.G"]


def maze(rows, **keys):
    return habitus.build_task({"use": "maze", "map": rows, **keys})


def results(task, state, action):
    edges = (e for e in task.spec.transitions if (e.source, e.action) == (state, action))
    return {e.enters or e.to: e.p for e in edges}


def test_a_slip_is_shared_among_the_other_moves():
    task = maze(ROOM, slip=0.3)
    assert results(task, "r0c0", "east") == pytest.approx({"r0c1": 0.7, "r1c0": 0.1, "r0c0": 0.2})
    assert results(task, "r0c0", "west") == pytest.approx({"r0c1": 0.1, "r1c0": 0.1, "r0c0": 0.8})
    assert results(task, "r1c2", "west") == pytest.approx({"r1c1": 0.7, (2, -2): 0.1, "r1c2": 0.2})
    always = results(maze(ROOM, slip=1), "r0c0", "east")
    assert always == pytest.approx({"r1c0": 1 / 3, "r0c0": 2 / 3})


def test_diagonal_moves():
    task = maze(ROOM, diagonal=True)
    ends = {"north": "r0c1", "south": "r2c1", "east": "r1c2", "west": "r1c0", "northwest": "r0c0"}
    ends |= {"northeast": "r1c1", "southwest": "r1c1", "southeast": (2, -2)}
    assert {a: results(task, "r1c1", a) for a in task.actions} == {a: {ends[a]: 1} for a in ends}
    slipped = results(maze(ROOM, diagonal=True, slip=0.7), "r0c0", "southeast")
    assert slipped == pytest.approx({"r1c1": 0.3, "r0c1": 0.1, "r1c0": 0.1, "r0c0": 0.5})
    assert maze(["S#", "#G"], diagonal=True).states == ["r0c0"]


def from_yaml(tmp_path, text):
    rest = "architectures: {a: flat}\nphases: {p: {steps: 1}}\n"
    body = text.replace("\n", "\n      ")
    (tmp_path / "s.yaml").write_text(f"{rest}tasks:\n  t:\n    use: maze\n    map: {body}\n")
    return habitus.Scenario(tmp_path / "s.yaml").tasks["t"]


@pytest.mark.parametrize("text", ["|\n#S.\n#.G \n\n", '["#S.", "#.G"]', '\n- "#S."\n- "#.G"'])
def test_a_map_is_a_block_or_a_list(tmp_path, text):
    assert from_yaml(tmp_path, text).plain()["map"] == ["#S.", "#.G"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n- S.G\n- #..", "line 6.*row 1 is empty. In YAML a bare # starts a comment"),
        ("#S.G", "row 0 is empty"),
        ("\nS..\n..G\n###", r"row 0 has a space.*`map: \|`"),
        ("|\nS.G\n..", "row 1 has 2 cells and row 0 has 3"),
        ("|\nS.G\n.x.", "row 1 has 'x' in column 1"),
        ("SSG", "one S, the start; this has 2"),
        ("S#G", "a goal, can be reached"),
        ("[[S, G]]", "a list with a text for each row"),
        ("[]", "row 0 is empty"),
    ],
)
def test_a_bad_map_says_what_is_wrong(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        from_yaml(tmp_path, text)


def row_of(names, *more, **keys):
    states = {name: {"position": (x, 0)} for x, name in enumerate(names)}
    edges = [edge(a, "on", b) for a, b in itertools.pairwise(names)]
    return {"grid": True, "states": states, "transitions": [*edges, *more]} | keys


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"states": {}}, "'a' has none"),
        ({"states": {"a": {"position": (0.5, 0)}}}, "whole numbers"),
        ({"states": {key: {"position": (0, 0)} for key in "ab"}}, "'a' is in this cell"),
        ({"moves": {"in": (1, 0)}}, "action 'in'"),
    ],
)
def test_a_bad_grid_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        habitus.build_task(row_of("ab", edge("b", "on", "a"), **keys))


def landmarks(plan):
    return {tuple(mark): sorted(cells) for mark, cells in plan.landmarks.items()}


def test_a_maze_has_the_floor_and_goals_of_its_map():
    task = maze(["G.S#.", "#G.#G"], slip=0.9)
    for plan in FloorPlan(task), FloorPlan(habitus.build_task(task.graph.copy())):
        assert plan.floor == {(0, 0), (1, 0), (2, 0), (1, -1), (2, -1)}
        assert (plan.starts, plan.partitions) == ([(2, 0)], [])
        assert landmarks(plan) == {("→ goal", True): [(0, 0), (1, -1)]}
        assert plan.path("r0c2", ["north", "west", "south", "east"]) == [
            *[(2, 0), (2, 0), (1, 0), (1, -1)]  # a bump, a move, and the goal ends it
        ]


def test_a_written_grid_shows_only_what_is_unusual_and_keeps_names_as_typed():
    a, b, c, d = NAMES
    end = edge(c, "eat", a, outcome=a, ends_trial=True)
    bump = edge(c, "on", c, outcome={"pain": -1})
    given = row_of([a, b, c], end, bump, edge(d, "on", d))
    given["states"][d] = {"position": (0, 1)}
    for step in given["transitions"]:
        step.setdefault("outcome", "effort")
    plan = FloorPlan(habitus.build_task(habitus.build_task(given).plain()))
    assert landmarks(plan) == {(f"→ {a}", True): [(2, 0)]}
    assert plan.partitions == [((0, 0), (0, 1))]
    assert {a: way.tolist() for a, way in plan.directions.items()} == {"on": [1, 0], "eat": [0, 0]}
    assert {*NAMES, f"→ {a}"} <= set(texts(habitus.draw(given)))


def test_frozen_lake_is_a_grid():
    plan = FloorPlan(habitus.task_from_gymnasium("FrozenLake-v1"))
    holes = [(0, -3), (1, -1), (3, -2), (3, -1)]
    assert landmarks(plan) == {("→ reward", True): [(3, -3)], ("ends the trial", False): holes}
    assert (len(plan.cells), plan.partitions) == (11, [])
    ways = [plan.directions[action] for action in "0123"]  # left, down, right and up
    np.testing.assert_allclose(ways, [(-1, 0), (0, -1), (1, 0), (0, 1)], atol=1e-9)


def arrows(ax):
    """Return the cell and the direction of each arrow."""
    (shapes,) = [each for each in ax.collections if each.zorder == 3]
    ends = [(p.vertices[[0, 6]].mean(axis=0), p.vertices[3]) for p in shapes.get_paths()]
    return {(*np.round(tip).tolist(), *np.sign(tip - tail).tolist()) for tail, tip in ends}


def test_arrows_point_as_actions_do_and_a_window_leaves_out_the_rest():
    flow = {("r0c0", "north", "r0c0"): 0.5, ("r0c0", "southeast", "r1c1"): 0.5}
    flow |= {("r1c2", "south", "r0c0"): 1.0, ("r1c2", "east", "r1c2"): 0.001}
    task = maze(ROOM, diagonal=True)
    picture_of(task).draw(Overlay(flow), ax := Figure().subplots())
    assert arrows(ax) == {(0, 0, 0, 1), (0, 0, 1, -1), (2, -1, 0, -1)}
    picture_of(task, around="r0c0", radius=1).draw(Overlay(flow), ax := Figure().subplots())
    assert arrows(ax) == {(0, 0, 0, 1), (0, 0, 1, -1)}


class Toward(habitus.OptionPolicy):
    """Heads for its subgoal from up to two cells away, in a corridor."""

    def setup(self, space):
        self.goals = np.zeros(space.macros, int)
        self.east, self.west = space.number("action", "east"), space.number("action", "west")

    def can_start(self, option, state):
        return abs(state - self.goals[option]) <= 2

    def weigh(self, option, choice):
        choice.weight[:] = 0.0
        choice.weight[self.east if choice.state < self.goals[option] else self.west] = 5.0

    def learn(self, step, option, subgoal):
        self.goals[option] = subgoal


CORRIDOR = {"use": "maze", "map": "....S.G"}
LEARNER = {
    "use": "hierarchical",
    "planner": None,
    "habit": {"use": "q_learning", "rate": 1, "discount": 0.5},
    "choice": {"beta": 0},
    "macro_rule": {"use": "given_subgoals", "states": ["r0c1", "r0c4"]},
}


@pytest.fixture(scope="module")
def walked():
    return in_python(scenario(LEARNER | {"policy": Toward()}, CORRIDOR, 600, subjects=1))


def test_an_option_is_drawn_from_any_policy(walked):
    assert list(walked.macros["state"]) == ["r0c4", "r0c1"]  # so not numbered as they are drawn
    first, second = walked.draw("option", shown=False).axes
    assert first.get_title() == "The option to r0c1"
    assert arrows(first) == {(0, 0, 1, 0), (2, 0, -1, 0), (3, 0, -1, 0)}
    assert arrows(second) == {(2, 0, 1, 0), (3, 0, 1, 0), (5, 0, -1, 0)}
    places = {f"r0c{x}": (x, x % 2) for x in range(6)}
    graph = walked.draw("option", subgoal="r0c4", positions=places, shown=False)
    assert {"it can start here", "east"} <= set(texts(graph))
    with pytest.raises(InputError, match="subgoal 'r0c2'"):
        walked.draw("option", subgoal="r0c2")
    with pytest.raises(InputError, match="no option with a subgoal"):
        in_python(scenario(task=CORRIDOR, steps=1)).draw("option")


@pytest.fixture
def overlays(monkeypatch):
    drawn = []
    monkeypatch.setattr(Grid, "draw", lambda _, overlay, *rest: drawn.append(overlay))
    return drawn


def test_values_halve_with_each_cell_and_the_policy_counts_options(walked, overlays):
    walked.draw("values")
    (shown,) = overlays
    assert shown.values == pytest.approx({f"r0c{x}": 0.5 ** (5 - x) for x in range(6)})
    assert shown.flow["r0c0", "east", "r0c1"] == pytest.approx(2 / 5)  # the move, and an option
    assert shown.here == walked.events["next_state"].iloc[-1]


def test_a_value_may_be_an_options(walked, overlays):
    replay = walked.life()
    subject = replay.after(600)
    subject.controller.habit.q[:] = 0
    subject.controller.habit.q[:, 4] = 7  # the first option, which leads to r0c4
    replay.after = lambda steps: subject
    Views(replay).draw("values")
    assert list(overlays[0].values.values()) == [0, 0, 7, 7, 0, 7]


def test_a_stored_maze_is_drawn_and_reported(tmp_path):
    in_python(scenario(LEARNER, CORRIDOR, 60, subjects=1), out=tmp_path / "run")
    names = {path.stem for path in (tmp_path / "run" / "figures").iterdir()}
    assert {"task-task", "values-it", "option-it"} <= names
    habitus_command("draw", tmp_path / "run", "--subgoal", "r0c4", "--out", tmp_path / "o.svg")
    assert all(s in (tmp_path / "o.svg").read_text() for s in ("option to r0c4", "→ goal"))


def test_a_learned_model_has_only_the_moves_that_were_made():
    result = in_python(scenario({"use": "flat", "planner": "tree_search"}, CORRIDOR, 9))
    true, learned = result.draw("model", shown=False).axes
    steps = result.events.query("subject == 0 and state != next_state and reward == 0")
    ways = {"east": 1, "west": -1}
    made = {
        (int(s[3]), 0, ways[a], 0) for s, a in zip(steps["state"], steps["action"], strict=True)
    }
    assert len(arrows(true)) == 10 > len(made) > 0
    assert arrows(learned) == made


def test_each_phase_has_its_own_axis_for_a_variable():
    phase = {"trials": 40, "variables": {"x": [-0.9, 0.1, 0.9]}}
    bins = {"by": "x", "low": -1, "high": 1, "width": 0.75}
    measures = {"m": {"use": "choice_rate", "action": "left", "bin": bins}}
    result = in_python(scenario(Coin(), BANDIT, phases={"a": phase, "b": phase}, measures=measures))
    curves.plot(result.measures, "", bins, ax := Figure().subplots(), False)
    ticks = [
        float(label.get_text().replace("\N{MINUS SIGN}", "-")) for label in ax.get_xticklabels()
    ]
    read = [np.interp(line.get_xdata(), ax.get_xticks(), ticks) for line in ax.lines[:2]]
    np.testing.assert_allclose(read, [[-0.625, 0.125, 0.75]] * 2)


def test_a_single_bin_spans_its_axis():
    result = in_python(scenario(Coin(), measures={"m": {"use": "reward_rate", "bin": 30}}))
    result.plot(ax=(ax := Figure().subplots()))
    assert ax.get_xlim()[0] <= 0 < 30 <= ax.get_xlim()[1]
