"""What `run.json` says: all that is needed to repeat a run."""

import hashlib
import importlib.metadata
import json
import platform
from functools import cache
from pathlib import Path
from typing import Any

from habitus.compiling import fingerprint
from habitus.contract import registry
from habitus.errors import InputError
from habitus.scenario.scenario import Scenario

FORMAT = 1
_PACKAGES = ("habitus", "numpy", "numba", "mesa", "networkx", "scipy", "pandas")


@cache
def versions() -> dict[str, str]:
    """Return the versions of Python and of the libraries that shape a result."""
    return {"python": platform.python_version()} | {
        n: importlib.metadata.version(n) for n in _PACKAGES
    }


def fingerprints(scenario: Scenario) -> dict[str, str]:
    """Return a hash of the code of every plugin that a scenario uses."""
    classes = dict.fromkeys(map(type, scenario.plugins()))
    return {registry.reference_to(cls): fingerprint(cls)[:16] for cls in classes}


def describe(scenario: Scenario, logged: int) -> dict[str, Any]:
    """Return what is known of a run before it starts."""
    record = {
        "format": FORMAT,
        "scenario": scenario.plain(),
        "seed": scenario.seed,
        "logged_subjects": logged,
        "versions": versions(),
        "plugins": fingerprints(scenario),
        "labels": {name: m.plugin.label() or name for name, m in scenario.measures.items()},
    }
    # A plugin may build its graph from a file, so the graphs count as well as the plugins' code.
    graphs = [task.spec.model_dump_json() for task in scenario.tasks.values() if task.plugin]
    text = json.dumps(record, default=repr)
    key = hashlib.sha256("".join([text, *graphs]).encode()).hexdigest()
    return {**json.loads(text), "key": key}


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
