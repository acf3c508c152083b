"""`habitus.fit`: from recorded choices to fitted and compared architectures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from habitus.batch.pool import WorkerPool
from habitus.engine.loops import Engine
from habitus.fitting import data as checking
from habitus.fitting.agreement import check_chances
from habitus.fitting.formats import DataFormat, Events, find_format, read_data
from habitus.fitting.model import Choices
from habitus.fitting.outcome import Fit
from habitus.fitting.study import Fitting
from habitus.planning.resolve import plan_of
from habitus.results import folder
from habitus.scenario.scenario import Scenario, ScenarioLike, prepare
from habitus.support.errors import InputError, at_least, pick

METHODS = ("ml", "map", "hierarchical")
MOST_STARTS = 100_000


def check_options(method: str, starts: int, out: str | Path | None) -> None:
    """Refuse, before any work is done, what would stop a fit or lose its results."""
    pick("method", method, METHODS)
    if at_least("starts", starts, 1) > MOST_STARTS:
        raise InputError(f"a fit may have at most {MOST_STARTS:,} starts")
    if out is not None:
        folder.check_free(Path(out), "")


def fit(
    data: str | Path | pd.DataFrame,
    architectures: Sequence[str] | Mapping[str, Any] | None = None,
    *,
    scenario: ScenarioLike | None = None,
    format: str = "events",
    columns: Mapping[str, str] | None = None,
    method: Literal["ml", "map", "hierarchical"] = "ml",
    starts: int = 20,
    fix: Mapping[str, Any] | None = None,
    free: Mapping[str, Sequence[float] | None] | Sequence[str] | None = None,
    tie: Sequence[Sequence[str]] = (),
    priors: Mapping[str, Any] | None = None,
    held_out: float = 0.0,
    latencies: bool = False,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    engine: Engine = "compiled",
    cluster: Any = None,
    report: bool = True,
) -> Fit:
    """Fit architectures to each subject's choices, and compare them.

    Args:
        data: A CSV or Parquet file, or a DataFrame.
        architectures: References, or trees by name. By default, the scenario's.
        scenario: The tasks and phases that the data come from. A format may bring its own.
        format: "events", or an installed one such as "two_step".
        columns: For a column of the format, `"HEADING"` or `"HEADING:OLD=NEW,OLD=NEW"`.
        method: Maximum likelihood; "map", with priors; or "hierarchical" empirical Bayes.
        starts: How many searches for each subject.
        fix: Parameters to hold, with their values; None holds one where it is.
        free: More parameters to fit, perhaps each with its range.
        tie: Groups of parameters that share one value.
        priors: Distributions by parameter, for "map". They replace the declared ones.
        held_out: Also fit without this last share of each subject's steps, and score those.
        latencies: Score the `latency` column too. Every architecture must state its distribution.
        seed: Fixes the starts and the simulations.
        set: Changes to the scenario, by path.
        out: A new folder to write to. Without it, nothing is written.
        workers: How many threads. By default, one for each core.
        engine: "compiled" or "python".
        cluster: A Dask client, a scheduler's address, or "local".
        report: Whether to add the page and its picture to `out`.
    """
    check_options(method, starts, out)
    if not 0 <= held_out < 1:
        raise InputError("the share that is held out must be from 0 to below 1")
    if priors and method != "map":
        raise InputError("priors are for the method 'map'")
    if scenario is None and format == "events":
        raise InputError("give the `scenario` that the data come from, or their `format`")
    if format == "events":
        given = prepare(scenario or "")
        layout: DataFormat = Events(list(given.outcomes), given.variables)
    else:
        layout = find_format(format)
    sheet = read_data(data, layout, columns or {})
    steps = layout.steps(sheet)
    design = _design(scenario or layout.scenario(steps) or {}, architectures, seed, set)
    plan = plan_of(design)
    sessions = checking.sessions(steps, sheet, plan)
    if latencies and all(np.isnan(session.latency).all() for session in sessions):
        raise InputError("there is no `latency` to score", origin=str(sheet.path))
    check_chances(sessions, plan, str(sheet.path))
    ranges = dict(free) if isinstance(free, Mapping) else dict.fromkeys(free or ())
    choices, pool = Choices(fix or {}, ranges, tie, priors or {}), WorkerPool(workers, cluster)
    with pool.connected() as pool:
        fitting = Fitting(design, sessions, choices, engine, starts, latencies)
        outcome = fitting.run(pool, method, held_out)
    if out is not None:
        outcome.write(Path(out), report)
    return outcome


def _design(
    given: Any, architectures: Any, seed: int | None, changes: Mapping[str, Any] | None
) -> Scenario:
    if isinstance(architectures, Mapping):
        return Scenario(given, architectures=architectures, claims=[]).changed(
            seed=seed, set=changes
        )
    if not architectures and isinstance(given, Mapping) and "architectures" not in given:
        raise InputError("say which architectures to fit")
    return prepare(given, seed=seed, set=changes, architectures=architectures)
