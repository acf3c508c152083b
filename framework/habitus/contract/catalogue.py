"""Describe plugins from their declarations, for `habitus list` and the reference."""

import inspect
import json

from habitus.contract import registry, trees
from habitus.contract.declarations import REQUIRED, Alias, Parameter, aliases, declarations
from habitus.contract.plugin import Part, Plugin
from habitus.support.errors import InputError, dotted, notes

COLUMNS = ("setting", "default", "takes", "meaning")


def of_kind(kind: str) -> dict[str, type[Plugin]]:
    """Return the installed plugins of one kind, by name."""
    found = {}
    for name in registry.registered():
        try:
            found[name] = registry.find(name)
        except InputError as error:
            if kind == "controller":
                notes.warning(f"The plugin '{name}' is broken: {error}")
    return {name: cls for name, cls in found.items() if cls.kind == kind}


def description(cls: type) -> str:
    """Return a class's own docstring."""
    return inspect.cleandoc(cls.__doc__ or "")


def summary(cls: type) -> str:
    """Return the first line of a class's docstring."""
    return description(cls).partition("\n")[0]


def _default(value: object) -> str:
    if value is REQUIRED:
        return "required"
    if isinstance(value, Plugin):
        changed = repr(value).partition("(")[2].removesuffix(")")
        return registry.reference_to(type(value)) + f" ({changed})" * bool(changed)
    if isinstance(value, float):
        return f"{value:g}"
    return value if isinstance(value, str) else json.dumps(trees.plain(value), default=str)


def _takes(declaration: object) -> str:
    if isinstance(declaration, Part):
        return declaration.kind.kind.replace("_", " ")
    assert isinstance(declaration, Parameter)
    if declaration.names:
        return declaration.names
    words = {float: "number", int: "whole number", bool: "true or false"}
    kind = words.get(declaration.number_type or object, "")
    return ", ".join(filter(None, (kind, declaration.bounds)))


def settings(cls: type[Plugin]) -> list[tuple[str, str, str, str]]:
    """Return a row of `COLUMNS` for each parameter and part."""
    rows = [(n, _default(d.default), _takes(d), d.about) for n, d in declarations(cls).items()]
    own = [
        (
            name,
            _default(getattr(cls(), name)),
            _takes(tied),
            f"{tied.about} Sets {_places(tied)}.".strip(),
        )
        for name, tied in aliases(cls).items()
    ]
    return own + rows


def _places(tied: Alias) -> str:
    stages = ((dotted(path), "" if s is None else f" in stage {s + 1}") for path, s in tied.places)
    return ", ".join(f"`{path}`{stage}" for path, stage in stages)
