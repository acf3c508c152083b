"""One run, from its checks to its tables, in memory or in a folder that it can resume."""

import contextlib
import math
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from habitus.batch.batches import Batch, batches_of, run_block
from habitus.batch.gather import Gatherer
from habitus.batch.parts import BlockResult, Parts
from habitus.batch.pool import WorkerPool
from habitus.engine.loops import Engine
from habitus.planning.resolve import plans_of
from habitus.results import files, folder, record
from habitus.results.result import Result, load
from habitus.scenario.scenario import Scenario
from habitus.support.errors import RunError, at_least, notes
from habitus.support.limits import check_disk, check_memory
from habitus.support.progress import progress_bar

MOST_NOTES = 5
REMEDY = "this run, unless it has fewer `subjects`, steps, bins or logged events,"


class Run:
    """A run that has passed every check.

    One that `is_part` of larger work shows no progress. One that `is_quiet` leaves its notes in
    the result, for the caller to give.
    """

    def __init__(
        self,
        scenario: Scenario,
        pool: WorkerPool,
        events: int | str,
        engine: Engine,
        block_size: int | None = None,
        is_part: bool = False,
        is_quiet: bool = False,
    ) -> None:
        self.scenario, self.pool, self.is_part, self.is_quiet = scenario, pool, is_part, is_quiet
        self.block_size = None if block_size is None else at_least("block_size", block_size, 1)
        logged = math.inf if events == "all" else at_least("events", events, 0)
        total = scenario.subjects * (1 if scenario.points is None else len(scenario.points))
        check_memory(64 * total * len(scenario.measures), f"the measures of {total:,} subjects")
        plans = plans_of(scenario)
        self.batches = batches = batches_of(plans, engine, logged)
        for text, path in plans[0].signals.items():
            is_needed = not (is_part or scenario.draft.chosen)
            if is_needed and all(text in batch.cohort.lacks for batch in batches):
                with scenario.at(*path):
                    raise batches[0].cohort.lacks[text]
        starts = [batch.identity() for batch in batches]
        self.record = record.describe(scenario, plans, starts, batches[0].logged)
        self._logged_steps = sum(b.logged * b.typical_steps for b in batches)
        self._part_bytes = sum(b.stretches.subject_bytes * b.plan.rows / 2 for b in batches)
        kept = sum(64 * len(b.stretches.all) * b.plan.rows for b in batches)
        kept += sum(16 * b.stretches.subject_bytes * len(b.plan.point_numbers) for b in batches)
        largest = max(b.subject_bytes + 300 * b.typical_steps * bool(b.logged) for b in batches)
        check_memory(kept + largest * min(pool.workers, scenario.subjects), REMEDY)

    def in_memory(self) -> Result:
        """Run, and write nothing."""
        check_memory(200 * self._logged_steps, "the events table (log fewer subjects)")
        self._compile()
        logs: list[pa.Table] = []
        run, tables = self._simulate(logs.append, None)
        events = pa.concat_tables(logs, promote_options="default")
        return Result(run, tables | {"events": events}, None, self.scenario)

    def on_disk(self, out: Path | None, report: bool) -> Result:
        """Run, and write to a folder. By default that is under `results`, and new or unfinished."""
        key = self.record["key"]
        folder.check_free(out, key)
        if out is None or not (out / "run.json").exists():
            check_disk(60 * self._logged_steps + self._part_bytes, out or Path(), "this run")
            self._compile()
        is_new = out is None or not out.exists()
        out = out or folder.default_folder(folder.USUAL, self.scenario.name, key)
        try:
            with folder.claimed(out, key):
                result = self._fill(out.absolute())
                if report and not (out / "report.html").exists():
                    from habitus.results.report import write_report

                    write_report(result, out)
        finally:
            if is_new and out.is_dir() and not any(out.iterdir()):
                out.rmdir()
        return result

    def _fill(self, out: Path) -> Result:
        if (out / "run.json").exists():
            notes.info(f"{out} already holds this run.")
            result = Result(load(out).run, {}, out, self.scenario)
        else:
            parts = Parts(out / "parts")
            if parts.done:
                notes.info(f"Resuming {out}: {len(parts.done):,} parts are done.")
            with files.parquet_rows(out / "events.parquet") as write:
                run, tables = self._simulate(write, parts)
            result = Result(run, tables, out, self.scenario)
            result.write(out)
        shutil.rmtree(out / "parts", ignore_errors=True)
        return result

    def _compile(self) -> None:
        """Compile on all cores. An architecture's groups mostly share code, so they go apart."""
        if self.pool.cluster is None:
            batches = sorted(self.batches, key=lambda batch: batch.cohort.group.name)
            list(self.pool.in_order(lambda batch, _: batch.compile(), batches))

    def _results(
        self, pool: WorkerPool, parts: Parts | None
    ) -> Iterator[tuple[Batch, BlockResult]]:
        """Yield every block in order: from its file if it has one, or else freshly run."""
        done = dict(parts.done) if parts else {}
        orders = [
            (number, rows)
            for number, batch in enumerate(self.batches)
            for own in [{start: rows for (n, start), rows in done.items() if n == number}]
            for rows in batch.blocks(pool.workers, self.block_size, own)
        ]
        wanted = (order for order in orders if (order[0], order[1].start) not in done)
        with contextlib.closing(pool.in_order(partial(run_block, self.batches), wanted)) as fresh:
            for number, rows in orders:
                if parts and (number, rows.start) in done:
                    yield self.batches[number], parts.load(number, rows)
                    continue
                for result in next(fresh)[1]:
                    if parts:
                        parts.save(number, result)
                    yield self.batches[number], result

    def _simulate(
        self, log: Callable[[pa.Table], None], parts: Parts | None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        gatherer, pool = Gatherer(self.batches), self.pool
        if pool.cluster is None and not any(b.cohort.stepping.is_compiled for b in self.batches):
            pool = WorkerPool(1)  # Python objects hold the interpreter; threads confuse a debugger
        total = sum(batch.plan.rows * batch.typical_steps for batch in self.batches)
        with (
            pool.connected() as pool,
            progress_bar(self.scenario.name, total, not self.is_part) as advance,
        ):
            began = time.perf_counter()
            for count, (batch, result) in enumerate(self._results(pool, parts)):
                gatherer.add(batch, result)
                if len(result.events) or count == 0:
                    log(result.events)
                advance(len(result.rows) * batch.typical_steps)
        tables = {name: getattr(gatherer, name)() for name in ("measures", "subjects", "macros")}
        seconds = time.perf_counter() - began
        tables["claims"] = gatherer.claims()
        said = gatherer.cautions() + self._add_points(tables, gatherer.failures)
        for note in said if not self.is_quiet else ():
            notes.warning(note)
        slow = {b.cohort.architecture for b in self.batches if not b.cohort.stepping.is_compiled}
        engines = {n: "python" if n in slow else "compiled" for n in self.scenario.architectures}
        outcome = {"steps": gatherer.steps, "simulation_seconds": seconds, "workers": pool.workers}
        return self.record | outcome | {"engines": engines, "notes": said}, tables

    def _add_points(self, tables: dict[str, Any], failures: dict[int, str]) -> list[str]:
        """Give the tables a column for each swept path, and return a note on each failed point."""
        points = self.scenario.points
        if points is None:
            tables |= {name: tables[name].drop(columns="point") for name in ("measures", "claims")}
            return []
        points = record.readable(points)
        errors = pd.Series(failures, dtype=str).reindex(points.index)
        tables["points"] = points.assign(error=errors).rename_axis("point").reset_index()
        tables |= {name: tables[name].join(points, on="point") for name in ("measures", "claims")}
        said = []
        for number, why in sorted(failures.items())[:MOST_NOTES]:
            values = ", ".join(f"{path} = {points[path][number]}" for path in points.columns)
            said.append(f"Point {number} ({values}) failed: {why}")
        if len(failures) == len(points):
            raise RunError(f"every point failed. {said[0]}")
        more = len(failures) - len(said)
        return said + [f"{more:,} more points failed; the table of points says why."] * (more > 0)
