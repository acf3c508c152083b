"""The hierarchical model: from a population to subjects' coefficients, and on to their values.

    weights ~ normal,  spreads ~ any distribution above 0
    coefficients[subject] ~ normal(design[subject] @ weights, spreads)
    value = low + (high - low) * expit(loadings[subject, condition] @ coefficients[subject])

A parameter has one coefficient, and one more for each effect that changes within subjects.
Arrays may have more axes in front, such as one for chains.
"""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, special

from habitus.fitting.bayes.effects import Effects
from habitus.fitting.bayes.priors import EFFECT, Priors
from habitus.fitting.bayes.regression import LOCATION, SPREAD
from habitus.fitting.model import Free
from habitus.fitting.search import values_at


def times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Multiply each vector by its matrix."""
    return np.asarray((matrices @ vectors[..., None])[..., 0])


class Population:
    """The model for the free parameters of one architecture.

    Attributes:
        design: By subject, coefficient and weight.
        loadings: By subject, condition and coefficient.
        weight_owner: The parameter that each weight belongs to. So too `coefficient_owner`.
    """

    def __init__(self, free: Sequence[Free], effects: Effects, priors: Priors) -> None:
        self.free, numbers = free, np.arange(len(free))
        self.regressions = [effects.regressions[text] for text in effects.formulas(free)]
        counts = np.array([each.design.shape[1:] for each in self.regressions])
        subject, condition = (effects.table.index.get_level_values(n).to_numpy() for n in (0, 1))
        self.coefficient_owner, self.weight_owner = map(numbers.repeat, counts.T)
        self._firsts = np.searchsorted(self.coefficient_owner, numbers)

        shape = subject.max() + 1, condition.max() + 1, len(self.coefficient_owner)
        self.loadings = np.zeros(shape)
        self.loadings[subject, condition] = np.hstack([each.own.rows for each in self.regressions])
        self.design = np.array(
            [linalg.block_diag(*(e.design[n] for e in self.regressions)) for n in range(shape[0])]
        )

        kinds = [[LOCATION] + [EFFECT] * (count - 1) for count in counts[:, 1]]
        normals = [priors.of(f.names, k) for f, ks in zip(free, kinds, strict=True) for k in ks]
        self.prior_mean, self.prior_sd = np.array([each.numbers for each in normals]).T
        self.spread_priors = [
            priors.of(free[n].names, SPREAD) for n in self.coefficient_owner.tolist()
        ]
        self._alike = {
            first: np.array([each == prior for each in self.spread_priors])
            for first, prior in enumerate(self.spread_priors)
            if prior not in self.spread_priors[:first]
        }
        # What the subjects' coefficients tell of the weights, by coefficient, at a spread of 1.
        self.information = np.einsum("sck,scl->klc", self.design, self.design)

    def means(self, weights: np.ndarray) -> np.ndarray:
        """Return the coefficients that subjects are expected to have."""
        flat = times(self.design.reshape(-1, weights.shape[-1]), weights)
        return flat.reshape(*weights.shape[:-1], *self.design.shape[:2])

    def values(self, coefficients: np.ndarray, subjects: int | slice = slice(None)) -> np.ndarray:
        """Return the parameters' values, by subject, condition and parameter."""
        logits = coefficients[..., None, :]
        if self.loadings.shape[1] > 1:
            logits = np.add.reduceat(logits * self.loadings[subjects], self._firsts, axis=-1)
        return values_at(self.free, special.expit(logits))

    def log_weight_prior(self, weights: np.ndarray) -> np.ndarray:
        """Return each weight's log density, up to a constant."""
        return np.asarray(-(((weights - self.prior_mean) / self.prior_sd) ** 2) / 2)

    def log_spread_prior(self, spreads: np.ndarray) -> np.ndarray:
        """Return each spread's log density, up to a constant."""
        logs = np.empty_like(spreads)
        for first, same in self._alike.items():
            logs[..., same] = self.spread_priors[first].log_kernel(spreads[..., same])
        return logs
