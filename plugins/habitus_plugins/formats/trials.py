"""A table of trials, each with one choice, that comes with no graph."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median
from typing import Any, ClassVar

import networkx as nx

from habitus import DataFormat, InputError, Recorded, Sheet

ONLY_STATE = "trial"
CODES_OF_A_MISS = (
    r"-\d+|99+|[-.?]|\[\]|none|omi[st].*|time.?out|too.?slow|miss(ed|ing)?|no.?(resp|key).*"
)
MOST_CHOICES, BINS, SHOWN = 1000, 10, 8


def _listed(counts: Counter[str]) -> str:
    words = [f"{name} ({count:,})" for name, count in counts.most_common(SHOWN)]
    return ", ".join(words) + f", and {len(counts) - SHOWN:,} more" * (len(counts) > SHOWN)


def _in_order(names: set[str]) -> list[str]:
    """Sort names so that 2 comes before 10."""
    return sorted(names, key=lambda name: (len(name) if name.isdecimal() else 0, name))


def offers(steps: list[Recorded]) -> dict[str, list[str]]:
    """Return the choices on offer in each state.

    States that share a choice offer all that were made in any of them, as keys do. But if the same
    number were made in each, as with pairs of pictures, each offers just its own. Where
    just one was ever made, its rival is a picture that nobody chose or, with keys, all the others.
    """
    made: dict[str, set[str]] = defaultdict(set)
    for step in steps:
        made[step.state].add(step.action)
    links = nx.Graph((state, (action,)) for state, own in made.items() for action in own)
    for linked in nx.connected_components(links):
        states = [node for node in linked if isinstance(node, str)]
        if (sizes := {len(made[state]) for state in states}) == {1} or len(sizes) > 1:
            shared = set().union(*(made[state] for state in states))
            made |= {state: set(shared) for state in states}
    everything = set().union(*made.values())
    are_pairs = len({frozenset(own) for own in made.values() if len(own) > 1}) > 1
    for state, own in made.items():
        if len(own) == 1:
            own |= {f"other in {state}"} if are_pairs else everything
    return {state: _in_order(own) for state, own in made.items()}


class Trials(DataFormat):
    """Columns `subject`, `choice` and `reward`. The `state` is the stimulus, if there are several.

    Each trial is an episode. Its task has the stimuli and the choices that occur in the data.
    """

    needed = ("subject", "choice")
    columns: ClassVar = {
        "subject": ("subjID", "participant"),
        "state": ("stimulus",),
        **dict.fromkeys(("choice", "reward", "outcome", "trial", "group"), ()),
        **dict.fromkeys(("forced", "missed", "latency", "deadline"), ()),
    }
    may_restart, knows_outcomes = True, False

    def steps(self, sheet: Sheet) -> list[Recorded]:
        """Read a step from each row. One with no choice is missed."""
        self.sheet, steps = sheet, self.blank_steps(sheet)
        rows = [
            row
            for row in range(len(steps))
            if sheet.has(row, "choice")
            and not (sheet.has(row, "missed") and sheet.truth(row, "missed"))
        ]
        outcomes, choices = self.outcomes(rows), sheet.names("choice", rows)
        states = sheet.names("state", rows) if "state" in sheet.columns else {}
        latencies, self.deadlines = (self.seconds(sheet, n, rows) for n in ("latency", "deadline"))
        for row in rows:
            steps[row] = steps[row]._replace(
                state=states.get(row, ""),
                action=choices[row],
                outcomes=outcomes.get(row, {}),
                latency=latencies.get(row, steps[row].latency),
                is_forced=sheet.has(row, "forced") and sheet.truth(row, "forced"),
                teaches=row in outcomes,
            )
        self.check_choices([steps[row] for row in rows])
        return steps

    def outcomes(self, rows: list[int]) -> dict[int, dict[str, float]]:
        """Return what each of these rows delivered, unless the subject was not shown."""
        sheet = self.sheet
        self.column = column = "reward" if "reward" in sheet.columns else "outcome"
        if column not in sheet.columns:
            cause = "there is no column 'reward'; --map reward=HEADING takes it from another"
            raise InputError(cause, origin=str(sheet.path))
        cells = {row: sheet.columns[column][row] for row in rows if sheet.has(row, column)}
        words = set(cells.values())
        if {word.casefold() for word in words} <= {"true", "false"}:
            found = {row: {"reward": float(sheet.truth(row, column))} for row in cells}
        elif all(word[0].isalpha() for word in words):
            return {row: {cells[row]: 1.0} if row in cells else {} for row in rows}
        else:
            found = {row: {"reward": sheet.number(row, column)} for row in cells}
        amounts = {each["reward"] for each in found.values()}
        if blank := len(rows) - len(found):
            if len(amounts) == 1 and 0 not in amounts:
                sheet.remarks.append(f"Empty rewards, taken as 0: {blank:,}.")
                return {row: found.get(row, {}) for row in rows}
            sheet.remarks.append(
                f"Trials with no feedback, scored but not learned from: {blank:,}."
            )
        return found

    def check_choices(self, steps: list[Recorded]) -> None:
        """Refuse a code for a missed trial that would pass for a choice, and list the choices."""
        sheet, counts = self.sheet, Counter(step.action for step in steps)
        paying = {step.action for step in steps if sum(step.outcomes.values()) > 0}
        suspects = {n for n in counts.keys() - paying if re.fullmatch(CODES_OF_A_MISS, n, re.I)}
        for step in steps if len(counts) > 2 else ():
            if step.action in suspects:
                remedy = f"--map 'choice={sheet.titles['choice']}:{step.action}='"
                cause = f"does '{step.action}' mark a missed trial? If so, give {remedy}"
                raise sheet.fault(step.row, "choice", f"{cause}. If not, give it another code")
        sheet.remarks.append(f"Choices: {_listed(counts)}.")
        if "state" in sheet.columns:
            sheet.remarks.append(f"States: {_listed(Counter(step.state for step in steps))}.")

    def task(self, steps: list[Recorded], outcome: str) -> dict[str, Any]:
        """Let each choice lead to the states that were seen to come next, and pay."""
        on_offer, following = offers(steps), defaultdict[str, Counter[str]](Counter)
        for step, after in pairwise(steps):
            following[step.state][after.state] += step.subject == after.subject
        actions = _in_order({step.action for step in steps})
        if not 1 < len(actions) <= MOST_CHOICES:
            cause = f"there must be 2 to {MOST_CHOICES:,} different choices, not {len(actions):,}. "
            cause += (
                "If no response is a choice, name it, as in --map choice=key:space=go,None=wait"
            )
            raise InputError(cause, origin=str(self.sheet.path))
        actions = _in_order({action for own in on_offer.values() for action in own})
        if narrow := [f"{s}: {', '.join(own)}" for s, own in on_offer.items() if own != actions]:
            self.sheet.remarks.append(
                f"Not every state offers every choice ({'; '.join(narrow[:SHOWN])})."
            )
        transitions = []
        for state in _in_order(set(on_offer)):
            counts = +following[state] or Counter([state])
            for to in _in_order(set(counts)):
                way = {"from": state or ONLY_STATE, "to": to or ONLY_STATE, "ends_trial": True}
                way |= {"p": counts[to] / counts.total(), "outcome": outcome}
                transitions += [way | {"action": action} for action in on_offer[state]]
        return {"episodic": True, "actions": actions, "transitions": transitions}

    def measures(self, steps: list[Recorded]) -> dict[str, Any]:
        """Return a learning curve, each choice's share and, with one state, the stays."""
        restarts = (
            a.subject != b.subject or (b.trial or 0) <= (a.trial or 0) for a, b in pairwise(steps)
        )
        per_block = {"trials": -(-len(steps) // (1 + sum(restarts)) // BINS)}
        measures: dict[str, Any] = {
            "reward": {"use": "reward_rate", "per": "step", "bin": per_block, "figure": "Reward"}
        }
        for action, _ in sorted(Counter(step.action for step in steps).most_common(SHOWN)):
            rate = {"use": "choice_rate", "action": action, "figure": "Share of choices"}
            measures[f"chose {action}"] = rate
        if len({step.state for step in steps}) == 1:
            for paid in sorted({sum(step.outcomes.values()) > 0 for step in steps}, reverse=True):
                stay = {"use": "run_stay", "rewarded": paid, "figure": "P(same choice)"}
                measures[f"after {'a' if paid else 'no'} reward"] = stay
        return measures

    def scenario(self, steps: list[Recorded]) -> dict[str, Any]:
        """Return one phase of the task that the data show."""
        sheet, named = (
            self.sheet,
            {name: step.row for step in steps[::-1] for name in step.outcomes},
        )
        outcome, *others = named or ["reward"]
        if others:
            codes = f"--map reward={sheet.titles[self.column]}:{outcome}=?,{others[0]}=?"
            cause = f"say what each outcome is worth, with a number for each ? in {codes}"
            raise sheet.fault(named[others[0]], self.column, cause)
        if outcome != "reward":
            sheet.remarks.append(f"'{outcome}' is taken as a reward of 1, and an empty cell as 0.")
        trials = int(median(Counter(step.subject for step in steps).values()))
        deadlines = {"deadline": sorted(set(self.deadlines.values()))} if self.deadlines else {}
        return {
            "name": "trials",
            "tasks": {"trials": self.task(steps, outcome)},
            "phases": {"session": {"trials": trials, "variables": deadlines}},
            "measures": self.measures(steps),
        }
