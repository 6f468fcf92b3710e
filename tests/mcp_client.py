import asyncio

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.installations import PATIENCE_SECONDS


def in_session(url, headers, work, mode="auto"):
    """Awaits `work(client)` with the SDK's own client."""

    async def run():
        async with (
            httpx2.AsyncClient(headers=headers, timeout=PATIENCE_SECONDS) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            return await work(client)

    return asyncio.run(run())
