"""Turn a scenario's plugin tree into one that is ready to run, and find numbers inside it."""

import copy
import dis
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

from habitus.compiling import follow
from habitus.contract import trees
from habitus.contract.declarations import UNREAD, Alias, declarations, parameters, withhold
from habitus.contract.messages import ABSENT, ANY, Space
from habitus.contract.needs import check_needs
from habitus.contract.plugin import Plugin, by_path, children, walk
from habitus.support.errors import (
    HabitusError,
    InputError,
    KeyPath,
    RunError,
    dotted,
    unknown,
    users_line,
)

P = TypeVar("P", bound=Plugin)


def assemble(
    blueprint: P, space: Space, values: Mapping[KeyPath, Any]
) -> tuple[P, dict[KeyPath, str]]:
    """Copy a tree, give it these parameter values and numbers for names, and set it up.

    Returns:
        The tree, and the parameters that something was made from, each with the hook that did
        so. A later change to one of those would not reach what was made.
    """
    tree = copy.deepcopy(blueprint)
    tree.__class__ = _behaving_class(type(tree))
    give(tree, values)
    validated = _derive_again(tree)
    numbers = {
        path: ANY if value is None else space.names[declaration.names].get(value, ABSENT)
        for path, (declaration, value) in trees.settings_of(tree).items()
        if declaration.names
    }
    give(tree, numbers)
    with noting_reads(tree) as read:
        _set_up(tree, space)
    check_needs(tree, space)
    return tree, dict.fromkeys(validated, "validate") | dict.fromkeys(read, "setup")


def give(tree: Plugin, values: Mapping[KeyPath, Any]) -> None:
    """Set some of a tree's parameters."""
    for path, value in values.items():
        setattr(follow(tree, path[:-1]), str(path[-1]), value)


@contextmanager
def noting_reads(tree: Plugin) -> Iterator[set[KeyPath]]:
    """Yield a set that afterwards holds the paths of the parameters that were read meanwhile."""
    owners = [(path, owner, parameters(owner)) for path, owner in by_path(tree)]
    for _, owner, names in owners:
        withhold(owner, {name: getattr(owner, name) for name in names})
    read: set[KeyPath] = set()
    try:
        yield read
    finally:
        for path, owner, names in owners:
            memory = vars(owner)
            unread = memory.pop(UNREAD)
            read.update((*path, name) for name in names if name not in unread)
            # Parameters go last, in their own order, so that the layout does not follow values.
            for name in names:
                memory[name] = memory.pop(name) if name in memory else unread[name]


@cache
def _assigns(function: Any) -> bool:
    return any(each.opname == "STORE_ATTR" for each in dis.get_instructions(function))


def _derive_again(tree: Plugin) -> set[KeyPath]:
    """Run each `validate` that keeps something, and return the parameters that those use."""
    used: set[KeyPath] = set()
    for path, plugin in reversed(list(by_path(tree))):
        cls = type(plugin)
        if trees.overrides(plugin, "validate") and (
            _assigns(cls.validate) or vars(plugin).keys() - declarations(cls).keys()
        ):
            with noting_reads(plugin) as read:
                trees.ask(plugin.validate)
            # It may have filled in one parameter from another, on a branch that it took only once.
            named = {(name,) for name in parameters(plugin).keys() & cls.validate.__code__.co_names}
            used |= {(*path, *each) for each in read | named}
    return used


def _behaving_class(cls: type[P]) -> type[P]:
    """Pass over a preset that only sets defaults, so that it shares its base's compiled code."""
    own = {n for n, m in vars(cls).items() if not n.startswith("__") and not isinstance(m, Alias)}
    base = cls.__mro__[1]
    if len(cls.__bases__) > 1 or "is_preset" not in own:
        return cls
    only_defaults = own <= {"is_preset", "is_baseline", "source", *declarations(base)}
    return _behaving_class(base) if only_defaults else cls


def _set_up(plugin: Plugin, space: Space) -> None:
    try:
        for path, child in children(plugin):
            _set_up(child, plugin.space_for(str(path[0]), space))
        plugin._allocate(space)
        plugin.setup(space)
    except HabitusError:
        raise
    except MemoryError:
        raise InputError(f"{type(plugin).__name__} needs more memory than there is") from None
    except Exception as error:
        raise RunError(f"{type(plugin).__name__}.setup failed: {users_line(error)}") from error


def _numbers(thing: object, path: KeyPath, seen: set[int]) -> Iterator[KeyPath]:
    if isinstance(thing, bool | int | float | np.generic | np.ndarray):
        yield path
    elif id(thing) not in seen:
        seen.add(id(thing))
        members = getattr(thing, "__dict__", {}).items()
        for key, member in enumerate(thing) if isinstance(thing, list) else members:
            yield from _numbers(member, (*path, key), seen)


def numbers_in(tree: Plugin) -> list[KeyPath]:
    """Return the path of every number and array that a tree keeps."""
    engines = {id(vars(p).get(name)) for p in walk(tree) for name in ("random", "journal")}
    return list(_numbers(tree, (), engines))


def shown(tree: Plugin) -> Iterator[tuple[KeyPath, np.ndarray]]:
    """Yield the numbers and arrays that a tree's plugins offer to readers."""
    for path, plugin in by_path(tree):
        own = [name for name in vars(plugin) if name not in declarations(type(plugin))]
        for name in own if plugin.shows is None else plugin.shows:
            value = follow(plugin, tuple(name.split(".")))
            if isinstance(value, bool | int | float | np.generic | np.ndarray):
                yield (*path, *name.split(".")), np.asarray(value)


def usual_signals(tree: Plugin, space: Space) -> Iterator[str]:
    """Yield the paths of those that are single numbers, or have one for each of a few actions."""
    for path, value in shown(tree):
        if value.ndim == 0:
            yield dotted(path)
        elif value.shape == (space.actions,) and space.actions <= 8:
            yield from (f"{dotted(path)}[{action}]" for action in space.names["action"])


def find_signal(tree: Plugin, space: Space, text: str) -> KeyPath:
    """Read a path such as `planner.reward_rate` or `planner.cached[S0, press]`."""
    match = re.fullmatch(r"([^\[\]]+)(?:\[(.*)\])?", text.strip())
    known = {dotted(path): path for path in numbers_in(tree)}
    known |= {n: path for path, n in trees.names_of(tree).items() if dotted(path) in known}
    if not match or match[1] not in known:
        raise InputError(unknown("signal", match[1] if match else text, known))
    path = known[match[1]]
    shape = np.shape(follow(tree, path))
    words = [word.strip() for word in match[2].split(",")] if match[2] else []
    if len(words) != len(shape):
        raise InputError(f"'{match[1]}' has {len(shape)} dimensions; give as many indices in [ ]")
    axes = enumerate(zip(words, shape, strict=True))
    return (*path, *(_index(word, size, space, axis) for axis, (word, size) in axes))


def _index(word: str, size: int, space: Space, axis: int) -> int:
    """Read an index: a name of the kind whose count fits the axis best, or else a position."""
    others = ("action", "outcome", "cue")
    order = ("state", *others) if axis == 0 else (*others, "state")
    fitting = [
        kind for kind in order if word in space.names[kind] and len(space.names[kind]) <= size
    ]
    exact = [kind for kind in fitting if len(space.names[kind]) == size]
    if fitting:
        return space.names[(exact or fitting)[0]][word]
    if word.isdecimal() and int(word) < size:
        return int(word)
    raise InputError(unknown("index", word, [n for kind in order for n in space.names[kind]]))
