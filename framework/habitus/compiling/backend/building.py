"""Turn a method and all that it calls into one module of LLVM code."""

import warnings
from typing import Any

from numba.core import errors, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from habitus.compiling.backend import calls, objects
from habitus.compiling.backend.indexing import IndexingLower
from habitus.compiling.layout import Layout, Widened, describe
from habitus.compiling.linking import Code, hide_all_but, run_passes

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


def build(root: object, method: str, wraps: bool) -> Code:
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
        return _tidy(result.library, result.fndesc.mangled_name, widened)


def _tidy(library: Any, entry: str, widened: Widened) -> Code:
    """Link the functions, and drop the reference counts that would hide what they do."""
    library.finalize()
    module = library._final_module
    is_portable = not any("numba.dynamic.globals" in v.name for v in module.global_variables)
    hide_all_but(entry, module)
    run_passes(module, _CLEANUP, full=False)
    return Code(module.as_bitcode(), entry, widened, is_portable)
