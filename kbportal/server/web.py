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
from uvicorn.supervisors import Multiprocess

from kbportal import logs

OPTIONS: dict[str, Any] = {
    "log_config": None,
    "access_log": False,
    "server_header": False,
    "lifespan": "on",
    "ws": "none",
    "timeout_graceful_shutdown": 5,
    # Longer than proxies keep an idle connection, so that none is closed under a request.
    "timeout_keep_alive": 75,
}


def serve_here(listener: socket.socket, when_ready: Callable[[], None]) -> None:
    config = uvicorn.Config(_application(), **OPTIONS)
    when_ready()
    uvicorn.Server(config).run([listener])


def serve_in_processes(listener: socket.socket, count: int, when_ready: Callable[[], None]) -> None:
    """One that dies is replaced. They are spawned, not forked, and take their settings from the environment."""
    config = uvicorn.Config(
        f"{__name__}:child", factory=True, workers=count, timeout_worker_healthcheck=60, **OPTIONS
    )
    # In memory where possible: these files are mapped, and a mapped file on a full disk kills its process.
    memory = Path("/dev/shm")
    with tempfile.TemporaryDirectory(prefix="kbportal-", dir=memory if memory.is_dir() else None) as folder:
        os.environ.update(KB_BASE_URL=settings.BASE_URL, PROMETHEUS_MULTIPROC_DIR=folder)
        supervisor = Multiprocess(config, [listener])
        when_ready()
        supervisor.run()


def child() -> Any:
    django.setup()
    from kbportal.server import peers
    from retrieval import engines

    threading.excepthook = logs.log_crashed_thread
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    peers.announce(serves_pages=True)
    engines.embedder()
    return _application()


def _application() -> Any:
    from kbportal.server.application import application  # Needs Django to be set up.

    made = application()
    # What is loaded by now lives for good, and walking it would make some requests many times slower.
    gc.freeze()
    return made


def _stop_with_parent() -> None:
    """An orphan would keep the port from the next server."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
