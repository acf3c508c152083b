"""What the Pavlovian learners share: a prediction of reward, and its error."""

from habitus import Space, Step, Valuer, parameter


class Predictor(Valuer):
    """The base of valuers that predict reward whatever the action, and so favour none.

    Signals: `prediction`, for the state just acted in and before learning; `prediction_error`.
    """

    values_actions = False

    rate: float = parameter(0.1, low=0.0, high=1.0, about="The learning rate (alpha).")

    def setup(self, space: Space) -> None:
        """Keep the two signals."""
        self.prediction = 0.0
        self.prediction_error = 0.0

    def value(self, state: int, action: int) -> float:
        """Give every action the same value."""
        return 0.0

    def lesson(self, step: Step, error: float) -> float:
        """Keep an error as stimulation leaves it, and return the change that it calls for."""
        self.prediction_error = step.modulated(error)
        return self.rate * self.prediction_error if step.learning else 0.0
