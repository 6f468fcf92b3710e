"""Undoes what MCP clients do to a model's arguments. The API's own strict checks follow."""

from contextlib import suppress
from typing import Any

import orjson

# What n8n adds to every call. Any other unknown name is refused: a dropped `sensitive: true` would leak.
CLIENTS_OWN = frozenset({"sessionId", "action", "chatInput", "toolCallId"})
NOT_TEXT: dict[str, type] = {"array": list, "object": dict, "integer": int, "boolean": bool}


def as_meant(arguments: dict[str, Any], types: dict[str, str]) -> dict[str, Any]:
    """`types` has the JSON type of each of the tool's fields."""
    return {
        name: _decoded(value, types.get(name, ""))
        for name, value in arguments.items()
        if name not in CLIENTS_OWN
    }


def _decoded(value: Any, json_type: str) -> Any:
    if isinstance(value, str) and json_type in NOT_TEXT:
        with suppress(orjson.JSONDecodeError):
            if (decoded := orjson.loads(value)) is None or type(decoded) is NOT_TEXT[json_type]:
                return decoded
    return value
