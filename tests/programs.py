import pytest

from deploy.services import NotInstalled, find_program


def program(name, package):
    """The path of an installed program; without it the test is skipped, saying what to install."""
    try:
        return find_program(name, package)
    except NotInstalled as missing:
        pytest.skip(str(missing))
