"""A real server, set up for single sign-on by its variables, and the operator's commands."""

import json

import httpx

from deploy.services import free_port
from tests.installations import send_form
from tests.provider import running_provider


def test_the_operator_lets_someone_in_when_the_provider_is_gone(installation):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with running_provider() as provider, httpx.Client(base_url=url, timeout=30) as browser:
        client = provider.register(url)
        installation.env |= {
            "KB_BASE_URL": url,
            "KB_OIDC_ISSUER": client.issuer,
            "KB_OIDC_CLIENT_ID": client.client_id,
            "KB_OIDC_CLIENT_SECRET": client.client_secret,
            "KB_OIDC_GROUPS_CLAIM": "teams",
            "KB_OIDC_ROLES": "owners=ops:admin",
            "KB_PASSWORDS": "off",
        }
        installation.run("space", "add", "ops")
        installation.serve(port=port)
        provider.set_user("s-1", preferred_username="noor", teams=["owners"])
        browser.get(provider.authorise(browser.get("/sso/start").headers["Location"], "s-1"))
        assert browser.get("/s/ops/access-log").status_code == 200

    with httpx.Client(base_url=url, timeout=30) as browser:
        send_form(browser, installation.run("person", "login", "noor").stdout.split()[-1])
        assert browser.get("/s/ops/access-log").status_code == 200
        installation.run("person", "unlink", "noor")
        assert browser.get("/s/ops/access-log").status_code == 302
    logged = [json.loads(line) for line in installation.run("logins").stdout.splitlines()]
    assert [entry["detail"] for entry in logged] == ["Single sign-on", "One-time link", "By the operator"]
