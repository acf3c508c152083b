"""Cached values that also learn from remembered steps."""

import math

import numpy as np

from habitus import Phase, Space, Step, parameter
from habitus_plugins.valuers.q_learning import QLearning
from habitus_plugins.valuers.world_model import END_OF_LIST, WorldModel


class DynaQ(QLearning):
    """After each real step, repeat the update of Q on n pairs of state and action from memory.

    Pairs are drawn uniformly from those tried, and their successors as often as they were seen.
    Memory holds outcomes, which a replay values at today's utilities, so a devaluation reaches
    choice only through replay. Nothing is replayed in a probe, and no replay is stimulated.
    """

    source = "Sutton (1990), Proc 7th Int Conf Mach Learn, 216"

    replays: int = parameter(5, low=0, about="After each real step (n). 0 is Q-learning.")
    forgetting: float = parameter(
        0.0, low=0.0, high=1.0, about="Memory's least learning rate. 1 keeps only the last result."
    )

    def setup(self, space: Space) -> None:
        """Add an empty memory, with a list of the pairs that have been tried."""
        super().setup(space)
        self.model = WorldModel(space)
        self.offered = np.zeros((space.states, space.actions), bool)
        self.tried = np.zeros((space.states * space.actions, 2), np.int64)
        self.known = 0

    def enter_phase(self, phase: Phase) -> None:
        """Take the new utilities."""
        super().enter_phase(phase)
        self.model.enter(phase, False, False)

    def learn(self, step: Step) -> None:
        """Learn from the step, store it, and replay."""
        super().learn(step)
        if step.learning:
            self.remember(step)
            for _ in range(self.replays if self.known > 0 else 0):
                position = self.random.integer(self.known)
                self.replay(self.tried[position, 0], self.tried[position, 1])

    def remember(self, step: Step) -> None:
        """Count the successor, and average the outcomes that come with it."""
        model, state, action = self.model, step.state, step.action
        successor = model.terminal if self.is_last(step) else step.next_state
        link = model.link(state, action, successor)
        if link == END_OF_LIST:
            return
        if model.visits[state, action] == 0:
            self.tried[self.known, 0], self.tried[self.known, 1] = state, action
            self.known += 1
        model.visits[state, action] += 1
        rate = max(1 / model.visits[state, action], self.forgetting)
        model.duration[state, action] += rate * (step.duration - model.duration[state, action])
        model.learn_successor(state, action, link, rate)
        model.learn_outcomes(link, step, rate / model.probability[link])
        for other in range(step.actions):
            self.offered[step.next_state, other] = step.next_available[other]

    def replay(self, state: int, action: int) -> None:
        """Draw a remembered result of one action, and update its value."""
        model = self.model
        link, chance = model.first[state, action], self.random.random()
        while chance >= model.probability[link] and model.following[link] != END_OF_LIST:
            chance -= model.probability[link]
            link = model.following[link]
        target, successor = model.worth(link), model.target[link]
        if self.discount is None:
            target -= self.reward_rate * model.duration[state, action]
        if successor != model.terminal:
            best = -math.inf
            for other in range(self.offered.shape[1]):
                if self.offered[successor, other]:
                    best = max(best, self.q[successor, other])
            target += self.gamma * best
        self.q[state, action] += self.rate * (target - self.q[state, action])
