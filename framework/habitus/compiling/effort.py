"""How much waiting for the compiler a piece of work is worth."""

import enum
from dataclasses import dataclass

from habitus.compiling.layout import NotCompilableError

# In steps of a small model: what Python does in the time of a quick compile, and what quick code
# does in a fraction of the time of a full one.
BRIEF, LONG = 5_000, 400_000
PATIENCE = 2.0  # seconds


class Effort(enum.Enum):
    """What to build. Better code is used if it is there already."""

    NONE = enum.auto()
    QUICK = enum.auto()  # for any sizes
    FULL = enum.auto()

    @classmethod
    def worth(cls, steps: float) -> "Effort":
        """Return what so many steps of a small model repay."""
        return cls.NONE if steps <= BRIEF else cls.QUICK if steps < LONG else cls.FULL


@dataclass
class Account:
    """The seconds that this process has run one program without its best code.

    An estimate of work may be far too low, and small runs may be repeated. Either ends here.
    """

    seconds: float = 0.0

    @property
    def is_overdrawn(self) -> bool:
        """Whether compiling in full would have been better."""
        return self.seconds >= PATIENCE


class NotWorthCompilingError(NotCompilableError):
    """There is no code for this yet, and the work is too small to wait for it."""

    def __init__(self, account: Account) -> None:
        self.account = account
