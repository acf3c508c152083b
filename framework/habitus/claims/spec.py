"""A claim as a scenario file writes it."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from habitus.contract.values import Section
from habitus.reading.fields import UNITS, Name, Names, only_one, short_for
from habitus.support.errors import InputError

Span = tuple[float | None, float | None]
WINDOWS = (*UNITS, "where")


class Side(Section):
    """One side of a claim: `value` or a window's mean, divided by `over`, less `minus`."""

    value: float | None = Field(None, description="A constant. A bare number means this.")
    group: Name | None = Field(None, description="Optional if there is only one.")
    phase: Name | None = Field(None, description="Optional if the group has only one.")
    measure: Name | None = Field(None, description="By default, the claim's.")
    architecture: Name | None = Field(None, description="By default, the one being judged.")
    steps: Span | None = Field(None, description="From the first up to the second; see Windows.")
    trials: Span | None = Field(None, description="The same, in trials.")
    seconds: Span | None = Field(None, description="The same, in seconds.")
    where: dict[Name, Span] | None = Field(
        None,
        min_length=1,
        max_length=1,
        description="Or else the steps on which a variable, or `latency`, is in such a range.",
    )
    over: Annotated["Side", short_for("value")] | None = Field(
        None, description="A baseline to divide by."
    )
    minus: Annotated["Side", short_for("value")] | None = Field(
        None, description="A side to subtract."
    )

    @property
    def window(self) -> tuple[str, float, float]:
        """The unit, start and end. Negative steps, trials or seconds count from the phase's end."""
        unit = only_one(self, WINDOWS, required=False)
        for name, (low, high) in (self.where or {}).items():
            return name, -math.inf if low is None else low, math.inf if high is None else high
        start, end = getattr(self, unit) if unit else (None, None)
        return unit or "steps", start or 0.0, math.inf if end is None else end

    def windows(self) -> list["Side"]:
        """Return this side and those inside it, leaving out constants."""
        inside = [each for inner in (self.over, self.minus) if inner for each in inner.windows()]
        return [self, *inside] if self.value is None else inside

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        unit, start, end = self.window
        if (self.where or (start < 0) == (end < 0)) and start >= end:
            raise InputError("this window is empty", ["where" if self.where else unit])
        if start < 0 and end == 0 and not self.where:
            raise InputError(f"to reach the end of the phase, write [{start:g}, null]", [unit])
        if self.value is not None and self.plain().keys() - {"value", "over", "minus"}:
            raise InputError("a side is a `value` or a window, not both", ["value"])
        return self


class ClaimSpec(Section):
    """What the experiment is said to show."""

    says: Name = Field(description="The claim in words.")
    measure: Name | None = Field(None, description="Optional if there is only one.")
    of: Annotated[Side, short_for("value")] = Field(description="The side that is judged.")
    relation: Literal["lower", "higher", "same"] = Field(alias="is", description="The relation.")
    than: Annotated[Side, short_for("value")] = Field(description="The side to compare with.")
    margin: float = Field(
        0.0, ge=0, description="`lower` and `higher`: by more than this. `same`: within it."
    )
    confidence: float = Field(0.95, gt=0, lt=1, description="The level of the interval.")
    architectures: Names | None = Field(None, description="Those it is for. By default, all.")

    acquisition: bool = Field(
        False, description="In `compare`, every row first needs this to hold."
    )
    row: Name | None = Field(
        None, description="In `compare`, its row. All of a row's claims count."
    )
    after: Literal["moderate", "extended"] | None = Field(
        None, description="In `compare`, the rung of the ladder. By default, the top."
    )

    def windows(self) -> list[Side]:
        """Return the windows of both sides."""
        return self.of.windows() + self.than.windows()

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if self.relation == "same" and self.margin == 0:
            raise InputError("`is: same` needs a `margin` above 0", ["is"])
        return self
