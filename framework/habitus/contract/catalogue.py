"""Describe plugins from their declarations, for `habitus list` and the reference."""

import inspect
import json

from habitus.contract import registry, trees
from habitus.contract.plugin import REQUIRED, Parameter, Part, Plugin, declarations
from habitus.errors import InputError, notes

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
        return registry.reference_to(type(value))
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
    return [(n, _default(d.default), _takes(d), d.about) for n, d in declarations(cls).items()]
