"""Put one subject's rows in order of time, or say why that cannot be told."""

import re
from collections.abc import Callable, Hashable, Iterable
from itertools import groupby, pairwise

from habitus.fitting.columns import LEVELS
from habitus.fitting.formats import Recorded
from habitus.reading.sheets import Sheet
from habitus.support.errors import InputError

SESSION, BLOCK = range(2)
LATE_START = 2  # how many trials a block may lack at its start, and still be seen to start anew
Steps = list[Recorded]


def _numbered(labels: Iterable[str]) -> dict[str, tuple[float, ...]] | None:
    """Return the numbers that put labels in order, as in `day 2` or `2024-03-01`, if they do."""
    numbers = {label: re.findall(r"\d+", label) for label in set(labels)}
    if all(re.fullmatch(r"-?\d+(\.\d+)?", label) for label in numbers):
        return {label: (float(label),) for label in numbers}
    if len({re.sub(r"\d+", "0", label) for label in numbers}) > 1:
        return None
    places = [set(own) for own in zip(*numbers.values(), strict=True)]
    varying = [place for place, own in enumerate(places) if len(own) > 1]
    leading = places[: varying[0] + 1] if len(varying) > 1 else None
    if leading and not any(re.fullmatch(r"(19|20)\d\d", min(own)) for own in leading):
        return None  # as in a date that begins with its day or its month
    return {label: tuple(map(float, own)) for label, own in numbers.items()}


def _is_contiguous(keys: Iterable[Hashable]) -> bool:
    runs = [key for key, _ in groupby(keys)]
    return len(runs) == len(set(runs))


def _place(step: Recorded) -> tuple[float, float]:
    return step.trial or 0, step.step or 0


def _advances(first: Recorded, second: Recorded) -> bool:
    if second.step is None:
        return (first.trial or 0) <= (second.trial or 0)
    return _place(first) < _place(second)


class Sorter:
    """Orders the steps of a sheet. With `may_restart`, trial numbers alone can begin a block."""

    def __init__(self, sheet: Sheet, may_restart: bool) -> None:
        self.sheet, self.may_restart = sheet, may_restart
        self.is_numbered = bool(sheet.columns.keys() & {"trial", "step"})
        levels = (sheet.columns.get(name, [""] * len(sheet.lines)) for name in LEVELS)
        self._labels = list(zip(*levels, strict=True))

    def labels(self, step: Recorded) -> tuple[str, ...]:
        """Return a step's session and block."""
        return self._labels[step.row]

    def file(self, step: Recorded) -> Sheet:
        """Return the table that a step is from."""
        return self.sheet.files[step.row] if self.sheet.files else self.sheet

    def runs(self, steps: Steps) -> list[Steps]:
        """Cut steps where the file, the session or the block changes, or the numbers restart."""
        runs = [[steps[0]]]
        for first, second in pairwise(steps):
            if not (self._is_alongside(first, second) and _advances(first, second)):
                runs.append([])
            runs[-1].append(second)
        return runs

    def _is_alongside(self, first: Recorded, second: Recorded) -> bool:
        return self.file(first) is self.file(second) and self.labels(first) == self.labels(second)

    def _ranks(self, steps: Steps, level: int) -> Callable[[Recorded], tuple[float, ...]] | None:
        """Return what orders steps by a level, if its labels are numbers."""
        numbers = _numbered(self.labels(step)[level] for step in steps)
        return (lambda step: numbers[self.labels(step)[level]]) if numbers else None

    def __call__(self, steps: Steps) -> Steps:
        """Return one subject's steps in one phase, in order."""
        runs = self.runs(steps)
        if len(runs) == 1:
            return steps
        trials = [(self.labels(s), _place(s)) for run in runs for s in _one_each(run)]
        is_through = self.is_numbered and len({place for _, place in trials}) == len(trials)
        if is_through:
            steps = sorted(steps, key=_place)
        elif self.is_numbered and len(set(trials)) < len(trials):
            self._check_restarts(runs)
        elif self.is_numbered and len({self.labels(run[0]) for run in runs}) < len(runs):
            steps = self._by_numbers(steps)
        self._check_copies(runs)
        by_session = self._ranks(steps, SESSION)
        if not (by_session and _is_contiguous(map(by_session, steps))):
            return steps if is_through else self._within(steps)
        sessions = groupby(sorted(steps, key=by_session), by_session)
        return [s for _, own in sessions for s in (own if is_through else self._within(list(own)))]

    def _by_numbers(self, steps: Steps) -> Steps:
        """Sort rows that are out of order, whose trials are numbered anew in each block."""
        ranks = [self._ranks(steps, level) for level in (SESSION, BLOCK)]
        for name, label, rank in zip(LEVELS, self.labels(steps[0]), ranks, strict=True):
            if rank is None:
                cause = f"the rows are out of order, and '{label}' is not a number"
                raise self.sheet.fault(steps[0].row, name, f"{cause}; number them in order of time")
        return sorted(steps, key=lambda s: (*(rank(s) for rank in ranks if rank), _place(s)))

    def _within(self, steps: Steps) -> Steps:
        """Settle the order of files and blocks, where no session's number does."""
        files = {id(file): file for file in map(self.file, steps)}
        names = _numbered(str(file.path) for file in files.values())
        is_listed = all(file.is_listed for file in files.values())
        ordered, by_block = self._ranks(steps, BLOCK), None
        if ordered and len({self.labels(step)[SESSION] for step in steps}) == 1:
            blocks = ((id(self.file(step)), ordered(step)) for step in steps)
            found = [block for (_, block), _ in groupby(blocks)]
            by_block = ordered if len(set(found)) == len(found) else None
        if by_block and len(files) > 1 and not (is_listed or names):
            return sorted(steps, key=by_block)
        for first, second in pairwise(steps):
            if by_block and by_block(first) > by_block(second):
                earlier, later = self.labels(first)[BLOCK], self.labels(second)[BLOCK]
                raise self.sheet.fault(
                    second.row,
                    "block",
                    f"block {later} stands after block {earlier}, so which came first? Sort "
                    "the rows by block or, if they are in order of time, rename this column",
                )
            if not by_block and self.file(first) is not self.file(second):
                paths = [str(self.file(step).path) for step in (first, second)]
                # A shell's `*` lists day10 before day2.
                is_doubtful = paths[0] < paths[1] and names and names[paths[0]] > names[paths[1]]
                if is_doubtful or not (is_listed or names):
                    raise InputError(
                        f"subject {first.subject} is in {paths[0]} and {paths[1]}, and nothing "
                        "says which came first. Number the sessions in a column `session`, or "
                        + ("give their folder" if is_doubtful else "list the files in order")
                    )
        return steps

    def _check_restarts(self, runs: list[Steps]) -> None:
        """Refuse trial numbers that come again, unless each time is a fresh start."""
        lowest = min(run[0].trial or 0 for run in runs)
        for before, run in pairwise(runs):
            last, first, end = (step.trial or 0 for step in (before[-1], run[0], run[-1]))
            is_fresh = self.may_restart and first < min(last, end) and first <= lowest + LATE_START
            if self._is_alongside(before[-1], run[0]) and not is_fresh:
                raise self._repeated(runs)

    def _repeated(self, runs: list[Steps]) -> InputError:
        seen: dict[Hashable, Recorded] = {}
        pairs = (
            (seen.setdefault((self.labels(step), _place(step)), step), step)
            for run in runs
            for step in _one_each(run)
        )
        earlier, again = next(pair for pair in pairs if pair[0] is not pair[1])
        return self.sheet.fault(
            again.row,
            "trial",
            f"this repeats {self.file(earlier).unit} {self.sheet.lines[earlier.row]}. If a new "
            "block or session begins here, say so in a column `block` or `session`",
        )

    def _check_copies(self, runs: list[Steps]) -> None:
        """Refuse rows that are in every way those at the end of an earlier stretch."""
        columns = list(self.sheet.columns.values())
        seen: dict[Hashable, list[Steps]] = {}

        def cells(steps: Steps) -> list[tuple[str, ...]]:
            return [tuple(column[step.row] for column in columns) for step in steps]

        for run in runs:
            earlier = seen.setdefault(cells(run[-1:])[0], [])
            for other in (own[-len(run) :] for own in earlier):
                is_apart = self.is_numbered or self.file(other[0]) is not self.file(run[0])
                if is_apart and cells(other) == cells(run):
                    cause = f"these trials are a copy of those at {self.sheet.where(other[0].row)}"
                    raise InputError(cause, origin=self.sheet.where(run[0].row))
            earlier.append(run)


def _one_each(run: Steps) -> list[Recorded]:
    """Return the first step at each place. Steps that are not numbered share their trial's."""
    return [next(own) for _, own in groupby(run, _place)]
