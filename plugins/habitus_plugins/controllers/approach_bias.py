"""Pavlovian approach on top of any instrumental controller."""

import math

import numpy as np

from habitus import Choice, Controller, Space, Step, Valuer, parameter, part
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.sources import HUYS_2014
from habitus_plugins.valuers.state_td import StateTD
from habitus_plugins.valuers.world_model import END_OF_LIST, WorldModel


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
    bias: float = parameter(
        4.0, low=0.0, typical=(0.0, 20.0), about="The pull of one unit of value. 0 has no effect."
    )

    def setup(self, space: Space) -> None:
        """Start with no idea of where actions lead."""
        self.model = WorldModel(space)
        self.offered = np.zeros((space.states, space.actions), bool)
        self.pull = np.zeros(space.actions)

    def worth(self, state: int) -> float:
        """Return V."""
        total, count = 0.0, 0
        for action in range(len(self.pull)):
            if self.offered[state, action]:
                total += self.pavlovian.value(state, action)
                count += 1
        return total / max(count, 1)

    def ahead(self, state: int, action: int) -> float:
        """Return the expected V after an action. The end of an episode is worth 0."""
        model = self.model
        total, link = 0.0, model.first[state, action]
        while link != END_OF_LIST:
            if model.target[link] != model.terminal:
                total += model.probability[link] * self.worth(model.target[link])
            link = model.following[link]
        return total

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
        if not step.learning:
            return
        model, state, action = self.model, step.state, step.action
        for other in range(step.actions):
            self.offered[step.next_state, other] = step.next_available[other]
        link = model.link(state, action, model.terminal if step.terminal else step.next_state)
        if link != END_OF_LIST:
            model.visits[state, action] += 1
            model.learn_successor(state, action, link, 1 / model.visits[state, action])
