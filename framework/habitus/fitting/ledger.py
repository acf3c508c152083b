"""Keep each subject's estimate as it is found, so that a fit that is cut short can go on."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from habitus.compiling import fingerprint
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Mode
from habitus.fitting.dataset import Dataset
from habitus.planning.resolve import plan_of
from habitus.results import files, folder, record
from habitus.support.errors import HabitusError, notes

FILE, PARTS = "estimates.part", "*.part"


class Ledger(dict[str, Any]):
    """Plain values by key. With a file, each is a line of JSON."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        for line in path.read_text().splitlines() if path and path.exists() else ():
            with contextlib.suppress(ValueError):  # a line that was cut short
                self.update(json.loads(line))

    def keep(self, key: str, value: Any) -> None:
        """Add a value to the file."""
        if self.path is not None:
            with self.path.open("a") as file:
                file.write("\n" + json.dumps({key: value}, default=lambda array: array.tolist()))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """Return the arrays that were last kept under a name, if any were."""
        if self.path is None or not (path := self._file(name)).exists():
            return {}
        with np.load(path, allow_pickle=False) as kept:
            return dict(kept)

    def keep_arrays(self, name: str, arrays: dict[str, Any]) -> None:
        """Keep arrays in a file of their own, in the place of older ones."""
        if self.path is not None:
            with files.whole(self._file(name)) as draft, draft.open("wb") as file:
                np.savez(file, **arrays)

    def _file(self, name: str) -> Path:
        assert self.path is not None
        return self.path.with_stem(fingerprint([name])[:16])


def key_of(data: Dataset, options: object) -> str:
    """Return a hash of all that a fit's estimates depend on."""
    plan, group = plan_of(data.scenario), data.histories[0].group
    made = [Cohort(plan, name, group, Mode("python")).start(0) for name in plan.architectures]
    histories = [list(vars(history).values()) for history in data.histories]
    return fingerprint(
        [record.describe(data.scenario, [plan], made, 0)["key"], histories, repr(options)]
    )


def _clear(out: Path) -> None:
    for path in out.glob(PARTS):
        path.unlink()


@contextlib.contextmanager
def ledger_in(out: Path | None, key: str, is_new: bool) -> Iterator[Ledger]:
    """Hold a folder for one fit. Only an interruption leaves anything in it.

    One that `is_new` is removed if the fit fails.
    """
    if out is None:
        yield Ledger()
        return
    try:
        with folder.claimed(out, key):
            if ledger := Ledger(out / FILE):
                notes.info(f"Going on from the {len(ledger):,} estimates in {out}.")
            try:
                yield ledger
            except HabitusError:
                _clear(out)
                raise
            _clear(out)
    except BaseException:
        if is_new:
            with contextlib.suppress(OSError):  # it holds estimates
                out.rmdir()
        raise
