"""The dual-system model of free-operant behaviour."""

from habitus import alias
from habitus_plugins.arbiters.summation import Summation
from habitus_plugins.choice_rules.response_strength import ResponseStrength
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.valuers.rate_correlation import RateCorrelation
from habitus_plugins.valuers.residual_habit import ResidualHabit


class Perez2020(Flat):
    """Respond at a rate set by the response's correlation with reward, plus a habit.

    The equations and values are second-hand, from an implementation of the 2019 preprint, whose
    author repaired the habit's equation. The published version may differ. Waiting for a full
    memory is chosen, and skipping an empty one is recalled.
    """

    is_preset = True
    source = RateCorrelation.source

    planner = RateCorrelation()
    habit = ResidualHabit()
    arbiter = Summation()
    choice = ResponseStrength()
    latency = 0.0

    theta: float = alias("planner.recency", low=0.0, high=1.0, about="Weighs the latest r.")
    alpha_plus: float = alias("habit.gain_rate", low=0.001, high=0.2, about="Strengthens habits.")
    alpha_minus: float = alias("habit.loss_rate", low=1e-6, high=0.01, about="Weakens them.")
    tau: float = alias("choice.slope", low=2.0, high=30.0, about="The slope of the rate.")
    c: float = alias("choice.midpoint", low=0.2, high=1.0, about="The strength for half the rate.")
    sample_length: float = alias(
        "planner.sample_length", "habit.sample_length", low=5.0, high=60.0, about="Seconds (L)."
    )
    top_rate: float = alias("choice.top_rate", low=0.5, high=8.0, about="Responses a second (R).")
