"""The loop that scores recorded choices. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass

import numpy as np

from habitus.compiling import Shared, Table, rarely
from habitus.engine.block import ROW, Block
from habitus.engine.subject import Subject
from habitus.support.errors import RunError

FLOOR = 1e-150  # the chance given to a choice that the model rules out, so that a search can go on


@dataclass(eq=False)
class Scorer(Shared):
    """Leads each subject of a block, with its own parameters, through the same recorded steps.

    Attributes:
        steps: Each recorded step's phase, state, action, edge, amounts, latency and variables.
        has_latencies: Whether recorded latencies are scored too.
        span: The first step, and the one after the last.
        totals: Each subject's log likelihood.
        traces: For the first subject, by step: the choice's chance, the density of its latency (NaN
            if that is not scored), then the block's signals.
    """

    block: Block
    steps: Table
    span: np.ndarray
    totals: np.ndarray
    traces: np.ndarray
    has_latencies: bool

    def score(self, count: float) -> int:
        """Score the first `count` subjects."""
        block = self.block
        for row in range(int(count)):
            subject, position = block.subjects[row], self.span[0]
            self.totals[row], block.cursor[ROW] = 0.0, row
            while position < self.span[1]:
                block.enter(subject, row)
                subject.announce(block.phases[subject.phase])
                position = self.follow(subject, row, position)
                subject.phase += 1
        return 0

    def follow(self, subject: Subject, row: int, start: int) -> int:
        """Add the steps of the present phase to a subject's total, and return where they end."""
        block, step, choice, product = self.block, subject.step, subject.choice, 1.0
        tables, position, end = block.phases[subject.phase], start, self.span[1]
        while position < end and self.steps[position].phase == subject.phase:
            recorded = self.steps[position]
            node, action = tables.nodes[recorded.state], recorded.action
            subject.go_to(tables, recorded.state)
            block.settings.on_step(subject, node.stage)
            subject.show_variables(tables, recorded.variables)
            choice.is_scored, choice.recorded = True, recorded.latency
            if is_timed := self.has_latencies and not math.isnan(recorded.latency):
                choice.density[:] = math.nan
            subject.deliberate(node)
            chance = choice.weight[action] / subject.total_weight
            density = choice.density[action] if is_timed else math.nan
            if is_timed and math.isnan(density):
                raise RunError("it states no distribution of latency, so fit the choices alone")
            product *= max(chance * density if is_timed else chance, FLOOR)
            if not FLOOR <= product <= 1 / FLOOR:  # a logarithm costs a third as much as a step
                self.totals[row], product = self.totals[row] + math.log(product), 1.0
            latency = recorded.latency
            if math.isnan(latency):
                latency = choice.latency + choice.extra_latency[action]
            step.action, step.duration = action, tables.duration(node, latency)
            for outcome in range(len(step.outcomes)):
                step.outcomes[outcome] = recorded.amounts[outcome]
            subject.arrive(tables, node, recorded.edge)
            subject.controller.learn(step)
            block.journal.written[0] = 0
            if row == 0:
                self.keep(subject, position, chance, density)
            position += 1
        self.totals[row] += math.log(product)
        return position

    @rarely
    def keep(self, subject: Subject, position: int, chance: float, density: float) -> None:
        """Write a row of `traces`."""
        self.traces[position, 0], self.traces[position, 1] = chance, density
        for slot in range(self.block.signals.count):
            self.traces[position, 2 + slot] = self.block.signals.read(subject, slot)
