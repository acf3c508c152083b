"""Give a format the columns that it reads, from a laboratory's own headings and codes."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from habitus.fitting.formats import DataFormat
from habitus.reading.datasets import ENDINGS, Data, read_tables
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
from habitus.support.errors import InputError, first_few, unknown

LEVELS = ("session", "block")
OF_EVERY_ROW = ("subject", "group", "phase", *LEVELS)  # even of one that is no trial
HINT = (
    "--map NAME=HEADING takes a column from another heading, and --map NAME==VALUE sets it. "
    "For another layout, give --format two_step or a --scenario"
)
WHERE = "If such rows are not trials, pick those that are with --where HEADING=VALUE"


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
                raise sheet.fault(row, name, f"{cause}. If it stands for nothing, add '{cell}='")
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
        path: re.sub(f"(?i){ENDINGS}", "", path.absolute().relative_to(common).as_posix())
        for path in paths
    }
    return [composed(stems[file.path]) for file in sheet.files]


def _among(sheet: Sheet, kept: list[int]) -> Sheet:
    def among(cells: list[Any]) -> list[Any]:
        return [cells[row] for row in kept] if cells else cells

    return replace(
        sheet,
        columns={name: among(cells) for name, cells in sheet.columns.items()},
        lines=among(sheet.lines),
        files=among(sheet.files),
        cells_under=lambda title: among(sheet.cells_under(title)),
    )


def listed(values: Any) -> list[str]:
    """Read one value, a list of them, or text with commas between them."""
    texts = values.split(",") if isinstance(values, str) else map(str, np.ravel(values))
    return [plain_number(composed(text.strip())) for text in texts]


def _picked(sheet: Sheet, title: str, wanted: list[str]) -> Sheet:
    """Keep the rows that have one of some values under a heading or, after `!`, none of them."""
    is_kept, title = not title.endswith("!"), title.removesuffix("!").strip()
    if title.endswith(("<", ">", "~")):
        raise InputError("write HEADING=VALUE, or HEADING!=VALUE", origin="--where")
    cells = list(map(plain_number, sheet.cells_under(title)))
    for value in set(wanted) - set(cells):
        raise InputError(unknown(title, value, dict.fromkeys(cells)), origin="--where")
    kept = [row for row, cell in enumerate(cells) if (cell in wanted) == is_kept]
    if not kept:
        raise InputError(f"every row has such a {title}, so none is left", origin="--where")
    sheet.remarks.append(
        f"Rows skipped for {'another' if is_kept else 'their'} {title}: {len(cells) - len(kept):,}."
    )
    return _among(sheet, kept)


def _is_moved(name: str, source: Source) -> bool:
    """Tell whether a heading that feeds a column loses its own meaning by that."""
    if len(source.headings) != 1 or name in ("missed", "forced"):
        return False
    return heading(source.headings[0]) not in LEVELS or name in ("subject", "trial", *LEVELS)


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

    return _among(sheet, kept)


def read_data(
    data: Data, layout: DataFormat, mapping: Mapping[str, str], where: Mapping[str, Any]
) -> Sheet:
    """Read a table's rows `where` some headings have some values, and give columns a `Source`."""
    columns = {**dict.fromkeys(LEVELS, ()), **layout.columns}
    for name in mapping.keys() - columns.keys():
        raise InputError(unknown("column", name, columns), origin="--map")
    sources = {name: Source.of(name, composed(text)) for name, text in mapping.items()}
    titles = {heading(title): title for each in sources.values() for title in each.headings}
    moved = {heading(each.headings[0]) for name, each in sources.items() if _is_moved(name, each)}
    moved -= set(map(heading, layout.needed))
    known = {
        name: [other for other in others if heading(other) not in titles]
        for name, others in columns.items()
        if name not in sources and heading(name) not in moved
    }
    given = {title: () for key, title in titles.items() if key not in map(heading, known)}
    needed = [name for name in layout.needed if name in known and name != "subject"]
    try:
        sheet, skipped = read_tables(data, known | given, [*needed, *given])
    except NoColumnError as error:
        raise InputError(f"{error.cause}. {HINT}", origin=error.origin) from None
    if skipped:
        sheet.remarks.append(f"Skipped because they hold no such table: {first_few(skipped)}.")
    for title, values in where.items():
        sheet = _picked(sheet, title, listed(values))
    for title in given:
        del sheet.columns[title]
    for name, source in sources.items():
        source.fill(sheet, name)
    refuse_slips(sheet, layout.columns)
    if "subject" not in sheet.columns:
        if not sheet.files:
            raise InputError(f"there is no column 'subject'. {HINT}", origin=str(sheet.path))
        sheet.columns["subject"] = file_names(sheet)
        sheet.remarks.append("There is no column `subject`, so each table is one subject.")
    for name in sheet.columns.keys() & {"subject", "group", *LEVELS}:
        sheet.columns[name] = list(map(plain_number, sheet.columns[name]))
    constants = [name for name, source in sources.items() if not source.headings]
    telling = [c for name, c in sheet.columns.items() if name not in (*OF_EVERY_ROW, *constants)]
    return _without_blanks(sheet, telling)
