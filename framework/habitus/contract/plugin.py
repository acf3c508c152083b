"""The base of every plugin, and the trees that plugins form."""

import copy
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from habitus.contract.declarations import REQUIRED, Declaration, aliases, declarations, redeclare
from habitus.contract.journal import Journal
from habitus.contract.messages import Phase, Space
from habitus.contract.stream import Stream
from habitus.support.errors import InputError, KeyPath, unknown

if typing.TYPE_CHECKING:
    import networkx as nx


@dataclass(eq=False)
class Part(Declaration):
    """A declared place for a child plugin, or a list of them. See `part`."""

    @property
    def kind(self) -> type["Plugin"]:
        """The class that a child must have."""
        classes = (c for c in self.options if isinstance(c, type) and issubclass(c, Plugin))
        return next(classes, Plugin)


def part(default: Any = REQUIRED, *, about: str = "") -> Any:
    """Declare a child plugin, or a list of them. Each parent gets its own copy of the default."""
    return Part(default, about)


class _TooEarly:
    """Explains an attribute that the engine adds after `setup`."""

    def __get__(self, plugin: object, owner: type) -> Any:
        if plugin is None:
            return self
        raise AttributeError(
            "`self.random` and `self.journal` are not there during `setup`, which runs once for "
            "all subjects, or in a measure; draw each subject's starting values in `reset`"
        )


class Plugin:
    """A piece of a model, a task or a measure. Give parameters and parts as keyword arguments.

    Attributes:
        random: The subject's own random `Stream`.
        journal: Where a controller reports macros.
        kind: The kind of plugin.
        source: The paper that it comes from.
        shows: The attributes that an explanation lists. By default, all that are numbers.
        cautions: For attributes that are 0 unless something needs saying, what to tell the user.
        needs: What it needs of other parts, such as `habit.variance`, or `task.cues`. A name before
            the dot is one of its own parts, or of its parent's.
        knows_transitions: Whether it needs `phase.transitions`. This may be a parameter.
    """

    kind: ClassVar[str] = "plugin"
    source: ClassVar[str] = ""
    shows: ClassVar[tuple[str, ...] | None] = None
    cautions: ClassVar[Mapping[str, str]] = {}
    needs: ClassVar[tuple[str, ...]] = ()
    knows_transitions: bool = False
    random: Stream = _TooEarly()  # type: ignore[assignment]
    journal: Journal = _TooEarly()  # type: ignore[assignment]

    def __init_subclass__(cls) -> None:
        """Let a subclass give an inherited parameter or part a new default by plain assignment."""
        for name in declarations(cls):
            if name in vars(cls) and not isinstance(vars(cls)[name], Declaration):
                redeclare(cls, name, vars(cls)[name])
        for name, tied in aliases(cls).items():
            if name in vars(cls) and not isinstance(value := vars(cls)[name], Declaration):
                delattr(cls, name)
                example = cls(**{name: value})
                for head in {str(path[0]) for path, _ in tied.places}:
                    redeclare(cls, head, getattr(example, head))

    def __init__(self, **settings: Any) -> None:
        declared = declarations(type(self))
        tied = aliases(type(self))
        for name in settings.keys() - declared.keys() - tied.keys():
            known = [*declared, *tied]
            raise InputError(unknown(f"{type(self).__name__} parameter", name, known), [name])
        for name, declaration in (
            declared | {n: a for n, a in tied.items() if n in settings}
        ).items():
            value = settings.get(name, copy.deepcopy(declaration.default))
            if value is REQUIRED:
                raise InputError(f"{type(self).__name__} needs '{name}'")
            try:
                setattr(self, name, declaration.check(value))
            except InputError as error:
                raise error.under(name) from None

    def default_of(self, part: str) -> Any:
        """Given, in Python: return a new copy of a part's default."""
        return copy.deepcopy(declarations(type(self))[part].default)

    def _allocate(self, space: Space) -> None:
        """Create the memory that a kind's base class keeps, whatever `setup` does."""

    def validate(self) -> None:
        """Optional, in Python: raise `InputError` if the settings do not go together."""

    def objection(self, graph: "nx.MultiDiGraph[str]") -> str | None:
        """Optional, in Python: say what this plugin needs that a task lacks, or return None.

        `graph.graph["utilities"]` has the most that each outcome is ever worth.
        """
        return None

    def space_for(self, part: str, space: Space) -> Space:
        """Optional, in Python: give the part with this name another `Space` than your own."""
        return space

    def setup(self, space: Space) -> None:
        """In Python: create one subject's memory, as numbers and NumPy arrays.

        The plugin's parts have been set up already.
        """

    def reset(self) -> None:
        """Optional: at birth, set starting values that depend on parameters or on `self.random`.

        What it makes of a parameter does not follow a phase's `set`; use `enter_phase` for that.
        """

    def enter_phase(self, phase: Phase) -> None:
        """Optional: react to the start of a phase, after the plugin's parts have."""

    def __repr__(self) -> str:
        changed = [
            f"{name}={getattr(self, name)!r}"
            for name, declaration in declarations(type(self)).items()
            if isinstance(declaration, Part) or getattr(self, name) != declaration.default
        ]
        return f"{type(self).__name__}({', '.join(changed)})"


def children(plugin: Plugin) -> Iterator[tuple[KeyPath, Plugin]]:
    """Yield the plugins that this one holds, with their paths."""
    for name, value in list(vars(plugin).items()):
        if isinstance(value, Plugin):
            yield (name,), value
        elif isinstance(value, list | tuple):
            yield from (((name, i), v) for i, v in enumerate(value) if isinstance(v, Plugin))


def walk(plugin: Plugin) -> list[Plugin]:
    """Return every plugin of a tree once, parts before their parents."""
    seen: set[int] = set()

    def visit(parent: Plugin) -> Iterator[Plugin]:
        if id(parent) not in seen:
            seen.add(id(parent))
            for _, child in children(parent):
                yield from visit(child)
            yield parent

    return list(visit(plugin))


def by_path(plugin: Plugin, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Plugin]]:
    """Yield a plugin and its declared parts, at any depth, with their paths."""
    yield path, plugin
    declared = declarations(type(plugin))
    for step, child in children(plugin):
        if step[0] in declared:
            yield from by_path(child, (*path, *step))
