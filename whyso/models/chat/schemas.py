"""A pydantic model as a JSON schema that every server accepts."""

from typing import Any

from langchain_core.utils.json_schema import dereference_refs
from pydantic import BaseModel

# Servers refuse or silently skip many other keywords, such as bounds. Pydantic checks those when
# it reads the reply.
_KEPT = ("type", "description", "enum")


def portable_schema(model: type[BaseModel]) -> dict[str, Any]:
    """It has no `$ref`, and each object requires all its fields and allows no others."""
    return _portable(dereference_refs(model.model_json_schema()))


def _portable(schema: dict[str, Any]) -> dict[str, Any]:
    result = {keyword: schema[keyword] for keyword in _KEPT if keyword in schema}
    if "const" in schema:
        result["enum"] = [schema["const"]]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        result["anyOf"] = [_portable(choice) for choice in choices]
    if schema.get("type") == "array":
        if "items" not in schema:
            raise TypeError("a reply's schema cannot hold a tuple of fixed length; use a list")
        result["items"] = _portable(schema["items"])
    if schema.get("type") == "object":
        if "properties" not in schema:
            raise TypeError("a reply's schema cannot hold a dict; use a list of models")
        fields = {name: _portable(field) for name, field in schema["properties"].items()}
        result |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return result
