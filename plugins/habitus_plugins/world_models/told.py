"""The world model of the two-step literature."""

import numpy as np

from habitus import Phase, Space, Step, Transitions, delta_rule, parameter, worth
from habitus_plugins.sources import DAW_2011
from habitus_plugins.world_models.frequencies import Frequencies

_PRIME = 2**50 - 27


class Told(Frequencies):
    """Be told where actions lead within a trial, and learn which outcomes each action brings.

    Chances that depend on something hidden, such as a schedule, start at their plain mean and are
    then counted. The counts start anew when the graph changes.
    """

    source = DAW_2011
    knows_transitions = by_trial = True

    rate: float = parameter(0.1, low=0.0, high=1.0, about="Of expected outcomes (alpha).")
    starting_value: float = parameter(0.0, about="R of an untried action that can end a trial.")

    def setup(self, space: Space) -> None:
        """Keep outcomes, and a plain reward: what is left of the starting value, or a macro's."""
        super().setup(space)
        self.amounts = np.zeros((space.states, space.actions, space.outcomes))
        self.plain = np.zeros((space.states, space.actions))
        self.has_started = np.zeros((space.states, space.actions), bool)
        self.graph = 0  # a hash of where actions lead

    def reward(self, state: int, option: int) -> float:
        """Return R, at today's utilities."""
        return float(self.plain[state, option] + worth(self.amounts[state, option], self.utilities))

    def learn(self, step: Step) -> None:
        """Move the expected outcomes toward those that came."""
        super().learn(step)
        at, earlier = (step.state, step.action), step.rewards[: step.length - 1].sum()
        rate = max(self.rate, self.step_size(step)) if self.is_restarted(step) else self.rate
        delta_rule(self.amounts[at], step.outcomes, rate)
        self.plain[at] += rate * (earlier - self.plain[at])

    def copy(self, state: int, option: int, slot: int) -> None:
        """Also copy the outcomes."""
        super().copy(state, option, slot)
        self.amounts[state, slot] = self.amounts[state, option]
        self.plain[state, slot] = self.plain[state, option]

    def believes(self, known: Transitions, n: int) -> bool:
        """Take even a doubtful chance, until there is a count."""
        return bool(known.doubt[n] == 0 or self.counts[known.state[n], known.action[n]] == 0)

    def enter_phase(self, phase: Phase) -> None:
        """Give new actions their starting value, and see whether the graph is a new one."""
        known, graph, (states, actions) = phase.transitions, 0, self.counts.shape
        for n in range(known.count):
            at = known.state[n], known.action[n]
            if known.ends_trial[n] > 0 and not self.has_started[at]:
                self.plain[at], self.has_started[at] = self.starting_value, True
            link = (int(at[0]) * actions + int(at[1])) * states + int(known.next_state[n])
            graph = (graph * 4099 + 2 * link + int(known.ends_trial[n] < 1) + 1) % _PRIME
        if graph != self.graph:
            self.graph, self.counts[:] = graph, 0.0
        super().enter_phase(phase)
