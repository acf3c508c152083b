"""Generate the code for assignments to attributes, so that they behave as in Python."""

from typing import Any

import numpy as np
from numba.core import cgutils, errors, ir, ir_utils, typed_passes, types
from numba.core.compiler_machinery import register_pass
from numba.np import arrayobj, numpy_support

from habitus.compiling import layout as kinds
from habitus.compiling.backend import objects
from habitus.compiling.backend.indexing import IndexingLower
from habitus.compiling.backend.objects import WORD, Struct, refusal
from habitus.compiling.hints import is_rare
from habitus.compiling.layout import Layout, Shared


class _Lower(IndexingLower):
    def pre_lower(self) -> None:
        super().pre_lower()
        if is_rare(self.func_ir.func_id.func):
            self.function.attributes.update(("cold", "noinline"))

    def lower_inst(self, statement: Any) -> Any:
        if not (
            isinstance(statement, ir.SetAttr)
            and isinstance(owner := self.typeof(statement.target.name), Struct)
        ):
            return super().lower_inst(statement)

        def emit(layout: Layout, data: Any) -> Any:
            try:
                self._assign(statement, layout, data)
            except errors.TypingError as error:
                error.loc = statement.loc
                raise
            return WORD(0)

        return objects.by_layout(
            self.builder, owner, self.loadvar(statement.target.name), WORD, emit
        )

    def _assign(self, statement: Any, layout: Layout, data: Any) -> None:
        name, given = statement.attr, types.unliteral(self.typeof(statement.value.name))
        field = objects.member(layout, name)
        if issubclass(layout.cls, Shared):
            raise refusal(f"`{name}` is shared by all subjects")
        if isinstance(field, kinds.Number) and isinstance(given, types.Number | types.Boolean):
            self._assign_number(statement, layout, field, data)
        elif isinstance(field, kinds.Array) and isinstance(given, types.Array):
            self._assign_array(statement, layout, field, data)
        else:
            raise refusal(f"`setup` must create `{name}` with the kind of value that it gets here")

    def _assign_number(
        self, statement: Any, layout: Layout, field: kinds.Number, data: Any
    ) -> None:
        given = self.typeof(statement.value.name)
        dtype = numpy_support.as_dtype(types.unliteral(given))
        if dtype.kind == "c":
            raise refusal("complex numbers are not compiled")
        if not np.can_cast(dtype, field.dtype) and not (
            dtype.kind in "iu" and field.dtype.itemsize == 8
        ):
            wider = "f8" if dtype.kind == "f" else "i8"
            raise objects.WidenError(layout.cls.__name__, statement.attr, wider)
        kind = numpy_support.from_dtype(field.dtype)
        value = self.context.cast(self.builder, self.loadvar(statement.value.name), given, kind)
        stored = self.context.get_data_type(kind)
        offset = objects.size(self.builder, layout.symbol(statement.attr))
        pointer = objects.place(self.builder, data, offset, stored)
        objects.store(
            self.context, self.builder, kind, value, pointer, f"{layout}.{statement.attr}"
        )

    def _assign_array(self, statement: Any, layout: Layout, field: kinds.Array, data: Any) -> None:
        """Copy into the record, where Python would rebind. Refuse wherever that could be seen."""
        context, builder, name = self.context, self.builder, statement.attr
        source = ir_utils.guard(ir_utils.get_definition, self.func_ir, statement.value)
        if getattr(source, "op", None) == "inplace_binop" and self._views(source.lhs, name):
            return
        kind = objects.field_type(context.typing_context, layout, name, field)
        if self.typeof(statement.value.name) != kind:
            raise refusal(f"`{name}` would change its type or its number of dimensions")
        if self._is_aliased(statement):
            raise refusal(f"another name refers to the same array; write `{name}[:] = ...`")
        new = arrayobj.make_array(kind)(context, builder, self.loadvar(statement.value.name))
        objects.raise_if(context, builder, cgutils.is_null(builder, new.meminfo))
        for axis, length in enumerate(cgutils.unpack_tuple(builder, new.shape)):
            wanted = objects.size(builder, layout.symbol(name, axis))
            objects.raise_if(context, builder, builder.icmp_signed("!=", length, wanted))
        offset = objects.size(builder, layout.symbol(name))
        target = objects.place(builder, data, offset, new.data.type.pointee)
        cgutils.raw_memcpy(builder, target, new.data, new.nitems, field.dtype.itemsize)

    def _views(self, variable: Any, attribute: str, depth: int = 8) -> bool:
        """Tell whether a variable may be the attribute's array, or a part of it."""
        if not isinstance(self.typeof(variable.name), types.Array) or depth == 0:
            return False
        for node in self.func_ir._definitions[variable.name]:
            if getattr(node, "op", None) == "getattr" and node.attr == attribute:
                return True
            if getattr(node, "op", None) in ("getattr", "getitem", "static_getitem"):
                node = node.value
            if isinstance(node, ir.Var) and self._views(node, attribute, depth - 1):
                return True
        return False

    def _is_aliased(self, statement: Any) -> bool:
        """Tell whether the function can still reach the old or the new array by another name."""
        body = [line for block in self.func_ir.blocks.values() for line in block.body]
        body = [line for line in body if not isinstance(line, ir.Del)]
        named = {v for line in body for v in line.list_vars() if not v.is_temp}
        later = body[next(i for i, line in enumerate(body) if line is statement) + 1 :]
        return (
            self._views(statement.value, statement.attr)
            or any(self._views(variable, statement.attr) for variable in named)
            or any(v.name == statement.value.name for line in later for v in line.list_vars())
        )


@register_pass(mutates_CFG=True, analysis_only=False)
class CheckedLowering(typed_passes.NativeLowering):
    """Numba's lowering pass, with the rules above."""

    _name = "habitus_checked_lowering"

    @property
    def lowering_class(self) -> type:
        """The class that generates the code."""
        return _Lower
