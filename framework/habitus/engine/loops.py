"""Decide which loops run compiled, and tell the user about those that cannot."""

import math
import threading
from collections.abc import Callable
from typing import Literal, NamedTuple, NoReturn, get_args

from habitus.compiling import (
    Account,
    CompiledCodeError,
    Effort,
    NotCompilableError,
    NotWorthCompilingError,
    Program,
)
from habitus.support.errors import InputError, notes

# "quick" is as "auto", but it always compiles.
Engine = Literal["auto", "quick", "compiled", "python"]


class Bound(NamedTuple):
    """A compiled method of one object."""

    call: Callable[[float], int]
    is_careful: bool


class Mode:
    """One run's engine, and the parts that run in Python.

    Attributes:
        slow: Those that cannot be compiled.
        careful: Those that are compiled with care.
    """

    def __init__(self, engine: Engine) -> None:
        if engine not in get_args(Engine):
            raise InputError(f"the engine is 'auto', 'compiled' or 'python', not {engine!r}")
        self.engine = engine
        self.slow: set[str] = set()
        self.careful: set[str] = set()
        self.lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        return Mode, (self.engine,)


class Loop:
    """A method that is compiled the first time that it is needed, if it can be.

    Args:
        method: Its name.
        what: What it runs, for messages.
        mode: Shared by a run's loops, so that each note is given once.

    Attributes:
        work: About how many steps it will take, if that is known.
        account: Where to count its time, while it does without its best code.
    """

    def __init__(self, method: str, what: str, mode: Mode) -> None:
        self.method, self.what, self.mode = method, what, mode
        self.work, self._is_spared = math.inf, False
        self.account: Account | None = None
        self._programs: dict[bool, Program] = {}
        self._lock = threading.RLock()

    @property
    def is_compiled(self) -> bool:
        """Whether the loop is, or may yet be, compiled."""
        return not (self.mode.engine == "python" or self.what in self.mode.slow or self._is_spared)

    def bind(self, root: object, compare: Callable[[], str] = str) -> Bound | None:
        """Return the compiled method of `root`, or None if it has to run in Python.

        Args:
            root: The object whose method it is.
            compare: Makes a short run both ways, and names what differs. It may bind other roots.

        Raises:
            NotCompilableError: That has only now come to light, so `root` must be built anew.
        """
        try:
            with self._lock:
                if not self.is_compiled:
                    return None
                is_careful = self.what in self.mode.careful
                if is_careful not in self._programs:
                    message = f"Compiling {self.what}. Compiled code is kept for later runs."
                    effort = Effort.worth(math.inf if self.mode.engine == "compiled" else self.work)
                    if self.mode.engine == "quick" and effort is Effort.NONE:
                        effort = Effort.QUICK
                    program = Program(
                        root, self.method, lambda: notes.info(message), is_careful, effort
                    )
                    self._programs[is_careful], self.account = program, program.account
                    if difference := program.first_trial(compare):
                        raise NotCompilableError(
                            f"a trial run differed from Python's in {difference}"
                        )
                program = self._programs[is_careful]
            return Bound(program.bind(root), is_careful)
        except NotWorthCompilingError as error:
            self._is_spared, self.account = True, error.account
            raise
        except NotCompilableError as error:
            self._fall_back(str(error))
            raise

    def promote(self) -> NoReturn:
        """Have the best code from now on, since the account is overdrawn.

        Raises:
            NotCompilableError: Always, because the root must be built anew.
        """
        with self._lock:
            if self.account is not None:
                self._programs, self._is_spared, self.account = {}, False, None
        raise NotCompilableError("the work was not as small as it seemed")

    def retreat(self, failed: Bound, why: CompiledCodeError) -> NoReturn:
        """Answer a failure that Python does not share: compile with care, or else give up.

        Raises:
            NotCompilableError: Always, because the root must be built anew.
        """
        self.mode.careful.add(self.what)
        if failed.is_careful:
            self._fall_back(str(why))
        raise NotCompilableError(str(why))

    def _fall_back(self, why: str) -> None:
        """Run in Python from now on, and say why."""
        with self.mode.lock:
            if self.is_compiled:
                self.mode.slow.add(self.what)
                notes.warning(
                    f"Running {self.what} in Python, which is slower and gives the same results. "
                    f"Not compiled: {why}"
                )
