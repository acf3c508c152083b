"""A sampler's draws so far, thinned so that they stay small, in a form that can be saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from habitus.fitting.bayes.draws import Draws


@dataclass(eq=False)
class Record:
    """All the chains' draws, and their state `now`.

    Attributes:
        thinning: A draw is kept from each iteration that is a multiple of this.
        numbers: The iteration of each draw.
        failure: Values that were tried, if any, at which the model's weights were not valid.
    """

    iterations: int = 0
    thinning: int = 1
    failure: str = ""
    numbers: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    draws: Draws | None = None
    now: Draws | None = None

    def arrays(self) -> dict[str, Any]:
        """Return it as named arrays."""
        arrays = dict(vars(self))
        for part in ("draws", "now"):
            arrays |= {f"{part}.{name}": own for name, own in arrays.pop(part)._asdict().items()}
        return arrays

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> "Record":
        """Do the reverse. No arrays give an empty one."""
        if not arrays:
            return cls()
        draws, now = (Draws(*(arrays[f"{p}.{n}"] for n in Draws._fields)) for p in ("draws", "now"))
        plain = {name: arrays[name].item() for name in ("iterations", "thinning", "failure")}
        return cls(**plain, numbers=arrays["numbers"], draws=draws, now=now)

    def state(self, chains: range) -> Draws | None:
        """Return where some chains are, if they have started."""
        return None if self.now is None else self.now.at(list(chains))

    def add(self, iterations: range, teams: Sequence[tuple[Draws, list[Draws], str]]) -> None:
        """Add some iterations, from each team's new state, draws and failure."""
        states, draws, failures = zip(*teams, strict=True)
        self.iterations, self.now = iterations.stop, Draws.joined(states, 0)
        self.failure = self.failure or max(failures)
        if numbers := [number for number in iterations if number % self.thinning == 0]:
            new = Draws.joined([Draws.joined(own, 1) for own in draws], 0)
            self.draws = new if self.draws is None else Draws.joined([self.draws, new], 1)
            self.numbers = np.append(self.numbers, numbers)

    def since(self, iteration: int, most: int | None = None) -> Draws:
        """Return the draws from an iteration on, or at `most` so many, evenly spaced."""
        assert self.draws is not None
        first, count = int(np.searchsorted(self.numbers, iteration)), len(self.numbers)
        picks = np.linspace(first, count - 1, min(count - first, most or count))
        return self.draws.at(slice(None), picks.round().astype(int))

    def thin(self, iteration: int, most: int) -> None:
        """Drop every other draw, if there are more than `most` from an iteration on."""
        if self.draws is not None and (self.numbers >= iteration).sum() > most:
            self.thinning *= 2
            stays = self.numbers % self.thinning == 0
            self.draws, self.numbers = self.draws.at(slice(None), stays), self.numbers[stays]
