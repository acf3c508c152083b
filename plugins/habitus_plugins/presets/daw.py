"""The model of arbitration by uncertainty."""

from habitus import alias
from habitus_plugins.arbiters.uncertainty import Uncertainty
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.sources import DAW_2005
from habitus_plugins.valuers.bayesian_cache import BayesianCache
from habitus_plugins.valuers.bayesian_tree import BayesianTree


class Daw2005(Flat):
    """A Bayesian tree and a Bayesian cache, of which the more certain values each action.

    The parameters are published, except the tree's `tolerance`, which is chosen. The equations
    for the moments are derived from the paper's description. That control is kept through a
    devaluation is an inference: the paper does not say so, but without it the tree takes an
    overtrained press back, and its figures do not come out. See the scenario `daw_levers`.
    """

    is_preset = True
    source = DAW_2005

    planner = BayesianTree()
    habit = BayesianCache()
    arbiter = Uncertainty(keeps_control=True)
    choice = Softmax(beta=5.0)

    beta: float = alias("choice.beta", low=0.0, high=20.0, about="The inverse temperature.")
    nu: float = alias(
        "planner.step_noise", "habit.step_noise", low=0.0, high=0.05, about="The noise of search."
    )
    retention: float = alias(
        "planner.retention", "habit.retention", low=0.5, high=1.0, about="For each time step."
    )
