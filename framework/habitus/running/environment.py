"""A task as a Gymnasium environment. It runs the same step function as everything else."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from habitus.contract.kinds import Controller
from habitus.contract.messages import Choice, Space
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Mode
from habitus.engine.population import Population
from habitus.planning.resolve import plan_of
from habitus.scenario.scenario import Scenario
from habitus.support.errors import needs_extra


class Puppet(Controller):
    """Takes the action that it is given."""

    def setup(self, space: Space) -> None:
        """Wait for an action."""
        self.action = 0

    def decide(self, choice: Choice) -> None:
        """Put all the weight on it."""
        choice.weight[self.action] = 1.0


class _Stepping:
    np_random: np.random.Generator

    def __init__(self, cohort: Cohort, spaces: Any) -> None:
        self._cohort, seen = cohort, cohort.group.seen
        self.state_names, self.action_names = list(seen.names["state"]), list(seen.names["action"])
        spec = cohort.group.tasks[0].spec
        self._draws_start = spec.state(spec.start or "").draws_start
        if spec.state(self.state_names[-1]).draws_start:
            self.state_names.pop()  # it is never observed
        self.observation_space = spaces.Discrete(len(self.state_names))
        self.action_space = spaces.Discrete(len(self.action_names))
        self._population: Population | None = None
        self._has_ended = False

    def _look(self, **more: Any) -> tuple[int, dict[str, Any]]:
        assert self._population is not None, "call reset() first"
        block = self._population.block
        node = block.phases[0].nodes[block.subjects[0].state]
        return node.seen, {"action_mask": np.array(node.available, np.int8), **more}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        """Start a new subject, unless an episode has just ended and no seed is given."""
        super().reset(seed=seed)  # type: ignore[misc]
        if seed is not None or not self._has_ended:
            self._population = Population(self._cohort, [int(self.np_random.integers(2**48))])
            self._population.advance(until=0.0)
            if self._draws_start:
                self.step(int(self._look()[1]["action_mask"].argmax()))
        self._has_ended = False
        return self._look()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Take an action. One that is not available changes nothing."""
        if not self.action_space.contains(action):
            raise ValueError(f"the actions are 0 to {self.action_space.n - 1}, not {action}")
        state, info = self._look(duration=0.0)
        if self._population is None or not info["action_mask"][action]:
            return state, 0.0, False, False, info
        subject: Any = self._population.block.subjects[0]
        subject.controller.action = int(action)
        self._population.advance(steps=subject.total_steps + 1)
        self._has_ended = bool(subject.step.terminal)
        state, info = self._look(duration=float(subject.step.duration))
        return state, float(subject.step.reward), self._has_ended, False, info


@cache
def _environment_class() -> Any:
    return type("TaskEnv", (_Stepping, needs_extra("gymnasium", "gym").Env), {})


def to_gymnasium(task: Any, utilities: Mapping[str, float] | None = None) -> Any:
    """Return a static or dynamic task as a Gymnasium environment.

    Observations are states as they are seen; `state_names` and `action_names` give the order.
    `info` holds `action_mask` and the step's `duration`. Only an episodic task terminates.

    Args:
        task: Anything that a scenario takes as a task.
        utilities: What every outcome is worth. By default, 1.
    """
    gymnasium = needs_extra("gymnasium", "gym")
    parts = {"tasks": {"task": task}, "phases": {"run": {"steps": 2**52}}, "outcomes": utilities}
    scenario = Scenario(parts, architectures={"agent": Puppet})
    cohort = Cohort(plan_of(scenario), "agent", "all", Mode("python"))

    def make() -> Any:
        return _environment_class()(cohort, gymnasium.spaces)

    spec = gymnasium.envs.registration.EnvSpec("habitus/Task-v0", make, order_enforce=False)
    return gymnasium.make(spec, disable_env_checker=True)
