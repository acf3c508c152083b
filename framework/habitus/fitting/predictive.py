"""Set a scenario's measures of the data beside those of the fitted models, simulated."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from habitus.contract.messages import Event
from habitus.engine.cohort import Cohort
from habitus.engine.loops import Mode
from habitus.fitting.data import Session
from habitus.fitting.model import Free
from habitus.measuring.counter import Observer
from habitus.measuring.tally import Stretches
from habitus.planning.plan import Plan
from habitus.scenario.scenario import Scenario
from habitus.support.errors import notes

OBSERVED = "observed"


def _observe(cohort: Cohort, session: Session) -> np.ndarray:
    """Return the sums of values and weights by phase and measure. A gap starts the steps anew."""
    group, observer = cohort.group, Observer(Stretches(cohort).measures())
    event = Event(group.true.outcomes, len(cohort.plan.signals))
    sums = np.zeros((len(group.labels), len(observer.measures), 2))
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
        event.duration = event.latency + task.dwell[state]
        for number, measure in enumerate(observer.measures):
            if not np.isnan(value := measure.observe(event)):
                sums[phase, number] += value, measure.weight(event)
    return sums


def observed(plan: Plan, sessions: Sequence[Session]) -> pd.DataFrame:
    """Return each subject's own value of each measure, by phase."""
    architecture, rows = next(iter(plan.architectures)), []
    cohorts = {name: Cohort(plan, architecture, name, Mode("python")) for name in plan.groups}
    for session in sessions:
        cohort = cohorts[session.group]
        for phase, sums in zip(cohort.group.labels, _observe(cohort, session), strict=True):
            for name, (total, weight) in zip(plan.measures, sums, strict=True):
                value = total / weight if weight else np.nan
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
