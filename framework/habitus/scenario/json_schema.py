"""The scenario format as a JSON Schema, for editors. It allows the short forms too."""

from typing import Any

from pydantic.json_schema import models_json_schema

from habitus.scenario.schema import ScenarioSpec
from habitus.tasks.spec import TaskSpec

_NAME = {"type": ["string", "number", "boolean"]}
_SHORT_FORMS = {
    "Partner": _NAME,
    "Side": {"type": "number"},
    "Setting": {},
    "StateSpec": {"type": "null"},
}


def _loosen(node: Any) -> Any:
    """Let a name be written as a number, one name stand for a list, and drop pydantic's titles."""
    if isinstance(node, list):
        return [_loosen(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _loosen(value) for key, value in node.items() if key != "title"}
    if node.get("type") == "string" and "enum" not in node:
        return node | _NAME
    if node.get("type") == "array" and node.get("items", {}).get("type") == _NAME["type"]:
        return node | {"type": ["array", "string"]}
    return node


def schema() -> dict[str, Any]:
    """Return the schema."""
    models = [(ScenarioSpec, "validation"), (TaskSpec, "validation")]
    sections = _loosen(models_json_schema(models)[1]["$defs"])  # type: ignore[arg-type]
    sections["TransitionSpec"]["properties"]["outcome"]["type"] = ["object", "array", "string"]
    sections["PhaseSpec"]["properties"]["stimulation"]["type"] = ["array", "object"]
    for name, short in _SHORT_FORMS.items():
        sections[name] = {"anyOf": [sections[name], short]}
    top = sections.pop("ScenarioSpec")
    elsewhere = [{"type": "object", "required": [key]} for key in ("use", "file", "gymnasium")]
    forms = [{"$ref": "#/$defs/TaskSpec"}, {"type": "string"}, *elsewhere]
    top["properties"]["tasks"]["additionalProperties"] = {"anyOf": forms}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **top, "$defs": sections}
