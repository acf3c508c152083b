"""Two accounts of chunks: a compressed policy, and sequences under either kind of control."""

from habitus import alias
from habitus_plugins.controllers.blended_sequences import BlendedSequences
from habitus_plugins.controllers.policy_compression import PolicyCompression
from habitus_plugins.valuers.trial_planner import TrialPlanner


class Lai2025(PolicyCompression):
    """Policy compression, with a default policy that depends on the previous state.

    The values are second-hand: the medians of the authors' saved fits, and their code's constants
    and bounds. `conditional: false` gives the flat model.
    """

    is_preset = True
    source = PolicyCompression.source

    capacity = 0.29
    starting_beta = 3.74
    actor_rate = 0.033
    cost_time = 0.196
    entropy_time = 0.264

    c: float = alias("capacity", low=0.01, high=3.0, about="The capacity, in nats.")
    beta0: float = alias("starting_beta", low=1.0, high=10.0, about="The starting beta.")
    alpha_theta: float = alias("actor_rate", low=0.01, high=0.99, about="The actor's rate.")
    alpha_v: float = alias("critic_rate", low=0.01, high=0.99, about="The critic's rate.")
    alpha_beta: float = alias("beta_rate", low=0.01, high=0.99, about="The rate of beta.")
    b1: float = alias("cost_time", low=0.001, high=0.6, about="Seconds for each nat of cost.")
    b2: float = alias("entropy_time", low=0.001, high=0.6, about="Seconds for each bit of entropy.")


class Morris2019(BlendedSequences):
    """Keys and pairs of keys under model-based and model-free control, for two-step trials.

    The values are second-hand: the medians of the authors' saved fits, and their code's bounds.
    They suit rewards from 0 to 1. The latencies' scale is chosen. They fit `drawn: false`.
    """

    is_preset = True
    source = BlendedSequences.source

    planner = TrialPlanner(rate=0.82)
    rate = 0.82
    first_beta = 8.8
    second_beta = 3.93
    bonus = 0.75
    trace_decay = 0.88
    weight = 0.41
    pair_weight = 0.58

    alpha: float = alias("rate", "planner.rate", low=0.0, high=1.0, about="The learning rate.")
    beta1: float = alias("first_beta", low=0.0, high=10.0, about="First inverse temperature.")
    beta2: float = alias("second_beta", low=0.0, high=10.0, about="Second inverse temperature.")
    k: float = alias("bonus", low=-5.0, high=5.0, about="Perseveration.")
    lam: float = alias("trace_decay", low=0.0, high=1.0, about="The trace's decay (lambda).")
    w: float = alias("weight", low=0.0, high=1.0, about="The planner's share, for single keys.")
    ws: float = alias("pair_weight", low=0.0, high=1.0, about="Its share for pairs.")
