"""Give size-free LLVM code its sizes, optimise it, and load it."""

import ctypes
import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from habitus.compiling import optimiser
from habitus.compiling.layout import Tagged
from habitus.support.errors import RunError

ENTRY = "entry"
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_double)
LONG_TEXT = 150_000  # bytes, from which optimising takes much longer than starting a process
_loading = threading.Lock()
_libraries = itertools.count()


@dataclass(frozen=True)
class Code:
    """What the cache keeps: LLVM's text for any sizes, or an object file.

    Attributes:
        sizes: The names of the offsets and lengths that the text leaves open, in its order.
        tagged: The attributes that turned out to need a tag.
        sites: What each check means, if the code is careful.
        arena: The bytes of scratch memory that it needs.
    """

    content: bytes
    sizes: tuple[str, ...]
    tagged: Tagged
    sites: tuple[str, ...]
    arena: int


def _numbers(code: Code, sizes: Mapping[str, int]) -> list[int]:
    return [sizes.get(name, 0) for name in code.sizes]


def specialise(code: Code, sizes: Mapping[str, int] | None) -> Code:
    """Turn the text into an object file, with these offsets and sizes as constants.

    Without them the code suits any sizes, and is hardly optimised: that would take minutes.
    """
    form = f"constant [{len(code.sizes)} x i64]"
    numbers = ", ".join(f"i64 {number}" for number in _numbers(code, sizes or {}))
    table = f"external {form}" if sizes is None else f"private {form} [{numbers}]"
    text = f"@sizes = {table}\n".encode() + code.content
    if sizes is None or len(text) < LONG_TEXT:
        return replace(code, content=optimiser.object_file(text, is_quick=sizes is None))
    # LLVM does one thing at a time in a process, and does not give its memory back.
    command = [sys.executable, "-P", optimiser.__file__]
    paths = os.environ | {"PYTHONPATH": str(Path(llvm.__file__).parents[2])}
    done = subprocess.run(command, input=text, capture_output=True, env=paths, check=False)
    if done.returncode:
        raise RunError(f"the compiler's process failed: {done.stderr.decode(errors='replace')}")
    return replace(code, content=done.stdout)


@cache
def _linker() -> Any:
    return llvm.create_lljit_compiler(optimiser.machine(), use_jit_link=optimiser.USES_JITLINK)


def load(code: Code, sizes: Mapping[str, int]) -> tuple[Any, object]:
    """Make an object file callable for these sizes. The second result must outlive the first."""
    table = np.array(_numbers(code, sizes), np.int64)
    builder = llvm.JITLibraryBuilder().add_object_img(code.content).add_current_process()
    builder.import_symbol("sizes", table.ctypes.data)
    with _loading:
        library = builder.export_symbol(ENTRY).link(_linker(), f"program{next(_libraries)}")
    return _SIGNATURE(library[ENTRY]), (library, table)
