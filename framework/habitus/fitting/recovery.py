"""`habitus.recover`: simulate each architecture, fit them all, and see what comes back."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from habitus.batch.crew import Crew
from habitus.engine.loops import Engine
from habitus.errors import InputError, at_least
from habitus.fitting import data, predictive, search
from habitus.fitting.fit import check_options
from habitus.fitting.formats import Events, read_data
from habitus.fitting.model import Choices, arrange
from habitus.fitting.outcome import Recovery
from habitus.fitting.study import Fitting
from habitus.job import Job
from habitus.limits import check_memory
from habitus.scenario.scenario import Scenario, ScenarioLike, prepare
from habitus.tasks.graph import build_task


def _simulate(
    scenario: Scenario, name: str, choices: Choices, spread: float, crew: Crew, engine: Engine
) -> tuple[Any, ...]:
    """Return subjects' sessions, the parameters that were varied, and their values."""
    tree, free = arrange(scenario.architectures[name], choices)
    generator = np.random.default_rng([scenario.seed, zlib.crc32(name.encode())])
    centre = special.logit(
        np.clip([(f.start - f.low) / (f.high - f.low) for f in free], 0.02, 0.98)
    )
    values = search.values_at(
        free, special.expit(generator.normal(centre, spread, (scenario.subjects, len(free))))
    )
    base = Scenario(
        scenario.built(),
        architectures=scenario.architectures | {name: tree},
        measures={},
        claims=[],
        sweep={},
    )
    job = Job(
        predictive.at_values(base, name, free, values, 1 if free else scenario.subjects),
        crew,
        "all",
        engine,
        is_part=True,
    )
    events = job.in_memory().events.drop(columns=["point", "latency"], errors="ignore")
    layout = Events(list(scenario.outcomes))
    sheet = read_data(events, layout, {})
    return data.sessions(layout.steps(sheet), sheet, scenario), free, values


def recover(
    scenario: ScenarioLike = "recovery",
    architectures: Sequence[str] | None = None,
    *,
    task: Any = None,
    trials: int | None = None,
    subjects: int | None = None,
    spread: float = 0.5,
    method: Literal["ml", "map", "hierarchical"] = "ml",
    starts: int = 20,
    fix: Mapping[str, Any] | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    engine: Engine = "compiled",
    cluster: Any = None,
    report: bool = True,
) -> Recovery:
    """Find out whether an experiment can tell architectures apart, and measure their parameters.

    Args:
        scenario: The experiment, with its architectures.
        architectures: Use these in their place.
        task: Use this in every phase.
        trials: Make every phase this long.
        subjects: How many to simulate from each architecture, in each group.
        spread: How far their parameters differ: the SD of the logit of the position in the range.
        method: As for `fit`, like the rest.
        starts: How many searches for each subject.
        fix: Parameters to hold, both in simulating and in fitting.
        seed: Fixes every random number.
        set: Changes to the scenario, by path.
        out: A new folder to write to.
        workers: How many threads.
        engine: "compiled" or "python".
        cluster: A Dask client, a scheduler's address, or "local".
        report: Whether to add the page to `out`.
    """
    check_options(method, starts, out)
    if trials is not None:
        at_least("trials", trials, 1)
    if not 0 <= spread < np.inf:
        raise InputError("the spread must be 0 or more")
    changes, spec = dict(set or {}), prepare(scenario).spec
    if task is not None:
        built = build_task(task).plugin or task
        changes |= {f"tasks.{name}": built for name in spec.tasks}
    for name, phase in spec.phases.items() if trials is not None else ():
        changes |= {f"phases.{name}.{phase.stop[0]}": None, f"phases.{name}.trials": trials}
    design = prepare(
        scenario, subjects=subjects, seed=seed, set=changes, architectures=architectures
    )
    choices, confusion, parameters, fits = Choices(fix or {}, {}, (), {}), [], [], []
    choices.check(design.architectures)
    check_memory(10_000 * design.subjects, f"{design.subjects:,} subjects")
    with Crew(workers, cluster).gathered() as crew:
        for name in design.architectures:
            sessions, free, values = _simulate(design, name, choices, spread, crew, engine)
            fitted = Fitting(design, sessions, choices, engine, starts).run(
                crew, method, simulate=False
            )
            fits.append(fitted.fits.assign(simulated=name))
            table = fitted.comparison.rename(columns={"architecture": "fitted"})
            table = table.assign(simulated=name, share=table["best_for"] / len(sessions))
            confusion.append(table[["simulated", "fitted", "share", "exceedance"]])
            own = fitted.fits[fitted.fits["architecture"] == name]
            rows = [int(session.subject.rpartition("/")[2]) for session in sessions]
            kept = [each.name for each in fitted.free[name]]
            parameters += [
                (name, subject, each.name, values[row, column], estimate)
                for column, each in enumerate(free)
                if each.name in kept
                for subject, row, estimate in zip(own["subject"], rows, own[each.name], strict=True)
            ]
    pairs = pd.DataFrame(
        parameters, columns=["architecture", "subject", "parameter", "true", "fitted"]
    )
    correlations = [
        (
            *key,
            rows["true"].corr(rows["fitted"])
            if rows[["true", "fitted"]].nunique().min() > 1
            else np.nan,
        )
        for key, rows in pairs.groupby(["architecture", "parameter"], sort=False)
    ]
    outcome = Recovery(
        pd.concat(confusion, ignore_index=True),
        pairs,
        pd.DataFrame(correlations, columns=["architecture", "parameter", "correlation"]),
        pd.concat(fits, ignore_index=True),
        design,
        fitted.free,
        {"method": method, "starts": starts, "spread": spread},
    )
    if out is not None:
        outcome.write(Path(out), report)
    return outcome
