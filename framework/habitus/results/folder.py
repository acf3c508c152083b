"""Choose and claim the folder that a run writes to. Nothing is ever overwritten."""

import contextlib
import itertools
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from habitus.results import files
from habitus.support.errors import InputError

KEY, LOCK = ".run-key", ".lock"
USUAL = Path("results")  # holds the folders of work that is given no other


def slug(name: str) -> str:
    """Make a name safe to use in a file's name."""
    return re.sub(r"[^\w-]+", "_", name).strip("_-")[:60] or "unnamed"


def new_folder(parent: Path, name: str) -> Path:
    """Create and return the first free one of `name-1`, `name-2` and so on."""
    parent.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):
            (folder := parent / f"{slug(name)}-{number}").mkdir()
            return folder
    raise AssertionError


def default_folder(parent: Path, name: str, key: str) -> Path:
    """Return the folder where this run was interrupted, or else a new one."""
    for path in sorted(parent.glob(f"{slug(name)}-*/{KEY}")):
        if path.read_text() == key and not (path.parent / "run.json").exists():
            return path.parent
    return new_folder(parent, name)


def _check_writable(folder: Path) -> None:
    """Refuse a folder that could not be made, or written to."""
    try:
        whole = folder.absolute()
        nearest = next(path for path in (whole, *whole.parents) if path.exists())
    except (OSError, ValueError) as error:
        raise InputError(f"the results cannot go in {str(folder)[:80]}: {error}"[:200]) from None
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file; give a folder for the results")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} cannot be written to; give another folder with --out")


def check_free(folder: Path | None, key: str) -> None:
    """Refuse a folder that holds anything but the run with this key. None is a new `USUAL` one."""
    _check_writable(folder or USUAL)
    if folder is None:
        return
    if (folder / KEY).is_file() and (written := (folder / KEY).read_text()):
        if written != key:
            raise InputError(
                f"{folder} holds another run: its scenario, plugins, data or options differ, "
                "or a plugin uses something that cannot be compared. Give a new folder"
            )
    elif folder.exists() and {file.name for file in folder.iterdir()} - {KEY, LOCK}:
        raise InputError(f"{folder} is not empty; give a new or an empty folder")


def write_new(folder: Path, tables: Mapping[str, Any], name: str, facts: object) -> None:
    """Fill a new folder with a CSV file for each table, and with facts in `NAME.json`."""
    check_free(folder, "")
    folder.mkdir(parents=True, exist_ok=True)
    files.write_text(json.dumps(facts, indent=1, default=repr), folder / f"{name}.json")
    for title, table in tables.items():
        files.write_csv(table, folder / f"{title}.csv")


@contextlib.contextmanager
def claimed(folder: Path, key: str) -> Iterator[None]:
    """Hold a folder for one run. If the run fails with nothing written, the folder is left free."""
    check_free(folder, key)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is writing to {folder}") from None
    try:
        check_free(folder, key)
        if not (folder / KEY).exists() or not (folder / KEY).read_text():
            (folder / KEY).write_text(key)
        try:
            yield
        finally:
            if {file.name for file in folder.iterdir()} <= {KEY, LOCK}:
                (folder / KEY).unlink()
    finally:
        lock.release()
        if not (folder / KEY).exists():
            (folder / LOCK).unlink(missing_ok=True)
