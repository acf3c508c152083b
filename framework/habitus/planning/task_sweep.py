"""Find which points of a sweep give a task the same shape, so that its numbers can be data."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from habitus.contract.declarations import declarations, parameters, withhold
from habitus.contract.plugin import walk
from habitus.contract.trees import overrides
from habitus.planning.points import SweptTask
from habitus.scenario.changes import changed
from habitus.scenario.scenario import Scenario
from habitus.tasks.graph import Numbers, TaskGraph, build_task, task_of_plugin

Keys = tuple[str, ...]


def can_be_data(scenario: Scenario, name: str, keys: list[str]) -> bool:
    """Tell whether the graph and these parameters are all that sweeping them can change."""
    if any(overrides(plugin, "objection") for plugin in scenario.plugins()):
        return False
    measures = (each for measure in scenario.measures.values() for each in walk(measure.plugin))
    if any(getattr(each, "knows_transitions", False) for each in measures):
        return False  # they see events later, when the tables may be those of another point
    plugin = scenario.tasks[name].plugin
    if plugin is None:
        return True
    declared = parameters(plugin)
    return vars(plugin).keys() == declarations(type(plugin)).keys() and all(
        key in declared and declared[key].is_data(getattr(plugin, key)) for key in keys
    )


class TaskSweep:
    """Builds a task once for each distinct value of the swept numbers that its graph depends on.

    Attributes:
        shape: A number for each point, which is the same if the task's shape is.
    """

    def __init__(self, scenario: Scenario, name: str, columns: pd.DataFrame) -> None:
        self.scenario, self.name = scenario, name
        self.columns = columns.rename(columns=lambda path: path.removeprefix(f"tasks.{name}."))
        self.plugin = scenario.tasks[name].plugin
        self._written = {} if self.plugin else scenario.tasks[name].spec.plain()
        self._built: dict[Keys, dict[tuple[Any, ...], int]] = {}
        self._numbers: list[Numbers] = []
        self._shapes: dict[object, int] = {}
        self._shape_of: list[int] = []
        self._graph = np.array([self._find(row) for row in self.columns.to_dict("records")])
        self.shape = np.array(self._shape_of)[self._graph]

    def _find(self, values: Mapping[Any, Any]) -> int:
        """Check a point, and return the position of its graph."""
        try:
            plugin = self._plugin_at(values)
            for read, known in self._built.items():
                if (key := tuple(values[name] for name in read)) in known:
                    return known[key]
            task, shape, read = self._build(plugin, values)
        except Exception:  # the whole scenario's checks say what is wrong, and where
            point = {f"tasks.{self.name}.{key}": value for key, value in values.items()}
            task = self.scenario.at_point(point).tasks[self.name]
            shape, read = task.shape(), tuple(values)
        position = len(self._numbers)
        self._built.setdefault(read, {})[tuple(values[name] for name in read)] = position
        self._numbers.append(task.numbers())
        self._shape_of.append(self._shapes.setdefault(shape, len(self._shapes)))
        return position

    def _plugin_at(self, values: Mapping[str, Any]) -> Any:
        if self.plugin is None:
            return None
        plugin = copy.copy(self.plugin)
        for key, value in values.items():
            setattr(plugin, key, getattr(type(plugin), key).check(value))
        plugin.validate()
        return plugin

    def _build(self, plugin: Any, values: Mapping[str, Any]) -> tuple[TaskGraph, object, Keys]:
        """Return the task at a point, its shape, and which of the values those depend on."""
        if plugin is None:
            written = self._written
            for key, value in values.items():
                written = changed(written, key, value)[0]
            task = build_task(written)
            return task, task.shape(), tuple(values)
        unread = withhold(plugin, values)
        task = task_of_plugin(plugin)
        return task, task.shape(), tuple(key for key in values if key not in unread)

    def at(self, points: np.ndarray) -> SweptTask:
        """Return the task at these points, which have one shape."""
        distinct, graph = np.unique(self._graph[points], return_inverse=True)
        stacked = map(np.array, zip(*(self._numbers[each] for each in distinct), strict=True))
        swept = self.columns.items() if self.plugin else ()
        given = {str(key): column.to_numpy(float)[points] for key, column in swept}
        return SweptTask(Numbers(*stacked), graph, given)
