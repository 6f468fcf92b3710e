import pytest

from kbportal.importing.sources import read_upload


@pytest.fixture
def read():
    def read(name, content):
        return list(read_upload(name, content.encode() if isinstance(content, str) else content))

    return read
