"""What uvicorn serves: MCP and Django on the same threads, with each request timed and logged."""

import asyncio
import logging
import time
from http import HTTPMethod

from django.conf import settings
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from governance.actions import servings
from kbportal import metrics, token_uses
from kbportal.mcp import endpoint
from kbportal.server.bridge import ROUTE, DjangoBridge
from kbportal.threads import Threads
from retrieval.resolver import tallies

log = logging.getLogger("kbportal.requests")

METHODS = frozenset(HTTPMethod)


def application() -> ASGIApp:
    threads = Threads()
    interfaces = endpoint.with_mcp(DjangoBridge(threads), threads)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await _live(receive, send)
            return
        began = time.perf_counter()

        async def send_and_record(message: Message) -> None:
            if message["type"] == "http.response.start":
                _record(scope, message["status"], time.perf_counter() - began)
            await send(message)

        await interfaces(scope, receive, send_and_record)

    return serve


async def _live(receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    for flush in (tallies.flush, servings.flush, token_uses.flush):
        await asyncio.to_thread(flush)
    await send({"type": "lifespan.shutdown.complete"})


def _record(scope: Scope, status: int, seconds: float) -> None:
    """By the route's pattern: a path can hold a one-time link's secret, and a query a search."""
    route = endpoint.PATH if scope["path"] in endpoint.PATHS else scope.get(ROUTE, "other")
    method = scope["method"] if scope["method"] in METHODS else "other"
    if settings.METRICS_TOKEN:
        metrics.timings(method, route, status).observe(seconds)
    level = logging.WARNING if status >= 500 else logging.INFO
    if log.isEnabledFor(level):
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
        log.log(level, "Request", extra={"fields": fields})
