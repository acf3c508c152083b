"""Batch out the value of each parameter that differs by subject, phase or stage."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from habitus.compiling import Slots
from habitus.contract import trees
from habitus.contract.declarations import Parameter
from habitus.contract.plugin import Plugin
from habitus.contract.stream import keyed_fractions
from habitus.contract.values import ByStage, Distribution
from habitus.engine.block import Settings
from habitus.scenario.schema import PhaseSpec
from habitus.support.errors import InputError, KeyPath, dotted


def _stages(target: trees.Target) -> slice:
    return slice(None) if target.stage is None else slice(target.stage, target.stage + 1)


class ParameterTable:
    """The varying parameters of one architecture in one group.

    Attributes:
        paths: The parameters that vary in any way.
        by_subject: Those whose starting value is drawn for each subject, or swept.
        later: Those that change during a life.
    """

    def __init__(
        self,
        name: str,
        tree: Plugin,
        phases: Sequence[PhaseSpec],
        stages: int,
        key: tuple[Any, ...],
        swept: Mapping[str, np.ndarray],
    ) -> None:
        self.stages, self.key = stages, key
        self.declared = trees.settings_of(tree)
        self.changes = [
            [
                (target, target.declaration.check(setting.value))
                for text, setting in phase.set.items()
                if setting.architectures is None or name in setting.architectures
                for target in trees.targets(tree, text)
            ]
            for phase in phases
        ]
        given = [(path, value) for path, (_, value) in self.declared.items()]
        changed = [(target.path, value) for phase in self.changes for target, value in phase]
        self.staged = {path for path, value in given + changed if isinstance(value, ByStage)}
        self.staged |= {t.path for phase in self.changes for t, _ in phase if t.stage is not None}
        self.swept = [
            (t, values) for text, values in swept.items() for t in trees.targets(tree, text)
        ]
        self.staged |= {target.path for target, _ in self.swept if target.stage is not None}
        self.by_subject = {target.path for target, _ in self.swept} | {
            path for path, value in given if isinstance(value, Distribution)
        }
        self.later = self.staged | {path for path, _ in changed}
        self.paths = [path for path in self.declared if path in self.later | self.by_subject]
        for path, value in given + changed:
            if isinstance(value, ByStage) and len(value.stages) < stages:
                raise InputError(f"the task has {stages} stages, so give as many values", path)

    def _values(self, declaration: Parameter, value: Any, key: str, subjects: np.ndarray) -> Any:
        """Return a value for each subject and stage, or what broadcasts to that."""
        if isinstance(value, ByStage):
            each = [
                self._values(declaration, staged, f"{key}@{stage}", subjects)
                + np.zeros((len(subjects), 1))
                for stage, staged in enumerate(value.stages[: self.stages])
            ]
            return np.hstack(each)
        if not isinstance(value, Distribution):
            return float(value)
        fractions = keyed_fractions((*self.key, key), subjects)
        drawn = value.quantiles(fractions, declaration.low, declaration.high)[:, None]
        return drawn if declaration.number_type is float else drawn.round()

    def table(self, points: np.ndarray, subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the subjects' own values by slot and stage, and the same for each phase."""
        own = np.empty((len(subjects), len(self.paths), self.stages))
        for slot, path in enumerate(self.paths):
            own[:, slot] = self._values(*self.declared[path], dotted(path), subjects)
        for target, swept in self.swept:
            own[:, self.paths.index(target.path), _stages(target)] = swept[points, None]
        values = np.repeat(own[:, None], len(self.changes), axis=1)
        for phase, changes in enumerate(self.changes):
            for target, value in changes:
                drawn = self._values(
                    target.declaration, value, f"{dotted(target.path)} set", subjects
                )
                values[:, phase, self.paths.index(target.path), _stages(target)] = drawn
        return own, values

    def drawn(self, points: np.ndarray, subjects: np.ndarray) -> dict[str, np.ndarray]:
        """Return the subjects' own values of the parameters that have a distribution."""
        found = {}
        for path, own in zip(
            self.paths, self.table(points, subjects)[0].swapaxes(0, 1), strict=True
        ):
            given = self.declared[path][1]
            if isinstance(given, Distribution):
                found[dotted(path)] = own[:, 0]
            for stage, value in enumerate(getattr(given, "stages", [])[: self.stages]):
                if isinstance(value, Distribution):
                    found[f"{dotted(path)}.stages.{stage}"] = own[:, stage]
        return found

    def starting(self, own: np.ndarray, stage: int = 0) -> dict[KeyPath, Any]:
        """Return one subject's values for a stage by path, as hooks should see them."""
        kinds = [self.declared[path][0].number_type or float for path in self.paths]
        return {
            path: kind(v) for path, kind, v in zip(self.paths, kinds, own[:, stage], strict=True)
        }

    def settings(self, values: np.ndarray, others: Mapping[KeyPath, np.ndarray]) -> Settings:
        """Return what the engine writes into subjects as they go, and `others` at their birth."""
        for slot, path in enumerate(self.paths):
            touched = [any(target.path == path for target, _ in phase) for phase in self.changes]
            for phase in range(1, len(touched)):
                # A hook may have changed its own parameter; only a `set` or its end overrides that.
                if not (touched[phase] or touched[phase - 1] or path in self.staged):
                    values[:, phase, slot] = np.nan
        staged = [slot for slot, path in enumerate(self.paths) if path in self.staged]
        paths = [*(("controller", *path) for path in self.paths), *others]
        values = np.pad(values, ((0, 0), (0, 0), (0, len(others)), (0, 0)), constant_values=np.nan)
        for slot, own in enumerate(others.values(), len(self.paths)):
            values[:, 0, slot, 0] = own
        return Settings(
            Slots(paths),
            values,
            Slots([paths[slot] for slot in staged]),
            np.array(staged, np.int64),
        )
