"""Check recorded steps against a plan's tasks, and number them as the engine does."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from habitus.fitting.formats import Recorded
from habitus.planning.group import Group
from habitus.planning.plan import Plan
from habitus.reading.inputs import MISSING, Sheet
from habitus.support.errors import InputError, unknown

PHASE, STATE, ACTION, EDGE = range(4)


@dataclass(eq=False)
class Session:
    """One subject's steps, without its missed trials.

    Attributes:
        steps: For each, its `PHASE`, `STATE`, `ACTION` and `EDGE`.
        follows: Whether a step comes straight after the one before, in the same phase.
        missed: How many trials were left out.
    """

    subject: str
    group: str
    steps: np.ndarray
    amounts: np.ndarray
    latency: np.ndarray
    trial: np.ndarray
    follows: np.ndarray
    missed: int
    variables: np.ndarray


class _Reader:
    def __init__(self, group: Group, sheet: Sheet) -> None:
        self.sheet, self.group = sheet, group
        self.edges: list[dict[tuple[int, int, int], list[int]]] = []
        for phase in group.phases:
            rows, targets, found = phase.tables.rows, phase.tables.target, defaultdict(list)
            for edge, (row, to) in enumerate(zip(rows.tolist(), targets.tolist(), strict=True)):
                found[*divmod(row, group.true.actions), to].append(edge)
            self.edges.append(found)
        self.known: dict[tuple[object, ...], tuple[int, int, int, int]] = {}

    def phase(self, step: Recorded) -> int:
        return self.group.labels.index(_pick(self.sheet, step, "phase", self.group.labels))

    def number(self, step: Recorded, column: str) -> int:
        kind, text = column.removeprefix("next_"), getattr(step, column)
        names = self.group.true.names[kind]
        if text not in names:
            raise self.sheet.fault(step.row, column, unknown(kind, text, names))
        return names[text]

    def variables(self, step: Recorded) -> list[float]:
        """Return a step's value of each variable. Data must have those that its phase has."""
        if not (names := self.group.true.names["variable"]):
            return []
        phase, states = self.group.phases[self.phase(step)], self.group.true.names["state"]
        own, values = phase.task.plugin.variables if phase.task.plugin else (), []
        for name in names:
            source, value = phase.variables.get(name), step.variables.get(name)
            if value is None and isinstance(source, list) and len(source) == 1:
                value = source[0]
            if value is None and (source is not None or name in own):
                raise self.sheet.fault(
                    step.row, name, "it is missing, but this phase has that variable"
                )
            if isinstance(value, str) and value not in states:
                raise self.sheet.fault(step.row, name, unknown("state", value, states))
            values.append(states[value] if isinstance(value, str) else value)
        return [np.nan if value is None else value for value in values]

    def is_missed(self, step: Recorded) -> bool:
        actions = self.group.true.names["action"]
        return step.action.casefold() in MISSING and step.action not in actions

    def find(self, step: Recorded, ends_trial: bool | None) -> tuple[int, int, int, int]:
        """Return a step's phase, state, action and edge."""
        delivered = frozenset(name for name, amount in step.outcomes.items() if amount)
        key = (step.phase, step.state, step.action, step.next_state, delivered, ends_trial)
        if key not in self.known:
            self.known[key] = self._find(step, delivered, ends_trial)
        return self.known[key]

    def _find(
        self, step: Recorded, delivered: frozenset[str], ends_trial: bool | None
    ) -> tuple[int, int, int, int]:
        phase, fault = self.phase(step), self.sheet.fault
        state, action, to = (self.number(step, key) for key in ("state", "action", "next_state"))
        spec = self.group.phases[phase]
        task, tables, what = spec.task, spec.tables, f"'{step.action}' in '{step.state}'"
        if not tables.available[state, action]:
            raise fault(step.row, "action", f"the task has no {what}")
        edges = self.edges[phase].get((state, action, to))
        if not edges:
            raise fault(step.row, "next_state", f"{what} never leads to '{step.next_state}'")
        pattern = [name in delivered for name in self.group.true.names["outcome"]]
        fitting = [edge for edge in edges if list(tables.amounts[edge] != 0) == pattern]
        may_withhold = spec.extinction or (task.is_dynamic and not fitting)
        if spec.yoked_to or (may_withhold and not delivered):
            fitting = edges
        if not fitting or (spec.extinction and delivered):
            outcomes = " + ".join(delivered) or "nothing"
            raise fault(step.row, "outcome", f"{what} never delivers {outcomes} here")
        fitting = [edge for edge in fitting if tables.ends_trial[edge] == ends_trial] or fitting
        effects = {(tables.ends_trial[edge], tables.learning[edge]) for edge in fitting}
        if len(effects) > 1 and ends_trial is None:
            cause = f"without this column, {what} may or may not end a trial"
            raise fault(step.row, "trial", cause)
        return phase, state, action, fitting[0]

    def session(self, steps: list[Recorded]) -> Session:
        """Order one subject's steps, drop each trial with a missed choice, and check the rest."""
        who = steps[0].subject, self.group.name
        begun = set()
        for trial, (step, *_) in groupby(steps, lambda step: (step.phase, step.trial)):
            if step.step is None and step.trial is not None and trial in begun:
                cause = f"trial {step.trial:g} comes again after another; number them through"
                raise self.sheet.fault(step.row, "trial", cause)
            begun.add(trial)
        steps = sorted(steps, key=lambda s: (self.phase(s), s.trial or 0, s.step or 0))
        for first, second in pairwise(steps):
            place = (first.phase, first.trial, first.step)
            if first.step is not None and place == (second.phase, second.trial, second.step):
                earlier = f"{self.sheet.unit} {self.sheet.lines[first.row]}"
                raise self.sheet.fault(second.row, "trial", f"this repeats {earlier}")
        missed = {
            (s.phase, s.trial if s.trial is not None else s.row) for s in steps if self.is_missed(s)
        }
        has_trials = len({s.trial for s in steps}) > 1
        steps = [s for s in steps if not self.is_missed(s)]
        steps = [s for s in steps if not (has_trials and (s.phase, s.trial) in missed)]
        if not steps:
            raise InputError(f"subject {who[0]} has no complete trial", origin=str(self.sheet.path))
        follows, ends = [False], []
        for first, second in pairwise(steps):
            gaps = (second.trial or 0) - (first.trial or 0), (second.step or 0) - (first.step or 0)
            is_next = has_trials or not missed or second.row == first.row + 1
            follows.append(first.phase == second.phase and max(gaps) <= 1 and is_next)
            ends.append(None if first.trial is None else first.trial != second.trial)
        numbers = [self.find(step, end) for step, end in zip(steps, [*ends, True], strict=True)]
        for position in np.flatnonzero(follows).tolist():
            before, step = steps[position - 1], steps[position]
            if before.next_state != step.state and not ends[position - 1]:
                cause = f"it is '{step.state}', but the step before led to '{before.next_state}'"
                raise self.sheet.fault(step.row, "state", cause)
        outcomes = self.group.true.names["outcome"]
        amounts = np.array([[step.outcomes.get(name, 0.0) for name in outcomes] for step in steps])
        latency, trial = np.array([(step.latency, step.trial) for step in steps], float).T.copy()
        return Session(
            *who,
            np.array(numbers),
            amounts,
            latency,
            trial,
            np.array(follows),
            len(missed),
            np.array([self.variables(step) for step in steps]),
        )


def _pick(sheet: Sheet, step: Recorded, column: str, known: list[str]) -> str:
    name: str = getattr(step, column)
    if not name and len(known) == 1:
        return known[0]
    if name not in known:
        cause = unknown(column, name, known) if name else f"say which {column}: {', '.join(known)}"
        raise sheet.fault(step.row, column, cause)
    return name


def _check_subjects(steps: list[Recorded], sheet: Sheet) -> None:
    """Refuse a subject with no name, and two whose names differ in their spelling alone."""
    spelled: dict[str, str] = {}
    for name, step in {step.subject: step for step in reversed(steps)}.items():
        own = name.rpartition("/")[2]
        if own.casefold() in MISSING or name.casefold() in MISSING or re.fullmatch("#.*[!?]", name):
            raise sheet.fault(step.row, "subject", f"'{name}' does not name a subject")
        plain = re.sub(r"(^|/)0*(\d+?)([.,]0+)?$", r"\1\2", name.casefold())
        if spelled.setdefault(plain, name) != name:
            cause = f"are '{spelled[plain]}' and '{name}' one subject? Spell them alike or apart"
            raise sheet.fault(step.row, "subject", cause)


def sessions(steps: list[Recorded], sheet: Sheet, plan: Plan) -> list[Session]:
    """Return each subject's session, in order of first appearance."""
    _check_subjects(steps, sheet)
    subjects = defaultdict(list)
    for step in steps:
        subjects[step.subject, _pick(sheet, step, "group", list(plan.groups))].append(step)
    readers = {name: _Reader(group, sheet) for name, group in plan.groups.items()}
    return [readers[group].session(own) for (_, group), own in subjects.items()]
