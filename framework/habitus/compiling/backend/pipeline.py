"""Rewrite the ordinary Python that Numba lacks, before Numba types a function."""

import ast
import linecache
import math
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import compiler, ir, ir_utils, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, register_pass

from habitus.compiling import layout as kinds
from habitus.compiling.backend import idioms
from habitus.compiling.backend.exponential import exp
from habitus.compiling.backend.lowering import CheckedLowering
from habitus.compiling.backend.objects import Struct, refusal
from habitus.compiling.fingerprint import from_library, nested_code, plain_function


@dataclass(frozen=True)
class Helper:
    """Stands in a function's code for a plain function that it calls."""

    function: Any


class _RenameSuper(ast.NodeTransformer):
    """Turn `super().name` into an attribute of `self` that `objects.member` understands."""

    def __init__(self, first_argument: str, position: int) -> None:
        self.first_argument, self.position = first_argument, position

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        match node.value:
            case ast.Call(func=ast.Name(id="super"), args=[]):
                owner = ast.Name(self.first_argument, ast.Load())
                node.value = ast.copy_location(owner, node.value)
                node.attr = f"{self.position} {node.attr}"
        return node


def without_super(function: FunctionType, cls: type) -> FunctionType:
    """Return a method whose `super()` calls Numba can read. This alone needs the source."""
    code = function.__code__
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    if "super" not in code.co_names or "__class__" not in cells:
        return function

    def find(tree: ast.Module) -> CodeType | None:
        everything = nested_code(compile(tree, code.co_filename, "exec", dont_inherit=True))
        place = code.co_name, code.co_firstlineno
        return next((c for c in everything if (c.co_name, c.co_firstlineno) == place), None)

    linecache.checkcache(code.co_filename)
    tree = ast.parse("".join(linecache.getlines(code.co_filename, function.__globals__)))
    written = find(tree)
    if written is None or (written.co_names, written.co_consts) != (code.co_names, code.co_consts):
        raise refusal("`super()` compiles only where the class's source can be read")
    position = cls.__mro__.index(cells["__class__"].cell_contents)
    rewritten = find(_RenameSuper(code.co_varnames[0], position).visit(tree))
    assert rewritten is not None
    closure = tuple(cells[name] for name in rewritten.co_freevars)
    copy = FunctionType(rewritten, function.__globals__, None, function.__defaults__, closure)
    copy.__kwdefaults__, copy.__dict__ = function.__kwdefaults__, function.__dict__
    return copy


@register_pass(mutates_CFG=False, analysis_only=False)
class ResolveNames(FunctionPass):
    """Replace helper functions by `Helper`s, and constant attributes by their values.

    The second lets Numba drop a branch such as `if self.planner is not None`.
    """

    _name = "habitus_resolve_names"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        """Rewrite the function's assignments."""
        function = state.func_ir
        for block in function.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                old, known = assignment.value, function._definitions[assignment.target.name]
                assignment.value = self._resolve(state, old)
                known[:] = [assignment.value if node is old else node for node in known]
        return True

    def _resolve(self, state: Any, node: Any) -> Any:
        if isinstance(node, ir.Global | ir.FreeVar):
            if node.value is print or node.value is breakpoint:
                error: Any = refusal(f"`{node.name}` needs Python")
                error.loc = node.loc
                raise error
            function = plain_function(exp if node.value is math.exp else node.value)
            return ir.Global(node.name, Helper(function), node.loc) if function else node
        if not (isinstance(node, ir.Expr) and node.op == "getattr"):
            return node
        owner = ir_utils.guard(ir_utils.get_definition, state.func_ir, node.value)
        if isinstance(owner, ir.Arg) and isinstance(kind := state.args[owner.index], Struct):
            field = kind.layouts[0].fields.get(node.attr) if len(kind.digests) == 1 else None
            return ir.Const(field.value, node.loc) if isinstance(field, kinds.Constant) else node
        space = owner.value if isinstance(owner, ir.Global | ir.FreeVar) else None
        is_exp = space is math and node.attr == "exp"
        if is_exp or (isinstance(space, ModuleType | type) and not from_library(space)):
            found = getattr(space, node.attr, ir.UNDEFINED)
            return self._resolve(state, ir.Global(node.attr, found, node.loc))
        return node


@register_pass(mutates_CFG=False, analysis_only=False)
class ReplaceIdioms(FunctionPass):
    """Send the NumPy calls that Numba lacks to `idioms`."""

    _name = "habitus_replace_idioms"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        """Rewrite the function's calls."""
        function = state.func_ir
        blocks = function.blocks.values()
        lines = [line for block in blocks for line in block.find_insts(ir.Assign)]
        made = {
            line.target.name: line
            for line in lines
            if len(function._definitions[line.target.name]) == 1
        }
        for call in (line.value for line in lines if getattr(line.value, "op", None) == "call"):
            callee = made.get(call.func.name)
            if callee and getattr(callee.value, "op", None) == "getattr":
                for line, value in self._replacements(call, callee, made):
                    line.value = ir.Global(line.target.name, value, line.loc)
                    function._definitions[line.target.name] = [line.value]
        return True

    def _replacements(self, call: Any, callee: Any, made: Any) -> Iterator[tuple[Any, Any]]:
        """Fit a call's arguments to its new callee, and yield the lines to change, with values."""

        def known(variable: Any) -> Any:
            node = getattr(made.get(variable.name), "value", None)
            return node.value if isinstance(node, ir.Const | ir.Global) else ir.UNDEFINED

        name, owner, keywords = callee.value.attr, callee.value.value, dict(call.kws)
        is_function = known(owner) is np
        for argument in (*call.args, *keywords.values()) if is_function or name == "astype" else ():
            if isinstance(kind := known(argument), type) and kind in idioms.DTYPES:
                yield made[argument.name], idioms.DTYPES[kind]
        if is_function and name == "clip" and len(call.args) == 3 and not keywords:
            if all(known(bound) is not None for bound in call.args[1:]):
                yield callee, Helper(idioms.clip)
            return
        arguments = list(call.args) if is_function else [owner, *call.args]
        keepdims = known(keywords.pop("keepdims")) if "keepdims" in keywords else False
        has_axis = "axis" in keywords or len(arguments) == 2
        if (
            name in idioms.REDUCTIONS
            and (call.kws or (is_function and has_axis))
            and len(arguments) <= 2
            and keywords.keys() <= {"axis", "ddof"}
            and (keepdims is False or (keepdims is True and has_axis))
        ):
            call.args, call.kws = arguments, list(keywords.items())
            yield callee, Helper(idioms.reduction(name, has_axis, keepdims))


@register_pass(mutates_CFG=False, analysis_only=False)
class DropClasses(FunctionPass):
    """Remove authors' classes that were named only to reach an attribute: they have no type."""

    _name = "habitus_drop_classes"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        """Replace each unused class by None."""
        statements = [line for block in state.func_ir.blocks.values() for line in block.body]
        names = [variable.name for line in statements for variable in line.list_vars()]
        for line in statements:
            if (
                isinstance(line, ir.Assign)
                and isinstance(line.value, ir.Global | ir.FreeVar)
                and isinstance(line.value.value, type)
                and names.count(line.target.name) == 1
            ):
                line.value = ir.Const(None, line.loc)
        return True


class Pipeline(compiler.CompilerBase):
    """Numba's own pipeline, with the passes above and a lowering that checks assignments."""

    def define_pipelines(self) -> list[Any]:
        """Return the one pipeline."""
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(ResolveNames, untyped_passes.InlineClosureLikes)
        passes.add_pass_after(ReplaceIdioms, ResolveNames)
        passes.add_pass_after(DropClasses, ReplaceIdioms)
        passes.passes = [
            (CheckedLowering if step is typed_passes.NativeLowering else step, description)
            for step, description in passes.passes
        ]
        passes.finalize()
        return [passes]
