"""Cached values that also learn from remembered steps."""

import numpy as np

from habitus import Pair, Space, Step, WorldModel, alias, parameter, part, require
from habitus_plugins.valuers.q_learning import QLearning
from habitus_plugins.world_models.counted import Counted


class DynaQ(QLearning):
    """After each real step, repeat the update of Q on n pairs of state and action from a model.

    Pairs are drawn uniformly from those tried, and a successor by the model's chances. The reward
    is the one that the model expects at today's utilities, so a devaluation reaches choice only
    through replay. Nothing is replayed in a probe, and no replay is stimulated.
    """

    source = "Sutton (1990), Proc 7th Int Conf Mach Learn, 216"

    model: WorldModel = part(Counted(rate=None, duration_rate=None), about="Its memory.")
    replays: int = parameter(5, low=0, about="After each real step (n). 0 is Q-learning.")
    forgetting: float = alias("model.forgetting", low=0.0, high=1.0, about="1 keeps the last step.")

    def validate(self) -> None:
        """Require durations, to charge for time."""
        if self.discount is None:
            require(self, "world model (or give a `discount`)", self.model, "duration")

    def setup(self, space: Space) -> None:
        """Add a list of the pairs that have been tried."""
        super().setup(space)
        self.is_tried = np.zeros((space.states, space.actions), bool)
        self.tried, self.known = np.zeros((self.q.size, 2), np.int32), 0
        self.remembered = Step(space)

    def add_macro(self, pair: Pair) -> None:
        """Start a macro at the value of its first option, and remember it anew."""
        super().add_macro(pair)
        self.model.add_macro(pair)

    def remove_macro(self, pair: Pair) -> None:
        """Remember anew whatever stands in its place."""
        self.model.restart(pair.state, pair.slot)

    def learn(self, step: Step) -> None:
        """Learn from the step, store it, and replay."""
        super().learn(step)
        if not step.learning:
            return
        self.remembered.begin_like(step)
        self.remembered.end_like(step)
        self.remembered.terminal = self.is_last(step)
        self.model.observe(self.remembered)
        if not self.is_tried[step.state, step.action]:
            self.is_tried[step.state, step.action] = True
            self.tried[self.known, 0], self.tried[self.known, 1] = step.state, step.action
            self.known += 1
        for _ in range(self.replays):
            state, action = self.tried[self.random.integer(self.known)]
            self.replay(state, action)

    def replay(self, state: int, action: int) -> None:
        """Draw a successor of one action, and update its value."""
        model, left, future = self.model, self.random.random(), 0.0
        for following, chance in model.successors(state, action):
            left -= chance
            if left < 0:
                future = max((self.q[following, a] for a in model.options(following)), default=0.0)
                break
        target = model.reward(state, action) + self.gamma * future
        target *= model.discount(state, action, self.gamma)
        if self.discount is None:
            target -= self.reward_rate * model.duration(state, action)
        self.q[state, action] += self.rate * (target - self.q[state, action])
