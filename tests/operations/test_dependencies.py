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
