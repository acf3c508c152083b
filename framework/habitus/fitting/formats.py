"""Layouts of recorded data. Packages add theirs to the entry-point group `habitus.formats`."""

import re
from collections.abc import Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import pandas as pd

from habitus.contract.messages import GOAL
from habitus.reading.inputs import Sheet, composed, heading, read_sheet, refuse_slips
from habitus.support.errors import InputError, unknown

MOST_BYTES = 2**30


class Recorded(NamedTuple):
    """One recorded step. Names are the scenario's, and an empty action marks a missed trial.

    Attributes:
        row: Where it is in the sheet, for messages.
        outcomes: The amount of each outcome that was delivered.
        step: Its place in the phase or the trial, if the rows may be out of order.
        variables: The trial's numbers, such as its `deadline`, and the name of its `goal`.
    """

    row: int
    subject: str
    state: str
    action: str
    next_state: str
    outcomes: Mapping[str, float]
    trial: float | None = None
    step: float | None = None
    group: str = ""
    phase: str = ""
    latency: float = float("nan")
    variables: Mapping[str, float | str] = {}


class DataFormat:
    """Reads one layout of table.

    Attributes:
        columns: Each column that it reads, with the other headings that it may have.
        needed: The columns that must be there.
    """

    columns: ClassVar[Mapping[str, tuple[str, ...]]]
    needed: ClassVar[tuple[str, ...]]

    def steps(self, sheet: Sheet) -> list[Recorded]:
        """Return the steps. Raise `sheet.fault(...)` for a cell that is miscoded."""
        raise NotImplementedError

    def scenario(self, steps: list[Recorded]) -> dict[str, Any] | None:
        """Return the `tasks`, `phases` and `measures` that such data come from, if known."""
        return None


class Events(DataFormat):
    """The columns of `events.parquet`."""

    needed = ("subject", "state", "action", "next_state", "outcome")
    optional = ("architecture", "point", "group", "phase", "trial", "step", "amount", "latency")
    columns: ClassVar = dict.fromkeys((*needed, *optional), ())

    def __init__(self, outcomes: list[str], variables: Sequence[str] = ()) -> None:
        self.outcomes, self.variables = outcomes, variables
        more = (*(f"amount:{name}" for name in outcomes), *variables)
        vars(self)["columns"] = {**self.columns, **dict.fromkeys(more, ())}

    def _delivered(self, sheet: Sheet, row: int) -> dict[str, float]:
        text = sheet.columns["outcome"][row]
        amount = sheet.number(row, "amount") if sheet.has(row, "amount") else None
        if text in self.outcomes:
            return {text: 1.0 if amount is None else amount}
        if sheet.is_missing(row, "outcome"):
            if amount:
                raise sheet.fault(row, "outcome", "there is an amount, but no outcome")
            return {}
        names = text.split(" + ")
        for name in names:
            if name not in self.outcomes:
                raise sheet.fault(row, "outcome", unknown("outcome", name, self.outcomes))
            if not sheet.has(row, f"amount:{name}"):
                raise sheet.fault(row, "outcome", f"several outcomes need a column 'amount:{name}'")
        return {name: sheet.number(row, f"amount:{name}") for name in names}

    def steps(self, sheet: Sheet) -> list[Recorded]:
        """Read a step from each row. Subjects of several groups are named `group/subject`."""
        cells = dict.fromkeys(self.optional, [""] * len(sheet.lines)) | sheet.columns
        keys = [key for key in ("architecture", "point", "group") if len(set(cells[key])) > 1]
        steps = []
        for row in range(len(sheet.lines)):
            numbers = {
                n: sheet.number(row, n) for n in ("trial", "step", "latency") if sheet.has(row, n)
            }
            if numbers.get("latency", 0) < 0:
                raise sheet.fault(row, "latency", "it is negative")
            who = "/".join([*(cells[key][row] for key in keys), sheet.name(row, "subject")])
            names = [cells[key][row] for key in ("state", "action", "next_state", "group", "phase")]
            step = Recorded(row, who, names[0], names[1], names[2], self._delivered(sheet, row))
            given = (name for name in self.variables if sheet.has(row, name))
            own = {n: cells[n][row] if n == GOAL else sheet.number(row, n) for n in given}
            step = step._replace(group=names[3], phase=names[4], variables=own)
            steps.append(step._replace(**numbers))  # type: ignore[arg-type]
        return steps


def find_format(name: str) -> DataFormat:
    """Return an installed format."""
    entries = {entry.name: entry for entry in entry_points(group="habitus.formats")}
    if name not in entries:
        raise InputError(unknown("format", name, ["events", *entries]))
    found: DataFormat = entries[name].load()()
    return found


def _sheet_of(frame: pd.DataFrame, origin: str, known: Mapping[str, Any], needed: Any) -> Sheet:
    names = {heading(each): name for name, others in known.items() for each in (name, *others)}
    columns, others = {}, [str(title) for title in frame if heading(str(title)) not in names]
    for title, values in frame.items():
        if name := names.get(heading(str(title))):
            if name in columns:
                raise InputError(f"two columns mean '{name}'", origin=origin)
            cells = values.astype(object).where(values.notna(), "").tolist()
            columns[name] = [
                f"{c:.0f}" if isinstance(c, float) and c.is_integer() else composed(str(c))
                for c in cells
            ]
    if missing := [name for name in needed if name not in columns]:
        raise InputError(f"there is no column '{missing[0]}'", origin=origin)
    return Sheet(Path(origin), columns, list(range(len(frame))), others, ",", "row")


def read_data(
    data: str | Path | pd.DataFrame, layout: DataFormat, mapping: Mapping[str, str]
) -> Sheet:
    """Read a table. `mapping` gives, for a column, `HEADING` or `HEADING:OLD=NEW,OLD=NEW`."""
    for name in mapping.keys() - layout.columns.keys():
        raise InputError(unknown("column", name, layout.columns), origin="--map")
    mapping = {name: composed(text) for name, text in mapping.items()}
    titles = {name: text.partition(":")[0].strip() or name for name, text in mapping.items()}
    taken = set(map(heading, titles.values()))
    known = {
        name: [other for other in others if heading(other) not in taken]
        for name, others in layout.columns.items()
        if name not in titles and heading(name) not in taken
    } | dict.fromkeys(titles.values(), ())
    needed = list(dict.fromkeys(titles.get(name, name) for name in (*layout.needed, *titles)))
    if isinstance(data, pd.DataFrame):
        sheet = _sheet_of(data, "the table", known, needed)
    elif (path := Path(data).expanduser()).suffix.lower() == ".parquet":
        try:
            frame = pd.read_parquet(path)
        except (OSError, ValueError) as error:
            raise InputError(str(error), origin=str(path)) from None
        sheet = _sheet_of(frame, str(path), known, needed)
    else:
        sheet = read_sheet(path, known, needed, MOST_BYTES)
    theirs = {title: sheet.columns.pop(title) for title in set(titles.values())}
    for name, text in mapping.items():
        pairs = [pair.partition("=") for pair in text.partition(":")[2].split(",") if pair]
        if not all(equals for _, equals, _ in pairs):
            cause = f"write codes as HEADING:OLD=NEW,OLD=NEW, not '{text}'"
            raise InputError(cause, origin="--map")
        codes = {old.strip(): new.strip() for old, _, new in pairs}
        sheet.columns[name], sheet.titles[name] = theirs[titles[name]], titles[name]
        for row, cell in enumerate(sheet.columns[name] if codes else ()):
            if cell not in codes and not sheet.is_missing(row, name):
                raise sheet.fault(row, name, f"'{cell}' is not one of the codes {', '.join(codes)}")
        sheet.columns[name] = [codes.get(cell, cell) for cell in sheet.columns[name]]
    refuse_slips(sheet, layout.columns)
    if cells := sheet.columns.get("subject"):  # one empty cell makes pandas write 1 as 1.0
        sheet.columns["subject"] = [re.sub(r"^(\d+)[.,]0$", r"\1", cell) for cell in cells]
    return sheet
