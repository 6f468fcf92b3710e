"""Reads a request's body on the event loop, so that a slow or oversized one never holds a thread."""

import asyncio
import re
import time
from typing import IO, Any

from governance.actions import uploads
from governance.errors import Invalid, TooLarge
from governance.rules.fields import MAX_REQUEST_BYTES
from kbportal.api.problems import TOO_LARGE

MIB = 2**20
UPLOAD_PATHS = re.compile(r"(?:/s/[^/]+|/api/v1)/imports")
# With room for the form around the files, whose own size the page checks.
MAX_UPLOAD_BYTES = (uploads.MAX_MIB + 1) * MIB
SILENCE_SECONDS = 30
# Or a byte now and then would keep a connection for ever.
SLOWEST_BYTES_A_SECOND = 1024


class Disconnected(Exception):
    pass


async def read_body(scope: Any, receive: Any, into: IO[bytes]) -> int:
    """Returns its length, which a chunked request does not declare."""
    is_upload = UPLOAD_PATHS.fullmatch(scope["path"])
    limit = MAX_UPLOAD_BYTES if is_upload else MAX_REQUEST_BYTES
    declared = next((int(value) for name, value in scope["headers"] if name == b"content-length"), 0)
    size, began = 0, time.monotonic()
    while max(declared, size) <= limit:
        behind = max(0, time.monotonic() - began - size / SLOWEST_BYTES_A_SECOND)
        try:
            async with asyncio.timeout(SILENCE_SECONDS - behind):
                message = await receive()
        except TimeoutError:
            raise Invalid("The rest of the body did not arrive in time.") from None
        if message["type"] == "http.disconnect":
            raise Disconnected
        size += into.write(message["body"])
        if not message["more_body"] and size <= limit:
            into.seek(0)
            return size
    raise TooLarge(uploads.TOO_LARGE if is_upload else TOO_LARGE)
