"""What every call has in common: errors, strict bodies and paging."""

import pytest

from tests.cast import ok, refused
from tests.governance.scenes import DEPLOYS, PARKING, PRINTER, REFUNDS


def test_a_body_that_is_not_an_object_in_json_is_refused_by_every_call(team):
    claim, episode = team.approved(DEPLOYS)["id"], team.scout.observe("Saw it")["id"]
    calls = ("endorsements", "retirement", "comments", "reviews", "corrections", "redaction")
    paths = ["/claims", "/episodes", "/invalidations", "/briefings", "/resolve?scope=support", "/resolutions"]
    paths += [f"/episodes/{episode}/redaction", *(f"/claims/{claim}/{call}" for call in calls)]
    for path in paths:
        for body in ("", "{", "[]", "null", '"text"', b"\xff", '{"reason": "\\ud800"}', '{"surprise": 1}'):
            assert refused(team.ada.post(path, body), 422, "validation_error")["detail"], (path, body)


def test_a_bad_address_is_refused_clearly(team):
    for query in ("", "?scope=", "?scope=a%00", "?scope=support&state=new", "?scope=support&after=x"):
        refused(team.reader.get(f"/claims{query}"), 422, "validation_error")
    for path in ("/claims/nonsense", "/claims/%00", "/episodes/%00", "/resolutions/%00", "/nowhere"):
        refused(team.reader.get(path), 404, "not_found")


def test_a_wrong_method_is_told_the_right_ones(team):
    response = team.ada.send("DELETE", "/claims")
    assert "POST" in refused(response, 405, "method_not_allowed")["detail"]
    assert set(response["Allow"].split(", ")) == {"GET", "POST"}


@pytest.mark.parametrize("what", ["claims", "episodes", "history"])
def test_paging_gives_everything_once_and_ends_with_null(auto, what):
    first = auto.scout.propose(DEPLOYS)
    auto.scout.observe(DEPLOYS)
    for text in (PARKING, PRINTER, REFUNDS):
        auto.scout.propose(text)
        auto.scout.observe(text)
        auto.scribe.endorse(first, "corroborate", text)
    path = f"/claims/{first['id']}/history?" if what == "history" else f"/{what}?scope=support&"
    pages = [ok(auto.scout.get(f"{path}limit=2"))]
    pages.append(ok(auto.scout.get(f"{path}limit=2&after={pages[0]['next']}")))
    texts = [i.get("statement") or i.get("content") or i["basis"] for page in pages for i in page["items"]]
    assert (len(texts), texts[1:], pages[1]["next"]) == (4, [PARKING, PRINTER, REFUNDS], None)
