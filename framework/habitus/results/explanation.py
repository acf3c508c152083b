"""What went into one decision, and what came of it."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from habitus.compiling import follow
from habitus.contract.messages import Space
from habitus.engine.assembly import shown
from habitus.engine.subject import Subject
from habitus.figures.overlay import macro_name
from habitus.support.errors import dotted

MOST_ENTRIES = 64  # of one array


@dataclass(repr=False)
class Explanation:
    """One decision.

    Attributes:
        event: Its row of the events table.
        actions: For each available action: its weight, its probability, and what plugins held
            for it at the moment of choice.
        numbers: The plugins' other numbers for this state, before and after learning.
        macros: The state and actions of each macro that the subject has, or only its subgoal.
        remark: What the controller has to add, such as which macro is running.
    """

    event: "pd.Series[Any]"
    actions: pd.DataFrame
    numbers: pd.DataFrame
    macros: list[tuple[str, Sequence[str]]]
    remark: str = ""

    def _headline(self) -> str:
        text = (
            "Subject {subject} of {architecture}, group {group}, phase {phase}, step {step}: "
            "{action} in {state} led to "
            "{next_state}, with reward {reward:g}, after a latency of {latency:g} s"
        ).format_map(dict(self.event))
        if self.event["control"] == "habitual":
            text += " (habitual)"
        macros = "; ".join(map(macro_name, self.macros))
        return " ".join(filter(None, (f"{text}.", macros and f"Macros: {macros}.", self.remark)))

    def __repr__(self) -> str:
        tables = [table.to_string() for table in (self.actions, self.numbers) if len(table)]
        return "\n\n".join([self._headline(), *tables])

    def _repr_html_(self) -> str:
        tables = self.actions.to_html() + self.numbers.to_html()
        return f"<p>{html.escape(self._headline())}</p>{tables}"


def explain(
    event: "pd.Series[Any]",
    deciding: Subject,
    learned: Subject,
    space: Space,
    macros: list[tuple[str, Sequence[str]]],
) -> Explanation:
    """Compare a subject as it decides with the same subject after the step."""
    choice, actions = deciding.choice, list(space.names["action"])
    columns = {"weight": choice.weight, "probability": choice.weight / choice.weight.sum()}
    numbers = {}
    for path, before in shown(deciding.controller):
        after, index = np.asarray(follow(learned.controller, path)), []
        if path == ("values",):  # any beyond the actions' are macros', which the remark names
            before = before[: space.actions]
        by_action = before.shape == (space.actions,)
        if before.ndim and not by_action and len(before) >= space.states:
            before, after = before[choice.state], after[choice.state]
            index = [list(space.names["state"])[choice.state]]
        if before.shape == (space.actions,):
            columns[dotted(path)] = before
        elif before.size <= MOST_ENTRIES:
            for place in np.ndindex(before.shape):
                # An entry is named by action on the first two axes, where their length fits.
                fits = [
                    axis < 2 and size == space.actions for axis, size in enumerate(before.shape)
                ]
                words = index + [
                    actions[i] if fit else str(i) for i, fit in zip(place, fits, strict=True)
                ]
                name = dotted(path) + (f"[{', '.join(words)}]" if words else "")
                numbers[name] = float(before[place]), float(after[place])
    table = pd.DataFrame(columns, pd.Index(actions, name="action"))[choice.available]
    changes = pd.DataFrame.from_dict(numbers, orient="index", columns=["before", "after"])
    return Explanation(event, table, changes, macros, deciding.controller.explain(space))
