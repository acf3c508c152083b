"""Give a format the columns that it reads, from a laboratory's own headings and codes."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from habitus.fitting.formats import DataFormat
from habitus.reading.datasets import TABLES, Data, read_tables
from habitus.reading.inputs import composed
from habitus.reading.sheets import (
    MISSING,
    NoColumnError,
    Sheet,
    heading,
    is_missing,
    plain_number,
    refuse_slips,
)
from habitus.support.errors import InputError, unknown

LEVELS = ("session", "block")
OF_EVERY_ROW = ("subject", "group", "phase", *LEVELS)  # even of one that is no trial
ENDINGS = rf"(?i)({'|'.join(map(re.escape, TABLES))})+(?=/|$)"
HINT = "--map NAME=HEADING takes a column from another heading, and --map NAME==VALUE sets it"


@dataclass(frozen=True)
class Source:
    """Where a column comes from: a constant, or else the cells under some headings."""

    constant: str
    headings: list[str]
    divisor: float | None
    codes: dict[str, str]

    @classmethod
    def of(cls, name: str, text: str) -> "Source":
        """Read `=VALUE`, `HEADING/1000`, or `HEADING+HEADING:OLD=NEW,OLD=NEW`."""
        if text.startswith("="):
            return cls(text[1:].strip(), [], None, {})
        titles, _, listed = text.partition(":")
        pairs = [pair.partition("=") for pair in listed.split(",") if pair]
        if not all(equals for _, equals, _ in pairs):
            cause = f"write codes as HEADING:OLD=NEW,OLD=NEW, not '{text}'"
            raise InputError(cause, origin="--map")
        divisor = None
        if found := re.fullmatch(r"(.*)/ *([1-9]\d*(?:\.\d+)?) *", titles):
            titles, divisor = found[1], float(found[2])
        headings = [title.strip() for title in titles.split("+") if title.strip()] or [name]
        return cls("", headings, divisor, {old.strip(): new.strip() for old, _, new in pairs})

    def fill(self, sheet: Sheet, name: str) -> None:
        """Make the column. Codes that only mark missed trials may leave the others unlisted."""
        if not self.headings:
            sheet.columns[name], sheet.titles[name] = [self.constant] * len(sheet.lines), name
            return
        sheet.titles[name] = "+".join(self.headings)
        cells, *others = map(sheet.cells_under, self.headings)
        if others:
            rows = zip(cells, *others, strict=True)
            cells = [
                "" if any(map(is_missing, r)) else " ".join(map(plain_number, r)) for r in rows
            ]
        sheet.columns[name] = cells = list(cells)
        for row, cell in enumerate(cells if self.codes else ()):
            if (code := cell if cell in self.codes else plain_number(cell)) in self.codes:
                cells[row] = self.codes[code]
            elif any(self.codes.values()) and not is_missing(cell):
                cause = f"'{cell}' is not one of the codes {', '.join(self.codes)}"
                raise sheet.fault(row, name, cause)
        if self.divisor:
            sheet.columns[name] = [
                "" if is_missing(cell) else f"{sheet.number(row, name) / self.divisor:.15e}"
                for row, cell in enumerate(cells)
            ]


def file_names(sheet: Sheet) -> list[str]:
    """Return each row's file, without its ending or the folders that all share."""
    paths = {file.path for file in sheet.files}
    common = os.path.commonpath([path.absolute().parent for path in paths]) if paths else ""
    stems = {
        path: re.sub(ENDINGS, "", path.absolute().relative_to(common).as_posix()) for path in paths
    }
    return [composed(stems[file.path]) for file in sheet.files]


def _without_blanks(sheet: Sheet, telling: list[list[str]]) -> Sheet:
    """Drop the rows that say nothing of a trial. Among unnumbered trials, one is a missed trial."""
    rows = range(len(sheet.lines))
    kept = [row for row in rows if any(cells[row].casefold() not in MISSING for cells in telling)]
    if not kept:
        raise InputError("no row holds a trial", origin=str(sheet.path))
    if len(kept) == len(rows):
        return sheet
    if "trial" not in sheet.columns:
        names = sheet.columns["subject"]
        first, last = ({names[row]: row for row in order} for order in (kept[::-1], kept))
        between = (r for r in rows if first.get(names[r], r + 1) <= r <= last.get(names[r], -1))
        kept = list(between)
    if skipped := len(rows) - len(kept):
        sheet.remarks.append(f"Rows skipped because they hold no trial: {skipped:,}.")

    def among(cells: list) -> list:  # type: ignore[type-arg]
        return [cells[row] for row in kept] if cells else cells

    return replace(
        sheet,
        columns={name: among(cells) for name, cells in sheet.columns.items()},
        lines=among(sheet.lines),
        files=among(sheet.files),
        cells_under=lambda title: among(sheet.cells_under(title)),
    )


def read_data(data: Data, layout: DataFormat, mapping: Mapping[str, str]) -> Sheet:
    """Read a table. `mapping` gives some of the format's columns a `Source`."""
    columns = {**dict.fromkeys(LEVELS, ()), **layout.columns}
    for name in mapping.keys() - columns.keys():
        raise InputError(unknown("column", name, columns), origin="--map")
    sources = {name: Source.of(name, composed(text)) for name, text in mapping.items()}
    titles = {heading(title): title for each in sources.values() for title in each.headings}
    known = {
        name: [other for other in others if heading(other) not in titles]
        for name, others in columns.items()
        if name not in sources and heading(name) not in titles
    }
    needed = [name for name in layout.needed if name not in sources and name != "subject"]
    needed = [titles.get(heading(name), name) for name in needed]
    try:
        given = dict.fromkeys(titles.values(), ())
        sheet, skipped = read_tables(data, known | given, list(dict.fromkeys([*needed, *given])))
    except NoColumnError as error:
        raise InputError(f"{error.cause}. {HINT}", origin=error.origin) from None
    if skipped:
        listed = ", ".join(skipped[:8]) + ", ..." * (len(skipped) > 8)
        sheet.remarks.append(f"Skipped because they hold no such table: {listed}.")
    for title in titles.values():  # a column that feeds another keeps no meaning of its own
        if heading(title) not in map(heading, layout.needed):
            del sheet.columns[title]
    for name, source in sources.items():
        source.fill(sheet, name)
    refuse_slips(sheet, layout.columns)
    if "subject" not in sheet.columns:
        if not sheet.files:
            raise InputError(f"there is no column 'subject'. {HINT}", origin=str(sheet.path))
        sheet.columns["subject"] = file_names(sheet)
        sheet.remarks.append("There is no column `subject`, so each file is one subject.")
    for name in sheet.columns.keys() & {"subject", "group", *LEVELS}:
        sheet.columns[name] = list(map(plain_number, sheet.columns[name]))
    constants = [name for name, source in sources.items() if not source.headings]
    telling = [c for name, c in sheet.columns.items() if name not in (*OF_EVERY_ROW, *constants)]
    return _without_blanks(sheet, telling)
