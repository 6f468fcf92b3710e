"""Input schemas from the API's models, kept short because each takes room in every prompt."""

from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema


class Inputs(NamedTuple):
    schema: dict[str, Any]
    """What a model is shown: names, types and choices. A refusal names any limit that it passes."""
    types: dict[str, str]
    """The JSON type of every field that is accepted, shown or not."""


class _WithoutNulls(GenerateJsonSchema):
    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def inputs(*models: type[BaseModel], listed: str = "") -> Inputs:
    """The fields of all the models. `listed` names those to show, if not all."""
    schemas = [model.model_json_schema(schema_generator=_WithoutNulls) for model in models]
    fields = {
        # Several model providers do not follow references.
        name: schema["$defs"][field["$ref"].rpartition("/")[2]] if "$ref" in field else field
        for schema in schemas
        for name, field in schema["properties"].items()
    }
    shown: dict[str, Any] = {
        "type": "object",
        "properties": {name: _bare(fields[name]) for name in listed.split() or fields},
    }
    if required := [name for schema in schemas for name in schema.get("required", []) if name != "scope"]:
        shown["required"] = required
    if len(shown["properties"]) < len(fields):
        # Said outright, or some clients silently drop the fields that are not shown.
        shown["additionalProperties"] = True
    return Inputs(shown, {name: field.get("type", "") for name, field in fields.items()})


def _bare(field: dict[str, Any]) -> dict[str, Any]:
    bare: dict[str, Any] = {key: field[key] for key in ("type", "enum") if key in field}
    return {**bare, "items": _bare(field["items"])} if "items" in field else bare
