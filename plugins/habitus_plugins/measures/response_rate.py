"""How fast a subject responds."""

from habitus import Event, Measure, named


class ResponseRate(Measure):
    """How many times a minute an action is taken, whatever else fills the time."""

    action: int = named("action", about="The action to count.")

    def observe(self, event: Event) -> float:
        """Count 1 for the action, and 0 for any other."""
        return 1.0 if event.action == self.action else 0.0

    def weight(self, event: Event) -> float:
        """Divide by minutes."""
        return event.duration / 60

    def label(self) -> str:
        """Give the unit."""
        return f"Rate of {self.action} (per minute)"
