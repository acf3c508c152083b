"""What a phase does trial by trial. This code runs both as it is and compiled."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from habitus.compiling import Shared
from habitus.contract.messages import DEADLINE, GOAL, Event
from habitus.contract.stream import Stream
from habitus.contract.values import Distribution

FAMILIES = ("normal", "lognormal", "uniform", "beta", "gamma")
NORMAL, LOGNORMAL, UNIFORM, BETA, GAMMA, LISTED = range(6)


class Variables(Shared):
    """How one phase draws the numbers that vary by trial.

    Args:
        names: All of the scenario's variables.
        given: For those of this phase, a list to draw from or a distribution.

    Attributes:
        numbers: By variable, its list or its distribution's two numbers.
        deadline: With `goal`, the position of the variable of that name, or -1.
    """

    def __init__(self, names: Sequence[str], given: Mapping[str, Any]) -> None:
        sources = [given.get(name, [math.nan]) for name in names]
        rows = [each.numbers if isinstance(each, Distribution) else each for each in sources]
        self.family = np.array(
            [
                FAMILIES.index(s.distribution) if isinstance(s, Distribution) else LISTED
                for s in sources
            ]
        )
        self.count = np.array([len(row) for row in rows])
        self.numbers = np.zeros((len(rows), max(2, self.count.max())))
        for position, row in enumerate(rows):
            self.numbers[position, : len(row)] = row
        self.deadline, self.goal = (names.index(n) if n in names else -1 for n in (DEADLINE, GOAL))

    def draw(self, variable: int, random: Stream) -> float:
        """Draw one variable's next value."""
        family, a, b = self.family[variable], self.numbers[variable, 0], self.numbers[variable, 1]
        if family == LISTED:
            count = int(self.count[variable])
            return float(self.numbers[variable, random.integer(count)] if count > 1 else a)
        if family == NORMAL:
            return random.normal(a, b)
        if family == LOGNORMAL:
            return float(a * math.exp(random.normal(0.0, b)))
        if family == UNIFORM:
            return random.uniform(a, b)
        return random.beta(a, b) if family == BETA else random.gamma(a, b)


@dataclass(eq=False)
class Criterion(Shared):
    """A phase ends once so many of the latest trials were rewarded. With `rewarded` 0, it has none.

    Attributes:
        states: The true states whose trials must each meet it. Empty if all trials count together.
    """

    rewarded: int
    of: int
    states: np.ndarray


class Performance:
    """Which of a subject's latest trials were rewarded, by the state in which they ended."""

    def __init__(self, states: int, trials: int) -> None:
        self.recent = np.zeros((states, trials), bool)
        self.is_rewarded = self.has_missed = False

    def clear(self) -> None:
        """Start a phase."""
        self.recent[:], self.is_rewarded = False, False

    def ends(self, criterion: Criterion, event: Event, is_at_limit: bool) -> bool:
        """Tell whether a step ends its phase, and note if that is without meeting the criterion."""
        if self.meets(criterion, event):
            return True
        self.has_missed = self.has_missed or (is_at_limit and criterion.rewarded > 0)
        return is_at_limit

    def meets(self, criterion: Criterion, event: Event) -> bool:
        """Count a step, and tell whether it ends a trial that meets the criterion."""
        self.is_rewarded = self.is_rewarded or event.reward > 0
        if criterion.rewarded == 0 or not event.ends_trial:
            return False
        own = self.recent[event.state if len(criterion.states) > 0 else 0, : criterion.of]
        own[:-1] = own[1:]
        own[-1], self.is_rewarded = self.is_rewarded, False
        if own.sum() < criterion.rewarded:
            return False
        return all(self.recent[state].sum() >= criterion.rewarded for state in criterion.states)
