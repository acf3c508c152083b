"""Check recorded steps against a plan's tasks, and number them as the engine does."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from habitus.contract.messages import DEADLINE, GOAL
from habitus.fitting.formats import REWARD, Recorded
from habitus.fitting.order import Timeline
from habitus.planning.group import Group
from habitus.planning.plan import Plan
from habitus.reading.sheets import Sheet
from habitus.support.errors import unknown

UNGROUPED = "all"  # the name of the group of a scenario that declares none


@dataclass(eq=False)
class History:
    """One subject's steps, without its missed trials. Each array has an entry for each step.

    Attributes:
        group: Its group in the scenario.
        label: Its group in the data.
        rows: Where the steps are in the sheet.
        is_led: Whether the data say where the action led, and not just what came next.
        follows: Whether a step comes straight after the one before, in the same block.
        block: How many blocks, sessions or phases had ended.
        count: How many trials had ended, missed or not, since their numbers began.
        resets: Whether the subject starts afresh.
        condition: Steps with the same number have the same parameters. The first has 0.
    """

    subject: str
    group: str
    label: str
    rows: np.ndarray
    phase: np.ndarray
    state: np.ndarray
    action: np.ndarray
    edge: np.ndarray
    amounts: np.ndarray
    latency: np.ndarray
    trial: np.ndarray
    variables: np.ndarray
    is_forced: np.ndarray
    teaches: np.ndarray
    is_led: np.ndarray
    follows: np.ndarray
    block: np.ndarray
    count: np.ndarray
    resets: np.ndarray
    is_held_out: np.ndarray
    condition: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_latency(self) -> np.ndarray:
        """Whether each step has a latency that could be scored."""
        return np.asarray(~np.isnan(self.latency) & ~self.is_forced)


class _Reader:
    """Numbers the steps of one group. With `any_outcome`, its task does not say what pays."""

    def __init__(self, group: Group, sheet: Sheet, any_outcome: bool) -> None:
        self.sheet, self.group, self.any_outcome = sheet, group, any_outcome
        self.names = group.true.names
        self.known: dict[tuple[object, ...], tuple[int, int, int, int]] = {}

    def phase(self, step: Recorded) -> int:
        return self.group.labels.index(_pick(self.sheet, step, "phase", self.group.labels))

    def number(self, step: Recorded, column: str, text: str) -> int:
        names = self.names[kind := column.removeprefix("next_")]
        if len(names) == 1 and text == {"state": "", "outcome": REWARD}.get(kind):
            return 0
        if text not in names:
            cause = unknown(kind, text, names) if text else f"say which {kind}: {', '.join(names)}"
            raise self.sheet.fault(step.row, column, cause[:300])
        return names[text]

    def variables(self, step: Recorded, phase: int) -> list[float]:
        """Return a step's value of each variable. Data must have those that its phase has."""
        sheet, spec, values = self.sheet, self.group.phases[phase], []
        own = spec.task.plugin.variables if spec.task.plugin else ()
        for name in self.names["variable"]:
            source = spec.variables.get(name)
            if sheet.has(step.row, name) and name == GOAL:
                values.append(float(self.number(step, "state", sheet.columns[name][step.row])))
            elif sheet.has(step.row, name):
                values.append(sheet.number(step.row, name))
            elif name == DEADLINE and name in sheet.columns:
                values.append(math.nan)
            elif isinstance(source, list) and len(source) == 1:
                values.append(source[0])
            elif source is None and name not in own:
                values.append(math.nan)
            else:
                raise sheet.fault(step.row, name, "it is missing, but this phase has that variable")
        return values

    def find(
        self, step: Recorded, after: Recorded | None, follows: bool, ends_trial: bool | None
    ) -> tuple[int, int, int, int]:
        """Return a step's phase, state, action and edge."""
        delivered = frozenset(name for name, amount in step.outcomes.items() if amount)
        to = step.next_state or (after.state if after else "")
        is_sure = bool(step.next_state) or (follows and bool(to))
        key = (step.phase, step.state, step.action, to, is_sure, delivered, ends_trial)
        if key not in self.known:
            self.known[key] = self._find(step, to, is_sure, delivered, ends_trial)
        return self.known[key]

    def _find(
        self, step: Recorded, to: str, is_sure: bool, delivered: frozenset[str], ends: bool | None
    ) -> tuple[int, int, int, int]:
        phase, fault = self.phase(step), self.sheet.fault
        state, action = (self.number(step, key, getattr(step, key)) for key in ("state", "action"))
        spec, row = self.group.phases[phase], state * self.group.true.actions + action
        task, tables = spec.task, spec.tables
        what = f"'{step.action}' in '{self.group.labels_of['state'][state]}'"
        if not tables.available[state, action]:
            raise fault(step.row, "action", f"the task has no {what}")
        target = self.number(step, "next_state", to) if is_sure else self.names["state"].get(to)
        possible = list(range(tables.first[row], tables.first[row + 1]))
        edges = [edge for edge in possible if tables.target[edge] == target]
        if is_sure and not edges:
            raise fault(step.row, "next_state", f"{what} never leads to '{to}'")
        edges, paid = edges or possible, {self.number(step, "outcome", n) for n in delivered}
        fitting = [edge for edge in edges if set(np.flatnonzero(tables.amounts[edge])) == paid]
        may_withhold = spec.extinction or (task.is_dynamic and not fitting)
        if spec.yoked_to or (may_withhold and not delivered) or (self.any_outcome and not fitting):
            fitting = edges
        if not fitting or (spec.extinction and delivered):
            outcomes = " + ".join(delivered) or "nothing"
            raise fault(step.row, "outcome", f"{what} never delivers {outcomes} here")
        fitting = [edge for edge in fitting if tables.ends_trial[edge] == ends] or fitting
        effects = {(tables.ends_trial[edge], tables.learning[edge]) for edge in fitting}
        if len(effects) > 1 and ends is None:
            cause = f"without this column, {what} may or may not end a trial"
            raise fault(step.row, "trial", cause)
        return phase, state, action, fitting[0]

    def numbers(self, line: Timeline) -> list[tuple[int, int, int, int]]:
        """Find each step of a timeline, and check that it begins where the last one led."""
        found = []
        nexts = zip([*line.steps[1:], None], [*line.follows[1:], False], strict=True)
        for step, (after, follows) in zip(line.steps, nexts, strict=True):
            ends = None if step.trial is None else not (after and after.trial == step.trial)
            if follows and after and not ends and step.next_state not in ("", after.state):
                cause = f"it is '{after.state}', but the step before led to '{step.next_state}'"
                self.find(step, after, follows, ends)
                raise self.sheet.fault(after.row, "state", cause)
            found.append(self.find(step, after, follows, True if after is None else ends))
        return found

    def history(self, lines: list[Timeline]) -> History:
        """Join one subject's phases."""
        lines = sorted(lines, key=lambda line: self.phase(line.steps[0]))
        steps = [step for line in lines for step in line.steps]
        phase, state, action, edge = np.concatenate([self.numbers(line) for line in lines]).T.copy()
        amounts = np.zeros((len(steps), self.group.true.outcomes))
        for position, step in enumerate(steps):
            for name, amount in step.outcomes.items():
                amounts[position, self.number(step, "outcome", name)] = amount
        blocks = np.concatenate([np.diff(line.block, prepend=-1) > 0 for line in lines])
        own = zip(steps, phase.tolist(), strict=True) if self.names["variable"] else ()
        return History(
            subject=steps[0].subject,
            group=self.group.name,
            label=steps[0].group or self.group.name,
            rows=np.array([step.row for step in steps]),
            phase=phase,
            state=state,
            action=action,
            edge=edge,
            amounts=amounts,
            latency=np.array([step.latency for step in steps]),
            trial=np.array([step.trial for step in steps], float),
            variables=np.reshape([self.variables(*pair) for pair in own], (len(steps), -1)),
            is_forced=np.array([step.is_forced for step in steps], bool),
            teaches=np.array([step.teaches for step in steps], bool),
            is_led=np.array([bool(step.next_state) for step in steps]),
            follows=np.concatenate([line.follows for line in lines]),
            block=np.cumsum(blocks) - 1,
            count=np.concatenate([line.count for line in lines]),
            resets=np.zeros(len(steps), bool),
            is_held_out=np.zeros(len(steps), bool),
            condition=np.zeros(len(steps), np.int64),
        )


def _pick(sheet: Sheet, step: Recorded, column: str, known: list[str]) -> str:
    name: str = getattr(step, column)
    if len(known) == 1 and (not name or (column, known[0]) == ("group", UNGROUPED)):
        return known[0]
    if name not in known:
        cause = unknown(column, name, known) if name else f"say which {column}: {', '.join(known)}"
        raise sheet.fault(step.row, column, cause)
    return name


def histories(lines: list[Timeline], sheet: Sheet, plan: Plan, any_outcome: bool) -> list[History]:
    """Return each subject's history, in order of first appearance."""
    subjects = defaultdict(list)
    for line in lines:
        for step in line.steps[:1]:
            subjects[step.subject, _pick(sheet, step, "group", list(plan.groups))].append(line)
    labels = {step.group: step.row for line in lines[::-1] for step in line.steps[:1] if step.group}
    if list(plan.groups) == [UNGROUPED]:
        sheet.check_spellings("group", labels)
    readers = {name: _Reader(group, sheet, any_outcome) for name, group in plan.groups.items()}
    return [readers[group].history(own) for (_, group), own in subjects.items()]
