"""The model of habits as a trade of accuracy for speed."""

from habitus import alias
from habitus_plugins.arbiters.speed_accuracy import SpeedAccuracy
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.sources import KERAMATI_2011
from habitus_plugins.valuers.kalman_q import KalmanQ
from habitus_plugins.valuers.tree_search import TreeSearch


class Keramati2011(Flat):
    """Plan only those actions whose cached values are uncertain enough to be worth the time.

    The defaults are calibrated to the paper's figures: tau is fitted to the plotted cost, and the
    two noises are those of the authors' simulator. The scenario `keramati_lever` has the printed
    noises too. Gamma, beta, sigma, rho and the depth are published. Known transitions and the
    latency before planning are chosen.
    """

    is_preset = True
    source = KERAMATI_2011

    planner = TreeSearch(depth=3, rate=0.1, discount=0.95, knows_transitions=True)
    habit = KalmanQ(discount=0.95, observation_noise=0.08, process_noise=5e-6)
    arbiter = SpeedAccuracy(average_rate=0.02, search_time=0.04)
    choice = Softmax(beta=1.0)

    gamma: float = alias(
        "planner.discount", "habit.discount", low=0.0, high=1.0, about="The discount."
    )
    beta: float = alias("choice.beta", low=0.0, high=20.0, about="The inverse temperature.")
    sigma: float = alias("arbiter.average_rate", low=0.0, high=1.0, about="Of the reward rate.")
    rho: float = alias("planner.rate", low=0.0, high=1.0, about="Of the model's rewards.")
    tau: float = alias("arbiter.search_time", low=0.0, high=2.0, about="Charged for a search.")
