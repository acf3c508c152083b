"""Turn graphs and arrays into the form that a scenario file has."""

import contextlib
import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from habitus.contract.values import checked
from habitus.reading.inputs import composed
from habitus.support.errors import InputError, unknown
from habitus.tasks.spec import StateSpec, TaskSpec, TransitionSpec, check_size

REWARD = "reward"  # the outcome that a bare number stands for
KEYS = {
    "graph": {"start", "dwell", "episodic", "clocked", "actions", "grid", "moves"},
    "node": set(StateSpec.model_fields),
    "edge": set(TransitionSpec.model_fields) - {"source", "to"} | {REWARD},
}
_PLACES = dict.fromkeys(KEYS["node"] - {"position"}, "a state")
_PLACES |= dict.fromkeys(KEYS["edge"], "an edge")
SYNONYMS = {"probability": "p", "prob": "p", "chance": "p", "rewards": REWARD}


def key_of(attribute: object) -> str:
    """Return the key that an attribute's name stands for, such as `ends_trial` for `Ends Trial`."""
    name = str(attribute).casefold().replace(" ", "_")
    return SYNONYMS.get(name, name)


def _pick(attributes: Mapping[Any, Any], known: set[str], where: str) -> dict[str, Any]:
    """Keep the attributes that mean something here. Drop colours and such, but refuse a slip."""
    picked = {}
    for given, value in attributes.items():
        name = key_of(given)
        if name in known:
            if not (isinstance(value, str) and not value):
                picked[name] = value.item() if isinstance(value, np.generic) else value
        elif name in _PLACES and value not in ("", None):
            raise InputError(f"{where}: '{given}' belongs on {_PLACES[name]}")
        elif difflib.get_close_matches(name, known, cutoff=0.8):
            raise InputError(f"{where}: {unknown('attribute', given, known)}")
    return picked


def with_reward(edge: dict[str, Any]) -> dict[str, Any]:
    """Turn a transition's bare `reward` into an amount of the outcome called `reward`."""
    amount = edge.pop(REWARD, 0)
    with contextlib.suppress(TypeError, ValueError):  # what is no number is refused later
        if float(amount) == 0:
            return edge
    if edge.get("outcome") or "amount" in edge:
        raise InputError("give `outcome` and `amount`, or `reward`, not both")
    return edge | {"outcome": REWARD, "amount": amount}


def from_networkx(graph: "nx.Graph[Any]", settings: Mapping[str, Any] | None = None) -> TaskSpec:
    """Read a graph whose attributes are a scenario file's keys. `label` may give the action."""
    if not graph.is_directed():
        raise InputError("a task's graph must be directed")
    check_size(len(graph))
    if len({composed(str(name)) for name in graph}) < len(graph):
        raise InputError("two states have the same name when written as text")
    states = {
        composed(str(name)): picked
        for name, attributes in graph.nodes(data=True)
        if (picked := _pick(attributes, KEYS["node"], f"state {name}"))
    }
    transitions = []
    for source, target, attributes in graph.edges(data=True):
        edge = _pick(attributes, KEYS["edge"], f"edge {source} -> {target}")
        if "action" not in edge and attributes.get("label"):
            edge["action"] = attributes["label"]
        try:
            transitions.append({"from": str(source), "to": str(target), **with_reward(edge)})
        except InputError as error:
            raise InputError(f"edge {source} -> {target}: {error.cause}") from None
    own = _pick(graph.graph, KEYS["graph"], "the graph")
    if "start" in own:
        own["start"] = str(own["start"])
    try:
        return merged(own | {"states": states, "transitions": transitions}, settings)
    except InputError as error:
        match error.path:
            case ("transitions", int(position), *rest):
                ends = "edge {from} -> {to}".format_map(transitions[position])
                raise InputError(f"{', '.join([ends, *map(str, rest)])}: {error.cause}") from None
        raise


def merged(task: Mapping[str, Any], settings: Mapping[str, Any] | None) -> TaskSpec:
    """Lay a scenario's own keys over a task from elsewhere, state by state, and check it."""
    states, extra = dict(task.get("states") or {}), (settings or {}).get("states") or {}
    if not isinstance(extra, Mapping):
        raise InputError("should be a mapping of keys to values", ["states"])
    for written, given in extra.items():
        name = composed(str(written))
        states[name] = (
            {**(states.get(name) or {}), **given} if isinstance(given, Mapping) else given
        )
    return checked(TaskSpec, {**task, **(settings or {}), "states": states})


def _names(given: Sequence[Any] | None, count: int, what: str) -> list[str]:
    texts = range(count) if given is None else given
    names = [composed(text.decode() if isinstance(text, bytes) else str(text)) for text in texts]
    if len(set(names)) != count or len(names) != count:
        raise InputError(f"give {count} different names for the {what}")
    return names


def from_arrays(
    transitions: ArrayLike,
    rewards: ArrayLike | None = None,
    axes: str | None = None,
    states: Sequence[Any] | None = None,
    actions: Sequence[Any] | None = None,
) -> dict[str, Any]:
    """Read transition probabilities and rewards. See `habitus.task_from_arrays`."""
    try:
        p = np.asarray(transitions, float)
        r = np.asarray(0.0 if rewards is None else rewards, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the arrays must hold numbers: {error}") from None
    fits = [
        n for n, axis in (("sas", 0), ("ass", 1)) if p.ndim == 3 and p.shape[axis] == p.shape[2]
    ]
    if not fits or (axes is not None and axes not in fits):
        wanted = (
            "(state, action, next state) with axes 'sas', or (action, state, next state) with 'ass'"
        )
        raise InputError(f"transitions of shape {p.shape} must be by {wanted}")
    if axes is None and len(fits) == 2 and len(p) > 1:
        raise InputError("there are as many states as actions, so give `axes`: 'sas' or 'ass'")
    if (axes or fits[0]) == "ass":
        p, r = p.swapaxes(0, 1), r.swapaxes(0, 1) if r.ndim == 3 else r
    if r.shape not in ((), p.shape[:2], p.shape):
        cause = (
            f"rewards must be by state and action, {p.shape[:2]}, or shaped like the transitions"
        )
        raise InputError(f"{cause}; got {r.shape}")
    r = np.broadcast_to(r[..., None] if r.ndim == 2 else r, p.shape)
    state, action = _names(states, p.shape[0], "states"), _names(actions, p.shape[1], "actions")
    edges = [
        {"from": state[s], "action": action[a], "to": state[z], "p": p[s, a, z], REWARD: r[s, a, z]}
        for s, a, z in np.argwhere(p != 0)
    ]
    return in_order([with_reward(edge) for edge in edges], state, action)


def in_order(edges: list[dict[str, Any]], states: list[str], actions: list[str]) -> dict[str, Any]:
    """Return a task whose states and actions are numbered as in these lists.

    A state that is never entered or left, such as a wall, holds its place with a loop of its own.
    """
    if not edges:
        raise InputError("no action is available in any state")
    used = {edge[end] for edge in edges for end in ("from", "to")}
    loops = [{"from": s, "action": actions[0], "to": s} for s in states if s not in used]
    number = {state: position for position, state in enumerate(states)}
    ordered = sorted(edges + loops, key=lambda edge: number[edge["from"]])
    return {"start": edges[0]["from"], "actions": actions, "transitions": ordered}
