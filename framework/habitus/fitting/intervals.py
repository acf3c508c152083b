"""95% intervals from the profile likelihood: how far each parameter can go, if the rest adapt."""

from functools import lru_cache

import numpy as np
from scipy import optimize, stats

from habitus.fitting.likelihood import BATCH
from habitus.fitting.search import Landscape, optimise, slope

DROP = float(stats.chi2.ppf(0.95, 1) / 2)
SLACK = 0.005  # log units by which a point may fall short
WALKS, PUSHES, MOVES = 10, 3, 20


def _scan(land: Landscape) -> None:
    """Move each parameter alone, by steps of every size."""
    steps = np.outer([-1, 1], np.geomspace(1e-3, 1, 8)).reshape(-1, 1, 1)
    land((land.best + steps * np.eye(len(land.best))).reshape(-1, len(land.best)))


def _push(land: Landscape, start: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Go along one axis as far as the score allows, by SLSQP, and return where that is."""
    least = land.height - DROP
    scale = np.ptp(land.within(DROP), axis=0).clip(0.01)  # it works best if all widths are about 1

    @lru_cache(1)
    def at(point: tuple[float, ...]) -> tuple[float, np.ndarray]:
        return slope(land, np.array(point) * scale)

    good_enough = {
        "type": "ineq",
        "fun": lambda point: at(tuple(point))[0] - least,
        "jac": lambda point: at(tuple(point))[1] * scale,
    }
    found = optimize.minimize(  # type: ignore[call-overload]
        lambda point: float(-point @ direction),
        start / scale,
        jac=lambda _: -direction,
        method="SLSQP",
        bounds=optimize.Bounds(0.0, 1 / scale),
        constraints=good_enough,
        options={"maxiter": MOVES, "ftol": 1e-3},
    )
    return np.asarray(np.nan_to_num(found.x * scale).clip(0, 1))


def _outermost(land: Landscape, direction: np.ndarray) -> np.ndarray:
    inside = land.within(DROP + SLACK)
    return np.asarray(inside[(inside @ direction).argmax()])


def _extend(land: Landscape, start: np.ndarray, direction: np.ndarray) -> float:
    """Push until the other parameters can gain no more where it stops, and return how far."""
    end = start

    def at_end(points: np.ndarray) -> np.ndarray:
        return land(np.where(direction == 0, points, end))

    for _ in range(PUSHES):
        if _outermost(land, direction) @ direction > direction.clip(0).sum() - 1e-9:
            return 1.0
        end = _push(land, start, direction)
        start, height = optimise(at_end, end, most=MOVES)
        if -SLACK <= height - land.height + DROP < 10 * SLACK:
            break
        start = start if height > land.height - DROP else _outermost(land, direction)
    return float(end @ direction)


def _walk(land: Landscape, drop: float, generator: np.random.Generator) -> None:
    """Try steps from the outermost good points, along the differences between others."""
    for _ in range(WALKS):
        inside = land.within(drop)
        ends = inside[np.concatenate([inside.argmin(axis=0), inside.argmax(axis=0)])]
        starts = np.resize(ends, (max(BATCH, len(ends)), ends.shape[1]))
        steps = starts - np.where(
            generator.random((len(starts), 1)) < 0.5,
            generator.choice(ends, len(starts)),
            generator.choice(inside, len(starts)),
        )
        steps += np.ptp(inside, axis=0) * generator.normal(0.0, 0.3, starts.shape)
        land(starts + steps * 10 ** generator.uniform(-1.5, 0.0, (len(starts), 1)))


def profile(land: Landscape, generator: np.random.Generator, noise: float = 0.0) -> np.ndarray:
    """Return the lowest and the highest position of each parameter that scores well enough.

    Both ends are points that were scored, so a search that stops short leaves an interval too
    narrow, and never too wide. The `noise` of a score, as an SD, lowers the bar.
    """
    drop, axes = DROP + 2 * noise, np.eye(len(land.best))
    _scan(land)
    _walk(land, drop, generator)
    for direction in () if noise else (*axes, *-axes):
        reached = _extend(land, land.best, direction)
        if (other := _outermost(land, direction)) @ direction > reached + 0.001:  # another peak
            _extend(land, other, direction)
    inside = land.within(drop + SLACK)
    return land.positions(np.array([inside.min(axis=0), inside.max(axis=0)]))
