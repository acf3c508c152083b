"""Add to a journal the macros that go or come back when a phase resets or restores a subject."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from habitus.contract.journal import ACTION, FORMED, PHASE, POSITION, STATE, STEP, SUBJECT
from habitus.planning.group import PlannedPhase

Macro = tuple[int, ...]  # a state, and then actions


def with_rollbacks(
    rows: np.ndarray, phases: Sequence[PlannedPhase], entered: np.ndarray
) -> np.ndarray:
    """Return a journal that is in subjects' order, given how many phases each has entered."""
    changes = np.split(rows, np.flatnonzero(rows[:, POSITION] == 0))[1:]
    parts = [rows[:0]]
    for subject, own in groupby(changes, lambda change: change[0, SUBJECT]):
        parts += _history(subject, list(own), phases[: entered[subject]])
    return np.concatenate(parts)


def _history(
    subject: int, changes: list[np.ndarray], phases: Sequence[PlannedPhase]
) -> Iterator[np.ndarray]:
    standing: list[Macro] = []
    saved: list[Macro] = []
    for number, phase in enumerate(phases):
        wanted = saved if number > 0 and phases[number - 1].is_copy else standing
        saved, wanted = list(wanted), [] if phase.resets else list(wanted)
        yield from (_rows(subject, number, m, False) for m in standing[::-1] if m not in wanted)
        yield from (_rows(subject, number, m, True) for m in wanted if m not in standing)
        standing = wanted
        for change in (each for each in changes if each[0, PHASE] == number):
            yield change
            macro = (change[0, STATE], *change[:, ACTION])
            if change[0, FORMED]:
                standing.append(macro)
            elif macro in standing:
                standing.remove(macro)


def _rows(subject: int, phase: int, macro: Macro, is_formed: bool) -> np.ndarray:
    rows = np.zeros((len(macro) - 1, 7), np.int64)
    rows[:, [SUBJECT, PHASE, STEP, STATE, FORMED]] = subject, phase, 0, macro[0], is_formed
    rows[:, POSITION], rows[:, ACTION] = range(len(rows)), macro[1:]
    return rows
