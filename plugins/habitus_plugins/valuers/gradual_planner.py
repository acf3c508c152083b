"""A planner that backs up one value a step, which makes a subject track the goal."""

import numpy as np

from habitus import Pair, Planner, Space, Step, alias, parameter
from habitus_plugins.sources import LESAINT_2014
from habitus_plugins.world_models.recency_weighted import RecencyWeighted


class GradualPlanner(Planner):
    """Learn a model, and plan only the action just taken: Q = R + gamma sum T max Q'.

    Nothing follows the end of a trial, and stimulation changes nothing.
    Signals: `q[state, action]`.
    """

    source = LESAINT_2014
    model = RecencyWeighted(by_trial=True)

    rate: float = alias("model.rate", low=0.0, high=1.0, about="Of R and T (alpha).")
    discount: float = parameter(0.9, low=0.0, high=1.0, about="For each step (gamma).")
    starting_values: dict[str, dict[str, float]] = parameter(
        {}, about="Of Q, by state and action. The rest are 0."
    )

    def setup(self, space: Space) -> None:
        """Start Q at its given values."""
        self.q = np.zeros((space.states, space.actions))
        for state, values in self.starting_values.items():
            for action, value in values.items():
                self.q[space.number("state", state), space.number("action", action)] = value

    def value(self, state: int, action: int) -> float:
        """Look the value up."""
        return float(self.q[state, action])

    def add_macro(self, pair: Pair) -> None:
        """Start a macro with the model and the value of its first option."""
        super().add_macro(pair)
        self.q[pair.state, pair.slot] = self.q[pair.state, pair.action]

    def learn(self, step: Step) -> None:
        """Teach the model, then back one value up."""
        model, at = self.model, (step.state, step.action)
        model.observe(step)
        if step.learning:
            future = 0.0
            for following, chance in model.successors(*at):
                best = max((self.q[following, a] for a in model.options(following)), default=0.0)
                future += chance * best
            delay = model.discount(*at, self.discount)
            self.q[at] = delay * (model.reward(*at) + self.discount * future)
