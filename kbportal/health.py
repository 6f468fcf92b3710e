"""`/healthz`: whether each part answers, and how much indexing is left."""

import shutil
from collections.abc import Callable

import redis
from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from governance.errors import Unavailable
from kbportal.api.responses import json_response
from kbportal.counters import impatient_redis
from kbportal.outages import DISK_FULL, NOT_ANSWERING
from retrieval.index import checks, chroma, embedding, indexing, state


def _redis() -> None:
    if settings.REDIS_URL:
        try:
            with impatient_redis(settings.REDIS_URL) as client:
                client.ping()
        except redis.RedisError:
            raise Unavailable("Redis is not answering, or refuses the password.") from None


def _model() -> None:
    embedding.embedder()
    if not checks.is_unbuilt():
        state.usable()


def _disk() -> None:
    is_used = not (settings.DATABASE_URL and settings.CHROMA_URL)
    if is_used and shutil.disk_usage(settings.DATA_DIR).free < chroma.LEAST_FREE_BYTES:
        raise Unavailable(DISK_FULL)


CHECKS: dict[str, Callable[[], object]] = {
    "chroma": chroma.heartbeat,
    "model": _model,
    "index": checks.require_indexed,
    "redis": _redis,
    "disk": _disk,
}
PARTS = ("database", *CHECKS)


def examine() -> tuple[dict[str, str], int | None]:
    """What is wrong with each part that is down, and the index's backlog if the database can tell."""
    down = {}
    backlog = None
    try:
        backlog = indexing.backlog()
    except DatabaseError:
        down["database"] = NOT_ANSWERING
    for part, check in CHECKS.items():
        try:
            check()
        except Unavailable as error:
            down[part] = error.detail
        except DatabaseError:
            down["database"] = NOT_ANSWERING
    return down, backlog


@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    down, backlog = examine()
    if down:
        response = json_response({"status": "unavailable", "down": down, "index_backlog": backlog}, 503)
        response["Retry-After"] = Unavailable.retry_after or 0
        return response
    return json_response({"status": "ok", "index_backlog": backlog})
