"""Which of an architecture's parameters are free, and within what range."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from habitus.compiling import follow
from habitus.contract import trees
from habitus.contract.declarations import aliases, leaves
from habitus.contract.kinds import Controller
from habitus.contract.values import Distribution, checked
from habitus.contract.world import WorldModel
from habitus.scenario.changes import changed
from habitus.support.errors import InputError, KeyPath, dotted, unknown

LAPSE = 1e-4, 0.5, 0.02  # the least, the most and the start of a lapse rate that a fit frees


@dataclass(frozen=True)
class Free:
    """One free number. It has several `names` if they are tied."""

    names: tuple[str, ...]
    low: float
    high: float
    start: float
    prior: Distribution | None
    is_chosen: bool = False  # by the user, not by default

    @property
    def name(self) -> str:
        """Its column in the table of fits."""
        return self.names[0]

    def plain(self) -> dict[str, Any]:
        """Return it as a result folder describes it."""
        prior = trees.plain(self.prior)
        return {"names": self.names, "low": self.low, "high": self.high, "prior": prior}


@dataclass(frozen=True)
class Choices:
    """The user's say on parameters. Each applies to every architecture that has the name."""

    fix: Mapping[str, Any]
    free: Mapping[str, Sequence[float] | None]
    tie: Sequence[Sequence[str]]
    priors: Mapping[str, Any]

    def check(self, architectures: Mapping[str, Controller]) -> None:
        """Refuse a name that no architecture has."""
        if any(len(set(tied)) < 2 for tied in self.tie):
            raise InputError("a tie needs two or more names, as in --tie alpha1=alpha2")
        every = list(architectures.values())
        known = [n for t in every for n in (*aliases(type(t)), *map(dotted, trees.settings_of(t)))]
        for name in (*self.fix, *self.free, *self.priors, *(n for tied in self.tie for n in tied)):
            if not any(trees.targets(tree, name) for tree in every):
                raise InputError(unknown("parameter", name, known))
            if name in self.fix and (name in self.free or any(name in tied for tied in self.tie)):
                raise InputError(f"'{name}' is fixed, so it cannot be freed or tied")


def _free(tree: Controller, name: str, span: Sequence[float] | None = None) -> Free:
    targets = trees.targets(tree, name)
    declared, value = aliases(type(tree)).get(name, targets[0].declaration), targets[0].value
    if declared.number_type is not float or value is None or declared.sizes:
        raise InputError(f"'{name}' is not a continuous parameter here, so it cannot be fitted")
    low, high = span or declared.typical or (declared.low, declared.high)
    if not -math.inf < low < high < math.inf:
        raise InputError(f"'{name}' needs a finite range, as in --free {name}=0:10")
    for target in targets:
        try:
            target.declaration.check(low), target.declaration.check(high)
        except InputError as error:
            raise error.under(name) from None
    value = value.stages[targets[0].stage or 0] if hasattr(value, "stages") else value
    start = value if isinstance(value, float) else (low + high) / 2
    return Free((name,), low, high, float(np.clip(start, low, high)), declared.prior)


def _is_usual_model(tree: Controller, path: KeyPath) -> bool:
    """Tell whether a part is its parent's own world model. The parent names what is fitted."""
    if not isinstance(model := follow(tree, path), WorldModel) or not isinstance(path[-1], str):
        return False
    return type(follow(tree, path[:-1]).default_of(path[-1])) is type(model)


def usual(tree: Controller) -> list[Free]:
    """Return a preset's own parameters, or else every continuous one that has a finite range.

    A part that has been swapped for one without a preset's parameters has its own instead.
    """
    known_as, tied, settings = trees.names_of(tree), aliases(type(tree)), trees.settings_of(tree)
    places = {name: [path for path, _ in leaves(tree, (name,), None)] for name in tied}
    names = [name for name, paths in places.items() if any(path in settings for path in paths)]
    swapped = {path[0] for paths in places.values() for path in paths if path not in settings}
    covered = {path for paths in places.values() for path in paths}
    names += [
        known_as[path] + stage
        for path, (declared, value) in settings.items()
        if not tied or (path[0] in swapped and path not in covered)
        if declared.number_type is float and value is not None and not declared.sizes
        if declared.role != "latency"
        if not (known_as[path] == dotted(path) and _is_usual_model(tree, path[:-1]))
        if declared.typical or math.isfinite(declared.high - declared.low)
        for stage in [f"@{n + 1}" for n in range(len(getattr(value, "stages", ())))] or [""]
    ]
    return [_free(tree, name) for name in dict.fromkeys(names)]


def by_role(tree: Controller, has_latencies: bool) -> list[Free]:
    """Return the lapse rates that are 0 and, if latencies are scored, their own parameters."""
    known_as, found = trees.names_of(tree), []
    for path, (declared, value) in trees.settings_of(tree).items():
        if declared.role == "lapse" and value == 0:
            found.append(Free((known_as[path],), *LAPSE, declared.prior))
        elif declared.role == "latency" and has_latencies and isinstance(value, float):
            found.append(_free(tree, known_as[path]))
    return found


def _overlap(tree: Controller, first: str, second: str) -> bool:
    pairs = ((a, b) for a in trees.targets(tree, first) for b in trees.targets(tree, second))
    return any(
        a.path == b.path and (a.stage == b.stage or None in (a.stage, b.stage)) for a, b in pairs
    )


def arrange(
    tree: Controller, choices: Choices, more: Callable[[Controller], list[Free]] = lambda _: []
) -> tuple[Controller, list[Free]]:
    """Return a tree with its fixed values in place, and its free parameters.

    `more` gives any that are free by default besides the usual ones, or in their place.
    """

    def has(name: str) -> bool:
        return bool(trees.targets(tree, name))

    fixed = [name for name in choices.fix if has(name)]
    for name in fixed:
        if "@" in name:
            raise InputError(f"fix every stage at once: {name.partition('@')[0]}={{stages: [...]}}")
        if choices.fix[name] is not None:
            tree = trees.build(changed({"use": tree}, name, choices.fix[name])[0], Controller)
    ties = [tied for tied in choices.tie if all(map(has, tied))]
    named = dict.fromkeys([*filter(has, choices.free), *(name for tied in ties for name in tied)])
    default = {each.name: each for each in usual(tree)}
    for each in more(tree):
        if each.name in default or not any(_overlap(tree, each.name, n) for n in default):
            default[each.name] = each
    free = {
        f.name: f
        for f in default.values()
        if f.name in named or not any(_overlap(tree, f.name, n) for n in (*fixed, *named))
    }
    free |= {n: replace(_free(tree, n, choices.free.get(n)), is_chosen=True) for n in named}
    for tied in ties:
        members = [each for each in free.values() if set(each.names) & set(tied)]
        low, high = max(each.low for each in members), min(each.high for each in members)
        if low >= high:
            raise InputError(f"the ranges of {' and '.join(tied)} do not meet")
        names = sum((each.names for each in members), ())
        start = min(max(members[0].start, low), high)
        free = {name: each for name, each in free.items() if each not in members[1:]}
        free[members[0].name] = Free(names, low, high, start, members[0].prior, True)
    priors = {name: checked(Distribution, given) for name, given in choices.priors.items()}
    return tree, [
        replace(each, prior=next((priors[n] for n in each.names if n in priors), each.prior))
        for each in free.values()
    ]
