"""The errors and notes that users see."""

import difflib
import importlib
import logging
import os
import sys
import traceback
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

Key = str | int
KeyPath = tuple[Key, ...]


class _StandardError(logging.Handler):
    """Prints to whatever standard error is now, unless the application handles logs itself."""

    def emit(self, record: logging.LogRecord) -> None:
        if not logging.getLogger().handlers:
            print(self.format(record), file=sys.stderr, flush=True)


notes = logging.getLogger("habitus")
notes.addHandler(_StandardError())
notes.setLevel(logging.DEBUG if os.environ.get("HABITUS_DEBUG") else logging.INFO)


class HabitusError(Exception):
    """Any failure whose message is complete without a traceback."""


class InputError(HabitusError, ValueError):
    """Bad input: a scenario, an option, a data file or a plugin's declaration.

    Attributes:
        cause: What is wrong.
        path: The keys that lead to the fault, from the top of the scenario.
        origin: The file and line, or the option, where those keys were written.
    """

    def __init__(self, cause: str, path: Iterable[Key] = (), origin: str = "") -> None:
        super().__init__(cause)
        self.cause, self.path, self.origin = cause, tuple(path), origin

    def under(self, *keys: Key) -> "InputError":
        """Return the same error, seen from further up the scenario."""
        return type(self)(self.cause, (*keys, *self.path), self.origin)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.path, self.origin)

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.origin, dotted(self.path), self.cause)))


class RunError(HabitusError):
    """A run could not go on: a plugin failed, or a phase could not end."""


def printable(text: object) -> str:
    """Show control characters as their escapes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def dotted(path: Iterable[Key]) -> str:
    """Write a path the way `--set` takes it."""
    return ".".join(map(str, path))


def first_few(names: Sequence[str], most: int = 8) -> str:
    """List some names, and mark that there are more."""
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Say that a name is unknown, and suggest the nearest one."""
    names = list(known)
    by_case = {candidate.casefold(): candidate for candidate in names[:10_000]}
    nearest = difflib.get_close_matches(str(name).casefold(), by_case, n=1)
    if nearest:
        return f"unknown {what} '{name}'; did you mean '{by_case[nearest[0]]}'?"
    listed = first_few(names, 12)
    return f"unknown {what} '{name}'; " + (f"choose from {listed}" if names else "there are none")


def pick(what: str, name: str | None, known: Collection[str], *path: Key) -> str:
    """Check a name. It may be left out if there is only one."""
    if name is None and len(known) == 1:
        return next(iter(known))
    if name is None:
        choices = f"one of {', '.join(known)}" if known else "there are none"
        raise InputError(f"say which {what}: {choices}", path[:-1])
    if name not in known:
        raise InputError(unknown(what, name, known), path)
    return name


def pick_or_first(what: str, name: str | None, known: Collection[str]) -> str:
    """Check a name. If it is left out, take the first."""
    return pick(what, name or next(iter(known), None), known)


def users_line(error: BaseException) -> str:
    """Describe an exception by the last line of plugin code that it passed through."""
    text = str(error) if isinstance(error, HabitusError) else f"{type(error).__name__}: {error}"
    framework = Path(__file__).parents[1]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not Path(frame.filename).is_relative_to(framework)
        and not frame.filename.startswith("<frozen")
    ]
    outside_libraries = [frame for frame in frames if "site-packages" not in frame.filename]
    if not frames:
        return text
    frame = (outside_libraries or frames)[-1]
    return f"{text}\n  {frame.filename}, line {frame.lineno}, in {frame.name}\n    {frame.line}"


def needs_extra(module: str, extra: str) -> Any:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise HabitusError(
            f"this needs the '{extra}' extra ({error}). In a clone of Habitus, run: "
            f'pip install ".[{extra}]"'
        ) from None


class NotApplicableError(InputError):
    """A task lacks something that one of an architecture's plugins needs."""


def at_least(name: str, value: Any, least: int) -> int:
    """Check an argument that must be a whole number."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more; got {value!r}")
    return int(value)
