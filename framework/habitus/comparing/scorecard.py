"""The result of a comparison, as tables, a picture and a page."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from habitus.comparing.rows import Phenomenon
from habitus.contract import trees
from habitus.contract.kinds import Controller
from habitus.fitting.model import usual
from habitus.results import folder, record

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(repr=False)
class Scorecard:
    """Architectures against phenomena.

    Attributes:
        cells: Each verdict, with its reason, effect, interval and length of training.
        ladder: Every claim's effect and verdict at every length of training.
        measures: The curves behind each cell.
    """

    cells: pd.DataFrame
    ladder: pd.DataFrame
    measures: pd.DataFrame
    rows: list[Phenomenon]
    architectures: dict[str, Controller]

    @property
    def verdicts(self) -> pd.DataFrame:
        """The verdicts alone, with a row for each phenomenon."""
        grid = self.cells.pivot(index="phenomenon", columns="architecture", values="verdict")
        return grid.loc[[row.name for row in self.rows], list(self.architectures)]

    def plot(self, ax: "Axes | None" = None, shown: bool = True) -> "Figure":
        """Draw the scorecard."""
        from habitus.figures import scorecard

        return scorecard.grid(self.cells, ax, shown)

    def write(self, out: Path, report: bool = True) -> None:
        """Write the tables to a new folder, and perhaps the page and its pictures."""
        described = {
            "versions": record.versions(),
            "architectures": {name: trees.plain(tree) for name, tree in self.architectures.items()},
            "ranges": {
                name: {free.name: (free.low, free.high) for free in usual(tree)}
                for name, tree in self.architectures.items()
                if "share" in self.cells
            },
            "scenarios": {row.scenario.name: row.scenario.plain() for row in self.rows},
        }
        tables = {"ladder": self.ladder, "measures": self.measures, "scorecard": self.cells}
        folder.write_new(out, tables, "compare", described)
        if report:
            from habitus.comparing.page import write_page

            write_page(self.plot(shown=False), self.rows, tables, described, out)

    def __repr__(self) -> str:
        return self.verdicts.to_string()

    def _repr_html_(self) -> str:
        return self.verdicts.to_html()
