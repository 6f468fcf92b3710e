"""Chroma, which holds passages' vectors and ids and nothing else. Its failures come out as `Unavailable`."""

import logging
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np
from django.conf import settings
from filelock import FileLock, Timeout

from governance.errors import Unavailable
from retrieval.index.embedding import Vectors

log = logging.getLogger(__name__)

PREFIX = "kb-"
# A single add gets slower until Chroma flushes, so flush often.
CONFIGURATION = {"hnsw": {"space": "cosine", "sync_threshold": 100}}
MAX_BATCH = 5000
MAX_VECTORS_KEPT = 50_000
HTTP_TIMEOUT_SECONDS = 5
NOT_ANSWERING = "The vector index (Chroma) is not answering. Try again shortly."
LEAST_FREE_BYTES = 2 * 2**20
BYTES_A_VECTOR = 8 * 2**10


class Missing(Exception):
    """There is no such collection: it was never needed, or Chroma lost it."""


class HeldElsewhere(Unavailable):
    """Another process has the embedded Chroma open."""


class Near(NamedTuple):
    passage: int
    cosine: float


class _Connection:
    def __init__(self) -> None:
        self.guard = threading.Lock()
        self.client: Any = None
        self.lock: Any = None
        self.collections: dict[str, Any] = {}
        self.fetched: dict[str, dict[int, Vectors]] = {}
        # Held while a Chroma server hangs. Calls then fail at once, or they would use up every thread.
        self.hung = threading.Lock()


_connection = _Connection()


def client() -> Any:
    """Opened on first use, so that a worker process opens its own after the fork."""
    with _connection.guard:
        if _connection.client is None:
            with _translated():
                _connection.client = _remote() if settings.CHROMA_URL else _embedded(settings.DATA_DIR)
        return _connection.client


def close() -> None:
    with _connection.guard:
        if _connection.client is not None:
            _connection.client.close()
        if _connection.lock is not None:
            _connection.lock.release()
        _connection.client, _connection.lock, _connection.collections = None, None, {}
        _connection.fetched = {}


def _embedded(folder: Path) -> Any:
    # Chroma takes no lock of its own, and two processes in one folder lose vectors silently.
    _connection.lock = _connection.lock or FileLock(folder / "chroma.lock", thread_local=False)
    try:
        if not _connection.lock.is_locked:
            _connection.lock.acquire(blocking=False)
    except Timeout:
        raise HeldElsewhere(f"Another kbportal process is using the data folder {folder}.") from None
    import chromadb.config  # Takes a second, which most commands need not spend.

    (folder / "chroma").mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "chroma" / "chroma.sqlite3")) as database:
        # Chroma keeps whichever mode it finds. This one halves the time of a write.
        database.execute("PRAGMA journal_mode=WAL")
    return chromadb.PersistentClient(folder / "chroma", chromadb.config.Settings(anonymized_telemetry=False))


def _remote() -> Any:
    import chromadb.config
    import httpx

    url = urlsplit(settings.CHROMA_URL)
    # Chroma's client has no timeout, and makes its first calls before one can be set.
    _ping()
    remote: Any = chromadb.HttpClient(
        url.hostname or "",
        url.port or (443 if url.scheme == "https" else 80),
        ssl=url.scheme == "https",
        settings=chromadb.config.Settings(anonymized_telemetry=False),
    )
    remote._server._session.timeout = httpx.Timeout(HTTP_TIMEOUT_SECONDS)
    return remote


def _ping() -> None:
    import httpx

    httpx.get(f"{settings.CHROMA_URL}/api/v2/heartbeat", timeout=HTTP_TIMEOUT_SECONDS).raise_for_status()


def _outwait_hang() -> None:
    import httpx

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
    except (Unavailable, Missing):
        raise
    except Exception as error:  # Chroma raises its own errors, its HTTP client's, and bare Exceptions.
        from chromadb.errors import NotFoundError
        from httpx import TimeoutException

        _connection.collections.clear()
        if isinstance(error, NotFoundError):
            raise Missing from error
        log.warning("Chroma failed: %s", type(error).__name__)
        if isinstance(error, TimeoutException) and _connection.hung.acquire(blocking=False):
            threading.Thread(target=_outwait_hang, name="chroma", daemon=True).start()
        raise Unavailable(NOT_ANSWERING) from error


def _need_room(vectors: int = 0) -> None:
    """Embedded Chroma stops answering queries, too, if the disk fills in the middle of a write."""
    needed = LEAST_FREE_BYTES + vectors * BYTES_A_VECTOR
    if not settings.CHROMA_URL and shutil.disk_usage(settings.DATA_DIR).free < needed:
        raise Unavailable("The disk is full, so nothing can be indexed. Free some space.")


@dataclass(frozen=True)
class Collection:
    """One space's passages or, with no space, those of every claim that is shared beyond its own."""

    generation: str
    space_id: int | None

    @property
    def name(self) -> str:
        return f"{PREFIX}{self.generation}-{self.space_id or 'shared'}"

    def create(self) -> None:
        _need_room()
        with _translated():
            client().get_or_create_collection(self.name, configuration=CONFIGURATION, embedding_function=None)

    def nearest(self, vectors: Vectors, count: int, among: Sequence[int] | None = None) -> list[list[Near]]:
        """For each vector, its nearest passages, nearest first."""
        ids = None if among is None else list(map(str, among))
        with _translated():
            found = self._open().query(vectors, ids=ids, n_results=count, include=["distances"])
        return [
            [Near(int(passage), 1 - distance) for passage, distance in zip(*pair, strict=True)]
            for pair in zip(found["ids"], found["distances"], strict=True)
        ]

    def vectors_of(self, passages: Sequence[int]) -> tuple[list[int], Vectors]:
        """Those that it holds. A passage's vector never changes, so the few that are asked for again stay here."""
        fetched = _connection.fetched.setdefault(self.name, {})
        held = {pk: vector for pk in passages if (vector := fetched.get(pk)) is not None}
        if missing := [str(pk) for pk in passages if pk not in held]:
            with _translated():
                found = self._open().get(missing, include=["embeddings"])
            new = dict(zip(map(int, found["ids"]), np.asarray(found["embeddings"], np.float32), strict=True))
            fetched.update(new)
            if sum(map(len, list(_connection.fetched.values()))) > MAX_VECTORS_KEPT:
                _connection.fetched = {}
            held |= new
        return list(held), np.array(list(held.values()), np.float32)

    def put(self, passages: Sequence[int], vectors: Vectors) -> None:
        self._forget(passages)
        _need_room(len(passages))
        with _translated():
            for start in range(0, len(passages), MAX_BATCH):
                batch = slice(start, start + MAX_BATCH)
                self._open().upsert(list(map(str, passages[batch])), vectors[batch])

    def delete(self, passages: Sequence[int]) -> None:
        self._forget(passages)
        _need_room()
        with _translated():
            for start in range(0, len(passages), MAX_BATCH):
                self._open().delete(list(map(str, passages[start : start + MAX_BATCH])))

    def count(self) -> int:
        with _translated():
            return int(self._open().count())

    def _forget(self, passages: Sequence[int]) -> None:
        fetched = _connection.fetched.get(self.name, {})
        for passage in passages:
            fetched.pop(passage, None)

    def _open(self) -> Any:
        opened = _connection.collections.get(self.name)
        if opened is None:
            opened = client().get_collection(self.name, embedding_function=None)
            _connection.collections[self.name] = opened
        return opened


def heartbeat() -> None:
    with _translated():
        client().heartbeat()


def drop_generations(generations: Sequence[str]) -> None:
    """Only those named: a Chroma server may also hold the collections of another installation."""
    with _translated():
        for collection in client().list_collections():
            if collection.name.startswith(tuple(f"{PREFIX}{generation}-" for generation in generations)):
                client().delete_collection(collection.name)
