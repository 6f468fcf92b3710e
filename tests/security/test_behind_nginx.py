"""The product behind nginx, set up from the manual's own lines."""

import re
import shutil
import ssl

import httpx
import pytest

from deploy.installation import CHECKOUT
from deploy.services import PATIENCE_SECONDS, Service, free_port, scratch_folder
from governance.rules.fields import MAX_REQUEST_BYTES
from kbportal.throttle import FAILURES_AN_ADDRESS
from tests.cast import PASSWORD
from tests.certificates import self_signed
from tests.data.conftest import open_stored
from tests.data.make_stored import ASKED, TOKEN
from tests.installations import Installation, send_form
from tests.programs import program


class Site:
    def __init__(self, folder):
        self.folder, self.outer, self.inner = folder, free_port(), free_port()
        self.url = f"https://localhost:{self.outer}"
        self.certificate, self.key = self_signed(folder)
        self.installation = open_stored(Installation(folder / "data", KB_BASE_URL=self.url))

    def nginx(self):
        [server] = re.findall(r"```nginx\n(.*?)```", (CHECKOUT / "docs/security.md").read_text(), re.DOTALL)
        for written, here in {
            "listen 443": f"listen 127.0.0.1:{self.outer}",
            "127.0.0.1:8000": f"127.0.0.1:{self.inner}",
            "/etc/ssl/kb.crt": self.certificate,
            "/etc/ssl/kb.key": self.key,
        }.items():
            assert written in server
            server = server.replace(written, str(here))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        config = self.folder / "nginx.conf"
        config.write_text(
            f"daemon off; pid pid; events {{}} http {{ access_log access.log; {paths}\n{server}}}"
        )
        # Debian keeps it off the PATH of all but root.
        nginx = shutil.which("nginx", path="/usr/sbin") or program("nginx", "nginx-light")
        command = [nginx, "-p", str(self.folder), "-c", str(config), "-e", "stderr"]
        return Service(
            "nginx", command, self.folder / "nginx.log", probe=lambda: self.visitor().get("/healthz")
        )

    def visitor(self, address="127.0.0.1", **headers):
        trust = ssl.create_default_context(cafile=self.certificate)
        return httpx.Client(
            base_url=self.url,
            headers={"Origin": self.url, **headers},
            transport=httpx.HTTPTransport(verify=trust, local_address=address),
            timeout=PATIENCE_SECONDS,
        )


@pytest.fixture(scope="module")
def site():
    with scratch_folder() as folder:
        site = Site(folder)
        try:
            site.installation.serve(port=site.inner)
            site.installation.start(site.nginx())
            site.installation.wait_for_index()
            yield site
        finally:
            site.installation.stop()


def test_the_deploy_check_is_clean_and_plain_http_is_redirected(site):
    checked = site.installation.run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in checked.stdout
    plain = httpx.get(f"{site.installation.url}/login", headers={"X-Forwarded-Proto": "http"})
    assert (plain.status_code, plain.headers["Location"]) == (301, f"{site.url}/login")


def test_a_person_logs_in_works_and_downloads(site):
    with site.visitor(Origin="https://elsewhere.example") as other_site:
        assert send_form(other_site, "/login", name="mina", password=PASSWORD).status_code == 401
    with site.visitor() as browser:
        assert send_form(browser, "/login", name="mina", password=PASSWORD).status_code == 302
        queue = browser.get("/s/support/queue")
        assert queue.status_code == 200 and "max-age=31536000" in queue.headers["Strict-Transport-Security"]
        assert browser.get(re.search(r'/static/[^"]+\.css', queue.text)[0]).status_code == 200
        assert {cookie.name for cookie in browser.cookies.jar if cookie.secure} >= {"sessionid", "csrftoken"}
        assert f"{site.url}/mcp" in send_form(browser, "/account", do="token", name="laptop").text
        assert '"approved"' in browser.get("/s/support/history.csv").text


def test_an_agent_reaches_the_api_and_mcp_and_meets_our_limit_on_size_not_the_proxys(site):
    with site.visitor(Authorization=f"Bearer {TOKEN}", Accept="application/json, text/event-stream") as agent:
        assert (
            agent.get("/api/v1/claims?scope=support")
            .json()["items"][0]["url"]
            .startswith(f"{site.url}/claims/")
        )
        assert agent.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).json()["result"][
            "tools"
        ]
        for padding, status in ((MAX_REQUEST_BYTES - 1000, 200), (MAX_REQUEST_BYTES, 413)):
            reply = agent.post(
                "/api/v1/resolve?scope=support", content=f'{{"body": "{ASKED}"}}{" " * padding}'
            )
            assert reply.status_code == status
        assert reply.json()["code"] == "too_large"


def test_visitors_are_limited_by_their_own_address_whatever_they_say_it_is(site):
    with site.visitor("127.0.0.2") as guesser, site.visitor("127.0.0.3") as neighbour:
        # Enough that the limit is met even if a new minute starts meanwhile.
        statuses = {
            guesser.get("/welcome/guess", headers={"X-Forwarded-For": f"192.0.2.{number}"}).status_code
            for number in range(2 * FAILURES_AN_ADDRESS + 1)
        }
        assert statuses == {404, 429} and neighbour.get("/welcome/guess").status_code == 404


def test_a_one_time_link_is_not_written_to_the_proxys_log(site):
    link = site.installation.run(
        "person", "add", "noor", "--space", "support", "--role", "reader"
    ).stdout.split()[-1]
    with site.visitor() as browser:
        assert browser.get(link).status_code == browser.get("/login").status_code == 200
    assert not [log for log in site.folder.glob("*.log") if link.rpartition("/")[2] in log.read_text()]
