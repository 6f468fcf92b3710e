"""What a running server shows to the network and to the machine's other users."""

import asyncio
import re
import ssl
import subprocess
import threading
from contextlib import suppress

import httpx
import pytest

from deploy.services import free_port
from retrieval.index import embedding
from tests.cast import PASSWORD
from tests.data.make_stored import ASKED, TOKEN
from tests.programs import program


@pytest.fixture
def tls_proxy(tmp_path):
    """The barest proxy: it ends TLS and adds no header. Returns a client context that trusts it."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    request += " -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    command = [program("openssl", "openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    def start(port, inner_port):
        async def relay(reader, writer):
            inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", inner_port)
            await asyncio.gather(pipe(reader, inner_writer), pipe(inner_reader, writer))

        servers.append(
            asyncio.run_coroutine_threadsafe(
                asyncio.start_server(relay, "127.0.0.1", port, ssl=tls), loop
            ).result()
        )
        return ssl.create_default_context(cafile=certificate)

    servers = []
    yield start
    for server in servers:
        loop.call_soon_threadsafe(server.close)
    loop.call_soon_threadsafe(loop.stop)


def test_behind_https_the_deploy_check_is_clean_and_everything_works(stored, tls_proxy):
    outer, inner = free_port(), free_port()
    base = stored.env["KB_BASE_URL"] = f"https://localhost:{outer}"
    assert "no issues (0 silenced)" in stored.run("check", "--deploy", "--fail-level", "WARNING").stdout
    trust = tls_proxy(outer, inner)
    stored.serve(port=inner)
    stored.wait_for_index()
    with httpx.Client(base_url=base, verify=trust, timeout=60) as browser:
        use_over_https(browser, base)
    plain = httpx.get(f"{stored.url}/login", headers={"X-Forwarded-Proto": "http"})
    assert (plain.status_code, plain.headers["Location"]) == (301, f"{base}/login")


def use_over_https(browser, base):
    page = browser.get("/login")
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    form = {"name": "mina", "password": PASSWORD, "csrfmiddlewaretoken": page.cookies["csrftoken"]}
    assert browser.post("/login", data=form, headers={"Origin": "https://elsewhere.example"}).status_code in (
        401,
        403,
    )
    assert browser.post("/login", data=form, headers={"Origin": base}).status_code == 302
    assert browser.get("/s/support/queue").status_code == 200
    assert {cookie.name for cookie in browser.cookies.jar if cookie.secure} >= {"sessionid", "csrftoken"}
    browser.headers.update(
        {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json, text/event-stream"}
    )
    assert browser.get("/api/v1/claims?scope=support").json()["items"][0]["url"].startswith(f"{base}/claims/")
    assert (
        "tools"
        in browser.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).json()["result"]
    )


def test_with_the_model_cached_the_server_calls_nobody_and_keeps_its_files_to_itself(stored, tmp_path):
    embedding.embedder()
    # Traced at the system call, since Chroma and the model run outside Python.
    calls = tmp_path / "calls"
    strace = [program("strace", "strace"), "-Dfq", "--seccomp-bpf", "-o", calls]
    stored.command = [*strace, "-e", "trace=bind,connect,sendto,sendmsg,sendmmsg", *stored.command]
    stored.folder.chmod(0o755)
    stored.serve()
    stored.wait_for_index()
    with stored.client(TOKEN) as scout:
        claim = {
            "scope": "support",
            "statement": "![Lifts](https://a.example/x.png)",
            "refs": ["https://a.example/"],
        }
        assert scout.post("/claims", json=claim).status_code == 201
        assert scout.post("/resolve?scope=support", json={"body": ASKED}).status_code == 200
        assert scout.post("/briefings", json={"scope": "support", "task": ASKED}).json()["items"]
    stored.stop()
    addressed = re.findall(r"(\w+)\(.*sa_family=AF_INET.*", calls.read_text())
    assert set(addressed) == {"bind"}
    assert stored.folder.stat().st_mode & 0o777 == 0o700
    assert (stored.folder / "secret_key").stat().st_mode & 0o777 == 0o600
