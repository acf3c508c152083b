"""Rules that many models share. Each runs as it is, and compiled."""

import math

import numpy as np

from habitus.contract.messages import Space

NOTHING = -0.0  # starts a sum. Adding it changes no number, so compiled code leaves that out
TIE = 1e-12  # values this close differ by rounding alone
FAINTEST = 1e-15  # an entry of a trace is dropped once its weight is below this


def highest(values: np.ndarray, available: np.ndarray) -> float:
    """Return the highest value among the available actions."""
    best = -math.inf
    for action in range(len(available)):
        best = max(best, values[action] if available[action] else -math.inf)
    return best


def best_action(values: np.ndarray, available: np.ndarray) -> int:
    """Return the available action with the highest value. Of those within 1e-12, the first."""
    best, top = 0, -math.inf
    for action in range(len(available)):
        value = values[action] if available[action] else -math.inf
        best, top = action if value > top + TIE else best, max(top, value)
    return best


def softmax(values: np.ndarray, available: np.ndarray, beta: float, weights: np.ndarray) -> None:
    """Set `weights` to exp(beta x value), scaled so that the best is 1, and to 0 if unavailable."""
    best = highest(values, available)
    for action in range(len(available)):
        weights[action] = math.exp(beta * (values[action] - best)) if available[action] else 0.0


def delta_rule(estimates: np.ndarray, targets: np.ndarray, rate: float) -> None:
    """Move each estimate toward its target, by this share of the error."""
    for position in range(len(estimates)):
        estimates[position] += rate * (targets[position] - estimates[position])


def worth(amounts: np.ndarray, utilities: np.ndarray) -> float:
    """Return what these amounts of each outcome are worth."""
    total = NOTHING
    for outcome in range(len(utilities)):
        total += amounts[outcome] * utilities[outcome]
    return total


class Trace:
    """An eligibility trace over states and actions.

    It lists the recent ones, so its cost does not grow with the size of the task.
    """

    def __init__(self, space: Space) -> None:
        self._places = np.zeros((space.states * space.actions, 2), np.int32)
        self._weights = np.zeros(space.states * space.actions)
        self._count = 0

    def clear(self) -> None:
        """Set every weight to 0."""
        self._count = 0

    def mark(self, state: int, action: int, amount: float, fading: float) -> None:
        """Multiply every weight by `fading`, and then add an amount to one."""
        places, weights, kept = self._places, self._weights, 0
        for entry in range(self._count):  # without a branch, which could not be predicted
            earlier, taken, weight = places[entry, 0], places[entry, 1], weights[entry] * fading
            is_same = (earlier == state) & (taken == action)
            amount += weight * is_same
            places[kept, 0], places[kept, 1], weights[kept] = earlier, taken, weight
            kept += int((weight >= FAINTEST) & (not is_same))
        places[kept, 0], places[kept, 1], weights[kept] = state, action, amount
        self._count = kept + 1

    def credit(self, values: np.ndarray, error: float) -> None:
        """Move each value in a table by its weight times an error."""
        for entry in range(self._count):
            values[self._places[entry, 0], self._places[entry, 1]] += self._weights[entry] * error
