"""Write files whole or not at all, and keep users' names as text in spreadsheets."""

import contextlib
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

DRAFT = ".draft"


@contextlib.contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Yield a name to write to. The file gets its real name only if all goes well."""
    draft = path.with_name(f".{path.name}{DRAFT}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def parquet_rows(path: Path) -> Iterator[Callable[[pa.Table], None]]:
    """Yield a function that adds rows to a Parquet file. The first table gives the columns."""
    with whole(path) as draft, contextlib.ExitStack() as stack:
        writer = None

        def write(table: pa.Table) -> None:
            nonlocal writer
            writer = writer or stack.enter_context(parquet.ParquetWriter(draft, table.schema))
            if len(table):
                writer.write_table(table)

        yield write


def write_bytes(content: bytes, path: Path) -> None:
    """Write a file."""
    with whole(path) as draft:
        draft.write_bytes(content)


def write_text(text: str, path: Path) -> None:
    """Write a text file."""
    with whole(path) as draft:
        draft.write_text(text, encoding="utf-8")


def figure_text(value: float) -> str:
    """Write a number for a reader."""
    if math.isnan(value):
        return "n/a"
    return format(value, "z.3f" if abs(value) < 1000 else ",.1f" if abs(value) < 1e9 else ".4g")


def counted_text(claim: Mapping[Any, Any]) -> str:
    """Write how many subjects counted on a claim's sides. Older results do not say."""
    return " and ".join(f"{n:,}" for key in ("n_of", "n_than") if pd.notna(n := claim.get(key)))


def _escape(text: object) -> object:
    return f"'{text}" if isinstance(text, str) and text.startswith(tuple("=+-@\t\r'")) else text


def _unescape(text: object) -> object:
    return text.removeprefix("'") if isinstance(text, str) else text


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table. A name that a spreadsheet would run as a formula gets a leading `'`."""
    words = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{name: table[name].map(_escape) for name in words})
    with whole(path) as draft:
        safe.rename(columns=_escape).to_csv(draft, index=False, lineterminator="\r\n")


def read_csv(path: Path, words: Collection[str]) -> pd.DataFrame:
    """Read a table that `write_csv` wrote. The columns in `words` are text, whatever they hold."""
    options = csv.ConvertOptions(
        column_types=dict.fromkeys(words, pa.string()), null_values=[""], strings_can_be_null=True
    )
    read = csv.read_csv(path, None, csv.ParseOptions(newlines_in_values=True), options)
    empty = [field.name for field in read.schema if pa.types.is_null(field.type)]
    table: pd.DataFrame = read.to_pandas().astype(dict.fromkeys(empty, float))
    text = table.select_dtypes(exclude=["number", "bool"]).columns
    restored = table.assign(**{name: table[name].map(_unescape) for name in text})
    return restored.rename(columns=_unescape)
