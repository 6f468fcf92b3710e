"""A webhook from its making to its deletion, with a receiver on loopback."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from benchmarks.speed.calls import waiting
from benchmarks.speed.stopwatch import Stopwatch
from deploy.services import PATIENCE_SECONDS


@contextmanager
def _receiver(received: threading.Event) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(204)
            self.end_headers()
            received.set()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def life(watch: Stopwatch, texts: list[str]) -> None:
    for kind, text in zip(("standard", "slack"), texts, strict=True):
        with _receiver(received := threading.Event()) as url:
            form = {"do": "add", "name": kind, "url": url, "format": kind}
            watch.open_page("Adding a webhook", "webhooks", form)
            with watch.timing(f"A proposal, until it is received as {kind}"):
                waiting(watch, text)
                assert received.wait(PATIENCE_SECONDS)
            page = watch.open_page("Webhooks, with a delivery", "webhooks").body.decode()
            sent = {"webhook": re.findall(r'name="webhook" value="(\d+)"', page)[0], "url": url}
            for button in ("test", "retry", "address", "delete"):
                watch.open_page(f"A webhook's form: {button}", "webhooks", {"do": button, **sent})
