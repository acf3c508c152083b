"""What the explorer shows: two architectures of a scenario, and the values of their sliders."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from habitus.contract import catalogue
from habitus.contract.declarations import Parameter, aliases
from habitus.contract.kinds import Controller, MacroRule
from habitus.contract.plugin import walk
from habitus.contract.trees import settings_of, targets
from habitus.engine.loops import Engine
from habitus.scenario.scenario import Scenario, ScenarioLike, prepare
from habitus.support.errors import InputError, dotted, notes, pick

_GUESSED_SECONDS = {"steps": 1.0, "seconds": 1.0}  # a trial or a reward takes several


def round_numbers(low: float, high: float) -> list[float]:
    """Return the numbers of the series 1, 2, 5, 10, 20 that lie between two positive ones."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    series = (float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5))
    return [number for number in series if low <= number <= high]


@dataclass(frozen=True)
class Slider:
    """One parameter, and the values that it can be given. The scenario's own is one of them."""

    path: str
    about: str
    start: float
    stops: list[float]


def _stops(declaration: Parameter, value: float) -> list[float]:
    if declaration.number_type is bool:
        return [False, True]
    low, high = declaration.typical or (declaration.low, declaration.high)
    reach = 4 * abs(value) or 1
    low = low if math.isfinite(low) else min(value, high) - reach
    high = high if math.isfinite(high) else max(value, low) + reach
    if low >= high:
        return [value]
    step = round_numbers((high - low) / 50, high - low)[0]
    if declaration.number_type is int:
        step = max(1, round(step))
    stops = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if 0 < value < step:  # a slow rate needs stops of its own size
        stops += round_numbers(value / 10, step)
    kind = declaration.number_type or float
    inside = [kind(float(f"{stop:.12g}")) for stop in (low, *stops, high) if low <= stop <= high]
    return sorted({value, *inside})


def sliders(tree: Controller) -> list[Slider]:
    """Return a preset's aliases, or else every parameter that is now one number."""
    found: dict[str, tuple[Parameter, Any]] = {
        name: (alias, getattr(tree, name))
        for name, alias in aliases(type(tree)).items()
        if all(targets(tree, dotted(path)) for path, _ in alias.places)
    }
    found = found or {dotted(path): setting for path, setting in settings_of(tree).items()}
    return [
        Slider(path, declaration.about, value, _stops(declaration, value))
        for path, (declaration, value) in found.items()
        if declaration.number_type and not declaration.sizes and isinstance(value, int | float)
    ]


def _pair(scenario: Scenario) -> Scenario:
    """Keep the first hierarchical architecture, and a flat one or whatever can stand in for it."""
    trees = scenario.architectures
    flat = [n for n, tree in trees.items() if not any(isinstance(p, MacroRule) for p in walk(tree))]
    first = next((name for name in trees if name not in flat), next(iter(trees)))
    second = next((name for name in (*flat, *trees) if name != first), None)
    if second is not None:
        return scenario.changed(architectures=[first, second])
    for name, cls in catalogue.of_kind("controller").items():
        if vars(cls).get("is_baseline"):
            try:
                return scenario.changed(architectures=[first, name])
            except InputError as error:
                notes.info(f"Not showing {name}, because it cannot run here: {error}")
    return scenario


def _seconds(scenario: Scenario, group: str) -> float:
    """Guess how long a group's phases take."""
    stops = (phase.stop for phase in scenario.groups[group].values())
    return sum(_GUESSED_SECONDS.get(unit, 3.0) * length for unit, length in stops)


@dataclass
class Setup:
    """The choices that outlast a reset.

    Attributes:
        tick: The seconds of simulated time in a step.
        values: The sliders that have been moved, by architecture and path.
    """

    scenario: Scenario
    group: str
    engine: Engine
    tick: float
    values: dict[tuple[str, str], float] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        given: ScenarioLike,
        *,
        group: str | None = None,
        architectures: Sequence[str] | None = None,
        subjects: int | None = None,
        seed: int | None = None,
        set: Mapping[str, Any] | None = None,
        engine: Engine = "compiled",
    ) -> "Setup":
        """Check the command's options, and fill in those that were left out."""
        if architectures and len(architectures) > 2:
            raise InputError(f"give one or two, not {len(architectures)}", origin="--architectures")
        scenario = prepare(
            given, subjects=subjects, seed=seed, set=set, architectures=architectures
        )
        if not architectures:
            scenario = _pair(scenario)
        if group is None:
            group = max(scenario.groups, key=lambda name: _seconds(scenario, name))
        group = pick("group", group, scenario.groups)
        tick = round_numbers(1, max(1, _seconds(scenario, group) / 5))[-1]
        return cls(scenario, group, engine, tick)

    def copy(self) -> "Setup":
        """Return the same choices, for another browser tab to change."""
        return replace(self, values=dict(self.values))

    def changed(self) -> Scenario:
        """Return the scenario with the sliders' values."""
        return self.scenario.changed(
            set={f"architectures.{name}.{path}": v for (name, path), v in self.values.items()}
        )

    def move(self, architecture: str, slider: Slider, value: float) -> None:
        """Give a parameter its value for the next reset, unless the scenario refuses it."""
        trial = self.copy()
        trial.values[architecture, slider.path] = value
        if value == slider.start:
            del trial.values[architecture, slider.path]
        trial.changed()
        self.values = trial.values
