"""What `run.json` says: all that is needed to repeat a run."""

import importlib.metadata
import json
import platform
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from habitus.compiling import fingerprint
from habitus.contract import registry, trees
from habitus.contract.plugin import Plugin
from habitus.planning.plan import Plan
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError

FORMAT = 1
_PACKAGES = ("habitus", "numpy", "llvmlite", "mesa", "networkx", "scipy", "pandas")


@cache
def versions() -> dict[str, str]:
    """Return the versions of Python and of the libraries that shape a result."""
    return {"python": platform.python_version()} | {
        n: importlib.metadata.version(n) for n in _PACKAGES
    }


def fingerprints(plugins: Iterable[Plugin]) -> dict[str, str]:
    """Return a hash of the code of each of these plugins."""
    classes = dict.fromkeys(map(type, plugins))
    return {registry.reference_to(cls): fingerprint(cls)[:16] for cls in classes}


def describe(scenario: Scenario, plans: list[Plan], starts: object, logged: int) -> dict[str, Any]:
    """Return what is known of a run before it starts. The plugins' `starts` are hashed too."""
    record = {
        "format": FORMAT,
        "scenario": scenario.plain(),
        "seed": scenario.seed,
        "logged_subjects": logged,
        "versions": versions(),
        "plugins": fingerprints(plugin for plan in plans for plugin in plan.plugins),
        "labels": {name: m.plugin.label() or name for name, m in scenario.measures.items()},
    }
    # A graph may come from a file that a plugin or a sweep names, so the graphs count too.
    graphs = [task.spec.model_dump_json() for plan in plans for task in plan.tasks.values()]
    tasks = [task for plan in plans if plan.points for task in plan.points.tasks.values()]
    swept = [array for task in tasks for array in (*task.numbers, task.graph)]
    text = json.dumps(record, default=repr)
    return {**json.loads(text), "key": fingerprint([text, graphs, [swept, starts]])}


def readable(points: pd.DataFrame) -> pd.DataFrame:
    """Write the values of a sweep that are not plain numbers or names as text."""

    def text(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(trees.plain(value))

    mixed = [path for path in points.columns if points[path].dtype == object]
    return points.assign(**{path: points[path].map(text) for path in mixed})


def read(folder: Path) -> dict[str, Any]:
    """Read a result folder's `run.json`."""
    path = folder / "run.json"
    if not path.is_file():
        what = "holds no finished run" if folder.is_dir() else "is not a folder"
        raise InputError(f"{folder} {what}")
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        written = int(record["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if written > FORMAT:
        raise InputError(f"{folder} has format {written}, from a newer Habitus; upgrade to open it")
    return record
