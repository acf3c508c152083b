"""The numbers that differ between the points of one plan."""

from dataclasses import dataclass, field

import numpy as np

from habitus.tasks.graph import Numbers


@dataclass(frozen=True)
class SweptTask:
    """One task, at points that give it one shape.

    Attributes:
        numbers: Those of each distinct graph, stacked.
        graph: Each point's position in that stack.
        parameters: Each point's value of the task plugin's swept parameters.
    """

    numbers: Numbers
    graph: np.ndarray
    parameters: dict[str, np.ndarray]


@dataclass(frozen=True)
class Points:
    """Points that differ only in numbers which the engine can give to each subject.

    Attributes:
        numbers: Their rows in the table of points.
        parameters: By architecture and path within it, each point's value.
        lengths: By phase, each point's length.
        tasks: By name, the tasks whose numbers differ.
        own_luck: Whether each point has new subjects, in place of common random numbers.
    """

    numbers: np.ndarray
    parameters: dict[tuple[str, str], np.ndarray] = field(default_factory=dict)
    lengths: dict[str, np.ndarray] = field(default_factory=dict)
    tasks: dict[str, SweptTask] = field(default_factory=dict)
    own_luck: bool = False
