"""Runs docs/recipes.md as it is written, against a real server."""

import json
import os
import re
import shlex
import socket
import subprocess
from pathlib import Path

import pytest

from tests.cast import REQUIRED
from tests.installations import MANAGE, Installation
from tests.programs import program

PAGE = (Path(__file__).parents[2] / "docs/recipes.md").read_text()
# The code blocks under each heading.
RECIPES = {
    section.partition("\n")[0]: re.findall(r"^```\w+\n(.*?)^```", section, re.DOTALL | re.MULTILINE)
    for section in PAGE.split("\n## ")[1:]
}
COMMANDS, PRELUDE = RECIPES.pop("Set up")
HOOK, HOOK_SETTINGS = RECIPES.pop("Brief a coding agent on every prompt")
RETRIEVER = RECIPES.pop("Plug in a retriever")


@pytest.fixture(scope="module")
def portal(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("recipes") / "data")
    try:
        installation.serve()
        script = f'kbportal() {{ {shlex.join(MANAGE)} "$@"; }}\n{COMMANDS}'
        subprocess.run(
            ["sh", "-ec", script], cwd=installation.folder.parent, env=installation.env, check=True
        )
        yield installation
    finally:
        installation.stop()


@pytest.fixture
def run(portal, monkeypatch):
    def run(code):
        assert "assert " in code
        monkeypatch.setenv("KB_BASE_URL", portal.url)
        exec(PRELUDE + code, {})

    monkeypatch.chdir(portal.folder.parent)
    return run


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_does_what_it_says(run, title):
    run("\n".join(RECIPES[title]))


def test_the_prompt_hook_adds_a_briefing_and_never_holds_a_prompt_back(portal, tmp_path):
    for name in ("curl", "jq"):
        program(name, name)
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/brief.sh").write_text(HOOK)
    [hook] = json.loads(HOOK_SETTINGS)["hooks"]["UserPromptSubmit"][0]["hooks"]
    token = (portal.folder.parent / "scout.token").read_text().strip()
    fact = "The linter runs before every merge."
    claim = {"scope": "ops/hook", "statement": fact, "audience": "agent", **REQUIRED}
    portal.client(token).post("/claims", json=claim).raise_for_status()

    def context(**changed):
        env = {"KB_BASE_URL": portal.url, "KB_TOKEN": token, "KB_SCOPE": "ops/hook", **changed}
        env = {**os.environ, **env, "CLAUDE_PROJECT_DIR": str(tmp_path)}
        prompt = json.dumps({"prompt": 'When does the "linter" run?\n$(echo merge) ' + "é" * 70_000})
        return subprocess.check_output(hook["command"], shell=True, input=prompt, env=env, text=True)

    assert fact in context()
    assert context(KB_TOKEN="revoked") == ""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert context(KB_BASE_URL=f"http://127.0.0.1:{silent.getsockname()[1]}") == ""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert context(KB_BASE_URL=f"http://127.0.0.1:{closed.getsockname()[1]}") == ""


def test_a_retriever_is_plugged_in_by_a_setting(portal, run, monkeypatch):
    module, command, code = RETRIEVER
    Path(module.partition("\n")[0].removeprefix("# ")).write_text(module)
    *assignments, program, verb = shlex.split(command)
    assert (program, verb) == ("kbportal", "serve")
    portal.stop()
    for assignment in assignments:
        monkeypatch.setitem(portal.env, *assignment.split("="))
    portal.serve()
    run(code)
