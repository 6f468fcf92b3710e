"""The server as the network sees it."""

import json
import signal
import socket
from contextlib import ExitStack
from http.client import HTTPResponse
from types import SimpleNamespace

import httpx
import pytest

from kbportal.management.commands import serve
from kbportal.threads import READERS
from tests.installations import Installation
from tests.operations.desks import desks

MIB = 2**20
METRICS = {"Authorization": "Bearer for-prometheus"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server") / "data"
    made = Installation(folder, KB_METRICS_TOKEN="for-prometheus", KB_LOG_LEVEL="info")
    made.serve()
    desk = desks(made)[0]
    yield SimpleNamespace(url=made.url, log=made.log, desk=desk, api=made.client(desk.member.agent_token))
    made.stop()


def begin_post(site, header, path="/api/v1/claims"):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(site.url).port), timeout=60)
    connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n".encode())
    return connection


def reply_on(connection):
    reply = HTTPResponse(connection)
    reply.begin()
    return reply


def test_a_body_sent_in_chunks_is_read(site):
    parts = [b'{"scope": "north", "kind": "observation", ', b'"content": "It came in pieces."}']
    reply = site.api.post("/episodes", content=iter(parts), headers={"Content-Type": "application/json"})
    assert reply.request.headers["Transfer-Encoding"] == "chunked"
    assert reply.json()["content"] == "It came in pieces."


@pytest.mark.parametrize(
    ("header", "sent"),
    [
        (f"Content-Length: {2 * MIB + 1}", b""),
        ("Transfer-Encoding: chunked", b"%x\r\n" % (100 * MIB) + b" " * (2 * MIB + 1)),
    ],
    ids=["declared", "chunked"],
)
def test_a_body_over_the_limit_is_refused_before_it_has_all_been_sent(site, header, sent):
    with begin_post(site, header) as connection:
        connection.sendall(sent)
        reply = reply_on(connection)
        assert (reply.status, reply.headers["Content-Type"]) == (413, "application/problem+json")
        assert json.load(reply)["code"] == "too_large"


def test_a_client_that_sends_all_of_a_large_body_still_gets_the_refusal(site):
    assert site.api.post("/claims", content=b" " * 20 * MIB).json()["code"] == "too_large"


def test_a_body_of_exactly_the_limit_is_read(site):
    body = b'{"scope": "north", "task": "anything"}'.ljust(2 * MIB)
    assert site.api.post("/briefings", content=body).status_code == 200


def test_the_upload_page_has_a_larger_limit(site):
    assert httpx.post(f"{site.url}/s/north/imports", files={"files": b" " * 3 * MIB}).status_code == 401
    with begin_post(site, f"Content-Length: {100 * MIB}", "/s/north/imports") as connection:
        reply = reply_on(connection)
        assert reply.status == 413
        assert b"kbportal import" in reply.read()


def test_stalled_clients_leave_the_threads_to_others(site):
    header = f"Authorization: Bearer {site.desk.member.agent_token}\r\nContent-Length: 100"
    with ExitStack() as stalled:
        for _ in range(2 * READERS):
            stalled.enter_context(begin_post(site, header)).sendall(b"{")
        assert site.desk.call("/me", timeout=20).status_code == 200


def test_another_host_name_is_told_of_the_setting_but_probes_may_use_any(site):
    headers = {"Host": "kb.internal"}
    for path in ("/login", "/api/v1/me"):
        refused = httpx.get(site.url + path, headers=headers)
        assert refused.status_code == 400
        assert "KB_BASE_URL" in refused.text
    assert httpx.get(f"{site.url}/healthz", headers=headers).status_code == 200
    assert httpx.get(f"{site.url}/metrics", headers=headers | METRICS).status_code == 200


def test_metrics_need_their_own_token(site):
    site.desk.call("/policy?scope=north")
    assert httpx.get(f"{site.url}/metrics").status_code == 401
    assert site.api.get(f"{site.url}/metrics").status_code == 401
    lines = httpx.get(f"{site.url}/metrics", headers=METRICS).text.splitlines()
    assert 'kbportal_request_seconds_count{method="GET",route="/api/v1/policy",status="200"} 1.0' in lines
    assert 'kbportal_up{part="chroma"} 1.0' in lines


def test_metrics_are_off_without_a_token(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_logs_and_metrics_name_routes_and_nothing_that_was_sent(site):
    site.desk.propose("The zebra crossing is repainted in May.")
    for path in ("/welcome/zebra", "/zebra", "/login?next=/zebra"):
        httpx.get(site.url + path)
    httpx.get(f"{site.url}/welcome/zebra", headers={"Host": "zebra"})
    log = site.log.read_text()
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert ("/welcome/<secret>", 404) in [(line.get("route"), line.get("status")) for line in lines]
    assert "zebra" not in log + httpx.get(f"{site.url}/metrics", headers=METRICS).text
    assert site.desk.member.agent_token not in log


@pytest.mark.parametrize("every_address", ["0.0.0.0", "::"])
def test_a_server_on_every_address_prints_one_that_it_listens_on(settings, tmp_path, every_address):
    if every_address == "::" and not socket.has_dualstack_ipv6():
        pytest.skip("needs IPv6")
    settings.DATA_DIR, settings.BASE_URL, settings.ALLOWED_HOSTS = tmp_path, "", []
    with serve.Command()._listen(every_address, 0):
        printed = httpx.URL(settings.BASE_URL)
        socket.create_connection((printed.host, printed.port)).close()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_with_a_connection_open(installation, how):
    installation.serve()
    with httpx.Client() as idle:
        idle.get(f"{installation.url}/healthz")
        assert installation.stop(how) == 0
    assert installation.log.read_text().splitlines()[3:] == []
