"""What one block leaves behind, and how that waits on disk until the run is whole."""

import io
import json
import os
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa


@dataclass
class BlockResult:
    """The results of some rows of a cohort.

    Attributes:
        means: For each stretch, each subject's value in each bin.
        extremes: What `Tally.extremes` gives. Empty if nothing was measured.
        cautions: What plugins have to say, and of how many subjects.
        failure: Why this point of a sweep has no results, if it has none.
    """

    rows: range
    steps: int
    means: list[np.ndarray]
    events: pa.Table
    macros: pa.Table
    extremes: np.ndarray = field(default_factory=lambda: np.zeros(0))
    cautions: dict[str, int] = field(default_factory=dict)
    failure: str = ""


def _packed(table: pa.Table) -> np.ndarray:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(
        sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")
    ) as out:
        out.write_table(table)
    return np.frombuffer(sink.getvalue(), np.uint8)


class Parts:
    """A folder with a file for each finished block. A file is whole, or it is not there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.done: dict[tuple[int, int], range] = {}
        for path in folder.glob("*.npz"):
            if (found := re.fullmatch(r"(\d+)-(\d+)-(\d+)", path.stem)) and self._is_whole(path):
                self.done[int(found[1]), int(found[2])] = range(int(found[2]), int(found[3]))

    @staticmethod
    def _is_whole(path: Path) -> bool:
        """After a power cut, a file can have its name and not its content.

        One from an earlier version of Habitus lacks the extremes.
        """
        try:
            with zipfile.ZipFile(path) as archive:
                return archive.testzip() is None and "extremes.npy" in archive.namelist()
        except zipfile.BadZipFile:
            return False

    def _path(self, batch: int, rows: range) -> Path:
        return self.folder / f"{batch}-{rows.start}-{rows.stop}.npz"

    def save(self, batch: int, result: BlockResult) -> None:
        """Keep a block's results."""
        facts = json.dumps([result.steps, result.cautions, result.failure])
        arrays = [np.array(facts), _packed(result.events), _packed(result.macros), *result.means]
        np.savez(content := io.BytesIO(), *arrays, extremes=result.extremes)
        self.folder.mkdir(exist_ok=True)
        draft = self.folder / f"{os.getpid()}.draft"
        draft.write_bytes(content.getbuffer())
        draft.replace(self._path(batch, result.rows))

    def load(self, batch: int, rows: range) -> BlockResult:
        """Read a block's results."""
        with np.load(self._path(batch, rows), allow_pickle=False) as archive:
            arrays = dict(archive)
        extremes = arrays.pop("extremes")
        facts, events, macros, *means = arrays.values()
        steps, cautions, failure = json.loads(facts.item())
        tables = [pa.ipc.open_stream(pa.py_buffer(table)).read_all() for table in (events, macros)]
        return BlockResult(rows, steps, means, tables[0], tables[1], extremes, cautions, failure)
