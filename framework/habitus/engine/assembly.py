"""Turn a scenario's plugin tree into one that is ready to run, and find numbers inside it."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from habitus.compiling import follow
from habitus.contract import trees
from habitus.contract.declarations import UNREAD, Alias, declarations, withhold
from habitus.contract.messages import ABSENT, ANY, Space
from habitus.contract.plugin import Plugin, by_path, children, walk
from habitus.errors import HabitusError, InputError, KeyPath, RunError, dotted, unknown, users_line

P = TypeVar("P", bound=Plugin)


def assemble(blueprint: P, space: Space, values: Mapping[KeyPath, Any]) -> tuple[P, set[KeyPath]]:
    """Copy a tree, give it these parameter values and numbers for names, and set it up.

    Returns:
        The tree, and the paths of the parameters that `setup` read. A later change to one of
        those would not reach whatever `setup` made from it.
    """
    tree = copy.deepcopy(blueprint)
    tree.__class__ = _behaving_class(type(tree))
    own: dict[KeyPath, dict[str, Any]] = defaultdict(dict)
    for path, (declaration, given) in trees.settings_of(tree).items():
        value = values.get(path, given)
        if declaration.names:
            value = ANY if value is None else space.names[declaration.names].get(value, ABSENT)
        own[path[:-1]][declaration.name] = value
    owners = {path: follow(tree, path) for path in own}
    for path, owner in owners.items():
        withhold(owner, own[path])
    _set_up(tree, space)
    read: set[KeyPath] = set()
    for path, owner in owners.items():
        memory = vars(owner)
        unread = memory.pop(UNREAD)
        read |= {(*path, name) for name in own[path] if name not in unread}
        # Parameters go last, in their own order, so that the layout does not follow their values.
        for name in own[path]:
            memory[name] = memory.pop(name) if name in memory else unread[name]
    return tree, read


def _behaving_class(cls: type[P]) -> type[P]:
    """Pass over a preset that only sets defaults, so that it shares its base's compiled code."""
    own = {n for n, m in vars(cls).items() if not n.startswith("__") and not isinstance(m, Alias)}
    base = cls.__mro__[1]
    if len(cls.__bases__) > 1 or "is_preset" not in own:
        return cls
    return (
        cls
        if own - {"is_preset", "is_baseline", "source", *declarations(base)}
        else _behaving_class(base)
    )


def _set_up(plugin: Plugin, space: Space) -> None:
    try:
        for path, child in children(plugin):
            _set_up(child, plugin.space_for(str(path[0]), space))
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
        members = (
            enumerate(thing) if isinstance(thing, list) else getattr(thing, "__dict__", {}).items()
        )
        for key, member in members:
            yield from _numbers(member, (*path, key), seen)


def numbers_in(tree: Plugin) -> list[KeyPath]:
    """Return the path of every number and array that a tree keeps."""
    engines = {
        id(value)
        for p in walk(tree)
        for name in ("random", "journal")
        if (value := vars(p).get(name))
    }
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
    if not match or match[1] not in known:
        raise InputError(unknown("signal", match[1] if match else text, known))
    path = known[match[1]]
    shape = np.shape(follow(tree, path))
    words = [word.strip() for word in match[2].split(",")] if match[2] else []
    if len(words) != len(shape):
        raise InputError(f"'{match[1]}' has {len(shape)} dimensions; give as many indices in [ ]")
    return (
        *path,
        *(
            _index(word, size, space, axis)
            for axis, (word, size) in enumerate(zip(words, shape, strict=True))
        ),
    )


def _index(word: str, size: int, space: Space, axis: int) -> int:
    """Read an index: a name of the kind whose count fits the axis best, or else a position."""
    order = (
        ("state", "action", "outcome", "cue")
        if axis == 0
        else ("action", "outcome", "cue", "state")
    )
    fitting = [
        kind for kind in order if word in space.names[kind] and len(space.names[kind]) <= size
    ]
    exact = [kind for kind in fitting if len(space.names[kind]) == size]
    if fitting:
        return space.names[(exact or fitting)[0]][word]
    if word.isdecimal() and int(word) < size:
        return int(word)
    raise InputError(unknown("index", word, [n for kind in order for n in space.names[kind]]))
