"""A flat model and a sequence model of self-paced choice."""

from typing import Any

from habitus import alias
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.valuers.generalised_q import GeneralisedQ
from habitus_plugins.valuers.stay_patterns import StayPatterns


def _rate(path: str, of: str) -> Any:
    return alias(f"habit.{path}", low=0.001, high=0.999, about=f"The learning rate of {of}.")


def _weight(name: str, of: str, most: float = 30.0) -> Any:
    return alias(f"habit.{name}", low=-most, high=most, about=f"The weight of {of}.")


class GQL(Flat):
    """Generalised Q-learning. Give each block `reset: true`.

    The equations follow the authors' code. The values are a separate pooled fit, not published.
    """

    is_preset = True
    source = GeneralisedQ.source
    habit = GeneralisedQ()
    choice = Softmax(beta=1.0)

    phi1: float = _rate("phi1", "Q_1")
    phi2: float = _rate("phi2", "Q_2")
    psi1: float = _rate("h1.rate", "H_1")
    psi2: float = _rate("h2.rate", "H_2")
    b1: float = _weight("b1", "Q_1")
    b2: float = _weight("b2", "Q_2")
    k1: float = _weight("k1", "H_1")
    k2: float = _weight("k2", "H_2")
    c11: float = _weight("c11", "H_1 Q_1")
    c12: float = _weight("c12", "H_1 Q_2")
    c21: float = _weight("c21", "H_2 Q_1")
    c22: float = _weight("c22", "H_2 Q_2")


class RunPatterns(Flat):
    """A small model of sequences of stays and switches. Give each block `reset: true`.

    The terms and rates are chosen, and the weights are a pooled fit. None of it is published.
    """

    is_preset = True
    source = StayPatterns.source
    habit = StayPatterns()
    choice = Softmax(beta=1.0)

    w_stay: float = _weight("w_stay", "staying itself", 10.0)
    w_reward: float = _weight("w_reward", "the last reward", 10.0)
    w_table: float = _weight("w_table", "what has followed the present pattern", 10.0)
    w_trace: float = _weight("w_trace", "the choice trace", 10.0)
    w_value: float = _weight("w_value", "the action's value", 10.0)
    w_run: float = _weight("w_run", "a run just as long as the previous one", 10.0)
    w_tendency: float = _weight("w_tendency", "recent staying", 10.0)
