"""The set-up for several machines, on this one: `make topology`. Its data is deleted when it stops."""

import argparse
import os
import re
import secrets
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from deploy import services
from deploy.services import Service

CHECKOUT = Path(__file__).resolve().parent.parent
KBPORTAL = [sys.executable, str(CHECKOUT / "manage.py")]


@dataclass
class Topology:
    folder: Path
    url: str
    settings: dict[str, str]
    parts: dict[str, Service] = field(default_factory=dict)

    @property
    def environment(self) -> dict[str, str]:
        """With none of the caller's own settings, which could name a real installation."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("KB_")}
        return {
            **inherited,
            "KB_DATA_DIR": str(self.folder / "data"),
            "KB_BASE_URL": self.url,
            **self.settings,
        }

    def run(self, *args: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*KBPORTAL, *args], env=self.environment, capture_output=True, text=True)

    def server(self, *args: str) -> Service:
        command = [*KBPORTAL, "serve", "--port", self.url.rpartition(":")[2], *args]
        part = Service("web", command, self.folder, self.url, options={"env": self.environment})
        part.probe = lambda: "kbportal is at" in part.output() and httpx.get(f"{self.url}/healthz")
        return part

    def background(self, name: str, command: str) -> Service:
        # A folder of its own, as on a machine of its own.
        environment = {**self.environment, "KB_DATA_DIR": str(self.folder / name)}
        part = Service(name, [*KBPORTAL, command], self.folder, options={"env": environment})
        part.probe = lambda: "is running" in part.output()
        return part

    def start(self, stack: ExitStack, *parts: Service) -> None:
        for part in parts:
            self.parts[part.name] = stack.enter_context(part)
        for part in parts:
            part.wait_until_ready()


def _empty(folder: Path, port: int, settings: Mapping[str, str]) -> Topology:
    return Topology(folder, f"http://127.0.0.1:{port or services.free_port()}", dict(settings))


@contextmanager
def one_machine() -> Iterator[Topology]:
    with ExitStack() as stack:
        topology = _empty(stack.enter_context(services.scratch_folder()), 0, {})
        topology.start(stack, topology.server())
        yield topology


@contextmanager
def several_machines(port: int = 0, workers: int = 2, **more_settings: str) -> Iterator[Topology]:
    with ExitStack() as stack:
        folder = stack.enter_context(services.scratch_folder())
        stores = services.postgresql(folder), services.redis_server(folder), services.chroma(folder)
        settings = {
            "KB_DATABASE_URL": stores[0].url,
            "KB_REDIS_URL": stores[1].url,
            "KB_CHROMA_URL": stores[2].url,
            "KB_SECRET_KEY": secrets.token_hex(32),
            "KB_METRICS_TOKEN": secrets.token_hex(16),
            **more_settings,
        }
        topology = _empty(folder, port, settings)
        topology.start(stack, *stores)
        topology.start(
            stack,
            topology.background("beat", "beat"),
            *(topology.background(f"worker-{n + 1}", "worker") for n in range(workers)),
            topology.server("--processes", "2"),
        )
        yield topology


def _describe(topology: Topology) -> str:
    settings = topology.folder / "settings.sh"
    settings.touch(mode=0o600)
    own = [item for item in topology.environment.items() if item[0].startswith("KB_")]
    settings.write_text("".join(f"export {name}={shlex.quote(value)}\n" for name, value in own))
    link = re.findall(r"\S+/welcome/\S+", topology.parts["web"].output())[0]
    return (
        f"kbportal is at {topology.url}, on {', '.join(topology.parts)}.\n"
        f"Create the first admin and space, once, at:\n{link}\n"
        f"Logs are in {topology.folder}. Before running kbportal commands: . {settings}\n"
        "Ctrl-C stops everything and deletes its data."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    port = parser.parse_args().port
    services.unwind_on_signals()
    try:
        with suppress(KeyboardInterrupt), several_machines(port) as topology:
            print(_describe(topology), flush=True)
            while not (
                ended := [part for part in topology.parts.values() if part.process.poll() is not None]
            ):
                time.sleep(1)
            sys.exit(f"{ended[0].name} has stopped:\n{ended[0].output()[-4000:]}")
    except (services.NotInstalled, services.NotStarted) as error:
        sys.exit(f"The topology cannot run. {error}")


if __name__ == "__main__":
    main()
