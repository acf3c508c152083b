"""Read a task from a CSV, GraphML, DOT, NumPy or YAML file."""

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from habitus.contract.values import checked
from habitus.reading.documents import Document, Origins
from habitus.reading.inputs import as_text, read_bytes
from habitus.reading.sheets import NOTHING, Sheet, read_sheet, refuse_others
from habitus.support.errors import InputError, unknown
from habitus.support.limits import check_memory
from habitus.tasks import importing
from habitus.tasks.dot import read_dot
from habitus.tasks.drawings import read_conventions
from habitus.tasks.graphml import read_graphml, read_weights
from habitus.tasks.spec import TaskSpec, check_size

_COLUMNS = {
    "from": ("state", "from_state", "source"),
    "action": (),
    "to": ("next_state", "to_state", "target"),
    "p": ("probability", "prob"),
    "outcome": (),
    "amount": (),
    "reward": (),
    "ends_trial": (),
    "dwell": ("dwell_time",),
}
Settings = Mapping[str, Any]


def _transition(sheet: Sheet, row: int) -> dict[str, Any]:
    edge: dict[str, Any] = {}
    for name, cells in sheet.columns.items():
        if name in ("from", "action", "to"):
            edge[name] = sheet.name(row, name)
        elif name == "ends_trial":
            edge[name] = sheet.truth(row, name)
        elif cells[row] not in NOTHING:
            is_number = name in ("p", "amount", "reward", "dwell")
            edge[name] = sheet.number(row, name) if is_number else cells[row]
    try:
        return importing.with_reward(edge)
    except InputError as error:
        raise sheet.fault(row, "reward", error.cause) from None


def _csv(path: Path, settings: Settings) -> TaskSpec:
    sheet = read_sheet(path, _COLUMNS, ("from", "action", "to"))
    refuse_others(sheet, _COLUMNS)
    check_size(len(set(sheet.columns["from"])))
    edges = [_transition(sheet, row) for row in range(len(sheet.lines))]
    states: dict[str, dict[str, float]] = {}
    for row, edge in enumerate(edges):
        if "dwell" in edge:
            dwell = {"dwell": edge.pop("dwell")}
            if states.setdefault(edge["from"], dwell) != dwell or dwell["dwell"] < 0:
                raise sheet.fault(row, "dwell", f"'{edge['from']}' needs one dwell time, 0 or more")
    try:
        return importing.merged({"states": states, "transitions": edges}, settings)
    except InputError as error:
        match error.path:
            case ("transitions", int(row), *rest):
                raise sheet.fault(row, str(rest[0]) if rest else "p", error.cause) from None
        raise


def _graphml(path: Path, settings: Settings) -> TaskSpec:
    drawing = read_graphml(read_bytes(path))
    read_conventions(drawing, has_start="start" in settings)
    read_weights(drawing)
    return importing.from_networkx(drawing, settings)


def _dot(path: Path, settings: Settings) -> TaskSpec:
    drawing = read_dot(as_text(read_bytes(path)))
    read_conventions(drawing, has_start="start" in settings)
    return importing.from_networkx(drawing, settings)


def _npz(path: Path, settings: Settings) -> TaskSpec:
    content, known = io.BytesIO(read_bytes(path)), ("transitions", "rewards", "states", "actions")
    try:
        check_memory(4 * sum(i.file_size for i in zipfile.ZipFile(content).infolist()), str(path))
        content.seek(0)
        arrays = dict(np.load(content, allow_pickle=False))
    except (ValueError, zipfile.BadZipFile, OSError, MemoryError) as error:
        cause = f"not a NumPy archive of plain arrays: {error}"
        raise InputError(cause, origin=str(path)) from None
    for name in (name for name, array in arrays.items() if array.ndim == 0):
        raise InputError(f"'{name}' should be an array, not one value", origin=str(path))
    for name in arrays.keys() - known:
        raise InputError(unknown("array", name, known), origin=str(path))
    if "transitions" not in arrays:
        raise InputError("there is no array called 'transitions'", origin=str(path))
    rest = dict(settings)
    task = importing.from_arrays(**arrays, axes=rest.pop("axes", None))
    return importing.merged(task, rest)


def _yaml(path: Path, settings: Settings) -> TaskSpec:
    document = Document(read_bytes(path), str(path))
    with Origins(document).at():
        own = checked(TaskSpec, document.data).plain()
    return importing.merged(own, settings)


READERS = {".csv": _csv, ".tsv": _csv, ".txt": _csv, ".graphml": _graphml, ".dot": _dot}
READERS |= {".gv": _dot, ".npz": _npz, ".yaml": _yaml, ".yml": _yaml, ".json": _yaml}


def read_file(path: Path, settings: Settings) -> TaskSpec:
    """Read a task. `settings` are a task's other keys, which take precedence."""
    if path.suffix.lower() not in READERS:
        raise InputError(f"a task's file must end in one of {', '.join(READERS)}", ["file"])
    if not path.exists():
        raise InputError(f"there is no file {path}", ["file"])
    try:
        return READERS[path.suffix.lower()](path, settings)
    except InputError as error:
        is_placed = error.origin or (error.path and error.path[0] in settings)
        raise (error if is_placed else InputError(error.cause, error.path, str(path))) from None


def is_task_file(path: Path) -> bool:
    """Tell a task's file from a scenario's."""
    if READERS.get(path.suffix.lower()) is not _yaml or not path.is_file():
        return READERS.get(path.suffix.lower(), _yaml) is not _yaml
    content = read_bytes(path)
    if re.search(rb"(?m)^tasks:", content):
        return False
    data = Document(content, str(path)).data
    return isinstance(data, dict) and "transitions" in data and "tasks" not in data
