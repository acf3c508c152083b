"""An actor and a critic for each option."""

import numpy as np

from habitus import Choice, OptionPolicy, Space, Step, parameter, softmax

BOTVINICK_2009 = "Botvinick, Niv & Barto (2009), Cognition 113:262"


class OptionActor(OptionPolicy):
    """Each option has its own values V_o and action strengths W_o, and learns only while it runs.

    Its error is delta = r + rho [s' is the subgoal] + gamma V_o(s') - V_o(s), in which V_o(s') is 0
    if the option ends there. It can start wherever the macro rule allows.
    Signals: `critic[option, state]`, `preference[option, state, action]`, `prediction_error`.
    """

    source = BOTVINICK_2009
    shows = ("prediction_error",)

    rate: float = parameter(0.1, low=0.0, high=1.0, about="The actor's learning rate.")
    critic_rate: float = parameter(0.2, low=0.0, high=1.0, about="The critic's learning rate.")
    discount: float = parameter(0.9, low=0.0, high=1.0, about="For each step (gamma).")
    beta: float = parameter(10.0, low=0.0, typical=(2.0, 100.0), about="The inverse temperature.")
    pseudo_reward: float = parameter(
        1.0, low=0.0, typical=(0.1, 2.0), about="For reaching the subgoal (rho)."
    )

    def setup(self, space: Space) -> None:
        """Start with no preferences and no expectations."""
        self.preference = np.zeros((space.macros, space.states, space.actions))
        self.critic = np.zeros((space.macros, space.states))
        self.prediction_error = 0.0

    def can_start(self, option: int, state: int) -> bool:
        """Leave the start set to the macro rule."""
        return True

    def weigh(self, option: int, choice: Choice) -> None:
        """Take a softmax of W_o."""
        softmax(self.preference[option, choice.state], choice.available, self.beta, choice.weight)

    def practise(self, step: Step, option: int, subgoal: int, has_ended: bool) -> None:
        """Teach the option's critic and its actor with one error."""
        reward = step.reward + (self.pseudo_reward if step.next_state == subgoal else 0.0)
        ahead = 0.0 if has_ended else self.discount * self.critic[option, step.next_state]
        self.prediction_error = step.modulated(reward + ahead - self.critic[option, step.state])
        self.critic[option, step.state] += self.critic_rate * self.prediction_error
        self.preference[option, step.state, step.action] += self.rate * self.prediction_error
