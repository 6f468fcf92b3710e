import signal
import socket
import sys
from argparse import ArgumentParser
from contextlib import ExitStack, suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import CommandError

from governance.actions.links import first_admin_link
from governance.errors import Unavailable
from governance.queries.callers import anyone_exists
from kbportal.data_folder import ADDRESS_FILE
from kbportal.demo import seeding
from kbportal.management.base import PortalCommand, welcome_url
from kbportal.server.application import application
from kbportal.server.workers import embedded_workers
from retrieval import engines, generations, indexing, tallies, vectors

# A request gives up the interpreter at each query. With the default, it then waits 5 ms for a busy worker.
SWITCH_INTERVAL_SECONDS = 0.0005


class Command(PortalCommand):
    help = "Migrates and serves."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--demo", action="store_true", help="serve sample content from a temporary folder"
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        if options["demo"]:
            # Before anything is migrated: an abbreviated flag gets here with the real data folder.
            seeding.check_folder()
        return super().execute(*args, **options)

    def handle(self, host: str, port: int, demo: bool, **options: Any) -> None:
        sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with ExitStack() as stack, suppress(KeyboardInterrupt):
            if not settings.CHROMA_URL:
                vectors.client()
                indexing.release_leases()
            stack.callback(vectors.close)
            listener = stack.enter_context(self._listen(host, port))
            engines.embedder()
            engines.retriever()
            try:
                generations.audit()
            except Unavailable as error:
                self.stderr.write(f"Reviewing works, but retrieval does not yet. {error.detail}")
            demo_keys = seeding.seed() if demo else None
            if not settings.REDIS_URL:
                stack.enter_context(embedded_workers())
            stack.callback(tallies.flush)
            config = uvicorn.Config(
                application(), log_config=None, access_log=False, server_header=False, lifespan="off"
            )
            self._greet(demo_keys)
            uvicorn.Server(config).run([listener])

    def _listen(self, host: str, port: int) -> socket.socket:
        is_v6 = ":" in host
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET)
        except (OSError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host} port {port}: {error}. Try another --port.") from None
        if not settings.CONFIGURED_BASE_URL:
            name = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if is_v6 else host
            settings.BASE_URL = f"http://{name}:{listener.getsockname()[1]}"
            settings.ALLOWED_HOSTS.append(name)
            (settings.DATA_DIR / ADDRESS_FILE).write_text(settings.BASE_URL)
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
