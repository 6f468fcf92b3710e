"""Replies that are made while they are sent, through the bridge on a real uvicorn."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import uvicorn
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path

from kbportal.server import web
from kbportal.server.bridge import PIECE_BYTES, DjangoBridge
from tests.installations import PATIENCE_SECONDS

PIECE = b"x" * PIECE_BYTES
abandoned = threading.Event()


def endless():
    try:
        while True:
            yield PIECE
    finally:
        abandoned.set()


def failing():
    yield PIECE
    raise RuntimeError


urlpatterns = [
    path("healthz", lambda request: HttpResponse("ok")),
    path("endless", lambda request: StreamingHttpResponse(endless())),
    path("failing", lambda request: StreamingHttpResponse(failing())),
    path("uneven", lambda request: StreamingHttpResponse([b"", PIECE, b"", b"a", PIECE, b"z"])),
]


@pytest.fixture
def http(settings):
    """A client of a server with one thread."""
    settings.ROOT_URLCONF = __name__
    with ThreadPoolExecutor(1) as thread, socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(DjangoBridge(thread), **web.OPTIONS | {"lifespan": "off"}))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        running = threading.Thread(target=server.run, args=[[listener]])
        running.start()
        with httpx.Client(base_url=url, timeout=PATIENCE_SECONDS) as client:
            yield client
        server.should_exit = True
        running.join()


def test_a_download_starts_at_once_holds_no_thread_and_ends_when_its_reader_leaves(http):
    with http.stream("GET", "/endless") as download:
        pieces = download.iter_bytes()
        assert next(pieces)
        assert http.get("/healthz").text == "ok"
        assert not abandoned.is_set()
    assert abandoned.wait(PATIENCE_SECONDS)


def test_a_download_arrives_whole(http):
    assert http.get("/uneven").content == PIECE + b"a" + PIECE + b"z"


def test_a_download_that_fails_half_way_does_not_look_finished(http):
    with pytest.raises(httpx.RemoteProtocolError):
        http.get("/failing")
