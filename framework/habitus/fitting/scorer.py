"""The loop that scores recorded choices. This code runs both as it is and compiled."""

import math
from dataclasses import dataclass

import numpy as np

from habitus.compiling import Row, apart, rarely
from habitus.engine.block import ROW
from habitus.engine.subject import PhaseTables
from habitus.fitting.follower import Follower

FLOOR = 1e-150  # the chance given to a choice that the model rules out, so that a search can go on
WIDTH, IS_FILTER, IS_TRAINING, IS_TRACED, IS_UNTIMED = range(5)


@dataclass(eq=False)
class Scorer(Follower):
    """Scores recorded steps for teams of subjects, each of which has its own parameters.

    As a particle filter it has one team, whose subjects differ only in their own draws. Each is
    weighed by the chance that it gave to the choices, and the unlikely are replaced by copies.

    Attributes:
        has_latencies: Whether recorded latencies are scored too.
        spans: Each team's first step, and the end of its steps.
        job: The `WIDTH` of a team; whether it `IS_FILTER`; whether it `IS_TRAINING`, so that
            held-out steps do not count; and whether it `IS_TRACED`. `IS_UNTIMED` is set if a
            latency met no distribution.
        totals: Each subject's log likelihood. A filter's is the first.
        products: What has not yet gone into those, since a logarithm costs a third of a step.
        chances: Each subject's chance of the present choice.
        densities: Its density of the present latency, or 1 if that is not scored.
        has_failed: Whether it has given invalid weights, as by overflowing. It is then ruled out.
        weights: Each particle's share.
        copies: How many of each particle a resampling keeps.
        traces: By step: the choice's chance, that times the latency's density, and the block's
            signals. They are means over the particles.
    """

    has_latencies: bool
    spans: np.ndarray
    job: np.ndarray
    totals: np.ndarray
    products: np.ndarray
    chances: np.ndarray
    densities: np.ndarray
    has_failed: np.ndarray
    weights: np.ndarray
    copies: np.ndarray
    traces: np.ndarray

    def score(self, teams: float) -> int:
        """Score the first teams."""
        self.has_failed[:] = False
        for team in range(int(teams)):
            first = team * self.job[WIDTH]
            self.lead(first, first + self.job[WIDTH], self.spans[team, 0], self.spans[team, 1])
        return 0

    def lead(self, first: int, end: int, start: int, stop: int) -> None:
        """Score one team. Its subjects take turns, so one's arithmetic fills another's waits."""
        job, condition = self.job, 0
        for row in range(first, end):
            self.totals[row], self.products[row], self.weights[row] = 0.0, 1.0, 1 / job[WIDTH]
        for position in range(start, stop):
            recorded = self.steps[position]
            if recorded.is_spare and job[IS_TRAINING]:
                continue
            if self.conditions is not None:
                if recorded.condition != condition:
                    for row in range(first, end):
                        self.conditions.change(self.block, row, condition, recorded.condition)
                condition = recorded.condition
            if recorded.begins:
                for row in range(first, end):
                    self.block.cursor[ROW] = row
                    self.begin(row, recorded)
            self.follow(first, end, self.block.phases[recorded.phase], recorded)
            if job[IS_TRACED]:
                self.keep(end, position - start)
            if not recorded.is_forced:
                counted = self.reweigh(end) if job[IS_FILTER] else end
                if not (recorded.is_held_out and job[IS_TRAINING]):
                    self.add(first, counted)
        for row in range(first, end):
            self.totals[row] += math.log(self.products[row])

    @apart
    def follow(self, first: int, end: int, tables: PhaseTables, recorded: Row) -> None:
        """Have each subject weigh a recorded action, and then learn from it."""
        block, node, action = self.block, tables.nodes[recorded.state], recorded.action
        is_timed = self.has_latencies and not (recorded.is_forced or math.isnan(recorded.latency))
        is_joint = is_timed and not self.job[IS_TRACED]
        for row in range(first, end):
            subject, block.cursor[ROW] = block.subjects[row], row
            step, choice = subject.step, subject.choice
            subject.go_to(tables, recorded.state)
            block.settings.on_step(subject, node.stage)
            subject.show_variables(tables, recorded.variables)
            choice.is_scored, choice.recorded = True, recorded.latency
            choice.is_timed, choice.is_joint = is_timed, is_joint
            if is_timed:
                choice.density[:] = math.nan
            if self.has_failed[row] or not subject.weigh(node):
                if self.job[IS_TRACED] and not self.job[IS_FILTER]:
                    subject.refuse(node)
                self.has_failed[row], self.chances[row], self.densities[row] = True, 0.0, 1.0
                continue
            self.chances[row] = choice.weight[action] / subject.total_weight
            self.densities[row] = choice.density[action] if is_timed else 1.0
            if is_timed and math.isnan(self.densities[row]):
                self.job[IS_UNTIMED], self.densities[row] = 1, 1.0
            latency = recorded.latency
            if math.isnan(latency):
                latency = choice.latency + choice.extra_latency[action]
            step.action, step.duration = action, tables.duration(node, latency)
            for outcome in range(len(step.outcomes)):
                step.outcomes[outcome] = recorded.amounts[outcome]
            subject.arrive(tables, node, recorded.edge)
            step.learning = step.learning & recorded.teaches
            subject.controller.learn(step)
            block.journal.written[0] = 0

    def add(self, first: int, end: int) -> None:
        """Count the present step in some subjects' likelihoods."""
        for row in range(first, end):
            product = self.products[row] * max(self.chances[row] * self.densities[row], FLOOR)
            if not FLOOR <= product <= 1 / FLOOR:
                self.totals[row], product = self.totals[row] + math.log(product), 1.0
            self.products[row] = product

    @apart
    def reweigh(self, count: int) -> int:
        """Weigh the particles by the present step, and leave their mean chance in the first."""
        mean = squares = 0.0
        for row in range(count):
            self.weights[row] *= max(self.chances[row] * self.densities[row], FLOOR)
            mean += self.weights[row]
        for row in range(count):
            self.weights[row] /= mean
            squares += self.weights[row] ** 2
        if 1 / squares < count / 2:  # the effective number of particles
            self.resample(count)
        self.chances[0], self.densities[0] = mean, 1.0
        return 1

    @rarely
    def resample(self, count: int) -> None:
        """Keep each particle in proportion to its weight, by systematic resampling."""
        subjects, spare = self.block.subjects, 0
        point = subjects[0].chance.random()
        for row in range(count):
            point += count * self.weights[row]
            self.copies[row], self.weights[row] = int(point), 1 / count
            point -= self.copies[row]
        for row in range(count):
            while self.copies[row] > 1 and spare < count:
                if self.copies[spare] == 0:
                    subjects[spare].take_controller(subjects[row])
                    self.copies[row] -= 1
                    self.has_failed[spare] = self.has_failed[row]
                spare += 1

    @rarely
    def keep(self, count: int, place: int) -> None:
        """Write a row of `traces`. The signals are those of the particles that made the choice."""
        trace, signals, total = self.traces[place], self.block.signals, 0.0
        trace[:] = 0.0
        for row in range(count):
            trace[0] += self.weights[row] * self.chances[row]
            trace[1] += self.weights[row] * self.chances[row] * self.densities[row]
            weight = self.weights[row] * max(self.chances[row] * self.densities[row], FLOOR)
            for slot in range(signals.count):
                trace[2 + slot] += weight * signals.read(self.block.subjects[row], slot)
            total += weight
        trace[2:] /= total
