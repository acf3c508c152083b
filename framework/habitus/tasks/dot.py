"""Read Graphviz's DOT into a graph of text attributes."""

import html
import re
from collections.abc import Mapping
from typing import Any

import networkx as nx

from habitus.support.errors import InputError
from habitus.tasks.drawings import Drawing
from habitus.tasks.importing import KEYS, key_of

_TOKEN = re.compile(
    r"""(?P<comment> //[^\n]* | /\*.*?\*/ | ^\#[^\n]* )
      | (?P<renamed> (?:\b(?:key|charset)|"(?:key|charset)") (?=\s*=) )
      | "(?:[^"\\]|\\.)*+" | <(?:[^<>]|<[^<>]*+>)*+> | \w+ | \S""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def _with_every_edge(text: str) -> str:
    """Undo what makes Graphviz lose edges or garble names, and refuse what it would skip.

    It merges parallel edges in a `strict` graph, and those with the same `key`. It decodes the
    text again by its `charset`. It stops reading at the end of the first graph. And it cannot
    hand over a node called "", which is a usual start marker.
    """
    depth, has_ended, last = 0, False, ""

    def rewritten(token: re.Match[str]) -> str:
        nonlocal depth, has_ended, last
        if token["comment"]:
            return token[0]
        if has_ended and token[0] != ";":
            line = text.count("\n", 0, token.start()) + 1
            raise InputError(f"a DOT file must hold one graph, but more follows on line {line}")
        depth += (token[0] == "{") - (token[0] == "}")
        has_ended |= token[0] == "}" and depth == 0
        before, last = last, token[0]
        if token[0] == '""' and before not in ("=", "+"):
            return '" "'
        if token["renamed"]:
            return "unused"
        return "" if depth == 0 and token[0].casefold() == "strict" else token[0]

    return _TOKEN.sub(rewritten, text)


def _attributes(given: Mapping[str, str], where: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in given.items():
        if value.strip() and found.setdefault(key_of(name), value.strip()) != value.strip():
            raise InputError(f"{where}: '{key_of(name)}' is given twice")
    label = found.get("label") or found.get("xlabel", "")
    label = re.sub(r"\\[nlr]|(?i:<br\b[^<>]*>)", "\n", label)
    if re.search(r"</\w+>", label):
        label = html.unescape(re.sub(r"<[^<>]*>", "", label))
    return found | {"label": label.strip()}


def _check_subgraphs(graph: Any, inherited: Mapping[str, str]) -> None:
    for subgraph in graph.subgraphs():
        for name, value in subgraph.graph_attr.items():
            is_setting = any(key_of(name) in keys for keys in KEYS.values())
            if is_setting and value not in ("", inherited.get(name)):
                raise InputError(
                    f"a subgraph has '{name}', which would not reach what is inside it; "
                    "write it in `node [...]` or `edge [...]` there, or on the whole graph"
                )
        _check_subgraphs(subgraph, inherited)


def read_dot(text: str) -> Drawing:
    """Return the nodes and edges of a file, each with the defaults that held where it stood."""
    import pygraphviz

    try:
        parsed = pygraphviz.AGraph(string=_with_every_edge(re.sub(r"\r\n?", "\n", text)))
        nodes = parsed.nodes()
    except pygraphviz.DotError:
        raise InputError("not valid DOT") from None
    except TypeError:
        raise InputError("Graphviz drops a node's name if it begins with %; rename it") from None
    if not parsed.is_directed():
        raise InputError("a task's graph must be directed: write `digraph`, and `->` for `--`")
    _check_subgraphs(parsed, dict(parsed.graph_attr))
    drawing: Drawing = nx.MultiDiGraph()
    drawing.graph |= _attributes(parsed.graph_attr, "the graph")
    for node in nodes:
        drawing.add_nodes_from([(str(node), _attributes(node.attr.to_dict(), f"state {node}"))])
    for edge in parsed.edges():
        source, target = map(str, edge)
        attributes = _attributes(edge.attr.to_dict(), f"edge {source} -> {target}")
        is_for_layout = "invis" in attributes.get("style", "") and not (
            attributes["label"] or "action" in attributes
        )
        if not is_for_layout:
            drawing.add_edges_from([(source, target, attributes)])
    return drawing
