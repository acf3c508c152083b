"""How much is earned."""

from habitus import Event, Measure


class RewardRate(Measure):
    """Reward per second."""

    def observe(self, event: Event) -> float:
        """Add the reward."""
        return event.reward

    def weight(self, event: Event) -> float:
        """Divide by time."""
        return event.duration

    def label(self) -> str:
        """Give the unit."""
        return "Reward per second"
