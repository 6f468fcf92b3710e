"""The calls that hand knowledge out."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from ninja import Query, Router

from governance.rules.fields import Scope, ScopeName
from kbportal.api import present, replies
from kbportal.api.requests import Request, TokenAuth
from kbportal.api.responses import json_in_pieces, json_response, to_json
from retrieval.briefing import briefing
from retrieval.models import Resolution
from retrieval.resolver import batches, resolver

router = Router(tags=["answers"])

MARKDOWN = "text/markdown; charset=utf-8"
BRIEFING_REPLIES = {200: {"content": {"text/markdown": {"schema": {"type": "string"}}}}}
RESOLVE_REPLIES: dict[int, Any] = {
    200: {
        "description": "Front matter, then the stored text",
        "content": {"text/markdown": {"schema": {"type": "string"}}},
    },
    204: {
        "description": "Nothing may be quoted",
        "headers": {
            "KB-Abstained": {"schema": {"enum": ["no_match", "stale", "disputed", "unreviewed", "internal"]}}
        },
    },
}


@router.post(
    "/briefings",
    auth=TokenAuth("brief"),
    response=replies.BriefingReply,
    openapi_extra={"responses": BRIEFING_REPLIES},
)
def brief(request: Request, body: briefing.Task) -> HttpResponse:
    """The claims relevant to a task, ranked by relevance, confidence and freshness."""
    found = briefing.brief(request.auth, body)
    if found.markdown is not None:
        return HttpResponse(found.markdown, content_type=MARKDOWN)
    return json_response(present.briefing(request.auth, found))


@router.post(
    "/resolve",
    auth=TokenAuth("resolve"),
    response={200: None, 204: None},
    openapi_extra={"responses": RESOLVE_REPLIES},
)
def resolve(request: Request, scope: Query[ScopeName], body: resolver.RoutedRequest) -> HttpResponse:
    """One approved article, word for word, or nothing."""
    answer = resolver.resolve(request.auth, Scope.parse(scope), body)
    if answer.abstained:
        return HttpResponse(status=204, headers={"KB-Abstained": answer.abstained})
    return HttpResponse(answer.markdown, content_type=MARKDOWN)


@router.post("/resolutions", auth=TokenAuth("resolve"), response={202: replies.BatchReply})
def submit_batch(request: Request, body: batches.Batch) -> HttpResponseBase:
    """Hands many routed requests to the workers."""
    return json_in_pieces(_batch(batches.submit(body, by=request.auth)), 202)


@router.get("/resolutions/{id}", auth=TokenAuth("resolve"), response=replies.BatchReply)
def read_batch(request: Request, id: str) -> HttpResponseBase:
    """Once `done`, `results` has an article or a null for each request, in order."""
    return json_in_pieces(_batch(batches.get_batch(request.auth, id)), 200)


def _batch(resolution: Resolution) -> Iterator[bytes]:
    yield to_json(replies.BatchReply(id=resolution.uid, done=resolution.done, results=[])).removesuffix(b"]}")
    for place, result in enumerate(batches.results(resolution)):
        yield b"," * bool(place) + to_json(result)
    yield b"]}"
