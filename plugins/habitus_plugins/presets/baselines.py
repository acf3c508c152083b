"""Textbook learners, each with one valuer."""

from habitus import alias
from habitus_plugins.choice_rules.epsilon_greedy import EpsilonGreedy
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.sources import DEZFOULI_2012
from habitus_plugins.valuers.actor import Actor
from habitus_plugins.valuers.dyna_q import DynaQ
from habitus_plugins.valuers.q_learning import QLearning
from habitus_plugins.valuers.successor_representation import SuccessorRepresentation
from habitus_plugins.valuers.tree_search import TreeSearch


class ModelBased(Flat):
    """A planner alone. Its values are those of `dezfouli2012`, which adds macros to it."""

    is_preset = is_baseline = True
    source = DEZFOULI_2012
    planner = TreeSearch()

    alpha: float = alias("planner.rate", low=0.0, high=1.0, about="The learning rate.")
    beta: float = alias("choice.beta", low=0.0, high=20.0, about="The inverse temperature.")


class ModelFree(Flat):
    """Q-learning alone. The defaults are customary values, recalled and not published."""

    is_preset = True
    source = QLearning.source
    habit = QLearning(rate=0.1, discount=0.95)
    choice = Softmax(beta=5.0)

    alpha: float = alias("habit.rate", low=0.0, high=1.0, about="The learning rate.")
    beta: float = alias("choice.beta", low=0.0, high=20.0, about="The inverse temperature.")


class ActorCritic(Flat):
    """An actor and its critic. The defaults are customary values, recalled and not published."""

    is_preset = True
    source = Actor.source
    habit = Actor()
    choice = Softmax(beta=5.0)

    # Beta only scales the preferences, as the actor's rate does, so a fit cannot have both.
    alpha_actor: float = alias("habit.rate", low=0.0, high=1.0, about="The actor's rate.")
    alpha_critic: float = alias("habit.critic_rate", low=0.0, high=1.0, about="The critic's rate.")


class Dyna(Flat):
    """Q-learning with replay. The defaults are customary values, recalled and not published."""

    is_preset = True
    source = DynaQ.source
    habit = DynaQ(rate=0.1, discount=0.95, replays=5)
    choice = EpsilonGreedy(epsilon=0.1)

    alpha: float = alias("habit.rate", low=0.0, high=1.0, about="The learning rate.")
    epsilon: float = alias("choice.epsilon", low=0.0, high=1.0, about="The chance of exploring.")


class Successor(Flat):
    """The successor representation. The defaults are customary, recalled and not published."""

    is_preset = True
    source = SuccessorRepresentation.source
    habit = SuccessorRepresentation()
    choice = Softmax(beta=5.0)

    alpha_m: float = alias("habit.rate", low=0.0, high=1.0, about="The learning rate of M.")
    alpha_u: float = alias("habit.reward_learning", low=0.0, high=1.0, about="That of rewards.")
    beta: float = alias("choice.beta", low=0.0, high=20.0, about="The inverse temperature.")
