"""The best action, most of the time."""

import numpy as np

from habitus import Choice, ChoiceRule, highest, parameter


class EpsilonGreedy(ChoiceRule):
    """Choose among all actions at random with chance epsilon, and otherwise among the best."""

    source = "Sutton & Barto (2018), Reinforcement Learning, section 2.2"

    epsilon: float = parameter(0.1, low=0.0, high=1.0, about="The chance of a random choice.")

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Share epsilon between all the available actions, and the rest between the best."""
        best, count = highest(values, choice.available), choice.available.sum()
        ties = (choice.available & (values == best)).sum()
        for action in range(choice.actions):
            if choice.available[action]:
                greedy = (1 - self.epsilon) / ties if values[action] == best else 0.0
                choice.weight[action] = greedy + self.epsilon / count
