"""Follows the README's "Your first answer" as it is written."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import httpx

from tests.installations import MANAGE
from tests.operations.test_first_start import PASSWORD, send_form
from tests.programs import program

README = (Path(__file__).parents[1] / "README.md").read_text()
PROPOSE, ASK = re.findall(r"^```sh\n(.*?)^```", README, re.DOTALL | re.MULTILINE)
STATEMENT = re.search(r'"statement": "(.*)"', PROPOSE)[1]


def test_the_readme_leads_to_a_first_answer(installation):
    program("curl", "curl")
    link = re.search(r"\S+/welcome/\S+", installation.serve())[0]

    def shell(script):
        script = script.replace(". .venv/bin/activate", f'kbportal() {{ {shlex.join(MANAGE)} "$@"; }}')
        script = script.replace("http://127.0.0.1:8000", installation.url)
        return subprocess.run(
            ["sh", "-ec", script], env=installation.env, capture_output=True, text=True, check=True
        ).stdout

    with httpx.Client(follow_redirects=True, timeout=60) as browser:
        send_form(browser, link, name="mina", password=PASSWORD, space="support").raise_for_status()
        _, reply, token = shell(f"{PROPOSE}\necho\necho $TOKEN").splitlines()
        assert '"state":"proposed"' in reply
        installation.env["TOKEN"] = token
        assert STATEMENT not in shell(ASK)
        claim = json.loads(reply)
        send_form(browser, claim["url"], do="approve", claim=claim["id"]).raise_for_status()

    article, briefing = shell(ASK).split(STATEMENT, 1)
    assert re.fullmatch(r"---\narticle_id: .*last_reviewed: .*---\n", article, re.DOTALL)
    assert [item["statement"] for item in json.loads(briefing)["items"]] == [STATEMENT]
