"""The base of every plugin, and the declarations of its parameters and parts."""

import copy
import inspect
import math
import re
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
import pydantic

from habitus.compiling import follow
from habitus.contract.journal import Journal
from habitus.contract.messages import Phase, Space
from habitus.contract.stream import Stream
from habitus.contract.values import STRICT, ByStage, Distribution, checked, whole
from habitus.errors import InputError, KeyPath, dotted, unknown

if typing.TYPE_CHECKING:
    import networkx as nx

REQUIRED: Any = inspect.Parameter.empty
UNREAD = "_unread"  # where parameters wait during `setup`, so that reading one is noticed


@dataclass(eq=False)
class Declaration:
    """A setting of a plugin, as its class declares it."""

    default: Any
    about: str

    def __set_name__(self, owner: type, name: str) -> None:
        self.owner, self.name = owner, name

    def __get__(self, plugin: Any, owner: type) -> Any:
        if plugin is None:
            return self
        vars(plugin)[self.name] = vars(plugin).get(UNREAD, {}).pop(self.name, self.default)
        return vars(plugin)[self.name]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_adapter"}

    def check(self, value: Any) -> Any:
        """Return the value in the form that the plugin keeps."""
        return value

    @cached_property
    def annotation(self) -> Any:
        """The declared type, or else the default's."""
        return typing.get_type_hints(self.owner).get(self.name, type(self.default))

    @property
    def options(self) -> tuple[Any, ...]:
        """The members of a union or the items of a list; otherwise the type itself."""
        return typing.get_args(self.annotation) or (self.annotation,)


@dataclass(eq=False)
class Parameter(Declaration):
    """A declared parameter. See `parameter`."""

    low: float = -math.inf
    high: float = math.inf
    sizes: bool = False
    prior: Distribution | None = None
    names: str | None = None
    typical: tuple[float, float] | None = None

    @cached_property
    def _adapter(self) -> pydantic.TypeAdapter[Any]:
        kind = self.annotation
        if self.names:
            kind = str if self.default is REQUIRED else str | None
        return pydantic.TypeAdapter(kind, config={**STRICT, "arbitrary_types_allowed": True})

    @property
    def number_type(self) -> type | None:
        """`float`, `int` or `bool` if the parameter is one number; otherwise None."""
        single = not self.names and typing.get_origin(self.annotation) not in (list, tuple, dict)
        return next((kind for kind in (float, int, bool) if single and kind in self.options), None)

    def is_data(self, value: Any) -> bool:
        """Tell whether another number can take this value's place in the same compiled code."""
        return bool(self.number_type and not self.sizes and value is not None)

    def check(self, value: Any) -> Any:
        """Convert a value to the declared type, and hold it to the bounds."""
        if self.number_type and isinstance(value, Mapping | Distribution | ByStage):
            return self._check_varying(value)
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        value = checked(self._adapter, whole(value) if self.number_type is int else value)
        for number in value if isinstance(value, list | tuple) else [value]:
            if isinstance(number, int | float) and not self.low <= number <= self.high:
                raise InputError(f"{number:g} is out of bounds: it must be {self.bounds}")
        return value

    def _check_varying(self, value: Any) -> Distribution | ByStage:
        if self.sizes:
            raise InputError("this parameter sizes an array, so it must be one number")
        if isinstance(value, ByStage) or (isinstance(value, Mapping) and "stages" in value):
            stages = [self.check(stage) for stage in checked(ByStage, value).stages]
            if any(stage is None or isinstance(stage, ByStage) for stage in stages):
                raise InputError("each stage needs a number or a distribution")
            return ByStage(stages=stages)
        distribution = checked(Distribution, value)
        distribution.quantiles(np.zeros(0), self.low, self.high)
        return distribution

    @property
    def bounds(self) -> str:
        """The bounds in words."""
        if math.isinf(self.high):
            return "" if math.isinf(self.low) else f"{self.low:g} or more"
        if math.isinf(self.low):
            return f"{self.high:g} or less"
        return f"from {self.low:g} to {self.high:g}"


@dataclass(eq=False)
class Alias(Parameter):
    """A paper's name for one or more parameters of a tree. It keeps no value itself."""

    places: tuple[tuple[KeyPath, int | None], ...] = ()

    def __get__(self, plugin: Any, owner: type) -> Any:
        if plugin is None:
            return self
        path, stage = self.places[0]
        value = follow(plugin, path)
        return value.stages[stage or 0] if isinstance(value, ByStage) else value

    def __set__(self, plugin: "Plugin", value: Any) -> None:
        value = self.check(value)
        for path, stage in self.places:
            try:
                owner, name = follow(plugin, path[:-1]), str(path[-1])
                old = getattr(owner, name)
            except AttributeError:
                raise InputError(f"it stands for {dotted(path)}, which this tree lacks") from None
            stages = list(old.stages) if isinstance(old, ByStage) else [old, old]
            stages[stage or 0] = value
            setattr(
                owner,
                name,
                parameters(owner)[name].check(value if stage is None else {"stages": stages}),
            )

    @cached_property
    def annotation(self) -> Any:
        """A number."""
        return float


@dataclass(eq=False)
class Part(Declaration):
    """A declared place for a child plugin, or a list of them. See `part`."""

    @property
    def kind(self) -> type["Plugin"]:
        """The class that a child must have."""
        classes = (c for c in self.options if isinstance(c, type) and issubclass(c, Plugin))
        return next(classes, Plugin)


def parameter(
    default: Any = REQUIRED,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    about: str = "",
    prior: Mapping[str, Any] | None = None,
    sizes: bool = False,
    typical: tuple[float, float] | None = None,
) -> Any:
    """Declare a parameter. Validation, `--set`, sweeps, fits and docs all read this.

    Args:
        default: The value unless the user gives one. Leave it out to require one.
        low: The least value allowed.
        high: The greatest value allowed.
        about: One line for the reference.
        prior: A distribution for fitting, such as `{"distribution": "beta", "a": 2, "b": 2}`.
        sizes: Whether it sets the size of an array. Then it cannot vary within a run.
        typical: The range that fits search, if it is narrower than the bounds.
    """
    belief = checked(Distribution, prior) if prior else None
    return Parameter(default, about, low, high, sizes, belief, None, typical)


def alias(
    *paths: str,
    low: float = -math.inf,
    high: float = math.inf,
    about: str = "",
    prior: Mapping[str, Any] | None = None,
) -> Any:
    """In a preset, give a paper's name to the parameters at these paths, and tie them together.

    `choice.beta@2` means that parameter in stage 2. The bounds and the prior are those of fits.
    """
    places = tuple(map(place_of, paths))
    belief = checked(Distribution, prior) if prior else None
    return Alias(None, about, low, high, prior=belief, places=places)


def place_of(text: str) -> tuple[KeyPath, int | None]:
    """Read a dotted path, in which a number is a position in a list, and any `@stage` after it."""
    path, _, stage = text.rpartition("@") if re.search(r"@[1-9]\d*$", text) else (text, "", "")
    keys = tuple(int(key) if key.isdecimal() else key for key in path.split("."))
    return keys, int(stage) - 1 if stage else None


def named(
    kind: Literal["state", "action", "outcome", "cue", "signal"],
    *,
    optional: bool = False,
    about: str = "",
) -> Any:
    """Declare a parameter that users give as a name and hooks read as a number.

    An optional one that is left out reads as `ANY`.
    """
    return Parameter(None if optional else REQUIRED, about, names=kind)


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
    """

    kind: ClassVar[str] = "plugin"
    source: ClassVar[str] = ""
    shows: ClassVar[tuple[str, ...] | None] = None
    cautions: ClassVar[Mapping[str, str]] = {}
    random: Stream = _TooEarly()  # type: ignore[assignment]
    journal: Journal = _TooEarly()  # type: ignore[assignment]

    def __init_subclass__(cls) -> None:
        """Let a subclass give an inherited parameter or part a new default by plain assignment."""
        for name, inherited in declarations(cls).items():
            if name in vars(cls) and not isinstance(vars(cls)[name], Declaration):
                declaration = copy.copy(inherited)
                declaration.default = vars(cls)[name]
                setattr(cls, name, declaration)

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

    def validate(self) -> None:
        """Optional, in Python: raise `InputError` if the settings do not go together."""

    def objection(self, graph: "nx.MultiDiGraph[str]") -> str | None:
        """Optional, in Python: say what this plugin needs that a task lacks, or return None."""
        return None

    def space_for(self, part: str, space: Space) -> Space:
        """Optional, in Python: give the part with this name another `Space` than your own."""
        return space

    def setup(self, space: Space) -> None:
        """In Python: create one subject's memory, as numbers and NumPy arrays.

        The plugin's parts have been set up already.
        """

    def reset(self) -> None:
        """Optional: set starting values that depend on parameters or on `self.random`."""

    def enter_phase(self, phase: Phase) -> None:
        """Optional: react to the start of a phase, after the plugin's parts have."""

    def __repr__(self) -> str:
        changed = [
            f"{name}={getattr(self, name)!r}"
            for name, declaration in declarations(type(self)).items()
            if isinstance(declaration, Part) or getattr(self, name) != declaration.default
        ]
        return f"{type(self).__name__}({', '.join(changed)})"


def _declared(cls: type) -> dict[str, Declaration]:
    return {
        name: member
        for base in reversed(cls.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, Declaration)
    }


def declarations(cls: type) -> dict[str, Declaration]:
    """Return a class's parameters and parts, inherited ones first."""
    return {name: each for name, each in _declared(cls).items() if not isinstance(each, Alias)}


def aliases(cls: type) -> dict[str, Alias]:
    """Return a preset's names for its parameters."""
    return {name: each for name, each in _declared(cls).items() if isinstance(each, Alias)}


def parameters(plugin: Plugin) -> dict[str, Parameter]:
    """Return the declarations of a plugin's own parameters."""
    return {n: d for n, d in declarations(type(plugin)).items() if isinstance(d, Parameter)}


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
