"""The hybrid of model-based and model-free control."""

from habitus import alias
from habitus_plugins.arbiters.fixed_mix import FixedMix
from habitus_plugins.choice_rules.perseveration import Perseveration
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.sources import DAW_2011
from habitus_plugins.valuers.sarsa import Sarsa
from habitus_plugins.valuers.trial_planner import TrialPlanner

SHARE = {"distribution": "beta", "a": 1.1, "b": 1.1}
SLOPE = {"distribution": "gamma", "shape": 1.2, "scale": 5.0}
BONUS = {"distribution": "normal", "mean": 0.0, "sd": 1.0}


class Hybrid(Flat):
    """A fixed blend of a two-step planner and SARSA(lambda), with first-stage perseveration.

    The defaults are the published medians (Table 1), and the priors are published. Where each
    stage's rate and beta act is recalled. The fits' bounds are chosen, as is telling the planner
    the transitions, which the paper's planner infers from counts.
    """

    is_preset = True
    source = DAW_2011

    planner = TrialPlanner(rate=0.42)
    habit = Sarsa(rate={"stages": [0.54, 0.42]}, discount=1.0, trace_decay=0.57, by_trial=True)
    arbiter = FixedMix(weight=0.39)
    choice = Perseveration(rule=Softmax(beta={"stages": [5.19, 3.69]}), bonus={"stages": [0.11, 0]})

    alpha1: float = alias(
        "habit.rate@1", low=0.0, high=1.0, prior=SHARE, about="The first stage's learning rate."
    )
    alpha2: float = alias(
        "habit.rate@2", "planner.rate", low=0.0, high=1.0, prior=SHARE, about="The second stage's."
    )
    lam: float = alias(
        "habit.trace_decay", low=0.0, high=1.0, prior=SHARE, about="The trace's decay (lambda)."
    )
    beta1: float = alias(
        "choice.rule.beta@1", low=0.0, high=20.0, prior=SLOPE, about="First inverse temperature."
    )
    beta2: float = alias(
        "choice.rule.beta@2", low=0.0, high=20.0, prior=SLOPE, about="Second inverse temperature."
    )
    p: float = alias("choice.bonus@1", low=-5.0, high=5.0, prior=BONUS, about="Perseveration.")
    w: float = alias("arbiter.weight", low=0.0, high=1.0, prior=SHARE, about="The planner's share.")
