"""Translate statements."""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from habitus.compiling.translator import arrays, indexing, iteration, objects
from habitus.compiling.translator.code import Unreachable
from habitus.compiling.translator.expressions import OPERATORS, Expressions
from habitus.compiling.translator.frames import StartAgain, has_closure, holds_new_arrays
from habitus.compiling.translator.kinds import NONE, Array, Refusal, Value, words

_NOT_COMPILED = "this kind of statement is not compiled; use `if`, `for` and `while`"
_IN_PLACE = "use a NumPy array, or assign to an item's `[:]`"


class Statements(Expressions):
    """Translates statements. Each method is named after the node that it takes."""

    def run(self, statements: Sequence[ast.stmt]) -> None:
        """Translate statements in turn.

        One that is refused ends its path and is noted. It may yet compile, once the kinds of the
        attributes that it reads are fully known.
        """
        for statement in statements:
            take_back = self.checkpoint()
            with self.at(statement):
                try:
                    if (method := getattr(self, f"on_{type(statement).__name__}", None)) is None:
                        raise Refusal(_NOT_COMPILED)
                    method(statement)
                except (Unreachable, StartAgain, RecursionError):
                    raise
                except Exception as error:  # a constant may be wrong in any way, as a dtype of 2 is
                    refusal = error if isinstance(error, Refusal) else Refusal(f"{error}")
                    if not self.frame.is_authors:
                        raise refusal from None
                    take_back()
                    self.function.refusals.append(f"{self.where()} ({refusal})")
                    self.fail(str(refusal))

    def on_Pass(self, node: ast.Pass) -> None:
        pass

    def on_Expr(self, node: ast.Expr) -> None:
        match node.value:
            case ast.Yield(value):
                self._yield(self.evaluate(value) if value else NONE)
            case ast.YieldFrom(value):
                self.iterate(self.evaluate(value), self._yield, node)
            case value:
                self.evaluate(value)

    def _yield(self, value: Value) -> None:
        assert self.frame.yields_to is not None
        if has_closure(value):
            raise Refusal("a function cannot be yielded")
        self.frame.kept += 1  # the loop's body may keep arrays
        self.frame.yields_to(value)

    def on_FunctionDef(self, node: ast.FunctionDef) -> None:
        self.assign(self.frame.name(node.name), self.on_Lambda(node))

    def store(self, target: ast.AST, value: Value) -> None:
        """Translate an assignment."""
        match target:
            case ast.Name(text):
                if self.frame.is_authors and iteration.is_used_up(value):
                    raise Refusal("an iterator is compiled only where it is used; give it no name")
                self.frame.kept += holds_new_arrays(value)
                self.assign(self.frame.name(text), value)
            case ast.Tuple(targets) | ast.List(targets):
                items = self.each(lambda one: iteration.unpack(self, one, len(targets)), value)
                for each, item in zip(targets, items.items, strict=True):
                    self.store(each, item)
            case ast.Attribute(owner, name):
                self._set_attribute(self.evaluate(owner), name, value)
            case ast.Subscript(container, index):
                self.each_within(self._set_item, *self.evaluate_all([container, index]), value)
            case _:
                raise Refusal("`*` is not compiled in an assignment; use a slice")

    def _set_attribute(self, owner: Value, name: str, value: Value) -> None:
        def set_one(one: Value, new: Value) -> Value:
            objects.set_attribute(self, one, self.attribute_name(name), new)
            return NONE

        self.each(set_one, owner, value)

    def _set_item(self, container: Value, index: Value, value: Value) -> Value:
        if not isinstance(container.kind, Array):
            raise Refusal(f"the items of {words(container.kind)} cannot be replaced; {_IN_PLACE}")
        indexing.set_item(self, container, index, value)
        return NONE

    def on_Assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.store(target, value)
        match node:  # after `self.q = q`, the variable is the attribute's array
            case ast.Assign([ast.Attribute(ast.Name() as owner, name)], ast.Name(text)) if (
                text in self.frame.scope.names and objects.has_array(self.evaluate(owner), name)
            ):
                self.assign(self.frame.name(text), self.attribute(self.evaluate(owner), name))

    def on_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.store(node.target, self.evaluate(node.value))

    def on_AugAssign(self, node: ast.AugAssign) -> None:
        function = OPERATORS[type(node.op)]

        def changed(old: Value) -> Value:
            return self.each_within(partial(self._update, function), old, self.evaluate(node.value))

        def change_item(container: Value, index: Value) -> Value:
            old = iteration.get_item(self, container, index)
            new = changed(old)
            if arrays.is_array(old) and (container.is_a(list) or indexing.is_view(old, container)):
                return NONE
            return self.each(partial(self._set_item, container, index), new)

        def change_attribute(owner: Value, name: str) -> Value:
            new = changed(self.attribute(owner, name))
            if not objects.has_array(owner, self.attribute_name(name)):
                self._set_attribute(owner, name, new)
            return NONE

        match node.target:
            case ast.Name() as target:
                self.store(target, changed(self.on_Name(target)))
            case ast.Attribute(owner, name):
                self.each(lambda one: change_attribute(one, name), self.evaluate(owner))
            case ast.Subscript(container, index):
                self.each_within(change_item, *self.evaluate_all([container, index]))

    def _update(self, function: Any, old: Value, operand: Value) -> Value:
        if arrays.is_array(old) and function is not OPERATORS[ast.MatMult]:
            return arrays.update(self, function, old, operand)
        if arrays.is_array_like(old):
            raise Refusal(
                f"this does not change {words(old.kind)} in compiled code; assign to `[:]`"
            )
        return self.operate(function, old, operand)

    def on_Return(self, node: ast.Return) -> None:
        self.jump(self.frame.returns_to, self.evaluate(node.value) if node.value else NONE)

    def on_Raise(self, node: ast.Raise) -> None:
        match node.exc:
            case ast.Call(args=[ast.Constant(str(why))]) if not self.frame.is_authors:
                self.fail(why)
        self.fail("it raises an error")

    def on_Assert(self, node: ast.Assert) -> None:
        with self.label() as holds:
            self.test(node.test, holds, wanted=False)
            self.fail("the assertion fails")

    def on_If(self, node: ast.If) -> None:
        with self.label() as end:
            with self.label() as otherwise:
                self.test(node.test, otherwise)
                self.run(node.body)
                self.jump(end)
            self.run(node.orelse)

    def _loop(
        self, node: ast.For | ast.While, repeat: Callable[[Callable[[], None]], None]
    ) -> None:
        frame = self.frame

        def body() -> None:
            with self.label() as following:
                frame.loops.append((end, following))
                try:
                    self.run(node.body)
                finally:
                    frame.loops.pop()

        with self.label() as end:
            repeat(body)
            self.run(node.orelse)

    def on_For(self, node: ast.For) -> None:
        source = self.evaluate(node.iter)

        def turn(body: Callable[[], None], item: Value) -> None:
            self.store(node.target, item)
            body()

        self._loop(node, lambda body: self.iterate(source, partial(turn, body), node))

    def on_While(self, node: ast.While) -> None:
        def repeat(body: Callable[[], None]) -> None:
            def turn(_: str) -> None:
                self.test(node.test, done)
                body()

            with self.label() as done:
                self.repeat(None, turn, (node, self.depth))

        self._loop(node, repeat)

    def on_Break(self, node: ast.Break) -> None:
        self.jump(self.frame.loops[-1][0])

    def on_Continue(self, node: ast.Continue) -> None:
        self.jump(self.frame.loops[-1][1])
