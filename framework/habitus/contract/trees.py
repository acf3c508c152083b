"""Build checked plugin trees from what users write, and write them back as plain data."""

import copy
import inspect
import typing
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from habitus.compiling import foreign_randomness
from habitus.contract import registry
from habitus.contract.declarations import (
    REQUIRED,
    Parameter,
    aliases,
    declarations,
    leaves,
    parameters,
    place_of,
)
from habitus.contract.kinds import KINDS, Planner, Searcher
from habitus.contract.plugin import Part, Plugin, by_path
from habitus.contract.values import ByStage, Distribution, Section
from habitus.support.errors import HabitusError, InputError, KeyPath, dotted, unknown, users_line

P = TypeVar("P", bound=Plugin)
T = TypeVar("T")
DEEPEST = 32
_CONTRACT = (Plugin, Searcher, Planner, *KINDS.values())
_SOUND: weakref.WeakSet[type] = weakref.WeakSet()  # classes whose hooks have been checked


def build(spec: Any, kind: type[P], folder: Path = Path()) -> P:
    """Return a new, checked tree from a name, a mapping with `use`, a class or a plugin."""
    plugin: P = _Builder(folder).build(spec, kind, None, 1)
    return plugin


def ask(hook: Callable[..., T], *arguments: object) -> T:
    """Call a hook that judges the user's input. If it fails, name its line."""
    try:
        return hook(*arguments)
    except HabitusError:
        raise
    except Exception as error:
        raise InputError(users_line(error)) from error


def _words(cls: type[Plugin]) -> str:
    name = cls.kind.replace("_", " ")
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


class _Builder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.seen: dict[int, Plugin] = {}

    def build(self, spec: Any, kind: type[Plugin], default: Any, depth: int) -> Any:
        if depth > DEEPEST:
            raise InputError(f"plugins may be nested at most {DEEPEST} deep")
        settings = dict(spec) if isinstance(spec, Mapping) else {"use": spec}
        if "use" not in settings and not isinstance(default, Plugin):
            raise InputError(f"say which plugin to `use`; {_words(kind)} goes here")
        try:
            plugin = self._start(settings.pop("use", copy.deepcopy(default)), kind)
        except InputError as error:
            raise (error.under("use") if isinstance(spec, Mapping) else error) from None
        declared = declarations(type(plugin))
        tied = aliases(type(plugin))
        for name in settings:
            if name not in declared | tied:
                what = f"{registry.reference_to(type(plugin), self.folder)} parameter"
                raise InputError(unknown(what, name, [*declared, *tied]), [name])
        for name, declaration in declared.items():
            current = vars(plugin).get(name, copy.deepcopy(declaration.default))
            value = settings.get(name, current)
            if value is REQUIRED:
                raise InputError(f"the key '{name}' is missing")
            try:
                if isinstance(declaration, Parameter):
                    setattr(plugin, name, declaration.check(value))
                elif isinstance(declaration, Part):
                    setattr(plugin, name, self._part(declaration, value, current, depth + 1))
            except InputError as error:
                raise error.under(name) from None
        for name in [name for name in settings if name in tied]:
            try:
                setattr(plugin, name, settings[name])
            except InputError as error:
                raise error.under(name) from None
        _validate(plugin)
        return plugin

    def _start(self, use: Any, kind: type[Plugin]) -> Plugin:
        if isinstance(use, str):
            use = registry.find(use, self.folder)
        if isinstance(use, Plugin):
            if id(use) in self.seen:
                raise InputError("this plugin object is in the tree twice; make a second one")
            self.seen[id(use)] = use
            plugin = copy.copy(use)
        elif isinstance(use, type) and issubclass(use, Plugin):
            plugin = use.__new__(use) if use.__init__ is Plugin.__init__ else _construct(use)
        else:
            raise InputError(f"{_words(kind)} goes here; got {use!r:.60}")
        cls = type(plugin)
        if not isinstance(plugin, kind):
            is_special = kind.kind == cls.kind
            what = (
                f"is not a {kind.__name__}, which"
                if is_special
                else f"is {_words(cls)}, but {_words(kind)}"
            )
            raise InputError(f"{cls.__name__} {what} goes here")
        check_hooks(cls)
        return plugin

    def _part(self, declaration: Part, value: Any, default: Any, depth: int) -> Any:
        if value is None and type(None) in declaration.options:
            return None
        if typing.get_origin(declaration.annotation) not in (list, tuple):
            return self.build(value, declaration.kind, default or declaration.default, depth)
        if not isinstance(value, list | tuple) or not value:
            raise InputError(f"a list goes here, with {_words(declaration.kind)} or more")
        members = []
        for position, member in enumerate(value):
            try:
                members.append(self.build(member, declaration.kind, None, depth))
            except InputError as error:
                raise error.under(position) from None
        return members


def _validate(plugin: Plugin) -> None:
    try:
        ask(plugin.validate)
    except InputError as error:
        for path, (_, value) in settings_of(plugin).items():
            if isinstance(value, ByStage | Distribution) and type(value).__name__ in error.cause:
                cause = f"`validate` cannot use '{dotted(path)}' unless it is one number"
                raise InputError(f"{cause}: {error.cause}") from error.__cause__
        raise


def _construct(cls: type[Plugin]) -> Plugin:
    try:
        return cls()
    except Exception as error:
        raise InputError(f"{cls.__name__}() failed: {users_line(error)}") from error


def hooks(kind: type) -> dict[str, Any]:
    """Return the hooks that the contract gives a class, by name."""
    bases = [base for base in kind.__mro__ if base in _CONTRACT]
    return {
        name: hook
        for base in reversed(bases)
        for name, hook in vars(base).items()
        if inspect.isfunction(hook) and not name.startswith("_")
    }


def overrides(plugin: Plugin, hook: str) -> bool:
    """Tell whether a plugin has a version of a hook other than the contract's."""
    contract = next(b for b in type(plugin).__mro__ if b in _CONTRACT and hook in vars(b))
    return getattr(type(plugin), hook) is not vars(contract)[hook]


# The hooks that run during a subject's run. The docstrings of the others say "in Python".
STEP_HOOKS = {
    name
    for kind in (KINDS | {"planner": Planner}).values()
    for name, hook in hooks(kind).items()
    if "in python" not in (hook.__doc__ or "").lower()
}


def is_required(hook: Any) -> bool:
    """Tell whether the contract's version of a hook is only a placeholder."""
    return "NotImplementedError" in hook.__code__.co_names


def missing_hooks(cls: type[Plugin]) -> list[str]:
    """Return the required hooks that a class has not written."""
    return [n for n, hook in hooks(cls).items() if getattr(cls, n) is hook and is_required(hook)]


def check_hooks(cls: type[Plugin]) -> None:
    """Refuse a class with a missing hook, the wrong arguments, or unseeded random numbers."""
    if cls in _SOUND:
        return
    missing = missing_hooks(cls)
    for name, hook in hooks(cls).items():
        own, wanted = getattr(cls, name), list(inspect.signature(hook).parameters)
        form = f"`def {name}({', '.join(wanted)})`"
        if name in missing:
            raise InputError(f"{cls.__name__} needs the hook {form}")
        try:
            inspect.signature(own).bind(*wanted)
        except TypeError:
            raise InputError(f"{cls.__name__}.{name} must have the form {form}") from None
    methods = [member for base in cls.__mro__ for n, member in vars(base).items() if n != "graph"]
    if place := foreign_randomness([m for m in methods if inspect.isfunction(m)]):
        raise InputError(
            f"{place}: these random numbers would ignore the seed. Draw from the subject's "
            "stream: self.random.uniform(), .normal(), "
            ".integer(n), .exponential(), .beta() or .gamma()"
        )
    if cls.__module__ != "__main__":  # where a helper may be typed anew while its class stays
        _SOUND.add(cls)


def plain(value: Any, folder: Path | None = None) -> Any:
    """Return a plugin tree as a scenario file would hold it, with every default filled in."""
    if isinstance(value, Plugin):
        settings = {name: plain(getattr(value, name), folder) for name in declarations(type(value))}
        return {"use": registry.reference_to(type(value), folder), **settings}
    if isinstance(value, ByStage):
        return {"stages": plain(value.stages)}
    if isinstance(value, type) and issubclass(value, Plugin):
        return registry.reference_to(value, folder)
    if isinstance(value, dict):
        return {key: plain(member, folder) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(member, folder) for member in value]
    if isinstance(value, np.generic):
        return value.item()
    return value.plain() if isinstance(value, Section) else value


def settings_of(tree: Plugin) -> dict[KeyPath, tuple[Parameter, Any]]:
    """Return every parameter in a tree by path, with its declaration and its value."""
    return {
        (*path, name): (declaration, getattr(plugin, name))
        for path, plugin in by_path(tree)
        for name, declaration in parameters(plugin).items()
    }


class Target(NamedTuple):
    """One parameter in a tree, for all stages or for one."""

    path: KeyPath
    stage: int | None
    declaration: Parameter
    value: Any


def targets(plugin: Plugin, text: str) -> list[Target]:
    """Return the parameters that a dotted path stands for: none if it is unknown."""
    settings, places = settings_of(plugin), leaves(plugin, *place_of(text))
    return [Target(path, stage, *settings[path]) for path, stage in places if path in settings]


def names_of(tree: Plugin) -> dict[KeyPath, str]:
    """Return the path that users know each parameter by. A part may have its own name for some."""
    settings = settings_of(tree)
    names = {path: dotted(path) for path in settings}
    for start, plugin in reversed(list(by_path(tree))[1:]):
        for name in aliases(type(plugin)):
            paths = [path for path, _ in leaves(tree, (*start, name), None) if path in settings]
            if all(settings[path][1] == settings[paths[0]][1] for path in paths):
                names |= dict.fromkeys(paths, dotted((*start, name)))
    return names


def unknown_path(text: str, plugin: Plugin) -> str:
    """Say that a tree has no such parameter, and suggest the nearest."""
    message = unknown("parameter", text, [*aliases(type(plugin)), *names_of(plugin).values()])
    return message if message.endswith("?") else f"{message}."
