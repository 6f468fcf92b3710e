"""Input schemas from the API's models, kept short because each is paid for in every prompt."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

SCOPE = {"type": "string", "description": "space or space/segment. Leave it out if you have one space"}


class _Compact(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        default = schema.get("default")
        is_worth_saying = default and isinstance(default, str | int)
        return super().default_schema(schema) if is_worth_saying else self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        made = super().model_schema(schema)
        return {key: value for key, value in made.items() if key not in ("title", "description")}


def input_schema(*models: type[BaseModel], unlisted: Sequence[str] = ()) -> dict[str, Any]:
    """One object with the fields of all the models. The last says whether other keys are refused."""
    schemas = [model.model_json_schema(schema_generator=_Compact) for model in models]
    properties = {
        # Several model providers do not follow references.
        name: SCOPE if name == "scope" else _inlined(field, schema.get("$defs", {}))
        for schema in schemas
        for name, field in schema["properties"].items()
        if name not in unlisted
    }
    return {
        "type": "object",
        "properties": properties,
        "required": [name for schema in schemas for name in schema.get("required", []) if name != "scope"],
        "additionalProperties": schemas[-1].get("additionalProperties", True),
    }


def _inlined(field: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    target = definitions.get(field.get("$ref", "").rpartition("/")[2], {})
    return {**target, **{key: value for key, value in field.items() if key != "$ref"}}
