"""Tables as spreadsheets save them: find the header, and read the cells."""

import csv
import difflib
import io
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from habitus.reading.inputs import as_text, composed, read_bytes
from habitus.support.errors import InputError, unknown
from habitus.support.limits import in_bulk

MISSING = frozenset(("", "na", "nan", "n/a", "#n/a", "null"))
# How programs and people write an empty cell of a task. `Na` may be salt, so the case counts.
NOTHING = ("", "-", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "none")
HEADER_WITHIN = 50  # lines

Known = Mapping[str, Collection[str]]  # each column that is read, with its other accepted headings
Rows = list[tuple[int, list[str]]]  # each row's last line, and its cells


class NoColumnError(InputError):
    """A table lacks some of the columns that are needed."""

    missing: Sequence[str] = ()


def heading(text: str) -> str:
    """Make `Next State`, `next-state` and `nextState` the same."""
    return re.sub(r"[\W_]+", "", composed(text).casefold())


def is_missing(cell: str) -> bool:
    """Tell whether a cell is empty, or says `NA` or the like."""
    return cell.casefold() in MISSING or cell == "None"


def plain_number(cell: str) -> str:
    """Write `1.0` as `1`. One empty cell makes pandas save a column of whole numbers that way."""
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", cell) if cell.endswith((".0", ",0")) else cell


@dataclass
class Sheet:
    """A table's cells as text, without the space around them.

    Attributes:
        columns: Each column's cells, by its name in the program.
        lines: The line of the file that each row ends on.
        others: The headings that the program does not know.
        cells_under: Returns the cells under any heading.
        titles: Each column's heading in the file.
        files: If it joins several tables, the one that each row is from.
        is_listed: Whether the user named its file, and not just a folder or an archive.
        remarks: What the user should be told about how it was read.
    """

    path: Path
    columns: dict[str, list[str]]
    lines: list[int]
    others: list[str]
    delimiter: str
    cells_under: Callable[[str], list[str]]
    unit: str = "line"
    titles: dict[str, str] = field(default_factory=dict)
    files: list["Sheet"] = field(default_factory=list)
    is_listed: bool = True
    remarks: list[str] = field(default_factory=list)
    _marks: dict[str, bool] = field(default_factory=dict)

    def where(self, row: int) -> str:
        """Name a row's file and line."""
        own = self.files[row] if self.files else self
        return f"{own.path}, {own.unit} {self.lines[row]}"

    def fault(self, row: int, column: str, cause: str) -> InputError:
        """Return an error that names a cell."""
        title = self.titles.get(column, column)
        return InputError(f"column '{title}': {cause}", origin=self.where(row))

    def is_missing(self, row: int, column: str) -> bool:
        """Tell whether a cell is empty, or says `NA` or the like."""
        return is_missing(self.columns[column][row])

    def has(self, row: int, column: str) -> bool:
        """Tell whether a column is there, with something in this row."""
        return column in self.columns and not self.is_missing(row, column)

    def name(self, row: int, column: str) -> str:
        """Read a cell that may not be empty."""
        if not self.columns[column][row]:
            raise self.fault(row, column, "the cell is empty")
        return self.columns[column][row]

    def names(self, column: str, rows: Iterable[int]) -> dict[int, str]:
        """Read a name from each of these rows. Each must be spelled one way."""
        names = {row: plain_number(self.name(row, column)) for row in rows}
        self.check_spellings(column, {name: row for row, name in reversed(names.items())})
        return names

    def check_spellings(self, column: str, rows: Mapping[str, int]) -> None:
        """Refuse two names that differ in their spelling alone. `rows` gives each one's first."""
        spelled: dict[str, str] = {}
        for name, row in sorted(rows.items(), key=lambda pair: pair[1]):
            plain = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name).casefold()))
            plain = re.sub(r"(^|/)0*(\d+?)([.,]0+)?$|(?<=\w)\.$", r"\1\2", plain)
            if spelled.setdefault(plain, name) != name:
                cause = f"are '{spelled[plain]}' and '{name}' one {column}?"
                raise self.fault(row, column, f"{cause} Spell them alike or apart")

    def number(self, row: int, column: str) -> float:
        """Read a cell as a number, with a decimal point or comma, or as a percentage."""
        cell = self.columns[column][row]
        if cell.isascii() and cell.isdigit():
            return float(cell)
        text = re.sub(r"\s(?=\d{3}\b|%)|(?<!\d)\s", "", cell).replace("\N{MINUS SIGN}", "-")
        grouped = "," if self.delimiter != ";" else "[.,]"
        is_unclear = re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}{grouped}\d{{3}}", text)
        if is_unclear and not self._decimal(text[-4]):
            cause = "could have a decimal mark or a thousands separator; write it another way"
            raise self.fault(row, column, f"'{cell}' {cause}")
        found = re.fullmatch(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)(%?)", text)
        number = float(found[1].replace(",", ".")) if found else math.nan
        if not found or math.isinf(number):
            raise self.fault(row, column, f"'{cell}' is not a number")
        return number / (100 if found[2] else 1)

    def _decimal(self, mark: str) -> bool:
        """Tell whether some other cell shows this to be the file's decimal mark."""
        if mark not in self._marks:
            clear = re.compile(rf"-?(0[{mark}]\d+|\d+[{mark}](\d\d?|\d{{4,}}))")
            cells = (cell for column in self.columns.values() for cell in column)
            self._marks[mark] = any(map(clear.fullmatch, cells))
        return self._marks[mark]

    def truth(self, row: int, column: str) -> bool:
        """Read a cell as true or false. An empty one is false."""
        text = self.columns[column][row].casefold()
        if text not in _TRUTHS:
            raise self.fault(row, column, f"'{self.columns[column][row]}' is not TRUE or FALSE")
        return _TRUTHS[text]


_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "1,0", "x"), True)
_TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "0,0", ""), False)


def _names(known: Known) -> dict[str, str]:
    return {heading(each): name for name, others in known.items() for each in (name, *others)}


def _find_header(
    path: Path, tries: Iterable[tuple[int, str, list[str]]], known: Known, needed: Collection[str]
) -> tuple[int, str]:
    """Return the position and the delimiter of the first try whose cells have what is needed."""
    best: tuple[int, int, list[str]] = (-1, 0, [])
    names = _names(known)
    for position, delimiter, cells in tries:
        count = len({names.get(heading(cell)) for cell in cells} & set(needed))
        if count == len(needed):
            return position, delimiter
        if (count, len(cells)) > (best[0], len(best[2])):
            best = (count, position, cells)
    missing = [name for name in needed if name not in {names.get(heading(c)) for c in best[2]}]
    lacks, has = ", ".join(map(repr, missing)), ", ".join(best[2])[:200] or "nothing"
    error = NoColumnError(
        f"the header has no column {lacks}; it has {has}", origin=f"{path}, line {best[1] + 1}"
    )
    error.missing = missing
    raise error


def _rows(path: Path, lines: list[str], start: int, mark: str) -> Rows:
    """Split lines into cells. A stray quote must not swallow the rows after it."""
    # Only a quote that is still open takes in the two blank rows that are added here.
    reader = csv.reader([*lines[start:], "\n", mark], delimiter=mark, skipinitialspace=True)
    rows, first = [], start + 1
    try:
        with in_bulk():
            for row in reader:
                last = start + reader.line_num
                if last > first and (
                    last > len(lines)
                    or any(cell.partition("\n")[2].count(mark) >= len(row) - 1 for cell in row)
                ):
                    raise csv.Error('a quote (") opens here, and takes in the rows after it')
                rows.append((last, [cell.strip() for cell in row]))
                first = last + 1
    except csv.Error as error:
        raise InputError(str(error), origin=f"{path}, line {first}") from None
    return rows


def sheet_of_columns(
    path: Path,
    header: list[str],
    column: Callable[[int], list[str]],
    lines: list[int],
    known: Known,
    needed: Collection[str],
    delimiter: str = ",",
    unit: str = "row",
) -> Sheet:
    """Name a table's columns. `column` returns the cells at a position in the header."""
    _find_header(path, [(0, delimiter, header)], known, needed)
    names = _names(known)

    def place_of(title: str) -> int:
        wanted = names.get(heading(title), heading(title))
        places = [p for p, t in enumerate(header) if names.get(heading(t), heading(t)) == wanted]
        if not places:
            raise NoColumnError(unknown("column", title, filter(None, header)), origin=str(path))
        if len(places) > 1:
            cause = f"the columns '{header[places[0]]}' and '{header[places[1]]}' mean the same"
            raise InputError(cause, origin=str(path))
        return places[0]

    places = {names[heading(text)]: place_of(text) for text in header if heading(text) in names}
    if not lines:
        raise InputError("there are no rows under the header", origin=str(path))
    columns = {name: column(place) for name, place in places.items()}
    others = [text for text in header if text and heading(text) not in names]
    titles = {name: header[place] for name, place in places.items()}
    return Sheet(
        path, columns, lines, others, delimiter, lambda title: column(place_of(title)), unit, titles
    )


def _sheet(path: Path, rows: Rows, known: Known, needed: Collection[str], mark: str) -> Sheet:
    """Make a sheet of a header and the rows under it. Without a delimiter, they are not lines."""
    (_, header), *rows = rows
    rows, unit = (
        [(n, row) for n, row in rows if any(row) and row != header],
        "line" if mark else "row",
    )
    unheaded = [place for place, text in enumerate(header) if place and not text]
    for line, row in rows:
        if any(row[len(header) :]):
            cause = f"this row has {len(row)} cells and the header has {len(header)}"
            raise InputError(cause, origin=f"{path}, {unit} {line}")
        row += [""] * (len(header) - len(row))
        for place in unheaded if mark else ():  # a worksheet's cells cannot slip sideways
            if row[place] and any(header[:place]):
                cause = f"'{row[place][:60]}' is in column {place + 1}, which has no heading"
                raise InputError(cause, origin=f"{path}, {unit} {line}")

    def column(place: int) -> list[str]:
        return [row[place] for _, row in rows]

    lines = [line for line, _ in rows]
    return sheet_of_columns(path, header, column, lines, known, needed, mark or ",", unit)


def sheet_of_text(path: Path, content: bytes, known: Known, needed: Collection[str]) -> Sheet:
    """Read delimited text, past any title above its header, skipping empty rows."""
    lines = io.StringIO(as_text(content), newline="").readlines()
    tries = (
        (position, mark, next(csv.reader([line[:100_000]], delimiter=mark, skipinitialspace=True)))
        for position, line in enumerate(lines[:HEADER_WITHIN])
        for mark in ",;\t|"
    )
    start, delimiter = _find_header(path, tries, known, needed)
    return _sheet(path, _rows(path, lines, start, delimiter), known, needed, delimiter)


def sheet_of_grid(
    path: Path, grid: list[list[str]], known: Known, needed: Collection[str]
) -> Sheet:
    """Read a worksheet's rows likewise."""
    tries = ((position, "", row) for position, row in enumerate(grid[:HEADER_WITHIN]))
    start = _find_header(path, tries, known, needed)[0]
    return _sheet(path, list(enumerate(grid, 1))[start:], known, needed, "")


def read_sheet(path: Path, known: Known, needed: Collection[str]) -> Sheet:
    """Read a file of delimited text, which must have the `needed` columns."""
    return sheet_of_text(path, read_bytes(path), known, needed)


def refuse_others(sheet: Sheet, known: Collection[str]) -> None:
    """Refuse a column that would be ignored, unless it is plainly a remark or an index."""
    for text in sheet.others:
        if not re.fullmatch(
            r"(note|comment|remark|description)s?|unnamed\d*|index|id|", heading(text)
        ):
            raise InputError(unknown("column", text, known), origin=str(sheet.path))


def refuse_slips(sheet: Sheet, known: Collection[str]) -> None:
    """Refuse a column that would be ignored, if its heading is nearly that of a missing one."""
    missing = {heading(name): name for name in known if name not in sheet.columns}
    for text in sheet.others:
        for near in difflib.get_close_matches(heading(text), missing, 1, 0.85):
            if near.rstrip("12d") == heading(
                text
            ):  # `latency` is not `latency1`, nor `force` `forced`
                continue
            cause = f"is the column '{text}' meant as '{missing[near]}'? Rename or remove it"
            raise InputError(cause, origin=str(sheet.path))


def headings_of(path: Path, pattern: str) -> list[str]:
    """Return the headings that match a pattern, from the first line where most do."""
    for line in as_text(read_bytes(path)).splitlines()[:HEADER_WITHIN]:
        cells = [cell.strip().strip('"').strip() for cell in re.split("[,;\t|]", line)]
        named = [cell for cell in cells if re.fullmatch(pattern, cell)]
        if named and 2 * len(named) >= sum(map(bool, cells)):
            return named
    raise InputError("no line is a header of paths, such as architectures.a.beta", origin=str(path))
