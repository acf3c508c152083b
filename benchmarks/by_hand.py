"""The yardstick: one model and one task, written by hand as a single compiled loop.

A hybrid learner does the two-step task with drifting payoffs, and every choice is logged.
"""

import math

import numpy as np
from numba import njit

TRIALS = 200
RATE, BETA, WEIGHT, TRACE, STICKINESS = 0.5, 5.0, 0.5, 0.6, 0.1


@njit
def _loop(generator, subjects):
    log = np.empty((subjects, TRIALS, 4), np.int8)
    for subject in range(subjects):
        first, second = np.zeros(2), np.zeros((2, 2))
        payoff = generator.uniform(0.25, 0.75, (2, 2))
        lean = 0.0
        for trial in range(TRIALS):
            planned = 0.4 * (max(second[1, 0], second[1, 1]) - max(second[0, 0], second[0, 1]))
            gap = WEIGHT * planned + (1 - WEIGHT) * (first[1] - first[0]) + STICKINESS * lean
            key = int(generator.random() < 1 / (1 + math.exp(-BETA * gap)))
            state = key ^ int(generator.random() > 0.7)
            gap = second[state, 1] - second[state, 0]
            pick = int(generator.random() < 1 / (1 + math.exp(-BETA * gap)))
            reward = int(generator.random() < payoff[state, pick])
            error = reward - second[state, pick]
            first[key] += RATE * (second[state, pick] + TRACE * error - first[key])
            second[state, pick] += RATE * error
            lean = 2.0 * key - 1
            for row in range(2):
                for column in range(2):
                    moved = payoff[row, column] + 0.025 * generator.standard_normal()
                    payoff[row, column] = max(min(moved, 1.5 - moved), 0.5 - moved)
            log[subject, trial] = key, state, pick, reward
    return log


def simulate(subjects):
    """Run this many subjects, and return the number of decisions."""
    _loop(np.random.default_rng(0), subjects)
    return 2 * TRIALS * subjects


@njit
def likelihoods(parameters, trials):
    """Return the same learner's log likelihood of some trials, for each row of its 7 parameters."""
    totals = np.zeros(len(parameters))
    for row in range(len(parameters)):
        rate1, rate2, trace, beta1, beta2, stickiness, weight = parameters[row]
        first, second, lean = np.zeros(2), np.zeros((2, 2)), 0.0
        for trial in range(len(trials)):
            key, state, pick, reward = trials[trial]
            planned = 0.4 * (max(second[1, 0], second[1, 1]) - max(second[0, 0], second[0, 1]))
            gap = weight * planned + (1 - weight) * (first[1] - first[0]) + stickiness * lean
            lean = 2.0 * key - 1
            totals[row] -= math.log1p(math.exp(-beta1 * gap * lean))
            gap = second[state, pick] - second[state, 1 - pick]
            totals[row] -= math.log1p(math.exp(-beta2 * gap))
            error = reward - second[state, pick]
            first[key] += rate1 * (second[state, pick] + trace * error - first[key])
            second[state, pick] += rate2 * error
    return totals
