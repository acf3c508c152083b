"""Choices in the two-step task, one trial to a row."""

from collections import Counter
from statistics import median
from typing import Any, ClassVar

from habitus import DataFormat, InputError, Recorded, Sheet
from habitus_plugins.tasks.two_step import ACTIONS, SECOND_STATES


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

    First choice 0 commonly leads to state 0. hBayesDM has `level1_choice`, 1 or 2, and
    `level2_choice`, from 1 to 4, of which 1 and 2 are in the first state. If a subject's name
    is in more than one `group`, every subject is called `group/subject`.
    """

    needed = ("subject", "reward")
    columns: ClassVar = {
        "subject": ("subjID", "participant"),
        **dict.fromkeys(("group", "trial", "choice1", "state2", "choice2", "reward", "missed"), ()),
        **dict.fromkeys(("level1_choice", "level2_choice"), ()),
    }

    def _trial(self, sheet: Sheet, row: int) -> list[int | None]:
        if {"choice1", "state2", "choice2"} <= sheet.columns.keys():
            return [
                _code(sheet, row, name, 0) for name in ("choice1", "state2", "choice2", "reward")
            ]
        if not {"level1_choice", "level2_choice"} <= sheet.columns.keys():
            cause = "it needs choice1, state2 and choice2, or level1_choice and level2_choice"
            raise InputError(f"{cause}; --map gives them other headings", origin=str(sheet.path))
        both = _code(sheet, row, "level2_choice", 1, 4)
        second = (None, None) if both is None else divmod(both, 2)
        return [_code(sheet, row, "level1_choice", 1), *second, _code(sheet, row, "reward", 0)]

    def steps(self, sheet: Sheet) -> list[Recorded]:
        """Read two steps from each trial. One that lacks a choice is missed."""
        steps, counts = [], Counter[str]()
        names = sheet.columns["subject"]
        groups = sheet.columns.get("group", names)
        is_reused = len(set(zip(groups, names, strict=True))) > len(set(names))
        for row in range(len(sheet.lines)):
            subject = f"{groups[row]}/" * is_reused + sheet.name(row, "subject")
            counts[subject] += 1
            trial = sheet.number(row, "trial") if "trial" in sheet.columns else counts[subject]
            is_flagged = sheet.has(row, "missed") and sheet.truth(row, "missed")
            first, state, second, reward = [None] * 4 if is_flagged else self._trial(sheet, row)
            if first is None or second is None:
                steps.append(Recorded(row, subject, "", "", "", {}, trial, 0))
                continue
            if state is None or reward is None:
                raise sheet.fault(row, "state2" if state is None else "reward", "the cell is empty")
            reached, paid = SECOND_STATES[state], {"reward": 1.0} if reward else {}
            steps.append(Recorded(row, subject, "S0", ACTIONS[first], reached, {}, trial, 0))
            steps.append(Recorded(row, subject, reached, ACTIONS[second], "S0", paid, trial, 1))
        return steps

    def scenario(self, steps: list[Recorded]) -> dict[str, Any]:
        """Return the task of Daw et al. (2011), with the stay probabilities at both stages."""
        trials = Counter(step.subject for step in steps if step.step == 1).values()
        stages = {
            "first_stage_stay": ("common", "common", "rare", "P(same first choice)"),
            "second_stage_stay": (
                "repeated",
                "repeated",
                "switched",
                "P(same second choice in the other state)",
            ),
        }
        measures = {
            f"{reward} {word}": {
                "use": use,
                "rewarded": reward == "rewarded",
                key: word == words[0],
                "figure": figure,
            }
            for use, (key, *words, figure) in stages.items()
            for reward in ("rewarded", "unrewarded")
            for word in words
        }
        phases = {"session": {"trials": int(median(trials or [1]))}}
        return {
            "name": "two_step",
            "tasks": {"two_step": "two_step"},
            "phases": phases,
            "measures": measures,
        }
