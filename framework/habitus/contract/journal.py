"""Where controllers report the macros that they form and dissolve."""

import numpy as np

from habitus.compiling import Shared

SUBJECT, PHASE, STEP, STATE, FORMED, POSITION, ACTION = range(7)
SUBGOAL = -(2**31)  # stands for the action in the one row of an option with a subgoal
_NO_ACTION = np.array([SUBGOAL])


class Journal(Shared):
    """The source of the `macros` table. Controllers reach it as `self.journal`."""

    def __init__(self) -> None:
        # One row for each action of a macro. Memory is taken only as rows are written.
        self.rows = np.empty((2**18, 7), np.int64)
        self.written = np.zeros(1, np.int64)

    def macro_formed(self, state: int, actions: np.ndarray) -> None:
        """Report that these actions now run as one from this state."""
        self._add(state, actions, 1)

    def macro_dissolved(self, state: int, actions: np.ndarray) -> None:
        """Report that a macro is gone."""
        self._add(state, actions, 0)

    def subgoal_formed(self, state: int) -> None:
        """Report that there is now an option that leads to this state."""
        self._add(state, _NO_ACTION, 1)

    def subgoal_dissolved(self, state: int) -> None:
        """Report that it is gone."""
        self._add(state, _NO_ACTION, 0)

    def _add(self, state: int, actions: np.ndarray, formed: int) -> None:
        for position in range(len(actions)):
            row = self.written[0]
            self.rows[row, STATE] = state
            self.rows[row, FORMED] = formed
            self.rows[row, POSITION] = position
            self.rows[row, ACTION] = actions[position]
            self.written[0] += 1
