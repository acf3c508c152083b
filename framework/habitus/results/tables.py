"""The tables of a run, in memory or in a folder."""

import html
import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet

from habitus.results import files, regions
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError

_WORDS = ("architecture", "group", "phase", "measure", "claim", "verdict", "error")


def _uncoded(table: pa.Table) -> pa.Table:
    """Turn categories into plain text, which is easier to work with in a small table."""
    fields = [
        field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field
        for field in table.schema
    ]
    return table.cast(pa.schema(fields))


def macro_frame(table: pa.Table) -> pd.DataFrame:
    """Return the macros table, with each macro's actions as a list, and its `kind`."""
    actions = pd.Series(table["actions"].to_pylist(), dtype=object)
    kind = pd.Series(["sequence" if len(each) else "subgoal" for each in actions], dtype=str)
    return pd.DataFrame(_uncoded(table).to_pandas()).assign(actions=actions, kind=kind)


class Tables:
    """What a run has produced, as pandas DataFrames. Each is read when it is first used.

    Attributes:
        run: The contents of `run.json`.
        folder: Where the result is stored, if it is.
    """

    def __init__(
        self,
        run: dict[str, Any],
        tables: Mapping[str, Any],
        folder: Path | None = None,
        scenario: Scenario | None = None,
    ) -> None:
        self.run, self.folder, self._tables, self._scenario = run, folder, tables, scenario

    def _table(self, name: str, suffix: str, read: Callable[[Path], Any]) -> Any:
        if name in self._tables or self.folder is None:
            return self._tables[name]
        path = self.folder / f"{name}.{suffix}"
        try:
            return read(path)
        except (OSError, ValueError) as error:
            raise InputError(f"{path} cannot be read: {error}") from None

    def _csv(self, name: str) -> pd.DataFrame:
        table: pd.DataFrame = self._table(name, "csv", lambda path: files.read_csv(path, _WORDS))
        return table

    def _arrow(self, name: str) -> pa.Table:
        return self._table(name, "parquet", lambda path: parquet.ParquetFile(path).read())

    @cached_property
    def measures(self) -> pd.DataFrame:
        """The mean, standard error and number of subjects, for each measure, phase and bin."""
        return self._csv("measures")

    @cached_property
    def claims(self) -> pd.DataFrame:
        """By architecture, each claim's difference, interval, verdict and subjects counted."""
        table = self._csv("claims")
        return table.astype({name: "Int64" for name in ("n_of", "n_than") if name in table})

    @cached_property
    def subjects(self) -> pd.DataFrame:
        """Each subject's value of each measure, for each phase."""
        return pd.DataFrame(_uncoded(self._arrow("subjects")).to_pandas())

    @cached_property
    def events(self) -> pd.DataFrame:
        """Every step of the first subjects of each group."""
        return pd.DataFrame(self._arrow("events").to_pandas())

    @cached_property
    def macros(self) -> pd.DataFrame:
        """Every macro that formed or dissolved, in every subject."""
        return macro_frame(self._arrow("macros"))

    @property
    def is_sweep(self) -> bool:
        """Whether the scenario was run at many points."""
        return bool(self.run["scenario"].get("sweep"))

    @cached_property
    def points(self) -> pd.DataFrame:
        """A sweep's points: each one's number and values, and its `error` if it failed."""
        if not self.is_sweep:
            raise InputError("this result is not a sweep")
        return self._csv("points")

    @cached_property
    def shares(self) -> pd.DataFrame:
        """The share of a sweep's points with each verdict, for each claim and for all at once."""
        return regions.shares(self.claims, len(self.points))

    @cached_property
    def influence(self) -> pd.DataFrame:
        """A sweep's paths, ranked by how much of each claim's effect they explain alone."""
        return regions.influence(self.claims, regions.paths(self.points))

    def at(self, point: int) -> Scenario:
        """Return the scenario at one point of a sweep."""
        points = self.scenario.points
        if points is None or point not in range(len(points)):
            raise InputError(f"there is no point {point}")
        return self.scenario.at_point(
            {path: points[path].tolist()[point] for path in sorted(points.columns, key=len)}
        )

    @property
    def scenario(self) -> Scenario:
        """The scenario that was run. For a loaded result, this runs any plugin file it names."""
        if self._scenario is None:
            self._scenario = Scenario(self.run["scenario"])
        return self._scenario

    def write(self, folder: Path) -> None:
        """Write the tables that are held in memory, and last of all `run.json`."""
        for name, table in self._tables.items():
            if isinstance(table, pd.DataFrame):
                files.write_csv(table, folder / f"{name}.csv")
            else:
                with files.whole(folder / f"{name}.parquet") as draft:
                    parquet.write_table(table, draft)
        text = json.dumps(self.run, ensure_ascii=False)
        if len(text) < 2**18:  # indenting is slow, and nobody reads a large task
            text = json.dumps(self.run, indent=1, ensure_ascii=False)
        files.write_text(text, folder / "run.json")

    def _repr_html_(self) -> str:
        table = self.claims if len(self.claims) else self.measures
        shown = table.to_html(index=False, max_rows=20, float_format=files.figure_text)
        return f"<p>{html.escape(repr(self)[1:-1])}</p>{shown}"

    def __repr__(self) -> str:
        scenario = self.run["scenario"]
        verdicts = [f"{n} {v}" for v, n in self.claims["verdict"].value_counts().items()]
        return (
            f"<Result of {scenario['name']!r}: {scenario['subjects']:,} subjects a group, "
            f"{self.run['steps']:,} steps; claims: {', '.join(verdicts) or 'none'}>"
        )
