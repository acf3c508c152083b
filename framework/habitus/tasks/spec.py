"""A task's graph as a scenario file writes it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from habitus.contract.values import MAPPING, Section, Whole
from habitus.reading.fields import Name, Names
from habitus.support.errors import InputError, unknown

MOST_STATES = 1_000_000
ROUNDING = 1e-6

Seconds = Annotated[float, Field(ge=0)]


def _amounts(given: Any) -> Any:
    if isinstance(given, str):
        return {given: 1.0}
    if given is None or isinstance(given, MAPPING):
        return given or {}
    return dict.fromkeys(given if isinstance(given, list | tuple) else [given], 1.0)


class StateSpec(Section):
    """A state's optional settings."""

    dwell: Seconds | None = Field(None, description="Seconds that acting here takes.")
    cues: Names = Field([], description="The cues that are present.")
    seen_as: Name | None = Field(None, description="The state that subjects take this one for.")
    position: tuple[float, float] | None = Field(
        None, description="Where to draw it, in any units."
    )
    stage: Annotated[Whole, Field(ge=1, le=1000)] = Field(
        1, description="Which value a parameter with `stages` has here."
    )
    draws_start: bool = Field(
        False,
        description="Whether its one action only draws the state to begin in. "
        "`solve` and `to_gymnasium` do not count that as a step.",
    )


class TransitionSpec(Section):
    """One possible result of an action."""

    source: Name = Field(alias="from", description="The state acted in.")
    action: Name = Field(description="The action.")
    to: Name = Field(description="The state reached.")
    p: float = Field(1.0, ge=0, le=1, description="The chance of this result.")
    outcome: Annotated[dict[Name, float], BeforeValidator(_amounts)] = Field(
        {}, description="What is delivered: a name, or names with amounts."
    )
    amount: float = Field(1.0, description="Multiplies the outcome's amounts.")
    ends_trial: bool = Field(False, description="Whether a trial ends here.")
    learning: bool = Field(True, description="False makes this a probe: nothing is learned.")
    when: Name | None = Field(None, description="In a dynamic task, the case that it belongs to.")
    enters: tuple[int, int] | None = Field(
        None, description="In a grid, the cell that it enters on its way to `to`, such as a goal."
    )

    @model_validator(mode="after")
    def _amount_of_something(self) -> Self:
        if self.amount not in (0, 1) and not self.outcome:
            raise InputError("an amount needs an `outcome`", ["amount"])
        return self

    @property
    def delivered(self) -> dict[str, float]:
        """Each outcome's amount."""
        return {name: amount * self.amount for name, amount in self.outcome.items()}


class TaskSpec(Section):
    """A task written out as a graph."""

    start: Name | None = Field(
        None, description="Where each phase starts. By default, the first transition's `from`."
    )
    dwell: Seconds = Field(1.0, description="Seconds that acting takes, unless a state says.")
    episodic: bool = Field(
        False, description="Whether the end of a trial is terminal for learning."
    )
    clocked: bool = Field(
        False, description="Whether a step lasts its dwell time alone, whatever the latency."
    )
    grid: bool = Field(
        False, description="Whether to draw it as a maze, with each state's `position` as its cell."
    )
    moves: dict[Name, tuple[float, float]] = Field(
        {}, description="In a grid, which way each action points. By default, as it tends to lead."
    )
    states: dict[Name, Annotated[StateSpec, BeforeValidator(lambda given: given or {})]] = Field(
        {}, description="Settings of those states that need any."
    )
    actions: list[Name] = Field(
        [], description="The order in which actions are numbered. By default, as they first appear."
    )
    transitions: list[TransitionSpec] = Field(min_length=1, description="The edges.")

    @model_validator(mode="before")
    @classmethod
    def _size(cls, given: Any) -> Any:
        rows = given.get("transitions") if isinstance(given, Mapping) else None
        if isinstance(rows, list) and len(rows) > MOST_STATES:
            check_size(len({str(row.get("from")) for row in rows if isinstance(row, Mapping)}))
        return given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sources = dict.fromkeys(edge.source for edge in self.transitions)
        self.start = self.start or self.transitions[0].source
        if self.start not in sources:
            raise InputError(unknown("state", self.start, sources), ["start"])
        for position, edge in enumerate(self.transitions):
            if edge.to not in sources:
                cause = f"'{edge.to}' is a dead end: no transition leaves it"
                hint = unknown("state", edge.to, sources).partition("; ")[2]
                cause += f"; {hint}" if hint.endswith("?") else ". Lead it back to the start"
                raise InputError(cause, ["transitions", position, "to"])
        for name in self.states:
            if name not in sources:
                raise InputError(unknown("state", name, sources), ["states", name])
        if self.episodic and not any(edge.ends_trial for edge in self.transitions):
            raise InputError("an episodic task needs a transition with `ends_trial`", ["episodic"])
        if len(set(self.actions)) < len(self.actions):
            raise InputError("an action is listed twice", ["actions"])
        for name in (name for name, state in self.states.items() if state.draws_start):
            self._check_draw(name)
        self._check_probabilities()
        if self.grid:
            self._check_grid(sources)
        return self

    def _check_grid(self, names: Iterable[str]) -> None:
        cells: dict[tuple[float, float], str] = {}
        for name in (name for name in names if not self.state(name).draws_start):
            place, path = self.state(name).position, ["states", name, "position"]
            if place is None:
                raise InputError(f"every state needs a `position`; '{name}' has none", ["grid"])
            if any(number % 1 for number in place):
                raise InputError("in a grid, a position is two whole numbers", path)
            other = cells.setdefault(place, name)
            if other != name:
                raise InputError(f"'{other}' is in this cell already", path)
        actions = dict.fromkeys(edge.action for edge in self.transitions)
        for action in self.moves:
            if action not in actions:
                raise InputError(unknown("action", action, actions), ["moves", action])

    def _check_draw(self, name: str) -> None:
        own = [edge for edge in self.transitions if edge.source == name]
        if (
            len({edge.action for edge in own}) > 1
            or any(edge.outcome or edge.ends_trial for edge in own)
            or any(edge.to == name for edge in self.transitions)
        ):
            cause = "it needs one action that delivers nothing and ends no trial, and no way in"
            raise InputError(cause, ["states", name, "draws_start"])

    def _check_probabilities(self) -> None:
        rows: dict[tuple[str, str, str | None], list[int]] = defaultdict(list)
        for position, edge in enumerate(self.transitions):
            rows[edge.source, edge.action, edge.when].append(position)
        for (state, action, when), positions in rows.items():
            what = f"'{action}' in '{state}'" + (f" when {when}" if when else "")
            total = math.fsum(self.transitions[position].p for position in positions)
            if when and (state, action, None) in rows:
                cause = f"either every transition for '{action}' in '{state}' has `when`, or none"
            elif abs(total - 1) > ROUNDING * len(positions):
                cause = f"the probabilities of {what} sum to {total:.7g}, not 1"
            else:
                continue
            raise InputError(cause, ["transitions", positions[0]])

    def plain(self) -> dict[str, Any]:
        """Return the task as a file would hold it. A transition shows only what sets it apart."""
        brief = self.model_dump(by_alias=True, exclude_defaults=True, mode="json")
        return {"start": self.start, "dwell": self.dwell, "episodic": self.episodic} | brief

    def state(self, name: str) -> StateSpec:
        """Return a state's settings."""
        return self.states.get(name, _PLAIN_STATE)

    def dwell_of(self, name: str) -> float:
        """Return the seconds that acting in a state takes."""
        dwell = self.state(name).dwell
        return self.dwell if dwell is None else dwell


_PLAIN_STATE = StateSpec.model_construct()


def check_size(states: int) -> None:
    """Refuse a task past the limit."""
    if states > MOST_STATES:
        raise InputError(f"a task may have at most {MOST_STATES:,} states; this has {states:,}")
