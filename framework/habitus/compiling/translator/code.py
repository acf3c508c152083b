"""Write one LLVM function: instructions, checks, branches and loops.

Variables live in `self.variables`, as registers. Where paths meet, their kinds are joined. A loop
is written again with wider kinds until its end agrees with its start.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

from habitus.compiling.translator.kinds import (
    Kind,
    Refusal,
    Union,
    Value,
    join,
    origins,
    scalar,
)
from habitus.compiling.translator.module import Function, Module

Name = tuple[int, int, str]  # a variable: how deeply its function is inlined, its scope, its name
RESULT, TOP = (0, 0, "result"), (0, 0, "top")  # what a jump carries; where the free arena starts


class Unreachable(Exception):  # noqa: N818  (it is no fault)
    """The path being written has ended, by a jump or by a check that always fails."""


class Path(NamedTuple):
    """An unfinished block, on its way to a label."""

    target: object
    block: list[str]
    variables: dict[Name, Value]


class Code:
    """A function being written.

    Attributes:
        block: The block being written: its name, then its instructions.
        rebound: The arrays that have been replaced so far, in order. See `Value.born`.
        depth: How many functions are being inlined.
    """

    def __init__(self, module: Module, function: Function) -> None:
        self.module, self.function = module, function
        self.blocks: list[list[str]] = []
        self.variables = {TOP: scalar(int, "%top")}
        self.rebound: list[Hashable] = []
        self.failures: set[int] = set()
        self.sizes: set[int] = set()
        self.depth = self._count = 0
        self._paths: list[Path] = []
        self._loops: dict[Hashable, Any] = {}
        self.block = self.new_block()

    def where(self) -> str:
        """Name the author's line that is being translated."""
        raise NotImplementedError

    def spot(self) -> Hashable:
        """Tell the author's expression that is being translated from any other."""
        raise NotImplementedError

    def call(self, callee: Any, *arguments: Value, **keywords: Value) -> Value:
        """Translate a call of a Python function."""
        raise NotImplementedError

    def fresh(self) -> str:
        """Return the name of a new register."""
        self._count += 1
        return f"%v{self._count}"

    def new_block(self) -> list[str]:
        """Add an empty block."""
        self.blocks.append([self.fresh()])
        return self.blocks[-1]

    def emit(self, instruction: str) -> str:
        """Write an instruction, and return the register of its result."""
        register = self.fresh()
        self.block.append(f"{register} = {instruction}")
        return register

    def whole(self, operation: str, first: str, second: str) -> str:
        """Write an operation on two 64-bit whole numbers that is known not to overflow."""
        if operation in ("add", "mul"):
            neutral = "0" if operation == "add" else "1"
            if neutral in (first, second):
                return second if first == neutral else first
        flag = " nsw" * (operation in ("add", "sub", "mul"))
        return self.emit(f"{operation}{flag} i64 {first}, {second}")

    def select(self, condition: str, yes: str, no: str, part: str = "i64") -> str:
        """Pick one of two registers."""
        return self.emit(f"select i1 {condition}, {part} {yes}, {part} {no}")

    def external(self, name: str, result: str, *arguments: str, part: str = "double") -> str:
        """Call a function of LLVM's or of the C library's, which touches no memory."""
        form, pure = ", ".join([part] * len(arguments)), "memory(none) nounwind willreturn"
        self.module.declarations[name] = f"declare {result} @{name}({form}) {pure}"
        return self.emit(f"call {result} @{name}({', '.join(f'{part} {a}' for a in arguments)})")

    def size(self, symbol: str) -> str:
        """Return an offset or a length, which is filled in later."""
        number = self.module.sizes.setdefault(symbol, len(self.module.sizes))
        self.sizes.add(number)
        return f"%size{number}"

    def fact(self, key: Hashable, start: Kind) -> Kind:
        """Return the kind of an attribute, as far as it is known."""
        kind = self.module.facts.setdefault(key, start)
        self.function.relies_on.add((key, kind))
        return kind

    def assign(self, name: Name, value: Value) -> None:
        """Set a variable on this path alone."""
        self.variables = self.variables | {name: value}

    def _failure(self, why: str) -> str:
        sites = self.module.sites
        site = 0
        if why and self.module.is_careful:
            site = sites.setdefault(f"{self.where()} ({why})", len(sites) + 1)
        self.failures.add(site)
        return f"%failed{site}"

    def require(self, condition: str, why: str) -> None:
        """Stop the program unless a condition holds. Python then finds out what should happen."""
        before, self.block = self.block, self.new_block()
        targets = f"label {self.block[0]}, label {self._failure(why)}"
        before.append(f"br i1 {condition}, {targets}, !prof !3")

    def fail(self, why: str) -> NoReturn:
        """Stop the program, if it gets here."""
        self.block.append(f"br label {self._failure(why)}")
        raise Unreachable

    def check_current(self, value: Value) -> None:
        """Refuse a view of an array that has been replaced, since compiled code copies over it."""
        if not origins(value.kind).isdisjoint(self.rebound[value.born :]):
            raise Refusal(
                "this is another name for an array from before an attribute was given a new one; "
                "take a `.copy()`, or change the attribute in place with `[:] =`"
            )

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that takes back everything written from now on."""
        block, variables = self.block, self.variables
        lists: list[list[Any]] = [block, self.blocks, self._paths, self.rebound]
        lists += [self.function.refusals, self.function.callees]
        lengths = list(map(len, lists))

        def take_back() -> None:
            self.block, self.variables = block, variables
            for each, length in zip(lists, lengths, strict=True):
                del each[length:]

        return take_back

    def jump(self, target: object, result: Value | None = None) -> NoReturn:
        """Go to the end of a `label`."""
        variables = self.variables if result is None else self.variables | {RESULT: result}
        self._paths.append(Path(target, self.block, variables))
        raise Unreachable

    @contextmanager
    def when(self, condition: str, hint: str = "") -> Iterator[None]:
        """Write what happens if a condition holds, which must end in a jump. Then go on."""
        yes, no, variables = self.new_block(), self.new_block(), self.variables
        self.block.append(f"br i1 {condition}, label {yes[0]}, label {no[0]}{hint}")
        self.block = yes
        try:
            yield
        except Unreachable:
            self.block, self.variables = no, variables

    @contextmanager
    def label(self) -> Iterator[object]:
        """Yield a target for jumps. They meet, with the path that did not jump, at its end."""
        target, start = object(), len(self._paths)
        try:
            yield target
            self.jump(target)
        except Unreachable:
            later, self._paths[start:] = self._paths[start:], []
            self._paths += [path for path in later if path.target is not target]
            self._meet([path for path in later if path.target is target])

    def joined(self, body: Callable[[object], Value]) -> Value:
        """Return what a body gives, whether it returns that or jumps to its label with it."""
        with self.label() as end:
            self.jump(end, body(end))
        self.variables = dict(self.variables)
        return self.variables.pop(RESULT)

    def _meet(self, paths: list[Path]) -> None:
        if not paths:
            raise Unreachable
        self.block = paths[0].block if len(paths) == 1 else self.new_block()
        self.variables = {}
        for name, first in paths[0].variables.items():
            values: list[Any] = [path.variables.get(name) for path in paths]
            if name[0] <= self.depth and all(values):
                is_same = all(value is first for value in values)
                self.variables[name] = first if is_same else self._merge(values, paths)
        for path in paths if len(paths) > 1 else ():
            path.block.append(f"br label {self.block[0]}")

    def _merge(self, values: list[Value], paths: Sequence[Path]) -> Value:
        kind = values[0].kind
        for value in values[1:]:
            kind = join(kind, value.kind)
        parts = []
        columns = zip(*(self.module.parts(value, kind) for value in values), strict=True)
        for part, column in zip(kind.parts, columns, strict=True):
            pairs = (f"[{r}, {path.block[0]}]" for r, path in zip(column, paths, strict=True))
            is_same = len(set(column)) == 1
            parts.append(column[0] if is_same else self.emit(f"phi {part} {', '.join(pairs)}"))
        return Value(kind, tuple(parts), min(value.born for value in values))

    def each(self, body: Callable[..., Value], *values: Value) -> Value:
        """Write a body once for each member of each union among its arguments.

        A member that the body refuses, such as None in a sum, stops the program if it comes up.
        """
        position = next((n for n, v in enumerate(values) if isinstance(v.kind, Union)), None)
        if position is None:
            return body(*values)
        union, refusals = values[position], []

        def attempt(end: object, member: Value) -> NoReturn:
            take_back = self.checkpoint()
            try:
                self.jump(end, self.each(body, *values[:position], member, *values[position + 1 :]))
            except Refusal as refusal:
                refusals.append(refusal)
                if len(refusals) == len(union.items):
                    raise refusals[0] from None
                take_back()
                self.fail(str(refusal))

        def members(end: object) -> NoReturn:
            for member in union.items[:-1]:
                tag = self.module.tag(member.kind)
                with self.when(self.emit(f"icmp eq i16 {union.register}, {tag}")):
                    attempt(end, member)
            attempt(end, union.items[-1])

        return self.joined(members)

    def repeat(
        self, times: str | None, body: Callable[[str], object], key: Hashable = None
    ) -> None:
        """Write a loop, whose body gets the count so far. With no `times`, it must jump out."""
        entry, take_back = self.variables, self.checkpoint()
        names = [name for name in self._loops.get(key, ()) if name in entry]
        carried: dict[Name, Kind] = {name: entry[name].kind for name in names}
        carried = self._loops.get((key, *carried.items()), carried)
        rebound: set[Hashable] = set()
        while True:
            before, born, header = self.block, len(self.rebound), self.new_block()
            before.append(f"br label {header[0]}")
            self.block, count = header, self.fresh()
            self.rebound += rebound
            start = self.variables = entry | {
                name: Value(kind, tuple(self.fresh() for _ in kind.parts), 0)
                for name, kind in carried.items()
            }
            back = self._turn(count, times, body)
            wider = carried | {
                name: join(value.kind, back.variables[name].kind)
                for name, value in start.items()
                if back and back.variables[name] is not value
            }
            if wider == carried and rebound.issuperset(self.rebound[born:]):
                break
            carried, rebound = wider, set(self.rebound[born:])
            take_back()
        if key is not None:
            self._loops[key] = list(carried)
            self._loops[key, *((name, entry[name].kind) for name in carried)] = carried
        ends = [Path(None, before, entry | {RESULT: scalar(int, "0")}), *([back] if back else [])]
        for name, value in {RESULT: scalar(int, count), **{n: start[n] for n in carried}}.items():
            columns = [self.module.parts(end.variables[name], value.kind) for end in ends]
            for part, register, *column in zip(
                value.kind.parts, value.parts, *columns, strict=True
            ):
                pairs = (f"[{r}, {end.block[0]}]" for r, end in zip(column, ends, strict=True))
                header.insert(1, f"{register} = phi {part} {', '.join(pairs)}")
        if back:
            back.block.append(f"br label {header[0]}")
        if times is None:
            raise Unreachable

    def _turn(self, count: str, times: str | None, body: Callable[[str], object]) -> Path | None:
        """Write one turn of a loop, and return its end, unless it never gets there."""
        back = None
        with self.when("true" if times is None else self.whole("icmp slt", count, times)):
            body(count)
            following = scalar(int, self.whole("add", count, "1"))
            back = Path(None, self.block, self.variables | {RESULT: following})
            raise Unreachable
        if times is None:
            self.block.append("unreachable")
        return back

    @contextmanager
    def scratch(self) -> Iterator[None]:
        """Free the arrays that are made inside."""
        top = self.variables[TOP]
        yield
        self.assign(TOP, top)

    def either(self, condition: str, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        """Write a choice between a usual and an unusual way."""

        def ways(end: object) -> Value:
            with self.when(condition, ", !prof !3"):
                self.jump(end, yes())
            return no()

        return self.joined(ways)
