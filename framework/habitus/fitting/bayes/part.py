"""One architecture's posterior, as rows of the tables and as doubts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from habitus.batch.pool import WorkerPool
from habitus.fitting import tables
from habitus.fitting.bayes import inference, quantities
from habitus.fitting.bayes.quantities import MOST_RHAT, Quantity
from habitus.fitting.bayes.regression import VALUE
from habitus.fitting.bayes.sampler import Sample, Sampler, Sampling
from habitus.fitting.data import History
from habitus.fitting.ledger import Ledger
from habitus.fitting.likelihood import BATCH
from habitus.fitting.study import Fitting
from habitus.support.errors import first_few

TRACED, SIMULATED, TESTED = 64, 100, 1000  # draws for regressors, checks and held-out steps
KEPT = "subject", "log_likelihood", "choices", "group"  # AIC and BIC suit only a best fit


class Part(NamedTuple):
    """One architecture's share of the results. `values` are by subject, draw and condition."""

    found: list[Quantity]
    evidence: np.ndarray
    values: np.ndarray
    tables: dict[str, pd.DataFrame]
    doubts: list[str]


def unique_names(histories: Sequence[History]) -> list[str]:
    """Name the subjects, with their groups if only those tell two apart."""
    names = [history.subject for history in histories]
    return names if len(set(names)) == len(names) else [f"{h.group}/{h.subject}" for h in histories]


def _steps(fitting: Fitting, name: str, values: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the first columns of the fits, and the regressors, which are means over draws."""
    rows, steps, places = [], [], fitting.data.columns()
    for number, history in enumerate(fitting.histories):
        likelihood, runs = fitting.fitter.likelihood(name, history), list[np.ndarray]()
        for own in values[number]:  # a particle filter makes several runs of each, and is slow
            runs += list(likelihood.traces(history, own)) if len(runs) < TRACED else []
        row, columns = fitting.subject(name, number, np.array(runs))
        means = values[number].mean(axis=0)
        for free, own in zip(fitting.free[name], means.T, strict=True):
            columns |= {free.name: own[history.condition]} if np.ptp(means, axis=0).any() else {}
        rows.append({key: row[key] for key in KEPT if key in row})
        steps.append(pd.DataFrame({"subject": history.subject} | places[number] | columns))
    return pd.DataFrame(rows), pd.concat(steps)


def _held_out(fitting: Fitting, scores: np.ndarray) -> dict[str, Any]:
    """Return the columns for held-out steps, from their log likelihoods by draw and subject."""
    groups = fitting.fitter.plan.groups
    counts = [
        (tables.is_choice(h, groups[h.group]) & h.is_held_out).sum() for h in fitting.histories
    ]
    means = special.logsumexp(scores, axis=0) - math.log(len(scores))
    return {"held_out": means, "held_out_choices": counts}


def fixed_part(fitting: Fitting, name: str, sampling: Sampling) -> Part:
    """Score an architecture that has no free parameter."""
    values = np.zeros((len(fitting.histories), 1, 1, 0))
    fits, regressors = _steps(fitting, name, values)
    fits["loo"] = fits["log_likelihood"]
    if fitting.holds_out:
        pairs = ((fitting.fitter.likelihood(name, each), each) for each in fitting.histories)
        scores = [own(h, values[0]) - own(h, values[0], is_training=True) for own, h in pairs]
        fits = fits.assign(**_held_out(fitting, np.transpose(scores)))
    evidence = np.tile(fits["loo"], (sampling.chains, sampling.draws, 1))
    made, doubts = (
        {"fits": fits, "regressors": regressors},
        fitting.cautions(name, values[:, 0], []),
    )
    return Part([], evidence, values.repeat(SIMULATED, 1), made, doubts)


def _sampled(sampler: Sampler, pool: WorkerPool, ledger: Ledger) -> tuple[Sample, list[Quantity]]:
    def found(draws: Any) -> Any:
        return quantities.quantities(sampler.model, sampler.fitter.histories, draws)

    ess = sampler.sampling.ess
    sample = sampler.run(pool, ledger, lambda draws: all(q.is_good(ess) for q in found(draws)))
    return sample, list(found(sample.draws))


def _judged(
    sampler: Sampler, sample: Sample, summary: pd.DataFrame
) -> tuple[dict[str, Any], list[str]]:
    """Return a row of the diagnostics, and say what has not converged."""
    names, ess = unique_names(sampler.fitter.histories), sampler.sampling.ess
    rhat, bulk, tail = summary["rhat"], summary["ess"], summary["ess_tail"]
    bad = summary[~quantities.is_good(ess, rhat, bulk, tail)]
    row = {"converged": "no" if len(bad) else "yes", "doubtful": len(bad), "of": len(summary)}
    row |= {"rhat": rhat.max(skipna=False), "ess": bulk.min(), "ess_tail": tail.min()}
    row["iterations"] = sample.iterations
    if bad.empty:
        return row, []
    bad = bad.sort_values("rhat", ascending=False, na_position="first")
    labels = [
        f"{each.parameter}{f' {each.term}' * (each.term != VALUE)}"
        + ("" if pd.isna(each.subject) else f" of subject {names[int(each.subject)]}")
        + f" (R-hat {each.rhat:.3f}, {min(each.ess, each.ess_tail):,.0f} effective draws)"
        for each in map(pd.Series, bad.head(9).to_dict("records"))
    ]
    name, fitter = sampler.architecture, sampler.fitter
    is_noisy = fitter.likelihood(name, fitter.histories[0]).has_drawn
    doubt = (
        f"'{name}'{', without the held-out steps,' * sampler.is_training} has NOT "
        f"converged in {sample.iterations:,} iterations. {len(bad):,} of {len(summary):,} "
        f"quantities have an R-hat above {MOST_RHAT} or fewer than {ess:,} effective draws: "
        f"{first_few(labels)}. Give more --iterations{' or --particles' * is_noisy}, or fix "
        "parameters that the data leave open."
    )
    return row, [doubt]


def sampled_part(fitting: Fitting, sampler: Sampler, pool: WorkerPool, ledger: Ledger) -> Part:
    """Sample an architecture's posterior and, if steps are held out, another without them."""
    name, model, names = sampler.architecture, sampler.model, unique_names(fitting.histories)
    sample, found = _sampled(sampler, pool, ledger)
    draws, summary = sample.draws, quantities.summary(found)
    shuffled = np.random.default_rng(0).permutation(draws.pooled(SIMULATED).coefficients)
    values = model.values(shuffled).swapaxes(0, 1)  # so any first few are a fair set
    fits, regressors = _steps(fitting, name, values)
    diagnostics, doubts = _judged(sampler, sample, summary)
    left = inference.leave_out(draws.evidence)
    fits["log_likelihood"] = draws.scores.mean(axis=(0, 1))
    fits = fits.assign(loo=left.loo, pareto_k=left.pareto_k)
    of_subjects = summary["subject"].notna()
    for free in model.free:
        own = summary[(summary["parameter"] == free.name) & (summary["term"] == VALUE)]
        for ending, column in {"": "mean", "_low": "low", "_high": "high"}.items():
            fits = fits.assign(**{each + ending: own[column].to_numpy() for each in free.names})
    if fitting.holds_out:
        trainer = replace(sampler, is_training=True)
        trained, own_found = _sampled(trainer, pool, ledger)
        doubts += _judged(trainer, trained, quantities.summary(own_found))[1]
        some = trained.draws.pooled(TESTED)
        batches = map(some.at, np.array_split(np.arange(len(some.runs)), TESTED // BATCH))
        scores = [sampler.score(each.coefficients, each.runs) - each.scores for each in batches]
        fits = fits.assign(**_held_out(fitting, np.concatenate(scores)))
    doubts += fitting.cautions(name, values[:, 0], [sample.failure])
    if left.warned and len(fitting.free) > 1:
        doubtful = [each for each, is_so in zip(names, left.is_doubtful, strict=True) if is_so]
        doubts.append(
            f"In '{name}', leave-one-out is doubtful for {len(doubtful):,} of {len(names):,} "
            f"subjects ({first_few(doubtful)}). ArviZ says: {' '.join(left.warned)}"
        )
    subjects = summary[of_subjects].assign(subject=lambda t: [names[int(n)] for n in t["subject"]])
    made = {
        "fits": fits,
        "regressors": regressors,
        "population": summary[~of_subjects].drop(columns=["subject", "ess_tail"]),
        "subjects": subjects[["subject", *subjects.columns.drop(["subject", "ess_tail"])]],
        "typical": quantities.typical(model, draws),
        "diagnostics": pd.DataFrame([diagnostics]),
    }
    return Part(found, draws.evidence, values, made, doubts)
