"""`habitus.recover`: simulate each architecture, fit them all, and see what comes back."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from habitus.batch.pool import WorkerPool
from habitus.contract import trees
from habitus.contract.kinds import Controller
from habitus.contract.values import ByStage, Distribution
from habitus.engine.loops import Engine
from habitus.fitting import predictive, search
from habitus.fitting.dataset import load
from habitus.fitting.fit import check_options, posterior_maker
from habitus.fitting.ledger import Ledger
from habitus.fitting.likelihood import Scoring
from habitus.fitting.model import Choices, Free, arrange
from habitus.fitting.outcome import Fit, Recovery
from habitus.fitting.study import Fitting, fit_data
from habitus.running.run import Run
from habitus.scenario.scenario import Scenario, ScenarioLike, prepare
from habitus.support.errors import InputError, at_least, notes
from habitus.support.limits import check_memory
from habitus.tasks.graph import build_task

OFF_BOUND = 0.02  # of the range: how far a spread of 1 typically moves a value off its bound


def _draw(tree: Controller, each: Free, normals: np.ndarray, spread: float) -> np.ndarray:
    """Turn standard normal numbers into values of one parameter, around the architecture's own."""
    target = trees.targets(tree, each.name)[0]
    own = target.value
    own = own.stages[target.stage or 0] if isinstance(own, ByStage) else own
    if isinstance(own, Distribution):
        return own.quantiles(special.ndtr(normals), each.low, each.high)
    if not each.low <= own <= each.high:
        raise InputError(
            f"'{each.name}' is {own:g}, but fits search only from {each.low:g} to {each.high:g}, "
            f"so it could not be recovered. Change it, or hold it with --fix {each.name}={own:g}"
        )
    position = (own - each.low) / (each.high - each.low)
    if 0 < position < 1:
        positions = special.expit(special.logit(position) + spread * normals)
    else:  # a bound has no logit, and only one side
        positions = abs(position - np.tanh(OFF_BOUND * spread * abs(normals)))
    return search.values_at([each], positions[:, None])[:, 0]


def _simulate(
    scenario: Scenario, name: str, choices: Choices, spread: float, pool: WorkerPool, engine: Engine
) -> tuple[pd.DataFrame, list[Free], dict[str, np.ndarray]]:
    """Return subjects' events, the parameters that were varied, and their values by group."""
    tree, free = arrange(scenario.architectures[name], choices)
    generator = np.random.default_rng([scenario.seed, zlib.crc32(name.encode())])
    values, events = {}, []
    for group in scenario.groups:
        values[group] = drawn = generator.standard_normal((scenario.subjects, len(free)))
        with scenario.at("architectures", name):
            for column, each in enumerate(free):
                drawn[:, column] = _draw(tree, each, drawn[:, column], spread)
        leaders = [to[0] for at, to in scenario.partners.items() if at[0] == group]
        base = Scenario(
            scenario.built(),
            architectures=scenario.architectures | {name: tree},
            groups={each: scenario.spec.groups[each] for each in (group, *leaders)},
            measures={},
            claims=[],
            sweep={},
        )
        design = predictive.at_values(base, name, free, drawn, 1 if free else scenario.subjects)
        logged = Run(design, pool, "all", engine, is_part=True).in_memory().events
        events.append(logged[logged["group"] == group])
    return pd.concat(events, ignore_index=True).drop(columns="point", errors="ignore"), free, values


def _fit(
    events: pd.DataFrame,
    scenario: Scenario,
    choices: Choices,
    engine: Engine,
    starts: int,
    method: str,
    pool: WorkerPool,
) -> Fit:
    """Fit simulated events. Latencies that are not scored are withheld, as most data lack them."""

    def prepare(timed: bool) -> Fitting:
        for history in () if timed else data.histories:
            history.latency[:] = np.nan
        return Fitting(data, choices, engine, starts, Scoring(timed))

    def run(fitting: Fitting) -> Fit:
        if bayes:
            return bayes.run(fitting, pool, Ledger())
        return fitting.run(pool, method, Ledger(), has_intervals=False)

    data = load(events, "events", {}, scenario)
    bayes = posterior_maker(method, (), {}, {})(data)
    return fit_data(data, None, prepare, run, lambda _: None)[1]


def recover(
    scenario: ScenarioLike = "recovery",
    architectures: Sequence[str] | None = None,
    *,
    task: Any = None,
    trials: int | None = None,
    subjects: int | None = None,
    spread: float = 0.5,
    method: Literal["ml", "map", "hierarchical", "bayes"] = "ml",
    starts: int = 10,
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
        starts: How many local searches for each subject.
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
    with WorkerPool(workers, cluster).connected() as pool:
        for name in design.architectures:
            events, free, values = _simulate(design, name, choices, spread, pool, engine)
            fitted = _fit(events, design, choices, engine, starts, method, pool)
            for doubt in fitted.doubts if method == "bayes" else ():
                notes.warning(f"On data from '{name}': {doubt}")
            fits.append(fitted.fits.dropna(axis=1, how="all").assign(simulated=name))
            table = fitted.comparison.rename(columns={"architecture": "fitted"})
            table = table.assign(simulated=name, share=table["best_for"] / table["best_for"].sum())
            confusion.append(
                table[["simulated", "fitted", "share", "protected_exceedance", "exceedance"]]
            )
            own = fitted.fits[fitted.fits["architecture"] == name]
            truths = np.concatenate(list(values.values()))
            kept = [each.name for each in fitted.free[name]]
            for column, each in enumerate(free):
                if each.name in kept:
                    rows = zip(own["subject"], truths[:, column], own[each.name], strict=True)
                    parameters += [(name, who, each.name, *pair) for who, *pair in rows]
    columns = ["architecture", "subject", "parameter", "true", "fitted"]
    pairs = pd.DataFrame(parameters, columns=columns)
    correlations = []
    for key, own in pairs.groupby(["architecture", "parameter"], sort=False):
        both_vary = own[["true", "fitted"]].nunique().min() > 1
        correlations.append((*key, own["true"].corr(own["fitted"]) if both_vary else np.nan))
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
