import pytest

from governance.db import filtering
from tests.governance.scenes import DEPLOYS, REFUNDS
from tests.pages.reading import words


@pytest.mark.parametrize("few", [0, filtering.FEW])
def test_lapsed_provisional_claims_are_listed_whether_few_or_many(auto, later, monkeypatch, few):
    monkeypatch.setattr(filtering, "FEW", few)
    auto.mina.approve(auto.scout.propose(DEPLOYS))
    auto.scout.propose(REFUNDS)
    later(days=400)
    said = words(auto.mina.browser().get("/s/support/stale?show=provisional"))
    assert REFUNDS in said and DEPLOYS not in said
