"""Let a model choose for itself in a subject's own trials. `Replayer` also runs compiled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from habitus.compiling import Row, Shared, apart
from habitus.contract.messages import Event
from habitus.engine.subject import PhaseTables, Subject
from habitus.fitting.data import History
from habitus.fitting.follower import Follower
from habitus.planning.group import Group, PlannedPhase

NEAR = 4  # trials on each side, from which an outcome is borrowed


@lru_cache(maxsize=64)
def _trial_length(phase: PlannedPhase) -> int:
    """Return how many steps every trial has, or 0 if that depends on what happens in it."""
    tables, actions = phase.tables, phase.tables.available.shape[1]
    here = np.union1d([phase.start], tables.target[tables.ends_trial])
    for length in range(1, len(tables.available) + 1) if tables.ends_trial.any() else ():
        edges = np.isin(tables.rows // actions, here)
        if (ends := tables.ends_trial[edges]).any():
            return length * int(ends.all())
        here = tables.target[edges]
    return 0


@lru_cache(maxsize=64)
def _has_stimuli(phase: PlannedPhase) -> bool:
    """Tell whether trials have one length, and begin in states that nothing in them affects."""
    tables, plugin = phase.tables, phase.task.plugin
    is_plain = tables.learning.all() and not (phase.yoked_to or len(phase.stimulation))
    if not (is_plain and _trial_length(phase)) or (plugin and plugin.variables):
        return False
    ends = tables.ends_trial
    keys = [tables.rows[ends], tables.case[ends]]
    cases = np.unique(keys, axis=1, return_inverse=True)[1].ravel()
    starts, start_of = np.unique(tables.target[ends], return_inverse=True)
    chances = np.zeros((cases.max() + 1, len(starts)))
    np.add.at(chances, (cases, start_of), tables.p[ends])
    return bool(np.allclose(chances, chances[0]))


def can_replay(history: History, group: Group, borrows: bool) -> bool:
    """Tell whether a subject's trials can be given to a model that chooses otherwise."""
    for number in np.unique(history.phase).tolist():
        phase = group.phases[number]
        ends = phase.tables.ends_trial[history.edge[history.phase == number]]
        length = _trial_length(phase)
        if not (length and np.array_equal(ends, np.arange(len(ends)) % length == length - 1)):
            return False
        if not (borrows or _has_stimuli(phase)):
            return False
    return True


def first_lenders(histories: Sequence[History]) -> list[History]:
    """Return the subjects who are the first to have an outcome of some state and action."""
    first: dict[tuple[int, int], History] = {}
    for each in reversed(histories):
        pairs = zip(
            each.state[each.teaches].tolist(), each.action[each.teaches].tolist(), strict=True
        )
        first |= dict.fromkeys(pairs, each)
    lenders = set(first.values())
    return [each for each in histories if each in lenders]


@dataclass(eq=False)
class Lenders(Shared):
    """A subject's outcomes by state and action, in order of time, for a model to borrow.

    A pair that the subject never tried has other subjects' outcomes, if anyone tried it.

    Attributes:
        first: Where each pair's outcomes start.
        passed: How many of each pair's are in the past.
    """

    first: np.ndarray
    block: np.ndarray
    amounts: np.ndarray
    passed: np.ndarray

    @classmethod
    def of(
        cls, history: History, others: Sequence[History], states: int, actions: int
    ) -> "Lenders":
        """Gather them."""
        is_new, parts = np.ones(states * actions, bool), []
        for each in (history, *others):
            pairs = each.state * actions + each.action
            lends = each.teaches & is_new[pairs]
            parts.append((pairs[lends], each.block[lends], each.amounts[lends]))
            is_new[pairs[lends]] = False
        pairs, block, amounts = map(np.concatenate, zip(*parts, strict=True))
        order = pairs.argsort(kind="stable")
        first = np.searchsorted(pairs[order], np.arange(states * actions + 1))
        return cls(first, block[order], amounts[order], np.zeros(states * actions, np.int64))

    def lend(self, pair: int, block: int, uniform: float, outcomes: np.ndarray) -> None:
        """Copy one of the nearest outcomes, from the same block if any of them is."""
        now = self.first[pair] + self.passed[pair]
        low, high = max(self.first[pair], now - NEAR), min(self.first[pair + 1], now + NEAR)
        start, count = low, 0
        for lender in range(low, high):
            start += int(self.block[lender] < block)
            count += int(self.block[lender] == block)
        start, count = (start, count) if count > 0 else (low, high - low)
        for outcome in range(len(outcomes)):
            outcomes[outcome] = (
                self.amounts[start + int(uniform * count), outcome] if count else 0.0
            )


@dataclass(eq=False)
class Replayer(Follower):
    """Simulates each subject of a block on the recorded stimuli, variables and forced choices.

    Its steps also have the `block`, whether they `open` a trial, and the `next` one's state.
    """

    lenders: Lenders | None

    def replay(self, steps: float) -> int:
        """Take the first steps, and leave each subject's events end to end in the block."""
        for row in range(len(self.block.subjects)):
            if self.lenders is not None:
                self.lenders.passed[:] = 0
            condition = 0
            for position in range(int(steps)):
                recorded, event = (
                    self.steps[position],
                    self.block.events[row * len(self.steps) + position],
                )
                if self.conditions is not None:
                    if recorded.condition != condition:
                        self.conditions.change(self.block, row, condition, recorded.condition)
                    condition = recorded.condition
                if recorded.begins:
                    self.begin(row, recorded)
                self.take(self.block.subjects[row], recorded, event)
        return 0

    @apart
    def take(self, subject: Subject, recorded: Row, event: Event) -> None:
        """Take one step in the place of a recorded one."""
        block, tables, step = self.block, self.block.phases[recorded.phase], subject.step
        if recorded.opens:
            subject.go_to(tables, recorded.state)
            subject.move.variables[:] = recorded.variables
            subject.show_variables(tables, recorded.variables)
        node = tables.nodes[subject.state]
        block.settings.on_step(subject, node.stage)
        subject.deliberate(node)
        if recorded.is_forced:
            subject.choice.settle(recorded.action)
        subject.act(tables, node, event)
        if self.lenders is not None:
            pair = event.state * step.actions + event.action
            self.lenders.lend(pair, recorded.block, subject.chance.random(), step.outcomes)
            self.lenders.passed[recorded.state * step.actions + recorded.action] += recorded.teaches
        self.lead(subject, tables, event, recorded.next if event.ends_trial else event.next_state)
        step.learning = step.learning & recorded.teaches
        subject.controller.learn(step)
        subject.steps, subject.trials = subject.steps + 1, subject.trials + int(event.ends_trial)
        subject.seconds += event.duration
        for slot in range(block.signals.count):
            event.signals[block.columns[slot]] = block.signals.read(subject, slot)
        block.journal.written[0] = 0

    def lead(self, subject: Subject, tables: PhaseTables, event: Event, target: int) -> None:
        """Finish the step anew: with its present outcomes and, if it can lead there, at a state."""
        node = tables.nodes[event.state]
        chosen = node.first[event.action]
        for number in range(node.first[event.action], node.first[event.action + 1]):
            reached = tables.edges[number].target
            if reached == target or (
                reached == event.next_state and tables.edges[chosen].target != target
            ):
                chosen = number
        subject.go_to(tables, event.state)
        subject.arrive(tables, node, chosen)
        event.next_state, event.reward = subject.state, subject.step.reward
        event.outcomes[:] = subject.step.outcomes

    def result(self) -> np.ndarray:
        """Return the actions."""
        return self.block.events.get("action")
