"""Give size-free LLVM code its sizes, optimise it, and load it."""

import ctypes
import itertools
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from habitus.compiling.layout import Tagged

ENTRY = "entry"
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_double)
_USES_JITLINK = sys.platform != "win32"  # it keeps code and constants together
_libraries = itertools.count()


@dataclass(frozen=True)
class Code:
    """What the cache keeps: LLVM's text for any sizes, or an object file for some.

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


def _machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    # With the small code model a constant is one instruction away, not two.
    model = ("pic", "small") if _USES_JITLINK else ("default", "jitdefault")
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(cpu, features, 3, *model, jit=True)


def specialise(code: Code, sizes: Mapping[str, int]) -> Code:
    """Turn the text into an object file, with every offset and size as a constant."""
    numbers = ", ".join(f"i64 {sizes.get(name, 0)}" for name in code.sizes)
    table = f"@sizes = private constant [{len(code.sizes)} x i64] [{numbers}]"
    machine, context = _machine(), llvm.create_context()
    header = f'target datalayout = "{machine.target_data}"\ntarget triple = "{machine.triple}"'
    module = llvm.parse_assembly(f"{header}\n{table}\n{code.content.decode()}", context)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    return replace(code, content=machine.emit_object(module))


@cache
def _linker() -> Any:
    return llvm.create_lljit_compiler(_machine(), use_jit_link=_USES_JITLINK)


def load(code: Code) -> tuple[Any, object]:
    """Make an object file callable. The second result must outlive the first."""
    builder = llvm.JITLibraryBuilder().add_object_img(code.content).add_current_process()
    library = builder.export_symbol(ENTRY).link(_linker(), f"program{next(_libraries)}")
    return _SIGNATURE(library[ENTRY]), library
