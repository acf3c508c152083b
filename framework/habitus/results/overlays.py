"""Read from a result's tables what one subject did and which macros it had."""

from collections.abc import Sequence

import pandas as pd

from habitus.scenario.scenario import Scenario
from habitus.support.errors import pick


def macros_at(changes: pd.DataFrame) -> list[tuple[str, Sequence[str]]]:
    """Return the macros that stand after these rows of one subject, longest first.

    One that a longer macro has replaced is left out. One with no actions leads to its state.
    """
    stacks: dict[tuple[str, ...], list[list[str]]] = {}
    for state, actions, change in zip(
        changes["state"], changes["actions"], changes["change"], strict=True
    ):
        stack = stacks.setdefault((state, *actions[:1]), [])
        if change == "formed":
            stack.append(actions)
        elif actions in stack:
            stack.remove(actions)
    standing = [(state, stack[-1]) for (state, *_), stack in stacks.items() if stack]
    return sorted(standing, key=lambda macro: -len(macro[1]))


def policy(events: pd.DataFrame) -> dict[tuple[str, str, str], float]:
    """Return how often each transition was taken, as a share of its state's visits."""
    counts = events.groupby(["state", "action", "next_state"], observed=True).size()
    shares = counts / counts.groupby("state", observed=True).transform("sum")
    return dict(zip(shares.index, shares, strict=True))


def traffic(events: pd.DataFrame) -> dict[tuple[str, str, str], float]:
    """Return how often each transition was taken, as a share of the commonest one's count."""
    counts = events.groupby(["state", "action", "next_state"], observed=True).size()
    return dict(zip(counts.index, counts / counts.max(), strict=True))


def arrivals(events: pd.DataFrame, name: str, scenario: Scenario) -> "pd.Series[bool]":
    """Mark the steps of one group that deliver an outcome, or lead into a state with a cue."""
    if name in scenario.outcomes:
        return events["outcome"].map(lambda text: name in str(text).split(" + ")).astype(bool)
    phases = scenario.groups[events["group"].iloc[0]]
    cues = {
        (label, state): spec.cues
        for label, phase in phases.items()
        for state, spec in scenario.task_of(phase).spec.states.items()
    }
    pick(
        "cue or outcome", name, [*scenario.outcomes, *(cue for own in cues.values() for cue in own)]
    )
    places = zip(events["phase"], events["next_state"], strict=True)
    return pd.Series([name in cues.get(place, ()) for place in places], events.index)
