"""An installation to measure, with one space, its admin `ada` and its agent `bot`."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import Any, NamedTuple, Self

from deploy.installation import CHECKOUT, Installation

SPACE = "big"
# The server closes a connection that has been idle for a little longer.
SECONDS_KEPT_ALIVE = 60


class Reply(NamedTuple):
    headers: HTTPMessage
    body: bytes


class Connection:
    """The standard library's client, kept alive: it adds less to each call than any other."""

    def __init__(self, port: int) -> None:
        self._http = HTTPConnection("127.0.0.1", port, timeout=600)
        self._last_used = 0.0

    def send(self, method: str, path: str, body: bytes | None, headers: Mapping[str, str]) -> Reply:
        if time.monotonic() - self._last_used > SECONDS_KEPT_ALIVE:
            self._http.close()
        self._http.request(method, path, body, headers)
        response = self._http.getresponse()
        content = response.read()
        self._last_used = time.monotonic()
        if response.status >= 400 or response.headers.get("Location", "").startswith("/login"):
            raise RuntimeError(f"{method} {path} gave {response.status}: {content[:300]!r}")
        return Reply(response.headers, content)

    def call(self, method: str, path: str, token: str, body: object = None) -> Reply:
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        return self.send(method, path, None if body is None else json.dumps(body).encode(), headers)


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    seconds_to_ready: float

    def peak_mebibytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024


class Stand(Installation):
    def __init__(self, folder: Path, **settings: str) -> None:
        super().__init__(folder, **settings)
        folder.parent.mkdir(parents=True, exist_ok=True)
        self.tokens: dict[str, str] = {}

    def set_up(self) -> Self:
        self.add_space(SPACE)
        self.tokens = {name: self.token(name) for name in ("ada", "bot")}
        return self

    def copy(self, folder: Path) -> "Stand":
        twin = Stand(shutil.copytree(self.folder, folder))
        twin.tokens = self.tokens
        return twin

    def add_space(self, name: str) -> None:
        self.run("space", "add", name)
        self.run("person", "add", "ada", "--space", name, "--role", "admin")
        self.run("agent", "add", "bot", "--space", name)

    def seconds(self, *args: object) -> float:
        start = time.perf_counter()
        self.run(*args, timeout=None)
        return time.perf_counter() - start

    def load(self, path: Path, space: str = SPACE, *, approve: bool = True) -> float:
        """Imports a file, and returns the seconds until all of it was findable."""
        approval = ("--approve-as", "ada", "--include-flagged") if approve else ()
        return self.seconds("import", path, "--scope", space, "--source", path.name, *approval)

    def inside(self, job: str, *args: object) -> Any:
        """Runs a job of `benchmarks.speed.inside` on this installation, which no server may be holding."""
        command = [sys.executable, "-m", "benchmarks.speed.inside", job, *self.tokens.values(), *args]
        return json.loads(subprocess.check_output(list(map(str, command)), env=self.env, cwd=CHECKOUT))

    def wait_until_idle(self) -> None:
        """A server's first start runs every daily job, which is not the usual state."""
        busy = "SELECT 1 FROM governance_job WHERE queued OR worker != ''"
        with closing(sqlite3.connect(self.folder / "kbportal.sqlite3")) as database:
            time.sleep(2)
            while database.execute(busy).fetchall():
                time.sleep(0.5)

    @contextmanager
    def serving(self, **settings: str) -> Iterator[Server]:
        start, web = time.perf_counter(), self.web()
        web.options["env"] |= settings
        with web:
            web.wait_until_ready()
            port = int(self.url.rpartition(":")[2])
            task = {"scope": SPACE, "task": "ready?"}
            Connection(port).call("POST", "/api/v1/briefings", self.tokens["bot"], task)
            yield Server(port, web.process.pid, time.perf_counter() - start)
