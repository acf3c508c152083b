"""Pictures: labels that do not collide, names that stay as typed, and overlays that are true."""

import itertools
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image

import habitus
from habitus.figures import style
from habitus.figures.layout import EDGE_FONT, text_size
from habitus.figures.state_graph import StateGraph
from habitus.results.views import VIEWS
from habitus.scenario.bundled import bundled
from helpers import BANDIT, LEVER, Coin, edge, in_python, scenario
from test_docs import habitus_command

NAMES = ['<b>"a" & $x_1$\\n', "крыса", "=1+1", "_under"]


def texts(figure):
    svg = ET.fromstring(style.render(figure, "svg"))
    return ["".join(node.itertext()) for node in svg.iter("{http://www.w3.org/2000/svg}text")]


def collisions(graph):
    layout = graph.layout
    boxes = list(zip(layout.centres, layout.sizes * 0.75, strict=True))
    boxes += [
        (r.label, text_size(a.text, EDGE_FONT))
        for r, a in zip(layout.routes, graph.arrows, strict=True)
    ]
    pairs = itertools.combinations(boxes, 2)
    return sum((abs(a - b) < np.add(s, t) / 2).all() for (a, s), (b, t) in pairs)


def test_no_label_covers_another_in_any_bundled_task():
    graphs = [StateGraph(t) for name in bundled() for t in habitus.Scenario(name).tasks.values()]
    readable = [graph for graph in graphs if graph.is_readable]
    assert len(readable) > 40
    assert [graph.task for graph in readable if collisions(graph)] == []


def test_given_positions_keep_their_shape_and_loops_and_parallels_stay_apart():
    task = habitus.build_task(
        {"transitions": LEVER["transitions"] + [edge("S0", "hop", "S1", outcome="x")]}
    )
    graph = StateGraph(task, {"S0": (0, 0), "S1": (2, 0), "S2": (1, -1)})
    centres = graph.layout.centres
    np.testing.assert_allclose(centres / centres[1, 0], [[0, 0], [1, 0], [0.5, -0.5]])
    assert collisions(graph) == collisions(StateGraph(habitus.build_task(BANDIT))) == 0
    with pytest.raises(habitus.InputError, match="'S1' has none"):
        habitus.draw(task, positions={"S0": (0, 0)})


@pytest.fixture(scope="module")
def odd():
    ring = [edge(name, name, NAMES[i - 1], outcome=name) for i, name in enumerate(NAMES)]
    tree = {"use": "hierarchical", "macro_rule": {"rate": 0.5}}
    given = scenario(
        task={"transitions": ring},
        architectures={NAMES[0]: tree},
        phases={NAMES[0]: {"steps": 90}},
        groups=dict.fromkeys(NAMES, NAMES[:1]),
        measures={"m": {"use": "choice_rate", "action": NAMES[0], "bin": 30}},
    )
    return in_python(given, subjects=1)


@pytest.mark.parametrize("view", [view for view in VIEWS if view not in ("plugins", "option")])
def test_names_appear_as_typed(odd, view):
    written = " ".join(texts(odd.draw(view, step=4 if view == "search" else None)))
    assert all(name in written for name in NAMES[:3])


def test_names_appear_as_typed_in_curves(odd):
    assert {*NAMES, f"P({NAMES[0]})"} <= set(texts(odd.plot()))


def test_the_plugin_tree_shows_what_was_changed(odd):
    assert {"cost_benefit", "rate = 0.5", "macro_rule"} <= set(texts(odd.draw("plugins")))


def test_widths_follow_the_choices_and_figures_compose():
    _, (left, right) = pyplot.subplots(1, 2)
    result = in_python(scenario(Coin(first=1), LEVER, steps=1))
    result.draw(ax=left, width="traffic")
    habitus.draw(LEVER, ax=right)
    widths = [[p.width for p in ax.patches if p.zorder == 2] for ax in (left, right)]
    assert widths == [[4.0] + [0.4] * 5, [1.2] * 6]


def test_the_learned_model_shows_the_subjects_own_counts():
    task = {
        "transitions": [
            edge("A", "go", "A", p=0.5),
            edge("A", "go", "B", p=0.5),
            edge("B", "back", "A"),
        ]
    }
    result = in_python(
        scenario({"use": "flat", "planner": "tree_search"}, task, steps=11, subjects=1)
    )
    share = (result.events.query("state == 'A'")["next_state"] == "B").mean()
    assert share != 0.5
    assert f"p = {share:.2f}" in texts(result.draw("model"))


def test_an_animation_changes(odd, tmp_path):
    odd.animate(tmp_path / "life.gif")
    assert Image.open(tmp_path / "life.gif").n_frames > 20


def test_a_big_graph_has_an_overview_and_neighbourhoods():
    ring = {
        "transitions": [
            edge(i, a, (i + d) % 10_000) for i in range(10_000) for a, d in (("on", 1), ("skip", 2))
        ]
    }
    task = habitus.build_task(ring)
    assert "10,000 states, 20,000 transitions" in texts(habitus.draw(task))
    assert set(texts(habitus.draw(task, around="50", radius=2))) == {
        "on",
        "skip",
        *map(str, range(50, 55)),
    }


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_the_command_writes_each_format_and_overwrites_nothing(tmp_path, suffix, start):
    out = tmp_path / f"graph.{suffix}"
    habitus_command("draw", "contingency", "--task", "free_food", "--out", out)
    assert out.read_bytes().startswith(start)
    with pytest.raises(habitus.InputError, match="--force"):
        habitus_command("draw", "contingency", "--out", out)


def test_revaluing_in_mid_phase_acts_at_once():
    tree = {"use": "flat", "planner": {"use": "tree_search", "rate": 0.5}, "choice": {"beta": 5}}
    task = {"transitions": [edge("A", "eat", "A", outcome="food"), edge("A", "wait", "A")]}
    model = habitus.Experiment(scenario(tree, task, steps=99), tick=20.0, engine="python")
    model.step()
    model.revalue("food", -100)
    model.tick = 1.4
    model.step()
    assert model.agents.get("action") == ["wait"] * 3
