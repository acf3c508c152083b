"""A world model. In a scenario: `planner: {use: tree_search, model: "example.py:Example"}`."""

from collections.abc import Iterator

import numpy as np

from habitus import Space, Step, WorldModel


class Example(WorldModel):
    """Expect each option to do just what it did the last time."""

    def setup(self, space: Space) -> None:
        """Create one subject's memory."""
        self.next_state = np.full((space.states, space.actions), -1)
        self.paid, self.seconds = np.zeros((2, space.states, space.actions))

    def successors(self, state: int, option: int) -> Iterator[tuple[int, float]]:
        """Yield each next state and its chance."""
        if self.next_state[state, option] >= 0:
            yield self.next_state[state, option], 1.0

    def reward(self, state: int, option: int) -> float:
        """Return the expected reward."""
        return float(self.paid[state, option])

    def duration(self, state: int, option: int) -> float:
        """Return the expected seconds."""
        return float(self.seconds[state, option])

    def learn(self, step: Step) -> None:
        """Keep the step."""
        at = step.state, step.action
        self.next_state[at] = -1 if self.is_last(step) else step.next_state
        self.paid[at], self.seconds[at] = step.reward, step.duration
