"""Chroma, which holds copies of the vectors in SQL, under their ids. Its failures come out as `Unavailable`."""

import logging
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
import numpy as np
from django.conf import settings
from filelock import FileLock, Timeout

from governance.errors import Unavailable
from retrieval.index.embedding import Vectors

log = logging.getLogger(__name__)

CONFIGURATION = {"hnsw": {"space": "cosine"}}
HTTP_TIMEOUT_SECONDS = 5
NOT_ANSWERING = "The vector index (Chroma) is not answering. Searches are slower meanwhile."
LEAST_FREE_BYTES = 2 * 2**20
BYTES_A_VECTOR = 8 * 2**10


class HeldElsewhere(Unavailable):
    """Another process has the embedded Chroma open."""


class Near(NamedTuple):
    vector: int
    cosine: float


class _Connection:
    def __init__(self) -> None:
        self.guard = threading.RLock()
        # Embedded, each generation has a folder and a client of its own. A server's one client is under "".
        self.clients: dict[str, Any] = {}
        self.lock: Any = None
        self.collections: dict[str, Any] = {}
        # Held while a Chroma server hangs. Calls then fail at once, or they would use up every thread.
        self.hung = threading.Lock()


_connection = _Connection()


@dataclass(frozen=True)
class Collection:
    generation: str
    space_id: int

    @property
    def name(self) -> str:
        return f"kb-{self.generation}-{self.space_id}"

    def create(self) -> None:
        _need_room(0)
        if not settings.CHROMA_URL:
            take_folder()
            (settings.DATA_DIR / "chroma" / self.generation).mkdir(parents=True, exist_ok=True)
        with _translated():
            client = _client(self.generation)
            client.get_or_create_collection(self.name, configuration=CONFIGURATION, embedding_function=None)

    def nearest(self, vectors: Vectors, count: int) -> list[list[Near]]:
        """For each vector, the nearest ones, nearest first."""
        with _translated():
            found = self._open().query(vectors, n_results=count, include=["distances"])
            return [
                [Near(int(pk), 1 - distance) for pk, distance in zip(*pair, strict=True)]
                for pair in zip(found["ids"], found["distances"], strict=True)
            ]

    def read(self, ids: Sequence[int]) -> dict[int, Vectors]:
        with _translated():
            found = self._open().get(list(map(str, ids)), include=["embeddings"])
            return dict(zip(map(int, found["ids"]), np.asarray(found["embeddings"], np.float32), strict=True))

    def put(self, ids: Sequence[int], vectors: Vectors) -> None:
        _need_room(len(ids))
        with _translated():
            self._open().upsert(list(map(str, ids)), vectors)

    def count(self) -> int:
        with _translated():
            return int(self._open().count())

    def _open(self) -> Any:
        opened = _connection.collections.get(self.name)
        if opened is None:
            opened = _client(self.generation).get_collection(self.name, embedding_function=None)
            _connection.collections[self.name] = opened
        return opened


def heartbeat() -> None:
    if settings.CHROMA_URL:
        with _translated():
            _client("").heartbeat()


def drop(outdated: Sequence[str], current: str) -> None:
    """Deleting vectors singly would leave them in Chroma's log and in its graph's file."""
    _connection.collections.clear()
    if settings.CHROMA_URL:
        # Only those named: the server may also hold the collections of another installation.
        with _translated():
            for collection in _client("").list_collections():
                if collection.name.startswith(tuple(f"kb-{generation}-" for generation in outdated)):
                    _client("").delete_collection(collection.name)
        return
    take_folder()
    with _connection.guard:
        for generation in _connection.clients.keys() - {current}:
            _connection.clients.pop(generation).close()
        for path in (settings.DATA_DIR / "chroma").glob("*"):
            if path.name != current:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def take_folder() -> None:
    """Chroma takes no lock of its own, and two processes in one folder lose vectors silently."""
    if settings.CHROMA_URL:
        return
    with _connection.guard:
        _connection.lock = _connection.lock or FileLock(settings.DATA_DIR / "chroma.lock", thread_local=False)
        try:
            if not _connection.lock.is_locked:
                _connection.lock.acquire(blocking=False)
        except Timeout:
            raise HeldElsewhere(
                f"Another kbportal process is using the data folder {settings.DATA_DIR}."
            ) from None


def close() -> None:
    with _connection.guard:
        for client in _connection.clients.values():
            client.close()
        if _connection.lock is not None:
            _connection.lock.release()
        _connection.clients, _connection.lock, _connection.collections = {}, None, {}


def _client(generation: str) -> Any:
    key = "" if settings.CHROMA_URL else generation
    if (client := _connection.clients.get(key)) is not None:
        return client
    with _connection.guard:
        if key not in _connection.clients:
            _connection.clients[key] = _embedded(key) if key else _remote()
        return _connection.clients[key]


def _embedded(generation: str) -> Any:
    take_folder()
    import chromadb.config  # Takes a second, which most commands need not spend.

    folder = (settings.DATA_DIR / "chroma" / generation).resolve(strict=True)
    return chromadb.PersistentClient(folder, chromadb.config.Settings(anonymized_telemetry=False))


def _remote() -> Any:
    import chromadb.config

    url = urlsplit(settings.CHROMA_URL)
    # Its client obeys HTTP_PROXY, which would send the vectors out of the private network.
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = ",".join(filter(None, [exempt, url.hostname]))
    # Its client has no timeout, and makes its first calls before one can be set.
    _ping()
    remote: Any = chromadb.HttpClient(
        url.hostname or "",
        url.port or (443 if url.scheme == "https" else 80),
        ssl=url.scheme == "https",
        settings=chromadb.config.Settings(anonymized_telemetry=False),
    )
    # No public setting does this. The version is capped, and the test of a paused Chroma fails if it moves.
    remote._server._session.timeout = httpx.Timeout(HTTP_TIMEOUT_SECONDS)
    return remote


def _ping() -> None:
    httpx.get(f"{settings.CHROMA_URL}/api/v2/heartbeat", timeout=HTTP_TIMEOUT_SECONDS).raise_for_status()


def _outwait_hang() -> None:
    try:
        with suppress(httpx.HTTPError):
            while True:
                with suppress(httpx.TimeoutException):
                    return _ping()
    finally:
        _connection.hung.release()


@contextmanager
def _translated() -> Iterator[None]:
    if _connection.hung.locked():
        raise Unavailable(NOT_ANSWERING)
    try:
        yield
    except (Unavailable, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # On a damaged file its Rust half panics, and that is no Exception.
        _connection.collections.clear()
        log.warning("Chroma failed: %s", type(error).__name__)
        if isinstance(error, httpx.TimeoutException) and _connection.hung.acquire(blocking=False):
            threading.Thread(target=_outwait_hang, name="chroma", daemon=True).start()
        raise Unavailable(NOT_ANSWERING) from error


def _need_room(vectors: int) -> None:
    """Embedded Chroma stops answering queries, too, if the disk fills in the middle of a write."""
    needed = LEAST_FREE_BYTES + vectors * BYTES_A_VECTOR
    if not settings.CHROMA_URL and shutil.disk_usage(settings.DATA_DIR).free < needed:
        raise Unavailable("The disk is full, so nothing can be indexed. Free some space.")
