"""One real server, whose memory and processor time are capped, is sent what no client should send."""

import http.client
import json
import re
import resource
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.data.conftest import open_stored
from tests.data.make_stored import TOKEN
from tests.installations import Installation

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to cap a running process")

KIB, MIB = 1024, 1024 * 1024
SPARE_MEMORY = 400 * MIB
PROCESSOR_SECONDS = 60
CLAIM = {"scope": "support", "statement": "Lifts are slow."}
TASK = {"scope": "support", "task": "Lifts"}
EPISODE = {"scope": "support", "kind": "outcome", "content": "It worked."}
SOUND = {
    "/claims": CLAIM,
    "/briefings": TASK,
    "/episodes": EPISODE,
    "/invalidations": {"scope": "support", "uri": "file:a"},
    "/resolve?scope=support": {"body": "Lifts"},
    "/resolutions": {"scope": "support", "requests": [{"body": "Lifts"}]},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    made = open_stored(Installation(tmp_path_factory.mktemp("capped") / "data"))
    made.admin = made.token("ada")
    made.serve()
    try:
        made.wait_for_index()
        used = (
            int(re.search(r"VmData:\s+(\d+)", Path(f"/proc/{made.server.pid}/status").read_text())[1]) * KIB
        )
        resource.prlimit(made.server.pid, resource.RLIMIT_DATA, (used + SPARE_MEMORY,) * 2)
        resource.prlimit(made.server.pid, resource.RLIMIT_CPU, (PROCESSOR_SECONDS,) * 2)
        yield made
    finally:
        made.stop()


def send(server, method, path, body=None, **headers):
    """Unlike a friendlier client, this sends the path and headers as they are."""
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    usual = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    try:
        connection.request(
            method, path, json.dumps(body) if isinstance(body, dict) else body, usual | headers
        )
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")
    finally:
        connection.close()


def names(count):
    return [f"name{number}" for number in range(count)]


@pytest.mark.parametrize(
    ("path", "field", "make", "limit", "status"),
    [
        ("/claims", "statement", lambda n: ("é " * n)[: n // 3 * 2] + "a" * (n % 3), 512 * KIB, 413),
        ("/claims", "title", lambda n: "a" * n, 64 * KIB, 413),
        ("/episodes", "content", lambda n: "a" * n, 64 * KIB, 413),
        ("/briefings", "task", lambda n: "a" * n, 64 * KIB, 413),
        ("/claims", "topics", names, 32, 422),
        ("/claims", "refs", names, 100, 422),
        ("/invalidations", "uris", names, 100, 422),
        ("/briefings", "limit", int, 50, 422),
        ("/resolutions", "requests", lambda n: [{"body": "Lifts"}] * n, 1000, 422),
    ],
)
def test_each_limit_is_exact_and_its_refusal_names_the_field(server, path, field, make, limit, status):
    refusal = send(server, "POST", f"/api/v1{path}", SOUND[path] | {field: make(limit + 1)})
    assert (refusal[0], list(json.loads(refusal[1])["errors"])) == (status, [field])
    # Aimed at a space that does not exist, a body that passes every limit gets as far as the 404.
    assert (
        send(server, "POST", f"/api/v1{path}", SOUND[path] | {field: make(limit), "scope": "none"})[0] == 404
    )


@pytest.mark.parametrize("path", SOUND)
def test_a_request_may_be_two_mebibytes_and_no_more(server, path):
    body = json.dumps(SOUND[path]).ljust(2 * MIB)
    assert send(server, "POST", f"/api/v1{path}", body)[0] < 300
    status, reply = send(server, "POST", f"/api/v1{path}", body + " ")
    assert (status, "2 MiB" in reply) == (413, True)


@pytest.mark.parametrize(
    "body",
    [
        {"topics": [0] * 500_000},
        {"freshness": {f"k{n}": 0 for n in range(120_000)}},
        {f"k{n}": 0 for n in range(120_000)},
        {"requests": [{}] * 400_000},
    ],
    ids=["a long list", "many inner keys", "many keys", "many requests"],
)
def test_a_flood_of_faults_gets_a_short_reply(server, body):
    for path in ("/claims", "/resolutions"):
        status, reply = send(server, "POST", f"/api/v1{path}", SOUND[path] | body)
        assert (status, len(reply) < 8 * KIB) == (422, True)


@pytest.mark.parametrize("depth", [300, 1000, 200_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"body":', "}")])
def test_deep_json_is_refused(server, depth, opening, closing):
    nest = f"{opening * depth}1{closing * depth}"
    claim = json.loads(send(server, "GET", "/api/v1/claims?scope=support&state=disputed")[1])["items"][0][
        "id"
    ]
    calls = [("POST", path) for path in (*SOUND, f"/claims/{claim}/corrections")] + [
        ("PATCH", "/policy?scope=support")
    ]
    for method, path in calls:
        for body in (nest, *(f'{{"reason": "Why", "{field}": {nest}}}' for field in ("lesson", "message"))):
            reply = send(server, method, f"/api/v1{path}", body, Authorization=f"Bearer {server.admin}")
            assert reply[0] == 422, (path, reply)
    tool = f'{{"name":"propose","arguments":{{"lesson":{nest}}}}}'
    call = f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{tool}}}'
    assert send(server, "POST", "/mcp", call, Accept="application/json, text/event-stream")[0] < 500


@pytest.mark.parametrize("text", ["a\0b", "a\ud800b"], ids=["NUL", "lone surrogate"])
def test_text_that_cannot_be_stored_is_refused_by_name(server, text):
    for path, field in (("/claims", "statement"), ("/episodes", "content"), ("/invalidations", "uri")):
        status, reply = send(server, "POST", f"/api/v1{path}", SOUND[path] | {field: text})
        assert (status, "NUL" in reply or "surrogate" in reply) == (422, True), reply
    for path, sound in SOUND.items():
        for field in (*sound, text, "label", "session"):
            assert send(server, "POST", f"/api/v1{path}", sound | {field: text})[0] < 500, (path, field)


@pytest.mark.parametrize(
    "odd", ["%00", "%ED%A0%80", "%FF", "%", "9" * 5000, "%C2%B2"], ids=lambda odd: odd[:9]
)
def test_odd_addresses_are_not_found_or_refused(server, odd):
    paths = ["claims/{}", "claims/{}/history", "episodes/{}", "resolutions/{}", "{}", "inbox?after={}"]
    paths += ["claims?scope={}", "claims?scope=support&state={}", "policy?scope={}", "inbox?limit={}"]
    for path in (*(f"/api/v1/{path}" for path in paths), "/welcome/{}", "/static/{}", "/{}"):
        assert send(server, "GET", path.format(odd))[0] in (404, 422), path
    assert send(server, "GET", f"/login?next={odd}")[0] == 200


@pytest.mark.parametrize(
    "odd", [b"\xed\xa0\x80", b"\xff", b"a\0b", b"", b"9" * 5000], ids=lambda odd: repr(odd[:4])
)
def test_odd_headers_crash_nothing(server, odd):
    starts = {
        "Authorization": b"Bearer ",
        "Content-Type": b"application/json; charset=",
        "Cookie": b"known_browser=x; space=x; sessionid=",
        **dict.fromkeys(
            ["Host", "Origin", "Accept", "X-Forwarded-For", "X-Forwarded-Proto", "HX-Request"], b""
        ),
    }
    for name, start in starts.items():
        for method, path in (
            ("POST", "/api/v1/briefings"),
            ("GET", "/"),
            ("POST", "/login"),
            ("POST", "/mcp"),
        ):
            assert send(server, method, path, TASK, **{name: start + odd})[0] < 500, (name, path)


def test_a_statement_of_nothing_but_combining_marks_stays_within_the_cap(server):
    claim = CLAIM | {"statement": "a" + "\u0301\u0316" * (128 * KIB - 1)}
    assert send(server, "POST", "/api/v1/claims", claim)[0] == 201


def test_an_alias_bomb_in_front_matter_is_refused(server, tmp_path):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    (tmp_path / "bomb.md").write_text(f"---\na0: &a0 [x]\n{levels}topics: *a12\n---\nText")
    refusal = server.run("import", tmp_path / "bomb.md", "--scope", "support", "--dry-run", check=False)
    assert "bomb.md:3: refused. The front matter uses a YAML alias" in refusal.stderr
