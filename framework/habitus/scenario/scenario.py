"""A scenario whose parts are built and agree with each other."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from habitus.contract import trees
from habitus.contract.kinds import Controller, Measure
from habitus.contract.plugin import Plugin, walk
from habitus.contract.registry import is_importable
from habitus.contract.values import checked
from habitus.reading.documents import Document, typed
from habitus.reading.inputs import read_bytes
from habitus.scenario import checks
from habitus.scenario.bundled import locate
from habitus.scenario.changes import changed, rooted
from habitus.scenario.schema import Bin, Binned, PhaseSpec, ScenarioSpec
from habitus.scenario.writing import to_yaml
from habitus.support.errors import InputError, Key, KeyPath, unknown
from habitus.tasks.graph import TaskGraph, build_task


@dataclass(frozen=True)
class Measured:
    """A measure plugin, and the width of its bins."""

    plugin: Measure
    bin: Bin | None
    figure: str


@dataclass(frozen=True)
class Draft:
    """A scenario before it is checked, with where each part of it was written."""

    data: Mapping[str, Any]
    folder: Path
    document: Document | None = None
    options: tuple[tuple[KeyPath, str], ...] = ()
    chosen: Sequence[str] | None = None

    @classmethod
    def of(cls, given: "ScenarioLike") -> "Draft":
        """Start from a bundled name, a path, a mapping or a scenario."""
        if isinstance(given, Scenario):
            return given.draft
        if isinstance(given, Mapping):
            return cls(given, Path.cwd())
        path = locate(given)
        document = Document(read_bytes(path), str(path))
        if not isinstance(document.data, dict):
            cause = "a scenario is a mapping with keys such as `tasks` and `phases`"
            raise InputError(cause, origin=document.origin(()))
        return cls({"name": path.stem} | document.data, path.resolve().parent, document)

    def origin(self, path: KeyPath) -> str:
        """Name the option, or else the file and line, that gave the value at a path."""
        for keys, option in reversed(self.options):
            if path[: len(keys)] == keys:
                return option
        return self.document.origin(path) if self.document else ""


class Scenario:
    """An experiment: tasks, architectures, phases, groups, measures and claims.

    Give a bundled name, a path or a mapping, or a scenario file's keys as keyword arguments.
    In Python a task may be a networkx graph, and any plugin may be an object.

    Attributes:
        tasks: Each task by name. Its `graph` is a networkx graph.
        architectures: Each architecture's plugin tree, by name.
        groups: For each group, its phases by label. A repeated phase is labelled `name#2`.
        outcomes: Each outcome's starting utility.

    Raises:
        InputError: Something is wrong. The message names the place and the cause.
    """

    def __init__(self, given: "ScenarioLike | Draft | None" = None, /, **keys: Any) -> None:
        draft = given if isinstance(given, Draft) else Draft.of({} if given is None else given)
        self.draft = _with_values(draft, keys, "")
        with self.at():
            self.spec = spec = checked(ScenarioSpec, self.draft.data)
        self.name, self.seed, self.subjects = spec.name, spec.seed, spec.subjects
        self.tasks: dict[str, TaskGraph] = {}
        for name, task in spec.tasks.items():
            with self.at("tasks", name):
                self.tasks[name] = build_task(task, draft.folder)
        self.architectures = self._build_architectures()
        self.measures = {name: self._build_measure(name) for name in spec.measures}
        self.outcomes = checks.outcomes(self)
        checks.phases(self)
        self.groups = self._build_groups()
        self.partners = checks.partners(self)
        checks.measures(self)
        checks.assumptions(self)
        self.claims = checks.claims(self)
        self.points = None
        if spec.sweep:
            from habitus.scenario.sweep import points_of  # pandas takes a while to import

            with self.at("sweep"):
                self.points = points_of(self)

    def at_point(self, values: Mapping[str, Any]) -> "Scenario":
        """Return the scenario with no sweep, and with these values at their paths."""
        draft = _with_values(self.built(), {"sweep": {}}, "")
        for path, value in values.items():
            origin = self.draft.origin(("sweep", path)).replace("{", "{{").replace("}", "}}")
            draft = _with_values(draft, {path: value}, f"{origin}: in the sweep".removeprefix(": "))
        return Scenario(draft)

    def built(self) -> Draft:
        """Return the scenario as objects, so that no file has to be read or run again."""
        tasks = {n: t.plugin or t.spec.plain() for n, t in self.tasks.items()}
        measures = {
            n: {"use": m.plugin, "bin": m.bin, "figure": m.figure} for n, m in self.measures.items()
        }
        parts = {"tasks": tasks, "architectures": self.architectures, "measures": measures}
        data: dict[str, Any] = self.plain() | parts
        for name, phase in self.spec.phases.items():  # what a swept task may change is left open
            data["phases"][name]["start"] = (
                phase.start if phase.start != self.task_of(phase).spec.start else None
            )
        return Draft(data, self.draft.folder)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scenario, (self.built(),)

    @contextlib.contextmanager
    def at(self, *keys: Key) -> Iterator[None]:
        """Give any `InputError` that is raised inside its place in this scenario."""
        try:
            yield
        except InputError as error:
            if error.origin:
                raise
            path = (*keys, *error.path)
            raise type(error)(error.cause, path, self.draft.origin(path)) from error.__cause__

    def _build_architectures(self) -> dict[str, Controller]:
        built = {}
        for name in self.draft.chosen or self.spec.architectures:
            with self.at("architectures"):
                tree = self.spec.architectures[
                    checks.pick("architecture", name, self.spec.architectures)
                ]
            with self.at("architectures", name):
                built[name] = trees.build(tree, Controller, self.draft.folder)
        return built

    def _build_measure(self, name: str) -> Measured:
        given = self.spec.measures[name]
        settings = dict(given) if isinstance(given, Mapping) else {"use": given}
        with self.at("measures", name):
            own = checked(Binned, {key: settings.pop(key, None) for key in Binned.model_fields})
            plugin = trees.build(settings, Measure, self.draft.folder)
            return Measured(plugin, own.bin, own.figure or name)

    def _build_groups(self) -> dict[str, dict[str, PhaseSpec]]:
        phases = self.spec.phases
        self.spec.groups = self.spec.groups or {"all": list(phases)}
        groups: dict[str, dict[str, PhaseSpec]] = {}
        for group, names in self.spec.groups.items():
            groups[group], times = {}, Counter[str]()
            for position, name in enumerate(names):
                with self.at("groups", group, position):
                    if name not in phases:
                        raise InputError(unknown("phase", name, phases))
                    times[name] += 1
                    label = name if times[name] == 1 else f"{name}#{times[name]}"
                    if label in groups[group]:
                        raise InputError(f"two phases would be labelled '{label}'")
                    groups[group][label] = phases[name]
        return groups

    def task_of(self, phase: PhaseSpec) -> TaskGraph:
        """Return a phase's task."""
        return self.tasks[phase.task or ""]

    def changed(
        self,
        *,
        subjects: int | None = None,
        seed: int | None = None,
        set: Mapping[str, Any] | None = None,
        architectures: Sequence[str] | None = None,
    ) -> "Scenario":
        """Return a copy with other values. The arguments are those of `habitus.run`."""
        return prepare(self, subjects=subjects, seed=seed, set=set, architectures=architectures)

    def plain(self, folder: Path | None = None) -> dict[str, Any]:
        """Return the scenario as plain data, with every default filled in."""
        phases = {name: phase.plain() for name, phase in self.spec.phases.items()}
        for name, phase in self.spec.phases.items():
            phases[name]["set"] = {
                path: {"value": trees.plain(setting.value), "architectures": chosen}
                for path, setting in phase.set.items()
                if (chosen := checks.chosen(self, setting.architectures))
            }
        return {
            **{key: getattr(self.spec, key) for key in ("name", "about", "seed", "subjects")},
            "outcomes": self.outcomes,
            "tasks": {name: task.plain(folder) for name, task in self.tasks.items()},
            "architectures": {n: trees.plain(a, folder) for n, a in self.architectures.items()},
            "phases": phases,
            "groups": self.spec.groups,
            "measures": {
                name: trees.plain(measure.plugin, folder)
                | {"bin": trees.plain(measure.bin), "figure": measure.figure}
                for name, measure in self.measures.items()
            },
            "ladder": self.spec.ladder,
            "sweep": self._plain_sweep(folder),
            "record": self.spec.record,
            "claims": [claim.plain() for claim in self.claims],
        }

    def _plain_sweep(self, folder: Path | None) -> Any:
        if self.points is not None and "table" in self.spec.sweep:
            return self.spec.sweep | {"table": trees.plain(self.points.to_dict("records"), folder)}
        listed = {
            k: v if isinstance(v, str | int | Mapping) else list(v)
            for k, v in self.spec.sweep.items()
        }
        return trees.plain(typed(listed), folder)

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

    def save(self, path: str | Path) -> None:
        """Write a new scenario file, with every default filled in."""
        for cls in {type(plugin) for plugin in self.plugins()}:
            if not is_importable(cls):
                raise InputError(
                    f"a file cannot refer to {cls.__name__}, which is in a notebook, a function or "
                    "a script with no `if __name__ == '__main__'`. Import it from a .py file"
                )
        path = Path(path).expanduser()
        text = to_yaml(self.plain(path.resolve().parent))
        if path.exists() and read_bytes(path) != text.encode():
            raise InputError(f"{path} exists already")
        path.write_bytes(text.encode())

    def __repr__(self) -> str:
        return (
            f"<Scenario {self.name!r}: {self.subjects:,} subjects in each of the groups "
            f"{', '.join(self.groups)}; architectures {', '.join(self.architectures)}>"
        )


ScenarioLike = Scenario | Mapping[str, Any] | str | Path


def _with_values(draft: Draft, values: Mapping[str, Any], option: str) -> Draft:
    data, options = draft.data, list(draft.options)
    for path, value in values.items():
        origin = option.format(path)
        try:
            data, keys = changed(data, path, rooted(value, path) if option else value)
        except InputError as error:
            raise InputError(error.cause, error.path, origin) from None
        options.append((keys, origin))
    return Draft(data, draft.folder, draft.document, tuple(options), draft.chosen)


def prepare(
    given: ScenarioLike,
    *,
    subjects: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    architectures: Sequence[str] | None = None,
) -> Scenario:
    """Return a checked scenario, with the options that every command shares applied to it."""
    simple = {k: v for k, v in (("subjects", subjects), ("seed", seed)) if v is not None}
    if isinstance(given, Scenario) and not (simple or set or architectures):
        return given
    draft = Draft.of(given)
    if architectures:
        draft = _choosing(
            draft, [architectures] if isinstance(architectures, str) else architectures
        )
    return Scenario(_with_values(_with_values(draft, set or {}, "--set"), simple, "--{}"))


def _choosing(draft: Draft, references: Sequence[str]) -> Draft:
    """Keep to some architectures, and add those that the scenario lacks."""
    own = draft.data.get("architectures") or {}
    if not isinstance(own, Mapping):
        return draft
    known, chosen, options = (
        {str(name): tree for name, tree in own.items()},
        [],
        list(draft.options),
    )
    for name in dict.fromkeys(references):
        if name not in known:
            tree = checks.outside_architecture(name, known)
            name = name if checks.label_of(name) in known else checks.label_of(name)
            known[name] = tree
            options.append((("architectures", name), "--architectures"))
        chosen.append(name)
    return Draft(
        {**draft.data, "architectures": known}, draft.folder, draft.document, tuple(options), chosen
    )
