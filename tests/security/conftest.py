import pytest

from tests.data.conftest import open_stored


@pytest.fixture
def stored(installation):
    return open_stored(installation)
