"""Just enough WebDriver BiDi to drive Debian's Firefox, which lacks a command that Playwright insists on."""

import json
import os
import re
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from deploy.services import Service, wait_until
from tests.programs import program

CONTROL, ENTER = "\ue009", "\ue007"


@contextmanager
def firefox(folder):
    profile = folder / "profile"
    profile.mkdir()
    # It is to reach the test's server, by its address, and nothing else.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    command = [program("firefox-esr", "firefox-esr"), "--headless", "--profile", str(profile)]
    options = {"env": {**os.environ, "HOME": str(folder)}}
    with Service("firefox", [*command, "--remote-debugging-port=0"], folder / "log", options=options) as it:
        address = wait_until(lambda: re.search(r"ws://\S+(?=\n)", it.output()), "Firefox")[0]
        with connect(f"{address}/session", proxy=None, max_size=None) as socket:
            yield Tab(socket)


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers, self.errors = socket, count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.context = self.call("browsingContext.create", type="tab")["context"]
        self.call(
            "browsingContext.setViewport", context=self.context, viewport={"width": 1440, "height": 900}
        )

    def call(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(60))).get("id") != number:
            if reply["params"]["type"] == "javascript" and reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def reload(self):
        self.call("browsingContext.reload", context=self.context, wait="complete")

    def type(self, text, holding=""):
        steps = [("keyDown", key) for key in holding]
        steps += [(step, key) for key in text for step in ("keyDown", "keyUp")]
        steps += [("keyUp", key) for key in holding]
        keyboard = {"type": "key", "id": "keys", "actions": [{"type": s, "value": key} for s, key in steps]}
        self.call("input.performActions", context=self.context, actions=[keyboard])

    def evaluate(self, script):
        target = {"context": self.context}
        return self.call("script.evaluate", expression=script, target=target, awaitPromise=False)["result"]

    def stop_long_timers(self):
        """Until the next load. A held decision can then be taken back, however slow the machine is."""
        self.evaluate(
            "{ const real = setTimeout; setTimeout = (run, ms) => real(run, ms >= 5000 ? 1e9 : ms) }"
        )

    def expect(self, selector, text):
        script = f"document.querySelector({json.dumps(selector)})?.innerText ?? ''"
        wait_until(lambda: text in self.evaluate(script)["value"], f"“{text}” in {selector}")
