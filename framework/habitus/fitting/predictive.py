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
from habitus.planning.group import Group
from habitus.scenario.scenario import Scenario
from habitus.support.errors import notes

OBSERVED = "observed"


def _observe(plan: Stretches, session: Session) -> np.ndarray:
    """Return the sums of values and weights by phase and measure. A gap starts the steps anew."""
    group, observer = plan.cohort.group, Observer(plan.measures())
    event = Event(group.true.outcomes, len(plan.cohort.signals))
    sums = np.zeros((len(group.labels), len(observer.measures), 2))
    entered = 0
    for position, (phase, state, action, edge) in enumerate(session.steps.tolist()):
        while entered <= phase:
            observer.enter(plan.cohort.phase(entered))
            entered += 1
        task, follows = group.tables[group.tasks[phase]], session.follows[position]
        event.trial = event.trial + event.ends_trial if follows else 0
        event.step, event.time = (
            (event.step + 1, event.time + event.duration) if follows else (0, 0.0)
        )
        event.phase, event.state, event.action, event.habit = phase, state, action, np.nan
        event.next_state, event.ends_trial = int(task.target[edge]), bool(task.ends_trial[edge])
        event.outcomes, event.latency = session.amounts[position], session.latency[position]
        event.reward = float(event.outcomes @ group.utilities[phase])
        event.duration = event.latency + task.dwell[state]
        for number, measure in enumerate(observer.measures):
            if not np.isnan(value := measure.observe(event)):
                sums[phase, number] += value, measure.weight(event)
    return sums


def observed(scenario: Scenario, sessions: Sequence[Session]) -> pd.DataFrame:
    """Return each subject's own value of each measure, by phase."""
    architecture, mode = next(iter(scenario.architectures)), Mode("python")
    plans = {
        name: Stretches(Cohort(scenario, architecture, Group(scenario, name), mode))
        for name in scenario.groups
    }
    rows = []
    for session in sessions:
        sums, labels = (
            _observe(plans[session.group], session),
            plans[session.group].cohort.group.labels,
        )
        for phase, by_measure in zip(labels, sums, strict=True):
            for name, (total, weight) in zip(scenario.measures, by_measure, strict=True):
                rows.append(
                    (
                        session.subject,
                        session.group,
                        phase,
                        name,
                        total / weight if weight else np.nan,
                    )
                )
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
    return (
        values.groupby(keys, sort=False)["value"]
        .agg(["mean", "sem", "count"])
        .rename(columns={"count": "n"})
        .reset_index()
    )
