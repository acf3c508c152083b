"""A plugin in a package of its own. Once that is installed, `use: alternation` finds it."""

from habitus import Choice, Controller, Space, Step, parameter


class Alternation(Controller):
    """Avoid the action that was taken last."""

    repeat: float = parameter(0.25, low=1e-9, high=1.0, about="The weight of the last action.")

    def setup(self, space: Space) -> None:
        """Start with no last action."""
        self.last = -1

    def decide(self, choice: Choice) -> None:
        """Give the last action less weight than the others."""
        for action in range(choice.actions):
            choice.weight[action] = self.repeat if action == self.last else 1.0

    def learn(self, step: Step) -> None:
        """Remember the action."""
        self.last = step.action
