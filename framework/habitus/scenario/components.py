"""Build a scenario's tasks, architectures, measures and groups, each on its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from habitus.contract import trees
from habitus.contract.kinds import Controller, Measure
from habitus.contract.plugin import Plugin, walk
from habitus.contract.values import checked
from habitus.scenario.draft import Draft
from habitus.scenario.schema import Bin, Binned, PhaseSpec, ScenarioSpec
from habitus.support.errors import InputError, KeyPath, pick
from habitus.tasks.graph import TaskGraph, build_task


@dataclass(frozen=True)
class Measured:
    """A measure plugin, and the width of its bins."""

    plugin: Measure
    bin: Bin | None
    figure: str


class Components:
    """What a scenario is made of, before `checks` has seen that the pieces agree."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.at = draft, draft.origins.at
        with self.at():
            self.spec = spec = checked(ScenarioSpec, draft.data)
        self.name, self.seed, self.subjects = spec.name, spec.seed, spec.subjects
        self.tasks: dict[str, TaskGraph] = {}
        for name, task in spec.tasks.items():
            with self.at("tasks", name):
                self.tasks[name] = build_task(task, draft.folder)
        with self.at("architectures"):
            names = spec.architectures
            chosen = [pick("architecture", name, names) for name in draft.chosen or names]
        self.architectures = {name: self._build_architecture(name) for name in chosen}
        self.measures = {name: self._build_measure(name) for name in spec.measures}
        self.outcomes = self._build_outcomes()
        drawn = (name for phase in spec.phases.values() for name in phase.variables)
        own = (n for task in self.tasks.values() if task.plugin for n in task.plugin.variables)
        self.variables = list(dict.fromkeys((*drawn, *own)))
        spec.groups = spec.groups or {"all": list(spec.phases)}
        self.groups = {name: self._build_group(name) for name in spec.groups}

    def _build_architecture(self, name: str) -> Controller:
        with self.at("architectures", name):
            return trees.build(self.spec.architectures[name], Controller, self.draft.folder)

    def _build_measure(self, name: str) -> Measured:
        given = self.spec.measures[name]
        settings = dict(given) if isinstance(given, Mapping) else {"use": given}
        with self.at("measures", name):
            own = checked(Binned, {key: settings.pop(key, None) for key in Binned.model_fields})
            plugin = trees.build(settings, Measure, self.draft.folder)
            return Measured(plugin, own.bin, own.figure or name)

    def _build_outcomes(self) -> dict[str, float]:
        """Return the starting utilities, which must cover every outcome that a task delivers."""
        declared = self.spec.outcomes
        utilities = dict(declared or {})
        for name, task in self.tasks.items():
            for position, edge in enumerate(task.spec.transitions):
                for outcome in edge.outcome:
                    if declared is not None and outcome not in declared:
                        with self.at("tasks", name, "transitions", position, "outcome"):
                            pick("outcome", outcome, declared)
                    utilities.setdefault(outcome, 1.0)
        return utilities

    def _build_group(self, group: str) -> dict[str, PhaseSpec]:
        labelled, times = {}, Counter[str]()
        for position, name in enumerate(self.spec.groups[group]):
            with self.at("groups", group, position):
                times[pick("phase", name, self.spec.phases)] += 1
                label = name if times[name] == 1 else f"{name}#{times[name]}"
                if label in labelled:
                    raise InputError(f"two phases would be labelled '{label}'")
                labelled[label] = self.spec.phases[name]
        return labelled

    def task_of(self, phase: PhaseSpec) -> TaskGraph:
        """Return a phase's task."""
        return self.tasks[phase.task or ""]

    def roots(self) -> dict[KeyPath, Plugin]:
        """Return the tree of each architecture, task plugin and measure, by its place."""
        return {
            **{("architectures", name): tree for name, tree in self.architectures.items()},
            **{("tasks", name): task.plugin for name, task in self.tasks.items() if task.plugin},
            **{("measures", name): measure.plugin for name, measure in self.measures.items()},
        }

    def plugins(self) -> list[Plugin]:
        """Return every plugin that the scenario uses."""
        return [plugin for root in self.roots().values() for plugin in walk(root)]
