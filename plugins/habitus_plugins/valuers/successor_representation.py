"""Values from cached predictions of which states will follow."""

import numpy as np

from habitus import Space, Step, Valuer, parameter


class SuccessorRepresentation(Valuer):
    """Value a state by the states expected after it and the reward of each: V(s) = M(s, .) u.

    An action is worth its own reward plus gamma V of where it leads. Tasks pay for actions, so
    u(s) is the reward for acting in s, not for arriving there. It holds rewards, not outcomes:
    a change of utility counts once it has been tasted. Memory grows with the square of the states.
    Stimulation changes the errors in rewards, not those in M.
    Signals: `occupancy[state, state]` (M), `state_reward[state]` (u).
    """

    source = "Dayan (1993), Neural Comput 5:613"

    rate: float = parameter(0.1, low=0.0, high=1.0, about="Of M, and of where actions lead.")
    reward_learning: float = parameter(0.1, low=0.0, high=1.0, about="The rate for rewards.")
    discount: float = parameter(0.95, low=0.0, high=1.0, about="For each step (gamma).")

    def setup(self, space: Space) -> None:
        """Start with each state predicting only itself."""
        self.occupancy = np.eye(space.states)
        self.state_reward = np.zeros(space.states)
        self.action_reward = np.zeros((space.states, space.actions))
        self.leads_to = np.zeros((space.states, space.actions, space.states))
        self.visits = np.zeros((space.states, space.actions))

    def worth(self, state: int) -> float:
        """Return V."""
        total = 0.0
        for later in range(len(self.state_reward)):
            total += self.occupancy[state, later] * self.state_reward[later]
        return float(total)

    def value(self, state: int, action: int) -> float:
        """Look one step ahead."""
        future = 0.0
        for successor in range(len(self.state_reward)):
            if self.leads_to[state, action, successor] > 0:
                future += self.leads_to[state, action, successor] * self.worth(successor)
        return float(self.action_reward[state, action] + self.discount * future)

    def learn(self, step: Step) -> None:
        """Move the state's row of M toward itself plus the next state's row, and learn rewards."""
        if not step.learning:
            return
        state, action = step.state, step.action
        ahead = 0.0 if step.terminal else self.discount
        self.visits[state, action] += 1
        rate = max(1 / self.visits[state, action], self.rate)
        for other in range(len(self.state_reward)):
            target = float(other == state) + ahead * self.occupancy[step.next_state, other]
            self.occupancy[state, other] += self.rate * (target - self.occupancy[state, other])
            reached = float(other == step.next_state and not step.terminal)
            gap = reached - self.leads_to[state, action, other]
            self.leads_to[state, action, other] += rate * gap
        error = step.modulated(step.reward - self.state_reward[state])
        self.state_reward[state] += self.reward_learning * error
        error = step.modulated(step.reward - self.action_reward[state, action])
        self.action_reward[state, action] += self.reward_learning * error
