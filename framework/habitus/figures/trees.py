"""Trees: the plugins of an architecture, and the search behind one decision."""

from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from habitus.contract import registry
from habitus.contract.declarations import parameters
from habitus.contract.plugin import Plugin, children
from habitus.figures import style
from habitus.figures.layout import lay_out
from habitus.figures.paint import Canvas

_FILLS = {
    "controller": "#D6E9F6",
    "valuer": "#D5EFE6",
    "world_model": "#EAF5D3",
    "arbiter": "#FBE3C4",
    "choice_rule": "#F5DDEB",
    "executor": "#FAF6C9",
    "macro_rule": "#E6E6E6",
    "option_policy": "#E2DDF5",
}


@dataclass
class Branch:
    """A node, the label of the arrow that leads to it, and the nodes below it."""

    text: str
    label: str = ""
    fill: str = "#F4F4F4"
    is_marked: bool = False
    below: list["Branch"] = field(default_factory=list)


def draw(root: Branch, ax: Axes | None, shown: bool, direction: str = "LR") -> Figure:
    """Draw a tree. Marked branches have heavy arrows."""
    nodes, edges = [root], []
    for number, node in enumerate(nodes):
        for child in node.below:
            edges.append((number, len(nodes), child.label))
            nodes.append(child)
    canvas = Canvas(lay_out([node.text for node in nodes], edges, direction), ax, shown)
    for number, node in enumerate(nodes):
        canvas.node(number, node.text, node.fill)
        if number:
            look = (style.COLOURS[0], 2.6) if node.is_marked else (style.FAINT, 1.0)
            canvas.arrow(number - 1, node.label, *look)
    return style.figure_of(canvas.ax)


def of_plugins(plugin: Plugin, label: str = "") -> Branch:
    """Return a plugin tree, with the parameters that differ from their defaults."""
    changed = [
        f"{name} = {getattr(plugin, name)!r:.40}"
        for name, declared in parameters(plugin).items()
        if getattr(plugin, name) != declared.default
    ]
    name = registry.reference_to(type(plugin)).rpartition(":")[2]
    below = [of_plugins(child, ".".join(map(str, path))) for path, child in children(plugin)]
    fill = _FILLS.get(plugin.kind, "#FFFFFF")
    return Branch("\n".join([name, *changed]), label, fill, below=below)
