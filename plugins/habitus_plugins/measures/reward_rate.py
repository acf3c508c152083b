"""How much is earned."""

from typing import Literal

from habitus import Event, Measure, parameter


class RewardRate(Measure):
    """Reward per second, or per step: that is accuracy, if each right response pays 1."""

    per: Literal["second", "step"] = parameter("second", about="What to divide by.")

    def observe(self, event: Event) -> float:
        """Add the reward."""
        return event.reward

    def weight(self, event: Event) -> float:
        """Divide by time, or by steps."""
        return event.duration if self.per == "second" else 1.0

    def label(self) -> str:
        """Give the unit."""
        return f"Reward per {self.per}"
