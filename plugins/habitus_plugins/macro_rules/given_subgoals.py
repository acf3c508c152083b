"""Subgoals that the modeller names."""

import numpy as np

from habitus import MacroRule, Phase, Space, Valuer, parameter


class GivenSubgoals(MacroRule):
    """Give each listed state an option that leads to it, from the first time that it is reached.

    `doorways` divide the task into rooms. An option then runs only in the rooms that its subgoal is
    in, with their doorways: wherever the subgoal can be reached without passing through a doorway.
    """

    source = "Sutton, Precup & Singh (1999), Artif Intell 112:181"
    shows = ()

    states: list[str] = parameter([], about="The subgoals, such as the doors between rooms.")
    doorways: list[str] = parameter([], about="The states between rooms. With none, it is all one.")

    @property
    def knows_transitions(self) -> bool:  # type: ignore[override]
        """The rooms are read from the task."""
        return bool(self.doorways)

    def setup(self, space: Space) -> None:
        """Give each subgoal a row of start states, and mark the doorways."""
        self.subgoals = np.array([space.number("state", name) for name in self.states], np.int64)
        self.row = np.full(space.states, -1)
        self.row[self.subgoals] = range(len(self.subgoals))
        self.start_sets = np.ones((max(len(self.subgoals), 1), space.states), bool)
        self.is_doorway = np.zeros(space.states, bool)
        self.is_doorway[[space.number("state", name) for name in self.doorways]] = True

    def enter_phase(self, phase: Phase) -> None:
        """Grow each start set backward from its subgoal, and stop at the doorways."""
        if not self.is_doorway.any():
            return
        known = phase.transitions
        for row, subgoal in enumerate(self.subgoals):
            inside, size = self.start_sets[row], 0
            inside[:] = False
            inside[subgoal] = True
            while inside.sum() > size:
                size = inside.sum()
                for link in range(known.count):
                    there = known.next_state[link]
                    is_open = there == subgoal or not self.is_doorway[there]
                    if inside[there] and is_open and not known.terminal[link]:
                        inside[known.state[link]] = True

    def is_subgoal(self, state: int, planner: Valuer) -> bool:
        """Look the state up."""
        return bool(self.row[state] >= 0)

    def in_start_set(self, state: int, subgoal: int) -> bool:
        """Tell whether a state shares a room with a subgoal."""
        return bool(self.row[subgoal] < 0 or self.start_sets[self.row[subgoal], state])
