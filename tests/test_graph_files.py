"""GraphML and DOT as editors and automata tools write them."""

import unicodedata

import numpy as np
import pytest

import habitus
from habitus import InputError
from test_tasks import read

KEYS = """<key id="act" for="edge" attr.name="action"/><key id="pay" for="edge" attr.name="reward"/>
<key id="ng" for="node" yfiles.type="nodegraphics"/>
<key id="eg" for="edge" yfiles.type="edgegraphics"/>"""


def graphml(body, keys="", direction="directed"):
    return f"""<graphml xmlns="http://graphml.graphdrawing.org/xmlns"
    xmlns:y="http://www.yworks.com/xml/graphml">{KEYS}{keys}
    <graph edgedefault="{direction}">{body}</graph></graphml>"""


def data(**values):
    return "".join(f'<data key="{key}">{value}</data>' for key, value in values.items())


def node(name, inside="", **values):
    return f'<node id="{name}">{data(**values)}{inside}</node>'


def arrow(source, target, more="", **values):
    return f'<edge source="{source}" target="{target}" {more}>{data(**values)}</edge>'


def yed_node(label):
    return f"<y:ShapeNode><y:NodeLabel>{label}<y:LabelModel/></y:NodeLabel></y:ShapeNode>"


def yed_edge(*labels, source="none", target="standard"):
    texts = "".join(f"<y:EdgeLabel>{label}</y:EdgeLabel>" for label in labels)
    return f'<y:GenericEdge><y:Arrows source="{source}" target="{target}"/>{texts}</y:GenericEdge>'


def rows(task):
    return sorted(
        (e.source, e.action, e.to, round(e.p, 6), *e.delivered.items())
        for e in task.spec.transitions
    )


TWO = node("a") + node("b")
BACK = arrow("b", "a", act="back")
LOOP = TWO + arrow("a", "b", act="on") + BACK
PLAIN = [("a", "on", "b", 1), ("b", "back", "a", 1)]
RISKY = [("a", "on", "a", 0.25), ("a", "on", "b", 0.75), ("b", "back", "a", 1)]
GEPHI = """<key id="l" for="edge" attr.name="Edge Label"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"/>"""


def default(name, text, kind='for="edge"'):
    return f'<key id="k" {kind} attr.name="{name}"><default>{text}</default></key>'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (graphml(LOOP, default("outcome", "")), PLAIN),
        (graphml(LOOP, default("outcome", "None")), PLAIN),
        (graphml(LOOP, default("amount", "\n ")), PLAIN),
        (graphml(LOOP, default("reward", "0.00")), PLAIN),
        (graphml(LOOP, default("reward", 2, "")), [(*row, ("reward", 2)) for row in PLAIN]),
        (graphml(LOOP.replace("<edge", '<edge directed="true"'), "", "undirected"), PLAIN),
        (graphml(LOOP).replace('xmlns="http://graphml.graphdrawing.org/xmlns"', ""), PLAIN),
        (
            graphml(
                node("a", '<port name="n"/>')
                + node("room", f"<graph>{node('b')}{BACK}</graph>")
                + arrow("a", "b", 'sourceport="n"', act="on"),
                default("dwell", 2, 'for="node"'),
            ),
            PLAIN,
        ),
        (
            graphml(node("a") + "".join(arrow("a", "a", 'id="e"', act=x) for x in "xy")),
            [("a", "x", "a", 1), ("a", "y", "a", 1)],
        ),
        (
            graphml(
                node("n0", f"<graph>{node('n0::n0', ng=yed_node('a'))}</graph>", ng=yed_node("a"))
                + node("n1", ng=yed_node("b"))
                + arrow("n0::n0", "n1", eg=yed_edge("", "on", "0.75"))
                + arrow("n0::n0", "n0::n0", eg=yed_edge("on (25%)"))
                + arrow("n1", "n0::n0", eg=yed_edge("back"))
            ),
            RISKY,
        ),
        (graphml(TWO + arrow("a", "b", l="on", w="1.0") + BACK, GEPHI), PLAIN),
        (
            graphml(
                TWO + arrow("a", "b", l="on", w=0.75) + arrow("a", "a", l="on", w=0.25) + BACK,
                GEPHI,
            ),
            RISKY,
        ),
    ],
    ids=lambda _: "",
)
def test_graphml_is_read(tmp_path, text, expected):
    task = read(tmp_path, "t.graphml", text)
    assert (task.spec.start, rows(task)) == ("a", expected)


def test_an_empty_default_hides_no_state(tmp_path):
    task = read(tmp_path, "t.graphml", graphml(LOOP, default("seen_as", "", 'for="node"')))
    assert habitus.to_gymnasium(task).unwrapped.state_names == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (graphml(LOOP + "<hyperedge/>"), "hyperedge"),
        (graphml(LOOP, "", "undirected"), "a -> b is undirected"),
        (graphml(LOOP + arrow("b", "a", 'directed="false"', act="x")), "b -> a is undirected"),
        (graphml(LOOP + arrow("a", "b", eg=yed_edge("x", source="delta"))), "both ways"),
        (graphml(LOOP + arrow("a", "b", eg=yed_edge("x", "food"))), "not one action"),
        (graphml(LOOP + node("a")), "an id of its own"),
        (graphml(LOOP + arrow("c", "a", act="x")), "no node has the id 'c'"),
        (graphml(LOOP + arrow("a", "a", lost="x")), "no key 'lost'"),
        (graphml(LOOP, '<key id="act" for="edge" attr.name="p"/>'), "two keys"),
        (graphml(LOOP + "</graph><graph>"), "one graph"),
        (graphml(LOOP + node("g", f"<graph>{node('c')}</graph>") + arrow("a", "g")), "group 'g'"),
        (
            graphml(LOOP + node("g", f"<graph>{node('c')}</graph>", k=3), default("dwell", 1, "")),
            "would not reach",
        ),
        (graphml(TWO + arrow("a", "b", l="on", w=2) + BACK, GEPHI), "weights of 'on' in 'a'"),
    ],
    ids=lambda _: "",
)
def test_graphml_is_refused_by_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=f"t.graphml: .*{words}"):
        read(tmp_path, "t.graphml", text)


def risky(rare, common, back):
    return f'a -> a [label="{rare}"]; a -> b [label="{common}"]; b -> a [label="{back}"]'


MARKER = 'b; __start0 [label="", shape=none]; __start0 -> a;'
POINTS = "node [shape=point]; p; q; node [shape=box];"
FORKS = 'p -> a [label="0.25"]; p -> b [label="3/4"]; q -> a [label=1];'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (risky("on:0.25", "on:0.75", "back:1"), RISKY),
        (MARKER + risky("on : 0.25", "on : 0.75", "back : 1.0"), RISKY),
        (risky("on [1/4]", r"on\n75%", "back"), RISKY),
        (risky("on, p=.25", "on (p = 7.5e-1)", "back"), RISKY),
        (
            MARKER + risky("on/none:0.25", "on/food:0.75", "back/-2:1.0"),
            [RISKY[0], (*RISKY[1], ("food", 1)), (*RISKY[2], ("reward", -2))],
        ),
        (
            risky("key:0", "key:1", "up/down"),
            [("a", "key:0", "a", 1), ("a", "key:1", "b", 1), ("b", "up/down", "a", 1)],
        ),
        (f'a; b; {POINTS} a -> p [label="0:on"]; b -> q [label="0:back"]; {FORKS}', RISKY),
        (
            f'b; a [label="1: {{init}}"]; {POINTS} a -> p [label="{{on}}"]; b -> q; {FORKS}',
            [*RISKY[:2], ("b", "0", "a", 1)],
        ),
        ('b; "" [shape=none]; "" -> a; a:n -> b [xlabel=on]; b -> a [label=<<b>back</b>>]', PLAIN),
        ("a -> b [label=on]; b -> a [label=back]; a -> a [style=invis]", PLAIN),
        (r'a -> a [label="go\non"]', [("a", "go on", "a", 1)]),
        (
            "a -> b [label=on]; subgraph cluster { edge [reward=2]; b -> a [label=back] }"
            "edge [reward=3]",
            [PLAIN[0], (*PLAIN[1], ("reward", 2))],
        ),
        (
            "a -> a [key=0, label=x, reward=1]; a -> a [key=0, label=y]",
            [("a", "x", "a", 1, ("reward", 1)), ("a", "y", "a", 1)],
        ),
        ('charset=latin1; a -> a [label="é } strict"]', [("a", "é } strict", "a", 1)]),
    ],
)
@pytest.mark.parametrize("opening", ["digraph", "/* { */ strict digraph", "// old Mac\rdigraph"])
def test_dot_is_read(tmp_path, opening, body, expected):
    task = read(tmp_path, "t.dot", f"{opening} {{ {body} }} // the end")
    assert (task.spec.start, rows(task)) == ("a", expected)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (risky("on:0.25", "on:0.65", "back"), "sum to 0.9"),
        (risky("0.25 on", "0.75 on", "back"), "look like chances"),
        (risky("0.25", "0.75", "1"), "look like chances"),
        (risky("stay", "on, r=5", "back"), "not one action"),
        (MARKER + risky("x, y", "on", "back"), "not one action"),
        ('a -> a [label="on:1.0", p=0.5]', "its label gives p 1"),
        ("start=b;" + MARKER + risky("x", "y", "z"), "each marked as the start"),
        ("a -> b [label=on, dir=both]", "both ways"),
        ('"%a" -> "%a" [label=on]', "begins with %"),
        ("subgraph { dwell=2; a -> a [label=on] }", "a subgraph has 'dwell'"),
        ("a -> a [label=on] } digraph { b -> b [label=on]", "one graph"),
        (f"b; a; {POINTS} a -> p; b -> q; p -> b [label=1]; q -> b [label=1]", "give `start`"),
    ],
)
def test_dot_is_refused_by_cause(tmp_path, body, words):
    with pytest.raises(InputError, match=f"t.dot: .*{words}"):
        read(tmp_path, "t.dot", f"digraph {{ {body} }}")


WHOLE = "Zoë"
APART = unicodedata.normalize("NFD", WHOLE)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("csv", f"from,action,to\n{WHOLE},{APART},{APART}\n"),
        ("dot", f'digraph {{ "{WHOLE}" -> "{APART}" [label="{APART}"] }}'),
        ("graphml", graphml(node(WHOLE) + arrow(WHOLE, APART, act=APART))),
        ("yaml", f"transitions: [{{from: {WHOLE}, action: {APART}, to: {APART}}}]"),
    ],
)
def test_an_accent_has_one_spelling(tmp_path, suffix, text):
    assert rows(read(tmp_path, f"t.{suffix}", text)) == [(WHOLE, WHOLE, WHOLE, 1)]


def test_a_files_name_keeps_its_spelling(tmp_path):
    np.savez(tmp_path / f"{APART}.npz", transitions=[[[1]]], states=[APART], actions=[b"on"])
    text = f"tasks: {{t: {{file: {APART}.npz}}}}\narchitectures: {{it: flat}}\n"
    (tmp_path / "s.yaml").write_text(text + "phases: {only: {steps: 1}}", "utf-8")
    assert rows(habitus.Scenario(tmp_path / "s.yaml").tasks["t"]) == [(WHOLE, "on", WHOLE, 1)]


@pytest.mark.parametrize("cost", ["-1", "\u22121", "\u2013 1", "-1e0"])
def test_a_cost_in_a_label_may_have_any_minus(tmp_path, cost):
    text = f'digraph {{ a -> b [label="on / +2"]; b -> a [label="back/{cost}"] }}'
    assert habitus.solve(read(tmp_path, "cost.dot", text)).reward_rate == pytest.approx(0.5)


def test_a_reward_in_only_some_labels_is_refused(tmp_path):
    with pytest.raises(InputError, match="other labels have no slash"):
        read(tmp_path, "some.dot", 'digraph { a -> b [label="on/2"]; b -> a [label="back"] }')
