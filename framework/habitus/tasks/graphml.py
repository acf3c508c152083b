"""Read GraphML into a graph of text attributes.

The reader in networkx is not used, because it loses nested graphs, edges that share an id and
defaults for all elements, and it reads an empty default as the text `None`.
"""

from collections import defaultdict
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import networkx as nx

from habitus.reading.inputs import composed
from habitus.support.errors import InputError
from habitus.tasks.drawings import Drawing, sum_to_one
from habitus.tasks.importing import KEYS, key_of

_LABELS = ("NodeLabel", "EdgeLabel", "Label.Text", "Label")  # yEd's, and yEd Live's


def _text(given: str | None) -> str:
    return composed(given or "").strip()


class _Keys:
    """The attributes that a file declares, by the kind of element that they are for."""

    def __init__(self, root: Element) -> None:
        self.names: dict[tuple[str, str | None], str] = {}
        self.defaults: dict[str, dict[str, str]] = defaultdict(dict)
        for key in root.iter("key"):
            name = key_of(key.get("attr.name") or key.get("id"))
            name = "label" if name in ("edge_label", "node_label") else name  # Gephi's names
            kind = key.get("for", "all")
            if self.names.setdefault((kind, key.get("id")), name) != name:
                raise InputError(f"two keys have the id '{key.get('id')}'")
            if default := _text(key.findtext("default")):
                suited = [each for each in KEYS if name in KEYS[each]] or list(KEYS)
                for each in suited if kind == "all" else [kind]:
                    self.defaults[each][name] = default

    def given(self, element: Element, where: str) -> dict[str, str]:
        """Return an element's own attributes."""
        found: dict[str, str] = {}
        drawn = []
        for data in element.findall("data"):
            key, value = data.get("key"), _text(data.text)
            name = self.names.get((element.tag, key)) or self.names.get(("all", key))
            if name is None:
                raise InputError(f"{where}: no key '{key}' is declared for a {element.tag}")
            if len(data):
                labels = (each for each in data.iter() if each.tag in _LABELS)
                drawn += [_text(each.get("Text") or each.text) for each in labels]
            elif value and found.get(name, "") not in ("", value):
                raise InputError(f"{where}: '{name}' is both '{found[name]}' and '{value}'")
            else:
                found[name] = value or found.get(name, "")
        if any(drawn) and not found.get("label"):
            found["label"] = "\n\n".join(dict.fromkeys(filter(None, drawn)))
        return found


def _parse(content: bytes) -> Element:
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"not valid GraphML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if (count := len(root.findall("graph"))) != 1:
        raise InputError(f"a GraphML file must hold one graph, and this has {count}")
    if root.find(".//graph/hyperedge") is not None:
        raise InputError("a hyperedge is not a transition; draw an edge for each result instead")
    if root.find(".//locator") is not None:
        raise InputError("part of the graph is in another file, which a `locator` names")
    return root


def _direction(edge: Element, graph: Element) -> str:
    """Say which ways an edge points, in DOT's words."""
    is_directed = edge.get("directed", str(graph.get("edgedefault") == "directed"))
    if is_directed.casefold() not in ("true", "1"):
        return "none"
    arrows = edge.find("data//Arrows")
    if arrows is None:
        return "forward"
    at_source, at_target = (arrows.get(end, "none") != "none" for end in ("source", "target"))
    return [["none", "forward"], ["back", "both"]][at_source][at_target]


def _refuse_settings(attributes: dict[str, str], where: str) -> None:
    for name, value in attributes.items():
        if value and any(name in keys for keys in KEYS.values()):
            raise InputError(f"{where} has '{name}', which would not reach the states inside it")


def read_graphml(content: bytes) -> Drawing:
    """Return the states and edges of a file, including those inside groups."""
    root = _parse(content)
    keys, top = _Keys(root), root.findall("graph")[0]
    drawing: Drawing = nx.MultiDiGraph()
    drawing.graph |= keys.defaults["graph"] | keys.given(root, "the file")
    drawing.graph |= keys.given(top, "the graph")
    groups: dict[str, str] = {}
    for node in top.iter("node"):
        name = _text(node.get("id"))
        if not name or name in drawing or name in groups:
            raise InputError(f"each node needs an id of its own, and one has '{name}'")
        own = keys.given(node, f"node {name}")
        if node.find("graph/node") is None:
            drawing.add_nodes_from([(name, keys.defaults["node"] | own)])
        else:
            groups[name] = own.get("label", "").partition("\n")[0] or name
            set_here = dict(own.items() - keys.defaults["node"].items())
            _refuse_settings(set_here, f"the group '{groups[name]}'")
    for graph in top.iter("graph"):
        if graph is not top:
            _refuse_settings(keys.given(graph, "a nested graph"), "a nested graph")
        if "edgedefault" not in graph.attrib:
            graph.set("edgedefault", top.get("edgedefault", ""))
        for edge in graph.findall("edge"):
            source, target = _text(edge.get("source")), _text(edge.get("target"))
            where = f"edge {source} -> {target}"
            for end in (source, target):
                if end in groups:
                    cause = f"it touches the group '{groups[end]}'; join it to a state inside"
                    raise InputError(f"{where}: {cause}")
                if end not in drawing:
                    raise InputError(f"{where}: no node has the id '{end}'")
            attributes = keys.defaults["edge"] | keys.given(edge, where)
            drawing.add_edges_from(
                [(source, target, attributes | {"dir": _direction(edge, graph)})]
            )
    return _named_by_labels(drawing)


def _named_by_labels(drawing: Drawing) -> Drawing:
    """Editors number the nodes, so their labels are the names, unless two states share one."""
    names = {
        node: " ".join(data.get("label", "").split()) or node
        for node, data in drawing.nodes(data=True)
        if drawing.degree(node)
    }
    if len(set(names.values())) < len(names):
        return drawing
    taken = set(names.values())
    drawing.remove_nodes_from((drawing.nodes.keys() - names.keys()) & taken)
    if "start" in drawing.graph:
        drawing.graph["start"] = names.get(drawing.graph["start"], drawing.graph["start"])
    for _, data in drawing.nodes(data=True):
        if data.get("seen_as") in names and data["seen_as"] not in taken:
            data["seen_as"] = names[data["seen_as"]]
    renamed: Drawing = nx.relabel_nodes(drawing, names)
    return renamed


def read_weights(drawing: Drawing) -> None:
    """Take Gephi's weights as chances if they can be, and refuse those that would be lost."""
    edges = list(drawing.edges(data=True))
    if any(data.get("p") for *_, data in edges):
        return
    weights = defaultdict(list)
    for source, _, data in edges:
        weights[source, data.get("action")].append(data.get("weight") or "1")
    if all(sum_to_one([weight]) for each in weights.values() for weight in each):
        return
    for (state, action), each in weights.items():
        if not sum_to_one(each):
            raise InputError(
                f"the weights of '{action}' in '{state}' ({', '.join(each[:6])}) are not chances "
                "that sum to 1. Rename `weight` as `reward` or `p`, or remove it. Gephi also adds "
                "up weights when it merges parallel edges, which loses actions"
            )
    for *_, data in edges:
        data["p"] = data.get("weight") or "1"
