"""`rediss://` reaches only a server whose certificate is trusted and is for that name."""

import subprocess

import pytest

from deploy.services import Service, free_port
from tests.programs import program

# Prints whether each client connects: the one for rate limits and /healthz, then Celery's.
CONNECT = """
from django.conf import settings
from kbportal.celery import app
from kbportal.counters import impatient_redis
for connect in (impatient_redis(settings.REDIS_URL).ping, app.connection_for_write().channel):
    try:
        print(bool(connect()))
    except Exception as error:
        print("refused" if "CERTIFICATE_VERIFY_FAILED" in str(error) else error)
"""


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("redis"), free_port()
    make = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl", "openssl"), *make.split()], cwd=folder, check=True, capture_output=True
    )
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-cert-file cert --tls-key-file key"
    command = [program("redis-server", "redis-server"), *options.split(), "--tls-auth-clients", "no"]
    with Service("redis", command, folder / "log") as server:
        server.probe = lambda: "Ready to accept" in server.output()
        server.wait_until_ready()
        yield {"port": port, "certificate": folder / "cert"}


@pytest.mark.parametrize(
    ("address", "result"),
    [
        ("127.0.0.1:{port}/0", "refused"),
        ("localhost:{port}/0?ssl_ca_certs={certificate}", "refused"),
        ("127.0.0.1:{port}/0?ssl_ca_certs={certificate}", "True"),
        ("127.0.0.1:{port}/0?ssl_cert_reqs=CERT_NONE", "True"),
    ],
    ids=["untrusted", "another name", "trusted", "turned off"],
)
def test_every_client_verifies_the_server(redis, installation, address, result):
    installation.env["KB_REDIS_URL"] = f"rediss://{address.format(**redis)}"
    assert installation.run("shell", "--no-imports", "-c", CONNECT).stdout.splitlines() == [result, result]
