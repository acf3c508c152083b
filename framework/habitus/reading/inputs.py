"""Read users' files: bytes within the limit, and tables as spreadsheets save them."""

import csv
import difflib
import io
import math
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from habitus.support.errors import InputError, unknown
from habitus.support.limits import in_bulk

MOST_BYTES = 64 * 2**20
MISSING = frozenset(("", "na", "nan", "n/a", "#n/a", "null"))
# How programs and people write an empty cell of a task. `Na` may be salt, so the case counts.
NOTHING = ("", "-", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "none")
HEADER_WITHIN = 50  # lines


def composed(text: str) -> str:
    """Spell each accented letter one way (NFC), so that names that look the same are the same."""
    return unicodedata.normalize("NFC", text)


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    """Read an input file, unless it is past the limit."""
    try:
        if path.stat().st_size <= most:
            with path.open("rb") as file:
                content = file.read(most + 1)  # a pipe or a device has no size
            if len(content) <= most:
                return content
    except OSError as error:
        raise InputError(error.strerror or str(error), origin=str(path)) from None
    raise InputError(f"the file is larger than the limit of {most >> 20} MB", origin=str(path))


def read_text(path: Path, most: int = MOST_BYTES) -> str:
    """Read a UTF-8 file."""
    try:
        return composed(read_bytes(path, most).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = 'this is not UTF-8 text; in a spreadsheet, save as "CSV UTF-8"'
        raise InputError(cause, origin=f"{path}, line {line}") from None


def heading(text: str) -> str:
    """Make `Next State`, `next-state` and `nextState` the same."""
    return re.sub(r"[\W_]+", "", composed(text).casefold())


@dataclass
class Sheet:
    """A table's cells as text, without the space around them.

    Attributes:
        columns: Each column's cells, by its name in the program.
        lines: The line of the file that each row ends on.
        others: The headings that the program does not know.
        titles: Each column's heading in the file.
    """

    path: Path
    columns: dict[str, list[str]]
    lines: list[int]
    others: list[str]
    delimiter: str
    unit: str = "line"
    titles: dict[str, str] = field(default_factory=dict)

    def fault(self, row: int, column: str, cause: str) -> InputError:
        """Return an error that names a cell."""
        origin = f"{self.path}, {self.unit} {self.lines[row]}"
        return InputError(f"column '{self.titles.get(column, column)}': {cause}", origin=origin)

    def is_missing(self, row: int, column: str) -> bool:
        """Tell whether a cell is empty, or says `NA` or the like."""
        return self.columns[column][row].casefold() in MISSING

    def has(self, row: int, column: str) -> bool:
        """Tell whether a column is there, with something in this row."""
        return column in self.columns and not self.is_missing(row, column)

    def name(self, row: int, column: str) -> str:
        """Read a cell that may not be empty."""
        if not self.columns[column][row]:
            raise self.fault(row, column, "the cell is empty")
        return self.columns[column][row]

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
        clear = re.compile(rf"-?(0[{mark}]\d+|\d+[{mark}](\d\d?|\d{{4,}}))")
        return any(clear.fullmatch(cell) for cells in self.columns.values() for cell in cells)

    def truth(self, row: int, column: str) -> bool:
        """Read a cell as true or false. An empty one is false."""
        text = self.columns[column][row].casefold()
        if text not in _TRUTHS:
            raise self.fault(row, column, f"'{self.columns[column][row]}' is not TRUE or FALSE")
        return _TRUTHS[text]


_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "1,0", "x"), True)
_TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "0,0", ""), False)


def _find_header(
    path: Path, lines: list[str], names: Mapping[str, str], needed: Collection[str]
) -> tuple[int, str]:
    """Return the header's line and the delimiter: those that give most of the needed columns."""
    best: tuple[int, int, str, list[str]] = (-1, 0, ",", [])
    for position, line in enumerate(lines):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            count = len({names.get(heading(cell)) for cell in cells} & set(needed))
            if count == len(needed):
                return position, delimiter
            if count > best[0]:
                best = (count, position, delimiter, cells)
    present = {names.get(heading(cell)) for cell in best[3]}
    missing = ", ".join(f"'{name}'" for name in needed if name not in present)
    cause = f"the header has no column {missing}; it has {', '.join(best[3])[:200] or 'nothing'}"
    raise InputError(cause, origin=f"{path}, line {best[1] + 1}")


def _rows(path: Path, lines: list[str], start: int, mark: str) -> list[tuple[int, list[str]]]:
    """Return each row's last line and cells. A stray quote must not swallow the rows after it."""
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


def read_sheet(
    path: Path,
    known: Mapping[str, Collection[str]],
    needed: Collection[str],
    most: int = MOST_BYTES,
) -> Sheet:
    """Read a table, past any title above its header, skipping empty rows.

    Args:
        path: The file.
        known: For each column that the program reads, its other accepted headings.
        needed: The columns that must be there.
        most: The largest file, in bytes.
    """
    names = {heading(each): name for name, others in known.items() for each in (name, *others)}
    lines = io.StringIO(read_text(path, most), newline="").readlines()
    start, delimiter = _find_header(path, lines[:HEADER_WITHIN], names, needed)
    (_, header), *rows = _rows(path, lines, start, delimiter)
    rows = [(line, row) for line, row in rows if any(row) and row != header]
    unheaded = [place for place, text in enumerate(header) if place and not text]
    for line, row in rows:
        if any(row[len(header) :]):
            cause = f"this row has {len(row)} cells and the header has {len(header)}"
            raise InputError(cause, origin=f"{path}, line {line}")
        row += [""] * (len(header) - len(row))
        for place in unheaded:
            if row[place] and any(header[:place]):
                cause = f"'{row[place][:60]}' is in column {place + 1}, which has no heading"
                raise InputError(cause, origin=f"{path}, line {line}")
    places: dict[str, int] = {}
    for place, text in enumerate(header):
        if name := names.get(heading(text)):
            if name in places:
                cause = f"the columns '{header[places[name]]}' and '{text}' mean the same"
                raise InputError(cause, origin=f"{path}, line {start + 1}")
            places[name] = place
    if not rows:
        raise InputError("there are no rows under the header", origin=f"{path}, line {start + 1}")
    columns = {name: [row[place] for _, row in rows] for name, place in places.items()}
    others = [text for text in header if text and heading(text) not in names]
    titles = {name: header[place] for name, place in places.items()}
    return Sheet(path, columns, [line for line, _ in rows], others, delimiter, "line", titles)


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
            cause = f"is the column '{text}' meant as '{missing[near]}'? Rename or remove it"
            raise InputError(cause, origin=str(sheet.path))


def headings_of(path: Path, pattern: str) -> list[str]:
    """Return the headings that match a pattern, from the first line where most do."""
    for line in read_text(path).splitlines()[:HEADER_WITHIN]:
        cells = [cell.strip().strip('"').strip() for cell in re.split("[,;\t|]", line)]
        named = [cell for cell in cells if re.fullmatch(pattern, cell)]
        if named and 2 * len(named) >= sum(map(bool, cells)):
            return named
    raise InputError("no line is a header of paths, such as architectures.a.beta", origin=str(path))
