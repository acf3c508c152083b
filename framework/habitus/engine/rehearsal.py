"""Refuse a change to a parameter, by a phase or a stage, that would not take effect.

The engine changes the parameter and nothing else. Whatever a hook has made from the old value
stays as it is. So the hooks that run before a phase's first step are rehearsed here, in Python, to
see which parameters they read.
"""

import contextlib
import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from habitus.compiling import follow
from habitus.contract import trees
from habitus.contract.journal import Journal
from habitus.contract.messages import Choice, Phase
from habitus.contract.plugin import Plugin, by_path, walk
from habitus.contract.stream import Stream, keyed_words
from habitus.engine.assembly import give, noting_reads, numbers_in
from habitus.planning.parameters import ParameterTable
from habitus.support.errors import InputError, KeyPath, dotted

Values = Mapping[KeyPath, Any]
DECISIONS = 200  # a parameter that none of this many reads is taken to be read no more


def too_late(hook: str, path: KeyPath) -> InputError:
    """Say that a hook has used a parameter before it changes."""
    return InputError(
        f"`{hook}` reads '{dotted(path)}', and what it makes of it would not follow a change by a "
        "phase or a stage. Instead of there, read it each time that it is used or, for a phase's "
        "`set`, in every `enter_phase`. A starting value cannot change: give it in the architecture"
    )


@dataclass
class _StandIn:
    """A subject that passes through the phases and takes no step."""

    tree: Any
    stream: Stream

    def call(self, values: Values, hook: str, *arguments: object) -> set[KeyPath]:
        """Run a hook of every plugin with these values, and return the parameters that it read."""
        give(self.tree, values)
        # If it fails, it will in the run too, which can say for whom.
        with noting_reads(self.tree) as read, contextlib.suppress(Exception):
            for plugin in walk(self.tree):
                getattr(plugin, hook)(*arguments)
        return read

    def decide(self, choice: Choice) -> set[KeyPath]:
        """Weigh a choice, and return the parameters that that read."""
        with noting_reads(self.tree) as read, contextlib.suppress(Exception):
            self.tree.decide(copy.deepcopy(choice))
        return read

    def remembers_the_same_as(self, other: "_StandIn") -> bool:
        paths = numbers_in(self.tree)
        return paths == numbers_in(other.tree) and all(
            np.array_equal(follow(self.tree, path), follow(other.tree, path), equal_nan=True)
            for path in paths
        )


@dataclass
class Rehearsal:
    """The start of each phase, for one architecture in one group.

    Attributes:
        build: Sets up a tree, from one subject's own values in the table.
        choice: The first decision of the first phase.
    """

    table: ParameterTable
    labels: Sequence[str]
    phases: Sequence[Phase]
    build: Callable[[np.ndarray], Plugin]
    choice: Choice

    def _stand_in(self, own: np.ndarray, words: list[int]) -> _StandIn:
        subject, journal = _StandIn(self.build(own), Stream()), Journal()
        subject.stream.a, subject.stream.b, subject.stream.c = words
        for plugin in walk(subject.tree):
            plugin.random, plugin.journal = subject.stream, journal
        return subject

    def early_reads(self, paths: set[KeyPath]) -> dict[str, set[KeyPath]]:
        """Return those of some parameters that are read only now and then, by hook."""
        first = np.zeros(1, int)
        own, *values = self.table.values(first, first)[0]
        words = keyed_words(self.table.key, first, 3).tolist()[0]
        subject, given = self._stand_in(own, words), self.table.by_path(values[0])
        in_reset = subject.call(given, "reset")
        on_entry = set().union(*(subject.call(given, "enter_phase", p) for p in self.phases))
        once = self._read_once(self._stand_in(own, words), np.array(values), paths)
        return {"reset": in_reset & paths, "enter_phase": on_entry & paths, "decide": once}

    def check(self, blueprint: Plugin, points: np.ndarray, subjects: np.ndarray) -> None:
        """Try `validate` and `enter_phase` on the first subject, and `reset` on all that differ."""
        table = self.table
        layers = table.values(points, subjects)
        own, values = layers[:, 0], layers[:, 1:]
        words = keyed_words((*table.key, "choices"), subjects, 3).tolist()

        def fresh(row: int) -> _StandIn:
            return self._stand_in(own[row], words[row])

        self._validate(blueprint, values[0])
        for path in sorted(self._read_once(fresh(0), values[0], table.later), key=str):
            raise too_late("decide", path)
        in_reset: set[KeyPath] = set()
        for row in range(len(subjects)):
            subject = fresh(row)
            read = subject.call(table.by_path(values[row, 0]), "reset") & table.later
            if row == 0 or read - in_reset:
                self._follow(subject, read, values[row], lambda row=row: fresh(row))  # type: ignore[misc]
            in_reset |= read
            may_differ = subject.stream.counter > 1 or table.by_subject
            if not (may_differ and any(trees.overrides(p, "reset") for p in walk(subject.tree))):
                break

    def _validate(self, blueprint: Plugin, values: np.ndarray) -> None:
        """Hold the values of each phase and stage to the plugins' own `validate`."""
        tree = copy.deepcopy(blueprint)
        for label, own in zip(self.labels, values, strict=True):
            for stage in range(self.table.stages):
                give(tree, self.table.by_path(own, stage))
                for path, plugin in by_path(tree):
                    try:
                        trees.ask(plugin.validate)
                    except InputError as error:
                        cause = f"with the values of the phase '{label}': {error.cause}"
                        raise InputError(cause, (*path, *error.path)) from error.__cause__

    def _read_once(
        self, subject: _StandIn, values: np.ndarray, paths: set[KeyPath]
    ) -> set[KeyPath]:
        """Return those parameters that `decide` reads once, and from then on takes from memory."""
        first = self.table.by_path(values[0])
        subject.call(first, "reset")
        subject.call(first, "enter_phase", self.phases[0])
        once = subject.decide(self.choice) & paths
        once -= subject.call(first, "enter_phase", self.phases[-1]) if once else once
        for _ in range(DECISIONS):
            once -= subject.decide(self.choice) if once else once
        return once

    def _follow(
        self,
        subject: _StandIn,
        in_reset: set[KeyPath],
        values: np.ndarray,
        twin: Callable[[], _StandIn],
    ) -> None:
        """Take a subject that has been reset through the phases."""
        table = self.table
        given = [table.by_path(own) for own in values]
        # For each parameter: the hook that last made something of it, and the value that it saw.
        made = {path: ("reset", given[0][path]) for path in in_reset}
        for number, phase in enumerate(self.phases):
            now = given[number]
            read = subject.call(now, "enter_phase", phase) & table.later
            for path in sorted(read & in_reset, key=str):
                if now[path] != given[0][path]:
                    # `enter_phase` must make anew all that `reset` made of the old value.
                    other = twin()
                    other.call({**given[0], path: now[path]}, "reset")
                    for earlier in range(number + 1):
                        other.call(given[earlier], "enter_phase", self.phases[earlier])
                    if not subject.remembers_the_same_as(other):
                        raise too_late("reset", path)
            made |= {path: ("enter_phase", now[path]) for path in read}
            for path, (hook, seen) in made.items():
                stages = range(table.stages)
                if any(table.by_path(values[number], s)[path] != seen for s in stages):
                    raise too_late(hook, path)
