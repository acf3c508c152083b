"""Ask a subject's plugins what they have learned, through the contract alone."""

import copy
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from habitus.contract.kinds import Controller, OptionPolicy, Searcher, Valuer
from habitus.contract.messages import Choice, Space
from habitus.contract.plugin import by_path, children
from habitus.contract.trees import overrides
from habitus.engine.subject import PhaseTables, Subject
from habitus.figures.trees import Branch
from habitus.support.errors import InputError

MOST_BRANCHES = 60
MacroNames = Mapping[tuple[str, str], Sequence[str]]
Policy = dict[str, dict[str, float]]  # by state and action, the chance of taking it


def _chances(choice: Choice, actions: Sequence[str]) -> dict[str, float]:
    weights = np.where(choice.available, choice.weight, 0.0)
    return {actions[a]: float(weights[a] / weights.sum()) for a in np.flatnonzero(weights).tolist()}


def values_are(subject: Subject) -> str:
    """Name what a subject's valuers give."""
    words = {p.gives for _, p in by_path(subject.controller) if isinstance(p, Valuer)}
    return f"Highest {' and '.join(sorted(words)) or 'value'}"


def values_and_policy(
    subject: Subject, tables: PhaseTables, states: Mapping[str, int], actions: Sequence[str]
) -> tuple[dict[str, float], Policy]:
    """Return the best value in each state, and the chance of each action there.

    The values are the controller's `values`, or else its first valuer's.
    """
    controller, best, policy = subject.controller, {}, {}
    valuer = next((p for _, p in by_path(controller) if isinstance(p, Valuer)), None)
    has_own = np.shape(getattr(controller, "values", 0)) >= (len(actions),)
    if valuer is None and not has_own:
        raise InputError(f"{type(controller).__name__} has no valuer, and keeps no `values`")
    subject.announce(tables)  # so that no macro is running
    choice = subject.choice
    choice.is_scored = True  # so that a race gives its chances
    for name, state in states.items():
        subject.go_to(tables, state)
        subject.deliberate(tables.nodes[state])
        if has_own or valuer is None:
            values = vars(controller)["values"][np.flatnonzero(controller.on_offer(choice))]
        else:
            offered = np.flatnonzero(choice.available).tolist()
            values = [valuer.value(choice.state, action) for action in offered]
        best[name], policy[name] = float(max(values)), _chances(choice, actions)
    return best, policy


def option_policy(
    subject: Subject,
    tables: PhaseTables,
    states: Mapping[str, int],
    actions: Sequence[str],
    subgoal: int,
) -> Policy:
    """Return the chance of each action under an option, in the states where it can start."""
    owned = [
        (policy, owner)
        for _, owner in by_path(subject.controller)
        for _, policy in children(owner)
        if isinstance(owner, Controller) and isinstance(policy, OptionPolicy)
        if overrides(owner, "option_to")
    ]
    if not owned:
        raise InputError("to be drawn, an option needs a controller with a policy and `option_to`")
    (policy, owner), found = owned[0], {}
    for name, state in states.items():
        subject.go_to(tables, state)
        if (option := owner.option_to(subgoal, subject.seen)) >= 0:
            choice, node = subject.choice, tables.nodes[state]
            choice.state, choice.dwell, choice.weight[:] = subject.seen, node.dwell, 0.0
            choice.available[:], choice.cues[:] = node.available, node.cues
            policy.weigh(option, choice)
            found[name] = _chances(choice, actions)
    return found


def planner_of(subject: Subject) -> Searcher:
    """Return a copy of the subject's planner."""
    for _, plugin in by_path(subject.controller):
        if isinstance(plugin, Searcher):
            return copy.copy(plugin)
    raise InputError("only a `Searcher`, such as `tree_search`, has a model that can be drawn")


def successors(planner: Searcher, state: int, action: int) -> Iterator[tuple[int, float]]:
    """Yield the states in which an option is known to end, with their chances."""
    position = 0
    while (found := planner.successor(state, action, position))[0] >= 0:
        yield found
        position += 1


def _option(space: Space, state: int, action: int, macros: MacroNames) -> str:
    names = list(space.names["state"])[state], list(space.names["action"])[action]
    return f"{{{', '.join(macros[names])}}}" if names in macros else names[1]


def model(planner: Searcher, space: Space, macros: MacroNames) -> list[tuple[str, str, str, float]]:
    """Return each transition that a planner believes in: state, option, next state, chance."""
    states = list(space.names["state"])
    return [
        (name, _option(space, state, action, macros), states[following], chance)
        for state, name in enumerate(states)
        for action in range(space.actions)
        if planner.offers(state, action)
        for following, chance in successors(planner, state, action)
    ]


def search_tree(planner: Searcher, space: Space, state: int, macros: MacroNames) -> Branch:
    """Return the search from a state, as many levels of it as can be read. A macro is one level."""
    states = list(space.names["state"])
    root = Branch(states[state], is_marked=True)
    level, count = [(root, state, planner.depth)], 1
    while level:
        below: list[tuple[Branch, int, int]] = []
        options: list[tuple[Branch, Branch]] = []
        for node, here, depth in level:
            offered = [action for action in range(space.actions) if planner.offers(here, action)]
            values = {action: planner.value_at_depth(here, action, depth) for action in offered}
            node.text += f"\nV = {max(values.values()):.2f}"
            for action in offered if depth > 0 or node is root else ():
                is_best = node.is_marked and values[action] == max(values.values())
                name = _option(space, here, action, macros)
                is_macro = (states[here], list(space.names["action"])[action]) in macros
                option = Branch(f"Q = {values[action]:.2f}", name, "#FFFFFF", is_best)
                options.append((node, option))
                for following, chance in successors(planner, here, action) if depth > 0 else ():
                    label = f"p = {chance:.2f}" if chance < 0.995 else ""
                    option.below.append(Branch(states[following], label, is_marked=is_best))
                    below.append((option.below[-1], following, max(0, depth - 1 - is_macro)))
        count += len(options) + len(below)
        if count > MOST_BRANCHES and level[0][0] is not root:
            break
        for node, option in options:
            node.below.append(option)
            option.below = option.below[: MOST_BRANCHES // 6]
        level = below[:MOST_BRANCHES]
    return root
