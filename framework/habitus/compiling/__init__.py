"""Run ordinary Python objects as machine code. Nothing else in Habitus knows about LLVM.

A tree of objects whose attributes are numbers, arrays and more objects has a fixed `layout`,
so one tree fits in one nested NumPy record and a `Pool` of trees in an array of them. The
`translator` turns the classes' own methods into LLVM code, where attributes are loads and stores.
That code suits any array sizes; `linking` fills them in for long work, and optimises it all as one
`Program`. Both stages are kept on disk under a `fingerprint` of the code.

Compiled code must do what the Python does. Where it could not, `NotCompilableError` names the
line before the run, or `CompiledCodeError` during it, and the caller runs the objects as they are.
"""

from habitus.compiling.effort import Account, Effort, NotWorthCompilingError
from habitus.compiling.fingerprint import fingerprint, foreign_randomness, reads_outside
from habitus.compiling.hints import Prefetcher, add64, apart, overwrite, prefetch, rarely, shift64
from habitus.compiling.layout import NotCompilableError, Shared, Word
from habitus.compiling.pool import Pool, Row, Table, follow
from habitus.compiling.program import CompiledCodeError, Program
from habitus.compiling.slots import Slots
from habitus.compiling.survey import footprint

__all__ = [
    "Account",
    "CompiledCodeError",
    "Effort",
    "NotCompilableError",
    "NotWorthCompilingError",
    "Pool",
    "Prefetcher",
    "Program",
    "Row",
    "Shared",
    "Slots",
    "Table",
    "Word",
    "add64",
    "apart",
    "fingerprint",
    "follow",
    "footprint",
    "foreign_randomness",
    "overwrite",
    "prefetch",
    "rarely",
    "reads_outside",
    "shift64",
]
