"""Read the columns that effects name, and number each subject's conditions."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from habitus.fitting.dataset import Dataset
from habitus.reading.sheets import heading, is_missing
from habitus.support.errors import InputError, first_few

GROUP = "group"
NAMES = GROUP, "subject", "phase"  # these hold names, even if they look like numbers


def _is_number(data: Dataset, row: int, column: str) -> bool:
    try:
        data.sheet.number(row, column)
    except InputError:
        return False
    return True


def _column(data: Dataset, title: str, is_coded: bool) -> "np.ndarray | pd.Categorical[str]":
    """Return a column's value at every step: numbers, or else sorted levels.

    One that mixes numbers and words is refused, unless it `is_coded` as levels.
    """
    sheet, histories, name = data.sheet, data.histories, heading(title)
    if name == GROUP:
        return pd.Categorical(np.concatenate([[each.label] * len(each) for each in histories]))
    rows = np.concatenate([each.rows for each in histories])
    cells, firsts, which = np.unique(np.concatenate(data.labels(title)), True, True)
    first_rows = dict(zip(cells.tolist(), rows[firsts].tolist(), strict=True))
    if (column := data.column(title)) is None:  # numbers that were made up, as for blocks
        return np.asarray(cells.astype(int)[which])
    for cell, row in sorted(first_rows.items(), key=lambda pair: pair[1]):
        if is_missing(cell) and cell.casefold() != "none":
            cause = "an effect needs a value in every row. To drop a subject: --where 'subject!=ID'"
            raise sheet.fault(row, column, cause)
    words = [cell for cell, row in first_rows.items() if not _is_number(data, row, column)]
    if name not in NAMES and len(words) < len(cells):
        if not words:
            numbers = np.array([sheet.number(row, column) for row in first_rows.values()])
            is_whole = is_coded and (numbers % 1 == 0).all()
            return np.asarray(numbers[which], int if is_whole else float)
        if not is_coded:
            cause = f"'{words[0]}' is not a number, and others are. For levels, write C({title})"
            raise sheet.fault(first_rows[words[0]], column, cause)
    sheet.check_spellings(column, first_rows)
    return pd.Categorical.from_codes(which, pd.Index(cells))


def read(data: Dataset, titles: Iterable[str], coded: Collection[str]) -> pd.DataFrame:
    """Return the columns, with a row for each subject and condition. Mark the histories' steps.

    A condition is a set of values that a subject had for some of its steps.
    """
    subjects = np.repeat(np.arange(len(data.histories)), list(map(len, data.histories)))
    table = pd.DataFrame(
        {title: _column(data, title, title in coded) for title in titles}, index=subjects
    )
    for title in table.columns[table.nunique() < 2]:
        raise InputError(f"'{title}' has only one value, so it can have no effect")
    cells = table.groupby([subjects, *table.columns], sort=False, observed=True).ngroup()
    conditions = cells - cells.groupby(level=0).transform("min")
    for number, history in enumerate(data.histories):
        history.condition[:] = conditions.to_numpy()[subjects == number]
    table.index = pd.MultiIndex.from_arrays([subjects, conditions])
    return table[~table.index.duplicated()]


def changing(table: pd.DataFrame) -> dict[Any, list[int]]:
    """Return, for each column, the subjects that it changes within."""
    counts = table.groupby(level=0).nunique()
    return {name: counts.index[counts[name] > 1].tolist() for name in table}


def describe(table: pd.DataFrame) -> list[str]:
    """Say how each column was understood."""
    lines, within = [], changing(table)
    for title, column in table.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            kind = f"has the levels {first_few(list(column.cat.categories))}"
        else:
            kind = f"holds numbers from {column.min():g} to {column.max():g}"
        count = f"changes within {len(within[title]):,} of {table.index[-1][0] + 1:,} subjects"
        lines.append(
            f"'{title}' {kind}, and {count if within[title] else 'is fixed for each subject'}."
        )
    return lines
