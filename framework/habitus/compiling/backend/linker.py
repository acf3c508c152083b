"""Turn a method and all that it calls into one object file."""

import warnings
from typing import Any

import llvmlite.binding as llvm
from numba.core import errors, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from habitus.compiling.backend import calls, objects
from habitus.compiling.backend.indexing import IndexingLower
from habitus.compiling.layout import Layout, describe
from habitus.compiling.program import MachineCode

_CLEANUP = (
    *("global_dead_code_eliminate", "sroa", "instruction_combine", "simplify_cfg"),
    *("always_inliner", "sroa", "ipsccp", "instruction_combine", "refprune"),
)


def start_runtime() -> None:
    """Register Numba's own routines, which code that allocates or sorts calls."""
    with global_compiler_lock:
        rtsys.initialize(calls.CPU.target_context)


def _compile_entry(layout: Layout, method: str) -> Any:
    root_at, body = objects.object_at(layout), getattr(layout.cls, method)

    def entry(address: int, argument: float) -> Any:
        return body(root_at(address), argument)

    return calls.compile_function(entry, (types.int64, types.float64), types.int64)


def build(root: object, method: str, wraps: bool) -> MachineCode:
    """Compile a method of `root`. A number that starts whole and gets fractions becomes a float."""
    widened: dict[tuple[str, str], str] = {}
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", errors.NumbaWarning)
        calls.CPU.typing_context.refresh()
        calls.CPU.target_context.refresh()
        calls.forget_stale()
        IndexingLower.wraps = wraps
        result = None
        try:
            while result is None:
                try:
                    result = _compile_entry(describe(root, widened, {}), method)
                except objects.WidenError as error:
                    cls, name, dtype = error.args
                    widened[cls, name] = dtype
        finally:
            calls.remember_states()
        return _optimise(result.library, result.fndesc.mangled_name, widened)


def _optimise(library: Any, entry: str, widened: dict[tuple[str, str], str]) -> MachineCode:
    library.finalize()
    module = library._final_module
    # With one public symbol, LLVM may inline and drop the rest, and no two programs' names clash.
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != entry and "llvm." not in symbol.name:
            symbol.linkage = llvm.Linkage.internal
    relocatable = not any("numba.dynamic.globals" in v.name for v in module.global_variables)
    machine = library._codegen._tm
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = False  # most loops are over two or three actions
    # Reference counts hide what code does, so those that cancel go before the real optimising.
    cleanup = llvm.create_new_module_pass_manager()
    for name in _CLEANUP:
        getattr(cleanup, f"add_{name}_pass")()
    cleanup.run(module, llvm.create_pass_builder(machine, tuning))
    builder = llvm.create_pass_builder(machine, tuning)
    full = builder.getModulePassManager()
    full.add_refprune_pass()
    full.run(module, builder)
    needs = tuple(
        symbol.name
        for symbol in (*module.functions, *module.global_variables)
        if symbol.is_declaration and not symbol.name.startswith("llvm.")
    )
    return MachineCode(machine.emit_object(module), entry, needs, widened, relocatable)
