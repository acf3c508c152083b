"""The model of habits without values."""

from habitus import alias
from habitus_plugins.arbiters.contingency_habit import ContingencyHabit
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.sources import MILLER_2019
from habitus_plugins.valuers.habit_strength import HabitStrength
from habitus_plugins.valuers.tree_search import TreeSearch


class Miller2019(Flat):
    """Habits that repeat past actions, and take control as they grow and as contingency falls.

    The values are those for the paper's two-action tasks, known from a replication's code.
    The depth and the discount are chosen, for trials of more than one step. One departure: until an
    action has been tried, the planner values it at the discount times the best one, not at 0.
    """

    is_preset = True
    source = MILLER_2019

    planner = TreeSearch(rate=0.01, depth=3, discount=0.9, by_trial=True)
    habit = HabitStrength()
    arbiter = ContingencyHabit()
    choice = Softmax(beta=1.0)

    alpha_h: float = alias("habit.rate", low=0.0, high=1.0, about="The habits' learning rate.")
    alpha_r: float = alias(
        "planner.rate", "arbiter.rate", low=0.0, high=1.0, about="The outcomes' learning rate."
    )
    theta_h: float = alias("arbiter.habit_scale", low=0.0, high=20.0, about="Scales habits.")
    theta_g: float = alias("arbiter.planner_scale", low=0.0, high=20.0, about="Scales values.")
    w_h: float = alias("arbiter.habit_gain", low=0.0, high=20.0, about="Weighs habitisation.")
    w_g: float = alias("arbiter.contingency_gain", low=0.0, high=20.0, about="Weighs contingency.")
    w_0: float = alias("arbiter.bias", low=-10.0, high=10.0, about="The bias toward planning.")
