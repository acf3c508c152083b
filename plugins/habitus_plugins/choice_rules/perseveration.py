"""A pull toward repeating oneself."""

import math

import numpy as np

from habitus import Choice, ChoiceRule, Space, Step, parameter, part
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.choice_rules.weights import need_weights
from habitus_plugins.sources import DAW_2011


class Perseveration(ChoiceRule):
    """Give a bonus to the action last taken in this state, and let another rule choose.

    With a softmax, that action's weight is exp(beta x (value + p)), or exp(beta x value + k) if
    the bonus is `outside`, as in Dezfouli & Balleine (2013). Probes are not remembered.
    """

    source = DAW_2011
    shows = ("last",)

    rule: ChoiceRule = part(Softmax(), about="Turns the values into weights.")
    bonus: float = parameter(
        0.1, low=-100.0, high=100.0, typical=(-5.0, 5.0), about="p or k. Below 0 favours a switch."
    )
    outside: bool = parameter(False, about="Add the bonus to the log weight, not to the value.")

    @property
    def gives_weights(self) -> bool:  # type: ignore[override]
        """It does if the other rule does."""
        return self.rule.gives_weights

    def validate(self) -> None:
        """Refuse to put a bonus on the weights of a race."""
        if self.outside:
            need_weights(self, self.rule)

    def setup(self, space: Space) -> None:
        """Keep each state's last action, and the values with their bonus."""
        self.last, self.raised = np.full(space.states, -1), np.zeros(space.actions)

    def weigh(self, values: np.ndarray, choice: Choice) -> None:
        """Add the bonus before or after the other rule."""
        last, inside = self.last[choice.state], 0.0 if self.outside else self.bonus
        for action in range(choice.actions):
            self.raised[action] = values[action] + inside * (action == last)
        self.rule.weigh(self.raised, choice)
        if self.outside:
            for action in range(choice.actions):
                choice.weight[action] *= math.exp(self.bonus * (action == last))

    def learn(self, step: Step) -> None:
        """Remember the action."""
        self.rule.learn(step)
        if step.learning:
            self.last[step.state] = step.action

    def added_latency(self) -> float:
        """Ask the other rule."""
        return self.rule.added_latency()
