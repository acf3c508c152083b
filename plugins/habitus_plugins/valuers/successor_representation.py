"""Values from cached predictions of which states will follow."""

import numpy as np

from habitus import Pair, Space, Step, Valuer, WorldModel, alias, parameter, part
from habitus_plugins.world_models.counted import Counted


class SuccessorRepresentation(Valuer):
    """Value a state by the states expected after it and the reward of each: V(s) = M(s, .) u.

    An action is worth its own reward plus gamma V of where it leads. Tasks pay for actions, so
    u(s) is the reward for acting in s, not for arriving there. It holds rewards, not outcomes:
    a change of utility counts once it has been tasted. Memory grows with the square of the states.
    Stimulation changes the errors in rewards, not those in M.
    Signals: `occupancy[state, state]` (M), `state_reward[state]` (u).
    """

    source = "Dayan (1993), Neural Comput 5:613"

    model: WorldModel = part(Counted(forgetting=0.1), about="Says where each action leads.")
    occupancy_rate: float = parameter(0.1, low=0.0, high=1.0, about="The learning rate of M.")
    rate: float = alias("occupancy_rate", "model.forgetting", low=0.0, high=1.0, about="Of both.")
    reward_learning: float = parameter(0.1, low=0.0, high=1.0, about="The rate for rewards.")
    discount: float = parameter(0.95, low=0.0, high=1.0, about="For each step (gamma).")

    def setup(self, space: Space) -> None:
        """Start with each state predicting only itself."""
        self.occupancy = np.eye(space.states)
        self.state_reward = np.zeros(space.states)
        self.action_reward = np.zeros((space.states, space.actions))

    def worth(self, state: int) -> float:
        """Return V."""
        total = 0.0
        for later in range(len(self.state_reward)):
            total += self.occupancy[state, later] * self.state_reward[later]
        return float(total)

    def value(self, state: int, action: int) -> float:
        """Look one step ahead."""
        future = 0.0
        for following, chance in self.model.successors(state, action):
            future += chance * self.worth(following)
        ahead = self.discount * self.model.discount(state, action, self.discount)
        return float(self.action_reward[state, action] + ahead * future)

    def add_macro(self, pair: Pair) -> None:
        """Start a macro with the reward of its first option, and learn anew where it leads."""
        self.action_reward[pair.state, pair.slot] = self.action_reward[pair.state, pair.action]
        self.model.add_macro(pair)

    def remove_macro(self, pair: Pair) -> None:
        """Learn anew where whatever stands in its place leads."""
        self.model.restart(pair.state, pair.slot)

    def learn(self, step: Step) -> None:
        """Move the state's row of M toward itself plus the next state's row, and learn rewards."""
        self.model.observe(step)
        if not step.learning:
            return
        state, action, reward = step.state, step.action, step.earned(self.discount)
        ahead = 0.0 if step.terminal else step.discount(self.discount)
        row, next_row = self.occupancy[state], self.occupancy[step.next_state]
        for other in range(len(row)):
            target = float(other == state) + ahead * next_row[other]
            row[other] += self.occupancy_rate * (target - row[other])
        error = step.modulated(reward - self.state_reward[state])
        self.state_reward[state] += self.reward_learning * error
        error = step.modulated(reward - self.action_reward[state, action])
        self.action_reward[state, action] += self.reward_learning * error
