"""Turn LLVM's text into an object file. As a script, it filters its input to its output.

It imports nothing of Habitus, so that a process of its own starts quickly.
"""

import sys
from typing import Any

import llvmlite.binding as llvm

USES_JITLINK = sys.platform != "win32"  # it keeps code and constants together
OPTIONS = (
    "-combiner-store-merging=false",  # a wide load has to wait for the narrow stores before it
    "-unswitch-threshold=1",  # copies of loops take a fifth of the time, and gain nothing
    "-unroll-runtime=false",
    "-unroll-full-max-count=8",
)


def machine(level: int = 3) -> Any:
    """Describe this processor, and how hard to work at choosing its instructions."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    # With the small code model a constant is one instruction away, not two.
    model = ("pic", "small") if USES_JITLINK else ("default", "jitdefault")
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(cpu, features, level, *model, jit=True)


def object_file(text: bytes, is_quick: bool = False) -> bytes:
    """Return machine code: the best, or what takes a tenth of the time to make."""
    target, context = machine(0 if is_quick else 3), llvm.create_context()
    header = f'target datalayout = "{target.target_data}"\ntarget triple = "{target.triple}"'
    module = llvm.parse_assembly(f"{header}\n{text.decode()}", context)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(target, tuning)
    if is_quick:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_dead_code_elimination_pass()
    else:
        passes = builder.getModulePassManager()
    passes.run(module, builder)
    return bytes(target.emit_object(module))


if __name__ == "__main__":
    for option in OPTIONS:  # they hold for a whole process, so they are set only in this one
        llvm.set_option("", option)
    sys.stdout.buffer.write(object_file(sys.stdin.buffer.read()))
