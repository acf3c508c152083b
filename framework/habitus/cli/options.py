"""The options that several commands share."""

import enum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from habitus.support.errors import InputError


class EngineName(enum.StrEnum):
    """How the step function runs."""

    auto = "auto"
    compiled = "compiled"
    python = "python"


Scenario = Annotated[str, Argument(metavar="SCENARIO", help="A file, or a bundled name.")]
Subjects = Annotated[int | None, Option(metavar="N", help="In each group and architecture.")]
Seed = Annotated[int | None, Option(metavar="N", help="Fixes every random number.")]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="PATH=VALUE",
        help="Change a value, as in architectures.habit.planner.depth=2. Repeatable.",
    ),
]
Architectures = Annotated[
    str | None,
    Option(metavar="A,B", help="Only these: the scenario's own, a controller, or a YAML tree."),
]
Out = Annotated[Path | None, Option(metavar="DIR", help="By default, a new folder under results/.")]
Workers = Annotated[int | None, Option(metavar="N", help="Threads. By default, one a core.")]
Events = Annotated[str, Option(metavar="N|all", help="Subjects of each group to log in full.")]
Engine = Annotated[
    EngineName, Option(help="Use python with a debugger. auto may spare a small run the compiler.")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS|local", help="A Dask scheduler, in place of threads.")
]
Report = Annotated[bool, Option(help="Write report.html and figures/.")]


def changes(texts: list[str] | None) -> dict[str, Any]:
    """Read `--set` options. A value is YAML, so it may be a list or a mapping."""
    from habitus.reading.documents import Document

    found = {}
    for text in texts or ():
        path, equals, value = text.partition("=")
        if not equals or not path.strip():
            raise InputError(f"write PATH=VALUE, not '{text}'", origin="--set")
        found[path.strip()] = Document(value, f"--set {path}").data
    return found


def names(text: str | None) -> list[str] | None:
    """Read a list of names with commas between them. Commas inside `{ }` belong to a YAML tree."""
    if text is None:
        return None
    found, depth = [""], 0
    for character in text:
        depth += (character == "{") - (character == "}")
        if character == "," and not depth:
            found.append("")
        else:
            found[-1] += character
    return [name.strip() for name in found]


def logged(text: str) -> int | str:
    """Read `--events`."""
    if text != "all" and not text.isdecimal():
        raise InputError(f"give a number of subjects or 'all', not '{text}'", origin="--events")
    return text if text == "all" else int(text)
