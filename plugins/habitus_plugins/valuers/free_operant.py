"""What the two systems of Perez & Dickinson share: responses, and a clock that cuts samples."""

import numpy as np

from habitus import Phase, Space, Step, Valuer, parameter

ROUNDING = 1e-9  # seconds: 200 steps of 0.1 s must complete a sample of 20 s


class FreeOperantValuer(Valuer):
    """Learns from each response, and again after each sample of time. Each state has a clock.

    Forced steps that follow within the trial, such as collecting from a magazine, belong to the
    response: it is credited with their outcomes. Their time is in no sample.
    """

    source = "Perez & Dickinson (2020), Psychol Rev 127:945"

    sample_length: float = parameter(20.0, low=0.001, about="Seconds in a sample (L).")

    def setup(self, space: Space) -> None:
        """Start every clock at 0."""
        self.clock = np.zeros(space.states)
        self._response, self._seconds, self._is_open = Step(space), 0.0, False

    def enter_phase(self, phase: Phase) -> None:
        """Drop a response whose outcome the last phase cut off."""
        self._is_open = False

    def learn(self, step: Step) -> None:
        """Follow a response up to the next choice. Then learn from it, and run the clock."""
        response = self._response
        if self._is_open:
            response.length = 0  # there is no room, and no need, to list its steps' rewards
            response.extend(step)
        else:
            response.begin_like(step)
            response.outcomes[:], self._seconds = 0.0, step.duration
        for outcome in range(len(step.outcomes)):
            response.outcomes[outcome] += step.outcomes[outcome]
        self._is_open = step.next_available.sum() == 1 and not step.ends_trial
        if response.learning and not self._is_open:
            self.learn_response(response)
            self.clock[response.state] += self._seconds
            while self.clock[response.state] >= self.sample_length - ROUNDING:
                self.clock[response.state] -= self.sample_length
                self.end_sample(response.state)

    def learn_response(self, response: Step) -> None:
        """Learn from a response's `state`, `action` and `outcomes`."""
        raise NotImplementedError

    def end_sample(self, state: int) -> None:
        """Learn from the sample that has just ended in a state."""
        raise NotImplementedError
