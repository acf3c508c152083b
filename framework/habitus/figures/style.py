"""What all pictures share: colours, text that stays as typed, and saving."""

import io
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from habitus.support.errors import InputError

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
INK, FAINT = "#222222", "#8A8A8A"
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f]")
FORMATS = ("svg", "png", "pdf")


def new_figure(width: float, height: float, shown: bool) -> Figure:
    """Return an empty figure. A `shown` one belongs to pyplot, so that `plt.show()` finds it."""
    if not shown:
        return Figure((width, height), layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


def figure_of(ax: Axes) -> Figure:
    """Return the figure that an axis is part of."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def tidy(ax: Axes) -> None:
    """Keep only the lines that a reader needs."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)


def mark_phases(ax: Axes, starts: Sequence[tuple[str, float]], first: float, last: float) -> None:
    """Rule and name each phase's start. A name that would touch another goes a line higher."""
    points = 72 * 0.75 * ax.get_position().width * figure_of(ax).get_figwidth()
    ends = [-math.inf] * 6
    for name, start in starts:
        if start > first:
            ax.axvline(start, color=FAINT, linewidth=0.8)
        x = max(start, first)
        line = next((line for line, end in enumerate(ends) if end <= x), None)
        if line is not None:
            ends[line] = x + 4.6 * (len(name) + 1) / points * (last - first)
            place: dict[str, Any] = {"xycoords": ax.get_xaxis_transform(), "annotation_clip": False}
            above = (1, 3 + 10 * line)
            ax.annotate(
                name, (x, 1), above, textcoords="offset points", size=8, **place, **AS_TYPED
            )


def legend(
    owner: Axes | Figure, handles: Sequence[Artist], names: Sequence[str], **where: Any
) -> None:
    """Add a legend. Names are set afterwards, or one that starts with `_` would be dropped."""
    box = owner.legend(handles, ["x"] * len(names), frameon=False, fontsize=9, **where)
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=name, **AS_TYPED)


def check_format(path: Path, formats: Sequence[str] = FORMATS) -> str:
    """Return the format that a file's name asks for."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in formats:
        raise InputError(f"{path} must end in one of {', '.join(f'.{f}' for f in formats)}")
    return kind


def render(figure: Figure, kind: str) -> bytes:
    """Return a figure's file. Text in SVG and PDF stays text that can be edited."""
    for text in figure.findobj(Text):  # XML has no way to write a control character
        text.set_text(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text.get_text()))
    buffer = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with mpl.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "habitus"}):
        figure.savefig(buffer, format=kind, dpi=150, metadata=undated, bbox_inches="tight")
    return buffer.getvalue()
