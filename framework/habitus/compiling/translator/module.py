"""What the functions of one program share: constants, and what has been learned about them."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from habitus.compiling.layout import TAGS
from habitus.compiling.translator.kinds import Group, Kind, Union, Value, join, known, loosened

ARENA_BYTES = 2**28


@dataclass
class Function:
    """A translated function, for one set of argument kinds.

    Attributes:
        returns: None if it never does.
        relies_on: The facts that it, or anything that it calls, was translated from.
        rebinds: The array attributes that it may give a new array.
        refusals: Its lines that cannot be compiled, and those of what it calls.
    """

    name: str
    text: str = ""
    returns: Kind | None = None
    is_recursive: bool = False
    callees: list["Function"] = field(default_factory=list)
    relies_on: set[tuple[Hashable, Kind | None]] = field(default_factory=set)
    rebinds: set[Hashable] = field(default_factory=set)
    refusals: list[str] = field(default_factory=list)


class Module:
    """One program while it is being translated.

    Attributes:
        is_careful: Whether any negative index counts from the end, and each check has a number.
        facts: The kind of each attribute and of each recursive result. They only ever widen.
        sites: For each check, where it is and what it means if it fails.
        sizes: The offsets and lengths that the code leaves open.
        maybe_unbound: The variables that are read where they may not have been assigned.
    """

    def __init__(self, is_careful: bool) -> None:
        self.is_careful = is_careful
        self.functions: dict[Hashable, Function] = {}
        self.names: dict[Hashable, int] = {}
        self.facts: dict[Hashable, Kind] = {}
        self.sites: dict[str, int] = {}
        self.sizes: dict[str, int] = {}
        self.maybe_unbound: set[Hashable] = set()
        self.declarations: dict[str, str] = {}
        self.uses_arena = False
        self._regions: dict[str, int] = {}
        self._constants: dict[bytes, str] = {}
        starts = (loosened(known(cls())).kind.family for cls in TAGS)
        self._tags = {family: tag for tag, family in enumerate(starts)}

    def widen(self, key: Hashable, kind: Kind) -> Kind:
        """Make a fact hold this kind too, and return it."""
        self.facts[key] = join(self.facts.get(key, kind), kind)
        return self.facts[key]

    def is_current(self, function: Function) -> bool:
        """Tell whether no fact that a function relies on has widened since it was translated."""
        return all(self.facts.get(key) == kind for key, kind in function.relies_on)

    def forget_stale(self) -> None:
        """Drop the functions that are not current, and recursive ones, which go together."""
        self.functions = {
            key: function
            for key, function in self.functions.items()
            if self.is_current(function) and not any(type(k) is str for k, _ in function.relies_on)
        }

    def tag(self, kind: Kind) -> str:
        """Return the number that stands for a kind's family in any union."""
        return str(self._tags.setdefault(kind.family, len(self._tags)))

    def parts(self, value: Value, wider: Kind) -> list[str]:
        """Return a value's parts in the form of a wider kind."""
        if value.kind == wider:
            return list(value.parts)
        if isinstance(wider, Union):
            is_union = isinstance(value.kind, Union)
            given = [value if isinstance(value.kind, Group) else loosened(value)]
            given = value.items if is_union else given
            by_family = {each.kind.family: each for each in given}
            found = [value.register if is_union else self.tag(given[0].kind)]
            for member in wider.items:
                each = by_family.get(member.family)
                found += self.parts(each, member) if each else ["undef"] * len(member.parts)
            return found
        if isinstance(wider, Group):
            pairs = zip(value.items, wider.items, strict=True)
            return [part for item, kind in pairs for part in self.parts(item, kind)]
        return list(loosened(value).parts)

    def region(self, name: str) -> str:
        """Return LLVM's tag for a region of memory. Accesses with different tags never overlap."""
        return f", !tbaa !{10 + 2 * self._regions.setdefault(name, len(self._regions))}"

    def constant(self, array: np.ndarray) -> str:
        """Write an array into the program, and return its address."""
        content = array.tobytes()
        if content not in self._constants:
            self._constants[content] = name = f"@constant.{len(self._constants)}"
            text = "\\" + content.hex("\\") if content else ""
            self.declarations[name] = f'{name} = private constant [{len(content)} x i8] c"{text}"'
            self.declarations[name] += ", align 16"
        return self._constants[content]

    def text(self, entry: Function) -> str:
        """Return the LLVM code of a function and all that it needs."""
        used = {entry.name: entry}
        for function in (pending := [entry]):
            fresh = {each.name: each for each in function.callees if each.name not in used}
            used |= fresh
            pending += fresh.values()
        lines = [*self.declarations.values(), *(function.text for function in used.values())]
        lines += ["!0 = !{}", '!1 = !{!"habitus"}', "!2 = !{i64 0, i64 4611686018427387904}"]
        lines += ['!3 = !{!"branch_weights", i32 1048575, i32 1}', "!4 = !{i8 0, i8 2}"]
        for number in range(10, 10 + 2 * len(self._regions), 2):
            lines.append(f"!{number} = !{{!{number + 1}, !{number + 1}, i64 0}}")
            lines.append(f'!{number + 1} = !{{!"{number}", !1, i64 0}}')
        return "\n".join(lines)
