"""Who counts in a claim, what a diverged model does, and how often verdicts are false."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import habitus
from habitus import RunError, parameter
from habitus.claims.judging import judge
from habitus.claims.spec import ClaimSpec
from habitus.cli.running import summarise
from habitus.contract.values import checked
from habitus.results.report import write_report
from helpers import Coin, in_python, scenario

LEFT = {"m": {"use": "choice_rate", "action": "left"}}


def claim(than, relation="higher", margin=0.0, **of):
    return {"says": "c", "of": of, "is": relation, "than": than, "margin": margin}


def test_a_claim_says_how_many_subjects_count(tmp_path, capsys):
    given = scenario(
        Coin(),
        subjects=12,
        phases={"short": {"steps": 1}, "long": {"steps": 60}},
        measures={"m": {"use": "latency", "action": "left"}},
        claims=[claim({"phase": "long"}, phase="short"), claim(1, phase="long") | {"says": "d"}],
    )
    result = in_python(given, out=tmp_path)
    n = len(result.events.query("phase == 'short' and action == 'left'"))
    assert 0 < n < 12
    lines = (tmp_path / "claims.csv").read_text().splitlines()
    counts = [line.split(",")[-2:] for line in lines]
    assert counts == [["n_of", "n_than"], [str(n), "12"], ["12", ""]]
    assert habitus.load(tmp_path).claims.dtypes.equals(result.claims.dtypes)
    assert f">{n} and 12<" in (tmp_path / "report.html").read_text()
    summarise(result)
    assert f"{n} and 12 of 12 subjects count" in capsys.readouterr().out


def test_a_result_without_counts_is_shown_without_them(tmp_path, capsys):
    old = habitus.load(Path(__file__).parent / "data" / "format_1")
    summarise(old)
    assert "subjects count" not in capsys.readouterr().out
    write_report(old, tmp_path)
    assert ">n/a<" in (tmp_path / "report.html").read_text()


class Diverges(Coin):
    """On its third step, one cell of its memory takes a value: for good, or for that step."""

    sign: float = parameter(0.0)
    lasts: bool = parameter(True)

    def setup(self, space):
        self.lessons, self.cells = 0, np.ones(2)

    def learn(self, step):
        self.lessons += 1
        is_bad = self.lessons == 3 or (self.lasts and self.lessons > 3)
        self.cells[1] = self.sign * math.inf if is_bad else 1.0  # 0 times infinity is NaN


class Forgets(habitus.Measure):
    def setup(self, space):
        self.level = 1.0

    def observe(self, event):
        self.level *= math.nan if event.step == 4 else 1.0
        return self.level


class Weightless(habitus.Measure):
    def observe(self, event):
        return 1.0

    def weight(self, event):
        return math.nan


SIGNAL = {"measures": {"m": {"use": "signal", "path": "cells[1]"}}}


def test_an_infinite_bonus_in_memory_is_no_divergence():
    assert len(in_python(scenario(Diverges(sign=1))).events) == 3 * 30


@pytest.mark.parametrize(
    ("tree", "keys", "words"),
    [
        (Diverges(lasts=False), SIGNAL, r"subject 0, phase 'only', step 2: .*cells\[1\].* NaN"),
        (Diverges(lasts=False, sign=1), {"record": ["cells[1]"]}, "step 2: .* infinite"),
        (Diverges(lasts=False, sign=-1), SIGNAL, "the sum of the measure 'm' is infinite"),
        (Diverges(), {}, "the model has diverged: `cells` has become NaN"),
        (Coin(), {"measures": {"m": Forgets}}, "the measure 'm' has diverged: `level`"),
        (Coin(), {"measures": {"m": Weightless}}, "the sum of the measure 'm' is NaN"),
    ],
)
def test_divergence_is_an_error(tree, keys, words):
    with pytest.raises(RunError, match=words):
        in_python(scenario(tree, **keys))


def test_it_is_found_in_compiled_memory_and_by_mesa():
    with pytest.raises(RunError, match="`cells` has become NaN"):
        habitus.Experiment(scenario(Diverges())).run_model()


class Undefined(Coin):
    def setup(self, space):
        self.last = math.nan

    def learn(self, step):
        self.last = 7.0 if step.action == 0 else math.nan


def test_nan_from_setup_or_from_a_missing_signal_only_does_not_count():
    given = scenario(measures={"m": {"use": "signal", "path": "last"}})
    measures = in_python(given | {"architectures": {"has": Undefined, "lacks": Coin}}).measures
    assert (measures["mean"][0], *measures["n"]) == (7, 3, 0)


def holds(spec, **windows):
    def lookup(side):
        return side.group, windows[side.group + side.phase]

    return judge(checked(ClaimSpec, spec), lookup).verdict == "holds"


AX, AY, BX = ({"group": group, "phase": phase} for group, phase in ("ax", "ay", "bx"))


@pytest.mark.parametrize("p", [0.02, 0.1, 0.2, 0.3, 0.5, 0.9])
@pytest.mark.parametrize("n", [2, 3, 5, 10, 20])
def test_false_verdicts_on_one_trial_are_rare(n, p):
    """These are exact rates, from every possible sample. Each is nominally 0.025."""
    ones = np.tri(n + 1, n, -1)
    chance = stats.binom.pmf(range(n + 1), n, p)
    for spec in (claim(p, "higher", **AX), claim(p, "lower", **AX), claim(0, "same", p, **AX)):
        assert chance @ holds(spec, ax=ones) < 0.04

    first, second = np.indices((n + 1, n + 1)).reshape(2, -1)
    between = holds(claim(BX, **AX), ax=ones[first], bx=ones[second])
    assert (chance[first] * chance[second]) @ between < 0.04

    cells = [c for c in itertools.product(range(n + 1), repeat=3) if sum(c) <= n]
    counts = np.array([(*c, n - sum(c)) for c in cells])
    x, y = (
        np.array([np.repeat(v, c) for c in counts], float) for v in ([1, 1, 0, 0], [1, 0, 1, 0])
    )
    chances = stats.multinomial.pmf(counts, n, np.outer([p, 1 - p], [p, 1 - p]).ravel())
    assert chances @ holds(claim(AY, **AX), ax=x, ay=y) < 0.04


@pytest.mark.parametrize(
    ("subjects", "steps", "share"), [(2, 1, 1), (5, 10, 1), (20, 1, 1), (20, 10, 1 / 10)]
)
def test_subjects_who_all_say_yes_give_the_exact_binomial_limit(subjects, steps, share):
    given = scenario(
        Coin(first=1), steps=steps, subjects=subjects, measures=LEFT, claims=[claim(0)]
    )
    limit = stats.binomtest(subjects, subjects).proportion_ci().low
    assert in_python(given, block_size=3).claims["low"].item() == pytest.approx(
        1 - (1 - limit) * share
    )


@pytest.mark.parametrize(("subjects", "half"), [(3, 40 * (1 - 0.025 ** (1 / 3))), (20, 0)])
def test_it_takes_many_subjects_to_show_that_a_number_is_fixed(subjects, half):
    claims = [claim(40, "same", 0.001)]
    given = scenario(Coin(latency=40), subjects=subjects, measures={"m": "latency"}, claims=claims)
    row = in_python(given).claims.iloc[0]
    assert (row["high"], row["verdict"]) == (pytest.approx(half), "unclear" if half else "holds")


class Rates(Coin):
    tiny: float = parameter(0.001, low=0.0, high=1.0)
    full: float = parameter(1.0, low=0.0, high=1.0)

    def decide(self, choice):
        choice.weight[:] = 1 + self.tiny, 1 + self.full


def recovered(tree, **options):
    groups = {"one": ["only"], "two": ["only"]}
    given = scenario(tree, steps=2, groups=groups)
    options = {"starts": 1, "engine": "python", "workers": 1, "fix": {"first": 0.5}} | options
    return habitus.recover(given, **options).parameters.groupby("parameter")["true"]


def test_recovery_draws_each_subject_anew_around_the_defaults():
    true = recovered(Rates(), subjects=15)
    assert list(true.nunique()) == [30, 30]
    # The median of 30 logits has a standard error of 1.25 * 0.5 / sqrt(30) = 0.11.
    assert math.log(true.median()["tiny"] / 0.001) == pytest.approx(0, abs=0.35)
    assert 0.96 < true.min()["full"] < true.max()["full"] < 1


def test_with_no_spread_it_simulates_the_defaults_themselves():
    true = recovered(Rates(), spread=0)
    assert dict(true.min()) == dict(true.max()) == pytest.approx({"tiny": 0.001, "full": 1})


def test_a_distribution_is_drawn_from():
    true = recovered(Rates(tiny={"distribution": "uniform", "low": 0.1, "high": 0.2}))
    assert 0.1 < true.min()["tiny"] < true.max()["tiny"] < 0.2


class Untypical(Coin):
    slope: float = parameter(30.0, low=0.0, typical=(0, 20))


def test_a_default_that_no_fit_could_find_is_refused():
    with pytest.raises(
        habitus.InputError, match="'slope' is 30, but fits search only from 0 to 20"
    ):
        recovered(Untypical())
