"""Run ordinary Python objects as machine code. Nothing else in Habitus knows about Numba.

A tree of objects whose attributes are numbers, arrays and more objects has a fixed `layout`,
so one tree fits in one nested NumPy record and a `Pool` of trees in an array of them. `backend`
teaches Numba to treat a pointer to such a record as the object itself: attributes become loads
and stores at known offsets, and methods are compiled from the class's own functions. That code
suits any array sizes; `linking` fills them in and optimises it all as one `Program`. Both stages
are kept on disk under a `fingerprint` of the code, and only the first needs Numba.

Compiled code must do what the Python does. Where it could not, `NotCompilableError` names the
line, and the caller runs the objects as they are.
"""

from habitus.compiling.fingerprint import fingerprint, foreign_randomness
from habitus.compiling.hints import Prefetcher, prefetch, rarely
from habitus.compiling.layout import NotCompilableError, Shared, footprint
from habitus.compiling.pool import Pool, Row, Slots, Table, follow
from habitus.compiling.program import CompiledCodeError, Program

__all__ = [
    "CompiledCodeError",
    "NotCompilableError",
    "Pool",
    "Prefetcher",
    "Program",
    "Row",
    "Shared",
    "Slots",
    "Table",
    "fingerprint",
    "follow",
    "footprint",
    "foreign_randomness",
    "prefetch",
    "rarely",
]
