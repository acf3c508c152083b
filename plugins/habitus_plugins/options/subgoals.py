"""A hierarchical controller's options with subgoals: which there are, and how they run."""

from typing import Any

import numpy as np

from habitus import Choice, MacroRule, OptionPolicy, Space, Step, require
from habitus_plugins.options.menu import pick

Controller = Any  # a `Hierarchical`
NONE = -1


class Subgoals:
    """The rule says which states are subgoals, and the policy learns the way to each.

    These options have the last of a state's slots, which are the same in every state.

    Attributes:
        first: The slot of option 0.
        states: By option, its subgoal. A slot is never given to another state, which its learned
            values would not fit.
    """

    def __init__(self, space: Space, slots: Space, rule: MacroRule, policy: OptionPolicy) -> None:
        require(policy, "macro rule", rule, "is_subgoal")
        self.rule, self.policy, self.first = rule, policy, slots.actions - space.macros
        self.states, self.is_active = np.full(space.macros, NONE), np.zeros(space.macros, bool)
        self.choice = Choice(space)

    def owns(self, slot: int) -> bool:
        """Tell whether a slot is for an option with a subgoal."""
        return slot >= self.first

    def learn(self, step: Step, controller: Controller) -> None:
        """Ask the rule about the state just reached, and teach the way to every subgoal."""
        is_wanted = bool(self.rule.is_subgoal(step.next_state, controller.learner))
        if (option := self.option_of(step.next_state)) == NONE:
            controller.unplaced += is_wanted
        elif self.is_active[option] != is_wanted:
            self.states[option] = step.next_state
            self.switch(option)
        for option in range(len(self.states)):
            if self.is_active[option]:
                self.policy.learn(step, option, self.states[option])

    def option_of(self, state: int) -> int:
        """Return the option that a state has as a subgoal, or would get, or `NONE`."""
        for option, taken in enumerate(self.states):
            if taken in (state, NONE):
                return option
        return NONE

    def switch(self, option: int) -> None:
        """Form an option, or dissolve it if it stands."""
        self.is_active[option] = not self.is_active[option]
        if self.is_active[option]:
            self.rule.journal.subgoal_formed(self.states[option])
        else:
            self.rule.journal.subgoal_dissolved(self.states[option])

    def dissolve_all(self) -> None:
        """Take every option away."""
        for option in range(len(self.states)):
            if self.is_active[option]:
                self.switch(option)

    def is_in_start_set(self, option: int, state: int) -> bool:
        """Tell whether a subgoal stands, is somewhere else, and may be sought from a state."""
        subgoal = self.states[option]
        is_open = self.is_active[option] and subgoal != state
        return bool(is_open and self.rule.in_start_set(state, subgoal))

    def can_start(self, slot: int, state: int) -> bool:
        """Tell whether both the rule and the policy let an option start."""
        option = slot - self.first
        return self.is_in_start_set(option, state) and self.policy.can_start(option, state)

    def chances(self, slot: int, choice: Choice) -> np.ndarray:
        """Return the chance of each action, on the way to a subgoal."""
        own, total, least = self.choice, 0.0, 0.0
        own.begin_like(choice)
        own.available[:] = choice.available
        self.policy.weigh(slot - self.first, own)
        for action in range(choice.actions):
            own.weight[action] = own.weight[action] if choice.available[action] else 0.0
            total, least = total + own.weight[action], min(least, own.weight[action])
        if not (total > 0 and least >= 0):
            raise ValueError("the policy gave weights that are all zero, or negative")
        own.weight /= total
        return own.weight

    def act(self, slot: int, choice: Choice) -> int:
        """Draw the next action on the way to a subgoal."""
        return pick(self.chances(slot, choice), self.policy.random.random())

    def follow(self, step: Step, so_far: Step, is_last: bool) -> bool:
        """Let the running option learn from its own step, and tell whether it goes on."""
        option, state = so_far.action - self.first, step.next_state
        goes_on = self.is_in_start_set(option, state) and self.policy.goes_on(option, state)
        if step.learning:
            self.policy.practise(step, option, self.states[option], step.terminal or not goes_on)
        return goes_on and not is_last and so_far.length < len(so_far.rewards)

    def option_to(self, subgoal: int, state: int) -> int:
        """In Python: return a subgoal's option if it can start in a state, or else `NONE`."""
        option = self.option_of(subgoal)
        return option if option != NONE and self.can_start(self.first + option, state) else NONE

    def name(self, space: Space, slot: int) -> str:
        """In Python: name the option in a slot."""
        return f"to {list(space.names['state'])[self.states[slot - self.first]]}"
