from governance.models import Claim
from governance.queries import imported


def test_each_source_is_offered_once_in_order_up_to_the_limit(team, monkeypatch):
    for place, source in enumerate(["wiki", "faq", None, "wiki", "handbook"]):
        claim = team.scout.propose(f"Counter {place} opens at nine.")
        Claim.objects.filter(digest=claim["id"]).update(import_source=source)
    space_id = Claim.objects.first().space_id
    assert imported.source_names(space_id) == ["faq", "handbook", "wiki"]
    assert imported.source_names(space_id + 1) == []
    monkeypatch.setattr(imported, "MAX_SOURCES_LISTED", 2)
    assert imported.source_names(space_id) == ["faq", "handbook"]
