"""The tables of a run, and what can be done with them."""

import html
import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet

from habitus.errors import InputError
from habitus.results import files, record
from habitus.results.frames import macro_frame, uncoded
from habitus.scenario.checks import pick
from habitus.scenario.scenario import Scenario

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from habitus.results.explanation import Explanation
    from habitus.results.life import Life

_WORDS = ("architecture", "group", "phase", "measure", "claim", "verdict")


class Result:
    """The outcome of `habitus.run` or `habitus.load`. Its tables are pandas DataFrames.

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
        """Each claim's difference, interval and verdict, for each architecture."""
        return self._csv("claims")

    @cached_property
    def subjects(self) -> pd.DataFrame:
        """Each subject's value of each measure, for each phase."""
        return pd.DataFrame(uncoded(self._arrow("subjects")).to_pandas())

    @cached_property
    def events(self) -> pd.DataFrame:
        """Every step of the first subjects of each group."""
        return pd.DataFrame(self._arrow("events").to_pandas())

    @cached_property
    def macros(self) -> pd.DataFrame:
        """Every macro that formed or dissolved, in every subject."""
        return macro_frame(self._arrow("macros"))

    @property
    def scenario(self) -> Scenario:
        """The scenario that was run. For a loaded result, this runs any plugin file it names."""
        if self._scenario is None:
            self._scenario = Scenario(self.run["scenario"])
        return self._scenario

    def plot(
        self,
        measure: str | None = None,
        *,
        architecture: str | None = None,
        phase: str | None = None,
        ax: "Axes | None" = None,
        shown: bool = True,
    ) -> "Figure":
        """Plot a measure with bands of one standard error.

        Args:
            measure: Its name, or that of a figure that several share. Optional if only one.
            architecture: Show this one alone.
            phase: Show this one alone.
            ax: Draw everything on this axis, with the phases end to end.
            shown: Whether a new figure belongs to pyplot.
        """
        from habitus.figures import curves

        measures = self.run["scenario"]["measures"]
        figures = dict.fromkeys(each["figure"] for each in measures.values())
        measure = pick("measure", measure, measures | figures if measure else figures)
        names = [name for name, each in measures.items() if each["figure"] == measure] or [measure]
        rows = self.measures[self.measures["measure"].isin(names)]
        for column, name in (("architecture", architecture), ("phase", phase)):
            if name is not None:
                rows = rows[rows[column] == pick(column, name, rows[column].unique().tolist())]
        label = self.run["labels"][names[0]] if len(names) == 1 else measure
        return curves.plot(rows, label, measures[names[0]]["bin"], ax, shown)

    def draw(
        self,
        *,
        architecture: str | None = None,
        group: str | None = None,
        subject: int = 0,
        phase: str | None = None,
        ax: "Axes | None" = None,
        shown: bool = True,
    ) -> "Figure":
        """Draw a phase's graph, with one subject's late choices and its macros at the end."""
        from habitus.figures.state_graph import Overlay, StateGraph
        from habitus.results import overlays

        life = self.life(architecture=architecture, group=group, subject=subject)
        phase = life.phase(phase)
        events = life.events[life.events["phase"] == phase]
        late = overlays.policy(events.tail(-(-len(events) // 10)))
        overlay = Overlay(late, life.macros_after(int(events.index[-1]) + 1))
        return StateGraph(life.task(phase)).draw(overlay, ax, shown)

    def life(
        self, *, architecture: str | None = None, group: str | None = None, subject: int = 0
    ) -> "Life":
        """Return one subject, to be lived again. The names default to the first of each."""
        from habitus.results.life import Life

        scenario = self.scenario
        architectures, groups = scenario.architectures, scenario.groups
        architecture = pick(
            "architecture", architecture or next(iter(architectures)), architectures
        )
        group = pick("group", group or next(iter(groups)), groups)
        if subject not in range(scenario.subjects):
            raise InputError(
                f"subjects are numbered from 0 to {scenario.subjects - 1}, not {subject}"
            )
        engine = self.run["engines"][architecture]
        if record.fingerprints(scenario) != self.run["plugins"]:
            logged = self.events.query(
                "architecture == @architecture and group == @group and subject == 0"
            )
            if not Life(scenario, architecture, group, 0, engine).matches(logged):
                raise InputError(
                    "a plugin has changed since this run, so a replay would not be exact"
                )
        return Life(scenario, architecture, group, subject, engine)

    def replay(self, **who: Any) -> pd.DataFrame:
        """Return every step of any subject, as rows of `events`. The arguments are `life`'s."""
        return self.life(**who).events

    def explain(self, step: int, *, phase: str | None = None, **who: Any) -> "Explanation":
        """Show one decision: its values and weights, and what the plugins made of the result.

        Args:
            step: Its number within the phase. A negative one counts from the end.
            phase: By default, the group's first.
            **who: `architecture`, `group` and `subject`, as for `life`.
        """
        return self.life(**who).explain(step, phase)

    def write(self, folder: Path) -> None:
        """Write the tables that are held in memory, and last of all `run.json`."""
        for name, table in self._tables.items():
            if isinstance(table, pd.DataFrame):
                files.write_csv(table, folder / f"{name}.csv")
            else:
                with files.whole(folder / f"{name}.parquet") as draft:
                    parquet.write_table(table, draft)
        files.write_text(json.dumps(self.run, indent=1, ensure_ascii=False), folder / "run.json")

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


def load(folder: str | Path) -> Result:
    """Open a result folder. Nothing in it is run, and each table is read when first used."""
    path = Path(folder).expanduser().absolute()
    return Result(record.read(path), {}, path)
