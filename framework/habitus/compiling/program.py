"""One compiled method: found in memory, else on disk, else built."""

import contextlib
import ctypes
import hashlib
import importlib.metadata
import os
import pickle
import sys
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import platformdirs

from habitus.compiling.layout import NotCompilableError, Widened, describe
from habitus.compiling.pool import Packer

# Numba's calling convention: a status comes back, and the result and exception go through pointers.
_SIGNATURE = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_double
)


class CompiledCodeError(Exception):
    """Compiled code raised an exception. Running the same step in Python tells which, and where."""


@dataclass(frozen=True)
class MachineCode:
    """What the compiler makes and the cache keeps."""

    object_file: bytes
    entry: str
    needs: tuple[str, ...]
    widened: Widened
    relocatable: bool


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


def _read(path: Path) -> MachineCode | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, payload = content[:32], content[32:]
    intact = hashlib.sha256(path.name.encode() + payload).digest() == checksum
    return pickle.loads(payload) if intact else None


def _write(path: Path, code: MachineCode) -> None:
    payload = pickle.dumps(code)
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    with contextlib.suppress(OSError):  # without a cache, the next run compiles again
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(path.name.encode() + payload).digest() + payload)
        draft.replace(path)


def _link(code: MachineCode) -> tuple[Any, object]:
    """Make machine code callable. The second result must outlive the first."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    if not all(map(llvm.address_of_symbol, code.needs)):
        from habitus.compiling.backend import start_runtime

        start_runtime()
    if missing := [name for name in code.needs if not llvm.address_of_symbol(name)]:
        raise NotCompilableError(f"the compiled code needs `{missing[0]}`, which is not loaded")
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    return _SIGNATURE(engine.get_function_address(code.entry)), engine


_lock = threading.Lock()
_loaded: dict[str, tuple[Widened, Any, object]] = {}


class Program:
    """A method `(float) -> int`, compiled for every object with the same layout as `root`.

    Args:
        root: An object whose classes and array sizes the others share.
        method: The method's name.
        announce: Called before a compile, if the cache has no answer.
        wraps: Whether a computed negative index counts from the end. Otherwise it is an error.

    Raises:
        NotCompilableError: Some line must run in Python.
    """

    def __init__(
        self, root: object, method: str, announce: Callable[[], None], wraps: bool = False
    ) -> None:
        classes: dict[type, str] = {}
        self.layout = describe(root, {}, classes)
        key = hashlib.sha256(_toolchain() + f"{self.layout} {method} {wraps}".encode()).hexdigest()[
            :40
        ]
        with _lock:
            if key not in _loaded:
                path = cache_folder() / f"{key}.bin"
                code = _read(path)
                if code is None:
                    announce()
                    from habitus.compiling.backend import build

                    code = build(root, method, wraps)
                    if code.relocatable:
                        _write(path, code)
                _loaded[key] = (code.widened, *_link(code))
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
