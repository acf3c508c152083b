"""Short code for the commonest thing that a hook does: read or write one element of an array.

Numba's general indexing gives the same results, but is slower both to compile and to run.
"""

from collections import defaultdict
from functools import cached_property
from typing import Any

from numba.core import cgutils, ir, lowering, types

from habitus.compiling.backend.objects import WORD, Struct, load, member, raise_if, store
from habitus.compiling.layout import Array, Buffer


class IndexingLower(lowering.Lower):
    """Generates a function's code, with one unsigned comparison as each index's bounds check.

    Attributes:
        wraps: Whether any negative index counts from the end, or only a literal one. That costs
            a fifth of the speed, so a program gets it only once it has been seen to need it.
    """

    wraps = False
    _is_counting = True

    def _element(self, array: Any, index: Any) -> Any:
        """Return a pointer to one element, or None if the index is anything but whole numbers."""
        kind, given = self.typeof(array.name), self.typeof(index.name)
        kinds = list(given) if isinstance(given, types.BaseTuple) else [given]
        if not (
            type(kind) is types.Array
            and kind.layout == "C"
            and len(kinds) == kind.ndim
            and all(isinstance(each, types.Integer) for each in kinds)
        ):
            return None
        builder, value = self.builder, self.loadvar(index.name)
        values = (
            cgutils.unpack_tuple(builder, value) if isinstance(given, types.BaseTuple) else [value]
        )
        view = self.loadvar(array.name)
        model = self.context.data_model_manager[kind]
        sizes, offset = model.get(builder, view, "shape"), None
        for axis, (each, number) in enumerate(zip(kinds, values, strict=True)):
            size = builder.extract_value(sizes, axis)
            position = self.context.cast(builder, number, each, types.intp)
            position = self._checked(
                position, size, self.wraps or getattr(each, "literal_value", 0) < 0
            )
            offset = position if axis == 0 else builder.add(builder.mul(offset, size), position)
        return builder.gep(model.get(builder, view, "data"), [offset], inbounds=True)

    def _checked(self, position: Any, size: Any, wraps: bool) -> Any:
        """Check a position. If it `wraps`, a negative one counts from the end."""
        builder, usual = self.builder, self.builder.block
        if not wraps:
            raise_if(self.context, builder, builder.icmp_unsigned(">=", position, size))
            return position
        with builder.if_then(builder.icmp_unsigned(">=", position, size), likely=False):
            wrapped = builder.add(position, size)
            raise_if(self.context, builder, builder.icmp_unsigned(">=", wrapped, size))
            unusual = builder.block
        result = builder.phi(WORD)
        result.add_incoming(position, usual)
        result.add_incoming(wrapped, unusual)
        return result

    def lower_getitem(self, wanted: Any, node: Any, array: Any, index: Any, signature: Any) -> Any:
        """Read an element."""
        is_number = isinstance(signature.return_type, types.Number | types.Boolean)
        pointer = self._element(array, index) if is_number else None
        if pointer is None:
            return super().lower_getitem(wanted, node, array, index, signature)
        kind = self.typeof(array.name)
        value = load(self.context, self.builder, kind.dtype, pointer, self._region(array))
        return self.context.cast(self.builder, value, kind.dtype, wanted)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        """Write an element."""
        given = self.typeof(value.name)
        is_number = isinstance(given, types.Number | types.Boolean)
        pointer = self._element(array, index) if is_number else None
        if pointer is None:
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name)
        number = self.context.cast(self.builder, self.loadvar(value.name), given, kind.dtype)
        return store(self.context, self.builder, kind.dtype, number, pointer, self._region(array))

    @cached_property
    def _unowned(self) -> dict[str, Any]:
        """The variables that are only ever one field of a record, with the expression for each."""
        nodes = defaultdict(list)
        for block in self.func_ir.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                nodes[assignment.target.name].append(assignment.value)
        return {
            name: node
            for name, (node, *others) in nodes.items()
            if not others
            and isinstance(node, ir.Expr)
            and node.op == "getattr"
            and isinstance(owner := self.typeof(node.value.name), Struct)
            and all(isinstance(member(o, node.attr), Array | Buffer) for o in owner.layouts)
        }

    def _region(self, array: Any) -> str | None:
        """Name the memory that an array variable views, if that is certain."""
        node: Any = self._unowned.get(array.name)
        layouts = self.typeof(node.value.name).layouts if node else []
        if len(layouts) != 1:
            return None
        is_own = isinstance(layouts[0].fields[node.attr], Array)
        return f"{layouts[0]}.{node.attr}" if is_own else f"shared {self.typeof(array.name).dtype}"

    def storevar(self, value: Any, name: str, argidx: Any = None) -> None:
        """Assign to a variable."""
        self._is_counting = name not in self._unowned
        super().storevar(value, name, argidx)
        self._is_counting = True

    def delvar(self, name: str) -> None:
        """End a variable's life."""
        self._is_counting = name not in self._unowned
        super().delvar(name)
        self._is_counting = True

    def decref(self, kind: Any, value: Any) -> None:
        """Drop a reference."""
        if self._is_counting:
            super().decref(kind, value)
