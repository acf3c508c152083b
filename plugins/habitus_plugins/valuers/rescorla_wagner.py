"""One error for each trial, shared by the cues that are present."""

import numpy as np

from habitus import Space, Step
from habitus_plugins.valuers.predictor import Predictor


class RescorlaWagner(Predictor):
    """Change each present cue's strength by alpha beta (lambda - the sum of their strengths).

    `rate` is the product alpha beta, and lambda is the reward. The rule has no time within a
    trial. It applies when an outcome comes, the last cue goes off or the trial ends; on other
    steps the error is 0, but for stimulation. Signals: `weights[cue]`, `prediction`,
    `prediction_error`.
    """

    source = "Rescorla & Wagner (1972), in Classical Conditioning II, p. 64"
    needs = ("task.cues",)

    def setup(self, space: Space) -> None:
        """Start every strength at 0."""
        super().setup(space)
        self.weights = np.zeros(space.cues)

    def learn(self, step: Step) -> None:
        """Sum the present cues' strengths, and correct them if the outcome is due."""
        self.prediction, goes_on = 0.0, False
        for cue in range(len(self.weights)):
            if step.cues[cue]:
                self.prediction += self.weights[cue]
            if step.next_cues[cue]:
                goes_on = True
        is_due = step.outcome >= 0 or step.ends_trial or not goes_on
        change = self.lesson(step, step.reward - self.prediction if is_due else 0.0)
        for cue in range(len(self.weights)):
            if step.cues[cue]:
                self.weights[cue] += change
