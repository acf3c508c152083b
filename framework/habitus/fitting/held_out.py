"""Which choices a fit is kept from seeing, so that they can test it."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from habitus.fitting.columns import listed
from habitus.fitting.dataset import Dataset
from habitus.support.errors import InputError, unknown

HeldOut = float | str | Mapping[str, Any]
FORMS = "give a share such as 0.25, values of a column such as block=3,6,9, or subjects=5"


def parsed(given: HeldOut) -> tuple[str, Any]:
    """Return "" and a share, "subjects" and a number of folds, or a column and its values."""
    if isinstance(given, Mapping) and len(given) == 1:
        ((name, values),) = given.items()
        given = f"{name}={','.join(listed(values))}"
    name, equals, text = (part.strip() for part in str(given).rpartition("="))
    try:
        if not equals and 0 <= float(text) < 1:
            return "", float(text)
        if name == "subjects" and int(text) >= 2:
            return name, int(text)
    except ValueError:
        pass
    if name in ("", "subjects") or not text:
        cause = "a share is from 0 to below 1, and there are at least 2 folds of subjects"
        raise InputError(f"{FORMS}; {cause}", origin="--held-out")
    return name, listed(text)


def hold_out(data: Dataset, given: HeldOut) -> list[list[int]]:
    """Mark the steps that are held out. If whole subjects are, return those of each fold."""
    (name, wanted), every = parsed(given), data.histories
    if name == "subjects":
        if wanted > len(every):
            raise InputError(f"{wanted} folds need as many subjects", origin="--held-out")
        for history in every:
            history.is_held_out[:] = True
        order = sorted(range(len(every)), key=lambda n: _lot(data, n))
        return [sorted(order[fold::wanted]) for fold in range(wanted)]
    if not name:
        for history in every:
            opens = np.flatnonzero(np.diff([history.block, history.count], prepend=-1).any(axis=0))
            for first in opens[max(1, round(len(opens) * (1 - wanted))) :][:1]:
                history.is_held_out[first:] = True
        if wanted and not any(history.is_held_out.any() for history in every):
            raise InputError(f"a share of {wanted:g} is less than one trial", origin="--held-out")
        return []
    labels = data.labels(name)
    known: Sequence[str] = list(dict.fromkeys(np.concatenate(labels).tolist()))
    for value in wanted:
        if value not in known:
            raise InputError(unknown(name, value, known), origin="--held-out")
    for history, own in zip(every, labels, strict=True):
        history.is_held_out[:] = np.isin(own, wanted)
        if (history.is_held_out | history.is_forced).all():
            cause = f"it leaves subject {history.subject} no choice to fit; to hold out whole "
            raise InputError(f"{cause}subjects, give subjects=FOLDS", origin="--held-out")
    return []


def _lot(data: Dataset, number: int) -> tuple[str, float]:
    """Deal subjects out group by group, in an order that the seed and their names fix."""
    history = data.histories[number]
    key = [data.scenario.seed, zlib.crc32(history.subject.encode())]
    return history.label, np.random.default_rng(key).random()
