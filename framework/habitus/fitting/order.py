"""Put each subject's steps in order of time, and find its blocks and its missed trials."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from habitus.fitting.columns import LEVELS, file_names
from habitus.fitting.formats import Recorded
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


def _numbered(labels: Iterable[str]) -> dict[str, tuple[int, ...]] | None:
    """Return the numbers that put labels in order, as in `day 2` or `2024-03-01`, if they do."""
    numbers = {label: re.findall(r"\d+", label) for label in set(labels)}
    are_alike = len({re.sub(r"\d+", "0", label) for label in numbers}) == 1
    if are_alike and all(len(own) < 2 or len(own[0]) == 4 for own in numbers.values()):
        return {label: tuple(map(int, own)) for label, own in numbers.items()}
    return None


def _is_contiguous(keys: Iterable[Hashable]) -> bool:
    runs = [key for key, _ in groupby(keys)]
    return len(runs) == len(set(runs))


def _place(step: Recorded) -> tuple[float, float]:
    return step.trial or 0, step.step or 0


def _advances(first: Recorded, second: Recorded) -> bool:
    if second.step is None:
        return (first.trial or 0) <= (second.trial or 0)
    return _place(first) < _place(second)


class _Sorter:
    """Orders the steps of one sheet."""

    def __init__(self, sheet: Sheet, may_restart: bool) -> None:
        self.sheet, self.may_restart = sheet, may_restart
        blank = [""] * len(sheet.lines)
        self.levels = [sheet.columns.get(name, blank) for name in LEVELS]
        self.files = file_names(sheet) or blank
        self.labels = list(zip(*self.levels, strict=True))
        self.moved: list[str] = []  # the subjects whose rows were out of order

    def __call__(self, steps: list[Recorded]) -> list[Recorded]:
        def trials(steps: Iterable[Recorded]) -> list[Hashable]:
            return [(self.labels[step.row], step.trial, step.step) for step in steps]

        places = trials(steps)
        if "trial" not in self.sheet.columns and "step" not in self.sheet.columns:
            ordered = self._by_session(steps)
        elif len(set(places)) < len(places) and not (
            steps[0].step is None and self._is_whole(steps)
        ):
            ordered = self._as_written(steps)
        elif len({_place(step) for step in steps}) == len(set(places)):
            ordered = sorted(steps, key=_place)
        else:
            ordered = self._by_levels(steps)
        if ordered != steps:
            self.moved.append(steps[0].subject)
        return ordered

    def _is_whole(self, steps: list[Recorded]) -> bool:
        """Tell whether each trial's rows stand together."""
        return _is_contiguous((self.files[s.row], self.labels[s.row], s.trial) for s in steps) and (
            _is_contiguous((self.labels[s.row], s.trial) for s in steps)
        )

    def _by_session(self, steps: list[Recorded]) -> list[Recorded]:
        """With no trial numbers, keep the order of the rows within each session."""
        sessions = [self.levels[0][step.row] for step in steps]
        if (numbers := _numbered(sessions)) and _is_contiguous(sessions):
            steps = sorted(steps, key=lambda step: numbers[self.levels[0][step.row]])
        self._check_files(steps)
        return steps

    def _by_levels(self, steps: list[Recorded]) -> list[Recorded]:
        """Order trials that are numbered anew in each block or session."""
        ranks, runs = [], groupby(steps, lambda step: self.labels[step.row])
        is_tidy = all(_advances(*pair) for _, run in runs for pair in pairwise(run))
        is_tidy = is_tidy and _is_contiguous(self.labels[step.row] for step in steps)
        for depth, (name, cells) in enumerate(zip(LEVELS, self.levels, strict=True)):
            own = [self.labels[step.row][: depth + 1] for step in steps]
            if numbers := _numbered(label[-1] for label in own):
                ranks.append({label: numbers[label[-1]] for label in set(own)})
            elif is_tidy and _is_contiguous(own):
                ranks.append({label: (n,) for n, label in enumerate(dict.fromkeys(own))})
            else:
                cause = f"the rows are out of order, and '{cells[steps[0].row]}' is not a number"
                raise self.sheet.fault(steps[0].row, name, f"{cause}; number them in order of time")
        for first, second in pairwise(steps) if is_tidy else ():
            before, after = self.labels[first.row], self.labels[second.row]
            is_alongside = before[0] == after[0] and self.files[first.row] == self.files[second.row]
            if is_alongside and ranks[1][before] > ranks[1][after]:
                raise self.sheet.fault(
                    second.row,
                    "block",
                    f"block {after[1]} stands after block {before[1]}, so which came first? Sort "
                    "the rows by block or, if they are in order of time, rename this column",
                )
        return sorted(
            steps,
            key=lambda s: (
                ranks[0][self.labels[s.row][:1]],
                ranks[1][self.labels[s.row]],
                _place(s),
            ),
        )

    def _as_written(self, steps: list[Recorded]) -> list[Recorded]:
        """Keep the order of trials whose numbers come again, if each time is a fresh start."""
        runs, lowest = self.runs(steps), min(step.trial or 0 for step in steps)
        for before, run in pairwise(runs):
            last, first = before[-1], run[0]
            if (self.files[last.row], self.labels[last.row]) != (
                self.files[first.row],
                self.labels[first.row],
            ):
                continue
            is_fresh = first.trial == lowest != last.trial and run[-1].trial != lowest
            if not (is_fresh and self.may_restart):
                raise self._repeated(steps)
        self._check_files(steps)
        return steps

    def _check_files(self, steps: list[Recorded]) -> None:
        """Refuse a copy of some trials, and files in a folder whose order nothing gives."""
        seen: dict[Hashable, Recorded] = {}
        runs, columns = self.runs(steps), list(self.sheet.columns.values())
        for run in runs if len(runs) > 1 else ():
            content = tuple(tuple(cells[step.row] for step in run) for cells in columns)
            earlier = seen.setdefault(content, run[0])
            is_elsewhere = self.files[earlier.row] != self.files[run[0].row]
            if earlier is not run[0] and (is_elsewhere or "trial" in self.sheet.columns):
                cause = f"these trials are a copy of those at {self.sheet.where(earlier.row)}"
                raise InputError(cause, origin=self.sheet.where(run[0].row))
        for before, run in pairwise(runs):
            names = [self.files[before[0].row], self.files[run[0].row]]
            are_alike = len({re.sub(r"\d+", "0", name) for name in names}) == 1
            is_marked = self.labels[before[-1].row] != self.labels[run[0].row]
            if not (are_alike or is_marked) and self.sheet.path.is_dir():
                raise InputError(
                    f"subject {run[0].subject} is in '{names[0]}' and '{names[1]}', and nothing "
                    "says which came first. List the files in order, or add a column `session`",
                    origin=str(self.sheet.path),
                )

    def _repeated(self, steps: list[Recorded]) -> InputError:
        seen: dict[Hashable, Recorded] = {}
        for place, (step, *others) in groupby(steps, lambda s: (self.labels[s.row], _place(s))):
            again = (
                step if place in seen else others[0] if others and step.step is not None else None
            )
            earlier = seen.setdefault(place, step)
            if again is not None:
                break
        assert again is not None
        return self.sheet.fault(
            again.row,
            "trial",
            f"this repeats {self.sheet.unit} {self.sheet.lines[earlier.row]}. If a new block or "
            "session begins here, say so in a column `block` or `session`",
        )

    def runs(self, steps: list[Recorded]) -> list[list[Recorded]]:
        """Cut steps where the file, the session or the block changes, or the numbers restart."""
        runs = [[steps[0]]]
        for first, second in pairwise(steps):
            is_alongside = self.files[first.row] == self.files[second.row]
            is_alongside &= self.labels[first.row] == self.labels[second.row]
            if not (is_alongside and _advances(first, second)):
                runs.append([])
            runs[-1].append(second)
        return runs


def _stride(runs: Iterable[list[Recorded]]) -> float:
    """Return how far the trial number usually goes up. Some programs count every screen."""
    pairs = (pair for run in runs for pair in pairwise(run))
    rises = Counter((second.trial or 0) - (first.trial or 0) for first, second in pairs)
    del rises[0]
    return next((rise for rise, times in rises.most_common(1) if times > 1), 1)


def _timeline(runs: list[list[Recorded]], stride: float, has_blocks: bool) -> Timeline:
    line, count = Timeline(), 0
    has_trials = len({step.trial for run in runs for step in run}) > 1 or len(runs) > 1
    last: Recorded | None = None
    for block, run in enumerate(runs):
        count *= not block or (run[0].trial or 0) > (runs[block - 1][-1].trial or 0)
        for _, own in groupby(run, lambda step: step.trial if has_trials else step.row):
            trial = list(own)
            if is_missed := not all(step.action for step in trial):
                line.missed += 1
            for step in () if is_missed else trial:
                rise = (step.trial or 0) - (last.trial or 0) if last else 0
                is_next = last is not None and (step.step or 0) - (last.step or 0) <= 1
                line.follows.append(is_next and rise < 1.5 * stride)
                line.steps.append(step)
                line.block.append(block)
                line.count.append(count)
                last = step
            count, last = count + 1, None if is_missed else last
        last = None if has_blocks else last
    return line


def _check_subjects(steps: Sequence[Recorded], sheet: Sheet) -> None:
    rows = {step.subject: step.row for step in reversed(steps)}
    for name, row in rows.items():
        if is_missing(name.rpartition("/")[2]) or is_missing(name) or re.fullmatch("#.*[!?]", name):
            raise sheet.fault(row, "subject", f"'{name}' does not name a subject")
    sheet.check_spellings("subject", rows)


def timelines(steps: list[Recorded], sheet: Sheet, may_restart: bool) -> list[Timeline]:
    """Return a timeline for each subject and phase, in order of first appearance."""
    _check_subjects(steps, sheet)
    parts = defaultdict(list)
    for step in steps:
        parts[step.subject, step.group, step.phase].append(step)
    sorter = _Sorter(sheet, may_restart)
    every = [sorter.runs(sorter(own)) for own in parts.values()]
    stride = _stride(run for runs in every for run in runs)
    # E-Prime's `Block` may well count the trials.
    has_blocks = any(run[0].row != run[-1].row for runs in every for run in runs)
    if stride != 1:
        sheet.remarks.append(f"Trial numbers go up by {stride:g}, which is taken as one trial.")
    if moved := set(sorter.moved):
        sheet.remarks.append(f"Subjects whose rows were put in order of time: {len(moved):,}.")
    lines = [_timeline(runs, stride, has_blocks) for runs in every]
    complete = {line.steps[0].subject for line in lines if line.steps}
    for subject, *_ in parts:
        if subject not in complete:
            raise InputError(f"subject {subject} has no complete trial", origin=str(sheet.path))
    return lines
