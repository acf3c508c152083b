"""Print names as text: no markup is read, and no control character reaches the terminal."""

import os
import shutil
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from habitus.support.errors import printable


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


def frame(rows: Any, finer: Sequence[str] = ()) -> None:
    """Print a DataFrame, with two decimals or, in the `finer` columns, four."""
    places = [4 if name in finer else 2 for name in rows.columns]
    cells = [
        [f"{c:.{n}f}" if isinstance(c, float) else c for c, n in zip(row, places, strict=True)]
        for row in rows.itertuples(index=False)
    ]
    table([[*row, ""] for row in (rows.columns, *cells)])
