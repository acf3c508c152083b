"""Print names as text: no markup is read, and no control character reaches the terminal."""

import os
import shutil
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def printable(text: object) -> str:
    """Show control characters as their escapes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def say(text: object = "", indent: int = 0) -> None:
    """Print a line."""
    print(" " * indent + printable(text))


def say_where(folder: Path) -> None:
    """End a command with the place of its page, or else of its tables."""
    page = folder / "report.html"
    label, path = ("Report", page) if page.exists() else ("Results", folder)
    print(f"\n{label}: {printable(os.path.relpath(path))}")


def table(rows: Sequence[Sequence[object]], indent: int = 2) -> None:
    """Print rows in columns. The last column wraps."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for *first, last in cells:
        start = " " * indent + "".join(f"{c:{w}}  " for c, w in zip(first, widths, strict=False))
        room = max(40, shutil.get_terminal_size((120, 0)).columns - len(start))
        print((start + f"\n{' ' * len(start)}".join(textwrap.wrap(last, room))).rstrip())


def frame(rows: Any) -> None:
    """Print a DataFrame."""
    cells = [
        [f"{c:.2f}" if isinstance(c, float) else c for c in row]
        for row in rows.itertuples(index=False)
    ]
    table([[*row, ""] for row in (rows.columns, *cells)])
