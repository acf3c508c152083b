"""Read formulas such as `w ~ group + age`."""

import ast
import re
from collections.abc import Iterable, Sequence

from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor

from habitus.support.errors import InputError

ORIGIN = "--effect"
CODINGS = "Treatment", "Sum", "Helmert", "Diff", "Poly"  # as in `C(group, Sum)`


def terms_of(text: str) -> list[tuple[Factor, ...]]:
    """Return the factors of each term of a right side. The first term is the intercept."""
    if "|" in text:
        raise InputError("leave out terms such as (1|subject): subjects always have their own")
    formula = Formula(text)
    if not isinstance(formula, SimpleFormula) or "1" not in formula:
        raise InputError("a formula has one ~, and keeps its intercept, as in 'w ~ group + age'")
    return [term.factors for term in formula]


def _columns(factor: Factor) -> list[str]:
    # Formulaic's own `required_variables` misses those inside `scale`, `center` and `poly`.
    if factor.eval_method is not Factor.EvalMethod.PYTHON:
        return [factor.expr] * (factor.eval_method is Factor.EvalMethod.LOOKUP)
    nodes = list(ast.walk(ast.parse(re.sub(r"`.*?`", "0", factor.expr))))
    tools = [node.func for node in nodes if isinstance(node, ast.Call)]
    tools += [node.value for node in nodes if isinstance(node, ast.Attribute)]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in tools]
    return [*re.findall(r"`(.*?)`", factor.expr), *(n for n in names if n not in CODINGS)]


def columns_in(*terms: Iterable[Factor]) -> list[str]:
    """Return the columns that some terms name."""
    return sorted({column for term in terms for factor in term for column in _columns(factor)})


def parse(texts: Sequence[str]) -> dict[str, str]:
    """Return the right side of each parameter's formula."""
    formulas: dict[str, str] = {}
    for text in texts:
        left, tilde, right = (part.strip() for part in str(text).partition("~"))
        try:
            if not (left and tilde and right):
                raise InputError("write PARAMETER ~ COLUMNS, as in 'w ~ group + age'")
            columns_in(*terms_of(right))
        except InputError as error:
            raise InputError(f"in '{text}': {error.cause}", origin=ORIGIN) from None
        except (FormulaicError, SyntaxError) as error:
            cause = f"{str(error).splitlines()[0]} A heading with spaces goes in `backticks`."
            raise InputError(f"in '{text}': {cause}", origin=ORIGIN) from None
        for name in map(str.strip, left.split("+")):
            if formulas.setdefault(name, right) != right:
                raise InputError(f"'{name}' has two formulas; join them with +", origin=ORIGIN)
    return formulas
