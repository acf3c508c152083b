"""Write a scenario as YAML that people can read."""

from typing import Any

import yaml


class _Dumper(yaml.CSafeDumper):
    def represent_data(self, data: Any) -> Any:
        """Put whatever fits on one line there."""
        node = super().represent_data(data)
        if isinstance(node, yaml.CollectionNode):
            node.flow_style = (isinstance(data, dict) and "from" in data) or (
                len(data) < 110 and len(repr(data)) < 110
            )
        return node

    def ignore_aliases(self, data: Any) -> bool:
        return True


def to_yaml(data: dict[str, Any]) -> str:
    """Return the text of a scenario file."""
    return yaml.dump(data, Dumper=_Dumper, width=10_000, sort_keys=False, allow_unicode=True)
