"""What the package asks of Python and of other packages."""

import ast
import os
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from deploy.installation import CHECKOUT
from governance.db.prepared import Prepared, Slot
from governance.models import Claim
from kbportal.api.app import Api, JsonParser
from kbportal.postgresql.base import DatabaseWrapper
from kbportal.server import bridge, connections, web
from tests.programs import program

OWN = {"kbportal", "governance", "retrieval"}
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
DECLARED = {canonicalize_name(each.name): each for each in map(Requirement, PROJECT["dependencies"])}


def imported_packages():
    for path in (path for package in OWN for path in (CHECKOUT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_whatever_is_imported_is_declared():
    providers = metadata.packages_distributions()
    others = set(imported_packages()) - OWN - sys.stdlib_module_names
    assert "django" in others
    assert not [name for name in others if not DECLARED.keys() & set(map(canonicalize_name, providers[name]))]


def test_no_dependency_may_move_to_its_next_major_version():
    majors = {name: int(metadata.version(name).partition(".")[0]) for name in DECLARED}
    # A version that is a year promises nothing either way.
    assert not [name for name, n in majors.items() if n < 2000 and f"{n + 1}.0" in DECLARED[name].specifier]


@pytest.mark.parametrize(
    "ours", [Api, JsonParser, DatabaseWrapper, bridge._Handler, connections.Connection, web._Supervisor]
)
def test_the_methods_that_we_override_are_still_there(ours):
    """If one were renamed, ours would silently never be called."""
    overrides = [name for name, member in vars(ours).items() if callable(member) and name[0] != "_"]
    assert overrides
    assert not [name for name in overrides if not hasattr(ours.__base__, name)]


def test_a_query_prepared_with_djangos_compiler_gives_what_its_queryset_gives(team):
    team.scout.propose("Half of 100% is 50%.", topics=["sums"])
    team.scout.propose("The office closes at six.")

    def rows(space):
        claims = Claim.objects.filter(space__name=space, statement__contains="50%")
        return claims.values_list("digest", "topics", "live", "created_at", "author__name", named=True)

    [expected] = rows("support")
    [found] = Prepared(lambda: rows(Slot("space", str)))(space="support")
    assert found._asdict() == expected._asdict()


@pytest.mark.parametrize(
    ("pretence", "reason"),
    [
        ("sys.version_info = (3, 15, 0); platform.python_version = lambda: '3.15.0'", "is CPython 3.15.0"),
        ("platform.system = lambda: 'Linux'; platform.libc_ver = lambda: ('', '')", "musl, as on Alpine"),
        ("platform.system = lambda: 'Darwin'; platform.machine = lambda: 'x86_64'", "on x86_64"),
    ],
)
def test_make_passes_over_a_python_that_cannot_run_the_model_and_says_why(tmp_path, pretence, reason):
    (tmp_path / "sitecustomize.py").write_text(f"import platform, sys; {pretence}")
    unfit = tmp_path / "python3"
    unfit.write_text(f'#!/bin/sh\nPYTHONPATH={tmp_path} exec {sys.executable} "$@"\n')
    unfit.chmod(0o700)
    options = {"cwd": CHECKOUT, "capture_output": True, "text": True, "env": {"PATH": os.environ["PATH"]}}
    found = subprocess.run(["sh", "deploy/find_python.sh", unfit, sys.executable], **options)
    assert found.stdout.strip() == sys.executable
    make = [program("make", "make"), "install", f"PYTHON={unfit}", f"VENV={tmp_path}/venv"]
    refused = subprocess.run(make, **options)
    assert refused.returncode and reason in refused.stderr and "onnxruntime" in refused.stderr
    assert not (tmp_path / "venv").exists()
