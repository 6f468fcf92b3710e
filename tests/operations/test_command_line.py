"""What the command says to someone who is finding their way."""

import tomllib
from pathlib import Path


def test_the_version_is_the_releases(installation):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert installation.run("--version").stdout.strip() == project["version"]


def test_help_lists_the_portals_commands_and_not_djangos(installation):
    said = installation.run("--help").stdout
    assert "serve" in said and "backup" in said
    assert "flush" not in said and "createsuperuser" not in said


def test_verify_says_when_there_is_nothing_to_verify(installation):
    assert "nothing to verify" in installation.run("verify").stdout


def test_changing_a_readers_weight_leaves_it_a_reader(installation):
    installation.run("space", "add", "ops")
    add = ["agent", "add", "scout", "--space", "ops"]
    installation.run(*add, "--role", "reader")
    assert "role reader" in installation.run(*add, "--weight", "0").stdout
    assert "role contributor" in installation.run(*add, "--role", "contributor").stdout
