"""Run a macro without looking."""

from habitus import Choice, Executor, parameter
from habitus_plugins.sources import DEZFOULI_2012


class OpenLoop(Executor):
    """Emit a macro's actions one after another, whatever state appears (section 3.4)."""

    source = DEZFOULI_2012

    lapse: float = parameter(
        0.0, low=0.0, high=1.0, role="lapse", about="The chance of a random action instead."
    )

    def execute(self, choice: Choice, action: int) -> bool:
        """Put all the weight on the macro's next action, but for lapses."""
        if self.lapse > 0:
            choice.weight[:] = self.lapse / choice.available.sum()
        choice.weight[action] += 1 - self.lapse
        choice.latency = self.latency
        return True
