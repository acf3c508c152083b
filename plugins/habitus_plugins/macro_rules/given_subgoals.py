"""Subgoals that the modeller names."""

import numpy as np

from habitus import MacroRule, Space, Valuer, parameter


class GivenSubgoals(MacroRule):
    """Give each listed state an option that leads to it, from the first time that it is reached."""

    source = "Sutton, Precup & Singh (1999), Artif Intell 112:181"
    shows = ()

    states: list[str] = parameter([], about="The subgoals, such as the doors between rooms.")

    def setup(self, space: Space) -> None:
        """Mark the states."""
        self.is_listed = np.zeros(space.states, bool)
        self.is_listed[[space.number("state", name) for name in self.states]] = True

    def is_subgoal(self, state: int, planner: Valuer) -> bool:
        """Look the state up."""
        return bool(self.is_listed[state])
