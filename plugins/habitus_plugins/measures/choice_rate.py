"""How often an action is chosen."""

import math

from habitus import ANY, Event, Measure, named


class ChoiceRate(Measure):
    """The share of steps on which an action is taken."""

    action: int = named("action", about="The action to count.")
    state: int = named("state", optional=True, about="Count only the steps in this state.")

    def observe(self, event: Event) -> float:
        """Count 1 for the action, and 0 for any other."""
        if self.state != ANY and event.state != self.state:
            return math.nan
        return 1.0 if event.action == self.action else 0.0

    def label(self) -> str:
        """Name the probability."""
        return f"P({self.action}{f' in {self.state}' if self.state else ''})"
