"""Read YAML, keeping every scalar as it was typed and the line of every key."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import yaml
from yaml import MappingNode, SequenceNode

from habitus.reading.inputs import MOST_BYTES, composed
from habitus.support.errors import InputError, Key, KeyPath
from habitus.support.limits import in_bulk

DEEPEST = 100
_DEPTH: dict[type, int] = {yaml.SequenceStartEvent: 1, yaml.MappingStartEvent: 1}
_DEPTH |= {yaml.SequenceEndEvent: -1, yaml.MappingEndEvent: -1}
_MERGE, _NULL = "tag:yaml.org,2002:merge", "tag:yaml.org,2002:null"
_FILE = re.compile(r"\.(py:|(py|[ct]sv|txt|graphml|dot|gv|np[yz]|ya?ml|json|parquet)$)", re.I)


def _scalar(text: str) -> str:
    """Compose a name's accents. A file's name stays as typed, since a disk tells the two apart."""
    return text if text.isascii() or _FILE.search(text) else composed(text)


class Document:
    """One YAML text.

    Scalars stay text until their place gives them a type, so states called `no`, `1.0` and `007`
    keep their names.

    Attributes:
        data: The content, as dicts, lists, text and None.
    """

    def __init__(self, text: str | bytes, name: str) -> None:
        self.name, self._text = name, text
        self.data: Any
        self._converted: dict[int, tuple[Any, int]] = {}
        try:
            with in_bulk():
                self._check_depth(text)
                self.data = self._read()
        except yaml.YAMLError as error:
            raise self._syntax_error(error, text) from None
        self._converted.clear()

    def _read(self) -> Any:
        """Return the data, and let the nodes go: they are many, and only an error needs them."""
        root = yaml.compose(self._text, yaml.CSafeLoader)
        return None if root is None else self._convert(root, 0)[0]

    @cached_property
    def _root(self) -> Any:
        with in_bulk():
            return yaml.compose(self._text, yaml.CSafeLoader)

    def _check_depth(self, text: str | bytes) -> None:
        """The composer recurses in C, so it must never see a deep text."""
        depth = 0
        for event in yaml.parse(text, yaml.CSafeLoader):
            depth += _DEPTH.get(type(event), 0)
            if depth > DEEPEST:
                raise self._fail(event, f"nested more than {DEEPEST} deep")

    def _syntax_error(self, error: Any, text: Any) -> InputError:
        mark, start = getattr(error, "problem_mark", None), getattr(error, "context_mark", None)
        if mark is None:
            line = len(text[: error.position + 1].splitlines())
            cause = f"this is not YAML text in UTF-8 ({error.reason}); save it as UTF-8"
            return InputError(cause, origin=f"{self.name}, line {line}")
        cause = f"not valid YAML: {error.problem}"
        if start and start.line != mark.line:
            cause += f" ({error.context} from line {start.line + 1})"
        return InputError(cause, origin=f"{self.name}, line {mark.line + 1}")

    def _fail(self, node: Any, cause: str) -> InputError:
        return InputError(cause, origin=f"{self.name}, line {node.start_mark.line + 1}")

    def _convert(self, node: Any, depth: int) -> tuple[Any, int]:
        """Return a node's value, and its size with aliases written out."""
        if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
            raise self._fail(node, f"the tag {node.tag} is not supported")
        if type(node) is yaml.ScalarNode:
            return None if node.tag == _NULL else _scalar(node.value), len(node.value) + 2
        if id(node) not in self._converted:
            if depth > DEEPEST:
                raise self._fail(node, f"nested more than {DEEPEST} deep")
            if isinstance(node, SequenceNode):
                items = [self._convert(item, depth + 1) for item in node.value]
                result: tuple[Any, int] = [v for v, _ in items], 2 + sum(n for _, n in items)
            else:
                result = self._convert_mapping(node, depth)
            if result[1] > MOST_BYTES:
                raise self._fail(node, "with its aliases written out, this is over 64 MB")
            self._converted[id(node)] = result
        return self._converted[id(node)]

    def _convert_mapping(self, node: MappingNode, depth: int) -> tuple[dict[str, Any], int]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        total = 2
        for key, item in node.value:
            value, size = self._convert(item, depth + 1)
            if not isinstance(key.value, str):
                raise self._fail(key, "a key must be a name")
            total += size + len(key.value)
            if key.tag == _MERGE:
                for other in value if isinstance(value, list) else [value]:
                    if not isinstance(other, dict):
                        raise self._fail(key, "only a mapping can be merged with `<<`")
                    inherited = other | inherited
            elif node.flow_style and key.value.isdigit() and item.value == "":
                raise self._fail(key, f"write a number with a decimal point, not ',{key.value}'")
            elif composed(key.value) in own:
                raise self._fail(key, f"the key '{key.value}' is given twice")
            else:
                own[composed(key.value)] = value
        return inherited | own, total

    def origin(self, path: KeyPath) -> str:
        """Name the file, and the line that comes nearest to a path of keys."""
        node = self._root
        line = node.start_mark.line if node is not None else 0
        for key in path:
            if isinstance(node, MappingNode):
                pairs = [pair for pair in node.value if composed(pair[0].value) == str(key)]
                if not pairs:
                    break
                line, node = pairs[0][0].start_mark.line, pairs[0][1]
            elif isinstance(node, SequenceNode) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
                line = node.start_mark.line
        return f"{self.name}, line {line + 1}"


@dataclass(frozen=True)
class Origins:
    """Where the values of a scenario were written: in a document, or else by an option."""

    document: Document | None = None
    options: tuple[tuple[KeyPath, str], ...] = ()

    def plus(self, keys: KeyPath, option: str) -> "Origins":
        """Return these origins, after an option has given the value at some keys."""
        return Origins(self.document, (*self.options, (keys, option)))

    def of(self, path: KeyPath) -> str:
        """Name the option, or else the file and line, that gave the value at a path."""
        for keys, option in reversed(self.options):
            if path[: len(keys)] == keys:
                return option
        return self.document.origin(path) if self.document else ""

    @contextlib.contextmanager
    def at(self, *keys: Key) -> Iterator[None]:
        """Give any `InputError` that is raised inside its place in the scenario."""
        try:
            yield
        except InputError as error:
            if error.origin:
                raise
            path = (*keys, *error.path)
            raise type(error)(error.cause, path, self.of(path)) from error.__cause__

    def __reduce__(self) -> tuple[Any, ...]:
        return Origins, ()  # a document is large, and input is checked before it goes to a worker


def typed(value: Any, done: dict[int, Any] | None = None) -> Any:
    """Where no type is declared, read text that looks like a number or a boolean as one."""
    if isinstance(value, dict | list):
        done = {} if done is None else done  # so that an alias is converted only once
        if id(value) not in done:
            items = value.items() if isinstance(value, dict) else enumerate(value)
            converted = {key: typed(item, done) for key, item in items}
            done[id(value)] = converted if isinstance(value, dict) else list(converted.values())
        return done[id(value)]
    if isinstance(value, str) and value[:1] not in '[{"':
        with contextlib.suppress(ValueError):
            return json.loads(value.lower())
    return value
