"""Turn the verdicts on a scenario's claims, rung by rung, into cells of the scorecard."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from habitus.claims.spec import ClaimSpec
from habitus.scenario.scenario import Scenario

NOT_APPLICABLE = "not applicable"

# For each length of training, or for None if there is no ladder: the claims table by claim.
ByRung = Mapping[int | None, pd.DataFrame]


class Cell(NamedTuple):
    """One architecture on one phenomenon. The effect is that of the claim that decides it."""

    verdict: str
    reason: str
    difference: float = math.nan
    low: float = math.nan
    high: float = math.nan
    training: int | None = None


@dataclass(frozen=True)
class Phenomenon:
    """A phenomenon: claims that must all hold, once the acquisition claims do."""

    name: str
    scenario: Scenario
    claims: list[ClaimSpec]

    @property
    def needs(self) -> list[str]:
        """The words of every claim that has to hold."""
        return [c.says for c in self.scenario.claims if c.acquisition or c in self.claims]

    def _worst(self, claims: list[ClaimSpec], table: pd.DataFrame) -> tuple[str, str]:
        """Return the verdict on several claims together, and the claim that settles it."""
        verdicts = [(str(table.loc[claim.says, "verdict"]), claim.says) for claim in claims]
        order = ("fails", "unclear", "holds")
        return min(verdicts, key=lambda pair: order.index(pair[0]), default=("holds", ""))

    def judge(self, by_rung: ByRung) -> Cell:
        """Find the rung that this row is about, and judge it there."""
        needed = [claim for claim in self.scenario.claims if claim.acquisition]
        rungs = list(by_rung)
        learned = [rung for rung in rungs if self._worst(needed, by_rung[rung])[0] == "holds"]
        rung = learned[0] if self.claims[0].after == "moderate" and learned else rungs[-1]
        when = "" if rung is None else f" after {rung:,} steps"
        verdict, says = self._worst(needed, by_rung[rung])
        if verdict != "holds":
            doubt = "not acquired" if verdict == "fails" else "not clearly acquired"
            return Cell(verdict, f"{doubt}{when}: {says}", training=rung)
        verdict, says = self._worst(self.claims, by_rung[rung])
        difference, low, high = (
            float(v) for v in by_rung[rung].loc[[says], ["difference", "low", "high"]].iloc[0]
        )
        return Cell(verdict, f"{verdict}{when}: {says}", difference, low, high, rung)


def rows_of(scenario: Scenario) -> list[Phenomenon]:
    """Return a scenario's rows: those that it names, or else one for each claim."""
    judged = [claim for claim in scenario.claims if not claim.acquisition]
    claims: dict[str, list[ClaimSpec]] = {}
    for claim in [claim for claim in judged if claim.row] or judged:
        claims.setdefault(claim.row or claim.says, []).append(claim)
    return [Phenomenon(name, scenario, own) for name, own in claims.items()]
