"""Learn the way to each subgoal from every step."""

import numpy as np

from habitus import Choice, OptionPolicy, Space, Step, highest, parameter, softmax


class PseudoReward(OptionPolicy):
    """Intra-option Q-learning, in which reaching an option's subgoal pays 1 and nothing else does.

    Q_o(s, a) moves toward 1 if s' is the subgoal, and otherwise toward gamma max Q_o(s', b). So
    V_o is about gamma to the power of the steps left, less one. An option starts only where V_o is
    high enough, and ends where it is too low. Signals: `q[option, state, action]`.
    """

    source = "Sutton, Precup & Singh (1999), Artif Intell 112:181"
    shows = ()

    rate: float = parameter(0.5, low=0.0, high=1.0, about="The learning rate.")
    discount: float = parameter(0.9, low=0.0, high=1.0, about="For each step (gamma).")
    beta: float = parameter(100.0, low=0.0, typical=(0.0, 200.0), about="The inverse temperature.")
    start: float = parameter(0.6, low=0.0, high=1.0, about="The least V_o at which it can start.")
    stop: float = parameter(0.3, low=0.0, high=1.0, about="It ends where V_o is below this.")

    def setup(self, space: Space) -> None:
        """Know no way to anywhere."""
        self.q = np.zeros((space.macros, space.states, space.actions))

    def can_start(self, option: int, state: int) -> bool:
        """Tell whether the subgoal is known to be near."""
        return bool(self.q[option, state].max() >= self.start)

    def goes_on(self, option: int, state: int) -> bool:
        """Tell whether it is still within reach."""
        return bool(self.q[option, state].max() >= self.stop)

    def weigh(self, option: int, choice: Choice) -> None:
        """Take a softmax of the option's own values."""
        softmax(self.q[option, choice.state], choice.available, self.beta, choice.weight)

    def learn(self, step: Step, option: int, subgoal: int) -> None:
        """Move the value of the action taken, whichever option took it."""
        q = self.q[option]
        target = self.discount * highest(q[step.next_state], step.next_available)
        target = 0.0 if step.terminal else 1.0 if step.next_state == subgoal else target
        q[step.state, step.action] += self.rate * (target - q[step.state, step.action])
