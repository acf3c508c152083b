"""Refuse a tree in which one part lacks what another needs."""

from habitus.contract import registry, trees
from habitus.contract.messages import GOAL, Space
from habitus.contract.plugin import Plugin, by_path
from habitus.support.errors import InputError, KeyPath, NotApplicableError

_WORDS = {
    "advantage": "a prediction error against the state's value (`advantage`)",
    "duration": "durations",
    "model": "a world model",
    "prediction_error": "a prediction error",
    "reward_rate": "a reward rate",
    "successor": "a world model",
    "variance": "a variance",
}


def has(plugin: Plugin, name: str) -> bool:
    """Tell whether a plugin that has been set up has an attribute, or a hook of its own."""
    hook = trees.hooks(type(plugin)).get(name)
    if hook is not None and (hook.__doc__ or "").startswith("Optional"):
        return trees.overrides(plugin, name)
    return hasattr(plugin, name)


def name_of(plugin: Plugin) -> str:
    """Name a plugin as a scenario would."""
    return f"`{registry.reference_to(type(plugin)).rpartition(':')[2]}`"


def require(user: Plugin, role: str, supplier: Plugin | None, name: str) -> None:
    """Refuse a part that lacks something, in words that name both parts."""
    if supplier is None or not has(supplier, name):
        lack = "but there is none" if supplier is None else f"which {name_of(supplier)} lacks"
        wanted = _WORDS.get(name, f"`{name}`")
        raise InputError(f"{name_of(user)} needs {wanted} from the {role}, {lack}")


def check_needs(tree: Plugin, space: Space) -> None:
    """Hold a tree that has been set up to its plugins' `needs`."""
    plugins: dict[KeyPath, Plugin] = dict(by_path(tree))
    for path, plugin in plugins.items():
        parent = plugins.get(path[:-1]) or plugins.get(path[:-2])
        for role, _, name in (need.partition(".") for need in plugin.needs):
            holder = next((each for each in (plugin, parent) if hasattr(each, role)), None)
            if (role, name) == ("task", "cues") and not space.cues:
                raise NotApplicableError(f"{name_of(plugin)} needs cues, which the task lacks")
            if (role, name) == ("task", GOAL) and GOAL not in space.names.get("variable", {}):
                raise NotApplicableError(f"{name_of(plugin)} needs goals, which the task lacks")
            if holder is not None:
                require(plugin, role, getattr(holder, role), name)
