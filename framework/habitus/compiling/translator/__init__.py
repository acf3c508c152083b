"""Translate Python to LLVM code that gives Python's result, or stops so that Python can.

Nothing is translated unless it is listed here: `numbers` and `floats` have the operations on single
numbers, `arrays` and `indexing` those on arrays, and `intrinsics` and `library` the functions.
"""

from habitus.compiling.layout import Layout, NotCompilableError
from habitus.compiling.linking import Code
from habitus.compiling.translator.calls import translate
from habitus.compiling.translator.entry import RESERVED, entry_point
from habitus.compiling.translator.kinds import Instance, Refusal, Union, scalar
from habitus.compiling.translator.module import ARENA_BYTES, Module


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
        content=f"{module.text(entry)}\n{entry_point(entry)}".encode(),
        sizes=tuple(module.sizes),
        tagged=frozenset(k for k, kind in module.facts.items() if isinstance(kind, Union)),
        sites=tuple(module.sites),
        arena=ARENA_BYTES if module.uses_arena else RESERVED,
    )
