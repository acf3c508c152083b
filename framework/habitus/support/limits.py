"""Look after the machine's memory and disk: refuse work that has no room, before it is begun."""

import contextlib
import gc
import shutil
from collections.abc import Iterator
from pathlib import Path

import psutil

from habitus.support.errors import InputError


def _check(needed: float, free: float, what: str, resource: str) -> None:
    if needed > free:
        size = f"{needed / 1e9:,.1f}" if needed < 1e18 else "over a billion"
        raise InputError(
            f"{what} would need about {size} GB of {resource}, and {free / 1e9:,.1f} GB is free"
        )


def check_memory(needed: float, what: str) -> None:
    """Refuse to take more bytes of memory than are free."""
    _check(needed, psutil.virtual_memory().available, what, "memory")


def check_disk(needed: float, folder: Path, what: str) -> None:
    """Refuse to write more bytes than there is room for."""
    existing = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if path.exists()
    )
    _check(needed, shutil.disk_usage(existing).free, what, "disk space")


@contextlib.contextmanager
def in_bulk() -> Iterator[None]:
    """Pause the cycle collector, which is slow while millions of objects are being made."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
