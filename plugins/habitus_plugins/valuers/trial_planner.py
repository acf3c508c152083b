"""Goal-directed values within a trial, from transitions that the subject has been told."""

import numpy as np

from habitus import Pair, Phase, Planner, Space, Step, alias, parameter
from habitus_plugins.sources import DAW_2011
from habitus_plugins.world_models.told import Told


class TrialPlanner(Planner):
    """Q(s, a) = R(s, a) + gamma sum T(z | s, a) V(z): the planner of the two-step literature.

    V is kept for each number of steps ahead. It is computed anew for the state just acted in, and
    for all states when a phase begins. So it is exact to a depth of 2; deeper, news travels back
    one state a visit. `tree_search` is always exact. Signals: `reward[state, action]` (R).
    """

    source = DAW_2011
    shows = ("reward",)
    model = Told()

    depth: int = parameter(2, low=1, high=100, sizes=True, about="Steps ahead.")
    discount: float = parameter(1.0, low=0.0, high=1.0, about="For each step (gamma).")
    rate: float = alias("model.rate", low=0.0, high=1.0, about="Of expected outcomes (alpha).")
    starting_value: float = alias("model.starting_value")

    def setup(self, space: Space) -> None:
        """Keep R, and V from one step ahead on."""
        self.reward = np.zeros((space.states, space.actions))
        self.ahead = np.zeros((self.depth - 1, space.states))

    def value_at_depth(self, state: int, action: int, depth: int) -> float:
        """Return Q, looking so many steps ahead."""
        future = 0.0
        if depth > 1:
            for following, chance in self.model.successors(state, action):
                future += chance * self.ahead[depth - 2, following]
        delay = self.model.discount(state, action, self.discount) if depth > 0 else 0.0
        return float(delay * (self.reward[state, action] + self.discount * future))

    def value(self, state: int, action: int) -> float:
        """Return Q at the full depth."""
        return self.value_at_depth(state, action, len(self.ahead) + 1)

    def revalue(self, state: int) -> None:
        """Take a state's R from the model, and compute its V."""
        for action in range(self.reward.shape[1]):
            is_offered = self.model.offers(state, action)
            self.reward[state, action] = self.model.reward(state, action) if is_offered else 0.0
        for level in range(len(self.ahead)):
            self.ahead[level, state] = max(
                self.value_at_depth(state, a, level + 1) for a in self.model.options(state)
            )

    def enter_phase(self, phase: Phase) -> None:
        """Value every state anew, often enough for news to reach the full depth."""
        for _ in range(max(1, len(self.ahead))):
            for state in self.model.states():
                self.revalue(state)

    def add_macro(self, pair: Pair) -> None:
        """Start a macro with the model of its first option."""
        super().add_macro(pair)
        self.revalue(pair.state)

    def learn(self, step: Step) -> None:
        """Teach the model, and value the state again."""
        self.model.observe(step)
        if step.learning:
            self.revalue(step.state)
