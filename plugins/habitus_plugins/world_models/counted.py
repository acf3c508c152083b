"""A world model that learns what comes with each successor."""

from collections.abc import Iterator

import numpy as np

from habitus import Phase, Space, Step, delta_rule, parameter, worth
from habitus_plugins.sources import DEZFOULI_2012
from habitus_plugins.world_models.frequencies import Frequencies


class Counted(Frequencies):
    """Count where each option leads, and learn the outcomes that come with each successor.

    Outcomes are valued at today's utilities, which is what makes planning goal-directed. Reward met
    inside a macro has lost its identity, and is learned as a plain number. The model can be edited,
    so that `tree_search` can write macros into it. Signals: `rewards[state, action]`.
    """

    source = DEZFOULI_2012

    rate: float | None = parameter(
        0.05, low=0.0, high=1.0, about="Of outcomes, from 0. Null averages them as it counts."
    )

    def setup(self, space: Space) -> None:
        """Expect nothing."""
        super().setup(space)
        self.amounts = np.zeros((self.links.size, space.outcomes))
        self.plain = np.zeros(self.links.size)
        self.rewards = np.zeros((space.states, space.actions))

    def reward(self, state: int, option: int) -> float:
        """Return the expected reward."""
        return float(self.rewards[state, option])

    def appraise(self, state: int, option: int) -> None:
        """Bring the expected reward up to date."""
        total = 0.0
        for _, chance, amounts, plain in self.endings(state, option):
            total += chance * self.brings(amounts, plain)
        self.rewards[state, option] = total

    def brings(self, amounts: np.ndarray, plain: float) -> float:
        """Return the reward of one ending."""
        return plain + worth(amounts, self.utilities)

    def enter_phase(self, phase: Phase) -> None:
        """Value every expected outcome anew."""
        super().enter_phase(phase)
        for state in range(self.rewards.shape[0]):
            for option in range(self.rewards.shape[1]):
                self.appraise(state, option)

    def learn(self, step: Step) -> None:
        """Count a step, and move its successor's outcomes toward what it delivered."""
        super().learn(step)
        link = self.link_of(step)
        rate = self.rate or 0.0
        if self.rate is None or self.is_restarted(step):
            rate = max(rate, self.step_size(step) / max(self.chance[link], self.step_size(step)))
        self.expect(link, step.outcomes, step.reward - worth(step.outcomes, self.utilities), rate)
        self.appraise(step.state, step.action)

    def copy(self, state: int, option: int, slot: int) -> None:
        """Also copy what each ending brings."""
        super().copy(state, option, slot)
        for end, _, amounts, plain in self.endings(state, option):
            self.expect(self.links.find(state, slot, end), amounts, plain, 1.0)
        self.appraise(state, slot)

    def expect(self, link: int, amounts: np.ndarray, plain: float, rate: float) -> None:
        """Move what a link is expected to bring."""
        delta_rule(self.amounts[link], amounts, rate)
        self.plain[link] += rate * (plain - self.plain[link])

    def endings(self, state: int, option: int) -> Iterator[tuple[int, float, np.ndarray, float]]:
        """Yield each successor, `END` too, with its chance, its outcomes and its plain reward."""
        for link, following in self.links.of(state, option):
            yield following, self.chance[link], self.amounts[link], self.plain[link]

    def add_ending(
        self, state: int, option: int, end: int, chance: float, amounts: np.ndarray, plain: float
    ) -> None:
        """Add one way in which an option may end. `complete` must follow."""
        if chance > 0:
            link = self.links.find(state, option, end)
            self.chance[link] += chance
            self.expect(link, amounts, plain, chance / self.chance[link])

    def complete(self, state: int, option: int, tries: float, duration: float) -> None:
        """Make an option's chances sum to 1, and let them weigh as much as so many tries."""
        total = sum((chance for _, chance, _, _ in self.endings(state, option)), 0.0)
        for link, _ in self.links.of(state, option):
            self.chance[link] /= total
        self.counts[state, option], self.durations[state, option] = tries, duration
        self.appraise(state, option)

    def forget(self, state: int, option: int) -> None:
        """Remove all that is known of an option."""
        for link, _ in self.links.of(state, option):
            self.chance[link] = self.plain[link] = self.amounts[link] = 0.0
        self.links.clear(state, option)
        self.complete(state, option, 0.0, 0.0)

    def swap(self, state: int, other: int, option: int) -> None:
        """Exchange all that is known of an option between two states."""
        self.links.swap(state, other, option)
        for table in (self.counts, self.durations, self.rewards, self.is_told):
            table[state, option], table[other, option] = table[other, option], table[state, option]
        if self.home[state, option] in (state, other):
            self.home[state, option] = state + other - self.home[state, option]
