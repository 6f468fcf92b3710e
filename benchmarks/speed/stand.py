"""An installation to measure, with one space, its admin `ada` and its agent `bot`."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
SPACE = "big"


class Connection:
    """The standard library's client, kept alive: it adds less to each call than any other."""

    def __init__(self, port: int, token: str) -> None:
        self._http = HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def send(self, method: str, path: str, body: object = None) -> tuple[int, bytes]:
        self._http.request(method, path, None if body is None else json.dumps(body).encode(), self._headers)
        response = self._http.getresponse()
        return response.status, response.read()

    def post(self, path: str, body: object) -> bytes:
        status, content = self.send("POST", f"/api/v1{path}", body)
        if status >= 300:
            raise RuntimeError(f"POST {path} gave {status}: {content[:300]!r}")
        return content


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
        self.add_space(SPACE)
        self.tokens = {name: self.run("token", name).strip() for name in ("ada", "bot")}

    def add_space(self, name: str) -> None:
        self.run("space", "add", name)
        self.run("person", "add", "ada", "--space", name, "--role", "admin")
        self.run("agent", "add", "bot", "--space", name)

    def run(self, *args: object) -> str:
        return self._python(ROOT / "manage.py", *args)

    def load(self, path: Path, space: str = SPACE, *, approve: bool = True) -> float:
        """Imports a file, and returns the seconds until all of it was findable."""
        start = time.perf_counter()
        self.run(
            "import",
            path,
            "--scope",
            space,
            *(("--approve-as", "ada", "--include-flagged") if approve else ()),
        )
        return time.perf_counter() - start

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
                Connection(port, self.tokens["bot"]).post("/briefings", {"scope": SPACE, "task": "ready?"})
                yield Server(port, process.pid, time.perf_counter() - start)
            finally:
                process.terminate()

    def _python(self, *args: object) -> str:
        command = [sys.executable, *map(str, args)]
        return subprocess.run(
            command, env=self.env, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
        ).stdout
