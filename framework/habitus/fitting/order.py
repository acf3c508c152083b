"""Find each subject's blocks, missed trials and gaps."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from habitus.fitting.columns import LEVELS, WHERE
from habitus.fitting.formats import Recorded
from habitus.fitting.sorting import Sorter
from habitus.reading.sheets import Sheet, is_missing
from habitus.support.errors import InputError


@dataclass(eq=False)
class Timeline:
    """One subject's steps in one phase, without its missed trials. Each list has one for each.

    Attributes:
        follows: Whether a step comes straight after the one before.
        block: How many blocks or sessions had ended before it.
        count: How many trials had ended before it, missed or not, since their numbers began.
    """

    steps: list[Recorded] = field(default_factory=list)
    follows: list[bool] = field(default_factory=list)
    block: list[int] = field(default_factory=list)
    count: list[int] = field(default_factory=list)
    missed: int = 0


def _stride(runs: Iterable[list[Recorded]]) -> float:
    """Return how far the trial number usually goes up. Some programs count every screen."""
    pairs = (pair for run in runs for pair in pairwise(run))
    rises = Counter((second.trial or 0) - (first.trial or 0) for first, second in pairs)
    del rises[0]
    return next((rise for rise, times in rises.most_common(1) if times > 1), 1)


def _timeline(runs: list[list[Recorded]], stride: float, has_blocks: bool) -> Timeline:
    line, count = Timeline(), 0
    has_trials = len({step.trial for run in runs for step in run}) > 1 or len(runs) > 1
    before: Recorded | None = None  # the last step, even of a missed trial
    for block, run in enumerate(runs):
        if before is None or (run[0].trial or 0) <= (before.trial or 0):
            before, count = None, 0
        for _, own in groupby(run, lambda step: step.trial if has_trials else step.row):
            trial = list(own)
            rise = (trial[0].trial or 0) - (before.trial or 0) if before else 0
            count += max(1, round(rise / stride)) if before else 0
            is_next = rise < 1.5 * stride and not (has_blocks and trial[0] is run[0])
            if not all(step.action for step in trial):
                line.missed, before = line.missed + 1, trial[-1]
                continue
            for step in trial:
                last = before if line.steps and line.steps[-1] is before else None
                is_step_on = last is not None and (step.step or 0) - (last.step or 0) <= 1
                line.follows.append(is_step_on and (is_next or step is not trial[0]))
                line.steps.append(before := step)
                line.block.append(block)
                line.count.append(count)
    return line


def _check_subjects(steps: Sequence[Recorded], sheet: Sheet) -> None:
    rows = {step.subject: step.row for step in reversed(steps)}
    for name, row in rows.items():
        if is_missing(name.rpartition("/")[2]) or is_missing(name) or re.fullmatch("#.*[!?]", name):
            raise sheet.fault(row, "subject", f"'{name}' does not name a subject")
    sheet.check_spellings("subject", rows)


def _in_blocks(steps: list[Recorded], sheet: Sheet) -> list[Recorded]:
    """Skip rows that have neither a choice nor a block, and refuse a choice that lacks one."""
    for name in LEVELS:
        if not all(map(is_missing, set(sheet.columns.get(name, ())))):
            outside = {row for row, cell in enumerate(sheet.columns[name]) if is_missing(cell)}
            for step in (step for step in steps if step.action and step.row in outside):
                raise sheet.fault(step.row, name, f"the cell is empty. {WHERE}")
            if outside := outside & {step.row for step in steps}:
                sheet.remarks.append(f"Rows skipped for no choice and no {name}: {len(outside):,}.")
                steps = [step for step in steps if step.row not in outside]
    return steps


def timelines(steps: list[Recorded], sheet: Sheet, may_restart: bool) -> list[Timeline]:
    """Return a timeline for each subject and phase, in order of first appearance."""
    _check_subjects(steps, sheet)
    parts = defaultdict(list)
    for step in _in_blocks(steps, sheet):
        parts[step.subject, step.group, step.phase].append(step)
    sorter = Sorter(sheet, may_restart)
    ordered = [sorter(own) for own in parts.values()]
    every = list(map(sorter.runs, ordered))
    stride = _stride(run for runs in every for run in runs)
    # E-Prime's `Block` may well count the trials.
    has_blocks = any(run[0].row != run[-1].row for runs in every for run in runs)
    if stride != 1:
        sheet.remarks.append(f"Trial numbers go up by {stride:g}, which is taken as one trial.")
    if moved := {a[0].subject for a, b in zip(ordered, parts.values(), strict=True) if a != b}:
        sheet.remarks.append(f"Subjects whose rows were put in order of time: {len(moved):,}.")
    lines = [_timeline(runs, stride, has_blocks) for runs in every]
    complete = {line.steps[0].subject for line in lines if line.steps}
    for subject, *_ in parts:
        if subject not in complete:
            raise InputError(f"subject {subject} has no complete trial", origin=str(sheet.path))
    return lines
