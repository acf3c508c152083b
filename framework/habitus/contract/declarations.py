"""How a plugin declares its parameters, once, for every part of Habitus to read."""

import copy
import inspect
import math
import re
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
import pydantic

from habitus.compiling import follow
from habitus.contract.values import STRICT, ByStage, Distribution, checked, whole
from habitus.support.errors import InputError, KeyPath, dotted

REQUIRED: Any = inspect.Parameter.empty
Role = Literal["lapse", "latency"]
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
    role: Role | None = None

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
    """One name for one or more parameters of a tree. It keeps no value itself."""

    places: tuple[tuple[KeyPath, int | None], ...] = ()

    @property
    def leads_to(self) -> KeyPath | None:
        """The path that compiled code follows to read it, unless it stands for one stage."""
        return self.places[0][0] if self.places[0][1] is None else None

    def __get__(self, plugin: Any, owner: type) -> Any:
        if plugin is None:
            return self
        path, stage = self.places[0]
        value = follow(plugin, path)
        return (
            value.stages[stage or 0] if isinstance(value, ByStage) and stage is not None else value
        )

    def __set__(self, plugin: object, value: Any) -> None:
        value = self.check(value)
        for path, stage in (each for place in self.places for each in leaves(plugin, *place)):
            try:
                owner, name = follow(plugin, path[:-1]), str(path[-1])
                declared, old = parameters(owner)[name], getattr(owner, name)
            except (AttributeError, KeyError):
                raise InputError(f"it stands for {dotted(path)}, which this tree lacks") from None
            new = value if stage is None else {"stages": ByStage.changed(old, stage, value).stages}
            setattr(owner, name, declared.check(new))

    @cached_property
    def annotation(self) -> Any:
        """The declared type, or else a number."""
        return typing.get_type_hints(self.owner).get(self.name, float)


def leaves(plugin: object, path: KeyPath, stage: int | None) -> list[tuple[KeyPath, int | None]]:
    """Return the places that a path leads to: its own or, if it ends in an alias, that one's."""
    try:
        tied = aliases(type(follow(plugin, path[:-1])))[str(path[-1])]
    except (AttributeError, LookupError, TypeError):
        return [(path, stage)]
    inner = (((*path[:-1], *rest), stage if own is None else own) for rest, own in tied.places)
    return [leaf for place in inner for leaf in leaves(plugin, *place)]


def parameter(
    default: Any = REQUIRED,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    about: str = "",
    prior: Mapping[str, Any] | None = None,
    sizes: bool = False,
    typical: tuple[float, float] | None = None,
    role: Role | None = None,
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
        role: Fits free a "lapse" rate that is 0, since one slip would rule the model out. They
            free a part of the "latency" just when latencies are scored.
    """
    belief = checked(Distribution, prior) if prior else None
    return Parameter(default, about, low, high, sizes, belief, None, typical, role)


def alias(
    *paths: str,
    low: float = -math.inf,
    high: float = math.inf,
    about: str = "",
    prior: Mapping[str, Any] | None = None,
) -> Any:
    """Give one name, such as a paper's, to the parameters at these paths, and tie them together.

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
    kind: Literal["state", "action", "outcome", "cue", "variable", "signal"],
    *,
    optional: bool = False,
    about: str = "",
) -> Any:
    """Declare a parameter that users give as a name and hooks read as a number.

    An optional one that is left out reads as `ANY`.
    """
    return Parameter(None if optional else REQUIRED, about, names=kind)


@lru_cache(maxsize=1024)
def _declared(cls: type) -> dict[str, Declaration]:
    return {
        name: member
        for base in reversed(cls.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, Declaration)
    }


def redeclare(cls: type, name: str, default: Any) -> None:
    """Give a class its own default for a parameter or a part that it inherits."""
    declaration = copy.copy(_declared(cls)[name])
    declaration.default = default
    setattr(cls, name, declaration)
    _declared.cache_clear()


def declarations(cls: type) -> dict[str, Declaration]:
    """Return a class's parameters and parts, inherited ones first."""
    return {name: each for name, each in _declared(cls).items() if not isinstance(each, Alias)}


def aliases(cls: type) -> dict[str, Alias]:
    """Return a class's other names for its parameters."""
    return {name: each for name, each in _declared(cls).items() if isinstance(each, Alias)}


def parameters(plugin: object) -> dict[str, Parameter]:
    """Return the declarations of a plugin's own parameters."""
    return {n: d for n, d in declarations(type(plugin)).items() if isinstance(d, Parameter)}


def withhold(plugin: object, values: Mapping[str, Any]) -> dict[str, Any]:
    """Give a plugin these parameters only as it reads them. The result holds the unread ones."""
    for name in values:
        del vars(plugin)[name]
    unread = vars(plugin)[UNREAD] = dict(values)
    return unread
