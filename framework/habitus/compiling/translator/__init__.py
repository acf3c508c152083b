"""Translate Python to LLVM code that gives Python's result, or stops so that Python can.

Nothing is translated unless it is listed here: `numbers` and `floats` have the operations on single
numbers, `arrays` and `indexing` those on arrays, and `intrinsics` and `library` the functions.
"""

from habitus.compiling.layout import Layout, NotCompilableError
from habitus.compiling.linking import ENTRY, Code
from habitus.compiling.translator.calls import result_type, translate
from habitus.compiling.translator.kinds import Instance, Refusal, Union, scalar
from habitus.compiling.translator.module import ARENA_BYTES, Function, Module


def _entry(function: Function) -> str:
    """Write what Python calls. It returns the method's result, or -1 if a check failed."""
    form, returns = result_type(function.returns), function.returns
    result = "%result" if returns and returns.parts else getattr(returns, "value", -1)
    return "\n".join(
        [
            f"define i64 @{ENTRY}(ptr %arena, ptr %root, double %x) nounwind {{",
            f"%all = call {form} {function.name}(ptr %arena, i64 64, i64 0, ptr %root, double %x)",
            f"%worked = extractvalue {form} %all, 0",
            f"%result = extractvalue {form} %all, {form.count(',')}",
            f"%answer = select i1 %worked, i64 {result}, i64 -1",
            "ret i64 %answer }",
        ]
    )


def build(layout: Layout, method: str, is_careful: bool) -> Code:
    """Translate a method `(float) -> int` of the objects with a layout.

    An attribute's kind depends on all that is ever assigned to it. So functions are translated
    again whenever something that they relied on has widened, until nothing does.

    Raises:
        NotCompilableError: Some line must run in Python.
    """
    module, kinds = Module(is_careful), (Instance(layout), scalar(float, "").kind)
    while True:
        try:
            entry = translate(module, getattr(layout.cls, method), kinds)
        except Refusal as refusal:
            raise NotCompilableError(str(refusal)) from None
        except RecursionError:
            raise NotCompilableError("its calls are nested too deeply") from None
        if module.is_current(entry):
            break
        module.forget_stale()
    if entry.refusals:
        raise NotCompilableError(entry.refusals[0])
    return Code(
        content=f"{module.text(entry)}\n{_entry(entry)}".encode(),
        sizes=tuple(module.sizes),
        tagged=frozenset(k for k, kind in module.facts.items() if isinstance(kind, Union)),
        sites=tuple(module.sites),
        arena=ARENA_BYTES if module.uses_arena else 64,
    )
