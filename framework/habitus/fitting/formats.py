"""Layouts of recorded data. Packages add theirs to the entry-point group `habitus.formats`."""

import math
from collections.abc import Mapping
from importlib.metadata import entry_points
from statistics import median
from typing import Any, ClassVar, NamedTuple

from habitus.reading.sheets import Sheet, is_missing
from habitus.scenario.scenario import Scenario
from habitus.support.errors import InputError, unknown

SUBJECT = ("subjID", "participant")  # other headings of the column `subject`
REWARD = "reward"  # an outcome of this name also stands for a scenario's only one
SLOWEST = 60.0  # seconds: a median latency above this is surely in another unit


class Recorded(NamedTuple):
    """One recorded step. Names are the scenario's, and an empty action marks a missed trial.

    Attributes:
        row: Where it is in the sheet, for messages.
        state: It may be empty if the task has only one.
        next_state: It may be empty if that is where the next step begins.
        outcomes: The amount of each outcome that was delivered.
        step: Its place in the phase or the trial, if the rows may be out of order.
        is_forced: Whether the subject had no choice. The step then teaches, but is not scored.
        teaches: False if the subject was not shown its outcome.
    """

    row: int
    subject: str
    state: str
    action: str
    next_state: str
    outcomes: Mapping[str, float]
    trial: float | None = None
    step: float | None = None
    group: str = ""
    phase: str = ""
    latency: float = math.nan
    is_forced: bool = False
    teaches: bool = True


class DataFormat:
    """Reads one layout of table. Every layout may also have the columns `session` and `block`.

    Attributes:
        columns: Each column that it reads, with the other headings that it may have.
        needed: The columns that must be there.
        may_restart: Whether trial numbers that start again are enough to mark a new block.
        knows_outcomes: Whether its own scenario says what actions pay. If not, a simulation
            borrows outcomes from the subject's nearby trials.
    """

    columns: ClassVar[Mapping[str, tuple[str, ...]]]
    needed: ClassVar[tuple[str, ...]]
    may_restart: ClassVar[bool] = False
    knows_outcomes: ClassVar[bool] = True

    def steps(self, sheet: Sheet) -> list[Recorded]:
        """Return the steps. Raise `sheet.fault(...)` for a cell that is miscoded."""
        raise NotImplementedError

    def scenario(self, steps: list[Recorded]) -> dict[str, Any] | None:
        """Return the `tasks`, `phases` and `measures` that such data come from, if known.

        The steps are each subject's in turn, in order of time, without the missed trials.
        """
        return None

    def blank_steps(self, sheet: Sheet) -> list[Recorded]:
        """Return a missed step for each row, with its subject, its group and its trial.

        If a subject's name is in more than one group, every subject is called `group/subject`.
        """
        rows = range(len(sheet.lines))
        names = [sheet.name(row, "subject") for row in rows]
        groups = sheet.columns.get("group", [""] * len(names))
        if len(set(zip(groups, names, strict=True))) > len(set(names)):
            names = [f"{sheet.name(row, 'group')}/{names[row]}" for row in rows]
        steps, counts = [], dict.fromkeys(names, 0)
        for row, name in enumerate(names):
            counts[name] += 1
            trial = sheet.number(row, "trial") if "trial" in sheet.columns else counts[name]
            steps.append(Recorded(row, name, "", "", "", {}, trial, 0, groups[row]))
        return steps

    def seconds(
        self, sheet: Sheet, column: str, rows: list[int], slowest: float = SLOWEST
    ) -> dict[int, float]:
        """Read those of these rows that have a time, and refuse one in milliseconds."""
        times = {row: sheet.number(row, column) for row in rows if sheet.has(row, column)}
        for row in (row for row, time in times.items() if time < 0):
            raise sheet.fault(row, column, "it is negative")
        if times and (usual := median(times.values())) > slowest:
            remedy = f"--map {column}={sheet.titles[column]}/1000"
            cause = f"times are in seconds, but the median is {usual:g}. For milliseconds: {remedy}"
            raise sheet.fault(next(iter(times)), column, cause)
        return times


class Events(DataFormat):
    """The columns of `events.parquet`. A task with one state needs no column of states."""

    optional = ("architecture", "point", "group", "phase", "trial", "step", "amount", "latency")

    def __init__(self, scenario: Scenario) -> None:
        tasks, self.outcomes = scenario.tasks.values(), list(scenario.outcomes)
        self.actions = {action for task in tasks for action in task.actions}
        places = ("state", "next_state") * (len({s for task in tasks for s in task.states}) > 1)
        more = (*(f"amount:{name}" for name in self.outcomes), *scenario.variables)
        plain = dict.fromkeys(
            ("state", "action", "next_state", "outcome", *self.optional, *more), ()
        )
        vars(self)["needed"] = ("subject", *places, "action", "outcome")
        vars(self)["columns"] = plain | ({} if places else {"action": ("choice",)})
        vars(self)["columns"] |= {"subject": SUBJECT}

    def _delivered(self, sheet: Sheet, row: int) -> dict[str, float]:
        text = sheet.columns["outcome"][row]
        amount = sheet.number(row, "amount") if sheet.has(row, "amount") else None
        if text in self.outcomes:
            return {text: 1.0 if amount is None else amount}
        if is_missing(text):
            if amount:
                raise sheet.fault(row, "outcome", "there is an amount, but no outcome")
            return {}
        names = text.split(" + ")
        for name in names:
            if name not in self.outcomes:
                raise sheet.fault(row, "outcome", unknown("outcome", name, self.outcomes))
            if not sheet.has(row, f"amount:{name}"):
                raise sheet.fault(row, "outcome", f"several outcomes need a column 'amount:{name}'")
        return {name: sheet.number(row, f"amount:{name}") for name in names}

    def steps(self, sheet: Sheet) -> list[Recorded]:
        """Read a step from each row. Subjects of several groups are named `group/subject`."""
        cells = dict.fromkeys(self.columns, [""] * len(sheet.lines)) | sheet.columns
        keys = [key for key in ("architecture", "point", "group") if len(set(cells[key])) > 1]
        steps, rows = [], list(range(len(sheet.lines)))
        is_simulated = "architecture" in sheet.columns  # a model may deliberate for minutes
        latencies = self.seconds(sheet, "latency", rows, math.inf if is_simulated else SLOWEST)
        for row in rows:
            numbers = {n: sheet.number(row, n) for n in ("trial", "step") if sheet.has(row, n)}
            numbers["latency"] = latencies.get(row, math.nan)
            who = "/".join([*(cells[key][row] for key in keys), sheet.name(row, "subject")])
            state, action, to = (cells[key][row] for key in ("state", "action", "next_state"))
            if action not in self.actions and is_missing(action):
                action = ""
            elif "next_state" in self.needed:
                to = sheet.name(row, "next_state")
            step = Recorded(row, who, state, action, to, self._delivered(sheet, row))
            own = {key: cells[key][row] for key in ("group", "phase")}
            steps.append(step._replace(**numbers, **own))  # type: ignore[arg-type]
        return steps


def find_format(name: str) -> DataFormat:
    """Return an installed format."""
    entries = {entry.name: entry for entry in entry_points(group="habitus.formats")}
    if name not in entries:
        raise InputError(unknown("format", name, ["events", *entries]))
    found: DataFormat = entries[name].load()()
    return found
