"""Choices that now and then ignore the values."""

import numpy as np

from habitus import Choice, ChoiceRule, Step, parameter, part
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.choice_rules.weights import need_weights


class Lapses(ChoiceRule):
    """Choose at random with a fixed chance, and otherwise by another rule."""

    source = "Wichmann & Hill (2001), Percept Psychophys 63:1293"

    rule: ChoiceRule = part(Softmax(), about="Chooses when there is no lapse.")
    chance: float = parameter(0.05, low=0.0, high=1.0, about="Of a lapse, at each choice.")

    def validate(self) -> None:
        """Refuse a race."""
        need_weights(self, self.rule)

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Mix the other rule's probabilities with equal ones."""
        self.rule.weigh(values, choice)
        total, count = 0.0, 0
        for action in range(choice.actions):
            if choice.available[action]:
                total, count = total + choice.weight[action], count + 1
        for action in range(choice.actions):
            if choice.available[action]:
                attentive = (1 - self.chance) * choice.weight[action] / total
                choice.weight[action] = attentive + self.chance / count

    def learn(self, step: Step) -> None:
        """Show the step to the other rule."""
        self.rule.learn(step)

    def added_latency(self) -> float:
        """Ask the other rule."""
        return self.rule.added_latency()
