"""Architectures that go through one group's phases together, and pictures of how they stand."""

import threading
from collections.abc import Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from habitus.batch.batches import Batch
from habitus.batch.gather import Gatherer
from habitus.batch.parts import BlockResult
from habitus.explore.setup import Setup
from habitus.figures import curves, style
from habitus.figures.drawing import picture_of
from habitus.figures.overlay import Overlay
from habitus.measuring.logs import Log, Vocabulary
from habitus.measuring.tally import Tally
from habitus.results.overlays import macros_at
from habitus.running.experiment import Experiment


class Panel:
    """One architecture's subjects, with their measures and macros so far."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, population = experiment, experiment.population
        self.cohort = population.cohort
        self._batch = Batch(self.cohort, Vocabulary(self.cohort.plan), logged=0)
        self._tally = Tally(self._batch.stretches, None)
        self._log = Log(self._batch.vocabulary, first=0)
        population.listeners = [*population.listeners, self._tally, self._log]
        for listener in population.listeners:
            listener.start(population)
        self.subject = experiment.agents[0]
        self._graphs = {task: picture_of(task) for task in self.cohort.group.tasks}

    def macros(self) -> list[tuple[str, Sequence[str]]]:
        """Return subject 0's macros."""
        changes = pd.DataFrame(self._log.macros().to_pydict())
        return macros_at(changes[changes["subject"] == 0])

    @property
    def has_maze(self) -> bool:
        """Whether any task is drawn as a maze, which needs more height than a graph."""
        return any(graph.is_map for graph in self._graphs.values())

    def graph(self) -> Figure:
        """Draw the task that subject 0 is in, with its position and its macros."""
        group = self.cohort.group
        graph = self._graphs[group.tasks[group.labels.index(self.subject.phase)]]
        return graph.draw(Overlay(macros=self.macros(), here=self.subject.state), shown=False)

    def measures(self) -> pd.DataFrame:
        """Return the curves so far, with the columns of a result's `measures`."""
        batch, log, gatherer = self._batch, self._log, Gatherer([self._batch])
        rows, means = range(batch.plan.rows), self._tally.means()
        gatherer.add(batch, BlockResult(rows, 0, means, log.events(), log.macros()))
        return gatherer.measures().query("n > 0").drop(columns="point").reset_index(drop=True)


class Comparison:
    """Steps its panels by the same simulated time. A reset makes a new one.

    Attributes:
        revalued: When each change of utility was made, the outcome, and its new utility.
        lock: Hold it to look at the panels while another thread may be stepping them.
    """

    def __init__(self, setup: Setup, group: str | None = None) -> None:
        self.setup, self.values = setup, dict(setup.values)
        self.group, scenario = group or setup.group, setup.changed()
        start = partial(Experiment, scenario, group=self.group, engine=setup.engine)
        self.panels = {name: Panel(start(architecture=name)) for name in scenario.architectures}
        self.steps, self.time, self.running = 0, 0.0, True
        self.revalued: list[tuple[float, str, float]] = []
        self.lock = threading.RLock()

    def step(self) -> None:
        """Advance every subject by the setup's tick."""
        with self.lock:
            tick = self.setup.tick
            for panel in self.panels.values():
                panel.experiment.tick = tick
                panel.experiment.step()
            self.steps, self.time = self.steps + 1, self.time + tick
            self.running = any(panel.experiment.running for panel in self.panels.values())

    def devalue(self, outcome: str) -> None:
        """Make an outcome as bad as it was good at the start, or worth -1 if it was worth 0."""
        utility = -abs(self.setup.scenario.outcomes[outcome]) or -1.0
        with self.lock:
            for panel in self.panels.values():
                panel.experiment.revalue(outcome, utility)
            self.revalued.append((self.time, outcome, utility))

    def curves(self) -> dict[str, Figure]:
        """Plot each measure that has a value yet."""
        measures, figures = self.setup.scenario.measures, {}
        if not measures:
            return {}
        table = pd.concat([panel.measures() for panel in self.panels.values()], ignore_index=True)
        for name, measure in measures.items():
            rows = table[table["measure"] == name]
            if rows.empty:
                continue
            bins = measure.bin.plain() if measure.bin else None
            ax = style.new_figure(9, 2.7, shown=False).subplots()
            figures[name] = curves.plot(rows, measure.plugin.label(), bins, ax, shown=False)
            if bins and "steps" in bins:
                ax.set_xlabel("Actions taken")  # on this page, a step is a tick
        return figures
