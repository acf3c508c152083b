"""A fitted subject's row of `fits`, and its regressors."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from habitus.fitting.data import History
from habitus.fitting.fitter import Estimate
from habitus.fitting.likelihood import log_likelihood
from habitus.fitting.model import Free
from habitus.fitting.search import values_at
from habitus.planning.group import Group
from habitus.support.errors import InputError, first_few

ON_BOUND = 1e-4
LAST = (
    *("group", "loo", "pareto_k", "log_evidence", "monte_carlo_error"),
    *("held_out", "held_out_choices", "held_out_error", "agreeing", "undetermined", "on_bound"),
)


def is_choice(history: History, group: Group) -> np.ndarray:
    """Tell, for each step, whether the subject was free to take more than one action."""
    offered = np.array([each.tables.available.sum(axis=1) for each in group.phases])
    return np.asarray((offered[history.phase, history.state] > 1) & ~history.is_forced)


def scores(
    name: str, history: History, group: Group, traces: np.ndarray, size: int, is_timed: np.ndarray
) -> dict[str, Any]:
    """Return the columns that say how well an architecture with `size` parameters fits."""
    for step in np.flatnonzero((traces[..., 1].max(axis=0) == 0) & ~history.is_forced)[:1]:
        remedy = "Give it a lapse rate above 0" + ", or more --particles" * (len(traces) > 1)
        what = f"step {step}"
        if traces[:, step, 0].any():
            what = f"the latency of {history.latency[step]:g} s at {what}"
            remedy = "Leave out that latency, or give it a contaminant whose window holds it"
        raise InputError(
            f"architecture '{name}' rules out {what} of subject {history.subject} "
            f"at its best parameters. {remedy}"
        )
    (total, error), chosen = log_likelihood(traces, ~history.is_forced), is_choice(history, group)
    row = {"architecture": name, "subject": history.subject, "log_likelihood": total}
    row |= {"choices": int(chosen.sum()), "aic": 2 * size - 2 * total}
    row["bic"] = size * math.log(max((chosen | is_timed).sum(), 1)) - 2 * total
    return row | ({"monte_carlo_error": error} if len(traces) > 1 else {})


def estimates(free: Sequence[Free], estimate: Estimate) -> dict[str, Any]:
    """Return the parameters, their intervals, and the columns that say how far to trust them."""
    row: dict[str, Any] = {}
    unknown = np.full((2, len(free)), np.nan)
    positions = np.vstack(
        [estimate.position, unknown if estimate.interval is None else estimate.interval]
    )
    for ending, values in zip(("", "_low", "_high"), values_at(free, positions), strict=True):
        row |= {n + ending: v for each, v in zip(free, values, strict=True) for n in each.names}
    is_bound = np.minimum(positions, 1 - positions) < ON_BOUND
    is_loose = (positions[1] < ON_BOUND) & (positions[2] > 1 - ON_BOUND)
    for column, holds in (("on_bound", is_bound[0]), ("undetermined", is_loose)):
        row[column] = " ".join(free[i].name for i in np.flatnonzero(holds).tolist())
    given = {"agreeing": estimate.agreeing, "log_evidence": estimate.log_evidence}
    return row | {column: value for column, value in given.items() if value is not None}


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Order the columns of the fits: the scores, the parameters, their intervals and the rest."""
    named = [c for c in table if f"{c}_low" in table and f"{c}_high" in table]
    later = [f"{name}_{end}" for name in named for end in ("low", "high")]
    later += [name for name in LAST if name in table]
    errors = {name: 0.0 for name in ("monte_carlo_error", "held_out_error") if name in table}
    return table[[*table.columns.drop(later), *later]].fillna(errors)


def regressors(
    history: History, group: Group, traces: np.ndarray, signals: list[str], is_timed: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the columns that say what happened at each step, and what the model made of it."""
    chance, joint, *recorded = traces.mean(axis=0).T
    columns = {
        "phase": np.array(group.labels, object)[history.phase],
        "state": np.array(group.labels_of["state"], object)[history.state],
        "action": np.array(group.labels_of["action"], object)[history.action],
        "probability": np.where(history.is_forced, np.nan, chance),
    }
    if is_timed.any():
        unscored = np.full(len(history), np.nan)
        columns["latency_density"] = np.divide(joint, chance, unscored, where=is_timed)
    return columns | dict(zip(signals, recorded, strict=True))


def doubts(fits: pd.DataFrame) -> list[str]:
    """Say which fits should not be taken as they stand."""
    found = []
    for name, own in fits.groupby("architecture", sort=False):
        lone = own.loc[own["agreeing"] < 2, "subject"].tolist() if "agreeing" in own else []
        if lone:
            listed = first_few(lone)
            found.append(
                f"In '{name}', the starts disagree for {len(lone):,} of {len(own):,} subjects "
                f"({listed}): no two found the best fit, so more --starts may find a better."
            )
        for column, words in (
            ("undetermined", "the likelihood barely or never moved over the whole range of"),
            ("on_bound", "estimates sit on a bound of"),
        ):
            if len(counts := own[column].str.split().explode().value_counts()):
                listed = ", ".join(f"{n} ({count} of {len(own)})" for n, count in counts.items())
                found.append(f"In '{name}', {words}: {listed}.")
    return found
