"""A plan: all that the engine is told about an experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from habitus.claims.spec import ClaimSpec
from habitus.contract.kinds import Controller, Measure
from habitus.contract.plugin import Plugin
from habitus.planning.group import Group
from habitus.planning.parameters import ParameterTable
from habitus.planning.points import Points
from habitus.reading.documents import Origins
from habitus.support.errors import KeyPath
from habitus.tasks.graph import TaskGraph


@dataclass(frozen=True, eq=False)
class Plan:
    """A scenario, at points that differ only in numbers. A row is one subject at one point.

    Attributes:
        bins: The unit, start, end and width of each measure's bins, if it has any.
        signals: The plugins' numbers that are recorded or measured, with where each is asked for.
        plugins: Every plugin of every tree.
        points: None if nothing is swept or fitted.
        origins: Gives an error its file and line.
    """

    name: str
    seed: int
    subjects: int
    outcomes: Sequence[str]
    variables: Sequence[str]
    tasks: Mapping[str, TaskGraph]
    architectures: Mapping[str, Controller]
    groups: Mapping[str, Group]
    measures: Mapping[str, Measure]
    bins: Mapping[str, tuple[str, float, float, float]]
    signals: Mapping[str, KeyPath]
    claims: Sequence[ClaimSpec]
    plugins: Sequence[Plugin]
    points: Points | None
    origins: Origins

    @property
    def point_numbers(self) -> np.ndarray:
        """Its points' numbers in the whole sweep."""
        return self.points.numbers if self.points else np.zeros(1, np.int64)

    @property
    def rows(self) -> int:
        """How many rows each architecture has in each group."""
        return len(self.point_numbers) * self.subjects

    def split(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows' points and subjects. Points share subjects, but for `own_luck`."""
        if self.points is None:
            return 0 * rows, rows
        points, subjects = np.divmod(rows, self.subjects)
        return points, subjects + self.points.own_luck * self.point_numbers[points] * self.subjects

    def parameters(self, architecture: str, group: str) -> ParameterTable:
        """Return the parameter values of one architecture in one group."""
        given = self.points.parameters.items() if self.points else ()
        swept = {text: values for (name, text), values in given if name == architecture}
        tree, own = self.architectures[architecture], self.groups[group]
        changes = [phase.changes[architecture] for phase in own.phases]
        with self.origins.at("architectures", architecture):
            return ParameterTable(tree, own, self.seed, swept, changes)
