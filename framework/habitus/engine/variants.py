"""A task whose numbers differ between a block's subjects. This code runs as it is and compiled."""

from dataclasses import dataclass, field

import numpy as np

from habitus.compiling import Shared, Table, rarely


@dataclass(eq=False)
class TaskVariants(Shared):
    """The numbers of several tasks of one shape. A block's own tables hold one at a time.

    Attributes:
        of_row: Each subject's variant. Empty if there is only one.
        dwell: By variant and state.
        threshold: By variant and edge.
        amounts: By variant, edge and outcome.
        told: By variant, the numbers of the `Transitions`, a row for each kind.
        telling: The memory that holds those for plugins to read.
    """

    of_row: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    dwell: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    threshold: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.int64))
    amounts: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 0)))
    told: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 0)))
    telling: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    loaded: np.ndarray = field(default_factory=lambda: np.full(1, -1))

    def show(self, row: int, nodes: Table, edges: Table) -> None:
        """Make the tables those of one subject."""
        if len(self.of_row) > 0 and self.of_row[row] != self.loaded[0]:
            self.load(self.of_row[row], nodes, edges)

    @rarely
    def load(self, variant: int, nodes: Table, edges: Table) -> None:
        """Copy a variant's numbers."""
        self.loaded[0] = variant
        for state in range(len(nodes)):
            nodes[state].dwell = self.dwell[variant, state]
        for number in range(len(edges)):
            edge = edges[number]
            edge.threshold = self.threshold[variant, number]
            for outcome in range(len(edge.amounts)):
                edge.amounts[outcome] = self.amounts[variant, number, outcome]
        for column in range(self.telling.shape[0]):
            for position in range(self.telling.shape[1]):
                self.telling[column, position] = self.told[variant, column, position]


ONE_VARIANT = TaskVariants()
