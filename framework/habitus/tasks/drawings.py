"""What a drawn graph says by convention: start markers, choice points, and labels such as `go:0.8`.

The conventions are those of AALpy, LearnLib, PRISM and Storm. Each step rewrites the graph in
place, until its attributes are the keys of a task.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeAlias

import networkx as nx

from habitus.reading.sheets import NOTHING
from habitus.support.errors import InputError
from habitus.tasks.importing import KEYS, REWARD

Drawing: TypeAlias = "nx.MultiDiGraph[str]"

_NUMBER = r"(?:\d+/[1-9]\d*|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*%?)"
_WITH_CHANCE = re.compile(
    rf"(?P<rest>(?s:.+?))[\s,;]*(?:[:\n(\[]\s*(?:p\s*=)?|[\s,;]p\s*=)\s*(?P<p>{_NUMBER})\s*[)\]]?"
)
_FRACTION = re.compile(r"(?<![\d.])(?:0?\.\d+|0,\d+|\d+(?:\.\d+)?\s*%|\d+/[1-9]\d*)")
_SETTING = re.compile(
    r"\b(?:p|prob\w*|r|rewards?|cost)\s*=\s*[-+]?\.?\d|[^\s/]\s+\+\d", re.IGNORECASE
)
_SIGNED = re.compile(
    r"(?P<sign>[-+\u2010-\u2015\u2212]?)\s*(?P<size>\.?\d[\d.,/%]*([eE][-+]?\d+)?)"
)
_SILENT = (*NOTHING, "nothing", "epsilon", "ε")
_POINTING = {"none": "is undirected", "both": "points both ways", "back": "is drawn backwards"}
_ADVICE = "Write labels as `go` or `go:0.8`, or give the attributes `action`, `p` and `reward`"


def _number(text: str) -> float:
    """Read `0.25`, `25%` or `1/4`. Anything else is NaN."""
    text = text.replace(",", ".").strip()
    if not re.fullmatch(_NUMBER, text):
        return math.nan
    above, _, below = text.replace("%", "/100").partition("/")
    return float(above) / float(below or 1)


def sum_to_one(texts: Iterable[str], within: float = 1e-5) -> bool:
    """Tell whether these could be the chances of one action's results."""
    return abs(sum(map(_number, texts)) - 1) <= within


def _has_no_action(edge: dict[str, Any]) -> bool:
    return not (edge.get("action") or edge.get("label"))


def _is_start_marker(drawing: Drawing, node: str) -> bool:
    """Tell whether a node is only the tail of the arrow that points at the start."""
    looks, edges = drawing.nodes[node], drawing.out_edges(node, data=True)
    if drawing.in_degree(node) or not edges:
        return False
    is_unseen = looks.get("shape") in ("none", "point", "plain", "plaintext")
    is_unseen |= "invis" in looks.get("style", "") or not node.strip()
    return node.startswith("__start") or (
        is_unseen and all(_has_no_action(edge) for *_, edge in edges)
    )


def _marked_starts(drawing: Drawing) -> list[str]:
    """Remove the start markers, and return the states that are marked in any way."""
    markers = [node for node in drawing if _is_start_marker(drawing, node)]
    starts = [state for marker in markers for state in drawing.successors(marker)]
    drawing.remove_nodes_from(markers)
    for node, data in drawing.nodes(data=True):
        flags = {data.get(key, "").casefold() for key in ("start", "initial")}
        is_storms = re.match(r"\d+\b.*: \{[^{}]*\binit\b[^{}]*\}", data.get("label", ""), re.DOTALL)
        if is_storms or flags & {"true", "yes", "1"}:
            starts.append(node)
    return starts


def _is_choice_point(drawing: Drawing, node: str) -> bool:
    """Tell whether a node is the dot at which one action's arrow forks into its results."""
    if drawing.nodes[node].get("shape") != "point" or drawing.in_degree(node) != 1:
        return False
    results = [edge for *_, edge in drawing.out_edges(node, data=True)]
    return (
        drawing.nodes[next(drawing.predecessors(node))].get("shape") != "point"
        and bool(results)
        and not any(edge.get("action") or math.isnan(_number(edge["label"])) for edge in results)
    )


def _join_choice_points(drawing: Drawing) -> bool:
    """Replace each state -> dot -> state by one edge. Tell whether there were any."""
    points = [node for node in drawing if _is_choice_point(drawing, node)]
    counts: dict[str, int] = defaultdict(int)
    for point in points:
        ((state, _, choice),) = drawing.in_edges(point, data=True)
        # PRISM writes `0:go` or `0`. Storm writes `{go}` or nothing.
        name = re.fullmatch(r"(?:\d+:)?\{?([^\n{}|]*)\}?", choice.get("label", ""))
        if name is None or re.search(r"\n\+?-?\d[\d.]*$", drawing.nodes[state].get("label", "")):
            raise InputError(f"the labels at state {state} hold rewards or rates. {_ADVICE}")
        action = choice.get("action") or name[1].strip() or str(counts[state])
        counts[state] += 1
        for _, target, result in list(drawing.out_edges(point, data=True)):
            for key in choice.keys() & result.keys() & KEYS["edge"]:
                raise InputError(f"'{key}' is given both before and after the point {point}")
            own = {"action": action, "p": result.get("p") or _number(result["label"])}
            drawing.add_edges_from([(state, target, choice | result | own)])
    drawing.remove_nodes_from(points)
    return bool(points)


def _put(edge: dict[str, Any], key: str, value: Any, where: str) -> None:
    """Add what a label says to an edge, unless an attribute says otherwise."""
    if (given := edge.get(key)) and given != value and _number(given) != value:
        raise InputError(f"{where}: its label gives {key} {value}, but its attribute gives {given}")
    edge[key] = value


def _read_labels(drawing: Drawing, is_automaton: bool) -> None:
    """Read each label as `action`, `action:chance`, `action/output` or `action/output:chance`.

    A name may itself hold a colon or a slash, so the file as a whole must show the convention.
    """
    edges = [each for each in drawing.edges(data=True) if not each[2].get("action")]
    edges = [each for each in edges if each[2].get("label")]
    matches = [_WITH_CHANCE.fullmatch(edge["label"]) for *_, edge in edges]
    chances = [found["p"] for found in matches if found]
    has_chances = any(not p.isdigit() and _number(p) <= 1 for p in chances)
    has_chances |= is_automaton and set(chances) == {"1"}
    matches = [found if has_chances else None for found in matches]
    rests = [m["rest"] if m else e["label"] for m, (*_, e) in zip(matches, edges, strict=True)]
    has_outputs = is_automaton or all("/" in _FRACTION.sub("", rest) for rest in rests)
    for (source, target, edge), found, action in zip(edges, matches, rests, strict=True):
        where = f"edge {source} -> {target}"
        if found:
            _put(edge, "p", _number(found["p"]), where)
        if not is_automaton:  # words that run over to the next line are one name
            action = re.sub(r"(?<=\S) *\n *(?=[^\W\d])", " ", action)
        if _SETTING.search(action) or "\n" in action or (is_automaton and "," in action):
            raise InputError(f"{where}: the label {edge['label']!r} is not one action. {_ADVICE}")
        name, slash, output = _FRACTION.sub("0", action).partition("/")
        if slash and name and not has_outputs and _SIGNED.fullmatch(output.strip()):
            cause = (
                "may give a reward, but other labels have no slash; give those one, as in `go/0`"
            )
            raise InputError(f"{where}: the label {edge['label']!r} {cause}, or write `action=`")
        if has_outputs and "/" in action:
            action, output = (part.strip() for part in action.split("/", 1))
            if signed := _SIGNED.fullmatch(output):
                if math.isnan(size := _number(signed["size"])) or "," in output:
                    raise InputError(f"{where}: {output!r} is not a clear number. {_ADVICE}")
                _put(edge, REWARD, size if signed["sign"] in "+" else -size, where)
            elif output not in _SILENT:
                _put(edge, "outcome", output, where)
        edge["action"] = action
    _refuse_unread_chances([each for each in edges if not each[2].get("p")])


def _refuse_unread_chances(edges: list[tuple[str, str, dict[str, Any]]]) -> None:
    """Refuse labels that differ only in fractions that sum to 1: they are not separate actions."""
    alike = defaultdict(list)
    for source, _, edge in edges:
        if found := _FRACTION.search(label := edge["label"]):
            words = re.sub(r"[\W\d]+", " ", label).split()
            alike[source, *words[:1]].append((found[0], label))
    for (state, *_), each in alike.items():
        if len(each) > 1 and sum_to_one((fraction for fraction, _ in each), within=0.02):
            labels = ", ".join(repr(label) for _, label in each[:4])
            raise InputError(f"the labels {labels} at state {state} look like chances. {_ADVICE}")


def read_conventions(drawing: Drawing, has_start: bool) -> None:
    """Turn a drawing's conventions into attributes. `has_start` says that the caller gives one."""
    for source, target, edge in drawing.edges(data=True):
        if source != target and edge.get("dir") in _POINTING:
            cause = "a task's graph must be directed, with one arrowhead at each edge's target"
            raise InputError(f"edge {source} -> {target} {_POINTING[edge['dir']]}; {cause}")
    for data in (*drawing.nodes.values(), *drawing.edges.values()):
        for key in ("outcome", "cues", "seen_as"):
            if data.get(key) in NOTHING and not (key == "seen_as" and data[key] in drawing):
                del data[key]
    size = len(drawing)
    starts = _marked_starts(drawing)
    has_marker = len(drawing) < size
    has_points = _join_choice_points(drawing)
    _read_labels(drawing, is_automaton=has_marker)
    if has_start:
        return
    starts = list(dict.fromkeys(filter(None, [drawing.graph.get("start"), *starts])))
    if len(starts) > 1:
        raise InputError(f"{', '.join(starts[:6])} are each marked as the start; give one `start`")
    if starts:
        drawing.graph["start"] = starts[0]
    elif (
        has_points and len(nx.descendants(drawing, first := next(iter(drawing)))) < len(drawing) - 1
    ):
        cause = (
            f"no state is marked as the start, and the first, {first}, does not lead to the rest"
        )
        raise InputError(f"{cause}; give `start`")
