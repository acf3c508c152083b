"""Choices in the two-step task, one trial to a row."""

import re
from collections import Counter
from statistics import median
from typing import Any, ClassVar

from habitus import DataFormat, InputError, Recorded, Sheet
from habitus_plugins.tasks.two_step import ACTIONS, SECOND_STATES

SECOND_CHOICE = re.compile(r"(?=.*(2|second))(?=.*(choice|key|action|resp))", re.IGNORECASE)
STAYS = {
    "first_stage_stay": ("common", "common", "rare", "P(same first choice)"),
    "second_stage_stay": (
        "repeated",
        "repeated",
        "switched",
        "P(same second choice, other state)",
    ),
}


def _code(sheet: Sheet, row: int, column: str, first: int, count: int = 2) -> int | None:
    """Return a cell's position among its codes, or None if it is empty."""
    if sheet.is_missing(row, column):
        return None
    codes = range(first, first + count)
    if (number := sheet.number(row, column)) not in codes:
        cause = (
            f"'{sheet.columns[column][row]}' is not one of the codes {', '.join(map(str, codes))}"
        )
        raise sheet.fault(row, column, f"{cause}; --map translates others")
    return int(number) - first


class TwoStepTrials(DataFormat):
    """Columns `choice1`, `state2`, `choice2` and `reward`, each 0 or 1; or hBayesDM's layout.

    First choice 0 commonly leads to state 0, unless `state1` gives several first states. Without
    `choice2`, the second step has no choice. hBayesDM has `level1_choice`, 1 or 2, and
    `level2_choice`, from 1 to 4, of which 1 and 2 are in the first state.
    """

    needed = ("subject", "reward")
    columns: ClassVar = {
        "subject": ("subjID", "participant"),
        "missed": ("violation",),
        **dict.fromkeys(("group", "trial", "state1", "choice1", "state2", "choice2", "reward"), ()),
        **dict.fromkeys(("forced", "latency1", "latency2", "level1_choice", "level2_choice"), ()),
    }
    knows_outcomes = False

    def _trial(self, sheet: Sheet, row: int) -> list[int | None]:
        if {"choice1", "state2"} <= sheet.columns.keys():
            names = ("choice1", "state2", "choice2", "reward")
            return [_code(sheet, row, name, 0) if name in sheet.columns else 0 for name in names]
        if not {"level1_choice", "level2_choice"} <= sheet.columns.keys():
            cause = "it needs choice1, state2 and choice2, or level1_choice and level2_choice"
            raise InputError(f"{cause}; --map gives them other headings", origin=str(sheet.path))
        both = _code(sheet, row, "level2_choice", 1, 4)
        second = (None, None) if both is None else divmod(both, 2)
        return [_code(sheet, row, "level1_choice", 1), *second, _code(sheet, row, "reward", 0)]

    def steps(self, sheet: Sheet) -> list[Recorded]:
        """Read two steps from each trial. One that lacks a choice is missed."""
        self.sheet, blanks, trials = sheet, self.blank_steps(sheet), {}
        self.has_second = bool(sheet.columns.keys() & {"choice2", "level2_choice"})
        for title in () if self.has_second else filter(SECOND_CHOICE.match, sheet.others):
            cause = f"is '{title}' the second choice? Give --map choice2={title}, or remove it"
            raise InputError(f"there is no column 'choice2': {cause}", origin=str(sheet.path))
        for row in range(len(blanks)):
            if not (sheet.has(row, "missed") and sheet.truth(row, "missed")):
                first, state, second, reward = self._trial(sheet, row)
                if first is not None and second is not None:
                    if state is None or reward is None:
                        column = "state2" if state is None else "reward"
                        raise sheet.fault(row, column, "the cell is empty")
                    trials[row] = ACTIONS[first], SECOND_STATES[state], ACTIONS[second], reward
        starts = sheet.names("state1", list(trials)) if "state1" in sheet.columns else {}
        starts = (
            {r: f"S0 {name}" for r, name in starts.items()} if len({*starts.values()}) > 1 else {}
        )
        times = [self.seconds(sheet, name, list(trials)) for name in ("latency1", "latency2")]
        steps = []
        for row, blank in enumerate(blanks):
            if row not in trials:
                steps.append(blank)
                continue
            key, reached, next_key, reward = trials[row]
            steps += [
                blank._replace(
                    state=starts.get(row, "S0"),
                    action=key,
                    next_state=reached,
                    latency=times[0].get(row, blank.latency),
                    is_forced=sheet.has(row, "forced") and sheet.truth(row, "forced"),
                ),
                blank._replace(
                    state=reached,
                    action=next_key,
                    outcomes={"reward": 1.0} if reward else {},
                    step=1,
                    latency=times[1].get(row, blank.latency),
                ),
            ]
        return steps

    def first_states(self, steps: list[Recorded]) -> dict[str, str]:
        """Return, for each first state, the action that led to S1 more often. One alone has A1."""
        votes = Counter[str]()
        for step in steps:
            if step.step == 0:
                is_usual = ACTIONS.index(step.action) == SECOND_STATES.index(step.next_state)
                votes[step.state] += 1 if is_usual else -1
        found = {state: ACTIONS[len(votes) > 1 and votes[state] < 0] for state in sorted(votes)}
        if len(found) > 1:
            ways = (
                f"by choice {ACTIONS.index(a)} from '{s[3:]}'" for s, a in list(found.items())[:8]
            )
            self.sheet.remarks.append(f"State 0 is commonly reached {', '.join(ways)}.")
        return found

    def scenario(self, steps: list[Recorded]) -> dict[str, Any]:
        """Return the task of Daw et al. (2011), with the stay probabilities at each choice."""
        trials = Counter(step.subject for step in steps if step.step == 1).values()
        first_states, has_second = self.first_states(steps), self.has_second
        if not has_second:
            self.sheet.remarks.append("There is no `choice2`, so the second step has no choice.")
        task = {"use": "two_step", "first_states": first_states, "second_choice": has_second}
        swapped = [state for state, action in first_states.items() if action != ACTIONS[0]]
        measures = {
            f"{reward} {word}": {
                "use": use,
                "rewarded": reward == "rewarded",
                key: word == words[0],
                "figure": figure,
            }
            | (
                {"swapped": swapped, "figure": "P(same goal)"}
                if swapped and key == "common"
                else {}
            )
            for use, (key, *words, figure) in list(STAYS.items())[: 1 + has_second]
            for reward in ("rewarded", "unrewarded")
            for word in words
        }
        return {
            "name": "two_step",
            "tasks": {"two_step": task},
            "phases": {"session": {"trials": int(median(trials))}},
            "measures": measures,
        }
