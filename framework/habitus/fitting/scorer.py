"""The loop that scores recorded choices. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass

import numpy as np

from habitus.compiling import Shared
from habitus.engine.block import Block
from habitus.fitting.data import ACTION, EDGE, PHASE, STATE

FLOOR = 1e-150  # the chance given to a choice that the model rules out, so that a search can go on


@dataclass(eq=False)
class Scorer(Shared):
    """Leads each subject of a block, with its own parameters, through the same recorded steps.

    Attributes:
        span: The first step, and the one after the last.
        totals: Each subject's log likelihood.
        traces: For the first subject, by step: the choice's chance, then the block's signals.
    """

    block: Block
    steps: np.ndarray
    amounts: np.ndarray
    latency: np.ndarray
    span: np.ndarray
    totals: np.ndarray
    traces: np.ndarray

    def score(self, count: float) -> int:
        """Score the first `count` subjects."""
        block = self.block
        for row in range(int(count)):
            subject, total, product = block.subjects[row], 0.0, 1.0
            step, choice = subject.step, subject.choice
            for position in range(self.span[0], self.span[1]):
                while not subject.entered or subject.leg < self.steps[position, PHASE]:
                    subject.leg += 1 if subject.entered else 0
                    block.enter(subject, row)
                    subject.announce(block.legs[subject.leg])
                leg, action = block.legs[subject.leg], self.steps[position, ACTION]
                subject.state = self.steps[position, STATE]
                block.settings.on_step(subject, row, leg)
                weights = subject.deliberate(leg)
                chance = choice.weight[action] / weights
                product *= max(chance, FLOOR)
                if product < FLOOR:  # a logarithm costs as much as the rest of a step
                    total, product = total + math.log(product), 1.0
                latency = self.latency[position]
                if math.isnan(latency):
                    latency = choice.latency + choice.extra_latency[action]
                step.action, step.duration = action, latency + leg.task.dwell[subject.state]
                for outcome in range(len(step.outcomes)):
                    step.outcomes[outcome] = self.amounts[position, outcome]
                subject.arrive(leg, self.steps[position, EDGE])
                subject.controller.learn(step)
                block.journal.written[0] = 0
                if row == 0:
                    self.traces[position, 0] = chance
                    for slot in range(block.signals.count):
                        self.traces[position, 1 + slot] = block.signals.read(subject, slot)
            self.totals[row] = total + math.log(product)
        return 0
