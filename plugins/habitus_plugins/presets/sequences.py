"""The model of habits as action sequences."""

from habitus import alias
from habitus_plugins.controllers.hierarchical import Hierarchical
from habitus_plugins.sources import DEZFOULI_2012


class Dezfouli2012(Hierarchical):
    """A planner that chunks actions when that saves more than it loses, as published."""

    is_preset = True
    source = DEZFOULI_2012

    alpha: float = alias("planner.rate", low=0.0, high=1.0, about="The learning rate.")
    sigma: float = alias("planner.average_rate", low=0.0, high=1.0, about="Of the reward rate.")
    eta: float = alias("macro_rule.rate", low=0.0, high=1.0, about="Of the cost.")
    beta: float = alias("choice.beta", low=0.0, high=20.0, about="The inverse temperature.")
