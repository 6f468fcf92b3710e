"""An installation to measure, with one space, its admin `ada` and its agent `bot`."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import Any, NamedTuple, Self

ROOT = Path(__file__).parents[2]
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


class Stand:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("KB_")}
        self.env = {**inherited, "KB_DATA_DIR": str(folder)}
        self.tokens: dict[str, str] = {}

    def set_up(self) -> Self:
        self.add_space(SPACE)
        self.tokens = {name: self.run("token", name).strip() for name in ("ada", "bot")}
        return self

    def copy(self, folder: Path) -> "Stand":
        twin = Stand(shutil.copytree(self.folder, folder))
        twin.tokens = self.tokens
        return twin

    def add_space(self, name: str) -> None:
        self.run("space", "add", name)
        self.run("person", "add", "ada", "--space", name, "--role", "admin")
        self.run("agent", "add", "bot", "--space", name)

    def run(self, *args: object) -> str:
        return self._python(ROOT / "manage.py", *args)

    def seconds(self, *args: object) -> float:
        start = time.perf_counter()
        self.run(*args)
        return time.perf_counter() - start

    def load(self, path: Path, space: str = SPACE, *, approve: bool = True) -> float:
        """Imports a file, and returns the seconds until all of it was findable."""
        approval = ("--approve-as", "ada", "--include-flagged") if approve else ()
        return self.seconds("import", path, "--scope", space, *approval)

    def inside(self, job: str, *args: object) -> Any:
        """Runs a job of `benchmarks.speed.inside` on this installation, which no server may be holding."""
        return json.loads(self._python("-m", "benchmarks.speed.inside", job, *self.tokens.values(), *args))

    @contextmanager
    def serving(self, **env: str) -> Iterator[Server]:
        start = time.perf_counter()
        command = [sys.executable, str(ROOT / "manage.py"), "serve", "--port", "0"]
        with subprocess.Popen(command, env=self.env | env, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout is not None
                port = int(re.findall(r"http://127.0.0.1:(\d+)", process.stdout.readline())[0])
                task = {"scope": SPACE, "task": "ready?"}
                Connection(port).call("POST", "/api/v1/briefings", self.tokens["bot"], task)
                yield Server(port, process.pid, time.perf_counter() - start)
            finally:
                process.terminate()

    def _python(self, *args: object) -> str:
        command = [sys.executable, *map(str, args)]
        return subprocess.run(
            command, env=self.env, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
        ).stdout
