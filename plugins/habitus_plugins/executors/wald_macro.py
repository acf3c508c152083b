"""Run a macro whose actions take the time of one accumulator."""

from habitus import Choice, contaminate, parameter, wald_latency
from habitus_plugins.executors.open_loop import OpenLoop
from habitus_plugins.sources import MILETIC_2021


class WaldMacro(OpenLoop):
    """Give a macro's next action after one accumulator, which sees no values, has finished.

    It goes with the choice rule `wald_race`. Its form and its drift are chosen.
    """

    source = MILETIC_2021

    latency = 0.11
    drift: float = parameter(8.0, low=0.01, typical=(2.0, 30.0), about="Its drift (vm).")
    threshold: float = parameter(2.1, low=0.01, typical=(0.3, 5.0), about="To be reached (b).")
    contaminant: float = parameter(
        0.02, low=0.0, high=1.0, typical=(0.001, 0.1), about="The share of random responses."
    )
    window: float = parameter(3.0, low=0.001, about="The most seconds for one of those (Tmax).")

    def execute(self, choice: Choice, action: int) -> bool:
        """Weigh the action, and add the accumulator's time to the latency (t0)."""
        super().execute(choice, action)
        wald_latency(choice, self.drift, self.threshold, self.random)
        contaminate(choice, self.contaminant, self.window, self.random)
        return True

    def added_latency(self) -> float:
        """Return b / vm, as the contaminant leaves it."""
        usual = self.threshold / self.drift
        return usual + self.contaminant * (self.window / 2 - self.latency - usual)
