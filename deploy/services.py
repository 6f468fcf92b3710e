"""PostgreSQL, Redis and Chroma as private processes on loopback, from the programs installed here."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
import psycopg
import redis

T = TypeVar("T")
PATIENCE_SECONDS = 180


class NotInstalled(Exception):
    pass


class NotStarted(Exception):
    pass


def wait_until(condition: Callable[[], T], what: str) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def find_program(name: str, package: str) -> str:
    # Debian keeps PostgreSQL's programs off PATH, and Chroma's is beside this Python.
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    places = [str(Path(sys.executable).parent), *os.get_exec_path(), *debian, "/usr/sbin"]
    if found := shutil.which(name, path=os.pathsep.join(places)):
        return found
    raise NotInstalled(f"needs {name}: install the package {package}")


def unwind_on_signals() -> None:
    """Services are in sessions of their own, so a kill or a closed terminal would leave them running."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="kbportal-") as folder:
        Path(folder).chmod(0o711)  # PostgreSQL may run as another user, and must reach its own folder.
        yield Path(folder)


@dataclass
class Service:
    """A program in a process group of its own, so that a signal also reaches its children."""

    name: str
    command: list[str]
    log: Path
    url: str = ""
    # Raises, or returns False, until the program is ready.
    probe: Callable[[], object] = lambda: True
    options: dict[str, Any] = field(default_factory=dict)
    process: subprocess.Popen[bytes] = field(init=False)
    _logged_before: int = 0

    def start(self) -> None:
        self.log.touch(mode=0o600)
        with self.log.open("a") as log:
            self._logged_before = log.tell()
            streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(
                self.command, cwd=self.log.parent, start_new_session=True, **streams, **self.options
            )

    def output(self) -> str:
        """What it has printed since it last started."""
        return self.log.read_bytes()[self._logged_before :].decode(errors="replace")

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.HTTPError, psycopg.OperationalError, redis.RedisError):
                if self.probe() is not False:
                    return
            time.sleep(0.1)
        raise NotStarted(f"{self.name} did not start:\n{self.output()[-4000:]}")

    def send(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.process.wait()

    def stop(self, how: int = signal.SIGINT) -> int:
        """On SIGTERM, PostgreSQL would wait for its clients to leave."""
        self.send(signal.SIGCONT)
        self.process.send_signal(how)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.kill()
        return self.process.returncode

    def __enter__(self) -> "Service":
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()


def _not_as_root(home: Path) -> dict[str, Any]:
    """Options for a program that refuses to run as root, whose files are in `home`."""
    if os.geteuid():
        return {}
    for path in (home, *home.iterdir()):
        shutil.chown(path, "nobody")
    return {"user": "nobody"}


def postgresql(folder: Path, *, durable: bool = True) -> Service:
    initdb = Path(find_program("initdb", "postgresql"))
    home, port, password = folder / "postgresql", free_port(), secrets.token_hex(16)
    home.mkdir(mode=0o700)
    (home / "password").write_text(password)
    options = _not_as_root(home)
    data = f"--pgdata={home / 'data'}"
    access = ["--username=kbportal", "--auth=scram-sha-256", f"--pwfile={home / 'password'}"]
    text = ["--encoding=UTF8", "--locale=C"]
    subprocess.run(
        [initdb, data, *access, *text, "--no-sync"],
        cwd=home,
        stdout=subprocess.DEVNULL,
        check=True,
        **options,
    )
    command = [str(initdb.with_name("postgres")), "-D", str(home / "data"), "-h", "127.0.0.1"]
    command += ["-p", str(port), "-k", "", "-c", f"fsync={durable}"]
    url = f"postgresql://kbportal:{password}@127.0.0.1:{port}/postgres"
    log = folder / "postgresql.log"
    return Service("postgresql", command, log, url, lambda: psycopg.connect(url).close(), options)


def pgbouncer(folder: Path, postgresql_url: str) -> Service:
    """In session mode, with its settings otherwise as they come."""
    server, port, home = urlsplit(postgresql_url), free_port(), folder / "pgbouncer"
    home.mkdir(mode=0o700)
    (home / "users").write_text(f'"{server.username}" "{server.password}"\n')
    (home / "ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={server.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = {home / 'users'}\n"
    )
    options = _not_as_root(home)
    command = [find_program("pgbouncer", "pgbouncer"), str(home / "ini")]
    url, log = postgresql_url.replace(f":{server.port}/", f":{port}/"), folder / "pgbouncer.log"
    return Service("pgbouncer", command, log, url, lambda: psycopg.connect(url).close(), options)


def redis_server(folder: Path) -> Service:
    port, password, config = free_port(), secrets.token_hex(16), folder / "redis.conf"
    config.touch(mode=0o600)
    config.write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n')
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    command = [find_program("redis-server", "redis-server"), str(config)]
    return Service("redis", command, folder / "redis.log", url, lambda: redis.from_url(url).ping())


def chroma(folder: Path) -> Service:
    port = free_port()
    command = [find_program("chroma", "chromadb"), "run", "--path", str(folder / "chroma")]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    url = f"http://127.0.0.1:{port}"
    options = {"env": {**os.environ, "ANONYMIZED_TELEMETRY": "False"}, "umask": 0o077}
    log = folder / "chroma.log"
    return Service("chroma", command, log, url, lambda: httpx.get(f"{url}/api/v2/heartbeat"), options)
