from collections.abc import Iterator
from itertools import chain

import orjson
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse

WHOLE_BYTES = 2**20


def to_json(body: object) -> bytes:
    return orjson.dumps(body, option=orjson.OPT_UTC_Z)


def json_response(body: object, status: int = 200, content_type: str = "application/json") -> HttpResponse:
    """Replies are typed dicts, so mypy checks them once and no request spends time validating its own reply."""
    return HttpResponse(to_json(body), status=status, content_type=content_type)


def json_in_pieces(pieces: Iterator[bytes], status: int) -> HttpResponseBase:
    """For a reply that can be too large to hold in memory. A small one is still sent whole."""
    start = bytearray()
    for piece in pieces:
        start += piece
        if len(start) > WHOLE_BYTES:
            return StreamingHttpResponse(chain([bytes(start)], pieces), "application/json", status)
    return HttpResponse(bytes(start), "application/json", status)
