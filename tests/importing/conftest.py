import pytest

from kbportal.importing.reading import read_upload
from tests.importing.docs_folder import DocsFolder


@pytest.fixture
def read():
    def read(name, content):
        return list(read_upload(name, content.encode() if isinstance(content, str) else content))

    return read


@pytest.fixture
def docs(team, tmp_path):
    """A folder to import. It holds one article already, so that it is never empty."""
    made = DocsFolder(tmp_path / "docs")
    made.write("hours.md", "We open at nine.")
    return made
