"""The design matrices of one formula."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from formulaic import SimpleFormula
from formulaic.parser.types import Factor, Term
from scipy import linalg

from habitus.fitting.bayes import covariates
from habitus.fitting.bayes.formulas import columns_in, terms_of
from habitus.reading.sheets import plain_number
from habitus.support.errors import InputError, first_few

LOCATION, SPREAD, VALUE = "location", "spread", "value"
MOST_TERMS = 50


def _centred(factor: Factor, table: pd.DataFrame) -> Factor:
    """Measure a number from its mean, unless it is all 0 and 1."""
    column = table.get(factor.expr)
    if column is None or column.dtype.kind not in "if" or column.isin([0, 1]).all():
        return factor
    return Factor(f"center(`{factor.expr}`)", eval_method="python")


class Matrix:
    """Some terms' columns. They are centred and scaled, so that one prior suits any units.

    Attributes:
        terms: The columns' names. The first is the location.
        rows: For the rows of the table that it was made from.
    """

    def __init__(self, terms: Sequence[Sequence[Factor]], table: pd.DataFrame) -> None:
        unique = dict.fromkeys(Term(_centred(f, table) for f in term) for term in terms if term)
        with np.errstate(all="ignore"):
            raw = SimpleFormula(unique).get_model_matrix(table, context={}, na_action="raise")
        if not np.isfinite(raw.to_numpy(float)).all():
            raise InputError("it gives a number that is not finite")
        names = (re.sub(r"center\(`(.*?)`\)", r"\1", name) for name in raw.columns[1:])
        self.terms = [LOCATION, *(f"`{n}`" if n in (LOCATION, SPREAD, VALUE) else n for n in names)]
        scales = (raw.max() - raw.min()).where(raw.nunique() <= 2, raw.std(ddof=0)).replace(0, 1)
        self.spec, self.scales = raw.model_spec, scales.to_numpy()
        self.centres = np.append(0.0, raw.mean().to_numpy()[1:])
        self.rows = self.at(table)

    def at(self, table: pd.DataFrame) -> np.ndarray:
        """Return the rows for other values of the covariates."""
        with np.errstate(all="ignore"):
            raw = self.spec.get_model_matrix(table, context={}, na_action="ignore").to_numpy(float)
        return np.asarray((raw - self.centres) / self.scales)


class Regression:
    """How a parameter's logit depends on covariates, which have a row by subject and condition.

    Attributes:
        population: The columns that have a weight.
        own: Those for which each subject has its own coefficient.
        design: For each subject, what takes the weights to the means of its coefficients.
        to_terms: Takes the weights to the units of the data.
    """

    def __init__(self, formula: str, table: pd.DataFrame) -> None:
        self._terms, subject = terms_of(formula), table.index.get_level_values(0).to_numpy()
        self._table, changing = table.reset_index(drop=True), covariates.changing(table)
        intercept, *terms = self._terms
        within = [[f for f in term if any(changing[c] for c in columns_in([f]))] for term in terms]
        fixed = [term for term, changes in zip(terms, within, strict=True) if not changes]
        self.population, self.own, between = (
            Matrix([intercept, *each], self._table) for each in (terms, within, fixed)
        )
        names = self.population.terms
        if len(names) > MOST_TERMS or len(between.terms) > subject.max():
            raise InputError(
                f"it has {len(names):,} terms. There may be {MOST_TERMS}, and those that are fixed "
                "for each subject must be fewer than the subjects"
            )
        for count in range(2, len(names) + 1):
            if np.linalg.matrix_rank(self.population.rows[:, :count]) < count:
                others = first_few(names[: count - 1])
                raise InputError(f"the data cannot tell {names[count - 1]} apart from {others}")
        self.to_terms = np.diag(1 / self.population.scales)
        self.to_terms[0] -= self.population.centres / self.population.scales
        self.design = self._design(subject, [name for name in table if changing[name]])

    def _design(self, subject: np.ndarray, changing: list[Any]) -> np.ndarray:
        """Write the population's columns as mixtures of each subject's own.

        A subject may have missed a condition, so each also gets rows that span all the conditions.
        """
        firsts, size = np.unique(subject, return_index=True)[1], len(self.own.terms)
        spanning = linalg.qr(self.own.rows.T, mode="r", pivoting=True)[1][:size]
        more = self._table.iloc[firsts.repeat(len(spanning))].reset_index(drop=True)
        for name in changing:
            more[name] = self._table[name].array[np.tile(spanning, len(firsts))]
        own, wide = (np.vstack([each.rows, each.at(more)]) for each in (self.own, self.population))
        subject = np.append(subject, np.arange(len(firsts)).repeat(len(spanning)))
        subject[~np.isfinite(wide).all(axis=1)] = -1
        rows = (subject == number for number in range(len(firsts)))
        return np.array([np.linalg.lstsq(own[each], wide[each], 1e-10)[0] for each in rows])

    def _mean_row(self, values: dict[str, Any]) -> np.ndarray:
        everyone = self._table.copy()
        for name, value in values.items():
            everyone.loc[:, name] = value
        return np.asarray(self.population.at(everyone).mean(axis=0))

    def _levels(self, name: str) -> list[Any]:
        """Return a column's levels, or its two numbers, starting with the formula's reference."""
        values, coded = sorted(self._table[name].unique()), self.population.spec.factor_contrasts
        if len(values) > 2 and name not in columns_in(coded):
            return []

        def terms_in_play(value: Any) -> int:
            return int(
                (abs(self._mean_row({name: value}) @ linalg.inv(self.to_terms)) > 1e-9).sum()
            )

        return sorted(values, key=terms_in_play)

    def levels(self) -> Iterator[tuple[str, str, str, np.ndarray]]:
        """Yield a column, the others that are held, a level, and the mean row if all were at it.

        Others are held at each of their levels if the column interacts with them.
        """
        levels = {name: self._levels(name) for name in columns_in(*self._terms)}
        sets: list[tuple[str, ...]] = [(name,) for name in levels]
        sets += [tuple(name for name in columns_in(term) if levels[name]) for term in self._terms]
        for names in dict.fromkeys(sets):
            for name in names:
                others = [other for other in names if other != name]
                for *held, level in product(*(levels[each] for each in (*others, name))):
                    among = dict(zip(others, held, strict=True))
                    words = ", ".join(
                        f"{other} = {plain_number(str(value))}" for other, value in among.items()
                    )
                    yield (
                        name,
                        words,
                        plain_number(str(level)),
                        self._mean_row(among | {name: level}),
                    )
