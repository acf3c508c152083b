"""Decide which loops run compiled, and tell the user about those that cannot."""

import threading
from collections.abc import Callable
from typing import Literal

from habitus.compiling import NotCompilableError, Program
from habitus.errors import InputError, notes

Engine = Literal["compiled", "python"]


class Mode:
    """One run's engine, and the parts that turned out to need Python."""

    def __init__(self, engine: Engine) -> None:
        if engine not in ("compiled", "python"):
            raise InputError(f"the engine is 'compiled' or 'python', not {engine!r}")
        self.engine = engine
        self.slow: set[str] = set()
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
        self._program: Program | None = None

    @property
    def is_compiled(self) -> bool:
        """Whether the loop is, or may yet be, compiled."""
        return self.mode.engine == "compiled" and self.what not in self.mode.slow

    def bind(self, root: object) -> Callable[[float], int] | None:
        """Return the compiled method of `root`, or None if it has to run in Python.

        Raises:
            NotCompilableError: That has only now come to light, so `root` must be built anew.
        """
        try:
            with self.mode.lock:
                if not self.is_compiled:
                    return None
                if self._program is None:
                    message = f"Compiling {self.what}; later runs will skip this."
                    self._program = Program(root, self.method, lambda: notes.info(message))
            return self._program.bind(root)
        except NotCompilableError as error:
            notes.debug("The compiler's own words:", exc_info=error)
            self.fall_back(str(error))
            raise

    def fall_back(self, why: str) -> None:
        """Run in Python from now on, and say why."""
        with self.mode.lock:
            if self.is_compiled:
                self.mode.slow.add(self.what)
                notes.warning(
                    f"Running {self.what} in Python, which is slower and gives the same results. "
                    f"Not compiled: {why}"
                )
