"""Number one group's states, actions and cues, and lower its tasks to flat arrays."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from habitus.compiling import Table
from habitus.contract.messages import ANY, Space, Transitions
from habitus.tasks.graph import Numbers, TaskGraph
from habitus.tasks.spec import ROUNDING, TransitionSpec

TICKET_BITS = 43


def _number(names: Iterable[str]) -> dict[str, int]:
    return {name: position for position, name in enumerate(dict.fromkeys(names))}


def _seen(task: TaskGraph, state: str) -> str:
    return task.spec.state(state).seen_as or state


def frozen(values: object, dtype: type = np.float64) -> np.ndarray:
    """Return an array that no hook can change."""
    array: np.ndarray = np.array(values, dtype)
    array.flags.writeable = False
    return array


def spaces(
    tasks: Sequence[TaskGraph], outcomes: Iterable[str], variables: Iterable[str] = ()
) -> tuple[Space, Space]:
    """Return the space of true states, and the space as subjects see it.

    Names are numbered as they first appear, so renaming changes no result.
    """
    edges = [(task, edge) for task in tasks for edge in task.spec.transitions]
    cues = (cue for task in tasks for name in task.states for cue in task.spec.state(name).cues)
    names = {
        "action": _number(action for task in tasks for action in task.actions),
        "outcome": _number(outcomes),
        "cue": _number(cues),
        "variable": _number(variables),
    }

    delivered = tuple(
        sorted({names["outcome"][name] for _, edge in edges for name in edge.outcome})
    )
    offers = {(id(task), edge.source, edge.action) for task, edge in edges}
    has_choice = len(offers) > len({offer[:2] for offer in offers})

    def space(links: list[tuple[str, str, str, bool, bool]]) -> Space:
        states = _number(link[0] for link in links)
        distinct = {(*link, ends and episodic) for *link, ends, episodic in links}
        by_trial = {(state, action, None if ends else to) for state, action, to, ends, _ in links}
        room = max(len(distinct), len(by_trial))
        widest = max(Counter(link[:2] for link in distinct).values())
        actions, outcomes, cues, varying = map(len, names.values())
        everything = {"state": states, **names}
        sizes = len(states), actions, outcomes, cues, widest, room
        return Space(
            *sizes, names=everything, delivered=delivered, has_choice=has_choice, variables=varying
        )

    true = space([(e.source, e.action, e.to, e.ends_trial, t.spec.episodic) for t, e in edges])
    if not any(state.seen_as for task in tasks for state in task.spec.states.values()):
        return true, replace(true)
    return true, space(
        [
            (_seen(t, e.source), e.action, _seen(t, e.to), e.ends_trial, t.spec.episodic)
            for t, e in edges
        ]
    )


def _sums_within(values: np.ndarray, is_first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the running and the whole sums along the last axis, restarting where `is_first`."""
    running, later = values.copy(), np.flatnonzero(is_first) + 1
    is_last = np.append(is_first[1:], True)
    while len(later := later[~is_last[later - 1]]):  # every run at once, member after member
        running[..., later] += running[..., later - 1]
        later += 1
    return running, running[..., is_last][..., is_first.cumsum() - 1]


def _totals(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Do what `np.bincount` does, along the last axis."""
    totals = np.zeros((*values.shape[:-1], groups.max() + 1))
    np.add.at(totals.T, groups, values.T)
    return totals


class Lowered(NamedTuple):
    """A task's numbers by state and by edge.

    An action takes its first edge whose `threshold` is above a ticket: a whole number with the case
    in its high bits, and `TICKET_BITS` random ones below.
    """

    dwell: np.ndarray
    p: np.ndarray
    threshold: np.ndarray
    amounts: np.ndarray


class TaskTables:
    """One task as arrays, by the number of a true state or of an edge.

    The edges of action a in state s are `first[i]` up to `first[i + 1]`, where the
    row i is s * actions + a.
    """

    def __init__(self, task: TaskGraph, true: Space, seen: Space) -> None:
        spec, states, actions = task.spec, true.names["state"], true.names["action"]
        self.episodic, self.clocked = spec.episodic, spec.clocked
        self.seen = np.zeros(true.states, np.int64)
        self.stage = np.zeros(true.states, np.int64)
        self.cues = np.zeros((true.states, true.cues), bool)
        for name in task.states:
            state = states[name]
            self.seen[state] = seen.names["state"][_seen(task, name)]
            self.stage[state] = spec.state(name).stage - 1
            for cue in spec.state(name).cues:
                self.cues[state, true.names["cue"][cue]] = True

        def case_of(edge: TransitionSpec) -> int:
            return task.plugin.cases.index(edge.when) if task.plugin and edge.when else ANY

        def place(position: int) -> tuple[int, int, int]:
            edge = spec.transitions[position]
            return states[edge.source], actions[edge.action], case_of(edge)

        self._written = sorted((n for n, e in enumerate(spec.transitions) if e.p > 0), key=place)
        edges = [spec.transitions[position] for position in self._written]
        rows = [states[edge.source] * true.actions + actions[edge.action] for edge in edges]
        counts = np.bincount(rows, minlength=true.states * true.actions)
        self.specs = dict(enumerate(edges))
        self.rows = np.array(rows)
        self.first = np.concatenate([[0], counts.cumsum()])
        self.available = counts.reshape(true.states, true.actions) > 0
        self.case = np.array([case_of(edge) for edge in edges])
        self.target = np.array([states[edge.to] for edge in edges])
        self.ends_trial = np.array([edge.ends_trial for edge in edges])
        self.learning = np.array([edge.learning for edge in edges])
        self._states = [states[name] for name in task.states]
        self._shape = len(spec.transitions), true.outcomes
        self._deliveries = [
            position * true.outcomes + true.names["outcome"][name]
            for position, edge in enumerate(spec.transitions)
            for name in edge.outcome
        ]
        self._is_first = (np.diff(rows, prepend=-1) != 0) | (np.diff(self.case, prepend=0) != 0)
        self.dwell, self.p, self.threshold, self.amounts = self.lower(task.numbers())
        self.is_chancy = np.bincount(rows, self.p < 1, len(counts)) > 0

    def lower(self, numbers: Numbers) -> Lowered:
        """Put the numbers of one or more tasks of this shape in the order of these tables."""
        tasks = numbers.p.shape[:-1]
        dwell, amounts = np.zeros((*tasks, len(self.seen))), np.zeros((*tasks, *self._shape))
        dwell[..., self._states] = numbers.dwell
        amounts.reshape(*tasks, -1)[..., self._deliveries] = numbers.amounts
        p = numbers.p[..., self._written]
        running, sums = _sums_within(p, self._is_first)
        tickets = np.ceil(running / sums * 2.0**TICKET_BITS).astype(np.int64)
        lowered = (
            dwell,
            p / sums,
            tickets + (self.case << TICKET_BITS),
            amounts[..., self._written, :],
        )
        return Lowered(*map(np.ascontiguousarray, lowered))

    @cached_property
    def nodes(self) -> Table:
        """What the engine reads of a state. Action a has the edges `first[a]` to `first[a + 1]`."""
        states, actions = self.available.shape
        first = self.first[np.arange(states)[:, None] * actions + np.arange(actions + 1)]
        return Table(
            dwell=self.dwell,
            seen=self.seen.astype(np.int32),
            stage=self.stage.astype(np.int32),
            first=first.astype(np.int32),
            available=self.available,
            is_chancy=self.is_chancy.reshape(states, actions),
            cues=self.cues,
        )

    @cached_property
    def edges(self) -> Table:
        """What the engine reads of an edge, and of its target, whose row may not be at hand yet."""
        return Table(
            threshold=self.threshold,
            amounts=self.amounts,
            target=self.target.astype(np.int32),
            case=self.case.astype(np.int32),
            seen=self.seen[self.target].astype(np.int32),
            available=self.available[self.target],
            cues=self.cues[self.target],
            ends_trial=self.ends_trial,
            learning=self.learning,
        )

    @cached_property
    def _as_seen(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct states, actions, next states and terminal flags, and which each edge is."""
        state, action = np.divmod(self.rows, self.available.shape[1])
        terminal = self.ends_trial & self.episodic
        columns = np.stack([self.seen[state], action, self.seen[self.target], terminal])
        distinct, which = np.unique(columns, axis=1, return_inverse=True)
        return distinct, which.ravel()

    @cached_property
    def _by_case(self) -> tuple[np.ndarray, np.ndarray]:
        """Number the pairs of a case and a seen transition: each edge's, and each's transition."""
        which = self._as_seen[1]
        keys = self._is_first.cumsum() * len(which) + which
        _, edge, pair = np.unique(keys, return_index=True, return_inverse=True)
        return pair, which[edge]

    def told(self, p: np.ndarray) -> np.ndarray:
        """Return the `probability`, `ends_trial` and `doubt` of `transitions`, from edges' `p`."""
        distinct, which = self._as_seen
        weight, row = _totals(which, p), distinct[0] * self.available.shape[1] + distinct[1]
        probability = weight / _totals(row, weight)[..., row]
        ends = _totals(which, p * self.ends_trial) / weight
        pair, to = self._by_case
        gap = abs(_totals(pair, p) - probability[..., to])
        gap += abs(_totals(pair, p * self.ends_trial) - (probability * ends)[..., to])
        doubt = _totals(row[to], gap * (gap > ROUNDING))[..., row]
        return np.ascontiguousarray(np.stack([probability, ends, doubt], axis=-2))

    @cached_property
    def known(self) -> Transitions:
        """The task's own transitions, for subjects that are given them."""
        return self.transitions(self.told(self.p))

    def transitions(self, told: np.ndarray) -> Transitions:
        """Return the transitions between states as they are seen, with a view of `told`."""
        distinct, view = self._as_seen[0], told.view()
        view.flags.writeable = False
        state, action, target = (frozen(column, np.int64) for column in distinct[:3])
        return Transitions(state, action, target, view[0], frozen(distinct[3], bool), *view[1:])


NO_TRANSITIONS = Transitions(
    *(frozen([], kind) for kind in (int, int, int, float, bool, float, float))
)
