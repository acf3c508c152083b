"""Translate expressions."""

import ast
import enum
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from types import EllipsisType, FunctionType, NoneType
from typing import Any

import numpy as np

from habitus.compiling.translator import arrays, intrinsics, iteration, library, routines
from habitus.compiling.translator.code import Name
from habitus.compiling.translator.frames import Closure, Frame, Frames, has_closure, outer_name
from habitus.compiling.translator.iteration import Body, Generator
from habitus.compiling.translator.kinds import (
    NONE,
    UNBOUND,
    Instance,
    Known,
    Refusal,
    Union,
    Value,
    group,
    join,
    known,
    members,
    scalar,
    within,
)
from habitus.compiling.translator.source import scope_of_node

OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.MatMult: operator.matmul,
}
_UNIQUE = (NoneType, EllipsisType, enum.Enum, type, FunctionType, np.ufunc)
MOST_MIXED = 3


class Expressions(Frames):
    """Translates expressions. Each method is named after the node that it takes."""

    def iterate(self, source: Value, body: Body, node: ast.AST) -> None:
        """Write a body for each item. It stays in this frame, though a generator has its own."""
        frame = self.frame

        def turn(item: Value) -> None:
            with self.inside(frame, is_new=False):
                body(item)

        iteration.iterate(self, source, turn, (node, self.depth))

    def evaluate(self, node: ast.AST) -> Value:
        """Translate any expression."""
        method = getattr(self, f"on_{type(node).__name__}", None)
        if method is None:
            raise Refusal("this kind of expression is not compiled; use numbers and NumPy arrays")
        outer = self.place
        if self.frame.is_authors:
            self.place = self.frame.function.__code__.co_filename, node
        try:
            return method(node)  # type: ignore[no-any-return]
        finally:
            self.place = outer

    def evaluate_all(self, nodes: Sequence[ast.AST]) -> list[Value]:
        """Translate expressions in order, and spread those that have a star."""
        values = []
        for node in nodes:
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node)
            if isinstance(node, ast.Starred) and not value.is_a(tuple, list):
                raise Refusal("`*` spreads only tuples")
            values += value.items if isinstance(node, ast.Starred) else [value]
        return values

    def on_Constant(self, node: ast.Constant) -> Value:
        return known(node.value)

    def attribute_name(self, name: str) -> str:
        """Return an attribute's name as Python keeps it: a private one has its class's in front."""
        owner = self.frame.function.__qualname__.split(".")[-2:-1]
        is_private = name.startswith("__") and not name.endswith("__") and owner
        return f"_{owner[0].lstrip('_')}{name}" if is_private else name

    def attribute(self, owner: Value, name: str) -> Value:
        """Translate `owner.name`."""
        name = self.attribute_name(name)
        return self.each(lambda one: intrinsics.get_attribute(self, one, name), owner)

    def on_Attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.evaluate(node.value), node.attr)

    def on_Subscript(self, node: ast.Subscript) -> Value:
        values = self.evaluate_all([node.value, node.slice])
        return self.each_within(partial(iteration.get_item, self), *values)

    def each_within(self, body: Callable[..., Value], *values: Value) -> Value:
        """Do what `each` does, for the unions inside tuples and slices too."""
        for position, value in enumerate(values):
            if value.is_a(tuple, list, slice) and position > 0 and _has_union(value):
                if sum(isinstance(kind, Union) for kind in within(value.kind)) > MOST_MIXED:
                    raise Refusal("too many items may be whole numbers or floats; write 0.0, not 0")
                count, cls = len(value.items), value.kind.cls

                def regrouped(
                    *flat: Value, at: int = position, n: int = count, cls: type = cls
                ) -> Value:
                    return body(*flat[:at], group(cls, list(flat[at : at + n])), *flat[at + n :])

                return self.each_within(
                    regrouped, *values[:position], *value.items, *values[position + 1 :]
                )
        return self.each(body, *values)

    def on_Slice(self, node: ast.Slice) -> Value:
        bounds = (node.lower, node.upper, node.step)
        return group(slice, [self.evaluate(each) if each else NONE for each in bounds])

    def on_Tuple(self, node: Any) -> Value:
        return group(tuple, self.evaluate_all(node.elts))

    def on_List(self, node: ast.List) -> Value:
        return group(list, self.evaluate_all(node.elts))

    def on_NamedExpr(self, node: ast.NamedExpr) -> Value:
        if isinstance(self.frame.scope.node, ast.GeneratorExp | ast.ListComp):
            raise Refusal("`:=` is not compiled in a comprehension; write a loop")
        self.store(node.target, value := self.evaluate(node.value))
        return value

    def on_Lambda(self, node: ast.Lambda | ast.FunctionDef) -> Value:
        return known(Closure(scope_of_node(node), self.frame))

    def operate(self, function: Any, *values: Value) -> Value:
        """Translate an operator, for values that are not unions."""
        first, last = values[0], values[-1]
        if function is operator.matmul and any(map(arrays.is_array, values)):
            return self.call(routines.matmul, *values)
        if function is operator.mul and first.is_a(list) and not arrays.is_array_like(last):
            return self.call(library.repeated, *values)
        if function in (operator.eq, operator.ne):
            if first.is_a(tuple) and last.is_a(tuple):
                is_same = self.call(library.same_items, *values)
                return is_same if function is operator.eq else self.negation(is_same)
            is_name = [isinstance(getattr(v.kind, "value", 0), str | None) for v in values]
            if any(is_name) and any(v.kind.family in ("bool", "int", "float") for v in values):
                return known(function is operator.ne)
        return arrays.apply(self, function, *values)

    def on_BinOp(self, node: ast.BinOp) -> Value:
        values = self.evaluate_all([node.left, node.right])
        return self.each_within(partial(self.operate, OPERATORS[type(node.op)]), *values)

    def on_UnaryOp(self, node: ast.UnaryOp) -> Value:
        value = self.evaluate(node.operand)
        if isinstance(node.op, ast.Not):
            return self.negation(value)
        return self.each(partial(self.operate, OPERATORS[type(node.op)]), value)

    def truth(self, value: Value) -> Value:
        """Translate `bool(value)`."""
        return self.each(partial(intrinsics.truth, self), value)

    def negation(self, value: Value) -> Value:
        """Translate `not value`."""
        if isinstance((holds := self.truth(value)).kind, Known):
            return known(not holds.kind.value)
        return scalar(bool, self.emit(f"xor i1 {holds.register}, true"))

    def jump_if(self, holds: Value, target: object, result: Value | None = None) -> None:
        """Jump if a truth value is true."""
        if not isinstance(holds.kind, Known):
            with self.when(holds.register):
                self.jump(target, result)
        elif holds.kind.value:
            self.jump(target, result)

    def on_BoolOp(self, node: ast.BoolOp) -> Value:
        decides = self.truth if isinstance(node.op, ast.Or) else self.negation

        def operands(end: object) -> Value:
            for each in node.values[:-1]:
                value = self.evaluate(each)
                self.jump_if(decides(value), end, value)
            return self.evaluate(node.values[-1])

        return self.joined(operands)

    def on_Compare(self, node: ast.Compare) -> Value:
        def links(end: object) -> Value:
            left = self.evaluate(node.left)
            for relation, each in zip(node.ops, node.comparators, strict=True):
                is_choice = isinstance(each, ast.Set) and isinstance(relation, ast.In | ast.NotIn)
                right = self.on_Tuple(each) if is_choice else self.evaluate(each)
                result, left = self.each(partial(self._relate, relation), left, right), right
                if each is not node.comparators[-1]:
                    self.jump_if(self.negation(result), end, result)
            return result

        return self.joined(links)

    def _relate(self, relation: ast.cmpop, left: Value, right: Value) -> Value:
        if isinstance(relation, ast.In | ast.NotIn):
            if isinstance(getattr(right.kind, "value", None), set | frozenset | dict):
                right = arrays.constant(self, tuple(sorted(right.kind.value, key=repr)))
            found = self.call(library.contains, right, left)
            return found if isinstance(relation, ast.In) else self.negation(found)
        if not isinstance(relation, ast.Is | ast.IsNot):
            return self.operate(OPERATORS[type(relation)], left, right)
        singles = [each.kind.value for each in (left, right) if isinstance(each.kind, Known)]
        if not any(isinstance(each, _UNIQUE) for each in singles):
            raise Refusal("`is` compiles for None and for members of an enum; compare numbers")
        return known((left.kind == right.kind) == isinstance(relation, ast.Is))

    def test(self, node: ast.expr, otherwise: object, wanted: bool = True) -> None:
        """Go on where a condition is as wanted, and jump where it is not."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                self.test(operand, otherwise, not wanted)
            case ast.BoolOp(kind, operands) if isinstance(kind, ast.And) == wanted:
                for operand in operands:
                    self.test(operand, otherwise, wanted)
            case ast.BoolOp(_, [*earlier, last]):
                with self.label() as settled:
                    for operand in earlier:
                        self.test(operand, settled, not wanted)
                    self.test(last, otherwise, wanted)
            case ast.Compare(
                ast.Name(text), [ast.Is() | ast.IsNot() as kind], [ast.Constant(None)]
            ) if self._may_be_none(name := self.frame.name(text)):
                self._split(name, otherwise, isinstance(kind, ast.Is) == wanted)
            case _:
                with self.at(node):
                    fails = (self.negation if wanted else self.truth)(self.evaluate(node))
                self.jump_if(fails, otherwise)

    def _may_be_none(self, name: Name) -> bool:
        kinds = members(self.variables.get(name, NONE).kind)
        return len(kinds) > 1 and NONE.kind in kinds and UNBOUND.kind not in kinds

    def _split(self, name: Name, otherwise: object, wants_none: bool) -> None:
        """Test a variable for None, and let each side know the answer."""
        union = self.variables[name]
        others = [member for member in union.items if member != NONE]
        parts = (union.register,) * (len(others) > 1) + union.parts[1:]
        rest = Value(reduce(join, (each.kind for each in others)), parts, union.born)
        relation = "ne" if wants_none else "eq"
        with self.when(
            self.emit(f"icmp {relation} i16 {union.register}, {self.module.tag(NONE.kind)}")
        ):
            self.assign(name, rest if wants_none else NONE)
            self.jump(otherwise)
        self.assign(name, NONE if wants_none else rest)

    def on_IfExp(self, node: ast.IfExp) -> Value:
        def arms(end: object) -> Value:
            with self.label() as otherwise:
                self.test(node.test, otherwise)
                self.jump(end, self.evaluate(node.body))
            return self.evaluate(node.orelse)

        return self.joined(arms)

    def on_Call(self, node: ast.Call) -> Value:
        callee, arguments = self.evaluate(node.func), self.evaluate_all(node.args)
        if not all(keyword.arg for keyword in node.keywords):
            raise Refusal("`**` is not compiled; name each argument")
        keywords = {str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords}
        if callee == known(super):
            first = ast.Name(self.frame.function.__code__.co_varnames[0], ast.Load())
            own = arguments or [
                known(outer_name(self.frame.function, "__class__")),
                self.on_Name(first),
            ]
            if isinstance(own[-1].kind, Instance):
                return group(super, own)
        return self.each(lambda one: self.invoke(one, arguments, keywords), callee)

    def _comprehension(self, node: ast.GeneratorExp | ast.ListComp, first: Value) -> Generator:
        parent = self.frame

        def clause(number: int, source: Value, body: Body) -> None:
            def turn(item: Value) -> None:
                self.store(node.generators[number].target, item)
                with self.label() as skipped:
                    for condition in node.generators[number].ifs:
                        self.test(condition, skipped)
                    if number + 1 < len(node.generators):
                        clause(number + 1, self.evaluate(node.generators[number + 1].iter), body)
                    else:
                        if has_closure(item := self.evaluate(node.elt)):
                            raise Refusal("a comprehension cannot make functions")
                        body(item)

            self.iterate(source, turn, node.generators[number])

        def run(body: Body) -> None:
            with self.inside(Frame(scope_of_node(node), parent.function, self.depth + 1, parent)):
                clause(0, first, body)

        return Generator(run)

    def on_GeneratorExp(self, node: ast.GeneratorExp) -> Value:
        return known(self._comprehension(node, self.evaluate(node.generators[0].iter)))

    def on_ListComp(self, node: ast.ListComp) -> Value:
        if len(node.generators) > 1:
            raise Refusal("a list compiles with one `for`; fill a NumPy array in loops")
        first = self.evaluate(node.generators[0].iter)
        room = iteration.sized(self, first).length
        return iteration.collect(self, room, self._comprehension(node, first).run)


def _has_union(value: Value) -> bool:
    return any(
        isinstance(v.kind, Union) or (v.is_a(tuple, list, slice) and _has_union(v))
        for v in value.items
    )
