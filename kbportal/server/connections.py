"""Closes connections on which the client makes no progress. Uvicorn times only the pause after a reply."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# Longer than proxies keep an idle connection, so that none is closed under a request.
KEEP_ALIVE_SECONDS = 75
FIRST_REQUEST_SECONDS = 20
CHECK_EVERY_SECONDS = 5
MAX_HEAD_BYTES = 128 * 1024


class Connection(HttpToolsProtocol):
    """Progress is the whole head of a request, or taking some of a reply. `read_body` times the body."""

    _waited = 0.0
    _unsent = 0
    _head_bytes: int | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._timer = asyncio.get_running_loop().call_later(CHECK_EVERY_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)
        if (self._head_bytes or 0) > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's address and headers are too long.")

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._waited, self._head_bytes = 0, None
        super().on_headers_complete()

    def resume_writing(self) -> None:
        self._waited = 0
        super().resume_writing()

    def _check(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_being_answered = self.cycle and not self.cycle.response_complete and not unsent
        self._waited = (
            0 if is_being_answered or unsent != self._unsent else self._waited + CHECK_EVERY_SECONDS
        )
        self._unsent = unsent
        limit = KEEP_ALIVE_SECONDS + CHECK_EVERY_SECONDS if self.cycle else FIRST_REQUEST_SECONDS
        if self._waited >= limit:
            self.transport.abort()
        else:
            self._timer = asyncio.get_running_loop().call_later(CHECK_EVERY_SECONDS, self._check)
