"""The keys of a scenario file."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from habitus.claims.spec import ClaimSpec
from habitus.contract.values import Distribution, Section, Whole, checked
from habitus.reading.documents import typed
from habitus.reading.fields import STOPS, UNITS, Count, Name, Names, only_one, short_for
from habitus.support.errors import InputError
from habitus.tasks.spec import TaskSpec, TransitionSpec


class Setting(Section):
    """A parameter's value during one phase."""

    value: Any = Field(description="The value.")
    architectures: Names | None = Field(None, description="Those it is for. By default, all.")


def _setting(given: Any) -> Any:
    is_full = isinstance(given, Mapping) and given.keys() & {"value", "architectures"}
    return given if is_full else {"value": given}


class Partner(Section):
    """The phase of another group that a phase is yoked to."""

    group: Name = Field(description="The group. A bare name means this.")
    phase: Name | None = Field(None, description="By default, the phase at the same position.")
    arms: Name | None = Field(
        None, description="An action. Each delivery then waits for it, as on an armed lever."
    )
    by: Literal["time", "responses"] = Field(
        "time", description="What makes a delivery due: its time, or the count of that action."
    )

    @model_validator(mode="after")
    def _counts_something(self) -> Self:
        if self.by == "responses" and self.arms is None:
            raise InputError("say with `arms` which action to count", ["by"])
        return self


class Until(Section):
    """A criterion that may end a phase early. A trial is rewarded if any of its steps is."""

    rewarded: Count = Field(description="How many trials must have been rewarded.")
    of: Annotated[Whole, Field(ge=1, le=10_000)] | None = Field(
        None, description="Among how many of the latest. By default, they must be in a row."
    )
    in_each_state: bool = Field(
        False, description="Count apart the trials that end in each state. All must meet it."
    )

    @property
    def span(self) -> int:
        """How many trials are looked at."""
        return self.of or self.rewarded

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if not self.rewarded <= self.span <= 10_000:
            raise InputError("this must be no more than `of`, nor than 10,000", ["rewarded"])
        return self


def _source(given: Any) -> Any:
    """Read where a variable's values come from. One number is a list of one."""
    if isinstance(given, Mapping | Distribution):
        return checked(Distribution, given)
    values = typed(list(given) if isinstance(given, list | tuple | np.ndarray) else [given])
    if not values or not all(isinstance(v, Real) and math.isfinite(v) for v in values):
        raise InputError("give a number, a list of numbers to draw from, or a distribution")
    return [float(value) for value in values]


class Stimulation(Section):
    """A change to prediction errors on the transitions that match all the names given."""

    add: float = Field(0.0, description="Add this, as optogenetic stimulation does.")
    scale: float = Field(1.0, description="Multiply by this first. 0 is a full blockade.")
    least: float | None = Field(None, description="Never let the error fall below this.")
    keep_sign: bool = Field(False, description="An error that would change its sign becomes 0.")
    source: Names = Field([], alias="from", description="Only from these states.")
    action: Names = Field([], description="Only with these actions.")
    to: Names = Field([], description="Only into these states.")
    outcome: Names = Field([], description="Only if one of these is due, even in extinction.")
    cues: Names = Field([], description="Only from states that have all of these cues.")

    def matches(self, edge: TransitionSpec, task: TaskSpec) -> bool:
        """Tell whether it acts on one of a task's transitions."""
        pairs = ((self.source, [edge.source]), (self.action, [edge.action]), (self.to, [edge.to]))
        named = (*pairs, (self.outcome, list(edge.outcome)))
        has_cues = set(self.cues) <= set(task.state(edge.source).cues)
        return has_cues and all(not wanted or set(wanted) & set(own) for wanted, own in named)


class PhaseSpec(Section):
    """A task, a stopping rule, and what happens on entry."""

    task: Name | None = Field(None, description="The task. Optional if there is only one.")
    steps: Count | None = Field(None, description="Stop after this many actions.")
    trials: Count | None = Field(None, description="Stop after this many trials.")
    seconds: float | None = Field(None, gt=0, description="Stop once this much time has passed.")
    rewards: Count | None = Field(None, description="Stop after this many deliveries.")
    until: Annotated[Until, short_for("rewarded")] | None = Field(
        None, description="Stop sooner, once this criterion is met."
    )
    reset: bool = Field(False, description="Start with a controller that has learned nothing.")
    on_copy: bool = Field(False, description="Run on a copy of the subject, which is then dropped.")
    variables: dict[Name, Annotated[Any, BeforeValidator(_source)]] = Field(
        {}, description="Numbers that are drawn for each trial: from a list or a distribution."
    )
    start: Name | None = Field(None, description="Start here, not in the task's `start`.")
    revalue: dict[Name, float] = Field({}, description="New utilities, which last from here on.")
    extinction: bool = Field(False, description="Withhold every outcome.")
    learning: bool = Field(True, description="False makes the phase a probe: nothing is learned.")
    yoked_to: Annotated[Partner, short_for("group")] | None = Field(
        None, description="Deliver what this group's subjects earned, when they earned it."
    )
    stimulation: Annotated[
        list[Stimulation], BeforeValidator(lambda v: [v] if isinstance(v, Mapping) else v)
    ] = Field([], description="Changes to prediction errors: stimulation, blockade or a drug.")
    set: dict[Name, Annotated[Setting, BeforeValidator(_setting)]] = Field(
        {}, description="Parameters to change for this phase, by path within the architecture."
    )

    @property
    def stop(self) -> tuple[str, float]:
        """What the phase counts, and how far."""
        unit = only_one(self, STOPS, required=True)
        return unit, getattr(self, unit)

    def changes(self, architecture: str) -> dict[str, Any]:
        """Return the values that it sets in one architecture, by path."""
        return {
            path: setting.value
            for path, setting in self.set.items()
            if setting.architectures is None or architecture in setting.architectures
        }

    @model_validator(mode="after")
    def _can_stop(self) -> Self:
        if self.stop[0] == "rewards" and self.extinction:
            raise InputError("a phase in extinction delivers no rewards to count", ["rewards"])
        if self.yoked_to and (self.extinction or (self.rewards and not self.yoked_to.arms)):
            cause = "a yoked phase cannot be in extinction, nor count rewards without `arms`"
            raise InputError(cause, ["yoked_to"])
        return self


class Bin(Section):
    """The width of a measure's bins."""

    steps: Count | None = Field(None, description="In steps. A bare number means this.")
    trials: Count | None = Field(None, description="In trials.")
    seconds: float | None = Field(None, gt=0, description="In seconds.")
    by: Name | None = Field(None, description="Or else bin by a variable, or by `latency`.")
    low: float | None = Field(None, description="With `by`: where the first bin starts.")
    high: float | None = Field(None, description="With `by`: where the last bin ends.")
    width: float | None = Field(None, gt=0, description="With `by`: how wide each is.")

    @property
    def span(self) -> tuple[str, float, float, float]:
        """The unit, the start, the end and the width."""
        unit = only_one(self, (*UNITS, "by"), required=True)
        ends = self.low, self.high, self.width
        if ends.count(None) != (3 if self.by is None else 0):
            raise InputError("`by`, `low`, `high` and `width` go together")
        if self.by is None:
            return unit, 0.0, math.inf, getattr(self, unit)
        return (
            self.by,
            self.low or 0.0,
            math.nextafter(self.high or 0.0, math.inf),
            self.width or 0.0,
        )

    @model_validator(mode="after")
    def _has_bins(self) -> Self:
        if self.span[0] == self.by and (self.low or 0.0) >= (self.high or 0.0):
            raise InputError("must be above low", ["high"])
        return self


class Binned(Section):
    """The keys of a measure that are not its plugin's."""

    figure: Name | None = Field(None, description="Measures that give one name share a figure.")
    bin: Annotated[Bin, short_for("steps")] | None = Field(
        None, description="The width of a bin. Without it, there is one value for each phase."
    )


class ScenarioSpec(Section):
    """An experiment."""

    name: Name = Field("scenario", description="By default, the file's name.")
    about: str = Field("", description="The question that it asks.")
    seed: Annotated[int, Field(ge=0)] = Field(0, description="Fixes every random number.")
    subjects: Count = Field(100, description="How many, in each group and architecture.")
    outcomes: dict[Name, float] | None = Field(
        None, description="Each outcome's starting utility. Left out, every outcome is worth 1."
    )
    tasks: dict[Name, Any] = Field(min_length=1, description="By name: a graph, plugin or file.")
    architectures: dict[Name, Any] = Field(min_length=1, description="By name: a plugin tree.")
    phases: dict[Name, PhaseSpec] = Field(min_length=1, description="By name.")
    groups: dict[Name, Annotated[Names, Field(min_length=1)]] = Field(
        {}, description="By name: a list of phases. Left out: one group, `all`, with every phase."
    )
    measures: dict[Name, Any] = Field({}, description="By name: a measure plugin, and its `bin`.")
    record: Names = Field([], description="Paths of plugins' numbers to add to the events table.")
    claims: list[ClaimSpec] = Field([], description="What the experiment is said to show.")
    ladder: Names = Field([], description="The training phases whose length `compare` varies.")
    sweep: dict[Name, Any] = Field(
        {}, description="Paths with their values; `sobol`; or a `table`."
    )
