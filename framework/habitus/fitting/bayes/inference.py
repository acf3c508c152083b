"""Gather posteriors as ArviZ's data, and compare them by leaving out each subject in turn."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats import loo

from habitus.fitting.bayes.quantities import Quantity
from habitus.fitting.bayes.regression import LOCATION, SPREAD, VALUE
from habitus.fitting.selection import random_effects

BY_DRAW = "chain", "draw"
BY_SUBJECT = *BY_DRAW, "subject"


def _safe(name: str) -> str:
    """Keep a name from meaning a group of the file, or an axis."""
    return name.replace("/", "_") + "_" * (name in BY_SUBJECT)


def _variables(found: Sequence[Quantity], prefix: str) -> xr.Dataset:
    """Make one variable of each parameter's values, and one of each kind of its terms."""
    kinds = defaultdict[tuple[str, str], dict[str, list[np.ndarray]]](lambda: defaultdict(list))
    for each in found:
        if each.subject is not None:
            kind = "" if each.term == VALUE else "_own_effect"
        elif each.term in (LOCATION, SPREAD):
            kind = f"_{each.term}"
        else:
            kind = "_effect_spread" if each.term.startswith(f"{SPREAD} of ") else "_effect"
        term = each.term.removeprefix(f"{SPREAD} of ")
        kinds[_safe(prefix + each.parameter), kind][term].append(each.draws)
    variables = {}
    for (name, kind), terms in kinds.items():
        along = f"{name}_term" if kind == "_effect" else f"{name}_own_term"
        by_term = xr.DataArray(
            np.array(list(terms.values())), {along: list(terms)}, (along, "subject", *BY_DRAW)
        ).transpose(*BY_SUBJECT, along)
        by_term = by_term if kind in ("", "_own_effect") else by_term.isel(subject=0)
        variables[name + kind] = (
            by_term if "effect" in kind else by_term.isel({along: 0}, drop=True)
        )
    return xr.Dataset(variables)


def gather(
    found: Mapping[str, Sequence[Quantity]], evidence: Mapping[str, np.ndarray], subjects: list[str]
) -> xr.DataTree:
    """Return all the architectures' draws. With several, each variable starts with its name."""
    parts = (_variables(own, f"{n}." * (len(found) > 1)) for n, own in found.items())
    logs = xr.Dataset({_safe(name): (BY_SUBJECT, own) for name, own in evidence.items()})
    places = {each: np.arange(logs.sizes[each]) for each in BY_DRAW} | {"subject": subjects}
    groups = {"posterior": xr.merge(parts), "log_likelihood": logs}
    return xr.DataTree.from_dict({name: own.assign_coords(places) for name, own in groups.items()})


class LeftOut(NamedTuple):
    """The log chance of each subject's choices, given the others', and how far to trust it."""

    loo: np.ndarray
    pareto_k: np.ndarray
    is_doubtful: np.ndarray
    warned: list[str]


def leave_out(evidence: np.ndarray) -> LeftOut:
    """Use Pareto-smoothed importance sampling (Vehtari et al. 2017) on draws of the evidence."""
    logs = xr.Dataset({"evidence": (BY_SUBJECT, evidence)})
    data = xr.DataTree.from_dict({"posterior": logs, "log_likelihood": logs})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        result: Any = loo(data, pointwise=True)
    warned = [str(each.message) for each in caught if each.category is UserWarning]
    shapes = result.pareto_k.to_numpy()
    return LeftOut(result.elpd_i.to_numpy(), shapes, shapes > result.good_k, warned)


def comparison(fits: pd.DataFrame, sizes: Mapping[str, int]) -> pd.DataFrame:
    """Sum the scores of each architecture, and set them against those of the best."""
    sums = [c for c in ("loo", "log_likelihood", "held_out", "held_out_choices") if c in fits]
    table = fits.groupby("architecture", sort=False)[sums].sum()
    grid = fits["loo"].to_numpy().reshape(len(table), -1).T
    gaps, root = grid - grid[:, [grid.sum(axis=0).argmax()]], np.sqrt(len(grid))
    table.insert(1, "loo_se", root * grid.std(axis=0, ddof=1))
    table.insert(2, "loo_difference", gaps.sum(axis=0))
    table.insert(3, "difference_se", root * gaps.std(axis=0, ddof=1))
    selection = random_effects(grid)
    table.insert(4, "protected_exceedance", selection.protected)
    table.insert(5, "parameters", pd.Series(sizes))
    if "held_out" in table:
        table.insert(0, "held_out_nats", -table["held_out"] / table["held_out_choices"])
    table["best_for"] = np.bincount(grid.argmax(axis=1), minlength=len(table))
    table["exceedance"] = selection.exceedance
    return table.reset_index()
