"""Set a scenario's measures of the data beside those of the fitted models, simulated."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from habitus.contract.messages import Event
from habitus.contract.trees import overrides
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Mode
from habitus.fitting.data import Session
from habitus.fitting.model import Free
from habitus.measuring import tally
from habitus.measuring.counter import Observer
from habitus.planning.plan import Plan
from habitus.scenario.scenario import Scenario
from habitus.support.errors import notes

OBSERVED = "observed"


def _observe(cohort: Cohort, session: Session) -> np.ndarray:
    """Return the values by phase and measure. A gap starts the steps anew."""
    group, observer = cohort.group, Observer(tally.Stretches(cohort).measures())
    event = Event(group.true.outcomes, len(cohort.plan.signals))
    seen: dict[tuple[int, int], list[tuple[float, float]]] = defaultdict(list)
    entered, phases = 0, cohort.phases(np.arange(1))
    for position, (phase, state, action, edge) in enumerate(session.steps.tolist()):
        while entered <= phase:
            observer.enter(phases[entered].phase)
            entered += 1
        task, follows = group.phases[phase].tables, session.follows[position]
        event.trial = event.trial + event.ends_trial if follows else 0
        event.step = event.step + 1 if follows else 0
        event.time = event.time + event.duration if follows else 0.0
        event.phase, event.state, event.action, event.habit = phase, state, action, np.nan
        event.next_state, event.ends_trial = int(task.target[edge]), bool(task.ends_trial[edge])
        event.outcomes, event.latency = session.amounts[position], session.latency[position]
        event.reward = float(event.outcomes @ group.phases[phase].utilities)
        event.duration = task.dwell[state] + (0.0 if task.clocked else event.latency)
        event.variables = session.variables[position]
        for number, measure in enumerate(observer.measures):
            if not np.isnan(value := measure.observe(event)):
                seen[phase, number].append((value, measure.weight(event)))
    found = np.full((len(group.labels), len(observer.measures)), np.nan)
    for (phase, number), pairs in seen.items():
        (values, weights), measure = np.transpose(pairs), observer.measures[number]
        if overrides(measure, "summarise"):
            found[phase, number] = tally.summary(measure, values)
        elif weights.sum():
            found[phase, number] = values.sum() / weights.sum()
    return found


def observed(plan: Plan, sessions: Sequence[Session]) -> pd.DataFrame:
    """Return each subject's own value of each measure, by phase."""
    architecture, rows = next(iter(plan.architectures)), []
    cohorts = {name: Cohort(plan, architecture, name, Mode("python")) for name in plan.groups}
    for session in sessions:
        cohort = cohorts[session.group]
        for phase, values in zip(cohort.group.labels, _observe(cohort, session), strict=True):
            for name, value in zip(plan.measures, values, strict=True):
                rows.append((session.subject, session.group, phase, name, value))
    table = pd.DataFrame(rows, columns=["subject", "group", "phase", "measure", "value"])
    if empty := [name for name, own in table.groupby("measure") if own["value"].isna().all()]:
        notes.warning(
            f"The data give no value for {', '.join(map(str, empty))}. A measure of time needs a "
            "`latency` column, and one of a model's own numbers can only be simulated."
        )
    return table.assign(source=OBSERVED)


def at_values(
    scenario: Scenario, name: str, free: Sequence[Free], values: np.ndarray, subjects: int
) -> Scenario:
    """Return a sweep of one architecture, with a point for each row of values."""
    table = {
        f"architectures.{name}.{n}": values[:, i] for i, each in enumerate(free) for n in each.names
    }
    sweep = {"table": pd.DataFrame(table), "own_luck": True} if free else {}
    return Scenario(scenario.built(), subjects=subjects, claims=[], record=[], sweep=sweep).changed(
        architectures=[name]
    )


def summary(values: pd.DataFrame) -> pd.DataFrame:
    """Return the mean over subjects and its standard error, for each source."""
    keys = ["source", "group", "phase", "measure"]
    by_source = values.groupby(keys, sort=False)["value"]
    return by_source.agg(mean="mean", sem="sem", n="count").reset_index()
