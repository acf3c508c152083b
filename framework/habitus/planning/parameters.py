"""The one table of parameter values, by point, subject, phase and stage.

A cell does not hold its value, but names its source: a number, a distribution, or an array with a
number for each point. So the table is small, and values are worked out for one block at a time.
"""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from habitus.compiling import follow
from habitus.contract import trees
from habitus.contract.declarations import Parameter, aliases, parameters
from habitus.contract.plugin import Plugin
from habitus.contract.stream import keyed_fractions
from habitus.contract.values import ByStage, Distribution
from habitus.planning.group import Group
from habitus.support.errors import InputError, KeyPath, dotted

MODEL: KeyPath = ("controller",)  # where a subject keeps its architecture


def draw_name(tree: Plugin, path: KeyPath) -> str:
    """Return the text that keys the draws at a path, and names their column in `subjects`.

    One stage's path ends in `("stages", position)`. Places that one alias names, and that hold
    equal values, all take the name of the first, and so share their draws.
    """
    for alias in aliases(type(tree)):
        held = {}
        for place, stage, _, value in trees.targets(tree, alias):
            if stage is None or not isinstance(value, ByStage):
                held[place] = value
            elif stage < len(value.stages):
                held[*place, "stages", stage] = value.stages[stage]
        for place, value in held.items():
            first = next(other for other in held if held[other] == value)
            if first != place and path[: len(place)] == place:
                return _known_as(tree, (*first, *path[len(place) :]))
    return _known_as(tree, path)


def _known_as(tree: Plugin, path: KeyPath) -> str:
    names = trees.names_of(tree)
    return names[path] if path in names else dotted((names[path[:-2]], *path[-2:]))


def _give(tree: Plugin, targets: Sequence[trees.Target], value: Any, stages: int) -> None:
    """Set some places. One for a stage leaves the other stages, so that each draws apart."""
    for path, stage, declaration, _ in targets:
        given, old = declaration.check(value), follow(tree, path)
        if stage is not None and not isinstance(given, ByStage):
            given = ByStage.changed(old, stage, given, stages)
        setattr(follow(tree, path[:-1]), declaration.name, given)


class Draw(NamedTuple):
    """A value for each subject, within the bounds of all the parameters that share it."""

    key: tuple[object, ...]
    distribution: Distribution
    shared_by: list[Parameter]

    def of(self, subjects: np.ndarray) -> np.ndarray:
        """Return these subjects' values."""
        low, high = max(p.low for p in self.shared_by), min(p.high for p in self.shared_by)
        drawn = self.distribution.quantiles(keyed_fractions(self.key, subjects), low, high)
        return drawn if all(p.number_type is float for p in self.shared_by) else drawn.round()


class _Entry(NamedTuple):
    """Fills a parameter's cells: in one phase or from the start, and in one stage or in all."""

    phase: int | None
    path: KeyPath
    stage: int | None
    source: float | Draw | np.ndarray


class ParameterTable:
    """The parameters that vary in one architecture and group, and in that group's tasks.

    Args:
        tree: The architecture.
        group: The group.
        seed: Fixes the draws.
        swept: By path or alias, a value for each point of a sweep or a fit.
        changes: For each phase, the values that it sets by path or alias.

    Attributes:
        paths: The parameters, by their path in a subject.
        by_subject: Those whose starting value is drawn, or differs by point.
        staged: Those that differ by stage.
        later: Those that change during a subject's run, by their path in the architecture.
        drawn: The subjects' own draws, by name.
        cells: Each cell's source, by layer, parameter and stage. Layer 0 has a subject's own
            values, and then comes a layer for each phase.
        is_written: By phase and parameter, whether entering the phase writes the value.
    """

    def __init__(
        self,
        tree: Plugin,
        group: Group,
        seed: int,
        swept: Mapping[str, np.ndarray],
        changes: Sequence[Mapping[str, Any]],
    ) -> None:
        self.key, self.stages = (seed, group.name), group.stages
        self.drawn: dict[str, Draw] = {}
        self._declared: dict[KeyPath, Parameter] = {}
        self._entries: list[_Entry] = []
        self._draws: dict[tuple[str, str], Draw] = {}
        for path, (declaration, value) in trees.settings_of(tree).items():
            self._declared[*MODEL, *path] = declaration
            if declaration.number_type:
                self._add(tree, None, path, None, value)
        for text, values in swept.items():
            for path, stage, *_ in trees.targets(tree, text):
                self._entries.append(_Entry(None, (*MODEL, *path), stage, values))
        self._add_tasks(group)
        for number, values_set in enumerate(changes):
            self._add_phase(tree, number, values_set)

        entries = self._entries
        self.staged = {e.path for e in entries if e.stage is not None}
        later = self.staged | {e.path for e in entries if e.phase is not None}
        self.later = {path[len(MODEL) :] for path in later}
        own = (e for e in entries if e.phase is None)
        self.by_subject = {e.path for e in own if isinstance(e.source, Draw | np.ndarray)}
        self.paths = [path for path in self._declared if path in later or path in self.by_subject]
        self._entries = [e for e in entries if e.path in self.paths]
        self._fill(len(changes))
        for number, phase in enumerate(group.phases[1:], 1):  # it may bring back older values
            self.is_written[number] |= (
                self.is_written[number - 1] & group.phases[number - 1].is_copy
            )
            self.is_written[number] |= phase.resets

    def _add(
        self, tree: Plugin, phase: int | None, path: KeyPath, stage: int | None, value: Any
    ) -> None:
        """Enter a value of the architecture's: a number, a distribution, or one for each stage."""
        by_stage = [(stage, path, value)]
        if isinstance(value, ByStage):
            if len(value.stages) < self.stages:
                raise InputError(f"the task has {self.stages} stages, so give as many values", path)
            stages = [n for n in range(self.stages) if stage in (None, n)]
            by_stage = [(n, (*path, "stages", n), value.stages[n]) for n in stages]
        for number, place, given in by_stage:
            if isinstance(given, Distribution):
                given = self._draw(draw_name(tree, place), phase, given, path)
            self._entries.append(_Entry(phase, (*MODEL, *path), number, given))

    def _draw(self, name: str, phase: int | None, given: Distribution, path: KeyPath) -> Draw:
        """Return the draw with this name. What phases set is drawn apart from a subject's own."""
        stem, has_stage, stage = name.partition(".stages.")
        key = stem + ("" if phase is None else " set") + (f"@{stage}" if has_stage else "")
        draw = self._draws.setdefault((key, repr(given)), Draw((*self.key, key), given, []))
        draw.shared_by.append(self._declared[*MODEL, *path])
        if phase is None:
            self.drawn[name] = draw
        return draw

    def _add_tasks(self, group: Group) -> None:
        for position, task in enumerate(group.dynamics):
            swept = group.phases[group.tasks.index(task)].swept
            for name, values in swept.parameters.items() if swept else ():
                path = ("dynamics", position, name)
                self._declared[path] = parameters(task.plugin)[name]
                self._entries.append(_Entry(None, path, None, values))

    def _add_phase(self, tree: Plugin, phase: int, values: Mapping[str, Any]) -> None:
        """Enter what a phase sets. Its draws are named from a tree that holds its values."""
        settings = [(trees.targets(tree, text), value) for text, value in values.items()]
        tree = copy.deepcopy(tree) if settings else tree
        for targets, value in settings:
            _give(tree, targets, value, self.stages)
        for targets, value in settings:
            _give(tree, targets, value, self.stages)  # a later one may have replaced it
            for path, stage, *_ in targets:
                self._add(tree, phase, path, stage, follow(tree, path))

    def _fill(self, phases: int) -> None:
        self.cells = np.zeros((1 + phases, len(self.paths), self.stages), np.int64)
        self.is_written = np.zeros((phases, len(self.paths)), bool)
        for number, (phase, path, stage, _) in enumerate(self._entries):
            layers = slice(None) if phase is None else 1 + phase
            stages = slice(None) if stage is None else slice(stage, stage + 1)
            self.cells[layers, self.paths.index(path), stages] = number
            if phase is not None:
                self.is_written[phase : phase + 2, self.paths.index(path)] = True
        # Elsewhere a hook may have changed its own parameter, and that stands.
        self.is_written[0] = self.is_written[:, [path in self.staged for path in self.paths]] = True

    def filled_by(self, values: np.ndarray) -> np.ndarray:
        """Return which cells take their value from one of the `swept` arrays."""
        return np.isin(self.cells, [n for n, e in enumerate(self._entries) if e.source is values])

    def values(self, points: np.ndarray, subjects: np.ndarray) -> np.ndarray:
        """Return the cells' values for some rows: by row, layer, parameter and stage."""
        by_source = np.empty((len(subjects), len(self._entries)))
        for number, (*_, source) in enumerate(self._entries):
            if isinstance(source, Draw):
                by_source[:, number] = source.of(subjects)
            else:
                by_source[:, number] = source[points] if isinstance(source, np.ndarray) else source
        return by_source.take(self.cells, axis=1)

    def by_path(
        self, layer: np.ndarray, stage: int = 0, root: KeyPath = MODEL
    ) -> dict[KeyPath, Any]:
        """Return one row's values in one layer, for the tree at `root`, as hooks see them."""
        return {
            path[len(root) :]: (self._declared[path].number_type or float)(value)
            for path, value in zip(self.paths, layer[:, stage], strict=True)
            if path[: len(root)] == root
        }
