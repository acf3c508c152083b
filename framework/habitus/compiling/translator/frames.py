"""Keep track of the functions being translated, and look names up in them."""

import ast
import builtins
import linecache
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any

from habitus.compiling.translator import arrays
from habitus.compiling.translator.code import TOP, Code, Name
from habitus.compiling.translator.iteration import Body
from habitus.compiling.translator.kinds import (
    UNBOUND,
    Refusal,
    Value,
    members,
    origins,
    within,
)
from habitus.compiling.translator.source import Scope


class StartAgain(Exception):  # noqa: N818  (it is no fault)
    """A variable is read where it may be unbound, so its function must keep track of that."""


@dataclass(eq=False)
class Frame:
    """A function or comprehension whose body is being translated.

    Attributes:
        function: The function that it is written in, whose globals it sees.
        parent: The frame that it is written in, if it is a lambda or a comprehension.
        kept: How many new arrays it has given a name, which the arena must then keep.
        loops: For each open loop, where `break` and `continue` go.
    """

    scope: Scope
    function: FunctionType
    depth: int
    parent: "Frame | None" = None
    kept: int = 0
    returns_to: object = None
    yields_to: Body | None = None
    loops: list[tuple[object, object]] = field(default_factory=list)

    @property
    def is_authors(self) -> bool:
        """Whether a message may name its lines: it is not part of the translator's library."""
        return not self.function.__module__.startswith(__package__)

    def name(self, text: str) -> Name:
        """Return the key of one of its variables."""
        return self.depth, id(self.scope), text


@dataclass(eq=False)
class Closure:
    """A lambda or an inner function, which is written out wherever it is called."""

    scope: Scope
    parent: Frame


class Frames(Code):
    """Knows which function and line are being translated."""

    frame: Frame
    place: tuple[str, Any] = ("", None)  # the author's file, and the node being translated

    def invoke(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """Translate a call of any value."""
        raise NotImplementedError

    def store(self, target: ast.AST, value: Value) -> None:
        """Translate an assignment."""
        raise NotImplementedError

    def where(self) -> str:
        """Name the author's line that is being translated."""
        file, node = self.place
        text = linecache.getline(file, node.lineno).strip()
        return f"{Path(file)}, line {node.lineno}: `{text}`"

    def spot(self) -> Hashable:
        """Tell the author's expression that is being translated from any other."""
        node = self.place[1]
        return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        """Translate a node. Arrays that it makes and does not name are freed after it."""
        outer, frame, kept, top = self.place, self.frame, self.frame.kept, self.variables[TOP]
        if frame.is_authors:
            self.place = frame.function.__code__.co_filename, node
        try:
            yield
        finally:
            self.place = outer
        if frame.kept == kept and self.variables[TOP] is not top:
            self.assign(TOP, top)

    @contextmanager
    def inside(self, frame: Frame, is_new: bool = True) -> Iterator[None]:
        """Translate in a new frame or, for the body of a loop over a generator, in an outer one."""
        outer, depth = self.frame, self.depth
        self.frame, self.depth = frame, frame.depth if is_new else depth
        for text in sorted(frame.scope.names) if is_new else ():
            if (frame.scope, text) in self.module.maybe_unbound:
                self.assign(frame.name(text), UNBOUND)
        try:
            yield
        finally:
            self.frame, self.depth = outer, depth
        self.variables = {n: value for n, value in self.variables.items() if n[0] <= depth}

    def on_Name(self, node: ast.Name) -> Value:
        """Translate a variable or a global."""
        frame: Frame | None = self.frame
        while frame and node.id not in frame.scope.names:
            frame = frame.parent
        if frame is None:
            return arrays.constant(self, outer_name(self.frame.function, node.id))
        value = self.variables.get(frame.name(node.id))
        if value is None:
            if (frame.scope, node.id) in self.module.maybe_unbound:
                raise Refusal(f"`{node.id}` belongs to a function that has ended")
            self.module.maybe_unbound.add((frame.scope, node.id))
            raise StartAgain
        if UNBOUND.kind not in members(value.kind):
            return value
        why = f"`{node.id}` has no value"
        return self.each(lambda member: self.fail(why) if member == UNBOUND else member, value)


def has_closure(value: Value) -> bool:
    """Tell whether a value holds a function that sees the variables of some frame."""
    return any(isinstance(getattr(kind, "value", None), Closure) for kind in within(value.kind))


def holds_new_arrays(value: Value) -> bool:
    """Tell whether a value needs the arena to keep something."""
    return any(map(arrays.is_new, origins(value.kind)))


def outer_name(function: FunctionType, name: str) -> Any:
    """Look a name up outside a function, as Python does."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    try:
        if name in cells:
            return cells[name].cell_contents
        return (
            function.__globals__[name] if name in function.__globals__ else getattr(builtins, name)
        )
    except (AttributeError, ValueError):
        raise Refusal(f"`{name}` is not defined") from None
