"""A measure. In a scenario: `measures: {repeats: {use: "example.py:Example", bin: 50}}`."""

import math

from habitus import Event, Measure, Space, named


class Example(Measure):
    """How often the choice in a state is the same as the last time."""

    state: int = named("state", about="Users give a name; hooks read a number.")

    def setup(self, space: Space) -> None:
        """Create one subject's memory."""
        self.last_action = -1

    def observe(self, event: Event) -> float:
        """Return a number to be averaged, or NaN if this event does not count."""
        if event.state != self.state:
            return math.nan
        last, self.last_action = self.last_action, event.action
        return math.nan if last < 0 else float(event.action == last)

    def label(self) -> str:
        """Give the text for a plot's axis."""
        return f"P(repeat in {self.state})"
