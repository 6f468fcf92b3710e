"""The API's reference page, drawn from its OpenAPI description. It needs no log-in."""

import json
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from kbportal.api.app import api
from kbportal.pages.curl import curl

Schema = dict[str, Any]
BOUNDS = {"minimum": "at least", "maximum": "at most", "maxItems": "at most"}


class Field(NamedTuple):
    name: str
    type: SafeString
    required: bool
    description: str
    limits: str


def reference(request: HttpRequest) -> HttpResponse:
    document = api.get_openapi_schema()
    models = document["components"]["schemas"]
    calls = [
        _call(method.upper(), path, operation, models)
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    ]
    # A body's fields are shown with its call, so only the types that something links to are listed.
    linked = json.dumps([models, [call["responses"] for call in calls]])
    context = {
        "introduction": document["info"]["description"],
        "sections": [
            (tag, [call for call in calls if tag["name"] in call["tags"]]) for tag in document["tags"]
        ],
        "refusals": sorted({reply[:2] for call in calls for reply in call["refusals"]}),
        "models": [
            (name, model, _fields(model), _type(model))
            for name, model in sorted(models.items())
            if f'/{name}"' in linked
        ],
    }
    return render(request, "reference.html", context)


def _call(method: str, path: str, operation: Schema, models: Schema) -> dict[str, Any]:
    in_query = [each for each in operation["parameters"] if each["in"] == "query"]
    query = urlencode({each["name"]: each["schema"]["examples"][0] for each in in_query if each["required"]})
    formats = operation.get("requestBody", {}).get("content", {})
    sent = formats.get("application/json", {})
    example = next((each["example"] for each in formats.values() if "example" in each), None)
    body = models[_name(sent["schema"])] if sent else {}
    replies = [(status, reply["description"], reply) for status, reply in operation["responses"].items()]
    return {
        **operation,
        "method": method,
        "path": path,
        "query": [_field(each["name"], each["schema"], each["required"]) for each in in_query],
        "body": body,
        "fields": _fields(body),
        "replies": [(status, words, _contents(reply)) for status, words, reply in replies if status < 400],
        "refusals": [reply for reply in replies if reply[0] >= 400],
        "curl": curl(method, f"{path.format(id='ID')}?{query}".rstrip("?"), example),
    }


def _contents(reply: Schema) -> list[tuple[str, SafeString]]:
    """Its body under the media type, and each header under its name."""
    parts = {**reply.get("content", {}), **reply.get("headers", {})}
    return [(name, _type(part["schema"])) for name, part in parts.items()]


def _fields(model: Schema) -> list[Field]:
    required = model.get("required", ())
    return [_field(name, schema, name in required) for name, schema in model.get("properties", {}).items()]


def _field(name: str, schema: Schema, required: bool) -> Field:
    # What may be null keeps its description and bounds in its first alternative.
    known = schema.get("anyOf", [{}])[0] | schema
    limits = [f"{words} {known[key]:,.10g}" for key, words in BOUNDS.items() if key in known]
    if known.get("default") not in (None, "", []):
        limits.append(f"by default {json.dumps(known['default'])}")
    return Field(name, _type(schema), required, known.get("description", ""), ", ".join(limits))


def _type(schema: Schema) -> SafeString:
    if "$ref" in schema:
        return format_html('<a href="#{0}">{0}</a>', _name(schema))
    if "anyOf" in schema:
        return format_html_join(" or ", "{}", ([_type(each)] for each in schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        values = schema.get("enum") or [schema["const"]]
        return format_html_join(", ", "<code>{}</code>", ([json.dumps(value)] for value in values))
    if "items" in schema:
        return format_html("list of {}", _type(schema["items"]))
    return format_html("{}", schema.get("format") or schema.get("type", "anything"))


def _name(schema: Schema) -> str:
    return str(schema["$ref"]).rpartition("/")[2]
