"""The points of a sweep: a grid, a Sobol sample or a table."""

import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from habitus.contract import trees
from habitus.contract.values import Section, checked
from habitus.reading.documents import typed
from habitus.reading.fields import STOPS, Count
from habitus.reading.sheets import headings_of, read_sheet
from habitus.scenario.components import Components
from habitus.support.errors import InputError

MOST_POINTS = 1_000_000


class Range(Section):
    """The values that one path takes."""

    low: float = Field(description="The first value.")
    high: float = Field(description="The last value.")
    count: Count | None = Field(None, description="How many values. A grid needs it.")
    log: bool = Field(False, description="Space them evenly in the logarithm.")

    def at(self, fractions: np.ndarray) -> np.ndarray:
        """Return the values at these fractions of the way."""
        if self.low >= self.high or (self.log and self.low <= 0):
            raise InputError("low must be below high" + " and above 0" * self.log)
        ends = np.log([self.low, self.high]) if self.log else np.array([self.low, self.high])
        values = ends[0] + fractions * (ends[1] - ends[0])
        tidy = [float(f"{value:.12g}") for value in (np.exp(values) if self.log else values)]
        return np.array(tidy)


class Design(Section):
    """The keys of `sweep` that are not paths. Without either, the paths make a grid."""

    sobol: Annotated[Count, Field(le=MOST_POINTS)] | None = Field(
        None, description="This many Sobol points."
    )
    own_luck: bool = Field(False, description="Give each point new subjects and random numbers.")
    table: Any = Field(None, description="A CSV file, or rows, with a column for each path.")


def _read_table(given: Any, folder: Path) -> pd.DataFrame:
    if not isinstance(given, str | Path):
        try:
            return pd.DataFrame(
                given if isinstance(given, pd.DataFrame) else typed(given)
            ).reset_index(drop=True)
        except (ValueError, TypeError):
            raise InputError("give a file, or a list of rows that map paths to values") from None
    path = folder / given
    paths = headings_of(path, r"[^\W\d]\w*(\.[^.]+)+")
    sheet, columns = read_sheet(path, dict.fromkeys(paths, ()), paths), {}
    for text in sheet.others:
        raise InputError(f"the column '{text}' is not a path into the scenario", origin=str(path))
    for name, cells in sheet.columns.items():
        if "" in cells:
            raise sheet.fault(cells.index(""), name, "the cell is empty")
        is_numeric = any(cell.lstrip("+-.,")[:1].isdigit() for cell in cells)
        columns[name] = (
            [sheet.number(row, name) for row in range(len(cells))] if is_numeric else typed(cells)
        )
    return pd.DataFrame(columns)


def _column(given: Any, fractions: np.ndarray | None) -> list[Any]:
    """Return a path's values: all of them for a grid, or one at each fraction."""
    if isinstance(given, Mapping):
        span = checked(Range, given)
        if fractions is None and not 0 < (span.count or 0) <= MOST_POINTS:
            raise InputError("a grid needs a `count` for each range; or give `sobol`")
        return list(span.at(np.linspace(0, 1, span.count or 0) if fractions is None else fractions))
    if isinstance(given, str) or not hasattr(given, "__len__") or not len(given):
        raise InputError("give a list of values, or a range with `low` and `high`")
    values = typed(list(given))
    return values if fractions is None else [values[int(f * len(values))] for f in fractions]


def points_of(scenario: Components) -> pd.DataFrame | None:
    """Return a scenario's points, with a column for each path, or None if it has no sweep."""
    paths = dict(scenario.spec.sweep)
    if not paths:
        return None
    design = checked(Design, {key: paths.pop(key) for key in list(paths) if "." not in key})
    if (design.table is None) != bool(paths) or (design.table is not None and design.sobol):
        raise InputError("give paths with their values, or else a `table` alone")
    if design.table is not None:
        with scenario.at("sweep", "table"):
            table = _read_table(design.table, scenario.draft.folder)
            if table.empty or table.isna().any(axis=None):
                raise InputError("every row needs a value for every path")
            return table
    fractions: Any = [None] * len(paths)
    if design.sobol:
        from scipy.stats import qmc

        sampler = qmc.Sobol(len(paths), seed=scenario.seed)
        fractions = sampler.random_base2(math.ceil(math.log2(design.sobol)))[: design.sobol].T
    columns = {}
    for (path, given), own in zip(paths.items(), fractions, strict=True):
        with scenario.at("sweep", path):
            columns[path] = _column(given, own)
            if isinstance(given, Mapping) and is_whole(scenario, path):
                whole = [round(value) for value in columns[path]]
                columns[path] = whole if design.sobol else list(dict.fromkeys(whole))
    if design.sobol:
        return pd.DataFrame(columns)
    if math.prod(map(len, columns.values())) > MOST_POINTS:
        raise InputError(f"a sweep may have at most {MOST_POINTS:,} points")
    return pd.DataFrame(list(itertools.product(*columns.values())), columns=list(columns))


def parameter_at(scenario: Components, path: str) -> tuple[str, str, list[trees.Target]] | None:
    """Return the plugin, the rest of the path and its targets, if a path names a parameter."""
    owners = {
        f"architectures.{name}.": (name, tree) for name, tree in scenario.architectures.items()
    }
    owners |= {f"tasks.{name}.": ("", t.plugin) for name, t in scenario.tasks.items() if t.plugin}  # type: ignore[misc]
    for prefix, (name, tree) in owners.items():
        if path.startswith(prefix) and (targets := trees.targets(tree, path.removeprefix(prefix))):
            return name, path.removeprefix(prefix), targets
    return None


def phase_of(scenario: Components, path: str) -> str | None:
    """Return the phase whose length a path is."""
    return next(
        (n for n, p in scenario.spec.phases.items() if path == f"phases.{n}.{p.stop[0]}"), None
    )


def is_whole(scenario: Components, path: str) -> bool:
    """Tell whether a path takes whole numbers alone."""
    if found := parameter_at(scenario, path):
        return found[2][0].declaration.number_type is int
    return path.startswith("phases.") and path.rpartition(".")[2] in set(STOPS) - {"seconds"}
