"""Check values from files and from Python, and describe those that vary."""

import re
from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
import pydantic
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from habitus.support.errors import InputError, unknown

T = TypeVar("T")
MAPPING = (dict, Mapping)  # the first is far quicker to test for, and there may be millions
STRICT = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)


def whole(value: Any) -> Any:
    """Let a whole number be written as `1e4`, but not as `10.000`."""
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.000", value):
        raise InputError(f"'{value}' could be {value[:-4]} or {value[:-4]}000; write it that way")
    try:
        return float(value) if isinstance(value, str) and "e" in value.lower() else value
    except ValueError:
        return value


Whole = Annotated[int, BeforeValidator(whole), Field(lt=2**53)]


@cache
def _keys(cls: type[BaseModel]) -> dict[str, None]:
    return {field.alias or name: None for name, field in cls.__pydantic_fields__.items()}


class Section(BaseModel):
    """A mapping with known keys."""

    model_config = ConfigDict(**STRICT, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        known = _keys(cls)
        if isinstance(given, MAPPING) and not given.keys() <= known.keys():
            key = next(key for key in given if key not in known)
            raise InputError(unknown("key", key, known), [key])
        return given

    def __repr__(self) -> str:
        return repr(self.plain())

    def plain(self) -> dict[str, Any]:
        """Return the section as a file would hold it."""
        return self.model_dump(by_alias=True, exclude_none=True, mode="json")


def checked(kind: type[T] | pydantic.TypeAdapter[T], value: Any) -> T:
    """Convert a value to a type, or raise an `InputError` with the path to the first fault."""
    adapter: Any = kind
    try:
        convert = getattr(adapter, "model_validate", None) or adapter.validate_python
        result: T = convert(value)
    except pydantic.ValidationError as failure:
        error = failure.errors(include_url=False)[0]
        path = [key for key in error["loc"] if key != "[key]"]
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            raise cause.under(*path) from None
        if error["type"] == "missing":
            raise InputError(f"the key '{path[-1]}' is missing", path[:-1]) from None
        wanted = _WANTED.get(error["type"]) or error["msg"].removeprefix("Input ")
        given = "nothing" if error["input"] is None else repr(error["input"])[:60]
        raise InputError(f"{wanted[0].lower()}{wanted[1:]}; got {given}", path) from None
    return result


_WANTED = {
    **dict.fromkeys(("float_parsing", "float_type"), "should be a number"),
    **dict.fromkeys(("int_parsing", "int_type", "int_from_float"), "should be a whole number"),
    **dict.fromkeys(("bool_parsing", "bool_type"), "should be true or false"),
    **dict.fromkeys(("model_type", "dict_type"), "should be a mapping of keys to values"),
    **dict.fromkeys(("too_short", "string_too_short"), "is empty or too short"),
    "string_type": "should be a name",
}

# Each distribution's SciPy name, and SciPy's name for each of its keys.
_FAMILIES = {
    "normal": ("norm", {"mean": "loc", "sd": "scale"}),
    "lognormal": ("lognorm", {"median": "scale", "sd": "s"}),
    "uniform": ("uniform", {"low": "loc", "high": "scale"}),
    "beta": ("beta", {"a": "a", "b": "b"}),
    "gamma": ("gamma", {"shape": "a", "scale": "scale"}),
}
_Positive = Annotated[float, Field(gt=0)]


class Distribution(Section):
    """A value drawn for each subject (within the parameter's bounds) or each trial; or a prior.

    `normal` takes `mean` and `sd`; `lognormal`, `median` and the `sd` of the logarithm;
    `uniform`, `low` and `high`; `beta`, `a` and `b`; `gamma`, `shape` and `scale`.
    """

    distribution: Literal["normal", "lognormal", "uniform", "beta", "gamma"]
    mean: float | None = None
    sd: _Positive | None = None
    median: _Positive | None = None
    low: float | None = None
    high: float | None = None
    a: _Positive | None = None
    b: _Positive | None = None
    shape: _Positive | None = None
    scale: _Positive | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        keys = _FAMILIES[self.distribution][1]
        if set(self.plain()) != {"distribution", *keys}:
            raise InputError(f"a {self.distribution} distribution takes {' and '.join(keys)}")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise InputError("low must be below high")
        return self

    @property
    def numbers(self) -> list[float]:
        """Its two numbers, in the order given above."""
        return [getattr(self, key) for key in _FAMILIES[self.distribution][1]]

    def frozen(self) -> Any:
        """Return SciPy's version of the distribution."""
        from scipy import stats

        name, keys = _FAMILIES[self.distribution]
        arguments = {theirs: getattr(self, ours) for ours, theirs in keys.items()}
        if name == "uniform":
            arguments["scale"] -= arguments["loc"]
        return getattr(stats, name)(**arguments)

    def log_kernel(self, x: np.ndarray) -> np.ndarray:
        """Return the log density, up to a constant. SciPy's takes longer than a likelihood does."""
        key = SimpleNamespace(**vars(self))
        with np.errstate(invalid="ignore", divide="ignore"):
            logs = {
                "normal": lambda: -(((x - key.mean) / key.sd) ** 2) / 2,
                "lognormal": lambda: -np.log(x) - (np.log(x / key.median) / key.sd) ** 2 / 2,
                "uniform": lambda: np.log((key.low <= x) * (x <= key.high) * 1.0),
                "beta": lambda: (key.a - 1) * np.log(x) + (key.b - 1) * np.log1p(-x),
                "gamma": lambda: (key.shape - 1) * np.log(x) - x / key.scale,
            }
            return np.asarray(np.nan_to_num(logs[self.distribution](), nan=-1e6, neginf=-1e6))

    def quantiles(self, fractions: np.ndarray, low: float, high: float) -> np.ndarray:
        """Turn uniform numbers into draws from the part between two bounds."""
        frozen = self.frozen()
        below, within = frozen.cdf(low), frozen.cdf(high) - frozen.cdf(low)
        if within < 1e-6:
            raise InputError(f"this distribution lies outside the bounds {low:g} to {high:g}")
        return np.asarray(np.clip(frozen.ppf(below + fractions * within), low, high))


class ByStage(Section):
    """One value for each stage that the task's states declare, from stage 1 on."""

    stages: list[Any] = Field(min_length=1)

    @classmethod
    def changed(cls, old: Any, stage: int, new: Any, least: int = 2) -> "ByStage":
        """Return a value with one stage replaced. The last stage stands for any that it lacks."""
        held = list(old.stages) if isinstance(old, ByStage) else [old]
        held += held[-1:] * (max(least, stage + 1) - len(held))
        return cls.model_construct(stages=[*held[:stage], new, *held[stage + 1 :]])
