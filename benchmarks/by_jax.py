"""The yardstick's learner and task in JAX, in its default 32-bit floats.

`python by_jax.py usual|tuned` prints decisions a second. It is a process of its own, because JAX
sizes its pool of threads when it starts.
"""

import statistics
import sys
import time
from functools import partial

import jax
import jax.numpy as jnp
from jax.nn import sigmoid

from by_hand import BETA, RATE, STICKINESS, TRACE, TRIALS, WEIGHT


def _first_chance(best_gap, cached_gap, lean):
    planned = WEIGHT * 0.4 * best_gap
    return sigmoid(BETA * (planned + (1 - WEIGHT) * cached_gap + STICKINESS * lean))


def _drift(payoff, noise):
    moved = payoff + 0.025 * noise
    return jnp.maximum(jnp.minimum(moved, 1.5 - moved), 0.5 - moved)


def _luck(seed, shape):
    start, draws, noise = jax.random.split(seed, 3)
    return jax.random.uniform(start, (4, *shape), minval=0.25, maxval=0.75), (
        jax.random.uniform(draws, (TRIALS, 4, *shape)),
        jax.random.normal(noise, (TRIALS, 4, *shape)),
    )


@partial(jax.jit, static_argnums=1)
def usual(seed, subjects):
    """As the manuals teach: write one subject with indexed updates, then `scan` and `vmap`."""

    def trial(memory, luck):
        (first, second, lean, payoff), (draws, noise) = memory, luck
        best = second.max(axis=1)
        key = (draws[0] < _first_chance(best[1] - best[0], first[1] - first[0], lean)).astype(int)
        state = key ^ (draws[1] > 0.7)
        pick = (draws[2] < sigmoid(BETA * (second[state, 1] - second[state, 0]))).astype(int)
        reward = draws[3] < payoff[2 * state + pick]
        error = reward - second[state, pick]
        first = first.at[key].add(RATE * (second[state, pick] + TRACE * error - first[key]))
        second = second.at[state, pick].add(RATE * error)
        return (first, second, 2.0 * key - 1, _drift(payoff, noise)), (key, state, pick, reward)

    def subject(own):
        payoff, luck = _luck(own, ())
        return jax.lax.scan(trial, (jnp.zeros(2), jnp.zeros((2, 2)), 0.0, payoff), luck)[1]

    return jax.vmap(subject)(jax.random.split(seed, subjects))


@partial(jax.jit, static_argnums=1)
def tuned(seed, subjects):
    """For speed alone: each number is a vector over subjects, and masks replace every index."""

    def trial(memory, luck):
        (first, second, lean, payoff), (draws, noise) = memory, luck
        best_gap = jnp.maximum(*second[2:]) - jnp.maximum(*second[:2])
        key = draws[0] < _first_chance(best_gap, first[1] - first[0], lean)
        state = key ^ (draws[1] > 0.7)
        left, right = (jnp.where(state, second[2 + n], second[n]) for n in range(2))
        pick = draws[2] < sigmoid(BETA * (right - left))
        taken = [(state == s) & (pick == p) for s in range(2) for p in range(2)]
        reward = draws[3] < sum(mask * payoff[n] for n, mask in enumerate(taken))
        value = jnp.where(pick, right, left)
        target = value + TRACE * (reward - value)
        first = [q + RATE * (key == n) * (target - q) for n, q in enumerate(first)]
        second = [q + RATE * mask * (reward - q) for mask, q in zip(taken, second, strict=True)]
        return (first, second, 2.0 * key - 1, _drift(payoff, noise)), (key, state, pick, reward)

    (payoff, luck), zero = _luck(seed, (subjects,)), jnp.zeros(subjects)
    return jax.lax.scan(trial, ([zero] * 2, [zero] * 4, zero, payoff), luck)[1]


if __name__ == "__main__":
    run, subjects = {"usual": (usual, 10_000), "tuned": (tuned, 1000)}[sys.argv[1]]
    seconds = []
    for seed in range(6):
        start = time.perf_counter()
        jax.block_until_ready(run(jax.random.key(seed), subjects))
        seconds.append(time.perf_counter() - start)
    print(2 * TRIALS * subjects / statistics.median(seconds[1:]))
