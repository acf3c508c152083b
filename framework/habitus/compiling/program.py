"""One compiled method: found in memory, else on disk, else built."""

import ctypes
import hashlib
import importlib.metadata
import os
import pickle
import sys
import threading
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import platformdirs

from habitus.compiling.layout import Widened, describe
from habitus.compiling.linking import Code, load, specialise
from habitus.compiling.pool import Packer
from habitus.errors import notes
from habitus.limits import in_bulk


class CompiledCodeError(Exception):
    """Compiled code raised an exception. Running the same step in Python tells which, and where."""


def cache_folder() -> Path:
    """Return where compiled code is kept."""
    return Path(os.environ.get("HABITUS_CACHE") or platformdirs.user_cache_dir("habitus"))


@cache
def _toolchain() -> bytes:
    """Everything besides the classes themselves that shapes the machine code."""
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite", "numpy")]
    machine = llvm.get_process_triple(), llvm.get_host_cpu_name()
    features = llvm.get_host_cpu_features().flatten()
    options = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
    return repr((sys.version, versions, machine, features, options, sources)).encode()


def _read(path: Path) -> Code | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, payload = content[:32], content[32:]
    intact = hashlib.sha256(path.name.encode() + payload).digest() == checksum
    return pickle.loads(payload) if intact else None


def _write(path: Path, code: Code) -> None:
    payload = pickle.dumps(code)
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


def _kept(name: str, make: Callable[[], Code]) -> Code:
    """Return what the cache holds under a name, or else make it and keep it."""
    path = cache_folder() / f"{hashlib.sha256(_toolchain() + name.encode()).hexdigest()[:40]}.bin"
    code = _read(path)
    if code is None:
        code = make()
        if code.is_portable:
            _write(path, code)
    return code


_lock = threading.Lock()
_loaded: dict[str, tuple[Widened, Any, object]] = {}


class Program:
    """A method `(float) -> int`, compiled for every object with the same layout as `root`.

    Args:
        root: An object whose classes and array sizes the others share.
        method: The method's name.
        announce: Called before the classes are compiled. New sizes alone take only a moment.
        wraps: Whether a computed negative index counts from the end. Otherwise it is an error.
        fingerprints: The classes' fingerprints, for programs that are built together to share.

    Raises:
        NotCompilableError: Some line must run in Python.
    """

    def __init__(
        self,
        root: object,
        method: str,
        announce: Callable[[], None],
        wraps: bool = False,
        fingerprints: dict[type, str] | None = None,
    ) -> None:
        classes = {} if fingerprints is None else fingerprints
        self.layout = describe(root, {}, classes)
        key = f"{self.layout} {method} {wraps} {self.layout.sizes()}"

        def translate() -> Code:
            announce()
            with in_bulk():
                from habitus.compiling.backend import build

                return build(root, method, wraps)

        def make() -> Code:
            general = _kept(f"{self.layout} {method} {wraps}", translate)
            return specialise(general, describe(root, general.widened, classes).sizes())

        with _lock:
            if key not in _loaded:
                code = _kept(key, make)
                _loaded[key] = (code.widened, *load(code))
        widened, self._function, _ = _loaded[key]
        if widened:
            self.layout = describe(root, widened, classes)

    def bind(self, root: object) -> Callable[[float], int]:
        """Turn the root's pools into records, and return its method. Calls release the GIL."""
        packer, function = Packer(), self._function
        packer.share(root, self.layout)
        result, exception = ctypes.c_int64(), ctypes.c_void_p()

        def call(argument: float) -> int:
            address = packer.addresses[id(root)]
            if function(ctypes.byref(result), ctypes.byref(exception), address, argument):
                raise CompiledCodeError
            return result.value

        return call
