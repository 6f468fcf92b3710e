"""`/mcp`: the checks that Django and the API make of their requests, and then the protocol."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from io import BytesIO
from typing import Any, TypeVar

import orjson
from django.conf import settings
from django.db import close_old_connections
from django.http import HttpResponse
from django.http.request import split_domain_port, validate_host
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from governance.errors import Forbidden, RateLimited, Refusal, Unauthenticated
from governance.rules.access import Caller
from kbportal.api.app import refusal_for
from kbportal.api.bodies import Disconnected, read_body
from kbportal.api.problems import NO_TOKEN, problem_response
from kbportal.threads import Threads
from kbportal.throttle import caller_for_bearer

PATH = "/mcp"
# Some clients add a slash, and not all of those follow a redirect.
PATHS = (PATH, f"{PATH}/")
Result = TypeVar("Result")


def with_mcp(others: ASGIApp, threads: Threads) -> ASGIApp:
    """`threads` are those that serve Django, so MCP opens no database connections of its own."""

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] in PATHS:
            with suppress(Disconnected):
                await _serve(Request(scope, receive), send, threads)
        else:
            await others(scope, receive, send)

    return route


async def _serve(request: Request, send: Send, threads: Threads) -> None:
    async def off_loop(work: Callable[[], Result], writes: bool = False) -> Result:
        return await threads.run(partial(_as_a_request, work), writes=writes)

    try:
        _check_site(request)
        try:
            caller: Caller | RateLimited = await off_loop(partial(_caller, request))
        except RateLimited as limited:
            caller = limited
        body = await _body(request)
        # A model reads a tool's error and can wait. An HTTP error only reaches its client, which may hang up.
        if isinstance(caller, RateLimited) and not _calls_a_tool(body):
            raise caller
    except Refusal as refusal:
        await _as_asgi(problem_response(refusal))(request.scope, request.receive, send)
        return

    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await request.receive()

    protocol = _protocol() if _protocol.cache_info().currsize else await off_loop(_protocol)
    await protocol.serve(request.scope, replay, send, protocol.Exchange(caller, off_loop))


@cache
def _protocol() -> Any:
    """The SDK is slow to import, so only the first request that needs it waits for it."""
    return import_module("kbportal.mcp.protocol")


def _as_a_request(work: Callable[[], Result]) -> Result:
    close_old_connections()
    try:
        return work()
    except Exception as error:
        if refusal := refusal_for(error):
            raise refusal from None
        raise
    finally:
        close_old_connections()


def _check_site(request: Request) -> None:
    """Keeps out a web page that has pointed its own name at this machine."""
    host = request.headers.get("host", "")
    if not _is_ours(host):
        raise Forbidden("This server does not answer to that host name. Set KB_BASE_URL to its address.")
    if not _is_ours(request.headers.get("origin", host).rpartition("://")[2]):
        raise Forbidden("Pages on other sites may not call this server.")


def _is_ours(host: str) -> bool:
    name, _ = split_domain_port(host)
    return bool(name) and validate_host(name, filter(None, settings.ALLOWED_HOSTS))


def _caller(request: Request) -> Caller:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated(NO_TOKEN)
    return caller_for_bearer(secret, "mcp")


async def _body(request: Request) -> bytes:
    body = BytesIO()
    await read_body(request.scope, request.receive, body)
    return body.getvalue()


def _calls_a_tool(body: bytes) -> bool:
    try:
        message = orjson.loads(body)
    except orjson.JSONDecodeError:
        return False
    return isinstance(message, dict) and message.get("method") == "tools/call"


def _as_asgi(response: HttpResponse) -> Response:
    return Response(response.content, response.status_code, dict(response.headers))
