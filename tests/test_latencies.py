"""The Wald race and other latencies. Expected values are from separate integration, and SciPy."""

import numpy as np
import pytest
from scipy import integrate, stats

import habitus
from habitus.contract import trees
from habitus.contract.stream import Stream
from habitus.engine.loops import Mode
from habitus.fitting.dataset import load
from habitus.fitting.likelihood import Likelihood, Scoring
from habitus.fitting.model import usual
from habitus.planning.resolve import plan_of
from habitus_plugins import WaldMacro, WaldRace
from helpers import Coin, both_ways, edge, in_python, scenario

# Values; the density of the first action at 0.6 s; its chance; the mean latency.
KNOWN = [
    ((0.5, 0.5), 1.173470, 0.5, 0.68479),
    ((0.8, 0.2), 2.341723, 0.936591, 0.60028),
    ((1, 0.5, 0, 0), 1.535955, 0.745717, 0.51498),
]


def scored(plugin, values, seconds):
    """Return the choice that a rule, or an executor of the first action, leaves in a fit."""
    space = habitus.Space(1, len(values), 0, 0, 1, 1)
    choice = habitus.Choice(space)
    choice.available[:], choice.is_scored, choice.recorded = True, True, seconds
    plugin.setup(space)
    plugin.random, choice.latency = Stream(), 0.11
    if isinstance(plugin, WaldMacro):
        plugin.execute(choice, 0)
    else:
        plugin.weigh(np.array(values, float), choice)
    return choice


def joint(*given):
    choice = scored(*given)
    return choice.weight * choice.density


class Fixed(habitus.Valuer):
    worth: list[float] = habitus.parameter([])

    def setup(self, space):
        self.q = np.array(self.worth, float)

    def value(self, state, action):
        return self.q[action]

    def learn(self, step):
        pass


def keys(count):
    return {"transitions": [edge("s", f"k{n}", "s", ends_trial=True) for n in range(count)]}


def racer(values, **rule):
    habit, choice = Fixed(worth=list(values)), {"use": "wald_race"} | rule
    return {"use": "flat", "habit": habit, "choice": choice, "latency": 0.11}


@pytest.mark.parametrize(("values", "density", "chance", "mean"), KNOWN)
def test_the_races_known_answers(values, density, chance, mean):
    choice = scored(WaldRace(contaminant=0), values, 0.6)
    assert choice.weight[0] * choice.density[0] == pytest.approx(density, abs=1e-6)
    assert choice.weight[0] == pytest.approx(chance, abs=1e-6)
    assert choice.mean_latency() == pytest.approx(mean, abs=1e-5)
    measures = {"first": {"use": "choice_rate", "action": "k0"}, "seconds": "latency"}
    given = scenario(racer(values, contaminant=0), keys(len(values)), 1000, measures=measures)
    drawn = habitus.run(given, subjects=100).measures
    assert list(abs(drawn["mean"] - [chance, mean]) < 4 * drawn["sem"]) == [True, True]


@pytest.mark.parametrize("plugin", [WaldRace(), WaldRace(urgency=90, threshold=9), WaldMacro()])
def test_densities_integrate_to_the_weights(plugin):
    values, cuts = (0.9, 0.1, 0.4), [0, 0.11, 0.25, 3, 30]
    area = sum(
        integrate.quad_vec(lambda t: joint(plugin, values, t), a, b, epsrel=1e-7)[0]
        for a, b in zip(cuts, cuts[1:], strict=False)  # noqa: RUF007
    )
    assert area == pytest.approx(scored(plugin, values, 1.0).weight, abs=1e-6)
    assert area.sum() == pytest.approx(1, abs=1e-6)


def test_a_quick_response_speaks_for_a_macro():
    macro, race = (joint(each, (0.8, 0.2), 0.4)[0] for each in (WaldMacro(), WaldRace()))
    assert macro / (macro + race) == pytest.approx(0.77864, abs=1e-5)


@pytest.mark.parametrize("beside", [None, 1])
def test_the_race_runs_in_and_out_of_macros(beside):
    tree = {
        "use": "hierarchical",
        "planner": None,
        "choice": {"use": "wald_race", "contaminant": 0},
        "executor": {"use": "wald_macro", "contaminant": 0},
        "macro_rule": {"use": "repetition", "repeats": 2},
        "latency": 0.11,
        "beside": beside,
    }
    chain = {"transitions": [edge("A", "x", "B"), edge("B", "y", "A", ends_trial=True)]}
    events = both_ways(scenario(tree, chain, 600, record=["in_macro"])).events
    inside = events.query("in_macro == 1")["latency"] - 0.11
    assert len(inside) > 300
    assert stats.kstest(inside, stats.invgauss(1 / (8 * 2.1), scale=2.1**2).cdf).pvalue > 0.001


def test_a_macro_saves_the_time_of_the_race():
    class Curious(habitus.MacroRule):
        def setup(self, space):
            self.saving = 0.0

        def should_join(self, pair, planner):
            self.saving = pair.saving
            return False

    tree = {"use": "hierarchical", "planner": None, "macro_rule": Curious, "latency": 0.11}
    tree |= {"choice": {"use": "wald_race", "contaminant": 0}}
    tree |= {"executor": {"use": "wald_macro", "contaminant": 0}}
    events = in_python(scenario(tree, keys(1), 900, record=["macro_rule.saving"])).events
    late = events.query("step > 100")["macro_rule.saving"]
    assert late.mean() == pytest.approx(2.1 / 2.5 - 2.1 / 8, abs=0.03)


class Tilted(habitus.ChoiceRule):
    rule: habitus.ChoiceRule = habitus.part(WaldRace())

    def weigh(self, values, choice):
        self.rule.weigh(values, choice)
        choice.weight[0] *= 2


def test_no_part_can_weigh_a_race_afterwards():
    with pytest.raises(habitus.RunError, match="changed the weights after a race"):
        in_python(scenario({"use": "flat", "choice": Tilted}))
    race = {"use": "perseveration", "rule": "wald_race"}
    for tree in (
        {"use": "flat", "choice": {"use": "lapses", "rule": race}},
        {"use": "flat", "choice": race | {"outside": True}},
        {"use": "approach_bias", "instrumental": {"choice": race}},
    ):
        with pytest.raises(habitus.InputError, match="which a race lacks"):
            in_python(scenario(tree))


def test_a_fit_follows_the_time_that_races_took():
    given = scenario(racer((0.7, 0.3)), keys(2), subjects=1, record=["choice.seconds"])
    events, names = (
        in_python(given).events,
        [f.name for f in usual(trees.build(racer(()), habitus.Plugin))],
    )
    fit = habitus.fit(
        events, scenario=given, fix=dict.fromkeys(names), latencies=False, engine="python"
    )
    assert list(fit.regressors["choice.seconds"]) == pytest.approx(list(events["choice.seconds"]))


def test_a_preset_with_a_race_has_its_parameters_fitted():
    tree = trees.build({"use": "hybrid", "choice": "wald_race"}, habitus.Controller)
    own = [f"choice.{n}" for n in ("urgency", "advantage", "magnitude", "threshold", "contaminant")]
    assert [each.name for each in usual(tree)] == ["alpha1", "alpha2", "lam", "w", *own]


class Noisy(Coin):
    spread: float = habitus.parameter(0.25, low=0.05, high=1.0)

    def decide(self, choice):
        super().decide(choice)
        choice.extra_latency[1] = 0.2
        habitus.lognormal_latency(choice, self.spread, self.random)


def test_a_lognormal_latency_is_drawn_and_scored():
    given = scenario(Noisy(latency=0.5), steps=1500, subjects=1)
    events = in_python(given).events
    law = stats.lognorm(0.25, scale=np.where(events["action"] == "left", 0.5, 0.7))
    assert stats.kstest(law.cdf(events["latency"]), "uniform").pvalue > 0.001
    fixed = dict.fromkeys(("first", "latency", "spread"))
    fit = habitus.fit(events, scenario=given, fix=fixed, latencies=True, engine="python")
    by_hand = (np.log(0.5) + law.logpdf(events["latency"])).sum()
    assert fit.fits["log_likelihood"].item() == pytest.approx(by_hand)
    assert set(fit.regressors["probability"]) == {0.5}
    assert list(fit.regressors["latency_density"]) == pytest.approx(law.pdf(events["latency"]))
    with pytest.raises(habitus.InputError, match="'c' states no distribution"):
        habitus.fit(events, {"c": Coin()}, scenario=given, latencies=True, engine="python")


def test_a_races_search_scores_what_its_trace_does():
    given = scenario(racer((0.7, 0.3)), keys(2), 20, subjects=1)
    data = load(in_python(given).events, None, {}, given)
    (history,), plan = data.histories, plan_of(data.scenario)
    likelihood = Likelihood(plan, "it", [], [history], Mode("python"), Scoring(has_latencies=True))
    traced = np.log(likelihood.traces(history, np.zeros(0))[0, :, 1]).sum()
    assert likelihood(history, np.zeros((1, 0))).item() == pytest.approx(traced, abs=1e-6)


def test_a_races_threshold_and_start_are_recovered_from_latencies():
    given = scenario(racer((0.7, 0.3), threshold=1.5), keys(2), 1500, subjects=1)
    events = in_python(given).events
    others = ("urgency", "advantage", "magnitude", "contaminant")
    fixed = dict.fromkeys(f"choice.{name}" for name in others)
    fit = habitus.fit(events, scenario=given, fix=fixed, latencies=True, starts=1)
    assert fit.fits["choice.threshold"].item() == pytest.approx(1.5, abs=0.1)
    assert fit.fits["latency"].item() == pytest.approx(0.11, abs=0.02)


def test_bic_counts_a_forced_step_whose_latency_is_scored():
    task = {"transitions": [edge("A", "x", "B"), edge("A", "y", "B"), edge("B", "x", "A")]}
    given = scenario(Noisy(latency=0.5), task, 40, subjects=1)
    fixed, events = {"first": None}, in_python(given).events
    fits = habitus.fit(events, scenario=given, fix=fixed, latencies=True, starts=1, engine="python")
    assert (fits.fits["bic"] + 2 * fits.fits["log_likelihood"]).item() == pytest.approx(np.log(40))
