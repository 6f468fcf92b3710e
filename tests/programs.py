import shutil
from glob import glob

import pytest


def program(name, package):
    """The path of an installed program; without it the test is skipped, saying what to install."""
    found = shutil.which(name) or max(glob(f"/usr/lib/postgresql/*/bin/{name}"), default=None)  # noqa: PTH207
    if not found:
        pytest.skip(f"needs {name}: install the package {package}")
    return found
