"""Give size-free LLVM code its sizes, optimise it, and load it. This needs no Numba."""

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import llvmlite.binding as llvm

from habitus.compiling.layout import NotCompilableError, Widened

# Numba's calling convention: a status comes back, and the result and exception go through pointers.
_SIGNATURE = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_double
)


@dataclass(frozen=True)
class Code:
    """What the cache keeps: LLVM bitcode for any sizes, or an object file for some.

    Attributes:
        needs: The symbols that an object file expects to find.
        widened: The fields that turned out to need a wider type.
        is_portable: False if it holds addresses from this process.
    """

    content: bytes
    entry: str
    widened: Widened
    is_portable: bool
    needs: tuple[str, ...] = ()


def _machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    # With the small code model a constant is one instruction away, not two.
    model = ("pic", "small") if target.triple.startswith("x86_64") else ("default", "jitdefault")
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(cpu, features, 3, *model, jit=True)


def run_passes(module: Any, names: tuple[str, ...], full: bool) -> None:
    """Run LLVM's whole pipeline if `full`, and then the passes with these names."""
    tuning, machine = llvm.create_pipeline_tuning_options(speed_level=3), _machine()
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    passes = builder.getModulePassManager() if full else llvm.create_new_module_pass_manager()
    for name in names:
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, builder)


def hide_all_but(entry: str, module: Any) -> None:
    """With one public symbol, LLVM may inline and drop the rest."""
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != entry and "llvm." not in symbol.name:
            symbol.linkage = llvm.Linkage.internal


def specialise(code: Code, sizes: Mapping[str, int]) -> Code:
    """Turn bitcode into an object file, with every offset and size as a constant."""
    module = llvm.parse_bitcode(code.content)
    wanted = [symbol.name for symbol in module.global_variables if symbol.name in sizes]
    constants = llvm.parse_assembly("\n".join(f'@"{n}" = constant i64 {sizes[n]}' for n in wanted))
    constants.triple, constants.data_layout = module.triple, module.data_layout
    module.link_in(constants)
    hide_all_but(code.entry, module)
    run_passes(module, ("refprune",), full=True)
    symbols = (*module.functions, *module.global_variables)
    needs = tuple(s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm."))
    return replace(code, content=_machine().emit_object(module), needs=needs)


def load(code: Code) -> tuple[Any, object]:
    """Make an object file callable. The second result must outlive the first."""
    # `use_lmm` keeps the code and its constants together, as the small code model requires.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(), use_lmm=True)
    if not all(map(llvm.address_of_symbol, code.needs)):
        from habitus.compiling.backend import start_runtime

        start_runtime()
    if missing := [name for name in code.needs if not llvm.address_of_symbol(name)]:
        raise NotCompilableError(f"the compiled code needs `{missing[0]}`, which is not loaded")
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.content))
    engine.finalize_object()
    return _SIGNATURE(engine.get_function_address(code.entry)), engine
