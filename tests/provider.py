"""An OpenID Connect provider on loopback, in a process of its own."""

import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

from deploy.services import Service, free_port, scratch_folder
from governance.rules.sso import GroupRole
from kbportal.sso.configuration import Provider

GROUP_ROLES = [
    GroupRole("staff", "support", "reader"),
    GroupRole("leads", "support", "reviewer"),
    GroupRole("owners", "support", "admin"),
]


class RunningProvider:
    def __init__(self, issuer, http):
        self.issuer, self._http = issuer, http

    def register(self, base_url):
        client = self._http.post("/clients", data={"redirect_uri": f"{base_url}/sso/callback"})
        return Provider(self.issuer, **client.json())

    def set_user(self, subject, **claims):
        self._http.post(f"/people/{subject}", json=claims).raise_for_status()

    def authorise(self, url, subject):
        """Returns the address to which it sends the browser back."""
        assert url.startswith(self.issuer)
        self._http.post("/login?next=/", data={"subject": subject})
        return self._http.get(url).headers["Location"]


@contextmanager
def running_provider():
    port = free_port()
    issuer = f"http://127.0.0.1:{port}"
    with scratch_folder() as folder, httpx.Client(base_url=issuer, timeout=30) as http:
        command = [
            sys.executable,
            "-P",
            str(Path(__file__).with_name("provider_site.py")),
            str(port),
            str(folder),
        ]
        with Service("provider", command, folder / "log", issuer, lambda: http.get("/login")) as service:
            service.wait_until_ready()
            yield RunningProvider(issuer, http)
