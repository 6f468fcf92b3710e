"""The product as users run it: commands and a server in processes of their own, on one data folder."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
# KB_TEST_COMMAND names an installed `kbportal` to try instead of this checkout.
if installed := os.environ.get("KB_TEST_COMMAND"):
    MANAGE = [installed]
PATIENCE_SECONDS = 120


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def send_form(browser, address, files=None, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(address).text)[1]
    return browser.post(address, data={"csrfmiddlewaretoken": token, **fields}, files=files)


class Installation:
    def __init__(self, folder, **env):
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("KB_")}
        self.env = {**inherited, "KB_DATA_DIR": str(folder), **env}
        self.log = folder.parent / f"{folder.name}.log"
        self.server = self.url = None

    def run(self, *args, check=True):
        done = subprocess.run(
            [*MANAGE, *map(str, args)], env=self.env, capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def serve(self, *args):
        """Starts the server on a free port, and returns what it printed."""
        with self.log.open("w") as log:
            self.server = subprocess.Popen(
                [*MANAGE, "serve", "--port", "0", *args], env=self.env, stdout=log, stderr=log
            )

        def address():
            assert self.server.poll() is None, self.log.read_text()
            return re.search(r"kbportal is at (\S+)", self.log.read_text())

        self.url = wait_until(address, "the server")[1]
        httpx.get(f"{self.url}/healthz", timeout=PATIENCE_SECONDS)
        return self.log.read_text()

    def stop(self, how=signal.SIGINT):
        if self.server and self.server.poll() is None:
            self.server.send_signal(how)
            return self.server.wait(PATIENCE_SECONDS)
        return None

    def wait_for_index(self):
        wait_until(lambda: httpx.get(f"{self.url}/healthz").json().get("index_backlog") == 0, "the index")

    def token(self, name):
        return self.run("token", name).stdout.strip()

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=PATIENCE_SECONDS)
