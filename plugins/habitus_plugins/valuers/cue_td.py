"""Temporal-difference learning over cues and the time since each came on."""

from typing import ClassVar

import numpy as np

from habitus import Phase, Space, Step, parameter
from habitus_plugins.valuers.predictor import Predictor


class CueTD(Predictor):
    """TD(lambda) with a complete serial compound: a weight for each cue and step since its onset.

    V(t) sums the weights w[i, k] of the cues i that came on k steps ago, even if they have gone
    off. delta = r + gamma V(t + 1) - V(t), and the weight that was in use j steps ago changes by
    alpha delta (gamma lambda)^j. A cue that comes on again starts its clock and its trace afresh,
    and the end of a trial stops them all.

    Signals: `weights[cue, steps]`, `prediction`, `prediction_error`.
    """

    source = "Montague, Dayan & Sejnowski (1996), J Neurosci 16:1936"
    needs = ("task.cues",)
    cautions: ClassVar = {"outlasted": "a cue stayed on too long to predict anything; raise `span`"}

    discount: float = parameter(0.98, low=0.0, high=1.0, about="For each step (gamma).")
    trace_decay: float = parameter(
        0.0, low=0.0, high=1.0, about="The share of an error that passes a step back (lambda)."
    )
    span: int | None = parameter(
        None,
        low=1,
        high=100_000,
        sizes=True,
        about="For how many steps an onset is remembered. By default, one a state and at least 32.",
    )

    def setup(self, space: Space) -> None:
        """Start every weight at 0. A cue's age is -1 until it comes on."""
        super().setup(space)
        self.weights = np.zeros((space.cues, self.span or max(32, space.states)))
        self.age = np.full(space.cues, -1)
        self.outlasted = 0

    def enter_phase(self, phase: Phase) -> None:
        """Stop the clocks."""
        self.age[:] = -1

    def weight(self, cue: int, age: int) -> float:
        """Return what a cue of some age adds to the prediction."""
        return float(self.weights[cue, age]) if 0 <= age < self.weights.shape[1] else 0.0

    def next_age(self, cue: int, step: Step) -> int:
        """Return a cue's age in the state that a step leads to."""
        if step.ends_trial:
            return -1
        if step.next_cues[cue] and not step.cues[cue]:
            return 0
        return int(self.age[cue]) + 1 if self.age[cue] >= 0 else -1

    def learn(self, step: Step) -> None:
        """Compare this step's prediction with the next, and move the traced weights."""
        self.prediction, future, span = 0.0, 0.0, self.weights.shape[1]
        for cue in range(len(self.age)):
            if step.cues[cue] and self.age[cue] < 0:
                self.age[cue] = 0
            if step.cues[cue] and self.age[cue] >= span:
                self.outlasted = 1
            self.prediction += self.weight(cue, self.age[cue])
            future += self.weight(cue, self.next_age(cue, step))
        change = self.lesson(step, step.reward + self.discount * future - self.prediction)
        fading = self.discount * self.trace_decay
        for cue in range(len(self.age)):
            age = min(self.age[cue], span - 1)
            share = change if age == self.age[cue] else change * fading ** (self.age[cue] - age)
            while age >= 0 and share != 0.0:
                self.weights[cue, age] += share
                age, share = age - 1, share * fading
            self.age[cue] = self.next_age(cue, step)
