"""The hierarchical actor-critic."""

from habitus import alias
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.controllers.hierarchical import LONGEST, Hierarchical
from habitus_plugins.macro_rules.discovery import Betweenness
from habitus_plugins.options.option_actor import BOTVINICK_2009, OptionActor
from habitus_plugins.valuers.actor import Actor


class Botvinick2009(Hierarchical):
    """An actor-critic that chooses among actions and options, each an actor-critic of its own.

    The paper supplies the subgoals, which `macro_rule: given_subgoals` does here. Finding them by
    `betweenness` is chosen, so that it has options in any task. The values are recalled and not
    verified. They are scaled to a reward of 1: the paper's is 100, with T = 10 and rho = 100.
    """

    is_preset = True
    source = BOTVINICK_2009

    planner = None  # type: ignore[assignment]
    habit = Actor(rate=0.1, critic_rate=0.2, discount=0.9)
    choice = Softmax(beta=10.0)
    macro_rule = Betweenness()
    policy = OptionActor()
    longest_macro = LONGEST

    alpha_a: float = alias("habit.rate", "policy.rate", low=0.01, high=0.5, about="Actors' rate.")
    alpha_c: float = alias(
        "habit.critic_rate", "policy.critic_rate", low=0.01, high=0.5, about="Critics' rate."
    )
    gamma: float = alias(
        "habit.discount", "policy.discount", low=0.8, high=0.99, about="The discount."
    )
    beta: float = alias("choice.beta", "policy.beta", low=2.0, high=100.0, about="1 / T.")
    rho: float = alias("policy.pseudo_reward", low=0.1, high=2.0, about="The pseudo-reward.")
