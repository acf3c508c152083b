"""Gather one table from files, folders, archives, workbooks or a DataFrame."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from habitus.reading.inputs import composed, read_bytes, read_within
from habitus.reading.sheets import (
    Known,
    NoColumnError,
    Sheet,
    sheet_of_columns,
    sheet_of_grid,
    sheet_of_text,
)
from habitus.support.errors import InputError

MOST_BYTES = 2**30
PACKED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".txt", ".dat", ".parquet", ".zip", *WORKBOOKS, *PACKED)
ENDINGS = f"(?:{'|'.join(map(re.escape, TABLES))})+(?=/|$)"
COPY = re.compile(rf"(?: ?\(\d+\)|[ _-]+copy(?: \d+)?)*{ENDINGS}", re.IGNORECASE)

Data = str | Path | pd.DataFrame | Sequence[str | Path]
Reader = Callable[[Known, Collection[str]], Sheet]


def _text(cell: object) -> str:
    is_whole = isinstance(cell, float) and cell.is_integer()
    return f"{cell:z.0f}" if is_whole else composed(str(cell)).strip()


def _of_frame(path: Path, frame: pd.DataFrame, known: Known, needed: Collection[str]) -> Sheet:
    def column(place: int) -> list[str]:
        codes, values = pd.factorize(frame.iloc[:, place])
        texts = [*map(_text, values.tolist()), ""]  # the code of a missing value is -1
        return [texts[code] for code in codes.tolist()]

    header = [str(title) for title in frame]
    return sheet_of_columns(path, header, column, list(range(len(frame))), known, needed)


def _by_number(path: Path) -> list[Any]:
    """Sort `day2` before `day10`."""
    return [int(p) if n % 2 else p for n, p in enumerate(re.split(r"(\d+)", str(path)))]


def _tables_among(paths: Sequence[Path], skipped: list[str]) -> list[Path]:
    shown = [p for p in paths if not p.name.startswith((".", "~$")) and "__MACOSX" not in p.parts]
    skipped += sorted(p.name for p in shown if p.suffix.lower() not in TABLES)
    return sorted((p for p in shown if p.suffix.lower() in TABLES), key=_by_number)


def _readers(
    path: Path, content: bytes, skipped: list[str], is_unpacked: bool = False
) -> Iterator[tuple[Path, Reader]]:
    """Yield each table in a file, with a function that reads it."""
    from python_calamine import CalamineError, CalamineWorkbook

    suffix, file = Path(path.stem if is_unpacked else path).suffix.lower(), io.BytesIO(content)
    try:
        if suffix in PACKED and not is_unpacked:
            unpacked = read_within(PACKED[suffix](file), path, MOST_BYTES)
            yield from _readers(path, unpacked, skipped, is_unpacked=True)
        elif suffix == ".zip":
            archive = zipfile.ZipFile(file)
            members = {path / m.filename: m for m in archive.infolist() if not m.is_dir()}
            for member in _tables_among(list(members), skipped):
                unpacked = read_within(archive.open(members[member]), member, MOST_BYTES)
                yield from _readers(member, unpacked, skipped)
        elif suffix in WORKBOOKS:
            book = CalamineWorkbook.from_filelike(file)
            for name in book.sheet_names:
                cells = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = cells.to_python(skip_empty_area=False)
                own = path / name if len(book.sheet_names) > 1 else path
                yield own, partial(sheet_of_grid, own, [list(map(_text, row)) for row in rows])
        elif suffix == ".parquet":
            yield path, partial(_of_frame, path, pd.read_parquet(file))
        else:
            yield path, partial(sheet_of_text, path, content)
    except InputError:
        raise
    except (
        *(OSError, ValueError, EOFError, RuntimeError, CalamineError),
        *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    ) as error:
        raise InputError(f"it cannot be read as {suffix}: {error}", origin=str(path)) from None


def _joined(sheets: list[Sheet], path: Path) -> Sheet:
    first, originals = sheets[0], dict[str, Sheet]()
    for sheet in sheets:
        original = originals.setdefault(COPY.sub("", str(sheet.path)), sheet)
        if original is not sheet and original.columns == sheet.columns:
            raise InputError(f"it is a copy of {original.path}", origin=str(sheet.path))
        for name in sorted(first.columns.keys() ^ sheet.columns.keys()):
            has, lacks = (first, sheet) if name in first.columns else (sheet, first)
            raise InputError(
                f"it has no column '{name}', but {has.path} has", origin=str(lacks.path)
            )

    def each(part: Callable[[Sheet], Any]) -> list[Any]:
        return list(chain.from_iterable(map(part, sheets)))

    return Sheet(
        path,
        {name: each(lambda s, name=name: s.columns[name]) for name in first.columns},  # type: ignore[misc]
        each(lambda sheet: sheet.lines),
        list(dict.fromkeys(each(lambda sheet: sheet.others))),
        ";" if any(sheet.delimiter == ";" for sheet in sheets) else first.delimiter,
        lambda title: each(lambda sheet: sheet.cells_under(title)),
        titles=first.titles,
        files=each(lambda sheet: [sheet] * len(sheet.lines)),
    )


def read_tables(data: Data, known: Known, needed: Collection[str]) -> tuple[Sheet, list[str]]:
    """Return all the rows as one sheet, and the names of the files that hold no such table.

    In a folder, an archive or a workbook, a table with none of the needed columns is skipped.
    """
    if isinstance(data, pd.DataFrame):
        return _of_frame(Path("the table"), data, known, needed), []
    given = [Path(each).expanduser() for each in ([data] if isinstance(data, str | Path) else data)]
    if not given:
        raise InputError("give at least one file")
    sheets: list[Sheet] = []
    skipped: list[str] = []
    for path in given:
        files = _tables_among(list(path.iterdir()), skipped) if path.is_dir() else [path]
        before, lacks = len(sheets), []
        for file in files:
            for name, read in _readers(file, read_bytes(file, MOST_BYTES), skipped):
                try:
                    sheets.append(read(known, needed))
                    sheets[-1].is_listed = file == path and path.suffix.lower() != ".zip"
                except NoColumnError as error:
                    if len(error.missing) < len(needed):
                        raise
                    lacks.append(error)
                    skipped.append(name.name)
        if len(sheets) == before:
            raise lacks[0] if lacks else InputError("it holds no table", origin=str(path))
    whole = given[0] if len(given) == 1 else Path(f"{len(given)} files")
    return sheets[0] if len(sheets) == 1 else _joined(sheets, whole), skipped
