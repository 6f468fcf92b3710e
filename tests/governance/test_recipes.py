"""Runs docs/recipes.md as it is written, against a real server."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.installations import MANAGE, Installation

PAGE = (Path(__file__).parents[2] / "docs/recipes.md").read_text()
# The code blocks under each heading.
RECIPES = {
    section.partition("\n")[0]: re.findall(r"^```\w+\n(.*?)^```", section, re.DOTALL | re.MULTILINE)
    for section in PAGE.split("\n## ")[1:]
}
COMMANDS, PRELUDE = RECIPES.pop("Set up")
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
