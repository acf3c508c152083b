"""Read the columns that effects name, and number each subject's conditions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from habitus.fitting.dataset import Dataset
from habitus.reading.sheets import heading, is_missing, plain_number
from habitus.support.errors import InputError, first_few

GROUP = "group"
NAMES = GROUP, "subject", "phase"  # these hold names, even if they look like numbers


def _is_number(data: Dataset, row: int, column: str) -> bool:
    try:
        data.sheet.number(row, column)
    except InputError:
        return False
    return True


def _column(data: Dataset, title: str) -> "np.ndarray | pd.Categorical[str]":
    """Return a column's value at every step: numbers if they all are, or else sorted levels."""
    sheet, histories, name = data.sheet, data.histories, heading(title)
    if name == GROUP:
        return pd.Categorical(np.concatenate([[each.label] * len(each) for each in histories]))
    rows = np.concatenate([each.rows for each in histories])
    cells, firsts, which = np.unique(np.concatenate(data.labels(title)), True, True)
    first_rows = dict(zip(cells.tolist(), rows[firsts].tolist(), strict=True))
    if (column := data.column(title)) is None:  # numbers that were made up, as for blocks
        return np.asarray(cells.astype(float)[which])
    for cell, row in sorted(first_rows.items(), key=lambda pair: pair[1]):
        if is_missing(cell) and cell.casefold() != "none":
            cause = "an effect needs a value in every row. Fill it in, or leave it out with --where"
            raise sheet.fault(row, column, cause)
    words = [cell for cell, row in first_rows.items() if not _is_number(data, row, column)]
    if name not in NAMES and len(cells) - len(words) > len(words) * (len(words) > 1):
        return np.array([sheet.number(row, column) for row in first_rows.values()])[which]
    sheet.check_spellings(column, first_rows)
    return pd.Categorical.from_codes(which, pd.Index(list(map(plain_number, cells))))


def read(data: Dataset, titles: Iterable[str]) -> pd.DataFrame:
    """Return the columns, with a row for each subject and condition. Mark the histories' steps.

    A condition is a set of values that a subject had for some of its steps.
    """
    subjects = np.repeat(np.arange(len(data.histories)), list(map(len, data.histories)))
    table = pd.DataFrame({title: _column(data, title) for title in titles}, index=subjects)
    for title in table.columns[table.nunique() < 2]:
        raise InputError(f"'{title}' has only one value, so it can have no effect")
    cells = table.groupby([subjects, *table.columns], sort=False, observed=True).ngroup()
    conditions = cells - cells.groupby(level=0).transform("min")
    for number, history in enumerate(data.histories):
        history.condition[:] = conditions.to_numpy()[subjects == number]
    table.index = pd.MultiIndex.from_arrays([subjects, conditions])
    return table[~table.index.duplicated()]


def changing(table: pd.DataFrame) -> "pd.Series[int]":
    """Return, for each column, how many subjects it changes within."""
    return (table.groupby(level=0).nunique() > 1).sum()


def describe(table: pd.DataFrame) -> list[str]:
    """Say how each column was understood."""
    lines, within = [], changing(table)
    for title, column in table.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            kind = f"has the levels {first_few(list(column.cat.categories))}"
        else:
            kind = f"is a number, from {column.min():g} to {column.max():g}"
            kind += f" (for levels, write C({title}))" * (2 < column.nunique() < 7)
        count = within[str(title)]
        where = f"changes within {count:,} subjects" if count else "is fixed for each subject"
        lines.append(f"'{title}' {kind}, and {where}.")
    return lines
