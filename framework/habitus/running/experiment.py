"""`habitus.Experiment`: a Mesa model whose agents are subjects."""

import math
from collections.abc import Mapping
from typing import Any

import mesa

from habitus.contract.kinds import Controller
from habitus.engine.cohort import Cohort
from habitus.engine.divergence import SignalWatch, check_subjects
from habitus.engine.loops import Engine, Mode
from habitus.engine.population import Population
from habitus.planning.resolve import plan_of
from habitus.scenario.scenario import ScenarioLike, prepare
from habitus.support.errors import InputError, pick, pick_or_first
from habitus.support.limits import check_memory


class Experiment(mesa.Model):  # type: ignore[misc]
    """One group of one architecture, stepped through simulated time.

    `step()` advances every subject to the next tick, each at its own pace. A subject finishes
    the action that it has begun, so its clock may be a little past the model's.

    Args:
        scenario: A bundled name, a path, a mapping or a `Scenario`.
        group: Which group. By default, the first.
        architecture: Which architecture. By default, the first.
        subjects: How many. By default, the scenario's number.
        tick: The seconds of simulated time in one `step()`.
        seed: Replaces the scenario's.
        set: Values to change, by path into the scenario.
        engine: "compiled" or "python".

    Attributes:
        clock: The seconds of simulated time so far.
        running: False once every subject has been through every phase.
    """

    def __init__(
        self,
        scenario: ScenarioLike,
        *,
        group: str | None = None,
        architecture: str | None = None,
        subjects: int | None = None,
        tick: float = 1.0,
        seed: int | None = None,
        set: Mapping[str, Any] | None = None,
        engine: Engine = "compiled",
    ) -> None:
        chosen = [architecture] if architecture else None
        scenario = prepare(scenario, subjects=subjects, seed=seed, set=set, architectures=chosen)
        group = pick_or_first("group", group, scenario.groups)
        cohort = Cohort(plan_of(scenario), next(iter(scenario.architectures)), group, Mode(engine))
        check_memory(scenario.subjects * cohort.subject_bytes, f"{scenario.subjects:,} subjects")
        if not tick > 0:
            raise InputError(f"the tick must be more than 0 seconds; got {tick}")
        self._has_agents = True  # Mesa's own start-up must not make them
        super().__init__(rng=scenario.seed)
        self._has_agents = False
        self.tick, self.clock = tick, 0.0
        self.population = Population(cohort, range(scenario.subjects), [SignalWatch()])
        self.population.advance(until=0.0)

    @property
    def agents(self) -> Any:
        """The subjects, as an `AgentSet`. They are made when first asked for."""
        if not self._has_agents:
            self._has_agents = True
            for row in range(len(self.population.subjects)):
                SubjectAgent(self, row)
        return super().agents

    @property
    def agents_by_type(self) -> Any:
        """The subjects by class, as in any Mesa model."""
        return {SubjectAgent: self.agents} | super().agents_by_type

    @property
    def agent_types(self) -> list[type]:
        """The agents' classes, as in any Mesa model."""
        return list(self.agents_by_type)

    def step(self) -> None:
        """Advance every subject to the next tick."""
        self.clock += self.tick
        self.population.advance(until=self.clock)
        self.running = not self.population.is_finished
        if not self.running:
            check_subjects(self.population)

    def revalue(self, outcome: str, utility: float) -> None:
        """Change what an outcome is worth, now and in all later phases. Running macros stop."""
        outcomes = self.population.cohort.group.true.names["outcome"]
        if not math.isfinite(utility):
            raise InputError(f"a utility must be finite; got {utility}")
        self.population.revalue(self.clock, outcomes[pick("outcome", outcome, outcomes)], utility)

    def __repr__(self) -> str:
        cohort = self.population.cohort
        return (
            f"<Experiment {cohort.plan.name!r}: {len(self.population.subjects):,} subjects of "
            f"{cohort.architecture!r} in {cohort.group.name!r}, at {self.clock:g} s>"
        )


class SubjectAgent(mesa.Agent):  # type: ignore[misc]
    """A view of one subject. Its attributes always show the subject as it is now."""

    def __init__(self, model: Experiment, row: int) -> None:
        super().__init__(model)
        self._row = row

    def _get(self, *path: str | int) -> Any:
        return self.model.population.block.subjects.value(self._row, path)

    def _name(self, kind: str, number: int) -> str:
        name: str = self.model.population.cohort.group.labels_of[kind][number]
        return name

    @property
    def subject(self) -> int:
        """The subject's number, from 0, as in the result tables."""
        return int(self.model.population.subjects[self._row])

    @property
    def state(self) -> str:
        """The true state that it is in."""
        return self._name("state", self._get("state"))

    @property
    def phase(self) -> str:
        """The phase that it is in, or its last one."""
        labels: list[str] = self.model.population.cohort.group.labels
        return labels[min(int(self._get("phase")), len(labels) - 1)]

    @property
    def finished(self) -> bool:
        """Whether it has been through every phase."""
        return bool(self._get("phase") == len(self.model.population.block.phases))

    @property
    def clock(self) -> float:
        """The simulated seconds that it has spent."""
        return float(self._get("clock"))

    @property
    def steps(self) -> int:
        """The actions that it has taken in all phases."""
        return int(self._get("total_steps"))

    @property
    def action(self) -> str | None:
        """Its last action."""
        return self._name("action", self._get("step", "action")) if self.steps else None

    @property
    def reward(self) -> float:
        """The reward of its last action."""
        return float(self._get("step", "reward"))

    @property
    def controller(self) -> Controller:
        """Its plugin tree, to look at. In a compiled run this is a copy."""
        controller: Controller = self.model.population.snapshot(self._row).controller
        return controller

    def signal(self, path: str) -> float:
        """Return a number that a plugin keeps, such as `planner.reward_rate`."""
        return float(self._get("controller", *self.model.population.cohort.signal_path(path)))

    def __repr__(self) -> str:
        return (
            f"<Subject {self.subject} in {self.state!r}, phase {self.phase!r}, {self.clock:.1f} s>"
        )
