"""Choose how to draw a task."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from habitus.figures.grid import Grid
from habitus.figures.overlay import Overlay, TaskPicture
from habitus.figures.state_graph import Positions, StateGraph
from habitus.tasks.graph import TaskGraph, build_task


def picture_of(
    task: TaskGraph, positions: Positions | None = None, around: str | None = None, radius: int = 2
) -> TaskPicture:
    """Lay a task out: as a maze if it is a grid, unless its states are given other positions."""
    if task.spec.grid and not positions:
        return Grid(task, around, radius)
    return StateGraph(task, positions, around, radius)


def draw(
    task: Any,
    *,
    positions: Positions | None = None,
    around: str | None = None,
    radius: int = 2,
    ax: Axes | None = None,
) -> Figure:
    """Draw a task: as a maze if it is a `grid`, and otherwise as a state graph.

    Args:
        task: Anything that a scenario takes as a task, such as a networkx graph.
        positions: Where to put each state of a graph, in any units. By default, Graphviz decides.
        around: Draw only the states that can be reached from this one; in a maze, the cells nearby.
        radius: In how many steps, or cells.
        ax: The matplotlib axis to draw on.
    """
    return picture_of(build_task(task), positions, around, radius).draw(Overlay(), ax)
