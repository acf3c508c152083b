"""From files to each subject's history, the scenario that it comes from, and a summary."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from habitus.fitting.agreement import check_chances
from habitus.fitting.columns import LEVELS, WHERE, file_names, read_data
from habitus.fitting.data import History, histories
from habitus.fitting.formats import DataFormat, Events, find_format
from habitus.fitting.order import Timeline, timelines
from habitus.planning.resolve import plan_of
from habitus.reading.datasets import Data
from habitus.reading.sheets import NoColumnError, Sheet, heading, plain_number
from habitus.scenario.draft import Draft
from habitus.scenario.scenario import Scenario, ScenarioLike, prepare
from habitus.support.errors import InputError, first_few, notes, printable
from habitus.support.limits import in_bulk


@dataclass(eq=False)
class Dataset:
    """Recorded choices, ready to be fitted.

    Attributes:
        borrows: Whether the scenario's task does not say what actions pay.
    """

    scenario: Scenario
    histories: list[History]
    sheet: Sheet
    borrows: bool
    missed: int
    told: list[str] = field(default_factory=list)

    @property
    def resets(self) -> bool:
        """Whether any subject starts afresh within a phase."""
        return any(history.resets.any() for history in self.histories)

    def tell(self, *lines: str) -> None:
        """Tell the user about the data, and keep the words for the report."""
        self.told += lines
        notes.info("\n".join(map(printable, lines)))

    def column(self, title: str) -> str | None:
        """Read a column into the sheet, and return its name there: None for made-up blocks.

        Without a column `session`, each file is one.
        """
        sheet, name = self.sheet, heading(title)
        if found := next((each for each in sheet.columns if heading(each) == name), None):
            return found
        if name == "block" and any(each.block[-1] for each in self.histories):
            return None
        is_files = name == "session" and sheet.files
        sheet.columns[title] = file_names(sheet) if is_files else sheet.cells_under(title)
        return title

    def labels(self, title: str) -> list[np.ndarray]:
        """Return each step's cell in a column, by subject. Blocks may be numbered from 1."""
        if (column := self.column(title)) is None:
            return [(each.block + 1).astype(str) for each in self.histories]
        known = np.array(list(map(plain_number, self.sheet.columns[column])), object)
        return [known[each.rows] for each in self.histories]

    def reset_by(self, title: str) -> None:
        """Start each subject afresh where a column changes. A new session has a new block too."""
        for history, labels in zip(self.histories, self.labels(title), strict=True):
            for row in history.rows[labels == ""][:1]:
                raise self.sheet.fault(row, title, "the cell is empty")
            labels = history.block if heading(title) == "block" else labels
            history.resets[1:] = labels[1:] != labels[:-1]
        if not (count := sum(each.resets.sum() for each in self.histories)):
            raise InputError(f"'{title}' never changes within a subject", origin="--reset")
        self.sheet.remarks.append(f"Subjects start afresh with each new {title}: {count:,} times.")

    def summary(self) -> list[str]:
        """Say what was read, and what was skipped and why."""
        sheet, every = self.sheet, self.histories
        trials = [len(set(zip(each.block, each.count, strict=True))) for each in every]
        unit = "steps" if sum(trials) == sum(map(len, every)) and self._are_steps() else "trials"
        each = f"{min(trials):,}" + f" to {max(trials):,}" * (min(trials) < max(trials))
        files = len({id(file) for file in sheet.files})
        lines = [
            f"Read {sheet.path}{f' ({files} tables)' if files else ''}. Subjects: {len(every):,}. "
            f"Complete {unit}: {sum(trials):,}, or {each} for each subject."
        ]
        if len(groups := dict.fromkeys(history.label for history in every)) > 1:
            sizes = (f"{name} ({sum(h.label == name for h in every)})" for name in groups)
            lines.append(f"Groups: {', '.join(sizes)}.")
        if self.missed:
            lines.append(f"Missed trials, neither scored nor learned from: {self.missed:,}.")
            lines[-1] += f" {WHERE}." * (self.missed > sum(trials) / 2)
        if forced := sum(history.is_forced.sum() for history in every):
            lines.append(f"Forced choices, learned from but not scored: {forced:,}.")
        breaks = sum(((np.diff(h.block) > 0) & (np.diff(h.phase) == 0)).sum() for h in every)
        if breaks and not self.resets:
            lines.append(
                f"New blocks or sessions: {breaks:,}. Learning carries on across them; "
                "--reset block starts each afresh."
            )
        used = set(map(heading, sheet.columns))
        if unused := [title for title in sheet.others if heading(title) not in used]:
            sheet.remarks.append(f"Columns not used: {first_few(unused, 20)}.")
        return lines + sheet.remarks

    def _are_steps(self) -> bool:
        return all(np.isnan(each.trial).all() or not np.ptp(each.trial) for each in self.histories)

    def columns(self) -> list[dict[str, np.ndarray]]:
        """Return, by subject, the columns that say where in the data each step is."""
        names = [name for name in LEVELS if name in self.sheet.columns]
        found = zip(self.histories, *map(self.labels, names), strict=True)
        return [dict(zip(names, own, strict=True)) | {"trial": h.trial} for h, *own in found]


def _design(given: Draft | Scenario, architectures: Any, changes: dict[str, Any]) -> Scenario:
    if isinstance(architectures, Mapping):
        return Scenario(given, architectures=architectures, claims=[]).changed(**changes)
    if not architectures and isinstance(given, Draft) and "architectures" not in given.data:
        raise InputError("say which architectures to fit, as in --architectures model_free")
    return prepare(given, architectures=architectures, **changes)


def _own_scenario(layout: DataFormat, lines: list[Timeline], given: Draft) -> Draft:
    """Return the format's scenario, under whatever keys the user gives."""
    made = layout.scenario([step for line in lines for step in line.steps]) or {}
    return replace(given, data={**made, **given.data})


def load(
    data: Data,
    format: str | None,
    columns: Mapping[str, str],
    scenario: ScenarioLike | None,
    architectures: Sequence[str] | Mapping[str, Any] | None = None,
    where: Mapping[str, Any] | None = None,
    **changes: Any,
) -> Dataset:
    """Read and check data. The arguments are those of `habitus.fit`."""
    given = scenario if isinstance(scenario, Scenario) else Draft.of(scenario or {})
    has_task = isinstance(given, Scenario) or "tasks" in given.data
    format = format or ("events" if has_task else "trials")
    if format == "events" and not has_task:
        raise InputError("give the `scenario` that the data come from, or their `format`")
    design = _design(given, architectures, changes) if has_task else None
    layout = Events(design) if design and format == "events" else find_format(format)
    with in_bulk():
        sheet = read_data(data, layout, columns, where or {})
        lines = timelines(layout.steps(sheet), sheet, layout.may_restart)
        if design is None:
            assert isinstance(given, Draft)
            design = _design(_own_scenario(layout, lines, given), architectures, changes)
        for name in design.variables:
            with contextlib.suppress(NoColumnError):  # a step that needs it will say so
                sheet.columns[name] = sheet.columns.get(name) or sheet.cells_under(name)
        plan, borrows = plan_of(design), not (has_task or layout.knows_outcomes)
        found = histories(lines, sheet, plan, borrows)
    check_chances(found, plan, str(sheet.path), of_outcomes=not borrows)
    return Dataset(design, found, sheet, borrows, sum(line.missed for line in lines))
