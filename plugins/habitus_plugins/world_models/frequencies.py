"""What the bundled world models share: where options lead, and how long they take."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from habitus import Links, Phase, Space, Step, Transitions, WorldModel, parameter

END = -1  # the successor that stands for nothing following
NOWHERE = -1


class Frequencies(WorldModel):
    """The base of world models that count successors, or are told their chances.

    Attributes:
        home: By state and action, the state under which the action is kept, and so is told of.
    """

    shows = ()
    cautions: ClassVar = {"links.lost": "options ended in more states than there was room for"}

    forgetting: float = parameter(
        0.0, low=0.0, high=1.0, about="The least learning rate of transitions. 0 counts them all."
    )
    duration_rate: float | None = parameter(
        0.1, low=0.0, high=1.0, about="Of durations. Null takes that of transitions."
    )
    knows_transitions: bool = parameter(
        False, about="Be told the task's probabilities, except those that depend on what is hidden."
    )

    def setup(self, space: Space) -> None:
        """Start with nothing known."""
        pairs = space.states, space.actions
        self.links = Links(space)
        self.chance = np.zeros(self.links.size)
        self.counts, self.durations = np.zeros(pairs), np.zeros(pairs)
        self.lengths = np.ones(pairs) if space.longest > 1 else None
        self.is_told = np.zeros(pairs, bool)
        self.home = np.indices(pairs, np.int32)[0].copy()
        self.actions = len(space.names["action"])
        self.utilities = np.zeros(space.outcomes)

    def successors(self, state: int, option: int) -> Iterator[tuple[int, float]]:
        """Yield each state that has followed, and its chance."""
        for link, following in self.links.of(state, option):
            if following >= 0:
                yield following, self.chance[link]

    def knows(self, state: int, option: int) -> bool:
        """Tell whether an option is known to lead anywhere."""
        return self.links.any(state, option)

    def tries(self, state: int, option: int) -> float:
        """Return how often an option has been tried."""
        return float(self.counts[state, option])

    def fade(self, share: float) -> None:
        """Keep this share of all evidence."""
        self.counts *= share

    def duration(self, state: int, option: int) -> float:
        """Return the expected seconds."""
        return float(self.durations[state, option])

    def length(self, state: int, option: int) -> float:
        """Return the expected number of actions."""
        return 1.0 if self.lengths is None else float(self.lengths[state, option])

    def set_length(self, state: int, option: int, length: float) -> None:
        """Expect an option to take so many actions."""
        if self.lengths is not None:
            self.lengths[state, option] = length

    def step_size(self, step: Step) -> float:
        """Return how far a step that has been counted moves the chances."""
        return float(max(1 / self.counts[step.state, step.action], self.forgetting))

    def link_of(self, step: Step) -> int:
        """Return the link that a step took."""
        following = END if self.is_last(step) else step.next_state
        return self.links.find(step.state, step.action, following)

    def learn(self, step: Step) -> None:
        """Count a step. Move the duration, which starts at its first sample, and the chances."""
        at = step.state, step.action
        self.counts[at] += 1
        rate = self.step_size(step) if self.duration_rate is None else self.duration_rate
        rate = 1.0 if self.counts[at] == 1 else rate
        self.durations[at] += rate * (step.duration - self.durations[at])
        if self.lengths is not None:
            self.lengths[at] += rate * (step.length - self.lengths[at])
        if not self.is_told[at]:
            taken, rate = self.link_of(step), self.step_size(step)
            for link, _ in self.links.of(*at):
                self.chance[link] += rate * ((link == taken) - self.chance[link])

    def copy(self, state: int, option: int, slot: int) -> None:
        """Give a slot the successors, the duration and the length of an option."""
        for link, _ in self.links.of(state, slot):
            self.chance[link] = 0.0
        for link, following in self.links.of(state, option):
            self.chance[self.links.find(state, slot, following)] = self.chance[link]
        self.durations[state, slot] = self.durations[state, option]
        self.set_length(state, slot, self.length(state, option))

    def is_restarted(self, step: Step) -> bool:
        """Tell whether a macro has come or gone here. Rewards must then keep up with chances."""
        return bool(self.home[step.state, step.action] == NOWHERE)

    def restart(self, state: int, option: int) -> None:
        """Count anew, from now on without being told."""
        self.counts[state, option], self.is_told[state, option] = 0.0, False
        self.home[state, option] = NOWHERE

    def enter_phase(self, phase: Phase) -> None:
        """Take the new utilities and, if it is told them, the task's transitions."""
        self.utilities[:] = phase.utilities
        self.is_told[:] = False
        if self.knows_transitions:
            self.tell(phase.transitions)

    def believes(self, known: Transitions, n: int) -> bool:
        """Tell whether to take the nth transition's chance as it is given."""
        return bool(known.doubt[n] == 0)

    def tell(self, known: Transitions) -> None:
        """Take in what each state offers, and where that leads. Transitions come in order."""
        for n in range(known.count):
            state, action = known.state[n], known.action[n]
            is_new_state = n == 0 or known.state[n - 1] != state
            self.offer(state, action, True)
            for other in range(self.actions):
                if is_new_state and other != action:
                    self.offer(state, other, False)
            if (row := self.home[state, action]) == NOWHERE or not self.believes(known, n):
                continue
            self.is_told[row, action] = known.doubt[n] == 0
            if is_new_state or known.action[n - 1] != action:
                for link, _ in self.links.of(row, action):
                    self.chance[link] = 0.0
            ending = known.ends_trial[n] if self.by_trial or known.terminal[n] else 0.0
            for following, share in ((known.next_state[n], 1 - ending), (END, ending)):
                if (chance := known.probability[n] * share) > 0:
                    self.chance[self.links.find(row, action, following)] += chance
