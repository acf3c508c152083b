"""Translate calls.

An author's function becomes one LLVM function for each set of argument kinds. The library's
functions, lambdas and generators are written out where they are called.
"""

import ast
import inspect
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import lru_cache
from types import FunctionType, MethodType
from typing import Any

from habitus.compiling.fingerprint import from_library, module_name
from habitus.compiling.hints import hint_of
from habitus.compiling.translator import arrays, library, machine, reductions  # noqa: F401
from habitus.compiling.translator.code import TOP, Unreachable
from habitus.compiling.translator.frames import (
    Closure,
    Frame,
    StartAgain,
    has_closure,
    holds_new_arrays,
)
from habitus.compiling.translator.intrinsics import HANDLERS
from habitus.compiling.translator.iteration import Body, Generator, is_used_up
from habitus.compiling.translator.kinds import (
    NONE,
    Array,
    Group,
    Kind,
    Refusal,
    Union,
    Value,
    group,
    known,
    loosened,
    origins,
    scalar,
    words,
)
from habitus.compiling.translator.module import Function, Module
from habitus.compiling.translator.objects import ARGUMENT
from habitus.compiling.translator.source import Scope, scope_of
from habitus.compiling.translator.statements import Statements

SHORT = 3000  # bytes of bytecode. Whether to inline a longer function is left to LLVM.
DEEPEST = 128  # recursive calls; Python's own limit is further on
_signature = lru_cache(maxsize=4096)(lambda f: inspect.signature(f, follow_wrapped=False))


def _relabelled(kind: Kind, label: Callable[[Any], set[Hashable]]) -> Kind:
    """Rename the origins of new arrays, which mean something only within one function."""
    if isinstance(kind, Group | Union):
        return replace(kind, items=tuple(_relabelled(item, label) for item in kind.items))
    if not isinstance(kind, Array):
        return kind
    each = (label(origin) if arrays.is_new(origin) else {origin} for origin in kind.origins)
    return replace(kind, origins=frozenset().union(*each))


def result_type(returns: Kind | None) -> str:
    """Return what a function gives back: the arena's top, then its result's parts."""
    return "{" + ", ".join(("i64", *(returns.parts if returns else ()))) + "}"


class Translator(Statements):
    """Translates one function."""

    def call(self, callee: Any, *arguments: Value, **keywords: Value) -> Value:
        """Translate a call of a Python function."""
        return self.invoke(known(callee), list(arguments), keywords)

    def invoke(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """Translate a call of any value."""
        if callee.is_a(MethodType):
            function, itself = callee.items
            return self.each(lambda f: self.invoke(f, [itself, *arguments], keywords), function)
        thing = getattr(callee.kind, "value", None)
        name = words(callee.kind)
        if isinstance(thing, Closure):
            given = self._bind(thing.scope.signature, name, arguments, keywords)
            return self._inline(thing.scope, thing.parent.function, given, thing.parent)
        if isinstance(thing, Hashable) and (handler := HANDLERS.get(thing)):
            self._bind(_signature(handler), name, [NONE, *arguments], keywords, checks_only=True)

            def handle(_: Value, *values: Value) -> Value:
                named = dict(zip(keywords, values[len(arguments) :], strict=True))
                return handler(self, *values[: len(arguments)], **named)

            return self.each_within(handle, NONE, *arguments, *keywords.values())
        thing = library.REPLACES.get(thing, thing) if isinstance(thing, Hashable) else thing
        if not isinstance(thing, FunctionType) or from_library(thing):
            raise Refusal(_not_compiled(name, thing))
        scope, given = scope_of(thing), self._bind(_signature(thing), name, arguments, keywords)
        is_ours = thing.__module__.startswith(__package__) and not hint_of(thing)
        if is_ours or scope.is_generator or any(map(has_closure, given.values())):
            return self._inline(scope, thing, given)
        return self._call_function(thing, given)

    def _bind(
        self,
        signature: inspect.Signature,
        name: str,
        arguments: list[Value],
        keywords: dict[str, Value],
        checks_only: bool = False,
    ) -> dict[str, Value]:
        try:
            bound = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise Refusal(f"{name} is not compiled with these arguments: {error}") from None
        given = {}
        for text, parameter in () if checks_only else signature.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                raise Refusal("`**` is not compiled; name each argument")
            if parameter.kind is parameter.VAR_POSITIONAL:
                given[text] = group(tuple, list(bound.get(text, ())))
            else:
                given[text] = bound.get(text) or arrays.constant(self, parameter.default)
        return given

    def _body(self, frame: Frame, given: dict[str, Value]) -> Value:
        """Translate a function's body in a new frame, and return its result."""

        def body(end: object) -> Value:
            frame.returns_to, node = end, frame.scope.node
            with self.inside(frame):
                for text, value in given.items():
                    self.store(ast.Name(text), value)
                if isinstance(node, ast.Lambda):
                    return self.evaluate(node.body)
                self.run(node.body)
            return NONE

        result = self.joined(body)
        if has_closure(result) or (frame.is_authors and is_used_up(result)):
            raise Refusal("a function or an iterator cannot be returned; use `yield`")
        return result

    def _inline(
        self,
        scope: Scope,
        function: FunctionType,
        given: dict[str, Value],
        parent: Frame | None = None,
    ) -> Value:
        def run(body: Body | None) -> Any:
            if self.depth > 40:
                raise Refusal("a generator or an inner function calls itself; make it a method")
            return self._body(Frame(scope, function, self.depth + 1, parent, yields_to=body), given)

        return known(Generator(run)) if scope.is_generator else run(None)

    def _call_function(self, function: FunctionType, given: dict[str, Value]) -> Value:
        values = [loosened(value) for value in given.values()]
        for value in values:
            self.check_current(value)
            if is_used_up(value):
                raise Refusal("an iterator is compiled only where it is used; pass an array")
        kinds = tuple(_relabelled(value.kind, lambda _: {ARGUMENT}) for value in values)
        callee, depth = translate(self.module, function, kinds), "%depth"
        returns = callee.returns
        if not callee.text:  # it is still being translated, so this call is inside it
            callee.is_recursive, returns = True, self.module.facts.get(callee.name)
            self.function.relies_on.add((callee.name, returns))
            self.require(self.whole("icmp slt", depth, str(DEEPEST)), "the recursion is too deep")
            depth = self.whole("add", depth, "1")
        self.function.callees.append(callee)
        self.function.relies_on |= callee.relies_on
        self.function.refusals += callee.refusals
        self.rebound += callee.rebinds

        form, top = result_type(returns), self.variables[TOP].register
        parts = (f", {t} {r}" for v in values for t, r in zip(v.kind.parts, v.parts, strict=True))
        result = self.emit(
            f"call {form} {callee.name}(ptr %arena, i64 {top}, i64 {depth}{''.join(parts)})"
        )
        if returns is None:
            self.fail("")
        passed = {origin for v in values for origin in origins(v.kind) if arrays.is_new(origin)}
        kind = _relabelled(returns, lambda o: passed if o == ARGUMENT else {(self.spot(), o[1])})
        own = [self.emit(f"extractvalue {form} {result}, {n}") for n in range(1 + len(kind.parts))]
        value = Value(kind, tuple(own[1:]), len(self.rebound))
        if holds_new_arrays(value):
            self.assign(TOP, scalar(int, own[0]))
        return value

    def write(self, source: FunctionType, kinds: tuple[Kind, ...]) -> None:
        """Translate a whole function."""
        function, scope = self.function, scope_of(source)
        values = [Value(kind, tuple(self.fresh() for _ in kind.parts), 0) for kind in kinds]
        self.frame, self.place = Frame(scope, source, 1), (source.__code__.co_filename, scope.node)
        try:
            result = self._body(
                self.frame, dict(zip(_signature(source).parameters, values, strict=True))
            )
            self.check_current(result)
            function.returns = result.kind
            if function.is_recursive:
                function.returns = self.module.widen(function.name, loosened(result).kind)
            form, packed = result_type(function.returns), "poison"
            parts = [self.variables[TOP].register, *self.module.parts(result, function.returns)]
            for n, (part, r) in enumerate(zip(form[1:-1].split(", "), parts, strict=True)):
                packed = self.emit(f"insertvalue {form} {packed}, {part} {r}, {n}")
            self.block.append(f"ret {form} {packed}")
        except Unreachable:
            function.returns = self.module.facts.get(function.name)
        function.rebinds = {origin for origin in self.rebound if not arrays.is_new(origin)}
        if function.is_recursive and function.rebinds:
            raise Refusal("a recursive function must change arrays in place, with `[:] =`")
        arguments = (
            f", {t} {r}" for v in values for t, r in zip(v.kind.parts, v.parts, strict=True)
        )
        inlines = len(source.__code__.co_code) < SHORT and not function.is_recursive
        function.text = self._text("".join(arguments), hint_of(source) or "alwaysinline" * inlines)

    def _text(self, arguments: str, hints: str) -> str:
        form = result_type(self.function.returns)
        head = f"{form} {self.function.name}(ptr %arena, i64 %top, i64 %depth{arguments})"
        lines = [f"define internal {head} nounwind {hints} {{"]
        for number in sorted(self.sizes):
            lines.append(f"%at{number} = getelementptr i64, ptr @sizes, i64 {number}")
            lines.append(
                f"%size{number} = load i64, ptr %at{number}, !invariant.load !0, !range !2"
            )
        lines.append(f"br label {self.blocks[0][0]}")
        for name, *instructions in self.blocks:
            lines += [f"{name[1:]}:", *instructions]
        for site in sorted(self.failures):
            lines += [f"failed{site}:", f"call void @fail(ptr %arena, i64 {site})", "unreachable"]
        return "\n".join([*lines, "}"])


def _not_compiled(name: str, thing: object) -> str:
    if module_name(type(thing)).startswith("numba"):
        return (
            f"{name} is compiled by Numba, whose arithmetic is not Python's; remove its decorator"
        )
    if thing in (print, breakpoint):
        return f"{name} needs Python; use `record` to see a number"
    if isinstance(thing, type):
        return f"no {name} can be made in a step; create memory in `setup`, as NumPy arrays"
    return f"{name} is not compiled; write it with loops, `math` and NumPy's everyday functions"


def translate(module: Module, source: FunctionType, kinds: tuple[Kind, ...]) -> Function:
    """Return a function's translation for arguments of these kinds."""
    key = source, kinds
    while key not in module.functions:
        number = module.names.setdefault(key, len(module.names))
        name = f'@"{source.__qualname__.encode("ascii", "replace").decode()}.{number}"'
        module.functions[key] = function = Function(name)
        try:
            Translator(module, function).write(source, kinds)
        except (StartAgain, Refusal) as error:
            while module.functions.popitem()[0] != key:  # those that it called may call it
                pass
            if isinstance(error, Refusal):
                raise
    return module.functions[key]
