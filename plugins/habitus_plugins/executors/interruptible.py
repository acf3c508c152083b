"""Run a macro that the planner may cut short."""

from habitus import Choice, parameter
from habitus_plugins.executors.open_loop import OpenLoop


class Interruptible(OpenLoop):
    """Before each later action of a macro, let the planner take over by chance (section 5.2).

    The rest of that run is dropped, but the macro stays. The paper gives no value for the chance.
    """

    interruption: float = parameter(
        0.1, low=0.0, high=1.0, about="The chance that the planner takes over, at each action."
    )

    def execute(self, choice: Choice, action: int) -> bool:
        """Hand over to the planner, or else carry on without looking."""
        if self.random.random() < self.interruption:
            return False
        return super().execute(choice, action)
