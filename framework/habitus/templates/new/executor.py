"""An executor. In a scenario: `{use: hierarchical, executor: "example.py:Example"}`."""

from habitus import Choice, Executor, parameter


class Example(Executor):
    """Run a macro without looking, unless some cue is present."""

    # Every executor has a latency. The time that a macro saves is measured against it.
    latency: float = parameter(0.1, low=0.0, high=10.0, about="Seconds for each later action.")

    def execute(self, choice: Choice, action: int) -> bool:
        """Weigh the macro's next action, or return False to hand control to the planner."""
        if choice.cues.any():
            return False
        choice.weight[action] = 1.0  # the others start at 0
        choice.latency = self.latency
        return True
