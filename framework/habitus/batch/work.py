"""Cut a run into blocks of subjects, and run one block."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from habitus.contract.plugin import by_path
from habitus.engine.cohort import Cohort, Group, signals_of
from habitus.engine.loops import Engine, Mode
from habitus.engine.population import Listener, Population
from habitus.engine.scheduler import Experiment
from habitus.errors import dotted
from habitus.measuring.logs import Log, Vocabulary
from habitus.measuring.tally import Lengths, Plan, Stretch, Tally
from habitus.scenario.scenario import Scenario

BLOCK_STEPS = 4_000_000  # long enough to hide the milliseconds that building a block takes
LOGGED_STEPS = 250_000
BLOCK_BYTES = 32 * 2**20
_TYPICAL_STEPS = {"steps": 1, "trials": 3, "seconds": 1, "rewards": 5}


@dataclass
class Harvest:
    """What one block leaves behind.

    Attributes:
        means: For each stretch, each subject's value in each bin.
        drawn: Each subject's own value of each parameter that has a distribution.
        cautions: What plugins have to say, and of how many subjects.
    """

    steps: int
    means: dict[Stretch, np.ndarray]
    events: pa.Table
    macros: pa.Table
    drawn: dict[str, np.ndarray]
    cautions: dict[str, int]


class Stop(threading.Event):
    """Ends a block early, when the run is interrupted or another block has failed."""

    def start(self, population: Population) -> None:
        """Do nothing."""

    def take(self, events: int, journal: np.ndarray) -> None:
        """Raise once stopped."""
        if self.is_set():
            raise KeyboardInterrupt


class Work:
    """One cohort's share of a run."""

    def __init__(self, cohort: Cohort, vocabulary: Vocabulary, logged: int) -> None:
        self.cohort, self.vocabulary, self.logged = cohort, vocabulary, logged
        self.plan = Plan(cohort)
        stops = (phase.stop for phase in cohort.group.phases)
        self.typical_steps = sum(_TYPICAL_STEPS[unit] * length for unit, length in stops)
        self.subject_bytes = cohort.subject_bytes + 3 * self.plan.subject_bytes

    def blocks(self, workers: int, size: int | None = None) -> Iterator[range]:
        """Cut the subjects into blocks. No result depends on where the cuts fall."""
        subjects, start = self.cohort.scenario.subjects, 0
        slowness = 1 if self.cohort.stepping.is_compiled else 200
        most = min(BLOCK_BYTES / self.subject_bytes, BLOCK_STEPS / slowness / self.typical_steps)
        if subjects * self.typical_steps > LOGGED_STEPS:
            most = subjects / (workers * math.ceil(subjects / most / workers))
        while start < subjects:
            room = most
            if self.logged - start > LOGGED_STEPS / self.typical_steps:
                room = min(most, LOGGED_STEPS / self.typical_steps)
            end = min(subjects, start + (size or math.ceil(room)))
            yield range(start, end)
            start = end

    def compile(self) -> None:
        """Get the machine code ready, so that no block has to wait for it."""
        Population(self.cohort, [0], [Tally(self.plan, None)] if self.plan.stretches else [])

    def run(self, subjects: range, stop: Stop) -> Harvest:
        """Run a block through all of its phases."""
        lengths = Lengths()
        if self.plan.needs_lengths:
            self._live(subjects, [stop, lengths])
        tally = Tally(self.plan, lengths.found if self.plan.needs_lengths else None)
        log = Log(self.vocabulary, self.logged)
        population = self._live(subjects, [stop, log, *([tally] if self.plan.stretches else [])])
        pool = population.block.subjects
        return Harvest(
            steps=int(pool.get("lived").sum()),
            means=tally.means() if self.plan.stretches else {},
            events=log.events(),
            macros=log.macros(),
            drawn=self.cohort.variation.drawn(population.subjects),
            cautions={
                f"{dotted(path) or 'controller'}: {message}": count
                for path, plugin in by_path(self.cohort.blueprint)
                for name, message in plugin.cautions.items()
                if (count := int(np.count_nonzero(pool.get("controller", *path, *name.split(".")))))
            },
        )

    def _live(self, subjects: range, listeners: list[Listener]) -> Population:
        model = Experiment.for_block(self.cohort, subjects, listeners)
        while model.running:
            model.step()
        # A Mesa model refers to itself, so it would hold the records until the next collection.
        population = model.population
        del model.population
        population.listeners = ()
        return population


def divide(scenario: Scenario, engine: Engine, logged: int, is_part: bool = False) -> list[Work]:
    """Return the work of each architecture and group, once all of it is known to be sound."""
    groups = [Group(scenario, name) for name in scenario.groups]
    mode = Mode(engine)
    cohorts = [Cohort(scenario, a, group, mode) for a in scenario.architectures for group in groups]
    for text, path in signals_of(scenario).items():
        if all(text in cohort.lacks for cohort in cohorts) and not (
            is_part or scenario.draft.chosen
        ):
            with scenario.at(*path):
                raise cohorts[0].lacks[text]
    vocabulary = Vocabulary(scenario)
    return [Work(cohort, vocabulary, logged) for cohort in cohorts]
