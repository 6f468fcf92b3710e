import pytest

from kbportal.importing.sources import read_upload
from tests.importing.shelf import Shelf


@pytest.fixture
def read():
    def read(name, content):
        return list(read_upload(name, content.encode() if isinstance(content, str) else content))

    return read


@pytest.fixture
def shelf(team, tmp_path):
    """A folder to import. It holds one article already, so that it is never empty."""
    made = Shelf(tmp_path / "shelf")
    made.write("hours.md", "We open at nine.")
    return made
