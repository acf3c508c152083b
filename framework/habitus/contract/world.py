"""The kind of plugin that holds what a subject knows of its task."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from habitus.compiling import rarely
from habitus.contract.declarations import parameter
from habitus.contract.messages import Space, Step
from habitus.contract.pair import Pair
from habitus.contract.plugin import Plugin


class WorldModel(Plugin):
    """What a subject knows of a task: where options lead, what they bring, and how long they take.

    An option is an action or a macro. The base class keeps track of which ones each state offers.
    Every world model has the parameter `by_trial`.
    """

    kind: ClassVar[str] = "world_model"

    by_trial: bool = parameter(
        False, sizes=True, about="Look no further than a trial's end, in any task."
    )

    def _allocate(self, space: Space) -> None:
        self._offered = np.zeros((space.states, space.actions), bool)
        self._known = np.zeros(space.states, np.int32)  # the states that offer something
        self._count = 0

    def successors(self, state: int, option: int) -> Iterator[tuple[int, float]]:
        """Yield each next state and its chance. Leave out the chance that nothing follows."""
        raise NotImplementedError

    def reward(self, state: int, option: int) -> float:
        """Return the expected reward."""
        raise NotImplementedError

    def learn(self, step: Step) -> None:
        """Learn from a step. Nothing follows it if `self.is_last(step)`. Probes are not shown."""
        raise NotImplementedError

    def duration(self, state: int, option: int) -> float:
        """Optional: return the expected seconds. A planner that charges for time needs this."""
        return 0.0

    def length(self, state: int, option: int) -> float:
        """Optional: return the expected number of actions, which is more than 1 for a macro."""
        return 1.0

    def knows(self, state: int, option: int) -> bool:
        """Optional: return False for an option that has been neither tried nor described."""
        return True

    def restart(self, state: int, option: int) -> None:
        """Optional: a macro has come or gone here, so let new steps outweigh the old ones."""

    def copy(self, state: int, option: int, slot: int) -> None:
        """Optional: expect the same of a slot as of an option. `beside` needs this."""

    def add_macro(self, pair: Pair) -> None:
        """Given: start a macro from its first option, with `copy` and `restart`."""
        if pair.slot != pair.action:
            self.copy(pair.state, pair.action, pair.slot)
            self.offer(pair.state, pair.slot, True)
        self.restart(pair.state, pair.slot)

    def is_last(self, step: Step) -> bool:
        """Given: tell whether nothing after a step counts."""
        return step.terminal or (self.by_trial and step.ends_trial)

    def observe(self, step: Step) -> None:
        """Given: `notice` what the next state offers and, unless this is a probe, `learn`."""
        self.notice(step.next_state, step.next_available)
        if step.learning:
            self.learn(step)

    def notice(self, state: int, available: np.ndarray) -> bool:
        """Given: keep which options a state offers, and tell whether that is news."""
        is_news = False
        for option in range(len(available)):
            if self._offered[state, option] != available[option]:
                self.offer(state, option, bool(available[option]))
                is_news = True
        return is_news

    @rarely
    def offer(self, state: int, option: int, is_offered: bool) -> None:
        """Given: add an option to a state, or take it away."""
        was_known = self._offered[state].any()
        self._offered[state, option] = is_offered
        if is_offered and not was_known:
            self._known[self._count] = state
            self._count += 1
        elif was_known and not self._offered[state].any():
            self._count -= 1
            place = self._count
            while self._known[place] != state:
                place -= 1
            self._known[place] = self._known[self._count]

    def offers(self, state: int, option: int) -> bool:
        """Given: tell whether a state offered an option when it was last seen."""
        return bool(self._offered[state, option])

    def options(self, state: int) -> Iterator[int]:
        """Given: yield the options that a state offers."""
        for option in range(self._offered.shape[1]):
            if self._offered[state, option]:
                yield option

    def states(self) -> np.ndarray:
        """Given: return the states that are known to offer something."""
        return self._known[: self._count]

    def discount(self, state: int, option: int, gamma: float) -> float:
        """Given: return what discounts an option's last action. For a single action it is 1."""
        length = self.length(state, option)
        return 1.0 if gamma == 1 or length == 1 else float(np.power(gamma, length - 1))
