"""One subject, simulated again exactly."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from habitus.engine.cohort import Cohort
from habitus.engine.loops import Engine, Mode
from habitus.engine.population import Population
from habitus.engine.subject import PhaseTables, Subject
from habitus.measuring.logs import Log, Vocabulary
from habitus.planning.plan import Plan
from habitus.results import overlays
from habitus.results.explanation import Explanation, explain
from habitus.results.tables import macro_frame
from habitus.support.errors import InputError, pick_or_first


class Replay:
    """Any subject of a run, whether or not its steps were logged.

    Attributes:
        events: Its steps, as rows of the events table. The index counts steps over all phases.
        macros: Its rows of the macros table.
    """

    def __init__(
        self, plan: Plan, architecture: str, group: str, subject: int, engine: Engine
    ) -> None:
        self.cohort = Cohort(plan, architecture, group, Mode(engine))
        self.cohort.stepping.work = 0  # one subject seldom repays a compile
        self.subject = subject

    @cached_property
    def _log(self) -> Log:
        log = Log(Vocabulary(self.cohort.plan), math.inf)
        Population(self.cohort, [self.subject], [log]).advance()
        return log

    @cached_property
    def events(self) -> pd.DataFrame:
        """Its steps."""
        return pd.DataFrame(self._log.events().to_pandas())

    @cached_property
    def macros(self) -> pd.DataFrame:
        """Its macros' changes."""
        return macro_frame(self._log.macros())

    def matches(self, logged: pd.DataFrame) -> bool:
        """Tell whether logged steps are this subject's."""
        return (
            list(logged["action"]) == list(self.events["action"])
            and list(logged["next_state"]) == list(self.events["next_state"])
            and np.allclose(logged["time"], self.events["time"], rtol=1e-9)
        )

    def phase(self, name: str | None) -> str:
        """Check a phase's name. None stands for the first."""
        return pick_or_first("phase", name, self.cohort.group.labels)

    def tables(self, phase: str) -> PhaseTables:
        """Return a phase as the engine reads it."""
        return self._at(0).block.phases.make(self.cohort.group.labels.index(phase))

    def age(self, step: int, phase: str | None) -> int:
        """Return how many steps come before a step of a phase."""
        ages = self.events.index[self.events["phase"] == self.phase(phase)]
        if not -len(ages) <= step < len(ages):
            raise InputError(f"this phase has the steps 0 to {len(ages) - 1}, not {step}")
        return int(ages[step])

    @cached_property
    def macro_ages(self) -> np.ndarray:
        """For each row of `macros`, the steps that came before it."""
        starts = {name: self.age(0, name) for name in self.cohort.group.labels}
        places = zip(self.macros["phase"], self.macros["step"], strict=True)
        return np.array([starts[phase] + step for phase, step in places], int)

    def macros_after(self, steps: int) -> list[tuple[str, Sequence[str]]]:
        """Return the state and actions of each macro that stands after this many steps."""
        return overlays.macros_at(self.macros[self.macro_ages < steps])

    def _at(self, steps: int) -> Population:
        population = Population(self.cohort, [self.subject])
        population.advance(steps=steps)
        return population

    def after(self, steps: int) -> Subject:
        """Return the subject as Python objects, after this many steps."""
        return self._at(steps).snapshot(0)

    def deciding(self, steps: int) -> Subject:
        """Return the subject as it has just weighed its next action, after this many steps."""
        population = self._at(steps)
        population.advance(until=-math.inf, steps=steps + 1)  # enters a phase, but takes no step
        population.to_python()
        block, subject = population.block, population.snapshot(0)
        node = block.phases[subject.phase].nodes[subject.state]
        block.settings.on_step(subject, node.stage)
        subject.choice.is_scored = True  # so that a race gives its chances
        subject.deliberate(node)
        return subject

    def explain(self, step: int, phase: str | None = None) -> Explanation:
        """Show one decision. See `Result.explain`."""
        age = self.age(step, phase)
        event = self.events.iloc[age]
        subjects = self.deciding(age), self.after(age + 1)
        on_entry = (self.macro_ages == age) & (self.macros["step"] == 0)  # as by a reset
        macros = overlays.macros_at(self.macros[(self.macro_ages < age) | on_entry])
        return explain(event, *subjects, self.cohort.group.seen, macros)

    def __repr__(self) -> str:
        cohort = self.cohort
        return f"<Replay: subject {self.subject}, {cohort.architecture!r}, {cohort.group.name!r}>"
