"""The best that can be done in a task, by policy iteration for semi-Markov processes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph, linalg

from habitus.support.errors import InputError, unknown
from habitus.tasks.graph import build_task
from habitus.tasks.tables import TaskTables, spaces

TIE = 1e-10
DIRECT = 2000  # states. Factorising a larger tangled graph takes minutes, so it is iterated first.


@dataclass(frozen=True)
class Solution:
    """A task's optimum.

    Attributes:
        policy: The best action in each state.
        values: Each state's value. Without a discount, only their differences mean anything.
        action_values: By state and action; NaN where the action is not available.
        reward_rate: The best reward per second from the start, or None with a discount.
    """

    policy: dict[str, str]
    values: "pd.Series[float]"
    action_values: pd.DataFrame
    reward_rate: float | None


def _solve(matrix: Any, right: np.ndarray) -> np.ndarray:
    if len(right) > DIRECT:
        answer, failed = linalg.lgmres(matrix, right, rtol=1e-13, maxiter=100)
        if not failed:
            return np.asarray(answer)
    return np.atleast_1d(linalg.spsolve(sparse.csc_array(matrix), right))


def _evaluate(moves: Any, reward: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each state's reward rate and relative value under one policy."""
    _, part = csgraph.connected_components(moves, connection="strong")
    source, target = moves.nonzero()
    closed = ~np.isin(part, part[source[part[source] != part[target]]])
    rest = sparse.eye_array(len(reward), format="csr") - moves
    rate, value = np.zeros((2, len(reward)))
    # In each closed class, the first state's value is 0, and its column solves for the rate.
    inside = np.flatnonzero(closed)
    _, first, which = np.unique(part[inside], return_index=True, return_inverse=True)
    free = np.ones(len(inside))
    free[first] = 0
    times = sparse.csr_array(
        (time[inside], (np.arange(len(inside)), first[which])), (len(inside),) * 2
    )
    if np.bincount(which, time[inside]).min() == 0:
        raise InputError("some cycle takes no time at all; give a latency above 0")
    answer = _solve(rest[inside][:, inside] @ sparse.diags_array(free) + times, reward[inside])
    rate[inside], value[inside] = answer[first[which]], answer * free
    if len(passing := np.flatnonzero(~closed)):
        among, onward = rest[passing][:, passing], moves[passing]
        rate[passing] = _solve(among, onward @ rate)
        value[passing] = _solve(among, (reward - rate * time)[passing] + onward @ value)
    return rate, value


def _improve(policy: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Change an action only for one that is clearly better, so that iteration ends."""
    best = scores.max(axis=1)
    is_kept = scores[np.arange(len(policy)), policy] >= best - TIE * (1 + abs(best))
    return np.where(is_kept, policy, scores.argmax(axis=1))


def _iterate(
    moves: Any, reward: np.ndarray, time: np.ndarray, available: np.ndarray, discount: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the best policy, each state's reward rate and each action's value."""
    states, actions = available.shape
    policy, barred = available.argmax(axis=1), np.where(available, 0, -np.inf)
    while True:
        rows = np.arange(states) * actions + policy
        if discount < 1:
            rest = sparse.eye_array(states) - discount * moves[rows]
            rate, value = np.zeros(states), _solve(rest, reward[rows])
        else:
            rate, value = _evaluate(moves[rows], reward[rows], time)
        rates = (moves @ rate).reshape(states, actions) + barred
        worth = (reward + discount * (moves @ value)).reshape(states, actions) + barred
        worth -= (rate * time)[:, None]
        better = _improve(policy, rates)
        if (better == policy).all():
            keeps_rate = rates >= (rate - TIE * (1 + abs(rate)))[:, None]
            better = _improve(policy, np.where(keeps_rate, worth, -np.inf))
        if (better == policy).all():
            return policy, rate, worth
        policy = better


def solve(
    task: Any,
    *,
    utilities: Mapping[str, float] | None = None,
    discount: float | None = None,
    latency: float = 0.0,
) -> Solution:
    """Find the best policy of a static task, for a subject who sees the true states.

    Args:
        task: Anything that a scenario takes as a task, such as `scenario.tasks["lever"]`.
        utilities: What each outcome is worth. One that is left out is worth 1.
        discount: For each step. Without it, reward per second is maximised, across trials.
        latency: The seconds that each decision takes.
    """
    graph = build_task(task)
    if graph.is_dynamic:
        raise InputError("a dynamic task has no fixed probabilities to solve")
    if not (discount is None or 0 <= discount < 1 or (discount == 1 and graph.spec.episodic)):
        raise InputError("the discount must be from 0 to below 1, or 1 in an episodic task")
    if not 0 <= latency < np.inf:
        raise InputError("the latency must be 0 or more")
    worth = {name: 1.0 for edge in graph.spec.transitions for name in edge.outcome}
    for name in (utilities or {}).keys() - worth.keys():
        raise InputError(unknown("outcome", name, worth))
    worth |= utilities or {}
    space, seen = spaces([graph], worth)
    tables, end = TaskTables(graph, space, seen), space.states
    # One more state, which pays nothing for ever, stands for the end of an episode.
    size = (end + 1) * space.actions
    rows = np.append(tables.rows, end * space.actions)
    is_last = tables.ends_trial & tables.episodic & (discount is not None)
    targets = np.append(np.where(is_last, end, tables.target), end)
    moves = sparse.csr_array((np.append(tables.p, 1), (rows, targets)), (size, end + 1))
    reward = np.bincount(tables.rows, tables.p * (tables.amounts @ list(worth.values())), size)
    time = np.append(tables.dwell + latency, 1) if discount is None else np.ones(end + 1)
    available = np.vstack([tables.available, np.arange(space.actions) == 0])
    policy, rate, values = _iterate(
        moves, reward, time, available, 1 if discount is None else discount
    )
    if discount == 1 and abs(rate).max() > TIE:
        raise InputError("without discounting, some values are infinite; give a discount below 1")
    states, actions = list(space.names["state"]), list(space.names["action"])
    for name in (name for name, state in graph.spec.states.items() if state.draws_start):
        own = tables.rows // space.actions == states.index(name)  # the draw is not a step
        values[states.index(name)] = tables.p[own] @ values[tables.target[own]].max(axis=1)
    table = pd.DataFrame(np.where(tables.available, values[:end], np.nan), states, actions)
    return Solution(
        policy={state: actions[action] for state, action in zip(states, policy, strict=False)},
        values=pd.Series(values[np.arange(end), policy[:end]], states),
        action_values=table,
        reward_rate=float(rate[states.index(graph.spec.start or "")]) if discount is None else None,
    )
