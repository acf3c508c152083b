"""What the sampler learns from its past draws, so that its proposals are accepted more often.

None of this can change the posterior. Every proposal is judged by the true likelihood.
"""

from typing import NamedTuple

import numpy as np

from habitus.fitting.bayes.draws import Draws
from habitus.fitting.bayes.mixture import Mixtures
from habitus.fitting.bayes.population import Population

MOST_POINTS, MOST_COMPONENTS = 3000, 6
POINTS_TO_A_COMPONENT = 25  # for each dimension
LAG, MOST_LOAD = 5, 4


class Frame(NamedTuple):
    """Coordinates in which subjects barely depend on the population.

    A normal curve stands in for the likelihood of each coefficient. With the population, it gives
    a centre and a width. A subject whose data say little has the population's own, and so moves
    with it; one whose data say much stays where it is.

    Attributes:
        precision: The curve's, by subject and coefficient.
        pull: That times its mean.
    """

    precision: np.ndarray
    pull: np.ndarray

    @classmethod
    def fitted(cls, means: np.ndarray, past: Draws) -> "Frame":
        """Divide each coefficient's posterior by its prior, taking both as normal."""
        prior_variance = (past.spreads**2).mean(axis=0) + means.var(axis=0)
        centre, variance = past.coefficients.mean(axis=0), past.coefficients.var(axis=0) + 1e-12
        precision = (1 / variance - 1 / prior_variance).clip(0)
        return cls(precision, precision * centre + (centre - means.mean(axis=0)) / prior_variance)

    def at(self, means: np.ndarray, spreads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the centres and the widths under a population."""
        prior = spreads[..., None, :] ** -2
        variance = 1 / (self.precision + prior)
        return variance * (self.pull + means * prior), np.sqrt(variance)


def block(model: Population, parameter: int, state: Draws) -> np.ndarray:
    """Return one parameter's weights, and the square roots of its spreads, which are less skew."""
    weights = state.weights[..., model.weight_owner == parameter]
    roots = np.sqrt(state.spreads[..., model.coefficient_owner == parameter])
    return np.concatenate([weights, roots], axis=-1)


def _slowness(draws: np.ndarray) -> float:
    """Return the worst dimension's variance over its mean squared step: high if it mixes slowly."""
    lag = min(LAG, draws.shape[1] - 1)
    steps = ((draws[:, lag:] - draws[:, :-lag]) ** 2).mean(axis=(0, 1))
    return float((draws.var(axis=(0, 1)) / (steps + 1e-12)).max())


class Tuning(NamedTuple):
    """The proposals for one round.

    Attributes:
        subjects: Their mixtures, in the frame's coordinates.
        blocks: For each parameter, a mixture for its `block`.
        turns: Each parameter's share of the moves of a population.
        loads: How many subjects' worth of data there are on each, which is what resists a move.
    """

    frame: Frame
    subjects: Mixtures
    blocks: list[Mixtures]
    turns: np.ndarray
    loads: np.ndarray

    @classmethod
    def fitted(cls, model: Population, draws: Draws, rng: np.random.Generator) -> "Tuning":
        """Learn from all the chains, so that any one can jump to a peak that another has found."""
        past, parameters = draws.pooled(MOST_POINTS), range(len(model.free))
        frame = Frame.fitted(means := model.means(past.weights), past)
        centres, widths = frame.at(means, past.spreads)
        points = ((past.coefficients - centres) / widths).swapaxes(0, 1)
        enough = len(means) // (POINTS_TO_A_COMPONENT * points.shape[-1])
        subjects = Mixtures.fitted(points, int(np.clip(enough, 2, MOST_COMPONENTS)), rng)
        blocks = [Mixtures.fitted(block(model, n, past)[None], 2, rng) for n in parameters]
        slowness = np.array([_slowness(block(model, n, draws)) for n in parameters])
        needs = (slowness - 0.5).clip(0.01) ** 3  # independent draws have a slowness of 0.5
        known = 1 - (widths / past.spreads[:, None]) ** 2
        loads = np.bincount(model.coefficient_owner, known.mean(axis=0).sum(axis=0))
        return cls(frame, subjects, blocks, needs / needs.sum(), loads)

    def next_carried(self, rng: np.random.Generator) -> list[int]:
        """Pick a parameter for a move of the population, or several if they have little load."""
        order = rng.choice(len(self.turns), len(self.turns), replace=False, p=self.turns)
        count = (self.loads[order].cumsum() <= MOST_LOAD).sum()
        return list(map(int, order[: max(1, count)]))
