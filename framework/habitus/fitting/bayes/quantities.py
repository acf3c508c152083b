"""Turn a sampler's draws into the quantities that users see, and judge them with ArviZ."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy import special

from habitus.fitting.bayes.draws import Draws
from habitus.fitting.bayes.population import Population
from habitus.fitting.bayes.regression import SPREAD, VALUE
from habitus.fitting.data import History
from habitus.fitting.search import values_at

MOST_RHAT = 1.01
ENDS = 0.025, 0.975


class Quantity(NamedTuple):
    """One number's draws, by chain and draw. It is the population's if it has no `subject`."""

    parameter: str
    term: str
    subject: int | None
    draws: np.ndarray

    def diagnostics(self) -> tuple[float, float, float]:
        """Return its R-hat, and its effective sample sizes in the bulk and in the tails."""
        with np.errstate(all="ignore"):  # a chain that never moved gives NaN
            rhat, bulk = array_stats.rhat(self.draws), array_stats.ess(self.draws)
            tail = array_stats.ess(self.draws, method="tail", prob=(0.05, 0.95))
        return float(rhat), float(bulk), float(tail)

    def is_good(self, ess: int) -> bool:
        """Tell whether the chains agree, and have enough effective draws."""
        return bool(is_good(ess, *self.diagnostics()))


def is_good(least: int, rhat: Any, bulk: Any, tail: Any) -> Any:
    """Apply the rule of Vehtari et al. (2021), to numbers or to columns."""
    return (rhat <= MOST_RHAT) & (bulk >= least) & (tail >= least)


def quantities(model: Population, histories: Sequence[History], draws: Draws) -> Iterator[Quantity]:
    """Yield the population's terms, and then each subject's values and own effects.

    A value that changes with conditions is averaged over the subject's steps.
    """
    slopes = {}
    for n, (free, regression) in enumerate(zip(model.free, model.regressions, strict=True)):
        terms = draws.weights[..., model.weight_owner == n] @ regression.to_terms.T
        for place, term in enumerate(regression.population.terms):
            yield Quantity(free.name, term, None, terms[..., place])
        first, *others = np.flatnonzero(model.coefficient_owner == n).tolist()
        yield Quantity(free.name, SPREAD, None, draws.spreads[..., first])
        for place, term, scale in zip(
            others, regression.own.terms[1:], regression.own.scales[1:], strict=True
        ):
            yield Quantity(
                free.name, f"{SPREAD} of {term}", None, draws.spreads[..., place] / scale
            )
            slopes[free.name, term] = place, scale
    for subject, history in enumerate(histories):
        own = draws.coefficients[:, :, subject]
        shares = np.bincount(history.condition, minlength=model.loadings.shape[1]) / len(history)
        means = np.array([shares @ model.values(chain, subject) for chain in own])
        for n, free in enumerate(model.free):
            yield Quantity(free.name, VALUE, subject, means[..., n])
        for (name, term), (place, scale) in slopes.items():
            yield Quantity(name, term, subject, own[..., place] / scale)


def interval(draws: np.ndarray) -> dict[str, float]:
    """Return the mean, the SD and the central 95%."""
    low, high = np.quantile(draws, ENDS)
    return {"mean": draws.mean(), "sd": draws.std(ddof=1), "low": low, "high": high}


def summary(found: Sequence[Quantity]) -> pd.DataFrame:
    """Return a row for each quantity."""
    table = pd.DataFrame([each._asdict() | interval(each.draws) for each in found])
    table[["rhat", "ess", "ess_tail"]] = [each.diagnostics() for each in found]
    sizes = table[["ess", "ess_tail"]].fillna(0).astype(int)
    return table.assign(**sizes).drop(columns="draws")


def typical(model: Population, draws: Draws) -> pd.DataFrame:
    """Return the median subject's values, overall and by level, on the parameters' own scales."""
    rows = []
    for n, (free, regression) in enumerate(zip(model.free, model.regressions, strict=True)):
        weights, firsts = draws.weights[..., model.weight_owner == n], dict[object, np.ndarray]()
        overall = "", "", "", regression.population.rows.mean(axis=0)
        for column, among, level, row in [*regression.levels()] or [overall]:
            values = values_at([free], special.expit(weights @ row))
            rows.append(
                {"parameter": free.name, "column": column, "among": among, "level": level}
                | interval(values)
            )
            if (first := firsts.setdefault((column, among), values)) is not values:
                own = interval(values - first)
                rows[-1] |= {"difference": own["mean"]}
                rows[-1] |= {f"difference_{end}": own[end] for end in ("low", "high")}
    return pd.DataFrame(rows).drop(columns="sd")
