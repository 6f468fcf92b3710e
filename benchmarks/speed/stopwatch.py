"""A client of one running installation, which times each request under a name."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import urlencode

from benchmarks.speed.stand import SPACE, Connection, Reply, Server, Stand
from benchmarks.speed.timing import Samples

PASSWORD = "a benchmark's password"
METRICS_TOKEN = "the-token-that-reads-the-metrics"
SETTINGS = {"KB_METRICS_TOKEN": METRICS_TOKEN, "KB_WEBHOOK_NETWORKS": "127.0.0.1/32"}


class Stopwatch:
    def __init__(self, stand: Stand, server: Server) -> None:
        self.stand, self.server = stand, server
        self.samples: Samples = defaultdict(list)
        self._connection = Connection(server.port)
        self._cookies = SimpleCookie()

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        if name:
            self.samples[name].append((time.perf_counter() - start) * 1000)

    def call(self, name: str, request: str, body: object = None, by: str = "bot") -> Any:
        """`request` is a method and a path under /api/v1."""
        method, path = request.split()
        with self.timing(name):
            reply = self._connection.call(method, f"/api/v1{path}", self.stand.tokens[by], body)
        return json.loads(reply.body) if reply.body.startswith(b"{") else reply.body

    def tool(self, name: str, **arguments: object) -> Any:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        body = message | {"params": {"name": name, "arguments": arguments}}
        with self.timing(f"MCP {name}"):
            reply = self._connection.call("POST", "/mcp", self.stand.tokens["bot"], body)
        result = json.loads(reply.body)["result"]
        if result.get("isError"):
            raise RuntimeError(f"The tool {name} failed: {result}")
        return result.get("structuredContent")

    def open_page(
        self, name: str, path: str, form: Mapping[str, object] | None = None, target: str = ""
    ) -> Reply:
        """As a browser. A path with no leading slash is in the space, and `target` asks for a fragment."""
        body = None if form is None else urlencode(form, doseq=True).encode()
        headers = {"HX-Request": "true", "HX-Target": target} if target else {}
        return self.send(name, path, body, {"Content-Type": "application/x-www-form-urlencoded", **headers})

    def post_file(self, name: str, path: str, field: str, rows: list[object], **fields: str) -> Reply:
        """Submits a form with these rows as its JSON Lines file."""
        parts = {f'"{key}"': value for key, value in fields.items()}
        parts[f'"{field}"; filename="a.jsonl"'] = "\n".join(map(json.dumps, rows))
        body = "".join(
            f"--kbportal\r\nContent-Disposition: form-data; name={key}\r\n\r\n{value}\r\n"
            for key, value in parts.items()
        )
        form = {"Content-Type": "multipart/form-data; boundary=kbportal"}
        return self.send(name, path, f"{body}--kbportal--\r\n".encode(), form)

    def send(self, name: str, path: str, body: bytes | None, headers: Mapping[str, str]) -> Reply:
        path = path if path.startswith("/") else f"/s/{SPACE}/{path}"
        cookies = {key: cookie.value for key, cookie in self._cookies.items() if key != "messages"}
        session = {
            "Cookie": "; ".join(f"{key}={value}" for key, value in cookies.items()),
            "X-CSRFToken": cookies.get("csrftoken", ""),
        }
        with self.timing(name):
            reply = self._connection.send(
                "GET" if body is None else "POST", path, body, {**session, **headers}
            )
        for cookie in reply.headers.get_all("Set-Cookie", []):
            self._cookies.load(cookie)
        return reply

    def log_in(self) -> None:
        printed = self.stand.run("person", "add", "ada", "--space", SPACE, "--role", "admin").stdout
        link = re.findall(r"/welcome/\S+", printed)[0]
        self.open_page("", link)
        self.open_page("", link, {"password": PASSWORD})
        self.stand.tokens["ada"] = self.stand.token("ada")  # A new password ends the earlier one.


@contextmanager
def running(stands: Sequence[Stand]) -> Iterator[list[Stopwatch]]:
    """Their servers, logged in to and with no background work left."""
    with ExitStack() as servers:
        watches = [Stopwatch(stand, servers.enter_context(stand.serving(**SETTINGS))) for stand in stands]
        for watch in watches:
            watch.log_in()
            watch.stand.wait_until_idle()
        yield watches
