"""Find the hooks of a plugin that a run has not called."""

import difflib
import inspect
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from habitus.contract import trees
from habitus.contract.kinds import ChoiceRule, Controller, Executor, Searcher, Valuer
from habitus.contract.plugin import Plugin, walk
from habitus.results.result import Result
from habitus.support.errors import InputError


def _arguments(method: Any) -> list[str]:
    return list(inspect.signature(method).parameters)[1:]


def check_spelling(cls: type[Plugin]) -> None:
    """A misspelt optional hook would never be called, and nothing else would show it."""
    hooks = trees.hooks(cls)
    wanted = {n: hook for n, hook in hooks.items() if not (hook.__doc__ or "").startswith("Given")}
    unused = [name for name, hook in wanted.items() if getattr(cls, name) is hook]
    methods = dict(inspect.getmembers(cls, inspect.isfunction))
    called = {name for function in methods.values() for name in function.__code__.co_names}
    for name in methods.keys() - hooks.keys() - called - vars(Plugin).keys():
        alike = [h for h in unused if _arguments(hooks[h]) == _arguments(methods[name]) != []]
        if near := difflib.get_close_matches(name, unused, n=1, cutoff=0.8) or alike:
            raise InputError(f"nothing calls {cls.__name__}.{name}; did you mean `{near[0]}`?")


@contextmanager
def noting_calls() -> Iterator[set[CodeType]]:
    """Yield a set that gathers the code of every function called, here or in a new thread."""
    called: set[CodeType] = set()

    def note(frame: FrameType, event: str, _: object) -> None:
        called.add(frame.f_code)

    here, elsewhere = sys.gettrace(), threading.gettrace()
    sys.settrace(note)
    threading.settrace(note)
    try:
        yield called
    finally:
        sys.settrace(here)
        threading.settrace(elsewhere)


def ask_valuers(result: Result) -> None:
    """Ask a subject's plugins what only some arbiters, pictures and explanations ask them."""
    replay = result.life()
    subject = replay.after(len(replay.events))
    state, action = subject.step.state, subject.step.action
    for plugin in walk(subject.controller):
        if isinstance(plugin, Controller):
            trees.ask(plugin.explain, replay.cohort.group.seen)
            trees.ask(plugin.on_offer, subject.choice)
            trees.ask(plugin.option_to, subject.step.next_state, state)
        if isinstance(plugin, Valuer) and trees.overrides(plugin, "variance"):
            trees.ask(plugin.variance, state, action)
        if isinstance(plugin, ChoiceRule | Executor):
            trees.ask(plugin.added_latency)
        if isinstance(plugin, Searcher):
            trees.ask(plugin.value_at_depth, state, action, plugin.depth)
            trees.ask(plugin.offers, state, action)
            trees.ask(plugin.successor, state, action, 0)


def idle_hooks(plugin: type[Plugin], called: set[CodeType]) -> list[str]:
    """Return the hooks that a class has written or inherited, and that were not called."""
    own = {
        n: getattr(plugin, n) for n, h in trees.hooks(plugin).items() if getattr(plugin, n) is not h
    }
    return [
        n for n, hook in own.items() if hasattr(hook, "__code__") and hook.__code__ not in called
    ]
