"""Refuse data whose transitions cannot have come from the chances that their task states."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from habitus.contract.declarations import parameters
from habitus.fitting.data import History
from habitus.planning.plan import Plan
from habitus.support.errors import InputError, first_few, notes
from habitus.tasks.chances import binomial_p
from habitus.tasks.spec import TransitionSpec
from habitus.tasks.tables import TaskTables

FALSE_ALARM = 1e-4  # for a whole data set that does come from its task
SLIGHT = 0.1  # standard deviations of one trial: 4.6 points at 70%. A smaller gap is let pass.


class Chance(NamedTuple):
    """Something that a task says will happen with chance `p`, among so many `results`."""

    task: str
    what: str
    p: float
    results: int


def _stated(
    task: str, tables: TaskTables, rows: np.ndarray, result_of: Callable[[TransitionSpec], str]
) -> Iterator[tuple[Chance, list[int], list[int]]]:
    """Give each chance of these rows, with the edges that put it to the test and those that hit."""
    for row in rows.tolist():
        edges = list(range(tables.first[row], tables.first[row + 1]))
        results = {edge: result_of(tables.specs[edge]) for edge in edges}
        cases: dict[Hashable, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for edge, result in results.items():
            cases[tables.case[edge]][result] += tables.p[edge]
        first, *others = ({r: round(p, 9) for r, p in each.items()} for each in cases.values())
        if len(first) == 1 or any(other != first for other in others):
            continue  # it is certain, or it depends on a case, which data do not record
        spec, ranked = tables.specs[edges[0]], Counter(first).most_common()
        for rank, (result, p) in enumerate(ranked[:1] if len(ranked) == 2 else ranked):
            hits = [edge for edge in edges if results[edge] == result]
            what = f"'{spec.action}' in '{spec.source}' {result}"
            yield Chance(task, what, p, len(ranked)), edges, hits
            if rank == 0 and p > ranked[1][1]:  # pooled over actions, a shared fault shows sooner
                yield Chance(task, "an action had its common result", p, len(ranked)), edges, hits


def _tries(
    histories: list[History], plan: Plan, of_outcomes: bool
) -> tuple[list[Chance], pd.DataFrame]:
    """Return the chances, and a row for each time that a subject put one to the test."""
    chances: dict[Chance, int] = {}
    parts = []
    for name in dict.fromkeys(history.group for history in histories):
        steps = pd.concat(
            pd.DataFrame({"phase": history.phase, "edge": history.edge})
            .assign(subject=history.subject, place=_places(history))
            .loc[history.is_led | of_outcomes]
            for history in histories
            if history.group == name
        )
        for phase, spec in enumerate(plan.groups[name].phases):
            if of_outcomes and (spec.task.is_dynamic or spec.extinction or spec.yoked_to):
                continue
            tables, own = spec.tables, steps[steps["phase"] == phase]
            result_of = _delivery if of_outcomes else _ending if tables.episodic else _arrival
            rows = np.unique(tables.rows[own["edge"]])
            taken = set(own["edge"])
            links = [
                (chances.setdefault(chance, len(chances)), edge, edge in hits)
                for chance, edges, hits in _stated(spec.task_name, tables, rows, result_of)
                for edge in taken.intersection(edges)
            ]
            if links:
                parts.append(own.merge(pd.DataFrame(links, columns=["chance", "edge", "hit"])))
    return list(chances), pd.concat(parts) if parts else pd.DataFrame()


def _places(history: History) -> np.ndarray:
    """Return each step's trial, or its position if trials are not numbered through."""
    is_numbered = np.ptp(history.trial) > 0 and history.block[-1] == history.phase[-1]
    return history.trial if is_numbered else history.count


def _arrival(edge: TransitionSpec) -> str:
    return f"led to '{edge.to}'"


def _ending(edge: TransitionSpec) -> str:
    """Where an episode's last step leads matters to no model, and is often not recorded."""
    return "ended the trial" if edge.ends_trial else _arrival(edge)


def _delivery(edge: TransitionSpec) -> str:
    names = sorted(name for name, amount in edge.delivered.items() if amount)
    return f"delivered {' + '.join(names) or 'nothing'}"


def _counts(tries: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return tries.groupby(keys, sort=False)["hit"].agg(hits="sum", tries="size").reset_index()


def _pooled(tries: pd.DataFrame) -> pd.DataFrame:
    """Count over all subjects, with the factor by which their trials repeat each other.

    Many studies give everyone the same drawn sequence, so that 100 subjects are no more evidence
    than one. The factor is the design effect of a sample that is clustered by trial.
    """
    counts, places = _counts(tries, ["chance"]), _counts(tries, ["chance", "phase", "place"])
    share = (counts["hits"] / counts["tries"]).set_axis(counts["chance"])
    gaps = places["hits"] - places["tries"] * places["chance"].map(share)
    spread = counts["chance"].map((gaps**2).groupby(places["chance"]).sum())
    effect = spread / (counts["hits"] * (1 - counts["hits"] / counts["tries"]))
    # If all agree, the spread says nothing, and they may well share a sequence.
    alike = counts["tries"] / counts["chance"].map(places["chance"].value_counts())
    is_uniform = (counts["hits"] == 0) | (counts["hits"] == counts["tries"])
    return counts.assign(effect=effect.mask(is_uniform, alike).clip(lower=1))


def _failures(counts: pd.DataFrame, chances: list[Chance]) -> pd.DataFrame:
    """Return the counts that contradict their chance, worst first. Bonferroni's bound holds."""
    p = np.array([chance.p for chance in chances])[counts["chance"]]
    counts = counts.assign(share=counts["hits"] / counts["tries"])
    hits, tries = (counts[key] / counts["effect"] for key in ("hits", "tries"))
    counts["p_value"] = binomial_p(hits, tries, p)
    is_large = abs(counts["share"] - p) > SLIGHT * np.sqrt(p * (1 - p))
    is_sure = counts["p_value"] < FALSE_ALARM / 2 / len(counts)
    failed: pd.DataFrame = counts[is_large & is_sure]
    return failed.sort_values(["p_value", "tries"], ascending=[True, False])


def _likely_cause(chance: Chance, count: Any, plan: Plan, is_few: bool) -> str:
    def could_be(p: float) -> bool:
        return bool(abs(count.share - p) < 0.04 or binomial_p(count.hits, count.tries, p) > 0.01)

    even, swapped = 1 / chance.results, (1 - chance.p) / (chance.results - 1)
    plugin = plan.tasks[chance.task].plugin
    keys = [key for key in parameters(plugin) if getattr(plugin, key) == chance.p] if plugin else []
    option = f" (--set tasks.{chance.task}.{keys[0]}=...)" if len(keys) == 1 else ""
    restate = f"the study had other chances, give those in the task{option}"
    if chance.p > even and could_be(swapped):
        cause = "The codes of the actions or of the states are probably swapped; "
        cause += "recode those subjects in the file" if is_few else "--map recodes them"
    elif chance.p > even and (could_be(even) or count.share < even):
        cause = (
            "Probably a column holds the side of the screen or the key, rather than the option "
            "that was chosen or the state that was reached, or the codes were counterbalanced "
            "between subjects or blocks. Recode it so that a code always means the same"
        )
    else:
        return f"Check how states and actions are coded. If {restate}"
    return f"{cause}. If instead {restate}"


def _contradiction(
    histories: list[History], plan: Plan, of_outcomes: bool
) -> tuple[str, str] | None:
    """Say what is most at odds with the task, and the likely cause."""
    chances, tries = _tries(histories, plan, of_outcomes)
    if not chances:
        return None
    pooled = _failures(_pooled(tries), chances)
    single = _failures(_counts(tries, ["subject", "chance"]).assign(effect=1), chances)
    if pooled.empty and single.empty:
        return None
    # A few miscoded subjects can drag the pooled share down, so see whether the rest are sound.
    names = list(dict.fromkeys(single["subject"]))
    rest = tries[~tries["subject"].isin(names)]
    is_theirs = bool(names) and not rest.empty and _failures(_pooled(rest), chances).empty
    is_theirs = pooled.empty or (is_theirs and 2 * len(names) <= len(histories))
    count: Any = next((single if is_theirs else pooled).itertuples())
    chance = chances[count.chance]
    fact = (
        f"{f'for subject {count.subject}, ' if is_theirs else ''}{chance.what} in "
        f"{count.share:.0%} of {count.tries:,} steps, but the task '{chance.task}' says "
        f"{100 * chance.p:.3g}%"
    )
    if names and len(histories) > 1 and len(names) > is_theirs:
        listed = first_few(names)
        fact += f" ({len(names)} of {len(histories)} subjects contradict it alone: {listed})"
    return fact, _likely_cause(chance, count, plan, is_theirs and len(histories) > 1)


def check_chances(histories: list[History], plan: Plan, origin: str, of_outcomes: bool) -> None:
    """Compare the data with the task's chances, over all subjects and for each.

    Models are told where actions lead, so a contradiction there would bias every fit. They are
    not told the chances of outcomes, so there it touches only the simulated measures.
    """
    if found := _contradiction(histories, plan, of_outcomes=False):
        raise InputError(f"the data contradict their task: {found[0]}. {found[1]}", origin=origin)
    if (
        of_outcomes
        and plan.measures
        and (found := _contradiction(histories, plan, of_outcomes=True))
    ):
        notes.info(
            f"In {origin}, {found[0]}. The fits use the recorded outcomes, but the simulated "
            "measures use the task's chances."
        )
