"""Which formula each parameter has."""

import re
from collections.abc import Sequence

from formulaic.errors import FormulaicError

from habitus.fitting.bayes import covariates
from habitus.fitting.bayes.covariates import GROUP
from habitus.fitting.bayes.formulas import ORIGIN, columns_in, terms_of
from habitus.fitting.bayes.regression import Regression
from habitus.fitting.dataset import Dataset
from habitus.fitting.model import Free
from habitus.support.errors import InputError

OTHERS = "."


class Effects:
    """The formulas of a fit, and the columns that they name.

    Attributes:
        table: Those columns, with a row for each subject and condition.
        regressions: By the right side of a formula.
    """

    def __init__(self, data: Dataset, formulas: dict[str, str]) -> None:
        self.given, self.has_groups = formulas, len({each.label for each in data.histories}) > 1
        texts = dict.fromkeys(["1", *[GROUP] * self.has_groups, *formulas.values()])
        terms = [term for text in texts for term in terms_of(text)]
        coded = [factor for term in terms for factor in term if re.match(r"C\(", factor.expr)]
        self.table = covariates.read(data, columns_in(*terms), columns_in(coded))
        self.regressions = {text: self._regression(text) for text in texts}

    def _regression(self, text: str) -> Regression:
        try:
            return Regression(text, self.table)
        except InputError as error:
            cause = error.cause
        except (FormulaicError, ValueError, TypeError) as error:
            named = self.table[columns_in(*terms_of(text))]
            cause = " ".join([str(error).splitlines()[0], *covariates.describe(named)])
        raise InputError(f"in '{text}': {cause}", origin=ORIGIN)

    def pools(self, formula: str) -> bool:
        """Tell whether a formula ignores the groups, under whatever heading they have."""
        if not self.has_groups:
            return False
        groups = self.table[GROUP].factorize()[0]
        columns = (self.table[name].factorize()[0] for name in columns_in(*terms_of(formula)))
        return not any((column == groups).all() for column in columns)

    def formulas(self, free: Sequence[Free]) -> list[str]:
        """Return the right side for each of an architecture's parameters.

        Unless one of them names the groups, those that were given none depend on the groups.
        """
        given = []
        for each in free:
            if len(own := {self.given[name] for name in each.names if name in self.given}) > 1:
                cause = f"{' and '.join(each.names)} are tied, so give one formula"
                raise InputError(cause, origin=ORIGIN)
            given.append(own.pop() if own else self.given.get(OTHERS, ""))
        is_said = not self.has_groups or any(text and not self.pools(text) for text in given)
        return [text or ("1" if is_said else GROUP) for text in given]
