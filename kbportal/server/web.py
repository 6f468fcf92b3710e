"""Runs uvicorn, in this process or in several that share one socket."""

import gc
import multiprocessing
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import django
import uvicorn
from django.conf import settings
from django.core.cache import close_caches
from django.core.management import CommandError
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, reset_queries
from uvicorn.supervisors import Multiprocess

from kbportal import logs
from kbportal.server.connections import KEEP_ALIVE_SECONDS, Connection

OPTIONS: dict[str, Any] = {
    "log_config": None,
    "access_log": False,
    "server_header": False,
    "lifespan": "on",
    "ws": "none",
    "timeout_graceful_shutdown": 5,
    "http": Connection,
    "timeout_keep_alive": KEEP_ALIVE_SECONDS,
}


def serve_here(listener: socket.socket, when_ready: Callable[[], None]) -> None:
    config = uvicorn.Config(_application(), **OPTIONS)
    when_ready()
    uvicorn.Server(config).run([listener])


class _Supervisor(Multiprocess):
    """Uvicorn's own would replace for ever a process that cannot start, while callers wait on the open port."""

    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, when_ready: Callable[[], None]
    ) -> None:
        super().__init__(config, [listener])
        self._when_ready = when_ready
        self._has_served = False
        self.failure: int | None = None

    def keep_subprocess_alive(self) -> None:
        if self.should_exit.is_set():
            return
        if self._has_served:
            super().keep_subprocess_alive()
        elif ended := [process for process in self.processes if process.exitcode is not None]:
            self.failure = ended[0].exitcode
            self.should_exit.set()
        elif all(process.wait_until_ready(1) for process in self.processes):
            self._has_served = True
            self._when_ready()


def serve_in_processes(listener: socket.socket, count: int, when_ready: Callable[[], None]) -> None:
    """One that dies is replaced. They are spawned, not forked, and take their settings from the environment."""
    config = uvicorn.Config(
        f"{__name__}:child", factory=True, workers=count, timeout_worker_healthcheck=60, **OPTIONS
    )
    # In memory where possible: these files are mapped, and a mapped file on a full disk kills its process.
    memory = Path("/dev/shm")
    with tempfile.TemporaryDirectory(prefix="kbportal-", dir=memory if memory.is_dir() else None) as folder:
        os.environ.update(KB_BASE_URL=settings.BASE_URL, PROMETHEUS_MULTIPROC_DIR=folder)
        supervisor = _Supervisor(config, listener, when_ready)
        supervisor.run()
    if supervisor.failure is not None:
        raise CommandError(
            f"A web process ended with status {supervisor.failure} while starting, so the server has stopped. "
            "The log above says why; a status of -9 with no log usually means too little memory for --processes."
        )


def child() -> Any:
    django.setup()
    from kbportal.server import peers
    from retrieval import retrievers
    from retrieval.index import embedding

    threading.excepthook = logs.log_crashed_thread
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    peers.announce(serves_pages=True)
    embedding.embedder()
    retrievers.retriever()
    return _application()


def _application() -> Any:
    from kbportal.server.application import application  # Needs Django to be set up.

    made = application()
    # Connections are checked before each request as well, and no cache or log of queries is kept.
    request_finished.disconnect(close_old_connections)
    request_finished.disconnect(close_caches)
    request_started.disconnect(reset_queries)
    # What is loaded by now lives for good, and walking it would make some requests many times slower.
    gc.freeze()
    return made


def _stop_with_parent() -> None:
    """An orphan would keep the port from the next server."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
