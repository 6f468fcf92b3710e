import logging
import socket
from argparse import ArgumentParser
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from filelock import FileLock, Timeout

from governance.actions import jobs
from governance.actions.links import first_admin_link
from governance.errors import Unavailable
from governance.queries.callers import anyone_exists
from kbportal.data_folder import note_address, use_reserve_if_full
from kbportal.demo import seeding
from kbportal.management.base import ServiceCommand
from kbportal.pages.auth import welcome_url
from kbportal.server import web
from kbportal.server.workers import embedded_workers
from retrieval import retrievers
from retrieval.index import checks, chroma, embedding

log = logging.getLogger(__name__)

# Where to reach a server that listens on every address. An IPv6 socket takes no IPv4 calls.
LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}


class Command(ServiceCommand):
    help = "Migrates and serves."
    serves_pages = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--processes", type=int, default=1, help="web processes; see docs/operations.md")
        parser.add_argument(
            "--demo", action="store_true", help="serve sample content from a temporary folder"
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        if options["demo"]:
            # Before anything is migrated: an abbreviated flag gets here with the real data folder.
            seeding.check_folder()
        use_reserve_if_full(settings.DATA_DIR)
        return super().execute(*args, **options)

    def several_for(self, options: dict[str, Any]) -> str:
        return "--processes" if options["processes"] > 1 else ""

    def handle(self, host: str, port: int, processes: int, demo: bool, **options: Any) -> None:
        if processes < 1:
            raise CommandError("--processes must be at least 1.")
        with ExitStack() as stack:
            if not settings.REDIS_URL:
                stack.enter_context(_sole_server())
            listener = stack.enter_context(self._listen(host, port))
            stack.callback(chroma.close)
            self._open_index()
            greet = partial(self._greet, seeding.seed() if demo else None)
            if not settings.REDIS_URL:
                stack.enter_context(embedded_workers())
            if processes == 1:
                web.serve_here(listener, greet)
            else:
                web.serve_in_processes(listener, processes, greet)

    def _open_index(self) -> None:
        if not settings.CHROMA_URL:
            chroma.take_folder()
            jobs.release()
        embedding.embedder()
        retrievers.retriever()
        try:
            checks.at_start_up()
        except Unavailable as error:
            log.warning("Reviewing works, but retrieval does not yet. %s", error.detail)

    def _listen(self, host: str, port: int) -> socket.socket:
        is_v6 = ":" in host
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET)
        except (OSError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host} port {port}: {error}. Try another --port.") from None
        if not settings.CONFIGURED_BASE_URL:
            name = LOOPBACK_OF.get(host) or (f"[{host}]" if is_v6 else host)
            settings.BASE_URL = f"http://{name}:{listener.getsockname()[1]}"
            settings.ALLOWED_HOSTS.append(name)
            note_address(settings.DATA_DIR, settings.BASE_URL)
        return listener

    def _greet(self, demo_keys: seeding.Keys | None) -> None:
        self.stdout.write(
            f"kbportal is at {settings.BASE_URL} (data in {settings.DATA_DIR}). Ctrl-C stops it."
        )
        if demo_keys:
            self.stdout.write(
                f"Log in as a reviewer and admin, once, at:\n{welcome_url(demo_keys.log_in_secret)}\n"
                f"An agent's token, to try the API and MCP:\n{demo_keys.token}"
            )
        if not anyone_exists():
            self.stdout.write(
                f"Create the first admin and space, once, at:\n{welcome_url(first_admin_link())}"
            )
        self.stdout.flush()


def _sole_server() -> AbstractContextManager[object]:
    try:
        return FileLock(settings.DATA_DIR / "server.lock").acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Another kbportal process is using the data folder {settings.DATA_DIR}. Stop that server first, "
            "or give this one another KB_DATA_DIR."
        ) from None
