"""A controller. In a scenario: `architectures: {mine: "example.py:Example"}`."""

import numpy as np

from habitus import Choice, Controller, Space, Step, parameter


class Example(Controller):
    """Prefer the actions that have paid lately."""

    # A parameter is declared once. Scenarios, --set, sweeps and fits can all change it.
    rate: float = parameter(0.2, low=0.0, high=1.0, about="The learning rate.")
    beta: float = parameter(5.0, low=0.0, high=50.0, about="How much the best action is favoured.")

    def setup(self, space: Space) -> None:
        """Create one subject's memory: numbers and NumPy arrays."""
        self.payoff = np.zeros((space.states, space.actions))

    def decide(self, choice: Choice) -> None:
        """Weigh the actions. The engine draws one of those that are available."""
        best = self.payoff[choice.state].max()
        for action in range(choice.actions):
            choice.weight[action] = np.exp(self.beta * (self.payoff[choice.state, action] - best))
        choice.latency = 0.4  # seconds

    def learn(self, step: Step) -> None:
        """Learn from the step, unless it is a probe."""
        if step.learning:
            error = step.reward - self.payoff[step.state, step.action]
            self.payoff[step.state, step.action] += self.rate * error
