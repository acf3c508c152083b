"""Subjects whose steps are not logged go two abreast. Nothing may depend on that."""

import numpy as np
import pandas as pd
import pytest

import habitus
from habitus.engine import population
from helpers import LEVER, Coin, scenario

PRESS = {"use": "choice_rate", "action": "press", "state": "S0"}
DESIGN = {
    "subjects": 7,
    "phases": {"a": {"trials": 150}, "b": {"seconds": 400.5}, "c": {"rewards": 1}},
    "measures": {
        "steps": PRESS | {"bin": 1},
        "trials": {"use": "reward_rate", "bin": {"trials": 7}},
        "seconds": {"use": "latency", "bin": {"seconds": 33.3}},
        "switches": "variability",
    },
    "claims": [
        {"says": "c", "of": {"phase": "a", "measure": "trials", "steps": [5, 290]}}
        | {"is": "higher", "than": {"phase": "b", "measure": "trials", "seconds": [10, 99.9]}}
    ],
}
CHUNKER = {
    "use": "hierarchical",
    "planner": None,
    "macro_rule": {"use": "repetition", "repeats": 3},
}


@pytest.mark.parametrize(("logged", "block", "room"), [(0, None, 4096), (1, 4, 4096), (2, None, 5)])
def test_results_are_those_of_subjects_that_go_alone(logged, block, room, monkeypatch):
    given = scenario(CHUNKER, LEVER, **DESIGN)
    alone = habitus.run(given, events="all", engine="compiled")
    monkeypatch.setitem(population.CAPACITY, True, room)
    abreast = habitus.run(given, events=logged, engine="compiled", block_size=block)
    assert alone.macros["subject"].nunique() == 7
    for table in ("macros", "measures", "subjects", "claims"):
        pd.testing.assert_frame_equal(
            getattr(alone, table), getattr(abreast, table), check_exact=True
        )
    pd.testing.assert_frame_equal(abreast.events, alone.events.query(f"subject < {logged}"))


def test_a_window_in_one_unit_cuts_bins_in_another():
    result = habitus.run(scenario(CHUNKER, LEVER, **DESIGN), events="all", engine="compiled")
    events = result.events.assign(seconds=result.events["latency"] + 1)
    rates = [
        (sums := events.query(window).groupby("subject")[["reward", "seconds"]].sum())["reward"]
        / sums["seconds"]
        for window in (
            "phase == 'a' and 5 <= step < 290",
            "phase == 'b' and 9.999 <= time < 99.899",
        )
    ]
    assert result.claims["difference"].item() == pytest.approx(np.mean(rates[0] - rates[1]))


class Fragile(Coin):
    limit: float = habitus.parameter(0.0)

    def learn(self, step):
        self.lessons += 1
        if self.lessons > self.limit:
            raise ValueError("worn out")


@pytest.mark.parametrize("seed", range(4))
def test_the_error_names_the_first_subject_even_if_its_partner_fails_sooner(seed):
    limits = {"distribution": "uniform", "low": 5, "high": 25}
    given = scenario({"use": Fragile, "limit": limits}, seed=seed)
    with pytest.raises(habitus.RunError, match=r"subject 0, .*worn out"):
        habitus.run(given, events=0, engine="compiled")
