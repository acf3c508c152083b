"""Write a scenario as YAML that people can read."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq


def _styled(value: Any) -> Any:
    """Put whatever fits on one line there."""
    node: Any
    if isinstance(value, dict):
        node = CommentedMap({key: _styled(item) for key, item in value.items()})
    elif isinstance(value, list | tuple):
        node = CommentedSeq(map(_styled, value))
    else:
        return value
    if len(repr(value)) < 110 or (isinstance(value, dict) and "from" in value):
        node.fa.set_flow_style()
    return node


def to_yaml(data: dict[str, Any]) -> str:
    """Return the text of a scenario file."""
    yaml, text = YAML(), io.StringIO()
    yaml.width = 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(_styled(data), text)
    return text.getvalue()
