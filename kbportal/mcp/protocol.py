"""The tools on the official SDK. Nothing outlives a request, so any web process can answer the next."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

import mcp_types as types
import orjson
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from starlette.types import Receive, Scope, Send

from governance.errors import Refusal
from governance.rules.access import Caller
from kbportal.api.problems import problem
from kbportal.api.responses import to_json
from kbportal.mcp.arguments import as_meant
from kbportal.mcp.descriptions import INSTRUCTIONS, TOOLS, Tool

log = logging.getLogger(__name__)


class Exchange(NamedTuple):
    """What the endpoint knows of one request: who calls, or why they must wait."""

    caller: Caller | Refusal
    # Takes the work, and whether it writes.
    off_loop: Callable[[Callable[[], types.CallToolResult], bool], Awaitable[types.CallToolResult]]


# Only the hints that differ from the protocol's defaults.
HINTS = {
    "reads": types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    "appends": types.ToolAnnotations(destructive_hint=False, open_world_hint=False),
    "sets": types.ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False),
    "withdraws": types.ToolAnnotations(idempotent_hint=True, open_world_hint=False),
}
LISTING = {
    name: types.Tool(
        name=name,
        description=tool.description,
        input_schema=tool.inputs.schema,
        annotations=HINTS[tool.effect],
    )
    for name, tool in TOOLS.items()
}


async def _list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
    assert context.request is not None
    caller = context.request.scope[Exchange.__name__].caller
    return types.ListToolsResult(
        tools=[LISTING[name] for name in TOOLS if caller.may_call(TOOLS[name].group)]
    )


async def _call_tool(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    assert context.request is not None
    exchange: Exchange = context.request.scope[Exchange.__name__]
    caller = exchange.caller
    if isinstance(caller, Refusal):
        return _refused(caller)
    if params.name not in TOOLS:
        raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(TOOLS)}.")
    tool = TOOLS[params.name]
    try:
        work = partial(_run, tool, caller, params.arguments or {})
        return await exchange.off_loop(work, tool.effect != "reads")
    except Refusal as refusal:
        return _refused(refusal)
    except Exception:
        # Left to itself, the SDK sends older clients the exception's own message.
        log.exception("The tool %s failed", params.name)
        raise MCPError(types.INTERNAL_ERROR, "The server failed; its log says why.") from None


def _run(tool: Tool, caller: Caller, arguments: dict[str, Any]) -> types.CallToolResult:
    reply = tool.call(caller, as_meant(arguments, tool.inputs.types))
    if isinstance(reply, str):
        # With no structured content, which some clients would show the model instead.
        return types.CallToolResult(content=[types.TextContent(text=reply)])
    # An article is to be quoted word for word, which JSON's escapes would make harder.
    return _result(reply, text=reply.get("article"))


def _refused(refusal: Refusal) -> types.CallToolResult:
    wait = {"retry_after": refusal.retry_after} if refusal.retry_after else {}
    return _result({**problem(refusal), **wait}, is_error=True)


def _result(reply: object, *, text: str | None = None, is_error: bool = False) -> types.CallToolResult:
    encoded = to_json(reply)
    return types.CallToolResult(
        content=[types.TextContent(text=text or encoded.decode())],
        structured_content=orjson.loads(encoded),
        is_error=is_error,
    )


server: Server[Any] = Server(
    "kbportal",
    version="1",
    instructions=INSTRUCTIONS,
    get_tool_input_schema=lambda name: LISTING[name].input_schema if name in LISTING else None,
    on_list_tools=_list_tools,
    on_call_tool=_call_tool,
)


async def serve(scope: Scope, receive: Receive, send: Send, exchange: Exchange) -> None:
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request({**scope, Exchange.__name__: exchange}, receive, send)
