import html
import re
import subprocess

import pytest

from kbportal.api.app import api
from tests.pages.reading import words
from tests.programs import program


@pytest.fixture
def reference(client):
    return client.get("/api/v1/docs")


def test_it_lists_every_call_with_its_fields_and_replies(reference):
    said = words(reference)
    for path, operations in api.get_openapi_schema()["paths"].items():
        assert all(f"{method.upper()}{path} " in said for method in operations)
    assert "limit integer; at least 1, at most 50, by default 12" in said
    assert 'KB-Abstained: "no_match", "stale"' in said
    assert "secret_detected" in said


def test_every_link_stays_on_this_server_and_leads_somewhere(reference):
    assert "default-src 'self'" in reference["Content-Security-Policy"]
    addresses = re.findall(r'(?:href|src)="([^"]*)"', reference.text)
    anchors = {address[1:] for address in addresses if not address.startswith("/")}
    assert "ClaimReply" in anchors and anchors <= set(re.findall(r' id="(\w+)"', reference.text))


def test_each_curl_line_that_needs_no_id_works_as_pasted(
    client, live_server, transactional_db, team, settings
):
    settings.BASE_URL = live_server.url
    lines = re.findall(r'(?s)<pre class="source">(.*?)</pre>', client.get("/api/v1/docs").text)
    lines = [html.unescape(line) for line in lines if "/ID" not in line]
    assert len(lines) > 10
    for line in lines:
        command = line.replace("curl", program("curl", "curl"), 1)
        sent = subprocess.run(
            command, shell=True, env={"KB_TOKEN": team.ada.token}, capture_output=True, text=True
        )
        assert re.match(r"HTTP/\S+ 20", sent.stdout), (line, sent.stdout)
