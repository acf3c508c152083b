"""An actor and a critic that pay for departing from a default policy."""

import math

import numpy as np

from habitus import (
    Choice,
    Controller,
    InputError,
    Phase,
    Space,
    Step,
    highest,
    lognormal_latency,
    named,
    parameter,
)

LEAST = 1e-100  # of a default's chance, which would otherwise round to 0 in a long run


class PolicyCompression(Controller):
    """Choose by pi = softmax(beta theta + ln q), at a cost c = ln(pi / q) in reward and in time.

    The default q drifts toward pi. If it is `conditional` on the previous state, an action that
    can be foreseen becomes cheap and quick, though nothing runs open-loop. It learns from each
    step's own reward, and does not look ahead. Where some actions are not available, q is taken
    over the others. Signals: `preference[state, action]` (theta), `critic[state]` (V),
    `sharpness` (beta), `complexity` (e), `entropy` (H), `prediction_error` (delta).
    """

    source = "Lai, Huang & Gershman (2025), Cognition 264:106201"

    conditional: bool = parameter(True, sizes=True, about="Keep a q for each previous state.")
    capacity: float = parameter(0.5, low=0.0, about="The mean cost that beta aims at (C).")
    starting_beta: float = parameter(4.0, low=0.0, about="The first inverse temperature.")
    highest_beta: float = parameter(10.0, low=0.0, about="The most that beta can become.")
    actor_rate: float = parameter(0.03, low=0.0, high=1.0, about="The learning rate of theta.")
    critic_rate: float = parameter(0.01, low=0.0, high=1.0, about="That of V.")
    beta_rate: float = parameter(0.01, low=0.0, high=1.0, about="That of beta.")
    default_rate: float = parameter(0.01, low=0.0, high=1.0, about="That of q.")
    cost_rate: float = parameter(0.01, low=0.0, high=1.0, about="That of the mean cost e.")
    latency: float = parameter(
        0.25, low=0.001, typical=(0.01, 2.0), role="latency", about="Seconds for any response (t0)."
    )
    cost_time: float = parameter(0.2, low=0.0, about="Seconds for each nat of |c| (b1).")
    entropy_time: float = parameter(0.25, low=0.0, about="Seconds for each bit of H (b2).")
    spread: float = parameter(
        0.25,
        low=0.001,
        typical=(0.01, 2.0),
        role="latency",
        about="The SD of the log latency (sigma).",
    )
    seeded_after: int = named("state", optional=True, about="Where a chunk begins, for `seeding`.")
    seeded_action: int = named("action", optional=True, about="The chunk's second key.")
    seeding: float = parameter(
        1.0, low=0.001, about="Multiplies that key's first q after that state, and divides it else."
    )

    def validate(self) -> None:
        """Require a whole chunk to seed, and a default that can hold it."""
        is_seeded = bool(self.seeded_after and self.seeded_action and self.conditional)
        if (self.seeded_after or self.seeded_action or self.seeding != 1) and not is_seeded:
            raise InputError("seeding needs `seeded_after`, `seeded_action` and `conditional`")

    def setup(self, space: Space) -> None:
        """Start theta, V and e at 0. `previous` is the previous state, or -1."""
        self.preference = np.zeros((space.states, space.actions))
        self.critic = np.zeros(space.states)
        self.default = np.zeros((space.states if self.conditional else 1, space.actions))
        self.policy, self.cost = np.zeros(space.actions), np.zeros(space.actions)
        self.available, self.previous = np.zeros(space.actions, bool), -1
        self.sharpness = self.complexity = self.entropy = self.prediction_error = 0.0

    def reset(self) -> None:
        """Start beta."""
        self.sharpness = self.starting_beta

    def enter_phase(self, phase: Phase) -> None:
        """Forget the previous state. In a new subject, start q uniform but for any seeding."""
        self.previous = -1
        if phase.is_first:
            self.default[:] = 1.0
            if self.seeded_after >= 0 and self.seeded_action >= 0:
                self.default[:, self.seeded_action] = 1 / self.seeding
                self.default[self.seeded_after, self.seeded_action] = self.seeding
            self.default /= self.default.sum(axis=1, keepdims=True)

    @property
    def row(self) -> int:
        """The row of q in use. With no previous state, it is the first."""
        return max(self.previous, 0) if self.conditional else 0

    def decide(self, choice: Choice) -> None:
        """Respond by pi, in (t0 + b1 |c| + b2 H) exp(sigma z) seconds."""
        self.available[:] = choice.available
        self.find_policy(choice.state)
        self.entropy = -sum(p * math.log2(p) for p in self.policy if p > 0)
        choice.weight[:] = self.policy
        choice.latency = self.latency + self.entropy_time * self.entropy
        for action in range(choice.actions):
            choice.extra_latency[action] = self.cost_time * abs(self.cost[action])
        lognormal_latency(choice, self.spread, self.random)

    def offered_share(self) -> float:
        """Return q's sum over the available actions. It is 1 in the paper's tasks."""
        row = self.default[self.row]
        return float(sum(q * on for q, on in zip(row, self.available, strict=True)))

    def find_policy(self, state: int) -> None:
        """Compute pi, and each action's c = beta theta - ln sum q exp(beta theta)."""
        theta, q = self.preference[state], self.default[self.row]
        best = highest(theta, self.available)
        for action in range(len(q)):
            is_offered = self.available[action]
            self.cost[action] = self.sharpness * (theta[action] - best) if is_offered else 0.0
            self.policy[action] = q[action] * math.exp(self.cost[action]) * is_offered
        total = self.policy.sum()
        self.policy /= total
        self.cost -= math.log(total / self.offered_share())

    def learn(self, step: Step) -> None:
        """Compute delta = beta r - c - V(s), and move theta, V, beta and q."""
        cost = self.cost[step.action]
        error = self.sharpness * step.reward - cost - self.critic[step.state]
        self.prediction_error = step.modulated(error)
        if step.learning:
            self.reinforce(step)
            self.adapt_beta(cost)
            if self.previous >= 0 or not self.conditional:
                self.adapt_default()
        self.previous = step.state

    def reinforce(self, step: Step) -> None:
        """Move theta along the policy's gradient, and V by the same error."""
        for action in range(step.actions):
            gradient = self.sharpness * ((action == step.action) - self.policy[action])
            change = self.actor_rate * self.prediction_error * gradient
            self.preference[step.state, action] += change
        self.critic[step.state] += self.critic_rate * self.prediction_error

    def adapt_beta(self, cost: float) -> None:
        """Track the mean cost e, and raise beta while that is below the capacity."""
        self.complexity += self.cost_rate * (cost - self.complexity)
        beta = self.sharpness + self.beta_rate * (self.capacity - self.complexity)
        self.sharpness = min(max(beta, 0.0), self.highest_beta)
        self.complexity = max(self.complexity, 0.0)

    def adapt_default(self) -> None:
        """Move q toward pi."""
        q, share = self.default[self.row], self.offered_share()
        for action in range(len(q)):
            if self.available[action]:
                gap = share * self.policy[action] - q[action]
                q[action] = max(q[action] + self.default_rate * gap, LEAST)
