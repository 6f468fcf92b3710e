"""`/healthz`: whether each part answers, and how much indexing is owed."""

import redis
from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from governance.errors import Unavailable
from kbportal.api.responses import json_response
from retrieval import generations, indexing, vectors

REDIS_TIMEOUT_SECONDS = 1


def _redis() -> None:
    if settings.REDIS_URL:
        timeouts = {"socket_timeout": REDIS_TIMEOUT_SECONDS, "socket_connect_timeout": REDIS_TIMEOUT_SECONDS}
        with redis.from_url(settings.REDIS_URL, **timeouts) as client:
            client.ping()


@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    down = {}
    backlog = None
    try:
        backlog = indexing.backlog()
    except DatabaseError:
        down["database"] = "The database is not answering."
    for part, check in (("chroma", vectors.heartbeat), ("model", generations.current), ("redis", _redis)):
        try:
            check()
        except Unavailable as error:
            down[part] = error.detail
        except redis.RedisError:
            down[part] = "Redis is not answering."
        except DatabaseError:
            down["database"] = "The database is not answering."
    if down:
        body = {"status": "unavailable", "down": down, "index_backlog": backlog}
        response = json_response(body, 503)
        response["Retry-After"] = Unavailable.retry_after or 0
        return response
    return json_response({"status": "ok", "index_backlog": backlog})
