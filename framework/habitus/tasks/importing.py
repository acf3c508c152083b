"""Turn graphs, arrays and Gymnasium's tables into the form that a scenario file has."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from habitus.contract.values import checked
from habitus.errors import InputError, unknown
from habitus.tasks.spec import StateSpec, TaskSpec, TransitionSpec, check_size

REWARD = "reward"  # the outcome that a bare number stands for
_STATE_KEYS = set(StateSpec.model_fields)
_EDGE_KEYS = set(TransitionSpec.model_fields) - {"source", "to"} | {REWARD}
_PLACES = dict.fromkeys(_STATE_KEYS - {"position"}, "a state") | dict.fromkeys(
    _EDGE_KEYS, "an edge"
)
SYNONYMS = {"probability": "p", "prob": "p", "rewards": REWARD}


def _pick(attributes: Mapping[Any, Any], known: set[str], where: str) -> dict[str, Any]:
    """Keep the attributes that mean something here. Drop colours and such, but refuse a slip."""
    picked = {}
    for given, value in attributes.items():
        name = str(given).casefold()
        name = SYNONYMS.get(name, name)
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
    if amount in (0, "0", "0.0"):
        return edge
    if edge.get("outcome") or "amount" in edge:
        raise InputError("give `outcome` and `amount`, or `reward`, not both")
    return edge | {"outcome": REWARD, "amount": amount}


def from_networkx(graph: "nx.Graph[Any]", settings: Mapping[str, Any] | None = None) -> TaskSpec:
    """Read a graph whose attributes are a scenario file's keys. `label` may give the action."""
    if not graph.is_directed():
        raise InputError("a task's graph must be directed")
    check_size(len(graph))
    if len(set(map(str, graph))) < len(graph):
        raise InputError("two states have the same name when written as text")
    states = {
        str(name): picked
        for name, attributes in graph.nodes(data=True)
        if (picked := _pick(attributes, _STATE_KEYS, f"state {name}"))
    }
    transitions = []
    for source, target, attributes in graph.edges(data=True):
        edge = _pick(attributes, _EDGE_KEYS, f"edge {source} -> {target}")
        if "action" not in edge and attributes.get("label"):
            edge["action"] = attributes["label"]
        try:
            transitions.append({"from": str(source), "to": str(target), **with_reward(edge)})
        except InputError as error:
            raise InputError(f"edge {source} -> {target}: {error.cause}") from None
    own = _pick(graph.graph, {"start", "dwell", "episodic"}, "the graph")
    if "start" in own:
        own["start"] = str(own["start"])
    try:
        return checked(
            TaskSpec, merged(own | {"states": states, "transitions": transitions}, settings)
        )
    except InputError as error:
        match error.path:
            case ("transitions", int(position), *rest):
                ends = "edge {from} -> {to}".format_map(transitions[position])
                raise InputError(f"{', '.join([ends, *map(str, rest)])}: {error.cause}") from None
        raise


def merged(task: Mapping[str, Any], settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """Lay a scenario's own keys over a task from elsewhere, state by state."""
    states, extra = dict(task.get("states") or {}), (settings or {}).get("states") or {}
    if not isinstance(extra, Mapping):
        raise InputError("should be a mapping of keys to values", ["states"])
    for name, given in extra.items():
        states[name] = (
            {**(states.get(name) or {}), **given} if isinstance(given, Mapping) else given
        )
    return {**task, **(settings or {}), "states": states}


def _names(given: Sequence[Any] | None, count: int, what: str) -> list[str]:
    names = [str(name) for name in (range(count) if given is None else given)]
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
        p, r = (
            np.asarray(transitions, float),
            np.asarray(0.0 if rewards is None else rewards, float),
        )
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
    return {"transitions": [with_reward(edge) for edge in edges]}


def from_gymnasium(environment: Any) -> dict[str, Any]:
    """Read a tabular environment. See `habitus.task_from_gymnasium`."""
    inner = getattr(environment, "unwrapped", environment)
    if not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
        raise InputError("this environment has no table of transitions, `P`, as FrozenLake has")
    starts = np.flatnonzero(inner.initial_state_distrib).tolist()
    start = str(starts[0]) if len(starts) == 1 else "start"
    edges: list[dict[str, Any]] = [
        {"from": start, "action": "0", "to": str(state), "p": inner.initial_state_distrib[state]}
        for state in starts
        if len(starts) > 1
    ]
    reached, seen = list(starts), set(starts)
    for state in reached:
        for action, results in inner.P[state].items():
            for p, following, reward, ended in results:
                if p > 0 and not ended and following not in seen:
                    seen.add(following)
                    reached.append(following)
                if p > 0:
                    edge = {
                        "from": str(state),
                        "action": str(action),
                        "p": p,
                        REWARD: float(reward),
                    }
                    end = {"to": start if ended else str(following), "ends_trial": bool(ended)}
                    edges.append(with_reward(edge | end))
    episodic = any(edge.get("ends_trial") for edge in edges)
    states = {"start": {"dwell": 0}} if len(starts) > 1 else {}
    return {"start": start, "episodic": episodic, "states": states, "transitions": edges}
