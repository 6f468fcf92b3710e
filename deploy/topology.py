"""The set-up for several machines, on this one: `make topology`. Its data is deleted when it stops."""

import argparse
import re
import secrets
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from deploy import services
from deploy.installation import Installation


@contextmanager
def _scratch(**settings: str) -> Iterator[Installation]:
    with services.scratch_folder() as folder:
        installation = Installation(folder / "web", **settings)
        try:
            yield installation
        finally:
            installation.stop()


@contextmanager
def one_machine() -> Iterator[Installation]:
    with _scratch() as installation:
        installation.serve(port=services.free_port())
        yield installation


@contextmanager
def several_machines(port: int = 0, workers: int = 2, **settings: str) -> Iterator[Installation]:
    with _scratch(**settings) as topology:
        folder, port = topology.folder.parent, port or services.free_port()
        stores = services.postgresql(folder), services.redis_server(folder), services.chroma(folder)
        topology.env = {
            "KB_BASE_URL": f"http://127.0.0.1:{port}",
            "KB_DATABASE_URL": stores[0].url,
            "KB_REDIS_URL": stores[1].url,
            "KB_CHROMA_URL": stores[2].url,
            "KB_SECRET_KEY": secrets.token_hex(32),
            "KB_METRICS_TOKEN": secrets.token_hex(16),
            **topology.env,
        }
        topology.start(*stores)
        topology.start(
            topology.background("beat", "beat"),
            *(topology.background(f"worker-{n + 1}", "worker") for n in range(workers)),
            topology.web("--processes", "2", port=port),
        )
        yield topology


def _describe(topology: Installation) -> str:
    settings = topology.folder.with_name("settings.sh")
    settings.touch(mode=0o600)
    own = [item for item in topology.env.items() if item[0].startswith("KB_")]
    settings.write_text("".join(f"export {name}={shlex.quote(value)}\n" for name, value in own))
    link = re.findall(r"\S+/welcome/\S+", topology.parts["web"].output())[0]
    return (
        f"kbportal is at {topology.url}, on {', '.join(topology.parts)}.\n"
        f"Create the first admin and space, once, at:\n{link}\n"
        f"Logs are in {settings.parent}. Before running kbportal commands: . {settings}\n"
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
