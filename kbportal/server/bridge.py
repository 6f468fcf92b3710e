"""Runs Django as WSGI in a thread pool, which is several times faster than its ASGI.

A thread gets a whole request and leaves a whole reply. All waiting for the network is done on the event loop,
so slow clients cannot use the threads up. A download is made a piece at a time, each on whichever thread is
free, so its generator must hold no cursor or transaction between pieces.
"""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import closing, suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.urls import resolve
from starlette.types import Receive, Scope, Send

from governance.errors import Refusal
from kbportal.api.bodies import MIB, Disconnected, read_body
from kbportal.api.problems import problem_response, status_of
from kbportal.outages import outage_behind

# The key in the ASGI scope under which the pattern of the route that answered is left.
ROUTE = "kbportal.route"
# A larger body or reply waits in a temporary file.
IN_MEMORY_BYTES = 2 * MIB
PIECE_BYTES = MIB // 4
# Load balancers and Prometheus call these by a machine's own address, which KB_BASE_URL does not name.
PROBES = ("/healthz", "/metrics")

Head = tuple[int, list[tuple[str, str]]]
# With the response, if it is a download whose content is still to be made.
Answer = tuple[Head, StreamingHttpResponse | None]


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
                head, download = await self._answer(scope, receive, content)
            except (Refusal, OSError) as error:
                if not (refusal := error if isinstance(error, Refusal) else outage_behind(error)):
                    raise
                response = _refused(scope, refusal)
                await _start(send, (response.status_code, list(response.items())))
                await send({"type": "http.response.body", "body": response.content})
                return
            await _start(send, head)
            await (self._stream(download, receive, send) if download else _send_whole(content, send))

    async def _answer(self, scope: Scope, receive: Receive, content: IO[bytes]) -> Answer:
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

    def _run(self, environ: Any, content: IO[bytes]) -> Answer:
        heads: list[Head] = []
        response = self._django(environ, lambda status, headers: heads.append((int(status[:3]), headers)))
        if response.streaming:
            return heads[0], response
        with closing(response):
            content.write(response.content)
        return heads[0], None

    async def _stream(self, download: StreamingHttpResponse, receive: Receive, send: Send) -> None:
        """A failure breaks the connection off, so the client cannot take a part for the whole."""
        off_loop = partial(asyncio.get_running_loop().run_in_executor, self._threads)
        chunks, hung_up = iter(download), asyncio.ensure_future(receive())
        try:
            while not hung_up.done() and (piece := await off_loop(_next_piece, chunks)):
                await send({"type": "http.response.body", "body": piece, "more_body": True})
            await send({"type": "http.response.body"})
        finally:
            hung_up.cancel()
            await off_loop(download.close)


def _next_piece(chunks: Iterator[bytes]) -> bytes:
    close_old_connections()  # As before a request: this thread's may have broken since its last.
    piece = bytearray()
    for chunk in chunks:
        piece += chunk
        if len(piece) >= PIECE_BYTES:
            break
    return bytes(piece)


async def _send_whole(content: IO[bytes], send: Send) -> None:
    left = content.tell()
    content.seek(0)
    while (left := left - MIB) > 0:
        await send({"type": "http.response.body", "body": content.read(MIB), "more_body": True})
    await send({"type": "http.response.body", "body": content.read()})


def _refused(scope: Scope, refusal: Refusal) -> HttpResponse:
    if scope["path"].startswith("/api/"):
        return problem_response(refusal)
    return HttpResponse(refusal.detail, "text/plain; charset=utf-8", status_of(refusal))


async def _start(send: Send, head: Head) -> None:
    headers = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in head[1]]
    await send({"type": "http.response.start", "status": head[0], "headers": headers})
