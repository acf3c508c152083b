"""Sort the points of a sweep into sets, each of which needs one plan and one compile."""

import copy
from collections.abc import Iterator

import numpy as np
import pandas as pd

from habitus.compiling import follow
from habitus.contract import trees
from habitus.contract.plugin import by_path
from habitus.contract.values import checked
from habitus.planning.points import Points
from habitus.planning.task_sweep import TaskSweep, can_be_data
from habitus.scenario import checks
from habitus.scenario.scenario import Scenario
from habitus.scenario.sweep import Design, is_whole, parameter_at, phase_of
from habitus.support.errors import InputError

_SWEPT = ("architectures", "tasks", "phases", "outcomes")


def _task_sweeps(
    scenario: Scenario, points: pd.DataFrame, numeric: list[str]
) -> Iterator[tuple[str, TaskSweep]]:
    """Yield the tasks of which only numbers are swept. Swapped plugins might object to some."""
    swaps = any(
        path.startswith("architectures.") and path not in numeric for path in points.columns
    )
    for name in scenario.tasks if not swaps else ():
        paths = [path for path in points.columns if f"{path}.".startswith(f"tasks.{name}.")]
        keys = [path.removeprefix(f"tasks.{name}.") for path in paths]
        owners = sum(
            f"{name}.".startswith(f"{n}.") or n.startswith(f"{name}.") for n in scenario.tasks
        )
        if paths and owners == 1 and {*paths} <= {*numeric} and can_be_data(scenario, name, keys):
            yield name, TaskSweep(scenario, name, points[paths])


def _is_data(scenario: Scenario, path: str, swapped: list[str]) -> bool:
    """Tell whether a number is a phase's length, or a parameter of a tree that is not swapped."""
    architecture, _, targets = parameter_at(scenario, path) or ("", "", [])
    if not architecture or any(path.startswith(f"{other}.") for other in swapped):
        return phase_of(scenario, path) is not None
    return all(target.declaration.is_data(target.value) for target in targets)


def _first_refused(scenario: Scenario, batch: Points) -> int | None:
    """Return the first of a batch's points that some plugin's `validate` or `objection` refuses."""
    built = copy.deepcopy(scenario.architectures)
    plugins = [plugin for tree in built.values() for _, plugin in by_path(tree)]
    checking = [plugin for plugin in plugins if trees.overrides(plugin, "validate")]
    objecting = [plugin for plugin in plugins if trees.overrides(plugin, "objection")]
    graphs = list(checks.graphs_in_use(scenario).values()) if objecting else []
    changes = [
        (follow(built[name], t.path[:-1]), t.declaration, values.tolist())
        for (name, path), values in batch.parameters.items()
        for t in trees.targets(built[name], path)
        if t.stage is None
    ]
    for position in range(len(batch.numbers) if (checking or objecting) and changes else 0):
        for owner, declared, values in changes:
            setattr(owner, declared.name, (declared.number_type or float)(values[position]))
        try:
            for plugin in checking:
                plugin.validate()
            if any(plugin.objection(graph) for plugin in objecting for graph in graphs):
                return position
        except Exception:
            return position
    return None


def variants(scenario: Scenario, points: pd.DataFrame) -> Iterator[tuple[Scenario, Points]]:
    """Yield a checked scenario for each set of points that can share a plan."""
    for path in points.columns:
        if (first := path.partition(".")[0]) not in _SWEPT:
            hint = f"; write '{first.lower()}'" * (first.lower() in _SWEPT)
            cause = f"a path must lead into architectures, tasks, phases or outcomes{hint}"
            raise InputError(cause, ["sweep", path])
    design = checked(Design, {k: v for k, v in scenario.spec.sweep.items() if "." not in k})
    numeric = [path for path in points.columns if points[path].dtype.kind in "biuf"]
    swapped = [path.removesuffix(".use") for path in points.columns if path not in numeric]
    batched = [path for path in numeric if _is_data(scenario, path, swapped)]
    tasks = dict(_task_sweeps(scenario, points, numeric))
    shaping = [f"tasks.{name}.{key}" for name, task in tasks.items() for key in task.columns]
    others = [path for path in points.columns if path not in batched + shaping]
    rest = points[others].assign(**{f" {name}": task.shape for name, task in tasks.items()})
    keys = [repr(row) for row in rest.to_numpy().tolist()]
    for numbers in pd.Series(keys).groupby(keys, sort=False).indices.values():
        rows = points.iloc[numbers]
        fixed = {path: rows[path].tolist()[0] for path in sorted(others + shaping, key=len)}
        # Bounds that hold at both ends hold between.
        for end in ("max", "min") if batched else ("min",):
            made = scenario.at_point(fixed | {path: rows[path].agg(end).item() for path in batched})
        batch = Points(np.asarray(numbers), own_luck=design.own_luck)
        batch.tasks.update({name: task.at(batch.numbers) for name, task in tasks.items()})
        for path in batched:
            values = rows[path].to_numpy(float)
            if is_whole(scenario, path) and (values % 1).any():
                raise InputError("should be a whole number", ["sweep", path])
            if found := parameter_at(made, path):
                batch.parameters[found[:2]] = values
            else:
                batch.lengths[phase_of(made, path) or ""] = values
        if (refused := _first_refused(made, batch)) is not None:
            scenario.at_point(fixed | {path: rows[path].tolist()[refused] for path in batched})
        yield made, batch
