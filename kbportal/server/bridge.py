"""Runs Django as WSGI in a thread pool, which is several times faster than its ASGI.

A thread gets a whole request and leaves a whole reply. All waiting for the network is done on the event loop,
so slow clients cannot use the threads up.
"""

import asyncio
from concurrent.futures import Executor
from contextlib import closing, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import resolve
from starlette.types import Receive, Scope, Send

from governance.errors import Refusal
from kbportal.api.problems import problem_response, status_of
from kbportal.outages import outage_behind
from kbportal.server.bodies import MIB, Disconnected, read_body

# The key in the ASGI scope under which the pattern of the route that answered is left.
ROUTE = "kbportal.route"
# A larger body or reply waits in a temporary file.
IN_MEMORY_BYTES = 2 * MIB
# Load balancers and Prometheus call these by a machine's own address, which KB_BASE_URL does not name.
PROBES = ("/healthz", "/metrics")

Head = tuple[int, list[tuple[str, str]]]


class _Handler(WSGIHandler):
    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        response = super().get_response(request)
        if request.resolver_match:
            request.META["asgi.scope"][ROUTE] = f"/{request.resolver_match.route}"
        return response


class DjangoBridge:
    def __init__(self, threads: Executor) -> None:
        self._django: Any = _Handler()
        self._threads = threads
        resolve(PROBES[0])  # Imports every view, which the first request would otherwise wait for.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as content, suppress(Disconnected):
            try:
                head = await self._answer(scope, receive, content)
            except (Refusal, OSError) as error:
                if not (refusal := error if isinstance(error, Refusal) else outage_behind(error)):
                    raise
                response = _refused(scope, refusal)
                await _start(send, (response.status_code, list(response.items())))
                await send({"type": "http.response.body", "body": response.content})
                return
            await _start(send, head)
            left = content.tell()
            content.seek(0)
            while (left := left - MIB) > 0:
                await send({"type": "http.response.body", "body": content.read(MIB), "more_body": True})
            await send({"type": "http.response.body", "body": content.read()})

    async def _answer(self, scope: Scope, receive: Receive, content: IO[bytes]) -> Head:
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as body:
            length = await read_body(scope, receive, body)
            environ: Any = build_environ(scope, body)  # type: ignore[arg-type]
            environ["CONTENT_LENGTH"] = str(length)
            if settings.SECURE_SSL_REDIRECT:
                # Unless the proxy says otherwise. One that says nothing would be redirected for ever.
                environ["wsgi.url_scheme"] = "https"
            if scope["path"] in PROBES:
                environ["HTTP_HOST"] = "localhost"
            return await asyncio.get_running_loop().run_in_executor(
                self._threads, self._run, environ, content
            )

    def _run(self, environ: Any, content: IO[bytes]) -> Head:
        heads: list[Head] = []
        response = self._django(environ, lambda status, headers: heads.append((int(status[:3]), headers)))
        with closing(response):
            for chunk in response:
                content.write(chunk)
        return heads[0]


def _refused(scope: Scope, refusal: Refusal) -> HttpResponse:
    if scope["path"].startswith("/api/"):
        return problem_response(refusal)
    return HttpResponse(refusal.detail, "text/plain; charset=utf-8", status_of(refusal))


async def _start(send: Send, head: Head) -> None:
    headers = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in head[1]]
    await send({"type": "http.response.start", "status": head[0], "headers": headers})
