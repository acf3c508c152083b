"""`habitus.run`: from a scenario to a result."""

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa
import pyarrow.parquet as parquet

from habitus.batch.gather import Gatherer
from habitus.batch.threads import in_order, usable_cores
from habitus.batch.work import Work, divide
from habitus.engine.loops import Engine
from habitus.errors import InputError, notes
from habitus.limits import check_disk, check_memory
from habitus.progress import progress_bar
from habitus.results import files, folder, record
from habitus.results.result import Result, load
from habitus.scenario.scenario import Scenario, ScenarioLike, prepare


def run(
    scenario: ScenarioLike,
    *,
    subjects: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    architectures: Sequence[str] | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    events: int | Literal["all"] = 10,
    engine: Engine = "compiled",
    report: bool = True,
    block_size: int | None = None,
) -> Result:
    """Run every architecture in every group of a scenario.

    Args:
        scenario: A bundled name, a path, a mapping or a `Scenario`.
        subjects: How many, in each group and architecture.
        seed: Replaces the scenario's.
        set: Values to change, by path: `{"architectures.habit.planner.depth": 2}`.
        architectures: Run only these. One that the scenario lacks may be any controller plugin.
        out: The folder to write to. Without it, nothing is written.
        workers: How many threads. By default, one for each core.
        events: How many subjects of each group have every step logged, or "all".
        engine: "compiled", or "python" to use a debugger.
        report: Whether to add `report.html` and `figures/` to `out`.
        block_size: How many subjects are in memory at a time. It changes no result.

    Raises:
        InputError: The scenario or an argument is wrong. Nothing has been run or written.
        RunError: A plugin failed, or a phase could not end.
    """
    prepared = prepare(scenario, subjects=subjects, seed=seed, set=set, architectures=architectures)
    job = Job(prepared, workers, events, engine, block_size)
    return job.in_memory() if out is None else job.on_disk(Path(out).expanduser(), report)


def at_least(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise InputError(f"{name} must be a whole number, {least} or more; got {value!r}")
    return int(value.__index__())


class Job:
    """A run that has passed every check. One that `is_part` of larger work shows no progress."""

    def __init__(
        self,
        scenario: Scenario,
        workers: int | None,
        events: int | str,
        engine: Engine,
        block_size: int | None = None,
        is_part: bool = False,
    ) -> None:
        self.scenario, self.is_part = scenario, is_part
        self.workers = usable_cores() if workers is None else at_least("workers", workers, 1)
        self.block_size = None if block_size is None else at_least("block_size", block_size, 1)
        wanted = scenario.subjects if events == "all" else at_least("events", events, 0)
        logged = min(wanted, scenario.subjects)
        self.works = divide(scenario, engine, logged, is_part)
        self.record = record.describe(scenario, logged)
        self._logged_steps = logged * sum(work.typical_steps for work in self.works)
        kept = sum(len(work.plan.stretches) for work in self.works) * scenario.subjects
        largest = max(
            work.subject_bytes + 300 * work.typical_steps * bool(logged) for work in self.works
        )
        check_memory(64 * kept + largest * min(self.workers, scenario.subjects), "this run")

    def in_memory(self) -> Result:
        """Run, and write nothing."""
        check_memory(200 * self._logged_steps, "the events table (log fewer subjects)")
        self._compile()
        logs: list[pa.Table] = []
        run, tables = self._simulate(logs.append)
        return Result(run, tables | {"events": pa.concat_tables(logs)}, None, self.scenario)

    def on_disk(self, out: Path | None, report: bool) -> Result:
        """Run, and write to a folder: by default, a new one under `results`."""
        if out is not None:
            folder.check_free(out, self.record["key"])
        if out is None or not (out / "run.json").exists():
            check_disk(30 * self._logged_steps, out or Path(), "the events table")
            self._compile()
        is_new = out is None or not out.exists()
        out = out or folder.new_folder(Path("results"), self.scenario.name)
        try:
            with folder.claimed(out, self.record["key"]):
                result = self._fill(out.absolute())
                if report and not (out / "report.html").exists():
                    from habitus.report import write_report

                    write_report(result, out)
        finally:
            if is_new and out.is_dir() and not any(out.iterdir()):
                out.rmdir()
        return result

    def _fill(self, out: Path) -> Result:
        if (out / "run.json").exists():
            notes.info(f"{out} already holds this run.")
            return Result(load(out).run, {}, out, self.scenario)
        with files.whole(out / "events.parquet") as draft, contextlib.ExitStack() as stack:
            writers: list[parquet.ParquetWriter] = []

            def write(table: pa.Table) -> None:
                if not writers:
                    writers.append(stack.enter_context(parquet.ParquetWriter(draft, table.schema)))
                if len(table):
                    writers[0].write_table(table)

            run, tables = self._simulate(write)
        result = Result(run, tables, out, self.scenario)
        result.write(out)
        return result

    def _compile(self) -> None:
        for work in self.works:
            work.compile()

    def _simulate(self, log: Callable[[pa.Table], None]) -> tuple[dict[str, Any], dict[str, Any]]:
        began, gatherer = time.perf_counter(), Gatherer(self.scenario, self.works)
        # Python objects hold the interpreter, so more threads would only confuse a debugger.
        compiled = any(work.cohort.stepping.is_compiled for work in self.works)
        workers = self.workers if compiled else 1
        blocks = ((w, part) for w in self.works for part in w.blocks(workers, self.block_size))
        total = self.scenario.subjects * sum(work.typical_steps for work in self.works)
        with (
            progress_bar(self.scenario.name, total, not self.is_part) as advance,
            contextlib.closing(in_order(blocks, workers)) as harvests,
        ):
            for work, subjects, harvest in harvests:
                gatherer.add(work, harvest)
                if len(harvest.events) or subjects.start == 0:
                    log(harvest.events)
                advance(len(subjects) * work.typical_steps)
        tables = {name: getattr(gatherer, name)() for name in ("measures", "subjects", "macros")}
        seconds = time.perf_counter() - began
        for caution in gatherer.cautions():
            notes.warning(caution)
        outcome = {
            "steps": gatherer.steps,
            "simulation_seconds": seconds,
            "workers": workers,
            "engines": _engines(self.works),
            "notes": gatherer.cautions(),
        }
        return self.record | outcome, tables | {"claims": gatherer.claims()}


def _engines(works: list[Work]) -> dict[str, str]:
    slow = {w.cohort.architecture for w in works if not w.cohort.stepping.is_compiled}
    names = (work.cohort.architecture for work in works)
    return {name: "python" if name in slow else "compiled" for name in names}
