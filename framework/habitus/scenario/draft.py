"""A scenario before it is checked, and the options that change it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from habitus.contract import registry, trees
from habitus.contract.kinds import Controller
from habitus.reading.documents import Document, Origins
from habitus.reading.inputs import read_bytes
from habitus.scenario.bundled import locate
from habitus.scenario.changes import changed, rooted
from habitus.support.errors import InputError, pick

NAMED = re.compile(r" *([\w-]+) *[:=] *(?=\{)")  # as in `race={use: ...}`


@dataclass(frozen=True)
class Draft:
    """A scenario's data, with where each part was written and the architectures chosen to run."""

    data: Mapping[str, Any]
    folder: Path
    origins: Origins = field(default_factory=Origins)
    chosen: Sequence[str] | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any] | str | Path) -> "Draft":
        """Start from a bundled name, a path or a mapping."""
        if isinstance(given, Mapping):
            return cls(given, Path.cwd())
        path = locate(given)
        document = Document(read_bytes(path), str(path))
        if not isinstance(document.data, dict):
            cause = "a scenario is a mapping with keys such as `tasks` and `phases`"
            raise InputError(cause, origin=document.origin(()))
        return cls({"name": path.stem} | document.data, path.resolve().parent, Origins(document))

    def with_values(self, values: Mapping[str, Any], option: str = "") -> "Draft":
        """Put values at their paths. `option` names their origin, with `{}` for the path."""
        data, origins = self.data, self.origins
        for path, value in values.items():
            origin = option.format(path)
            try:
                data, keys = changed(data, path, rooted(value, path) if option else value)
            except InputError as error:
                raise InputError(error.cause, error.path, origin) from None
            origins = origins.plus(keys, origin)
        return replace(self, data=data, origins=origins)

    def choosing(self, references: Sequence[str]) -> "Draft":
        """Keep to some architectures, and add those that the scenario lacks."""
        own = self.data.get("architectures") or {}
        if not isinstance(own, Mapping):
            return self
        known = {str(name): tree for name, tree in own.items()}
        chosen, origins = [], self.origins
        for name in dict.fromkeys(references):
            if name not in known:
                named = NAMED.match(name)
                tree = outside_architecture(name[named.end() :] if named else name, known)
                label = named[1] if named else label_of(name)
                name = name if label in known else label
                known[name] = tree
                origins = origins.plus(("architectures", name), "--architectures")
            chosen.append(name)
        return Draft({**self.data, "architectures": known}, self.folder, origins, chosen)


def label_of(reference: str) -> str:
    """Return a short name for an architecture that is given by its class, its file or its tree."""
    if reference.lstrip().startswith("{"):
        return reference
    is_file = reference.lower().endswith((".yaml", ".yml"))
    return Path(reference).stem if is_file else reference.rpartition(":")[2]


def outside_architecture(reference: str, own: Iterable[str]) -> Controller:
    """Build an architecture that `--architectures` names and the scenario lacks."""
    with Origins().plus((), "--architectures").at():
        if reference.lstrip().startswith("{"):
            return trees.build(Document(reference, "--architectures").data, Controller)
        if (path := Path(reference)).suffix.lower() in (".yaml", ".yml"):
            document = Document(read_bytes(path), reference)
            with Origins(document).at():
                return trees.build(document.data, Controller, path.resolve().parent)
        if ":" not in reference and not reference.endswith(".py"):
            pick("architecture", reference, [*own, *registry.registered()])
        return trees.build(reference, Controller)
