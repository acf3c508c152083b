"""How often a choice repeats that of the trial before, in tasks with two steps to a trial."""

import math

import numpy as np

from habitus import Event, InputError, Measure, Space, parameter
from habitus_plugins.sources import DAW_2011, DEZFOULI_2013


def meets(wanted: bool | None, holds: bool) -> bool:
    """Tell whether a condition is as wanted, if anything is."""
    return wanted is None or wanted == holds


class Stay(Measure):
    """The base of measures that compare consecutive trials of one phase."""

    rewarded: bool | None = parameter(
        None, about="Only after trials that did, or did not, end in a reward above `threshold`."
    )
    threshold: float = parameter(0.0, about="For `rewarded`: the most that counts as no reward.")
    common: bool | None = parameter(None, about="Only after common, or rare, transitions.")
    usual: dict[str, str] = parameter(
        {"A1": "S1", "A2": "S2"}, about="For `common`: where each first action commonly leads."
    )

    def setup(self, space: Space) -> None:
        """Keep the previous trial's transition and reward."""
        self.leads_to = np.full(space.actions, -1)
        for action, state in self.usual.items() if self.common is not None else ():
            self.leads_to[space.number("action", action)] = space.number("state", state)
        self.was_common = self.was_rewarded = False

    def counts(self) -> bool:
        """Tell whether the previous trial had the wanted reward and transition."""
        return meets(self.rewarded, self.was_rewarded) & meets(self.common, self.was_common)

    def labelled(self, text: str, last: str = "") -> str:
        """Add the conditions to a label."""
        reward = {True: "rewarded", False: "unrewarded", None: ""}[self.rewarded]
        transition = {True: "common", False: "rare", None: ""}[self.common]
        return ", ".join(words for words in (text, reward, transition, last) if words)


class FirstStageStay(Stay):
    """The share of trials whose first action is that of the previous trial."""

    source = DAW_2011

    swapped: list[str] | None = parameter(
        None, about="First states in which the two actions trade places. A stay keeps the goal."
    )

    def setup(self, space: Space) -> None:
        """Also keep the previous trial's first action."""
        super().setup(space)
        self.first, self.is_starting, self.is_swapped = 0, True, None
        if self.swapped:
            if space.actions != 2:
                raise InputError("this needs a task with two actions", ["swapped"])
            numbers = [space.number("state", name) for name in self.swapped]
            self.is_swapped = np.isin(range(space.states), numbers)

    def observe(self, event: Event) -> float:
        """At a trial's first step, count 1 for a repeat and 0 for a switch."""
        value = math.nan
        if self.is_starting or event.step == 0:
            counts = self.counts() & (event.step > 0)
            action = event.action
            if self.is_swapped is not None and self.is_swapped[event.state]:
                action = 1 - action
            stayed = float(action == self.first)
            value = stayed if counts else math.nan
            self.first = action
            self.was_common = bool(event.next_state == self.leads_to[action])
        self.is_starting, self.was_rewarded = event.ends_trial, event.reward > self.threshold
        return value

    def label(self) -> str:
        """Name the probability and its conditions."""
        return self.labelled("P(stay)")


class SecondStageStay(Stay):
    """The share of trials whose second action is the previous trial's, in a different state."""

    source = DEZFOULI_2013

    repeated: bool | None = parameter(
        None, about="Only in trials that did, or did not, repeat the first action."
    )

    def setup(self, space: Space) -> None:
        """Also keep the previous trial's actions and second state."""
        super().setup(space)
        self.first = self.second = self.state = -1
        self.position, self.is_repeated = 0, False

    def observe(self, event: Event) -> float:
        """At a trial's second step, count 1 for a repeat and 0 for a switch."""
        value = math.nan
        if event.step == 0:
            self.position, self.state = 0, -1
        if self.position == 0:
            self.is_repeated, self.first = event.action == self.first, event.action
            self.state = -1 if event.ends_trial else self.state
        elif self.position == 1:
            is_wanted = self.counts() & meets(self.repeated, self.is_repeated)
            if is_wanted and self.state >= 0 and self.state != event.state:
                value = 1.0 if event.action == self.second else 0.0
            self.second, self.state = event.action, event.state
            self.was_common = bool(event.state == self.leads_to[self.first])
        self.position += 1
        if event.ends_trial:
            self.position, self.was_rewarded = 0, event.reward > self.threshold
        return value

    def label(self) -> str:
        """Name the probability and its conditions."""
        first = {True: "repeated", False: "switched", None: ""}[self.repeated]
        return self.labelled("P(same second action)", first)
