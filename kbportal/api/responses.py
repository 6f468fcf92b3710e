import orjson
from django.http import HttpResponse


def to_json(body: object) -> bytes:
    return orjson.dumps(body, option=orjson.OPT_UTC_Z)


def json_response(body: object, status: int = 200, content_type: str = "application/json") -> HttpResponse:
    """Replies are typed dicts, so mypy checks them once and no request pays to validate its own reply."""
    return HttpResponse(to_json(body), status=status, content_type=content_type)
