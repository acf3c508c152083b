"""Turn formulas such as `w ~ group + age` into design matrices."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor, Term

from habitus.fitting.bayes import covariates
from habitus.fitting.bayes.covariates import GROUP
from habitus.fitting.dataset import Dataset
from habitus.reading.sheets import heading
from habitus.support.errors import InputError, first_few

OTHERS, LOCATION, SPREAD = ".", "location", "spread"
ORIGIN, MOST_TERMS = "--effect", 50


@dataclass(eq=False)
class Regression:
    """How one parameter's logit depends on covariates. Rows are by subject and condition.

    Columns are centred and scaled, so that one prior suits any units.

    Attributes:
        terms: The names of the `population` columns. The first is the location.
        own_terms: Those of the `own` columns, for which each subject has its own coefficient.
        to_terms: Takes the weights of the population's columns to the units of the data.
        own_scales: What each of the `own` columns was divided by.
        levels: For each level of each categorical column, the mean row if everyone were at it.
    """

    terms: list[str]
    population: np.ndarray
    to_terms: np.ndarray
    own_terms: list[str]
    own: np.ndarray
    own_scales: np.ndarray
    levels: dict[tuple[str, str], np.ndarray]


def _right_side(text: str) -> SimpleFormula:
    if "|" in text:
        raise InputError("leave out terms such as (1|subject): subjects always have their own")
    formula = Formula(text)
    if not isinstance(formula, SimpleFormula) or "1" not in formula:
        raise InputError("a formula has one ~, and keeps its intercept, as in 'w ~ group + age'")
    return formula


def _explained(error: Exception, text: str) -> InputError:
    cause = error.cause if isinstance(error, InputError) else str(error).partition("\n")[0]
    return InputError(f"in '{text}': {cause}", origin=ORIGIN)


def parse(texts: Sequence[str]) -> dict[str, str]:
    """Return the right side of each parameter's formula."""
    formulas: dict[str, str] = {}
    for text in texts:
        left, tilde, right = (part.strip() for part in str(text).partition("~"))
        try:
            if not (left and tilde and right):
                raise InputError("write PARAMETER ~ COLUMNS, as in 'w ~ group + age'")
            _right_side(right)
        except (FormulaicError, InputError, SyntaxError) as error:
            raise _explained(error, text) from None
        for name in map(str.strip, left.split("+")):
            if formulas.setdefault(name, right) != right:
                raise InputError(f"'{name}' has two formulas; join them with +", origin=ORIGIN)
    return formulas


def _columns(*terms: Term) -> list[str]:
    return sorted(map(str, SimpleFormula(terms).required_variables))


def _has_group(text: str) -> bool:
    return GROUP in map(heading, _columns(*_right_side(text)))


def _standardised(matrix: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the centre and the scale of each column but the first, which is the intercept."""
    spans = matrix.max() - matrix.min()
    scales = spans.where(matrix.nunique() <= 2, matrix.std(ddof=0))
    return np.append(0.0, matrix.mean()[1:]), np.append(1.0, scales[1:].replace(0, 1))


def _names(matrix: pd.DataFrame) -> list[str]:
    plain = (re.sub(r"center\(`(.*?)`\)", r"\1", name) for name in matrix.columns[1:])
    return [LOCATION, *plain]


class Effects:
    """The formulas of a fit, and the columns that they name.

    Unless some formula names the group, it is put on every parameter that has none.
    """

    def __init__(self, data: Dataset, formulas: dict[str, str]) -> None:
        self.has_groups = len({history.label for history in data.histories}) > 1
        is_usual = self.has_groups and not any(map(_has_group, formulas.values()))
        self.formulas = {OTHERS: GROUP if is_usual else "1"} | formulas
        terms = [term for text in self.formulas.values() for term in _right_side(text)]
        self.table = covariates.read(data, _columns(*terms))
        self._changing = covariates.changing(self.table)
        self._made = {text: self._checked(text) for text in self.formulas.values()}

    def formula(self, names: Collection[str]) -> str:
        """Return the right side for a parameter, which has several names if it is tied."""
        own = {self.formulas[name] for name in names if name in self.formulas}
        if len(own) > 1:
            raise InputError(f"{' and '.join(names)} are tied, so give one formula", origin=ORIGIN)
        return own.pop() if own else self.formulas[OTHERS]

    def regression(self, names: Collection[str]) -> Regression:
        """Return a parameter's design."""
        return self._made[self.formula(names)]

    def pools(self, names: Collection[str]) -> bool:
        """Tell whether a parameter has one population for several groups."""
        return self.has_groups and not _has_group(self.formula(names))

    def _centred(self, factor: Factor) -> Factor:
        """Measure a number from its mean, unless it is all 0 and 1."""
        column = self.table.get(factor.expr)
        if column is None or column.dtype.kind != "f" or column.isin([0, 1]).all():
            return factor
        return Factor(f"center(`{factor.expr}`)", eval_method="python")

    def _matrix(self, terms: Sequence[Sequence[Factor]]) -> Any:
        unique = dict.fromkeys(Term(map(self._centred, term)) for term in terms if term)
        with np.errstate(all="ignore"):
            matrix = SimpleFormula(unique).get_model_matrix(
                self.table.reset_index(drop=True), context={}, na_action="raise"
            )
        if not np.isfinite(matrix.to_numpy(float)).all():
            raise InputError("it gives a number that is not finite")
        return matrix

    def _checked(self, text: str) -> Regression:
        try:
            return self._regression(_right_side(text))
        except (FormulaicError, ValueError, TypeError) as error:
            raise _explained(error, text) from None

    def _regression(self, formula: SimpleFormula) -> Regression:
        intercept, *terms = (term.factors for term in formula)
        within = [[f for f in t if self._changing[_columns(Term([f]))].any()] for t in terms]
        matrix, own = self._matrix([intercept, *terms]), self._matrix([intercept, *within])
        names, subjects = _names(matrix), self.table.index.get_level_values(0).nunique()
        fixed = [term for term, changes in zip(terms, within, strict=True) if not changes]
        between = self._matrix([intercept, *fixed]).shape[1]
        if len(names) > MOST_TERMS or between >= subjects:
            raise InputError(
                f"it has {len(names):,} terms. There may be {MOST_TERMS}, and those that are fixed "
                "for each subject must be fewer than the subjects"
            )
        (centres, scales), (own_centres, own_scales) = _standardised(matrix), _standardised(own)
        columns = (matrix.to_numpy(float) - centres) / scales
        for count in range(2, len(names) + 1):
            if np.linalg.matrix_rank(columns[:, :count]) < count:
                others = first_few(names[: count - 1])
                raise InputError(f"the data cannot tell {names[count - 1]} apart from {others}")
        to_terms = np.diag(1 / scales)
        to_terms[0] -= centres / scales
        levels = {}
        for title in _columns(*formula):
            for level in self._levels(title, matrix.model_spec):
                everyone = self.table.reset_index(drop=True)
                everyone.loc[:, title] = level
                row = matrix.model_spec.get_model_matrix(everyone, context={}).mean()
                label = f"{level:g}" if isinstance(level, float) else level
                levels[title, label] = (row.to_numpy(float) - centres) / scales
        own_columns = (own.to_numpy(float) - own_centres) / own_scales
        return Regression(names, columns, to_terms, _names(own), own_columns, own_scales, levels)

    def _levels(self, title: str, spec: Any) -> list[Any]:
        """Return the values of a column that a formula takes as levels, or that has only two."""
        values = sorted(self.table[title].unique())
        is_coded = any(title in _columns(Term([factor])) for factor in spec.factor_contrasts)
        return values if is_coded or len(values) == 2 else []
