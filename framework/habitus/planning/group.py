"""One group's phases and tasks, as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from habitus.contract.messages import Space
from habitus.contract.plugin import walk
from habitus.contract.trees import overrides
from habitus.planning.points import SweptTask
from habitus.tasks.graph import TaskGraph
from habitus.tasks.tables import TaskTables


@dataclass(frozen=True, eq=False)
class PlannedPhase:
    """One phase of one group.

    Attributes:
        swept: The task's numbers at each point, if they are swept.
        start: The true state that it starts in.
        lengths: How far it counts in its `unit`: at each point, or one number for all.
        stimulation: By edge: what is added to errors, their scale, their floor, and whether they
            keep their sign. Empty if the phase has none.
        yoked_to: The group whose outcomes it delivers, and the number of that group's phase.
        arms: The action that those outcomes wait for, or `ANY`.
        by_responses: Whether they fall due by the count of that action, and not by time.
        until: The rewarded trials that end it, among how many, and whether in each state.
        variables: For each that it draws, a list or a distribution.
        changes: By architecture, the values that it gives to parameters and aliases.
    """

    task_name: str
    task: TaskGraph
    tables: TaskTables
    swept: SweptTask | None
    start: int
    unit: str
    lengths: np.ndarray
    utilities: list[float]
    learning: bool
    extinction: bool
    stimulation: np.ndarray
    yoked_to: tuple[str, int] | None
    arms: int
    by_responses: bool
    until: tuple[int, int, bool] | None
    resets: bool
    is_copy: bool
    variables: Mapping[str, Any]
    changes: Mapping[str, Mapping[str, Any]]


def _has_hooks(task: TaskGraph) -> bool:
    """Tell whether each subject needs its own copy of a task's plugin."""
    plugin, hooks = task.plugin, ("setup", "reset", "enter_phase")
    if plugin is None or overrides(plugin, "condition"):
        return task.is_dynamic
    return task.is_dynamic or any(overrides(each, hook) for each in walk(plugin) for hook in hooks)


@dataclass(frozen=True, eq=False)
class Group:
    """The phases that some subjects go through, with the true space and the one that they see."""

    name: str
    labels: list[str]
    phases: list[PlannedPhase]
    true: Space
    seen: Space

    @cached_property
    def tasks(self) -> list[TaskGraph]:
        """Each phase's task."""
        return [phase.task for phase in self.phases]

    @cached_property
    def dynamics(self) -> list[TaskGraph]:
        """The tasks whose plugins run beside each subject."""
        return list(filter(_has_hooks, dict.fromkeys(self.tasks)))

    @cached_property
    def labels_of(self) -> dict[str, list[str]]:
        """The names of the true states, actions, outcomes and cues, by number."""
        return {kind: list(numbers) for kind, numbers in self.true.names.items()}

    @cached_property
    def rolls_back(self) -> bool:
        """Whether a phase resets its subjects, or runs on copies of them."""
        return any(phase.resets or phase.is_copy for phase in self.phases)

    @cached_property
    def stages(self) -> int:
        """How many stages its states declare."""
        return 1 + max(int(phase.tables.stage.max()) for phase in self.phases)
