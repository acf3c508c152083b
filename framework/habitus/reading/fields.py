"""The types and checks that the keys of scenarios, tasks and claims share."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from habitus.contract.values import Section, Whole
from habitus.reading.inputs import composed
from habitus.support.errors import InputError

Name = Annotated[str, Field(min_length=1), AfterValidator(composed)]
Names = Annotated[
    list[Name], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
Count = Annotated[Whole, Field(ge=1)]
Unit = Literal["steps", "trials", "seconds"]
UNITS: tuple[Unit, ...] = ("steps", "trials", "seconds")
STOPS = (*UNITS, "rewards")
EVENT_COLUMNS = (
    *("architecture", "group", "subject", "phase", "step", "trial", "time", "state", "action"),
    *("next_state", "outcome", "amount", "reward", "latency", "control"),
)


def only_one(section: Section, keys: tuple[str, ...], required: bool) -> Any:
    """Return the one of these keys that a section gives, or None."""
    given = [key for key in keys if getattr(section, key) is not None]
    if len(given) > 1 or (required and not given):
        amount = "exactly" if required else "at most"
        raise InputError(f"give {amount} one of {', '.join(keys)}", given[1:2])
    return given[0] if given else None


def short_for(key: str) -> BeforeValidator:
    """Let a bare value stand for a mapping with one key."""
    return BeforeValidator(lambda v: v if isinstance(v, Mapping | Section) else {key: v})
