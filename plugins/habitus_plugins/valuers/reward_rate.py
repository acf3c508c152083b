"""A running estimate of reward per second."""

from habitus import Step


def tracked_rate(estimate: float, gain: float, step: Step, rate: float) -> float:
    """Move an estimate toward gain over duration, at a rate for each second, but never past it."""
    return estimate + rate / max(1.0, rate * step.duration) * (gain - estimate * step.duration)
