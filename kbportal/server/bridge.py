"""Runs Django as WSGI in a pool of threads, which is several times faster than its ASGI.

A thread gets a whole request and leaves a whole reply. All waiting for the network is done on the event loop,
so slow clients cannot use the threads up. A download is made a piece at a time, each on whichever thread is
free, so its generator must hold no cursor or transaction between pieces.
"""

import asyncio
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from io import BytesIO
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO, Any, NamedTuple

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import resolve
from starlette.types import Receive, Scope, Send

from governance.errors import Refusal
from kbportal.api.bodies import MIB, UPLOAD_PATHS, Disconnected, read_body
from kbportal.api.problems import problem_response, status_of
from kbportal.outages import outage_behind
from kbportal.threads import Threads

# The key in the ASGI scope under which the pattern of the route that answered is left.
ROUTE = "kbportal.route"
# A larger body or reply waits in a temporary file.
IN_MEMORY_BYTES = 2 * MIB
PIECE_BYTES = MIB // 4
# Load balancers and Prometheus call these by a machine's own address, which KB_BASE_URL does not name.
PROBES = ("/healthz", "/metrics")
# They take a POST for the length of their input, and store nothing.
READING_POSTS = re.compile(
    r"/api/v1/(briefings|resolve)|/s/[^/]+/(playground|playground/briefing|policy/try)"
)
# They take a GET, as browsers arrive by a link or a redirect, and wait for the provider and the write lock.
WRITING_GETS = ("/sso/start", "/sso/callback")


class Reply(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    # All of it, or a download whose content is still to be made.
    content: bytes | Any


class _Handler(WSGIHandler):
    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        response = super().get_response(request)
        if request.resolver_match:
            request.META["asgi.scope"][ROUTE] = f"/{request.resolver_match.route}"
        return response


class DjangoBridge:
    def __init__(self, threads: Threads) -> None:
        self._django: Any = _Handler()
        self._threads = threads
        resolve(PROBES[0])  # Imports every view, which the first request would otherwise wait for.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(Disconnected):
            try:
                reply = await self._answer(scope, receive)
            except (Refusal, OSError) as error:
                if not (refusal := error if isinstance(error, Refusal) else outage_behind(error)):
                    raise
                response = _refused(scope, refusal)
                reply = Reply(response.status_code, list(response.items()), response.content)
            headers = [
                (name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in reply.headers
            ]
            await send({"type": "http.response.start", "status": reply.status, "headers": headers})
            if isinstance(reply.content, bytes):
                await send({"type": "http.response.body", "body": reply.content})
            else:
                await self._stream(reply.content, receive, send)

    async def _answer(self, scope: Scope, receive: Receive) -> Reply:
        path = scope["path"]
        writes = scope["method"] not in ("GET", "HEAD", "OPTIONS") and not READING_POSTS.fullmatch(path)
        writes |= path in WRITING_GETS
        with SpooledTemporaryFile(IN_MEMORY_BYTES) if UPLOAD_PATHS.fullmatch(path) else BytesIO() as body:
            environ = _environ(scope, body, await read_body(scope, receive, body))
            return await self._threads.run(partial(self._run, environ), writes=writes)

    def _run(self, environ: dict[str, Any]) -> Reply:
        heads: list[tuple[int, list[tuple[str, str]]]] = []
        response = self._django(environ, lambda status, headers: heads.append((int(status[:3]), headers)))
        if response.streaming:
            return Reply(*heads[0], response)
        with closing(response):
            content = response.content
        if len(content) <= IN_MEMORY_BYTES:
            return Reply(*heads[0], content)
        waiting = TemporaryFile()  # noqa: SIM115 (the response closes it)
        waiting.write(content)
        waiting.seek(0)
        return Reply(*heads[0], FileResponse(waiting))

    async def _stream(self, download: Any, receive: Receive, send: Send) -> None:
        """A failure breaks the connection off, so the client cannot take a part for the whole."""
        next_piece, hung_up = partial(_next_piece, iter(download)), asyncio.ensure_future(receive())
        try:
            while not hung_up.done() and (piece := await self._threads.run(next_piece)):
                await send({"type": "http.response.body", "body": piece, "more_body": True})
            await send({"type": "http.response.body"})
        finally:
            hung_up.cancel()
            await self._threads.run(download.close)


def _environ(scope: Scope, body: IO[bytes], length: int) -> dict[str, Any]:
    environ: dict[str, Any] = {}
    for name, value in scope["headers"]:
        # With an underscore, a header could pass for one that the proxy sets.
        if b"_" not in name:
            key, text = f"HTTP_{name.decode('latin-1').upper().replace('-', '_')}", value.decode("latin-1")
            separator = "; " if name == b"cookie" else ","
            environ[key] = f"{environ[key]}{separator}{text}" if key in environ else text
    if scope["path"] in PROBES:
        environ["HTTP_HOST"] = "localhost"
    return environ | {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", ""),
        "CONTENT_LENGTH": str(length),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        # Unless the proxy says otherwise. One that says nothing would be redirected for ever.
        "wsgi.url_scheme": "https" if settings.SECURE_SSL_REDIRECT else scope["scheme"],
        "wsgi.input": body,
        "asgi.scope": scope,
    }


def _next_piece(chunks: Iterator[bytes]) -> bytes:
    close_old_connections()  # As before a request: this thread's may have broken since its last.
    piece = bytearray()
    for chunk in chunks:
        piece += chunk
        if len(piece) >= PIECE_BYTES:
            break
    return bytes(piece)


def _refused(scope: Scope, refusal: Refusal) -> HttpResponse:
    if scope["path"].startswith("/api/"):
        return problem_response(refusal)
    return HttpResponse(refusal.detail, "text/plain; charset=utf-8", status_of(refusal))
