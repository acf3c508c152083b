"""Model-based Pavlovian values: which outcome follows each cue, apart from what it is worth."""

from typing import TYPE_CHECKING

import numpy as np

from habitus import Choice, Phase, Space, Step, Valuer, parameter
from habitus_plugins.sources import HUYS_2014

if TYPE_CHECKING:
    import networkx as nx


class OutcomeLearner(Valuer):
    """Learn how much of each outcome the cues predict, and value that at today's utilities.

    Each outcome has its own delta rule, so a swap for an equally liked outcome is a surprise
    (section 4.1). The paper gives no equations for this learner; these are chosen. Like
    `rescorla_wagner` it has no time within a trial: it learns when an outcome comes, the last cue
    goes off or the trial ends. Each action has its own weights.

    An expected amount is the sum of the present cues' weights, but never less than 0. Without
    that floor, what a cue learns about a new outcome and about the loss of the old would cancel.

    Stimulation changes `prediction_error`, the errors' worth, but that number teaches nothing.
    Other signals: `prediction`, `errors[outcome]`, `weights[cue, action, outcome]`.
    """

    source = HUYS_2014
    needs = ("task.cues",)

    rate: float = parameter(0.1, low=0.0, high=1.0, about="The learning rate of each cue.")

    def objection(self, graph: "nx.MultiDiGraph[str]") -> str | None:
        """Refuse amounts that the floor would keep it from learning."""
        for _, _, edge in graph.edges(data=True):
            if any(amount < 0 for amount in edge["outcome"].values()):
                return "it needs amounts of 0 or more; give a bad outcome a negative utility"
        return None

    def setup(self, space: Space) -> None:
        """Start with no expectations."""
        self.weights = np.zeros((space.cues, space.actions, space.outcomes))
        self.utilities = np.zeros(space.outcomes)
        self.errors = np.zeros(space.outcomes)
        self.present = np.zeros(space.cues, bool)
        self.prediction = 0.0
        self.prediction_error = 0.0

    def enter_phase(self, phase: Phase) -> None:
        """Take the new utilities, which revalues every cue at once."""
        for outcome in range(len(self.utilities)):
            self.utilities[outcome] = phase.utilities[outcome]

    def prepare(self, choice: Choice) -> None:
        """Notice the cues."""
        self.notice(choice.cues)

    def notice(self, cues: np.ndarray) -> None:
        """Keep which cues are present."""
        for cue in range(len(self.present)):
            self.present[cue] = cues[cue]

    def expected(self, action: int, outcome: int) -> float:
        """Return the amount of an outcome that the present cues predict."""
        total = 0.0
        for cue in range(len(self.present)):
            if self.present[cue]:
                total += self.weights[cue, action, outcome]
        return max(total, 0.0)

    def value(self, state: int, action: int) -> float:
        """Return the worth of what the present cues predict."""
        total = 0.0
        for outcome in range(len(self.utilities)):
            total += self.utilities[outcome] * self.expected(action, outcome)
        return total

    def learn(self, step: Step) -> None:
        """Move each present cue's weights by each outcome's own error."""
        self.notice(step.cues)
        self.prediction = self.value(step.state, step.action)
        goes_on = False
        for cue in range(len(self.present)):
            if step.next_cues[cue]:
                goes_on = True
        is_due = step.outcome >= 0 or step.ends_trial or not goes_on
        self.prediction_error = step.modulated(step.reward - self.prediction if is_due else 0.0)
        for outcome in range(len(self.errors)):
            error = step.outcomes[outcome] - self.expected(step.action, outcome)
            self.errors[outcome] = error if is_due else 0.0
            for cue in range(len(self.present)):
                if step.learning and self.present[cue]:
                    self.weights[cue, step.action, outcome] += self.rate * self.errors[outcome]
