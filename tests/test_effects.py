"""Formulas, covariates, and parameters that change within a subject."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import special

import habitus
from habitus import InputError
from habitus.fitting.bayes.effects import Effects
from habitus.fitting.bayes.formulas import parse
from habitus.fitting.bayes.population import Population
from habitus.fitting.bayes.priors import Priors
from habitus.fitting.dataset import load
from habitus.fitting.likelihood import Scoring
from habitus.fitting.model import Choices, Free
from habitus.fitting.study import Fitting
from helpers import BANDIT, Coin

AGES = np.array([21, 64, 35, 50, 28, 71, 43, 58])
BRIEF = {"method": "bayes", "chains": 2, "iterations": 100, "workers": 1}


def people(trials=4):
    subject, trial = np.divmod(np.arange(8 * trials), trials)
    table = pd.DataFrame({"subject": subject, "trial": trial, "age": AGES[subject]})
    table["group"] = np.where(subject < 3, "control", "patient")
    table["drug"] = np.where((trial // (trials // 4) + subject) % 2, "on", "off")
    return table.assign(choice=trial % 2, reward=0)


def population(formula, table):
    data = load(table, None, {}, None, ["model_free"])
    free = Free(("x",), 0.0, 1.0, 0.5, None)
    return Population([free], Effects(data, parse([formula])), Priors({})), data


@pytest.mark.parametrize("lacks_a_level", [False, True])
def test_terms_mean_what_they_do_in_a_regression_with_centred_numbers(lacks_a_level):
    table = people()
    table.loc[table["subject"] == 0, "drug"] = ["off", "off" if lacks_a_level else "on"] * 2
    model, data = population("x ~ group * drug + age + age:drug", table)
    weights, regression = np.array([0.3, -0.5, 0.8, 0.2, 0.4, -0.6]), model.regressions[0]
    b = dict(zip(regression.population.terms, regression.to_terms @ weights, strict=True))
    age = table["age"] - table.drop_duplicates(["subject", "drug"])["age"].mean()
    ill, on = table["group"] == "patient", table["drug"] == "on"
    expected = b["location"] + b["group[T.patient]"] * ill + b["age"] * age
    expected += on * (b["drug[T.on]"] + b["group[T.patient]:drug[T.on]"] * ill)
    expected += b["age:drug[T.on]"] * age * on
    values = model.values(model.means(weights))
    found = np.concatenate([values[n, h.condition, 0] for n, h in enumerate(data.histories)])
    np.testing.assert_allclose(special.logit(found), expected)
    assert regression.own.terms == ["location", "drug[T.on]"]
    first = b["drug[T.on]"] + b["age:drug[T.on]"] * age[0]  # even if it never had the drug
    assert model.means(weights)[0, 1] == pytest.approx(first)


@pytest.mark.parametrize("term", ["scale(`the dose`)", "center(dose)", "poly(dose, 1)", "value"])
def test_a_condition_is_seen_inside_a_function_and_under_any_name(term):
    table = people().assign(**dict.fromkeys(["dose", "the dose", "value"], lambda t: t["trial"]))
    model, _ = population(f"x ~ {term}", table)
    logits = special.logit(model.values(model.means(np.array([0.0, 1.0]))))[..., 0]
    np.testing.assert_allclose(logits, [np.array([-3, -1, 1, 3]) / math.sqrt(5)] * 8)
    assert model.regressions[0].own.terms[1] != "value"


def test_levels_start_with_the_reference_and_cover_interactions():
    table = people().assign(day=lambda t: 20240101 + 7 * (t["trial"] > 1))
    regression = population("x ~ group * C(drug, Treatment('on')) + C(day)", table)[0].regressions[
        0
    ]
    rows = {
        found[:3]: found[3] @ np.linalg.inv(regression.to_terms) for found in regression.levels()
    }
    assert [key[2] for key in rows if not key[1]] == [
        *("20240101", "20240108", "on", "off", "control", "patient")
    ]
    change = rows["drug", "group = patient", "off"] - rows["drug", "group = patient", "on"]
    expected = ["drug" in term for term in regression.population.terms]
    np.testing.assert_allclose(change, expected, atol=1e-9)


def test_a_covariates_unit_and_origin_change_nothing_but_its_own_scale():
    in_years = population("x ~ group * age", people())[0]
    in_months = population("x ~ group * age", people().eval("age = 12 * age + 24000"))[0]
    np.testing.assert_allclose(in_years.design, in_months.design, atol=1e-9)
    years, months = (each.regressions[0].to_terms for each in (in_years, in_months))
    np.testing.assert_allclose(years, months * np.c_[[1, 1, 12, 12]], atol=1e-9)


@pytest.mark.parametrize(
    ("formulas", "terms"),
    [
        ([], ["group", "group"]),
        (["x ~ age"], ["age", "group"]),
        (["x ~ Group"], ["Group", "1"]),
        (["x ~ diagnosis"], ["diagnosis", "1"]),
        (["another ~ group"], ["group", "group"]),
        ([". ~ 1"], ["1", "1"]),
        (["x + y ~ C(age > 40)"], ["C(age > 40)"] * 2),
    ],
)
def test_groups_are_apart_unless_the_formulas_say_otherwise(formulas, terms):
    table = people().assign(diagnosis=lambda t: 1 + (t["group"] == "control"))
    effects = Effects(load(table, None, {}, None, ["model_free"]), parse(formulas))
    assert effects.formulas([Free((name,), 0.0, 1.0, 0.5, None) for name in "xy"]) == terms
    assert list(map(effects.pools, terms)) == [
        t.lower() not in ("group", "diagnosis") for t in terms
    ]


def test_doubtful_covariates_and_unequal_comparisons_are_told_and_decide_nothing():
    options = BRIEF | {"effects": "first ~ age", "set": {"measures": {}}}
    table = with_cell("age", 65).assign(reward=1)
    fitted = habitus.fit(table, {"coin": Coin, "other": "model_free"}, **options)
    assert "changes within a few subjects (1)" in fitted.doubts[-2]
    assert "'other' has no free first" in fitted.doubts[-1]
    assert "predicts" not in fitted.verdict
    assert "Columns not used: drug." in fitted.read


def test_rows_can_be_left_out():
    data = load(people(), None, {}, None, ["model_free"], {"subject!": "1,3"})
    assert [each.subject for each in data.histories] == list("024567")


def test_effects_between_and_within_subjects_are_those_of_a_logistic_regression():
    table = people(400)
    on, age = table["drug"] == "on", table["age"] - AGES.mean()
    chance = special.expit(-0.5 + 1.0 * on + 0.03 * age)
    rank = table.groupby(["subject", "drug"]).cumcount() * 0.618034 % 1  # counts as expected
    table = table.assign(choice=1 * (rank >= chance)).drop(columns="group")
    options = BRIEF | {"iterations": 300, "effects": "first ~ drug + age"}
    fitted = habitus.fit(table, {"coin": Coin}, **options)
    means = fitted.population.set_index("term")["mean"]
    assert means[["location", "drug[T.on]"]].tolist() == pytest.approx([-0.5, 1.0], abs=0.04)
    assert means["age"] == pytest.approx(0.03, abs=0.003)
    np.testing.assert_allclose(fitted.regressors["first"], chance, atol=0.02)
    np.testing.assert_allclose(
        fitted.fits["first"], chance.groupby(table["subject"]).mean(), atol=0.02
    )
    checks = fitted.measures.query("measure == 'chose 0'")["mean"]
    assert checks.tolist() == pytest.approx([chance.mean()] * 2, abs=0.01)


@pytest.mark.parametrize("engine", ["compiled", "python"])
@pytest.mark.parametrize("resets", [False, True])
def test_a_learner_follows_its_conditions_through_phases_and_resets(engine, resets):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"subject": 1, "phase": np.repeat(["one", "two"], 12), "state": "choose"})
    table["block"], table["drug"] = np.arange(24) // 6, rng.choice(["a", "b", "c"], 24)
    table.loc[:2, "drug"] = ["a", "b", "c"]
    action, paid = rng.integers(2, size=(2, 24))
    table["action"], table["outcome"] = (
        np.array(["left", "right"])[action],
        np.where(paid, "juice", ""),
    )
    phases = {"one": {"steps": 12}, "two": {"steps": 12}}
    design = {"tasks": {"task": BANDIT | {"episodic": True}}, "phases": phases}
    data = load(pd.concat([table, table.assign(subject=2)]), None, {}, design, ["model_free"])
    data.reset_by("block") if resets else None
    Effects(data, parse(["alpha ~ drug"]))
    fitting = Fitting(data, Choices({}, {}, (), {}), engine, 1, Scoring())
    values = np.array([[0.2, 3.0], [0.7, 3.0], [0.4, 1.0]])
    q, expected, block = np.zeros(2), 0.0, 0
    for row, a, r in zip(table.itertuples(), action, paid, strict=True):
        q, block = q * (not resets or row.block == block), row.block
        alpha, beta = values["abc".index(row.drug)]
        expected += math.log(special.softmax(beta * q)[a])
        q[a] += alpha * (r - q[a])
    likelihood = fitting.fitter.likelihood("model_free", data.histories[0])
    for sets in ([values[::-1], values], [values, values]):  # a scorer is used again
        assert likelihood.each(data.histories, np.array([sets] * 2))[:, 1] == pytest.approx(
            expected
        )


class Hopeful(Coin):
    def setup(self, space):
        self.lessons, self.hope = 0, 0.0

    def reset(self):
        self.hope = self.first

    def decide(self, choice):
        choice.weight[:] = 1 - self.hope
        choice.weight[0] = self.hope


def test_a_starting_value_changes_only_where_a_subject_starts_afresh():
    options = BRIEF | {"effects": "first ~ drug", "set": {"measures": {}}}
    with pytest.raises(
        InputError, match=r"`reset` reads 'first', so it cannot follow drug\[T.on\]"
    ):
        habitus.fit(people(8), {"it": Hopeful}, **options)
    ours, plain = (
        habitus.fit(people(8), {"it": tree}, reset="drug", **options) for tree in (Hopeful, Coin)
    )
    pd.testing.assert_frame_equal(ours.population, plain.population)


def with_cell(column, text):
    table = people().astype({column: object})
    table.loc[5, column] = text
    return table


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (people(), {"effects": "first"}, "write PARAMETER ~ COLUMNS"),
        (people(), {"effects": "frist ~ age"}, "free parameter 'frist'; did you mean 'first'"),
        (people(), {"effects": "first ~ agee"}, "agee"),
        (people(), {"effects": "first ~ age +"}, "in 'first ~ age \\+'"),
        (people(), {"effects": "first ~ 0 + group"}, "keeps its intercept"),
        (people(), {"effects": "first ~ age + (1|subject)"}, "always have their own"),
        (people(), {"effects": "first ~ subject"}, "fewer than the subjects"),
        (people(), {"effects": "first ~ log(age - 21)"}, "not finite"),
        (people(), {"effects": "first ~ reward"}, "'reward' has only one value"),
        (people(), {"effects": "first ~ age + I(2 * age)"}, "cannot tell I.* apart from"),
        (people(), {"effects": ["first ~ age", "first ~ drug"]}, "two formulas"),
        (
            with_cell("age", "NA"),
            {"effects": "first ~ age"},
            "row 5.*'age': an effect needs a value",
        ),
        (with_cell("age", "6o"), {"effects": "first ~ age"}, "'6o' is not a number"),
        (with_cell("drug", "ON"), {"effects": "first ~ drug"}, "are 'on' and 'ON' one drug"),
        (
            people().assign(group=lambda t: t["group"].mask(t["subject"] == 1, "Control")),
            {},
            "one group",
        ),
        (people(), {"where": {"age>": 21}}, "HEADING!=VALUE"),
        (people(), {"effects": "first ~ the dose"}, "backticks"),
        (people(), {"effects": "first ~ C(drug, Treatment('no'))"}, "levels off, on"),
        (people(), {"effects": "first ~ age", "method": "map"}, "for the method 'bayes'"),
        (people(), {"priors": {"first": {}}}, "as first.location"),
        (people(), {"priors": {"location": {"distribution": "beta", "a": 1, "b": 1}}}, "normal"),
        (people(), {"held_out": "subjects=2"}, "always leaves out each subject"),
        (people(), {"iterations": 10}, "100 or more"),
        (people().query("subject == 0"), {}, "at least two subjects"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, options, words):
    with pytest.raises(InputError, match=words):
        habitus.fit(table, {"coin": Coin}, **{"method": "bayes"} | options)
