"""Find the syntax tree of a function, and make sure that it is the code that Python runs."""

import ast
import contextlib
import inspect
import linecache
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import CodeType, FunctionType
from typing import Any

from habitus.compiling.fingerprint import nested_code
from habitus.compiling.translator.kinds import Refusal

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.GeneratorExp, ast.ListComp)


@dataclass(eq=False)
class Scope:
    """A function, a lambda or a comprehension."""

    node: Any

    def _own(self) -> Iterator[ast.AST]:
        """Yield the nodes that belong to this scope and not to one inside it."""
        for node in (pending := list(ast.iter_child_nodes(self.node))):
            yield node
            pending += () if isinstance(node, _SCOPES) else ast.iter_child_nodes(node)

    @cached_property
    def names(self) -> set[str]:
        """Its local variables."""
        found = set()
        for node in self._own():
            match node:
                case (
                    ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name) | ast.FunctionDef(name)
                ):
                    found.add(name)
                case ast.Global() | ast.Nonlocal() | ast.alias() | ast.ClassDef():
                    raise Refusal(
                        "`global`, `nonlocal`, `import` and `class` are not compiled here; "
                        "keep memory on `self`, and import at the top of the file"
                    )
        return found

    @cached_property
    def is_generator(self) -> bool:
        """Whether it yields."""
        return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in self._own())

    @cached_property
    def signature(self) -> inspect.Signature:
        """Its parameters, if it is written inside a compiled function."""
        given, kind = self.node.args, inspect.Parameter.POSITIONAL_OR_KEYWORD
        extras = given.posonlyargs, given.vararg, given.kwonlyargs, given.kwarg, given.defaults
        if any(extras) or getattr(self.node, "decorator_list", None):
            raise Refusal("an inner function may have only plain arguments; make it a method")
        return inspect.Signature([inspect.Parameter(each.arg, kind) for each in given.args])


@lru_cache(maxsize=4096)
def scope_of_node(node: ast.AST) -> Scope:
    """Return the scope that a node opens."""
    return Scope(node)


def _essence(code: Any) -> Any:
    if not isinstance(code, CodeType):
        return repr(sorted(map(repr, code)) if isinstance(code, frozenset) else code)
    return code.co_code, code.co_names, code.co_varnames, tuple(map(_essence, code.co_consts))


@lru_cache(maxsize=256)
def _functions_in(text: str, in_pieces: bool) -> dict[Any, list[ast.AST]]:
    """Return a file's functions by first line and code. A notebook compiles a cell `in_pieces`."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
        pieces = [ast.Module([each], []) for each in tree.body] if in_pieces else [tree]
        compiled = [compile(piece, "", "exec", dont_inherit=True) for piece in pieces]
    nodes: dict[int, list[ast.AST]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            lines = [each.lineno for each in (node, *getattr(node, "decorator_list", ()))]
            nodes.setdefault(min(lines), []).append(node)
    codes = (code for each in compiled for code in nested_code(each))
    return {(c.co_firstlineno, _essence(c)): nodes.get(c.co_firstlineno, []) for c in codes}


def _texts(function: FunctionType) -> Iterator[str]:
    """Yield what may be a function's file: as it was read, as it is now, or after `python -c`."""
    name = function.__code__.co_filename
    yield "".join(linecache.getlines(name, function.__globals__))
    linecache.checkcache(name)
    yield "".join(linecache.getlines(name, function.__globals__))
    yield from sys.orig_argv if name == "<string>" else ()


def scope_of(function: FunctionType) -> Scope:
    """Return a function's syntax tree."""
    code = function.__code__
    for text, in_pieces in ((t, p) for t in _texts(function) for p in (False, True)):
        with contextlib.suppress(SyntaxError):
            nodes = _functions_in(text, in_pieces).get((code.co_firstlineno, _essence(code)), [])
            if len(nodes) == 1:
                return scope_of_node(nodes[0])
    raise Refusal(
        f"the source of `{function.__name__}` cannot be found, or has changed since it was loaded; "
        "define it in a file or a notebook cell, on lines of its own"
    )
