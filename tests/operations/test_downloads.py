"""Downloads, and clients that stall, through the bridge on a real uvicorn."""

import socket
import threading
import time
from contextlib import suppress

import httpx
import pytest
import uvicorn
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path

from kbportal.api import bodies
from kbportal.server import connections, web
from kbportal.server.bridge import PIECE_BYTES, DjangoBridge
from kbportal.threads import Threads
from tests.installations import PATIENCE_SECONDS, wait_until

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
    path("slow", lambda request: time.sleep(1) or HttpResponse("ok")),
    path("large", lambda request: HttpResponse(PIECE * 9)),
    path("endless", lambda request: StreamingHttpResponse(endless())),
    path("failing", lambda request: StreamingHttpResponse(failing())),
    path("uneven", lambda request: StreamingHttpResponse([b"", PIECE, b"", b"a", PIECE, b"z"])),
]


@pytest.fixture
def http(settings):
    """A client of a server with one thread."""
    settings.ROOT_URLCONF = __name__
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(DjangoBridge(Threads(1)), **web.OPTIONS | {"lifespan": "off"}))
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


def test_a_large_reply_arrives_whole(http):
    assert http.get("/large").content == PIECE * 9


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "CHECK_EVERY_SECONDS", 0.05)
    monkeypatch.setattr(connections, "FIRST_REQUEST_SECONDS", 0.5)
    monkeypatch.setattr(connections, "KEEP_ALIVE_SECONDS", 0.5)
    monkeypatch.setattr(bodies, "SILENCE_SECONDS", 0.5)


def connect(http):
    return socket.create_connection((http.base_url.host, http.base_url.port), timeout=PATIENCE_SECONDS)


def test_a_connection_that_sends_nothing_is_closed(impatient, http):
    with connect(http) as connection, suppress(ConnectionResetError):
        assert connection.recv(1) == b""


@pytest.mark.parametrize(
    "start",
    [
        b"GET /healthz HTTP/1.1\r\nCookie: ",
        b"GET /healthz HTTP/1.1\r\n\r\nGET /",
        b"POST /healthz HTTP/1.1\r\nContent-Length: 1000000\r\n\r\n",
        b"POST /healthz HTTP/1.1\r\nContent-Length: 9000000\r\n\r\n",
    ],
    ids=["the first head", "a later head", "a body", "a body that was refused"],
)
def test_a_byte_now_and_then_does_not_keep_a_connection(impatient, http, start):
    with connect(http) as connection, pytest.raises(ConnectionError):
        connection.sendall(start)
        wait_until(lambda: connection.sendall(b"a"), "the connection to be closed")


def test_a_reader_that_takes_nothing_is_dropped_but_a_slow_answer_is_waited_for(impatient, http):
    abandoned.clear()
    with connect(http) as connection:
        connection.sendall(b"GET /endless HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert abandoned.wait(PATIENCE_SECONDS)
    assert http.get("/slow").text == "ok"


def test_headers_without_end_are_refused(http):
    with connect(http) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET /healthz HTTP/1.1\r\nCookie: " + PIECE * 100)
