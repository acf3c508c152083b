"""An option policy. In a scenario: `policy: "example.py:Example"`, in a `hierarchical`."""

import numpy as np

from habitus import Choice, OptionPolicy, Space, Step, parameter


class Example(OptionPolicy):
    """Take the shortest way that has been seen to lead to the subgoal."""

    reach: float = parameter(6.0, low=1.0, about="The most steps from which an option can start.")

    def setup(self, space: Space) -> None:
        """Keep the steps to each subgoal, by option, state and action."""
        self.steps = np.full((space.macros, space.states, space.actions), np.inf)

    def can_start(self, option: int, state: int) -> bool:
        """Tell whether the subgoal is near enough."""
        return bool(self.steps[option, state].min() <= self.reach)

    def weigh(self, option: int, choice: Choice) -> None:
        """Share the weight between the best of the available actions."""
        steps = self.steps[option, choice.state]
        choice.weight[:] = steps == steps[choice.available].min()

    def learn(self, step: Step, option: int, subgoal: int) -> None:
        """Learn from any step, whichever option took it."""
        rest = 0.0 if step.next_state == subgoal else self.steps[option, step.next_state].min()
        self.steps[option, step.state, step.action] = np.inf if step.terminal else 1 + rest
