import pytest

from governance.models import Space
from governance.queries.verification import faults


@pytest.fixture
def team(team):
    """Whatever a test here does through the product, the history must verify afterwards."""
    yield team
    assert [fault for space in Space.objects.all() for fault in faults(space.id)] == []
