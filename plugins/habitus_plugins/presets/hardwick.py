"""The model of habits that are ready sooner than goals."""

from habitus import alias
from habitus_plugins.arbiters.preparation_times import PreparationTimes
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.valuers.habit_strength import HabitStrength
from habitus_plugins.valuers.trial_planner import TrialPlanner


class Hardwick2019(Flat):
    """A habit shows when a response is forced after it is ready, but before the planner is.

    The mixture follows the authors' code, which has no learning. The two learners are chosen, and
    the values were tuned to the paper's data; none is published. The planner's depth and discount
    matter only in trials of more than one step.
    """

    is_preset = True
    source = PreparationTimes.source

    planner = TrialPlanner(rate=0.5, discount=0.9)
    habit = HabitStrength(rate=0.002)
    arbiter = PreparationTimes()

    mu_h: float = alias("arbiter.habit_time", low=0.0, high=0.75, about="The habit's mean time.")
    sigma_h: float = alias("arbiter.habit_sd", low=0.01, high=0.5, about="The SD of that time.")
    mu_g: float = alias("arbiter.planner_time", low=0.0, high=0.75, about="The planner's time.")
    sigma_g: float = alias("arbiter.planner_sd", low=0.01, high=0.5, about="The SD of that time.")
    rho: float = alias("arbiter.lapse", low=0.0, high=1.0, about="The planner's chance of a lapse.")
    beta_h: float = alias("arbiter.habit_beta", low=0.0, high=20.0, about="Scales habits.")
    beta_g: float = alias("arbiter.planner_beta", low=0.0, high=20.0, about="Scales values.")
    alpha_h: float = alias("habit.rate", low=0.0, high=1.0, about="The habit's learning rate.")
    alpha_g: float = alias("planner.rate", low=0.0, high=1.0, about="The planner's learning rate.")
