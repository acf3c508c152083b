"""Read YAML, keeping every scalar as it was typed and the line of every key."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from habitus.reading.inputs import MOST_BYTES, composed
from habitus.support.errors import InputError, Key, KeyPath
from habitus.support.limits import in_bulk

DEEPEST = 100
_STANDARD = "tag:yaml.org,2002:"
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_FILE = re.compile(r"\.(py:|(py|[ct]sv|txt|graphml|dot|gv|np[yz]|ya?ml|json|parquet)$)", re.I)


def _scalar(text: str) -> str:
    """Compose a name's accents. A file's name stays as typed, since a disk tells the two apart."""
    return text if text.isascii() or _FILE.search(text) else composed(text)


class _Node(NamedTuple):
    """A value, with the line and the `places` of each of its keys or positions.

    Its `size` and its `height` are what they would be with aliases written out.
    """

    value: Any
    size: int
    height: int = 0
    places: dict[Key, tuple[int, Any]] | None = None


class Document:
    """One YAML text.

    Scalars stay text until their place gives them a type, so states called `no`, `1.0` and `007`
    keep their names.

    Attributes:
        data: The content, as dicts, lists, text and None.
    """

    def __init__(self, text: str | bytes, name: str) -> None:
        self.name = name
        self.data: Any = None
        self._places: Any = None
        self._line, self._anchors = 0, dict[str, _Node]()
        try:
            with in_bulk():
                self._read(yaml.parse(text, yaml.CSafeLoader))
        except yaml.YAMLError as error:
            raise self._syntax_error(error, text) from None

    def _read(self, events: Iterator[Any]) -> None:
        """Build from the parser's events. Its composer is slower, and recurses in C."""
        starts = (event for event in events if type(event) is yaml.DocumentStartEvent)
        if next(starts, None):
            self._line = (first := next(events)).start_mark.line
            self.data, _, _, self._places = self._node(first, events, 0)
        if second := next(starts, None):
            raise self._fail(second, "not valid YAML here: a file must be a single document")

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

    def _fail(self, event: Any, cause: str) -> InputError:
        return InputError(cause, origin=f"{self.name}, line {event.start_mark.line + 1}")

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> _Node:
        """Read the value that starts with an event."""
        if type(event) is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise self._fail(event, f"not valid YAML: the alias *{event.anchor} is undefined")
            return self._anchors[event.anchor]
        tag = None if event.tag == "!" else event.tag
        if tag and (not tag.startswith(_STANDARD) or "python" in tag):
            raise self._fail(event, f"the tag {tag} is not supported")
        if type(event) is yaml.ScalarEvent:
            text = event.value
            is_null = tag == f"{_STANDARD}null" if tag else event.implicit[0] and text in _NULLS
            node = _Node(None if is_null else _scalar(text), len(text) + 2)
        else:
            read = self._sequence if type(event) is yaml.SequenceStartEvent else self._mapping
            if depth >= DEEPEST or (node := read(event, events, depth + 1)).height > DEEPEST:
                raise self._fail(event, f"nested more than {DEEPEST} deep")
            if node.size > MOST_BYTES:
                raise self._fail(event, "with its aliases written out, this is over 64 MB")
        if event.anchor:
            if event.anchor in self._anchors:
                raise self._fail(
                    event, f"not valid YAML: the anchor &{event.anchor} is a duplicate"
                )
            self._anchors[event.anchor] = node
        return node

    def _sequence(self, start: Any, events: Iterator[Any], depth: int) -> _Node:
        values: list[Any] = []
        places: dict[Key, tuple[int, Any]] = {}
        size, height = 2, 0
        while type(event := next(events)) is not yaml.SequenceEndEvent:
            item = self._node(event, events, depth)
            places[len(values)] = event.start_mark.line, item.places
            values.append(item.value)
            size, height = size + item.size, max(height, item.height)
        return _Node(values, size, height + 1, places)

    def _mapping(self, start: Any, events: Iterator[Any], depth: int) -> _Node:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        places: dict[Key, tuple[int, Any]] = {}
        size, height = 2, 0
        while type(key := next(events)) is not yaml.MappingEndEvent:
            given = self._node(key, events, depth).value
            if not isinstance(name := getattr(key, "value", given), str):
                raise self._fail(key, "a key must be a name")
            item = self._node(next(events), events, depth)
            size, height = size + item.size + len(name), max(height, item.height)
            if name == "<<" and not getattr(key, "style", None):
                for other in item.value if isinstance(item.value, list) else [item.value]:
                    if not isinstance(other, dict):
                        raise self._fail(key, "only a mapping can be merged with `<<`")
                    inherited = other | inherited
            elif item.size == 2 and item.value is None and start.flow_style and name.isdigit():
                raise self._fail(key, f"write a number with a decimal point, not ',{name}'")
            elif (name := composed(name)) in own:
                raise self._fail(key, f"the key '{name}' is given twice")
            else:
                own[name], places[name] = item.value, (key.start_mark.line, item.places)
        return _Node(inherited | own, size, height + 1, places)

    def origin(self, path: KeyPath) -> str:
        """Name the file, and the line that comes nearest to a path of keys."""
        line, places = self._line, self._places
        for key in path:
            if not (found := places and (places.get(key) or places.get(str(key)))):
                break
            line, places = found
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
