"""The hierarchical and flat models that Dezfouli & Balleine (2013) fitted to a two-stage task."""

from typing import Any

from habitus import alias
from habitus_plugins.arbiters.fixed_mix import FixedMix
from habitus_plugins.choice_rules.perseveration import Perseveration
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.controllers.key_sequences import KeySequences
from habitus_plugins.presets.hybrid import BONUS, SHARE, SLOPE
from habitus_plugins.sources import DEZFOULI_2013
from habitus_plugins.valuers.q_learning import QLearning
from habitus_plugins.valuers.trial_planner import TrialPlanner

FRACTION: dict[str, Any] = {"low": 0.0, "high": 1.0, "prior": SHARE}
BETA: dict[str, Any] = {"low": 0.0, "high": 20.0, "prior": SLOPE}
REPEAT: dict[str, Any] = {"low": -5.0, "high": 5.0, "prior": BONUS}


class Dezfouli2013(KeySequences):
    """A planner among single keys and sequences of two, for tasks with two steps to a trial.

    The defaults are the published medians, and the priors are published. The starting values, the
    latencies' scale and cap, and the fits' bounds are chosen.
    """

    is_preset = True
    source = DEZFOULI_2013

    planner = TrialPlanner(rate=0.89, starting_value=0.5)
    sharpness = 5.8
    weight = 0.46
    rate = 0.29
    action_bonus = 1.66
    sequence_bonus = 0.3

    beta: float = alias("sharpness", **BETA, about="The inverse temperature.")
    eta1: float = alias("planner.rate", **FRACTION, about="The learning rate of single keys.")
    eta2: float = alias("rate", **FRACTION, about="The learning rate of sequences.")
    k1: float = alias("action_bonus", **REPEAT, about="Perseveration of the first key.")
    k2: float = alias("sequence_bonus", **REPEAT, about="Perseveration of a sequence.")
    w: float = alias("weight", **FRACTION, about="The weight of single keys' values.")


class Dezfouli2013Flat(Flat):
    """A fixed blend of a two-step planner and Q(lambda), with one beta and one learning rate.

    The defaults are the published medians, and the priors are published. The starting values and
    the fits' bounds are chosen.
    """

    is_preset = True
    source = DEZFOULI_2013

    planner = TrialPlanner(rate=0.84, starting_value=0.5)
    habit = QLearning(rate=0.84, discount=1.0, trace_decay=0.93, starting_value=0.5, by_trial=True)
    arbiter = FixedMix(weight=0.59)
    choice = Perseveration(rule=Softmax(beta=2.33), bonus={"stages": [0.94, 0]}, outside=True)

    beta: float = alias("choice.rule.beta", **BETA, about="The inverse temperature.")
    eta: float = alias("planner.rate", "habit.rate", **FRACTION, about="The learning rate.")
    k: float = alias("choice.bonus@1", **REPEAT, about="Perseveration of the first key.")
    w: float = alias("arbiter.weight", **FRACTION, about="The planner's share.")
    lam: float = alias("habit.trace_decay", **FRACTION, about="The trace's decay (lambda).")
