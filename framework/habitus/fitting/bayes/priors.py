"""The priors of a population."""

from collections.abc import Collection, Mapping
from typing import Any

from habitus.contract.values import Distribution, checked
from habitus.fitting.bayes.regression import LOCATION, SPREAD
from habitus.support.errors import InputError

EFFECT = "effect"
USUAL = {
    kind: Distribution(distribution="normal", mean=0.0, sd=sd)
    for kind, sd in {LOCATION: 1.5, EFFECT: 1.5, SPREAD: 1.0}.items()
}


class Priors:
    """Distributions on the logit scale, for all parameters, as `spread`, or one, as `w.spread`."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = {("", kind): prior for kind, prior in USUAL.items()}
        for key, spec in given.items():
            name, _, kind = key.rpartition(".")
            try:
                if kind not in USUAL:
                    raise InputError(
                        "a subject's prior is its population. Give a prior for that, on the logit "
                        f"scale, as {key}.location, {key}.effect or {key}.spread"
                    )
                self._given[name, kind] = prior = checked(Distribution, spec)
                if kind != SPREAD and prior.distribution != "normal":
                    raise InputError("only a spread's prior may be other than normal")
                if kind == SPREAD and prior.frozen().sf(0) < 1e-6:
                    raise InputError("a spread is above 0, and this distribution is not")
            except InputError as error:
                raise InputError(error.cause, (key, *error.path), "--prior") from None

    @property
    def names(self) -> list[str]:
        """The parameters that have one of their own."""
        return [name for name, _ in self._given if name]

    def of(self, names: Collection[str], kind: str) -> Distribution:
        """Return a prior for a parameter, which has several names if it is tied."""
        return next(self._given[n, kind] for n in (*names, "") if (n, kind) in self._given)
