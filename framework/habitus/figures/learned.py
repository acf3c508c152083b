"""The model that a subject has learned, beside the true graph, on one layout."""

from collections import defaultdict
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from habitus.figures import style
from habitus.figures.grid import Grid
from habitus.figures.layout import lay_out
from habitus.figures.overlay import TaskPicture
from habitus.figures.paint import Canvas
from habitus.figures.state_graph import MOST_ARROWS
from habitus.support.errors import InputError

Belief = tuple[str, str, str, float]  # state, option, next state, chance


def _truth(picture: TaskPicture) -> list[Belief]:
    """Return the transitions as they are seen. Cases and states that look alike count equally."""
    chances: dict[tuple[str, str, str], float] = defaultdict(float)
    totals: dict[tuple[str, str], float] = defaultdict(float)
    seen = picture.seen
    for edge in picture.edges:
        totals[seen(edge.source), edge.action] += edge.p
        if not (edge.ends_trial and picture.task.spec.episodic):
            chances[seen(edge.source), edge.action, seen(edge.to)] += edge.p
    return [(*key, chance / totals[key[:2]]) for key, chance in chances.items()]


def draw(
    graph: TaskPicture, learned: list[Belief], axes: Sequence[Axes] | None, shown: bool
) -> Figure:
    """Draw both. An arrow's width is its chance. The ends of episodes are left out."""
    shown_states = list(dict.fromkeys(map(graph.seen, graph.states)))
    learned = [belief for belief in learned if belief[0] in shown_states]
    sides = {"The task": _truth(graph), "As the subject has learned it": learned}
    if isinstance(graph, Grid):
        axes = graph.panels(2, 2, shown) if axes is None else axes
        for ax, (title, beliefs) in zip(axes, sides.items(), strict=True):
            graph.draw_links([(state, to, chance) for state, _, to, chance in beliefs], ax)
            ax.set_title(title, size=10)
        return style.figure_of(axes[0])
    keys = list(dict.fromkeys(belief[:3] for beliefs in sides.values() for belief in beliefs))
    if not graph.is_readable or len(keys) > MOST_ARROWS:
        raise InputError("this model is too large to read; draw the part `around` one state")
    states = list(dict.fromkeys([*shown_states, *(key[2] for key in keys)]))
    edges = [
        (states.index(state), states.index(to), f"{option}\np = 0.00") for state, option, to in keys
    ]
    layout = lay_out(states, edges)
    if axes is None:
        width, height = (layout.corners[1] - layout.corners[0]) / 72
        axes = style.new_figure(2 * width + 0.4, height + 0.5, shown).subplots(1, 2)
    colours = dict(zip(dict.fromkeys(key[1] for key in keys), style.COLOURS, strict=False))
    for ax, (title, beliefs) in zip(axes, sides.items(), strict=True):
        canvas = Canvas(layout, ax, shown)
        for state, option, to, chance in beliefs:
            colour, number = colours.get(option, style.INK), keys.index((state, option, to))
            canvas.arrow(number, f"{option}\np = {chance:.2f}", colour, 0.4 + 2 * chance)
        for number, state in enumerate(states):
            canvas.node(number, state)
        ax.set_title(title, size=10)
    return style.figure_of(axes[0])
