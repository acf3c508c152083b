"""`habitus.run` and `habitus.sweep`: from a scenario to a result."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from habitus.batch.pool import WorkerPool
from habitus.engine.loops import Engine
from habitus.results.result import Result
from habitus.running.run import Run
from habitus.scenario.scenario import ScenarioLike, prepare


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
    engine: Engine = "auto",
    cluster: Any = None,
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
        engine: "compiled", or "python" to use a debugger. "auto" spares a small run the compiler.
        cluster: A Dask client, a scheduler's address, or "local", in place of threads.
        report: Whether to add `report.html` and `figures/` to `out`.
        block_size: How many subjects are in memory at a time. It changes no result.

    Raises:
        InputError: The scenario or an argument is wrong. Nothing has been run or written.
        RunError: A plugin failed, or a phase could not end.
    """
    prepared = prepare(scenario, subjects=subjects, seed=seed, set=set, architectures=architectures)
    checked = Run(prepared, WorkerPool(workers, cluster), events, engine, block_size)
    return checked.in_memory() if out is None else checked.on_disk(Path(out).expanduser(), report)


def sweep(
    scenario: ScenarioLike,
    over: Any = None,
    *,
    sobol: int | None = None,
    **options: Any,
) -> Result:
    """Run a scenario at many points, and judge its claims at each.

    Args:
        scenario: As for `run`.
        over: For each path, a list of values or a range (`low`, `high`, `count`, `log`). Or a
            table of points: a DataFrame or a CSV file with a column for each path.
        sobol: Take this many Sobol points in place of a grid.
        **options: Those of `run`.
    """
    design = dict(over) if isinstance(over, Mapping) else {"table": over}
    if isinstance(over, str | Path):
        design = {"table": Path(over).resolve()}
    changes = dict(options.pop("set", None) or {}) | ({} if over is None else {"sweep": design})
    return run(scenario, set=changes | ({"sweep.sobol": sobol} if sobol else {}), **options)
