"""The product as users run it: commands and servers in processes of their own. Tests and benchmarks share it."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx

from deploy.services import PATIENCE_SECONDS, Service, wait_until

CHECKOUT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(CHECKOUT / "manage.py")]
# KB_TEST_COMMAND names an installed `kbportal` to try instead of this checkout.
if installed := os.environ.get("KB_TEST_COMMAND"):
    MANAGE = [installed]


class Installation:
    def __init__(self, folder: Path, **settings: str) -> None:
        self.folder = folder
        # The caller's own settings could name a real installation.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("KB_")}
        self.env = {**inherited, "KB_DATA_DIR": str(folder), **settings}
        self.command = MANAGE
        self.log = folder.parent / f"{folder.name}.log"
        self.url = ""
        self.parts: dict[str, Service] = {}

    @property
    def server(self) -> subprocess.Popen[bytes]:
        return self.parts["web"].process

    def run(
        self, *args: object, check: bool = True, timeout: float | None = PATIENCE_SECONDS
    ) -> subprocess.CompletedProcess[str]:
        command = [*self.command, *map(str, args)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=timeout)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def start(self, *parts: Service) -> None:
        """All at once. They run until `stop`."""
        for part in parts:
            part.start()
            self.parts[part.name] = part
        for part in parts:
            part.wait_until_ready()

    def web(self, *args: str, port: int = 0) -> Service:
        """With a port of its own, it can be killed and started again at the same address."""

        def answers() -> object:
            if printed := re.search(r"kbportal is at (\S+)", part.output()):
                self.url = f"http://127.0.0.1:{port}" if port else printed[1]
                return httpx.get(f"{self.url}/healthz", timeout=PATIENCE_SECONDS)
            return False

        command = [*self.command, "serve", "--port", str(port), *args]
        part = Service("web", command, self.log, probe=answers, options={"env": dict(self.env)})
        return part

    def background(self, name: str, command: str) -> Service:
        # A data folder of its own, as on a machine of its own.
        options = {"env": {**self.env, "KB_DATA_DIR": str(self.folder.with_name(name))}}
        part = Service(name, [*self.command, command], self.log.with_name(f"{name}.log"), options=options)
        part.probe = lambda: "is running" in part.output()
        return part

    def serve(self, *args: str, port: int = 0) -> str:
        """Starts the server, by default on a free port, and returns what it printed."""
        self.log.unlink(missing_ok=True)
        self.start(self.web(*args, port=port))
        return self.log.read_text()

    def stop(self, how: int = signal.SIGINT) -> int | None:
        """Stops every part, the last started first, and returns the server's exit status."""
        statuses = {name: self.parts.pop(name).stop(how) for name in list(reversed(self.parts))}
        return statuses.get("web")

    def wait_for_index(self) -> None:
        def is_done() -> bool:
            health = httpx.get(f"{self.url}/healthz", timeout=PATIENCE_SECONDS).json()
            return bool(health.get("index_backlog") == 0)

        wait_until(is_done, "the index")

    def token(self, name: str) -> str:
        return self.run("token", name).stdout.strip()

    def client(self, token: str) -> httpx.Client:
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=PATIENCE_SECONDS)
