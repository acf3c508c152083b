"""Lead subjects through recorded steps. `Follower`'s methods run both as they are and compiled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from habitus.compiling import (
    CompiledCodeError,
    NotCompilableError,
    Pool,
    Row,
    Shared,
    Table,
    rarely,
)
from habitus.contract.messages import Phase
from habitus.engine.block import Block
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Loop, Mode
from habitus.engine.population import TRIAL_STEPS
from habitus.fitting.data import History
from habitus.fitting.model import Free
from habitus.planning.plan import Plan
from habitus.planning.points import Points
from habitus.support.errors import InputError, RunError, dotted, users_line

COLUMNS = (
    "phase state action edge amounts latency variables is_forced teaches resets is_held_out "
    "condition"
)


def _is_spare(history: History) -> np.ndarray:
    stretches = np.split(history.is_held_out, np.flatnonzero(history.resets))
    return np.concatenate([np.logical_and.accumulate(each[::-1])[::-1] for each in stretches])


def step_columns(histories: Sequence[History]) -> dict[str, np.ndarray]:
    """Put histories end to end. A step `begins` a phase or a fresh start, or else follows on.

    A step `is_spare` in training if it and all the others before the next fresh start are held out.
    """
    columns = {n: np.concatenate([getattr(h, n) for h in histories]) for n in COLUMNS.split()}
    begins = np.concatenate([np.diff(each.phase, prepend=-1) > 0 for each in histories])
    is_spare = np.concatenate([_is_spare(each) for each in histories])
    return columns | {"begins": begins | columns["resets"], "is_spare": is_spare}


@dataclass(eq=False)
class Conditions(Shared):
    """Free parameters that change within a subject.

    Attributes:
        values: By subject, condition and free parameter.
        places: Each row has a phase, a slot and a stage of the settings, and its free parameter.
    """

    values: np.ndarray
    places: np.ndarray

    @rarely
    def change(self, block: Block, row: int, old: int, new: int) -> None:
        """Give a subject the values in which a new condition differs from the old one."""
        subject, settings = block.subjects[row], block.settings
        for place in self.places:
            value = self.values[row, new, place[3]]
            if value != self.values[row, old, place[3]]:
                settings.values[row, place[0], place[1], place[2]] = value
                if place[0] == subject.phase and place[2] == 0:
                    settings.slots.write(subject, place[1], value)
        settings.restage(subject, row)


@dataclass(eq=False)
class Follower(Shared):
    """A block of subjects, and the steps that they are led through.

    Attributes:
        afresh: Each phase, as it is told to a subject that has just been reset.
        conditions: None if no parameter changes with them.
    """

    block: Block
    afresh: Pool[Phase]
    conditions: Conditions | None
    steps: Table

    @rarely
    def begin(self, row: int, recorded: Row) -> None:
        """Take a subject into the phase of a step, and reset it if the step says so."""
        block, subject = self.block, self.block.subjects[row]
        while not subject.entered or subject.phase < recorded.phase:
            subject.phase += int(subject.entered)
            block.enter(subject, row)
            subject.announce(block.phases[subject.phase])
        if block.spares is not None and recorded.resets:
            subject.take_controller(block.spares[2 * row])
            block.settings.on_entry(subject, row)
            subject.reset()
            subject.enter(block.phases[subject.phase], row)
            subject.tell(self.afresh[subject.phase])


class Candidates:
    """Builds subjects of one architecture in one group, at any values of its free parameters."""

    def __init__(
        self, plan: Plan, architecture: str, group: str, free: Sequence[Free], mode: Mode
    ) -> None:
        starts = [np.array([each.start]) for each in free]
        given = {(architecture, n): starts[i] for i, each in enumerate(free) for n in each.names}
        plan = replace(plan, subjects=1, points=Points(np.arange(1), given))
        self.cohort = cohort = Cohort(plan, architecture, group, mode)
        # For each cell of the table, the free parameter that fills it, or -1.
        self.columns = np.full(cohort.table.cells.shape, -1)
        for column, start in enumerate(starts):
            self.columns[cohort.table.filled_by(start)] = column
        for path, columns in zip(cohort.table.paths, self.columns[0], strict=True):
            if path in cohort.table.by_subject and columns.max() < 0:
                raise InputError(
                    f"'{dotted(path[1:])}' has a distribution; to fit, fix it or free it"
                )

    def build(
        self, values: np.ndarray, resets: bool, events: int = 1
    ) -> tuple[Block, Pool[Phase], Conditions | None]:
        """Return a `Follower`'s first fields, for values by subject, condition and parameter."""
        cohort, is_free, zeros = self.cohort, self.columns >= 0, np.zeros(len(values), int)
        table, phases = cohort.values(zeros), cohort.phases(zeros)
        table[:, is_free] = values[:, 0, self.columns[is_free]]
        afresh = Pool(lambda n: replace(phases[n].phase, is_first=True), len(phases), alike=False)
        places = np.column_stack([np.argwhere(is_free[1:]), self.columns[1:][is_free[1:]]])
        conditions = Conditions(np.array(values), places.copy()) if values.shape[1] > 1 else None
        return cohort.block(phases, table, events, resets), afresh, conditions


def run_once(loop: Loop, build: Callable[[], Any], fill: Callable[[Any], None], steps: int) -> Any:
    """Call a loop's method on a new root, compiled if it can be, and return the root.

    Args:
        loop: Its method takes a number of steps. Its root's `result()` is an array.
        build: Makes the root.
        fill: Puts values in the root's pools, once they are bound.
        steps: How many to take.
    """

    def in_python(steps: int) -> Any:
        fill(root := build())
        try:
            getattr(root, loop.method)(steps)
        except Exception as error:
            raise RunError(f"{loop.what}: {users_line(error)}") from error
        return root

    def run(steps: int) -> Any:
        if (bound := loop.bind(root := build(), differs)) is None:
            return in_python(steps)
        fill(root)
        try:
            bound.call(steps)
        except CompiledCodeError as error:
            in_python(steps)
            loop.retreat(bound, error)
        return root

    def differs() -> str:
        ours, pythons = (each(min(steps, TRIAL_STEPS[-2])).result() for each in (run, in_python))
        return "" if np.allclose(ours, pythons, rtol=1e-7, equal_nan=True) else "its result"

    while True:
        try:
            return run(steps)
        except NotCompilableError:
            continue
