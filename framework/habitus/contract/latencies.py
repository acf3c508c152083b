"""Distributions of latency, which a controller states as the last act of a decision.

In a simulation each function draws the latency. In a fit it draws nothing, and gives the density
of the recorded latency in `choice.density`, and its mean as the latency.
"""

import math

import numpy as np

from habitus.contract.messages import Choice
from habitus.contract.stream import Stream

POINTS, REACH = 32, 6.0  # of the integral over a race's time, which spans so many SDs each way


def lognormal_latency(choice: Choice, spread: float, random: Stream) -> None:
    """Take the latency that is set as a median, with this SD of its logarithm."""
    factor = math.exp(spread * (spread / 2 if choice.is_scored else random.normal()))
    for action in range(choice.actions):
        if choice.is_scored and choice.available[action]:
            median, choice.density[action] = choice.latency + choice.extra_latency[action], 0.0
            if choice.recorded > 0:
                z = math.log(choice.recorded / median) / spread
                choice.density[action] = _bell(z) / (spread * choice.recorded)
        choice.extra_latency[action] *= factor
    choice.latency *= factor


def wald_latency(choice: Choice, drift: float, threshold: float, random: Stream) -> None:
    """Add the time that one accumulator, with noise of SD 1, takes to reach a threshold."""
    if not choice.is_scored:
        choice.latency += _wald_draw(drift, threshold, random)
        return
    for action in range(choice.actions):
        time = choice.recorded - choice.latency - choice.extra_latency[action]
        choice.density[action] = _wald_density(drift, threshold, time)
    choice.latency += threshold / drift


def wald_race(choice: Choice, drifts: np.ndarray, threshold: float, random: Stream) -> None:
    """Let each available action's accumulator race. The first gives the action and adds its time.

    This takes the place of weights. Nothing but `contaminate` may change them afterwards.
    """
    if choice.is_joint:
        _score_winner(choice, drifts, threshold)
        return
    if choice.is_scored:
        _score_race(choice, drifts, threshold)
        return
    soonest, winner = math.inf, 0
    for action in range(choice.actions):
        if choice.available[action]:
            time = _wald_draw(drifts[action], threshold, random)
            soonest, winner = min(soonest, time), action if time < soonest else winner
    choice.latency += soonest
    choice.settle(winner)


def contaminate(choice: Choice, share: float, longest: float, random: Stream) -> None:
    """Let a share of responses be any available action, at any time up to the longest."""
    if not choice.is_scored:
        if random.random() < share:
            offered = np.flatnonzero(choice.available)
            choice.settle(int(offered[random.integer(len(offered))]))
            choice.latency, choice.extra_latency[:] = random.uniform(0.0, longest), 0.0
        return
    total, stray = choice.weight[choice.available].sum(), share / choice.available.sum()
    flat = 1 / longest if 0 <= choice.recorded <= longest else 0.0
    for action in range(choice.actions):
        meant = (1 - share) * choice.weight[action] / total
        if choice.available[action] and meant + stray > 0:
            part, mean = stray / (meant + stray), choice.latency + choice.extra_latency[action]
            choice.weight[action] = meant + stray
            choice.density[action] += part * (flat - choice.density[action])
            choice.extra_latency[action] += part * (longest / 2 - mean)


def _bell(z: float) -> float:
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def _wald_draw(drift: float, threshold: float, random: Stream) -> float:
    """Draw by the method of Michael, Schucany & Haas (1976)."""
    mean, normal = threshold / drift, random.normal()
    z = mean * normal * normal / (2 * threshold * threshold)
    ratio = 1 + z + math.sqrt(z * z + 2 * z)
    return mean / ratio if random.random() * (1 + ratio) < ratio else mean * ratio


def _wald_density(drift: float, threshold: float, time: float) -> float:
    if not time > 0:
        return 0.0
    return (
        threshold / (time * math.sqrt(time)) * _bell((threshold - drift * time) / math.sqrt(time))
    )


def _wald_survival(drift: float, threshold: float, time: float) -> float:
    """Return the chance that an accumulator has not yet finished."""
    near = (threshold - drift * time) / math.sqrt(2 * time)
    far = (threshold + drift * time) / math.sqrt(2 * time)
    if far < 25:
        mirrored = math.exp(2 * drift * threshold) * math.erfc(far)
    else:  # the first factor would overflow, so take the second's asymptotic series
        series = 1 - (1 - 1.5 / far**2 * (1 - 2.5 / far**2)) / (2 * far**2)
        mirrored = math.exp(-near * near) * series / (far * math.sqrt(math.pi))
    return max(0.0, (math.erfc(-near) - mirrored) / 2)


def _first_at(choice: Choice, drifts: np.ndarray, threshold: float, time: float) -> np.ndarray:
    """Return, for each action, the density of its finishing at a time with no other before it."""
    first = np.zeros(choice.actions)
    for action in range(choice.actions):
        if choice.available[action]:
            first[action] = _wald_density(drifts[action], threshold, time)
    for rival in range(choice.actions):
        if choice.available[rival] and time > 0:
            left = _wald_survival(drifts[rival], threshold, time)
            for action in range(choice.actions):
                first[action] *= 1.0 if action == rival else left
    return first


def _score_winner(choice: Choice, drifts: np.ndarray, threshold: float) -> None:
    """Give all actions equal weight, and put the whole of each joint density in its `density`."""
    joint = _first_at(choice, drifts, threshold, choice.recorded - choice.latency)
    choice.weight[:], choice.density[:] = 1.0, joint * choice.available.sum()


def _score_race(choice: Choice, drifts: np.ndarray, threshold: float) -> None:
    """Integrate over log time for each action's chance, since that has no closed form."""
    fastest, count = drifts[: choice.actions][choice.available].max(), choice.actions
    root = math.sqrt(REACH**2 + 4 * fastest * threshold)
    low = 2 * math.log((root - REACH) / (2 * fastest))
    high = 2 * math.log((root + REACH) / (2 * fastest))
    spacing, seconds = (high - low) / (POINTS - 1), np.zeros(count)
    choice.weight[:] = 0.0
    for point in range(POINTS):
        time = math.exp(low + point * spacing)
        chances = spacing * time * _first_at(choice, drifts, threshold, time)
        choice.weight += chances
        seconds += time * chances
    joint = _first_at(choice, drifts, threshold, choice.recorded - choice.latency)
    for action in range(count):
        weight = choice.weight[action]
        choice.density[action] = joint[action] / weight if weight > 0 else 0.0
        choice.extra_latency[action] += seconds[action] / weight if weight > 0 else 0.0
