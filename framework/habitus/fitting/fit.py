"""`habitus.fit`: from recorded choices to fitted and compared architectures."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from habitus.batch.pool import WorkerPool
from habitus.engine.loops import Engine
from habitus.fitting.dataset import Dataset, load
from habitus.fitting.held_out import HeldOut, hold_out, parsed
from habitus.fitting.ledger import key_of, ledger_in
from habitus.fitting.likelihood import Scoring
from habitus.fitting.model import Choices
from habitus.fitting.outcome import Fit
from habitus.fitting.predictive import Checker
from habitus.fitting.study import Fitting, fit_data
from habitus.reading.datasets import Data
from habitus.results import folder
from habitus.scenario.scenario import ScenarioLike
from habitus.support.errors import InputError, at_least, notes, pick

if TYPE_CHECKING:
    from habitus.fitting.bayes.study import Bayes

METHODS = ("ml", "map", "hierarchical", "bayes")
MOST_STARTS = MOST_PARTICLES = 100_000


def check_options(method: str, starts: int, out: str | Path | None) -> None:
    """Refuse, before any work is done, what would stop a fit or lose its results."""
    pick("method", method, METHODS)
    if at_least("starts", starts, 1) > MOST_STARTS:
        raise InputError(f"a fit may have at most {MOST_STARTS:,} starts")
    if out is not None:
        folder.check_free(Path(out), "")


def posterior_maker(
    method: str, effects: Sequence[str] | str, priors: Mapping[str, Any], sampling: dict[str, Any]
) -> Callable[[Dataset], "Bayes | None"]:
    """Check the options of the method "bayes" now, and apply them to the data later."""
    if method != "bayes":
        if priors and method != "map":
            raise InputError("priors are for the methods 'map' and 'bayes'")
        for name in ["effects"] if effects else sampling:
            raise InputError(f"'{name}' is for the method 'bayes'; give --method bayes")
        return lambda _: None
    from habitus.fitting.bayes.study import Bayes

    return Bayes.checked([effects] if isinstance(effects, str) else effects, priors, sampling)


def fit(
    data: Data,
    architectures: Sequence[str] | Mapping[str, Any] | None = None,
    *,
    scenario: ScenarioLike | None = None,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, Any] | None = None,
    reset: str | None = None,
    method: Literal["ml", "map", "hierarchical", "bayes"] = "ml",
    effects: Sequence[str] | str = (),
    starts: int = 10,
    particles: int = 32,
    chains: int | None = None,
    ess: int | None = None,
    iterations: int | None = None,
    fix: Mapping[str, Any] | None = None,
    free: Mapping[str, Sequence[float] | None] | Sequence[str] | None = None,
    tie: Sequence[Sequence[str]] = (),
    priors: Mapping[str, Any] | None = None,
    held_out: HeldOut = 0.0,
    latencies: bool | None = None,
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
        data: A DataFrame, a file, a folder, or a list of files and folders.
        architectures: References, or trees by name. By default, the scenario's.
        scenario: The tasks and phases that the data come from. A format may bring its own.
        format: "trials", "two_step", "events" or another installed one. By default, "events" if
            the scenario has tasks, and otherwise "trials".
        columns: For a column of the format: `"HEADING"`, `"HEADING:OLD=NEW,OLD=NEW"`,
            `"HEADING/1000"`, `"HEADING+HEADING"` or a constant, `"=VALUE"`.
        where: For some headings, the value or values of the rows to read.
        reset: A column, such as "block". Subjects start afresh whenever it changes.
        method: Maximum likelihood; "map", with priors; "hierarchical" empirical Bayes; or "bayes",
            which samples the posterior of a population and returns a `Posterior`.
        effects: For "bayes", formulas such as `"w ~ group + age"`.
        starts: How many local searches for each subject. More also allows more global ones.
        particles: For the likelihood of a controller that draws random numbers itself.
        chains: For "bayes", how many; 8 by default. Each can use a core.
        ess: The effective sample size that every quantity must reach; 400 by default.
        iterations: The most for each chain; 10,000 by default.
        fix: Parameters to hold, with their values; None holds one where it is.
        free: More parameters to fit, perhaps each with its range.
        tie: Groups of parameters that share one value.
        priors: Distributions by parameter, for "map". They replace the declared ones. For
            "bayes", by `"w.location"`, `"w.effect"` or `"w.spread"`; leave out `w.` to set all.
        held_out: What to fit without, and then score: a last share of each subject's trials,
            values of a column, as in `"block=3,6,9"`, or folds of subjects, as in `"subjects=5"`.
        latencies: Whether to score them. By default, if every architecture states a distribution.
        seed: Fixes the searches and the simulations.
        set: Changes to the scenario, by path.
        out: A new folder to write to, or one where this fit was cut short. Without it, nothing
            is written.
        workers: How many threads. By default, one for each core.
        engine: "compiled" or "python".
        cluster: A Dask client, a scheduler's address, or "local".
        report: Whether to add the page and its pictures to `out`.
    """
    check_options(method, starts, None)
    if out is not None and not os.path.exists(Path(out, folder.KEY)):  # noqa: PTH110
        folder.check_free(None if out is folder.USUAL else Path(out), "")  # one cut short may go on
    column, part = parsed(held_out)
    if at_least("particles", particles, 2) > MOST_PARTICLES:
        raise InputError(f"a fit may have at most {MOST_PARTICLES:,} particles")
    sampling = {"chains": chains, "ess": ess, "iterations": iterations}
    sampling = {name: value for name, value in sampling.items() if value is not None}
    bayes_for = posterior_maker(method, effects, priors or {}, sampling)
    if method == "bayes" and column == "subjects":
        raise InputError(
            "the method 'bayes' always leaves out each subject in turn, as `loo`",
            origin="--held-out",
        )
    dataset = load(data, format, columns or {}, scenario, architectures, where, seed=seed, set=set)
    if reset is not None:
        dataset.reset_by(reset)
    folds = hold_out(dataset, held_out)
    bayes = bayes_for(dataset)
    dataset.tell(*dataset.summary())
    ranges = dict(free) if isinstance(free, Mapping) else dict.fromkeys(free or ())
    choices = Choices(fix or {}, ranges, tie, {} if bayes else priors or {})
    place, key, is_new = None, "", out is folder.USUAL or not Path(out or ".").exists()
    if out is not None:
        key = key_of(dataset, (choices, method, starts, engine, bayes and bayes.key()))
        place = (
            folder.default_folder(folder.USUAL, "fit", key) if out is folder.USUAL else Path(out)
        )
    with ledger_in(place, key, is_new) as ledger, WorkerPool(workers, cluster).connected() as pool:
        fitting, outcome = fit_data(
            dataset,
            latencies,
            lambda timed: Fitting(dataset, choices, engine, starts, Scoring(timed, particles)),
            lambda it: (
                bayes.run(it, pool, ledger) if bayes else it.run(pool, method, ledger, folds)
            ),
            dataset.tell,
        )
        draws = min(values.shape[1] for values in fitting.values.values()) if bayes else 0
        checker = Checker(fitting.scenario, dataset, engine, outcome.settings["latencies"], draws)
        outcome.measures, outcome.latencies = checker.tables(pool, fitting.free, fitting.values)
    outcome.settings |= {
        "held_out": f"{column}={','.join(map(str, np.ravel(part)))}" if column else part,
        "reset": reset,
    }
    outcome.read = dataset.told
    outcome.doubts += checker.doubts
    for doubt in outcome.doubts:
        notes.info(doubt)
    if place:
        outcome.write(place, report)
        outcome.folder = place
    return outcome
