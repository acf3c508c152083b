"""What the sampler learns from its past draws, so that its proposals are accepted more often.

None of this can change the posterior. Every proposal is judged by the true likelihood.
"""

from typing import NamedTuple

import numpy as np

from habitus.fitting.bayes.draws import Draws
from habitus.fitting.bayes.frame import StandIns
from habitus.fitting.bayes.mixture import Mixtures
from habitus.fitting.bayes.population import Population

MOST_POINTS, MOST_COMPONENTS = 3000, 6
POINTS_TO_A_COMPONENT = 25  # for each dimension
LAG, MOST_LOAD = 5, 4


def flat(state: Draws) -> np.ndarray:
    """Return a population's weights, and then its spreads' square roots, which are less skew."""
    return np.concatenate([state.weights, np.sqrt(state.spreads)], axis=-1)


class Block(NamedTuple):
    """Some `places` of a flat population, and a mixture for them."""

    places: np.ndarray
    mixture: Mixtures


def _needs(draws: np.ndarray) -> np.ndarray:
    """Return a number for each dimension that is high if it mixes slowly."""
    steps = ((draws[:, LAG:] - draws[:, :-LAG]) ** 2).mean(axis=(0, 1))
    slowness = draws.var(axis=(0, 1)) / (steps + 1e-12)  # 0.5 for independent draws
    return np.asarray((slowness - 0.5).clip(0.01) ** 3)


def _tied(weights: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Return the share of each weight's variance that other parameters' weights explain."""
    weights, shares = weights - weights.mean(axis=0), []
    for own, owner in zip(weights.T, owners, strict=True):
        others = weights[:, owners != owner]
        shares.append((others @ np.linalg.lstsq(others, own)[0]).var() / own.var())
    return np.array(shares)


class Tuning(NamedTuple):
    """The proposals for one round.

    Attributes:
        subjects: Their mixtures, in the frame's coordinates.
        blocks: One for each parameter's population. Weights that are tied to those of other
            parameters are left out, since they must all move together.
        turns: Each block's share of the moves of a population, and last that of all the weights.
        loads: How many subjects' worth of data each block has, which is what resists a move.
    """

    stand_ins: StandIns
    subjects: Mixtures
    blocks: list[Block]
    turns: np.ndarray
    loads: np.ndarray

    @classmethod
    def fitted(cls, model: Population, draws: Draws, rng: np.random.Generator) -> "Tuning":
        """Learn from all the chains, so that any one can jump to a peak that another has found."""
        stand_ins = StandIns.fitted(past := draws.pooled(MOST_POINTS))
        points, known = np.empty_like(past.coefficients), np.zeros(past.spreads.shape[1])
        for part in np.array_split(np.arange(len(points)), 1 + points.size // 10**5):
            frame = stand_ins.frame(model.means(past.weights[part]), past.spreads[part])
            points[part] = frame.inward(past.coefficients[part])
            known += (1 - (frame.axes**2).sum(-1) / past.spreads[part, None] ** 2).sum(axis=(0, 1))
        enough = len(points) // (POINTS_TO_A_COMPONENT * points.shape[2])
        components = int(np.clip(enough, 2, MOST_COMPONENTS))
        subjects = Mixtures.fitted(points.swapaxes(0, 1), components, rng)

        needs, tied = _needs(flat(draws)), _tied(past.weights, model.weight_owner)
        owners = np.append(np.where(tied < 0.5, model.weight_owner, -1), model.coefficient_owner)
        places = [np.flatnonzero(owners == n) for n in range(len(model.free))]
        blocks = [Block(own, Mixtures.fitted(flat(past)[None, :, own], 2, rng)) for own in places]
        turns = np.array([*(needs[own].max() for own in places), needs[: len(tied)] @ tied + 1e-9])
        loads = np.bincount(model.coefficient_owner, known / len(points))
        return cls(stand_ins, subjects, blocks, turns / turns.sum(), loads)

    def next_blocks(self, rng: np.random.Generator) -> list[Block]:
        """Pick a block to move, several if they have little load, or none for all the weights."""
        first, *rest = rng.choice(len(self.turns), len(self.turns), False, self.turns).tolist()
        if first == len(self.blocks):
            return []
        order = [first, *(number for number in rest if number < len(self.blocks))]
        count = (self.loads[order].cumsum() <= MOST_LOAD).sum()
        return [self.blocks[number] for number in order[: max(1, count)]]
