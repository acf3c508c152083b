"""A scenario whose parts are built and agree with each other."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from habitus.contract import trees
from habitus.contract.registry import is_importable
from habitus.reading.documents import typed
from habitus.reading.inputs import read_bytes
from habitus.scenario import checks
from habitus.scenario.components import Components
from habitus.scenario.draft import Draft
from habitus.scenario.writing import to_yaml
from habitus.support.errors import InputError


class Scenario(Components):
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
        super().__init__(_draft_of({} if given is None else given).with_values(keys))
        checks.phases(self)
        self.partners = checks.partners(self)
        checks.measures(self)
        checks.assumptions(self)
        self.claims = checks.claims(self)
        self.points = None
        if self.spec.sweep:
            from habitus.scenario.sweep import points_of  # pandas takes a while to import

            with self.at("sweep"):
                self.points = points_of(self)

    def at_point(self, values: Mapping[str, Any]) -> "Scenario":
        """Return the scenario with no sweep, and with these values at their paths."""
        draft = self.built().with_values({"sweep": {}})
        for path, value in values.items():
            origin = self.draft.origins.of(("sweep", path)).replace("{", "{{").replace("}", "}}")
            draft = draft.with_values({path: value}, f"{origin}: in the sweep".removeprefix(": "))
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


def _draft_of(given: ScenarioLike | Draft) -> Draft:
    if isinstance(given, Scenario):
        return given.draft
    return given if isinstance(given, Draft) else Draft.of(given)


def prepare(
    given: ScenarioLike | Draft,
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
    draft = _draft_of(given)
    if architectures:
        draft = draft.choosing([architectures] if isinstance(architectures, str) else architectures)
    return Scenario(draft.with_values(set or {}, "--set").with_values(simple, "--{}"))
