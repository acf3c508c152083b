"""Decide which loops run compiled, and tell the user about those that cannot."""

import threading
from collections.abc import Callable
from typing import Literal, NamedTuple, NoReturn

from habitus.compiling import NotCompilableError, Program
from habitus.errors import InputError, notes

Engine = Literal["compiled", "python"]


class Bound(NamedTuple):
    """A compiled method of one object."""

    call: Callable[[float], int]
    wraps: bool


class Mode:
    """One run's engine, and the parts that turned out to need Python."""

    def __init__(self, engine: Engine) -> None:
        if engine not in ("compiled", "python"):
            raise InputError(f"the engine is 'compiled' or 'python', not {engine!r}")
        self.engine = engine
        self.slow: set[str] = set()
        self.wrapping: set[str] = set()
        self.fingerprints: dict[type, str] = {}
        self.lock = threading.RLock()


class Loop:
    """A method that is compiled the first time that it is needed, if it can be.

    Args:
        method: Its name.
        what: What it runs, for messages.
        mode: Shared by a run's loops, so that each note is given once.
    """

    def __init__(self, method: str, what: str, mode: Mode) -> None:
        self.method, self.what, self.mode = method, what, mode
        self._programs: dict[bool, Program] = {}

    @property
    def is_compiled(self) -> bool:
        """Whether the loop is, or may yet be, compiled."""
        return self.mode.engine == "compiled" and self.what not in self.mode.slow

    @property
    def wraps(self) -> bool:
        """Whether compiled code lets any negative index count from the end."""
        return self.what in self.mode.wrapping

    def bind(self, root: object) -> Bound | None:
        """Return the compiled method of `root`, or None if it has to run in Python.

        Raises:
            NotCompilableError: That has only now come to light, so `root` must be built anew.
        """
        try:
            with self.mode.lock:
                if not self.is_compiled:
                    return None
                wraps = self.wraps
                if wraps not in self._programs:
                    message = f"Compiling {self.what}. Compiled code is kept for later runs."
                    self._programs[wraps] = Program(
                        root,
                        self.method,
                        lambda: notes.info(message),
                        wraps,
                        self.mode.fingerprints,
                    )
            return Bound(self._programs[wraps].bind(root), wraps)
        except NotCompilableError as error:
            notes.debug("The compiler's own words:", exc_info=error)
            self._fall_back(str(error))
            raise

    def retreat(self, failed: Bound, why: str) -> NoReturn:
        """Answer a failure that Python does not share: allow negative indices, or else give up.

        Raises:
            NotCompilableError: Always, because the root must be built anew.
        """
        self.mode.wrapping.add(self.what)
        if failed.wraps:
            self._fall_back(why)
        raise NotCompilableError(why)

    def _fall_back(self, why: str) -> None:
        """Run in Python from now on, and say why."""
        with self.mode.lock:
            if self.is_compiled:
                self.mode.slow.add(self.what)
                notes.warning(
                    f"Running {self.what} in Python, which is slower and gives the same results. "
                    f"Not compiled: {why}"
                )
