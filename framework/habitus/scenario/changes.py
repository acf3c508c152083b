"""Change values in a scenario by path, leaving the original as it was."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from habitus.contract.plugin import Plugin
from habitus.support.errors import InputError, Key, KeyPath, unknown

_BY_NAME = ("tasks", "architectures", "phases", "measures", "groups", "outcomes")


def changed(data: Mapping[str, Any], path: str, value: Any) -> tuple[dict[str, Any], KeyPath]:
    """Return the data with a value put at a dotted path, and that path's keys."""
    keys: list[Key] = []
    try:
        return _put(data, path.split("."), value, keys), tuple(keys)
    except InputError as error:
        raise error.under(*keys) from None


def _put(node: Any, words: list[str], value: Any, keys: list[Key]) -> Any:
    if not words:
        return value
    if isinstance(node, list | tuple):
        if not words[0].isdecimal() or int(words[0]) >= len(node):
            raise InputError(f"give a position from 0 to {len(node) - 1}, not '{words[0]}'")
        keys.append(position := int(words[0]))
        member = _put(node[position], words[1:], value, keys)
        return [*node[:position], member, *node[position + 1 :]]
    if isinstance(node, Plugin) and words[0] in vars(node) and words[1:]:
        keys.append(words[0])
        plugin = copy.copy(node)
        setattr(plugin, words[0], _put(getattr(node, words[0]), words[1:], value, keys))
        return plugin
    if isinstance(node, Plugin) and words == ["use"]:
        node = {}
    elif isinstance(node, str | Plugin | type):
        node = {"use": node}
    elif node is not None and not isinstance(node, Mapping):
        raise InputError(f"there is no '{words[0]}' inside this value")
    node = dict(node or {})
    # A name may hold dots itself, as the paths under a phase's `set` do.
    lengths = [n for n in range(len(words), 0, -1) if ".".join(words[:n]) in node]
    is_in_set = keys[:1] + keys[2:] == ["phases", "set"]
    length = lengths[0] if lengths else len(words) if is_in_set or keys == ["sweep"] else 1
    key, rest = ".".join(words[:length]), words[length:]
    if len(keys) == 1 and keys[0] in _BY_NAME and key not in node:
        is_typo = bool(rest) or (keys[0] == "outcomes" and bool(node))
        if is_typo:
            raise InputError(unknown("name", key, map(str, node)))
    if isinstance(node.get("use"), Plugin) and key not in node and rest:
        return node | {"use": _put(node["use"], words, value, keys)}
    keys.append(key)
    return node | {key: _put(node.get(key), rest, value, keys)}


def rooted(value: Any, path: str) -> Any:
    """Anchor the files that an option names to the working folder, if they are there."""
    if isinstance(value, dict):
        return {key: rooted(item, str(key)) for key, item in value.items()}
    if isinstance(value, str):
        file = value if path.rpartition(".")[2] == "file" else value.rpartition(".py:")[0] + ".py"
        if file != ".py" and Path(file).is_file():
            return f"{Path(file).resolve()}{value.removeprefix(file)}"
    return value
