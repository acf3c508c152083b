"""Pavlovian approach on top of any instrumental controller."""

import math

import numpy as np

from habitus import Choice, Controller, InputError, Space, Step, Valuer, WorldModel, parameter, part
from habitus_plugins.choice_rules.weights import need_weights
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.sources import HUYS_2014
from habitus_plugins.valuers.state_td import StateTD
from habitus_plugins.world_models.counted import Counted


class ApproachBias(Controller):
    """Multiply each action's weight by exp(bias x V of the state that it leads to) (section 4.2).

    The chapter gives no equation, so this form is chosen. Where actions lead is counted from
    experience, and an untried action has no pull. V is the Pavlovian valuer's mean over the actions
    last offered in a state. An action with no weight gets none, so an open-loop macro runs on.
    Signals: `pull[action]`, the expected V.
    """

    source = HUYS_2014

    instrumental: Controller = part(Flat(), about="Gives the weights that are tilted.")
    pavlovian: Valuer = part(StateTD(), about="Values the states.")
    model: WorldModel = part(Counted(), about="Says where actions lead.")
    bias: float = parameter(
        4.0, low=0.0, typical=(0.0, 20.0), about="The pull of one unit of value. 0 has no effect."
    )

    def setup(self, space: Space) -> None:
        """Keep the pulls, so that they can be recorded."""
        if "task.cues" in self.pavlovian.needs:  # it values the cues in view, not what is ahead
            who = type(self.pavlovian).__name__
            raise InputError(f"`pavlovian` needs values of states, which {who} lacks")
        if isinstance(self.instrumental, Flat):
            need_weights(self, self.instrumental.choice)
        self.pull = np.zeros(space.actions)

    def worth(self, state: int) -> float:
        """Return V."""
        total, count = 0.0, 0
        for action in self.model.options(state):
            if (value := self.pavlovian.value(state, action)) > -math.inf:  # else it has no idea
                total, count = total + value, count + 1
        return total / max(count, 1)

    def ahead(self, state: int, action: int) -> float:
        """Return the expected V after an action. The end of an episode is worth 0."""
        return sum((p * self.worth(z) for z, p in self.model.successors(state, action)), 0.0)

    def decide(self, choice: Choice) -> None:
        """Tilt the instrumental weights, relative to the strongest pull so that none overflows."""
        self.instrumental.decide(choice)
        self.pavlovian.prepare(choice)
        strongest = -math.inf
        for action in range(choice.actions):
            self.pull[action] = self.ahead(choice.state, action)
            if choice.available[action] and choice.weight[action] > 0:
                strongest = max(strongest, self.pull[action])
        for action in range(choice.actions):
            if choice.available[action] and choice.weight[action] > 0:
                choice.weight[action] *= math.exp(self.bias * (self.pull[action] - strongest))

    def learn(self, step: Step) -> None:
        """Teach both parts, and count where the action led."""
        self.instrumental.learn(step)
        self.pavlovian.learn(step)
        if step.learning:
            self.model.observe(step)
