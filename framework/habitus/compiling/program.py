"""One compiled method: found in memory, else on disk, else built."""

import hashlib
import importlib.metadata
import os
import pickle
import sys
import threading
import uuid
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import llvmlite.binding as llvm
import numpy as np
import platformdirs

from habitus.compiling.effort import Account, Effort, NotWorthCompilingError
from habitus.compiling.linking import Code, load, specialise
from habitus.compiling.packing import Packer
from habitus.compiling.survey import Surveyor
from habitus.support.errors import notes
from habitus.support.limits import in_bulk

T = TypeVar("T")


class CompiledCodeError(Exception):
    """A check in compiled code failed. Python must take the step."""


def cache_folder() -> Path:
    """Return where compiled code is kept."""
    return Path(os.environ.get("HABITUS_CACHE") or platformdirs.user_cache_dir("habitus"))


@cache
def _toolchain() -> bytes:
    """Everything besides the classes themselves that shapes the machine code."""
    versions = [importlib.metadata.version(name) for name in ("llvmlite", "numpy")]
    machine = llvm.get_process_triple(), llvm.get_host_cpu_name()
    features = llvm.get_host_cpu_features().flatten()
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
    return repr((sys.version, versions, machine, features, sources)).encode()


def _read(path: Path) -> Any:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, payload = content[:32], content[32:]
    intact = hashlib.sha256(path.name.encode() + payload).digest() == checksum
    return pickle.loads(payload) if intact else None


def _write(path: Path, content: object) -> None:
    payload = pickle.dumps(content)
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(path.name.encode() + payload).digest() + payload)
        draft.replace(path)
    except OSError as error:
        _say_unkept(path.parent, error.strerror)


@cache
def _say_unkept(folder: Path, why: str) -> None:
    notes.warning(
        f"Compiled code cannot be kept in {folder} ({why}), so every run will compile. "
        "Set HABITUS_CACHE to another folder."
    )


def _path(name: str) -> Path:
    return cache_folder() / f"{hashlib.sha256(_toolchain() + name.encode()).hexdigest()[:40]}.bin"


def _kept(name: str, make: Callable[[], T]) -> T:
    """Return what the cache holds under a name, or else make it and keep it."""
    content: T | None = _read(path := _path(name))
    if content is None:
        _write(path, content := make())
    return content


_translating = threading.Lock()
_locks: dict[str, threading.Lock] = {}
_accounts: dict[str, Account] = {}
_loaded: dict[tuple[str, bool], tuple[Code, Any, object]] = {}


def _lock(name: str) -> threading.Lock:
    """Return the lock on building one thing, so that others can be built meanwhile."""
    return _locks.setdefault(name, threading.Lock())


def _account(sized: str, effort: Effort) -> Account | None:
    """Return where to count time without the best code, or None if that is to be used."""
    account = _accounts.setdefault(sized, Account())
    is_due = effort is Effort.FULL or account.is_overdrawn or _path(sized).exists()
    return None if is_due else account


class Program:
    """A method `(float) -> int`, compiled for every object with the same layout as `root`.

    Args:
        root: An object whose classes and array sizes the others share.
        method: The method's name. It returns 0 or more.
        announce: Called before the classes are translated.
        is_careful: Whether a computed negative index counts from the end, and a check that fails
            can say where it is. Otherwise such an index fails its check.
        effort: What to build, if it has to be built.

    Attributes:
        account: Where to count the time that it runs, if it is not the best code.

    Raises:
        NotCompilableError: Some line must run in Python.
    """

    def __init__(
        self,
        root: object,
        method: str,
        announce: Callable[[], None],
        is_careful: bool = False,
        effort: Effort = Effort.FULL,
    ) -> None:
        classes: dict[type, str] = {}
        self.layout = Surveyor(frozenset(), classes).tree(root)
        self._method, self._is_careful = method, is_careful
        self._name = f"{self.layout} {method} {is_careful}"
        sized = f"{self._name} {sorted(self.layout.sizes().items())}"
        self.account = _account(sized, effort)
        is_sized = self.account is None
        name = sized if is_sized else f"{self._name} any sizes"
        if effort is Effort.NONE and self.account and not _path(name).exists():
            raise NotWorthCompilingError(self.account)

        def translate() -> Code:
            announce()
            return self._translate()

        def sizes_of(code: Code) -> dict[str, int]:
            return Surveyor(code.tagged, classes).tree(root).sizes()

        def make() -> Code:
            with _lock(self._name):
                text = _kept(self._name, translate)
            return specialise(text, sizes_of(text) if is_sized else None)

        with _lock(name):
            if (key := (sized, is_sized)) not in _loaded:
                code = _kept(name, make)
                _loaded[key] = (code, *load(code, {} if is_sized else sizes_of(code)))
        self._code, self._function, _ = _loaded[key]
        if self._code.tagged:
            self.layout = Surveyor(self._code.tagged, classes).tree(root)

    def _translate(self) -> Code:
        with _translating, in_bulk():
            from habitus.compiling.translator import build

            return build(self.layout, self._method, self._is_careful)

    @cached_property
    def _sites(self) -> tuple[str, ...]:
        """What each check means. Its line may have moved since the code was kept."""
        return self._translate().sites

    def first_trial(self, compare: Callable[[], str]) -> str:
        """Return what a comparison with Python says. It is made once, and kept with the code."""
        return _kept(f"{self._name} trial {self.account is None}", compare)

    def bind(self, root: object) -> Callable[[float], int]:
        """Turn the root's pools into records, and return its method. Calls release the GIL."""
        packer, function = Packer(), self._function
        packer.share(root, self.layout)
        arena = np.zeros(self._code.arena // 8, np.int64)  # memory is taken only as it is used
        start = arena.ctypes.data

        def call(argument: float) -> int:
            result: int = function(start, packer.addresses[id(root)], argument)
            if result < 0:
                raise CompiledCodeError(self._sites[arena[0] - 1] if arena[0] else "")
            return result

        return call
